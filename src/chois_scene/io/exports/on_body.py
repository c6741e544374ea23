"""`export --body`: a finished run's first person, solved onto the user's SMPL-X body."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.body import Body
from ...body.footing import ground_under, plant_feet
from ...body.kinematics import Poses
from ...body.retargeting import hinged, retargeted
from ...errors import InputError
from ...geometry.transforms import Z, ease, lengths, to_quaternion_track
from ..runs.replay import Replay

MOST_STRETCH = 0.15
"""The body may be this share taller or shorter than the run's person."""
MOST_MISS_M = 0.03
LEVEL_M = 0.03
SEATED_M = 0.12, 0.25
"""Hips that are within the first above their seat rest on it, and those beyond the second are borne by the legs."""
REMEDY = "Make the run with --body, so that it is planned for that body."


def on_body(replay: Replay, body: Body) -> Replay:
    """With the palms that hold, the planted feet and seated hips where they were. Raises `InputError`."""
    old, tracks = replace(replay.poses, skeleton=replay.body.skeleton), replay.tracks
    if abs(body.skeleton.height_m / old.skeleton.height_m - 1) > MOST_STRETCH:
        heights = f"{body.skeleton.height_m:.2f} m tall, and the run's person {old.skeleton.height_m:.2f} m"
        raise InputError(f"The body is {heights}. {REMEDY}")
    poses = retargeted(old, tracks.hand_contact, replay.body, body, _seated(replay))
    poses = _planted(poses, replay)
    misses_m = np.where(tracks.hand_contact, lengths(poses.palms - old.palms), 0.0).max(axis=1)
    if misses_m.max() > MOST_MISS_M:
        miss = f"by {100 * misses_m.max():.0f} cm, at {misses_m.argmax() / tracks.fps:.1f} s"
        raise InputError(f"That body cannot reach what the run's person holds: it falls short {miss}. {REMEDY}")
    arrays = body.skeleton.offsets, poses.joints, to_quaternion_track(poses.rotations)
    offsets, joints, rotations = (one.astype(np.float32) for one in arrays)
    run = replace(replay.run, motion=replace(tracks, rest_offsets=offsets, joints=joints, rotations=rotations))
    return replace(replay, run=run, record=replay.record.model_copy(update={"body": body.shaping}), poses=poses)


def _seated(replay: Replay) -> Float[Array, "frames"]:
    """How far a seat bears the hips, from 0 to 1."""
    hips_m, floors = replay.poses.joints[:, sk.HIPS, 2].mean(axis=1), ground_under(replay.poses)
    shares, surface_m = np.zeros(len(floors)), None
    for step, span in zip(replay.record.steps, replay.record.spans):
        surface_m = floors[span.start] + step.seat.surface if step.seat else surface_m
        if surface_m is not None:
            shares[span] = ease(np.interp(hips_m[span] - surface_m, SEATED_M, (1.0, 0.0)))
        surface_m = None if step.action == "stand" else surface_m
    return shares


def _planted(poses: Poses, replay: Replay) -> Poses:
    """A foot of another length rolls otherwise, so it is planted again. On stairs or a bed it stays as retargeted."""
    floors = ground_under(replay.poses)
    if np.ptp(floors) > LEVEL_M:
        return poses
    floor = float(np.median(floors)) * Z
    planted = plant_feet(replace(poses, pelvis=poses.pelvis - floor), replay.tracks.foot_contact)
    return hinged(replace(planted, pelvis=planted.pelvis + floor))
