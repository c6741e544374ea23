"""What a run's record says of its seats, and whether a step that sits, lies or looks did so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.seating import SEATED_FRAME, Seating
from ..core.timeline import Timeline
from ..geometry.transforms import lengths, to_stance, unit, wrap
from ..interaction.resting import seat_places
from ..io.runs.records import WholeStep
from ..io.runs.stored_motion import Positions
from ..planning.skills.sit import STAY_FRAMES
from ..scenes.scene import Instance

ON_SEAT_M, IN_VIEW_DEG = 0.12, 35.0
"""The pelvis ends within the first of its place, and some of what is looked at is within the second of the face."""


def seat_timelines(steps: Sequence[WholeStep]) -> Iterator[Timeline | None]:
    """For each step, the part of its timeline that concerns a seat, or None if it has none."""
    seating, frame = None, 0
    for step in steps:
        walk_frames, stances = 0, _stances(step)
        if seat := step.seat:
            lying, leaning = ((one[0], np.radians(one[1])) if one else None for one in (seat.lying, seat.leaning))
            seating = Seating(seat.name, (), seat.behind, seat.surface, seat.height, lying, leaning)
            seating = replace(seating, drawing_in=tuple(seat.drawing_in) if seat.drawing_in else None)
            walk_frames = max(step.frames - 1 - STAY_FRAMES - seating.rest_frame, 0)
            arrival = sum((one.frame or 0) < walk_frames for one in step.waypoints)
            seating, frame = replace(seating, stance=tuple(stances[min(arrival, len(stances) - 1)])), 0
        elif seating and step.action == "lie" and frame == SEATED_FRAME:
            stance = np.array(seating.stance)
            farther_m = -to_stance(stance, stances[-1, :2])[0] - seating.behind_m
            seating = replace(seating, lying=(farther_m, float(wrap(stances[-1, 2] - stance[2]))))
        if not (seating and (seat or frame)):
            yield None
            continue
        upright = seating.upright.rest_frame
        last = {"stand": 0, "sit": upright, "lie": seating.rest_frame}.get(step.action or "", frame)
        along = frame + np.sign(last - frame) * (np.arange(step.frames) - walk_frames).clip(0, abs(last - frame))
        yield Timeline((seating.segment(seating.way[along]),))
        frame = last


def ends_on_seat(poses: Poses, timeline: Timeline) -> bool:
    return bool(lengths(poses.pelvis[-1] - seat_places(timeline)[-1]) < ON_SEAT_M)


def ends_facing(poses: Poses, thing: Instance) -> bool:
    """Seen from above. Of a motion that has only joints, the shoulders tell."""
    x, y, _ = poses.joints[-1, sk.SHOULDERS[0]] - poses.joints[-1, sk.SHOULDERS[1]]
    face = np.array([y, -x]) if isinstance(poses, Positions) else poses.global_rotations[-1, sk.HEAD, :2, 2]
    cosines = unit(thing.points[:, :2] - poses.joints[-1, sk.HEAD, :2]) @ unit(face)
    return bool(cosines.max() > np.cos(np.radians(IN_VIEW_DEG)))


def _stances(step: WholeStep) -> np.ndarray:
    people = [one.person for one in step.waypoints if one.person]
    return np.array([[*one.position, np.radians(one.heading or 0.0)] for one in people])
