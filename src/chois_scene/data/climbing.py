"""Clips on uneven ground: flights, single steps, ramps and sills, with free hands or a load."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.footsteps import footsteps_in
from ..body.ik import ARMS, hinges_of, solve_limbs
from ..body.kinematics import Poses
from ..checks.limits import FINAL_LIMITS
from ..checks.measures import body_measures, spheres_in_object
from ..core.constraints import WAYPOINT_FRAMES, EntityPath, RootPath
from ..core.grasps import WALK
from ..core.motion import Motion
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Segment, Timeline
from ..geometry.terrain import HeightMap
from ..geometry.transforms import X, Z, about, blend, from_stance, lengths, smooth, turn_xy, unit, upright
from ..planning.search.pacing import Stances, pace
from ..planning.search.uneven import riding_over
from .captured_steps import CapturedSteps
from .demonstrations import TrainingClip
from .random_tasks import random_timeline

GROUNDS = {"up": 0.33, "down": 0.29, "sills": 0.26, "steps": 0.09, "ramp": 0.03}
LOADED_SHARE, TURNING_SHARE = 0.6, 0.35
FINE_M, CELL_M, ROOM_M = 0.02, 0.02, 0.9
SWAY = 0.6
"""The share of the chest's quick movement that a load follows."""
CLIMBING_LIMITS = FINAL_LIMITS | {"flesh_object_cm": 3.0, "wrist_miss_cm": 1.5}


def climbing_clip(height_m: float, steps: CapturedSteps, rng: np.random.Generator) -> TrainingClip | None:
    """It begins and ends on the move. None if no footsteps cross the ground that was drawn."""
    size = height_m / steps.steps[0].take.poses.skeleton.height_m
    path, terrain = _random_ground(rng)
    waypoints = pace(path, replace(WALK, terrain=terrain), rng.uniform(0.62, 1.05))
    root = Timeline((Segment("walk", (RootPath.through(waypoints),)),)).root
    usual = replace(
        terrain,
        origin=terrain.origin / size,
        cell_m=CELL_M / size,
        tops=terrain.tops / size,
        floors=terrain.floors / size,
    )
    if len(feet := footsteps_in(np.arange(10, len(root) - 10), root / [size, size, 1], usual, 1.0)) < 6:
        return None
    take = steps.through(feet, usual, rng).resized(height_m)
    walk = Segment("walk", (RootPath.through(root[feet[1].lands : feet[-1].lands], apart=1),))
    motion = replace(Motion.of(take.poses, {}), foot_contact=take.contact)
    clip = TrainingClip(Timeline((walk,), terrain=terrain), motion)
    return _loaded(clip, size, rng) if rng.random() < LOADED_SHARE else clip


def climbing_measures(clip: TrainingClip, spheres: CollisionSpheres) -> dict[str, float]:
    """`spheres` are of a body of the usual height."""
    timeline, poses = clip.timeline, clip.motion.poses
    measures = body_measures(poses, timeline.terrain)
    for name, track in clip.motion.tracks.items():
        own = spheres.scaled(poses.skeleton.height_m / USUAL_HEIGHT_M).without(sk.SHOULDERS + sk.ELBOWS)
        measures |= spheres_in_object(poses, track, timeline.entities[name].shape, own)
        wanted = {one.effector: (track @ one.target_from_wrist(poses.skeleton))[:, :3, 3] for one in timeline.contacts}
        measures["wrist_miss_cm"] = 100 * max(
            lengths(at - poses.joints[:, sk.WRISTS[k]]).max() for k, at in wanted.items()
        )
    return measures


def _random_ground(rng: np.random.Generator) -> tuple[Stances, HeightMap]:
    """A path, and ground that changes across it."""
    kind, lead = rng.choice(list(GROUNDS), p=list(GROUNDS.values())), rng.uniform(1.3, 2.0)
    rise = rng.uniform(0.14, 0.235)
    going = np.clip(0.63 - 2 * rise + rng.normal(0, 0.025), 0.17, 0.36)
    if kind in ("up", "down"):
        goings = np.full(rng.integers(3, 12), going)
        goings[rng.integers(len(goings))] += rng.uniform(0.5, 1.0) * (rng.random() < 0.25)  # a landing
        edges, rises = lead + np.cumsum(goings), np.full(len(goings), rise if kind == "up" else -rise)
    elif kind == "ramp":
        edges = lead + np.arange(0, rng.uniform(1.0, 3.0), FINE_M)
        rises = np.full(len(edges), rng.choice([-1, 1]) * rng.uniform(0.06, 0.2) * FINE_M)
    else:
        edges = lead + np.cumsum(np.append(0, rng.uniform(1.3, 2.0, 2)))
        rises = rng.choice([-1, 1], 3) * rng.uniform(0.06, 0.25, 3) * (kind == "steps")
    along = np.arange(0, edges[-1] + rng.uniform(1.3, 1.8), FINE_M)
    floors = (along[:, None] > edges) @ rises
    tops = floors.copy()
    for edge in edges if kind == "sills" else ():
        high = rng.uniform(0.03, 0.26)
        tops[(along > edge) & (along < edge + rng.uniform(0.05, 0.55 if high < 0.1 else 0.34))] += high
    bends = smooth(rng.normal(0, 4.0, len(along)), 25.0)
    if kind in ("up", "down") and rng.random() < TURNING_SHARE:
        radius, first = rng.uniform(0.45, 0.9), rng.uniform(edges[0] - 0.5, edges[-1])
        bends += rng.choice([-1, 1]) / radius * ((along > first) & (along < first + radius * rng.uniform(1.2, 3.0)))
    heading = np.cumsum(smooth(bends, 5.0)) * FINE_M
    path = np.column_stack([np.cumsum(turn_xy(FINE_M * X[:2], heading), axis=0), heading])
    low, high = path[:, :2].min(axis=0) - ROOM_M, path[:, :2].max(axis=0) + ROOM_M
    cells = np.moveaxis(np.mgrid[low[0] : high[0] : CELL_M, low[1] : high[1] : CELL_M], 0, -1)
    nearest = cKDTree(path[:, :2]).query(cells, eps=0.002, distance_upper_bound=ROOM_M)[1].clip(max=len(path) - 1)
    return path[::3], HeightMap(origin=low, cell_m=CELL_M, tops=tops[nearest], floors=floors[nearest])


def _loaded(clip: TrainingClip, size: float, rng: np.random.Generator) -> TrainingClip | None:
    """With something in hand throughout, which rides as the planner would have it and sways with the chest."""
    drawn = (random_timeline(rng, size) for _ in range(5))
    if not (other := next((one for one in drawn if one and one.handlings and one.handlings[0].grasp.hold.lifts), None)):
        return None
    (name, entity), handling = next(iter(other.entities.items())), other.handlings[0]
    grasp, root, poses = replace(handling.grasp, slide_m=0.0), clip.timeline.root, clip.motion.poses
    knots = np.unique(np.append(np.arange(0, len(root), WAYPOINT_FRAMES), len(root) - 1))
    riding = np.column_stack([from_stance(root[knots], grasp.transit), root[knots, 2] - grasp.heading])
    constraints = *clip.timeline.segments[0].constraints, EntityPath(knots, name, riding, grasp, True)
    held = Segment("walk", constraints, grasp.contacts(name, 0, len(root) - 1), handling.caption)
    timeline = riding_over(Timeline((held,), {name: entity}), {name: entity.shape}, clip.timeline.terrain)

    rotations = poses.rotations.copy()  # a load keeps the trunk upright, and steadies it
    for joint in (*sk.SPINE, *sk.COLLARS):
        rotations[:, joint] = _halfway(rotations[:, joint])
    lean = turn_xy(Poses(poses.skeleton, poses.pelvis, rotations).joints[:, sk.NECK] - poses.pelvis, -root[:, 2])
    back = smooth(np.arctan2(lean[:, 0], lean[:, 2]) - 0.06, 10.0).clip(0) * grasp.used.mean() ** 2
    rotations[:, sk.SPINE] @= about(X, -0.4 * back[:, None])
    poses = Poses(poses.skeleton, poses.pelvis, rotations)
    track, chest = upright(timeline.paths[name]), poses.joints[:, sk.SPINE[-1]]
    astray = chest - np.column_stack([root[:, :2], smooth(timeline.terrain.floor(root), 8.0)])
    track[:, :3, 3] += SWAY * smooth(astray - smooth(astray, 12.0), 1.5) + 0.7 * smooth(astray, 12.0) * (1 - Z)
    poses = _holding(poses, track, timeline)
    motion = Motion(poses, {name: track}, timeline.hand_contact, clip.motion.foot_contact)
    return TrainingClip(timeline, motion)


def _halfway(rotations: Float[Array, "frames 3 3"]) -> Float[Array, "frames 3 3"]:
    return blend(np.eye(3), rotations, np.full(len(rotations), 0.5))


def _holding(poses: Poses, track: Float[Array, "frames 4 4"], timeline: Timeline) -> Poses:
    """With the wrists on the grasp and the elbows down and out. A free arm swings on."""
    wrists, hands = poses.joints[:, sk.WRISTS].copy(), poses.global_rotations[:, sk.WRISTS].copy()
    hinges, shoulders = hinges_of(poses, ARMS), poses.joints[:, sk.SHOULDERS]
    for contact in timeline.contacts:
        side, wanted = contact.effector, track @ contact.target_from_wrist(poses.skeleton)
        wrists[:, side], hands[:, side] = wanted[:, :3, 3], wanted[:, :3, :3]
        pole = turn_xy(np.array([-0.5, 0.45 * sk.OUTWARD[side], -0.8]), timeline.root[:, 2])
        hinges[:, side] = unit(np.cross(pole, wrists[:, side] - shoulders[:, side]))
    return solve_limbs(poses, ARMS, wrists, hands, hinges)
