"""A small thing that stays in the hands through a clip of sitting or waiting, and one that stays in the off hand."""

from dataclasses import replace

import numpy as np

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.ik import ARMS, hinges_of, solve_limbs
from ..checks.limits import AIMS
from ..checks.measures import spheres_in_object
from ..core.off_hand import OffHandPath, usual_shoulders_m
from ..core.seating import seating_of
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Handling, OffHand, Timeline
from ..core.world import WorldState
from ..geometry.transforms import Z, from_stance, smooth, to_stance, turn_xy, unit
from ..planning.seating import fits_a_lap
from .demonstrations import TrainingClip
from .random_tasks import random_timeline, small_timeline

DRAWS = 12
FOLLOWS = 0.95, 0.75, 0.5
"""The share of the shoulders' sway and lean, ahead, aside and up, that the thing goes along with."""


def holding_something(clip: TrainingClip, spheres: CollisionSpheres, rng: np.random.Generator) -> TrainingClip | None:
    """With the thing and the grasp of a random task. None if none is small enough, or it ends up in the body.

    Someone who leans back or draws a chair in holds nothing.
    """
    poses, size = clip.motion.poses, clip.motion.poses.skeleton.height_m / USUAL_HEIGHT_M
    if (seating := seating_of(clip.timeline)) and (seating.leaning or seating.drawing_in):
        return clip
    if not (task := next(filter(_carries_something_small, (random_timeline(rng, size) for _ in range(DRAWS))), None)):
        return None
    handling, root = task.handlings[0], clip.timeline.root
    grasp, name = handling.grasp, handling.entity
    pose = np.append(from_stance(root[0], grasp.transit), root[0, 2] - grasp.heading)
    state, segments = WorldState(tuple(root[0]), {name: pose}, (handling,), None, task.entities), []
    for segment in clip.timeline.segments:
        segments.append(state.keeping_hold(segment))
        state = state.after(Timeline((replace(segments[-1], first_frame=0),), task.entities))
    timeline = Timeline(tuple(segments), task.entities)

    usual = usual_shoulders_m(timeline, size)
    shoulders, track = poses.joints[:, sk.SHOULDERS], timeline.tracks[name].copy()
    sway = smooth(to_stance(root, shoulders.mean(axis=1)) - np.outer(usual, Z), 2.0)
    track[:, :3, 3] += turn_xy(sway * FOLLOWS, root[:, 2])
    wrists, hands, hinges = poses.joints[:, sk.WRISTS], poses.global_rotations[:, sk.WRISTS], hinges_of(poses, ARMS)
    for contact in timeline.contacts:
        side, gripping = contact.effector, track @ contact.target_from_wrist(poses.skeleton)
        wrists[:, side], hands[:, side] = gripping[:, :3, 3], gripping[:, :3, :3]
        pole = turn_xy(np.array([-0.7, 0.4 * sk.OUTWARD[side], -0.7]), root[:, 2])
        hinges[:, side] = unit(np.cross(pole, wrists[:, side] - shoulders[:, side]))
    poses = solve_limbs(poses, ARMS, wrists, hands, hinges)
    if spheres_in_object(poses, track, task.entities[name].shape, spheres)["flesh_object_cm"] > AIMS["flesh_object_cm"]:
        return None
    motion = replace(clip.motion, poses=poses, tracks={name: track}, hand_contact=timeline.hand_contact)
    return replace(clip, timeline=timeline, motion=motion)


def with_both_hands_full(clip: TrainingClip, rng: np.random.Generator) -> TrainingClip:
    """With another small thing in the hand that the clip leaves free, if it handles a small thing with the other."""
    poses, size = clip.motion.poses, clip.motion.poses.skeleton.height_m / USUAL_HEIGHT_M
    grasps = [one.grasp for one in clip.timeline.handlings]

    def fits(other: Handling) -> bool:
        return all(one.is_small and not (one.used & other.grasp.used).any() for one in grasps)

    draws = DRAWS if grasps and grasps[0].is_small and not grasps[0].used.all() else 0
    tasks = filter(None, (small_timeline(rng, size) for _ in range(draws)))
    if not (task := next((one for one in tasks if fits(one.handlings[0])), None)):
        return clip
    held = OffHand(task.entities[task.handlings[0].entity], task.handlings[0])
    timeline, side = replace(clip.timeline, off_hand=held), held.side
    wanted, shoulders = OffHandPath(held, timeline).wrists_for(poses), poses.joints[:, sk.SHOULDERS[side]]
    wrists, hands, hinges = poses.joints[:, sk.WRISTS], poses.global_rotations[:, sk.WRISTS], hinges_of(poses, ARMS)
    wrists[:, side], hands[:, side] = smooth(wanted[:, :3, 3], 1.5), wanted[:, :3, :3]
    pole = turn_xy(np.array([-0.8, 0.5 * sk.OUTWARD[side], -0.4]), timeline.root[:, 2])
    hinges[:, side] = unit(np.cross(pole, wrists[:, side] - shoulders))
    poses = solve_limbs(poses, ARMS, wrists, hands, hinges)
    return replace(clip, timeline=timeline, motion=replace(clip.motion, poses=poses))


def _carries_something_small(task: Timeline | None) -> bool:
    if not (task and task.handlings and task.handlings[0].grasp.hold.lifts):
        return False
    return fits_a_lap(task.entities[task.handlings[0].entity].shape)
