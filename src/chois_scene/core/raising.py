"""A step is planned and animated with the person's floor at z = 0. These move it to that floor's height, and back."""

from dataclasses import replace

import numpy as np

from ..geometry.transforms import Z, rigid
from .constraints import Constraint, EffectorPose, EntityPath, Gaze, KeyPose
from .motion import Motion
from .seating import SeatContact
from .timeline import Timeline


def raised(timeline: Timeline, by_m: float) -> Timeline:
    if not by_m:
        return timeline
    segments = (
        replace(one, constraints=tuple(_raised(own, by_m) for own in one.constraints)) for one in timeline.segments
    )
    riders = {name: pose + [0, 0, by_m, 0] for name, pose in timeline.riders.items()}
    return replace(timeline, segments=tuple(segments), terrain=timeline.terrain.raised(by_m), riders=riders)


def raised_motion(motion: Motion, by_m: float) -> Motion:
    if not by_m:
        return motion
    tracks = {name: rigid(np.eye(3), by_m * Z) @ track for name, track in motion.tracks.items()}
    return replace(motion, poses=replace(motion.poses, pelvis=motion.poses.pelvis + by_m * Z), tracks=tracks)


def _raised(constraint: Constraint, by_m: float) -> Constraint:
    if isinstance(constraint, SeatContact):  # a seat's height is always above its own floor, in plan files too
        return constraint
    if isinstance(constraint, EffectorPose):
        return replace(constraint, world_from_joint=rigid(np.eye(3), by_m * Z) @ constraint.world_from_joint)
    if isinstance(constraint, EntityPath):
        return replace(constraint, poses=constraint.poses + [0, 0, by_m, 0])
    if isinstance(constraint, KeyPose):
        return replace(constraint, poses=replace(constraint.poses, pelvis=constraint.poses.pelvis + by_m * Z))
    return replace(constraint, point=constraint.point + by_m * Z) if isinstance(constraint, Gaze) else constraint
