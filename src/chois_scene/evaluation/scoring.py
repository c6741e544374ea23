"""Every measure of one motion, against its plan and its scene. What cannot be measured is left out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..body import skeleton as sk
from ..body.body import Body
from ..body.collision import collision_spheres
from ..checks import in_scene, penetration
from ..checks.grasps import arms_in_object, grasp_effort
from ..checks.limits import DRAFT_LIMITS, FINAL_LIMITS, failures, overall
from ..checks.links import stored_link_measures
from ..checks.measures import body_measures, movement_between, object_measures
from ..checks.posture import posture_measures
from ..checks.resting import seat_measures
from ..core.balance import InHand
from ..core.grasps import HOLDS
from ..core.load_bearing import Burden
from ..core.motion import Motion
from ..core.raising import raised_motion
from ..core.seating import feet_up, last_seating, on_a_seat, seating_of
from ..core.steps import ACTIONS, Step
from ..core.timeline import Timeline
from ..core.tipping import laid_from_own
from ..geometry.shape import Shape
from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import Z, transform, unit
from ..io.runs.records import Record, WholeStep
from ..io.runs.stored_motion import PALMS, Positions, Thing
from ..paper import long_term_measures as paper
from ..planning.skills.climb import flight_for
from ..scenes.flights import SAME_LEVEL_M, levels_of
from ..scenes.goals import GOAL_WITHIN_M, Goal, GoalRegion
from ..scenes.mass import mass_kg
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Instance, Scene
from ..scenes.seats import SeatTop, with_seat_drawn_out
from ..scenes.space import terrain_along
from .resting import ends_facing, ends_on_seat, seat_timelines

MOVING_M_S = 0.05
TOUCHING_M, CLEAR_M = 0.01, 0.02
"""A frame has penetration if it is deeper than the first, and a run is clear if none is as deep as the second."""
SEAM_FRAMES = 2
"""A jump is looked for this far to either side of a seam."""

Measures = dict[str, float]


@dataclass(frozen=True)
class JobFiles:
    record: Record
    motion: Motion
    body: Body | None
    """The bundled one is at its usual height. None if there is no skin to put on the motion."""
    things: dict[str, Thing]
    scene: Scene | None
    foreign: frozenset[str] = frozenset()
    """What other people move."""
    others: tuple["JobFiles", ...] = ()
    """Of the further people."""


@dataclass(frozen=True)
class _StepMotion:
    """One step of a motion."""

    step: WholeStep
    span: slice
    motion: Motion
    thing: Thing | None
    scene: Scene | None
    """As the step finds it."""
    on_seat: Timeline | None
    level_m: float
    """The height of the floor on which it starts."""
    handled: tuple[str, ...] = ()
    """All that is in the person's hands."""

    @property
    def moved(self) -> Instance | None:
        return next((self.scene[name] for name in self.motion.tracks), None) if self.scene else None

    @cached_property
    def on_floor(self) -> "_StepMotion":
        """With the floor on which it starts at z = 0, and with the scene's terrain along its way."""
        if self.scene is None:
            return self
        scene, motion = self.scene.on_level(self.level_m), _lowered(self.motion, self.level_m)
        x, y, *height = self.step.goal.position
        goal = Goal((x, y), height[0] - self.level_m if height else None)
        if not self.step.relation and (flight := flight_for(scene, Step(self.step.action or "", None, None, ()), goal)):
            scene = flight.within(scene)
        terrain = terrain_along(scene, motion.poses.pelvis, motion.tracks)
        return replace(self, motion=motion, scene=scene if terrain is FLAT else replace(scene, terrain=terrain))

    @property
    def terrain(self) -> Terrain:
        return self.scene.terrain if self.scene else FLAT


def _lowered(motion: Motion, by_m: float) -> Motion:
    if isinstance(motion.poses, Positions):
        motion = replace(motion, poses=replace(motion.poses, given=motion.poses.given - by_m * Z))
    return raised_motion(motion, -by_m)


def score(job: JobFiles) -> tuple[Measures, int | None]:
    """The measures, and the frame of the deepest penetration if there is any."""
    joints, parts = job.motion.poses.joints, list(step_motions(job))
    floor = paper.floor_height(joints[:, sk.TOES])
    measures = {"duration_s": len(joints) / sk.FPS, "hfeet_cm": 100 * floor}
    measures |= {"fs_cm": 100 * paper.foot_sliding(joints, floor)} | _seams(job.record, joints)
    up = np.zeros(len(joints), bool)
    for part in parts:
        up[part.span] = feet_up(part.on_seat) if part.on_seat else False
    measures |= _waypoints(parts) | _hands(job.body, parts) | body_measures(job.motion.poses, feet_up=up)
    if any(part.level_m or part.on_floor.terrain is not FLAT for part in parts):
        own = (part.on_floor for part in parts)
        measures |= overall([body_measures(one.motion.poses, one.terrain, up[one.span]) for one in own])
    measures |= overall([_checks(part.on_floor) | _resting(part.on_floor, job.body) for part in parts])
    depths, deepest_frame = _depths(job, parts)
    return {name: float(value) for name, value in (measures | depths).items()}, deepest_frame


def cleanup_movement(before: JobFiles, after: JobFiles) -> Measures:
    """The body's over the whole run, and the object's in the step that moves it most."""
    measures = [{"body_moved_cm": movement_between(before.motion, after.motion, {})["body_moved_cm"]}]
    for first, second in zip(step_motions(replace(before, scene=None)), step_motions(replace(after, scene=None))):
        if second.thing:
            found = movement_between(
                first.motion, second.motion, dict.fromkeys(second.motion.tracks, second.thing.shape)
            )
            measures.append({"object_moved_cm": found["object_moved_cm"]})
    return {name: float(value) for name, value in overall(measures).items()}


def verdicts(measures: Measures) -> Measures:
    """One or zero. There are none without the scene, since the relation and some checks need it."""
    if "relation_missed" not in measures:
        return {}
    success = not measures["relation_missed"] and measures["goal_error_cm"] <= 100 * GOAL_WITHIN_M
    found = {
        "task_success": success,
        "clean_success": success and not failures(measures, DRAFT_LIMITS),
        "final_limits": not failures(measures, FINAL_LIMITS),
    }
    if "deepest_cm" in measures:
        found["clear"] = measures["deepest_cm"] < 100 * CLEAR_M
    return {name: float(value) for name, value in found.items()}


def step_motions(job: JobFiles) -> Iterator[_StepMotion]:
    """What another person moves during a step is no part of its scene. The checks between people judge that."""
    scene, held, level_m = job.scene, dict[str, Array](), 0.0
    for step, span, on_seat in zip(job.record.steps, job.record.spans, seat_timelines(job.record.steps)):
        name = step.object or next(reversed(held), None)  # a step with no object of its own may keep hold of one
        others = {other: hands for other, hands in held.items() if other != name}
        touching = job.motion.hand_contact[span] & ~np.any([np.zeros(2, bool), *others.values()], axis=0)
        tracks = {name: job.motion.tracks[name][span]} if name else {}
        if step.partner is not None and (holding := np.flatnonzero(touching.any(axis=1))).size:
            own = np.arange(len(touching)).clip(holding[0], holding[-1])  # before and after, it is the partner's
            tracks = {one: track[own] for one, track in tracks.items()}
        motion = replace(job.motion[span], tracks=tracks, hand_contact=touching)
        foreign = {one: job.motion.tracks[one][span] for one in sorted(job.foreign - held.keys())}
        for one, track in foreign.items():
            scene = scene and scene.with_moved(one, track[0])
        passing = [one for one, track in foreign.items() if one != name and np.ptp(track, axis=0).any()]
        around = reduce(Scene.carrying, [*others, *passing], scene) if scene else None
        around = with_seat_drawn_out(around, on_seat) if around and on_seat else around
        thing, handled = job.things.get(name or ""), (*tracks, *others)
        yield _StepMotion(step, span, motion, thing, around, on_seat, level_m, handled)
        if step.action == "walk" and abs(step.goal.position[-1] - level_m) > SAME_LEVEL_M:
            level_m = min(levels_of(scene), key=lambda one: abs(one - step.goal.position[-1])) if scene else level_m
        held = others if _puts_down(step) or step.action == "give" or not name else others | {name: touching[-1]}
        riders = [one for one, track in job.motion.tracks.items() if np.ptp(track[span], axis=0).any()]
        for moved in dict.fromkeys((*others, *tracks, *(riders if _works_joint(step) or on_seat else ()))):
            scene = scene and scene.with_moved(moved, job.motion.tracks[moved][span][-1])


def _puts_down(step: WholeStep) -> bool:
    action = ACTIONS.get(step.action or "")
    return not action or action.works_joint or (action.has_object and action.takes_goal)


def _works_joint(step: WholeStep) -> bool:
    return step.action in ACTIONS and ACTIONS[step.action].works_joint


def _waypoints(parts: list[_StepMotion]) -> Measures:
    found, goals = defaultdict[str, list[float]](list), []
    for part in parts:
        step = part.step
        positions = part.motion.object_poses[:, :3, 3] if step.object else part.motion.poses.pelvis * [1, 1, 0]
        goals.append(float(np.linalg.norm((positions[-1] - step.goal.position)[: 3 if step.object else 2])))
        if step.object:
            targets = step.positions("object")
            start, last, level = paper.waypoint_misses(positions, [one.frame or 0 for one in step.waypoints], targets)
            from_rest = np.linalg.norm(targets[1:, None] - targets[[0, -1]], axis=2).min(axis=1)
            found["ts_cm"].append(start)
            found["te_cm"].append(last)
            found["txy_cm"].extend(level)
            found["txy_moving_cm"].extend(level[from_rest > in_scene.IN_TRANSIT_M])
    means = {name: 100 * float(np.mean(values)) for name, values in found.items() if values}
    return means | {"goal_error_cm": 100 * max(goals)}


def _hands(body: Body | None, parts: list[_StepMotion]) -> Measures:
    """Over the frames of the steps that have an object."""
    contact, moving, depths = [], [], []
    for part in parts:
        if not part.thing:
            continue
        poses, joints, shape = part.motion.object_poses, part.motion.poses.joints, part.thing.shape
        contact.append(paper.in_contact(joints[:, PALMS[joints.shape[1]]], poses, shape.cloud))
        steps = np.linalg.norm(np.diff(transform(poses, shape.sample(50)), axis=0), axis=2).mean(axis=1)
        moving.append(np.append(False, steps * sk.FPS > MOVING_M_S))
        if body and part.thing.solid:
            found = penetration.hands_in_object(part.motion.poses, poses, part.thing.solid, body)
            depths.append(np.column_stack([100 * found, moving[-1]]))
    measures: Measures = {}
    if contact:
        touching, moves = np.concatenate(contact), np.concatenate(moving)
        measures |= {"contact": touching.mean()} | ({"contact_moving": touching[moves].mean()} if moves.any() else {})
    if depths:
        mean, deepest, moved = np.concatenate(depths).T
        measures |= {"phand_cm": mean.mean(), "hand_depth_cm": deepest.max()}
        measures |= {"phand_moving_cm": mean[moved > 0].mean()} if moved.any() else {}
    return measures


def _seams(record: Record, joints: Float[Array, "frames joints 3"]) -> Measures:
    """How far a joint departs from steady movement near a seam, and near any other frame."""
    seams = {*(record.seams or ()), *(span.start for span in record.spans[1:])}
    if not (inner := sorted(seam for seam in seams if 0 < seam < len(joints) - 1)):
        return {}
    jumps = np.pad(np.linalg.norm(np.diff(joints[:, : sk.BODY_JOINTS], 2, axis=0), axis=2).max(axis=1), 1)
    jumps = 100 * maximum_filter1d(jumps, 2 * SEAM_FRAMES + 1)
    away = np.abs(np.arange(len(jumps))[:, None] - inner).min(axis=1) > 2 * SEAM_FRAMES
    return {"seam_jump_cm": jumps[inner].mean()} | ({"elsewhere_jump_cm": jumps[away].mean()} if away.any() else {})


def _checks(part: _StepMotion) -> Measures:
    """Those of a run's own checks that concern one step."""
    step, motion, thing, scene = part.step, part.motion, part.thing, part.scene
    turn = laid_from_own(None if step.tip is None else np.radians(step.tip))
    lying = (
        (motion.with_object_poses(motion.object_poses @ turn.T), Shape(transform(turn, thing.shape.points)))
        if thing
        else None
    )
    measures = object_measures(*lying, _puts_down(step), part.terrain) if lying else {}
    if scene is None:
        return measures
    obstacles, link = Obstacles(scene, without=part.moved), part.moved if part.moved and part.moved.joint else None
    in_hand = None
    if borne := _burden(part):
        in_hand = InHand.of(motion, borne.shape, 0.0 if link else borne.mass_kg, part.terrain, borne.centre)
    seated = on_a_seat(part.on_seat) if part.on_seat else False
    measures |= posture_measures(motion.poses, in_hand, part.terrain, seated) | _grasps(part)
    measures |= in_scene.body_in_scene(motion.poses, obstacles)
    if link:
        measures |= stored_link_measures(motion, scene, link)
    elif lying:
        measures |= in_scene.object_in_scene(lying[0].object_poses, lying[1], obstacles, _puts_down(step))
    if step.action == "look":
        return measures | {"relation_missed": not ends_facing(motion.poses, scene[step.landmarks[0]])}
    if part.on_seat and last_seating(part.on_seat):
        return measures | {"relation_missed": not ends_on_seat(motion.poses, part.on_seat)}
    yaw = np.radians(step.goal.yaw) if step.action == "turn" and step.goal.yaw is not None else None
    goal = None if step.relation else Goal((step.goal.position[0], step.goal.position[1]), yaw=yaw)
    landmarks = tuple(scene[name] for name in step.landmarks)
    region = GoalRegion(scene, part.moved if step.object else None, step.relation, landmarks, goal)
    return measures | {"relation_missed": not region.contains_end_of(motion)}


def _resting(part: _StepMotion, body: Body | None) -> Measures:
    poses, seating = part.motion.poses, seating_of(part.on_seat) if part.on_seat else None
    if not (part.on_seat and seating and part.scene and body):
        return {}
    spheres = collision_spheres(body).scaled(poses.skeleton.height_m / body.skeleton.height_m)
    return seat_measures(poses, part.on_seat, SeatTop(part.scene[seating.seat], seating.surface_m), spheres)


def _burden(part: _StepMotion) -> Burden | None:
    """Of a load that two carry, this person's share, with the other's hands taken to be at its far end."""
    if not (part.thing and part.moved):
        return None
    burden, motion = Burden(part.thing.shape, mass_kg(part.moved), part.moved.kind), part.motion
    if part.step.partner is None or not _puts_down(part.step) or not (held := motion.hand_contact.all(axis=1)).any():
        return burden
    centre = transform(np.linalg.inv(motion.object_poses[held]), motion.poses.palms[held]).mean(axis=(0, 1))
    near_m, far_m = np.linalg.norm(centre[:2]), -(burden.shape.points[:, :2] @ unit(centre[:2])).min()
    return replace(burden, mass_kg=burden.mass_kg * far_m / (near_m + far_m), centre=tuple(centre.tolist()))


def _grasps(part: _StepMotion) -> Measures:
    """The hands' effort needs their rotations, and a record of the hold."""
    step, motion = part.step, part.motion
    if not ((burden := _burden(part)) and part.moved):
        return {}
    found, frames = [arms_in_object(motion.poses, motion.object_poses, burden.shape)], np.arange(len(motion))
    for one in () if isinstance(motion.poses, Positions) or part.moved.joint else (step, *step.later_holds):
        if one.hold in HOLDS and one.contact_frames:
            held = frames[(frames >= one.contact_frames[0]) & (frames <= one.contact_frames[-1])]
            found.append(
                grasp_effort(motion.poses, motion.object_poses, motion.hand_contact, held, burden, HOLDS[one.hold])
            )
    return overall(found)


def _depths(job: JobFiles, parts: list[_StepMotion]) -> tuple[Measures, int | None]:
    """An object counts once it has left its first place, where the scene's maker may have let it touch others."""
    body, held = np.zeros((len(job.motion), 2)), np.zeros(len(job.motion))
    for part in (one.on_floor for one in parts):
        if part.scene is None:
            return {}, None
        obstacles = Obstacles(part.scene, part.moved)
        if job.body:
            body[part.span] = penetration.body_in_scene(part.motion.poses, obstacles, job.body)
        if part.thing:
            poses = part.motion.object_poses
            spread = transform(poses, part.thing.shape.sample(50))
            left = np.logical_or.accumulate(
                np.linalg.norm(spread - spread[0], axis=2).mean(axis=1) > in_scene.IN_TRANSIT_M
            )
            found = penetration.object_in_scene(poses[left], part.thing.shape, part.thing.solid, obstacles)
            held[part.span][left] = found
    measures, whole = dict[str, float](), np.maximum(body.max(axis=1), held)
    if job.motion.tracks:
        measures |= {"object_depth_cm": 100 * held.max(), "object_touch_pct": 100 * np.mean(held > TOUCHING_M)}
    if job.body:
        measures |= {"body_depth_cm": 100 * body[:, 0].max(), "floor_depth_cm": 100 * body[:, 1].max()}
        measures |= {"body_touch_pct": 100 * np.mean(body.max(axis=1) > TOUCHING_M), "deepest_cm": 100 * whole.max()}
    return measures, int(whole.argmax()) if whole.max() > TOUCHING_M else None
