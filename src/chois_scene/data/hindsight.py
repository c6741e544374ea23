"""Whole takes as clips. Their constraints are read from them afterwards: a path, a reach, a lifted box."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Int
from numpy import ndarray as Array
from scipy.ndimage import find_objects, label
from scipy.signal import find_peaks

from ..body import skeleton as sk
from ..core.constraints import WAYPOINT_FRAMES, EffectorPose, RootPath, interpolate
from ..core.contacts import PALMS
from ..core.events import Events
from ..core.grasps import HOLDS, Hold
from ..core.motion import Motion
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Entity, Segment, Timeline
from ..geometry.sampling import surface_points
from ..geometry.shape import SPACING_M, Shape
from ..geometry.transforms import from_stance, lengths, rigid, smooth, to_stance
from ..language.captions import caption_for
from ..planning.grasp_search import grasp_from
from ..planning.skills.hold import through_events
from ..scenes.furniture import CARDBOARD, block
from .demonstrations import TrainingClip
from .takes import CapturedTake, carrying, stoop_m

CAPTIONS = {
    "walking": "walk",
    "reaching": "reach with one hand",
    "stairs": "walk on the stairs",
}
JITTER = np.array([0.015, 0.015, 0.04])
"""Of waypoints, in metres and radians. Exact ones would give away the gait's phase."""
LEAST_DIP_M, RISEN_M = 0.3, 0.13
"""A lift takes the shoulders at least this far down, and has ended when they are within this of standing."""


def as_captured(take: CapturedTake, rng: np.random.Generator) -> TrainingClip:
    """For a take with no object."""
    frames, path = np.arange(len(take)), take.path
    knots = np.unique(np.append(frames[::WAYPOINT_FRAMES], frames[-1]))
    stances = path[knots] + JITTER * rng.normal(size=(len(knots), 3))
    outside = 2 * stances[[0, -1]] - stances[[1, -2]]  # the take may begin and end on the move
    knots = np.r_[2 * knots[0] - knots[1], knots, 2 * knots[-1] - knots[-2]]
    root = RootPath(frames, interpolate(knots, np.vstack([outside[0], stances, outside[1]]), frames))
    targets = _reaches(take) if take.activity == "reaching" else ()
    timeline = Timeline((Segment("walk", (root, *targets), caption=CAPTIONS[take.activity]),), terrain=take.terrain)
    return TrainingClip(timeline, replace(Motion.of(take.poses, {}), foot_contact=take.contact))


def _reaches(take: CapturedTake) -> Iterator[EffectorPose]:
    """Wherever a wrist is farthest from where it hangs."""
    poses = take.poses
    for hand, wrist in zip(PALMS, sk.WRISTS):
        hanging = poses.skeleton.height_m * np.array([0.04, 0.14 * sk.OUTWARD[hand], 0.49])
        out = smooth(lengths(to_stance(take.path, poses.joints[:, wrist]) - hanging), 2.0)
        for frame in find_peaks(out, height=0.35, prominence=0.1, distance=sk.FPS)[0]:
            frames = np.array([frame])
            yield EffectorPose(frames, hand, rigid(poses.global_rotations[frames, wrist], poses.joints[frames, wrist]))


def runs(flags: Bool[Array, "frames"], shortest: int = 1) -> list[Int[Array, "n"]]:
    return [
        np.arange(run.start, run.stop) for (run,) in find_objects(label(flags)[0]) if run.stop - run.start >= shortest
    ]


def dips(take: CapturedTake) -> Int[Array, "n 3"]:
    """Each time that both hands go low: the frames in which the trunk starts down, is lowest, and is up again."""
    stoop, palms = stoop_m(take.poses), take.poses.palms[..., 2]
    found = [(run[0], run[stoop[run].argmax()], run[-1]) for run in runs(stoop > RISEN_M)]
    found = [(a, low, b) for a, low, b in found if a > 3 and b < len(take) - 4 and b - a < 3 * sk.FPS]
    return np.array([dip for dip in found if stoop[dip[1]] > LEAST_DIP_M and np.ptp(palms[dip[1]]) < 0.2]).reshape(
        -1, 3
    )


def with_box(take: CapturedTake, rng: np.random.Generator) -> tuple[CapturedTake, Timeline] | None:
    """The take's first lift, of a box that is made to fit its hands. None if it has none, or the box no grasp."""
    if not (lift := _first_lift(take)):
        return None
    take, events = lift
    shape, hold = _fitting_box(take, events, rng)
    if not (best := grasp_from(shape, hold, 0.0, (0.0, 0.0))):
        return None
    grasp, stances = best[1], take.path[::WAYPOINT_FRAMES]
    poses = np.column_stack([from_stance(stances, grasp.transit), stances[:, 2]])
    rests = {0: events.touch, -1: events.set_down} if events.release < events.end else {0: events.touch}
    for row, frame in rests.items():
        stance = stances[round(frame / WAYPOINT_FRAMES)]
        poses[row] = *from_stance(stance, grasp.stand_off), shape.rest_height_m, stance[2]
    caption, box = caption_for("carry", "box"), Entity("box", "box", shape, rng.uniform(1.0, 8.0))
    segments = (replace(one, caption=caption) for one in through_events(box.name, grasp, stances, poses, events))
    return take, Timeline(tuple(segments), {box.name: box})


def _first_lift(take: CapturedTake) -> tuple[CapturedTake, Events] | None:
    """Cut so that the lift is at a waypoint. It ends after the set-down, or else while the hands still carry."""
    if not len(found := dips(take)):
        return None
    start = found[0, 1] % WAYPOINT_FRAMES - WAYPOINT_FRAMES
    (down, low, up), risen = found[0] - start, found[0, 2]
    dropped = risen + np.argmax(np.append(carrying(take)[risen:] < 0.2, True))
    if lets_go := len(found) > 1 and dropped > found[1, 0]:
        end = WAYPOINT_FRAMES * math.ceil((found[1, 2] + 12 - start) / WAYPOINT_FRAMES)
    else:
        end = WAYPOINT_FRAMES * min((dropped - start) // WAYPOINT_FRAMES, up // WAYPOINT_FRAMES + 4)
    if end < max(4 * WAYPOINT_FRAMES, up + 12) or start + end > len(take) + 20:
        return None
    taking, placing = (down - 7, low - 4, low - 1, low + 1, low + 4, up + 8), [end] * 6
    if lets_go:
        down, low, up = found[1] - start
        waypoint = round(low / WAYPOINT_FRAMES) * WAYPOINT_FRAMES
        placing = [down - 8, min(low - 4, waypoint), low - 1, low + 1, max(low + 4, waypoint), up + 7]
    events = Events._make([*taking, *placing, end])
    if events.disorder or events.in_transit >= events.lower:
        return None
    return take.at((start + np.arange(end + 1)).clip(0, len(take) - 1)), events


def _fitting_box(take: CapturedTake, events: Events, rng: np.random.Generator) -> tuple[Shape, Hold]:
    """At least as wide as the palms are apart, and held and carried as high as they are."""
    palms, size = to_stance(take.path[:, None], take.poses.palms), take.poses.skeleton.height_m / USUAL_HEIGHT_M
    grip_m, carried = palms[events.touch, :, 2].mean(), palms[events.in_transit : events.lower + 1]
    width = np.clip(np.median(np.ptp(carried[..., 1], axis=1)) + rng.uniform(0, 0.2), 0.22, 0.6)
    depth, height = rng.uniform(0.2, 0.36), np.clip(grip_m * rng.uniform(1.1, 1.5), 0.2, 0.6)
    shape = Shape.centred(surface_points([block((0, depth), (0, width), (0, height), CARDBOARD)], 1.3 * SPACING_M))
    carry_m = np.clip(np.median(carried[..., 2]) / size, 0.9, 1.15)
    return shape, replace(HOLDS["carry"], carry_height=carry_m, grip_below_top=1 - grip_m / height).taken("both", size)
