"""Measures of how the person rests on a seat, and of where they look."""

from dataclasses import replace

import numpy as np

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.kinematics import Poses
from ..core.constraints import Gaze
from ..core.seating import LYING_FRAME, TOUCH_FRAME, TURNED_FRAME, seat_shifts, stages_of
from ..core.timeline import Timeline
from ..geometry.transforms import lengths, unit
from ..interaction.resting import BACK, LOWER_LEGS, clearances, seat_places
from ..scenes.seats import SeatTop

NO_SEAT_M = 1.0
"""The gap of a part that has no seat under it."""


def seat_measures(poses: Poses, timeline: Timeline, seat: SeatTop, spheres: CollisionSpheres) -> dict[str, float]:
    """At their worst: the body's depth in the seat, the gap under what should rest on it, and the hips' sliding."""
    stages, on_seat = stages_of(timeline), replace(poses, pelvis=poses.pelvis - seat_shifts(timeline))
    on, up, lying = (np.flatnonzero(stages >= stage) for stage in (TOUCH_FRAME, TURNED_FRAME, LYING_FRAME))
    resting = [(on, [sk.PELVIS]), (lying, BACK), (lying, [sk.HEAD]), *((lying, leg) for leg in LOWER_LEGS)]
    bearing = [(on, [sk.PELVIS, *sk.HIPS]), (up, [*sk.SPINE, sk.HEAD, *sk.KNEES, *sk.ANKLES, *sk.TOES])]
    gaps, depths = (
        np.concatenate([clearances(on_seat[frames], bones, seat, spheres) for frames, bones in parts if len(frames)])
        for parts in (resting, bearing)
    )
    astray = (poses.pelvis - seat_places(timeline))[on, :2]
    return {
        "seat_depth_cm": 100 * max(-depths.min(), 0.0),
        "seat_gap_cm": 100 * np.clip(gaps.max(), 0.0, NO_SEAT_M),
        "seat_slide_cm": 100 * lengths(astray - astray[0]).max(),
    }


def gaze_measures(poses: Poses, timeline: Timeline) -> list[dict[str, float]]:
    """For each gaze of the timeline's own, the median angle from the way that the face points to what is looked at."""
    found = []
    for gaze in (one for one in timeline.constraints(Gaze) if one.frames[0] >= 0):
        sight = unit(gaze.point - poses.joints[gaze.frames, sk.HEAD])
        cosines = np.sum(sight * poses.global_rotations[gaze.frames, sk.HEAD, :, 2], axis=1)
        found.append({"gaze_off_deg": float(np.degrees(np.arccos(np.median(cosines).clip(-1, 1))))})
    return found
