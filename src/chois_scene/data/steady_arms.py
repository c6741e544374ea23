"""Captured elbows hold their angle under a load, or change it slowly. The object and the trunk give way to that."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..geometry.transforms import from_rotvec, lengths, smooth, unit
from .held_span import HeldSpan
from .swaying import freedom

LIFTING_FRAMES, SLIDING_FRAMES = 7.0, 30.0
"""The arms' reach changes no faster than this."""
MOST_SHIFT_M, MOST_TURN = 0.07, 0.12
LOWERING_SHARE = 0.4
"""A lifted object gives up at most this share of its height above its support."""
LEVER_M = 0.07
"""The trunk turns less where that changes the reach by less than this for each radian."""


def steadied_arms(
    poses: Poses, track: Float[Array, "frames 4 4"], wrists: Float[Array, "frames 2 3"], handling: HeldSpan
) -> tuple[Poses, Float[Array, "frames 3"]]:
    """The poses with their trunk turned, and the object's shift. The arms are not solved."""
    events, frames, lifts = handling.events, np.arange(len(handling)), handling.hold.lifts
    shoulders = poses.joints[:, sk.SHOULDERS][:, handling.grasp.used]
    arms, held = wrists[:, handling.grasp.used] - shoulders, frames.clip(events.lift_off, events.set_down)
    short_m = smooth(lengths(arms)[held], LIFTING_FRAMES if lifts else SLIDING_FRAMES) - lengths(arms)

    way = unit(arms).mean(axis=1) * [1, 1, lifts]
    shift = smooth((short_m.mean(axis=1) / (lengths(way) ** 2).clip(0.3))[:, None] * way, 0.8)
    shift = freedom(handling, 8)[:, None] * MOST_SHIFT_M * np.tanh(shift / MOST_SHIFT_M)
    rest_m = np.where(2 * frames < events.lift_off + events.set_down, *track[held[[0, -1]], 2, 3])
    shift[:, 2] = shift[:, 2].clip(-LOWERING_SHARE * np.abs(track[:, 2, 3] - rest_m))

    waist, short_m = sk.SPINE[0], short_m - np.vecdot(shift[:, None], unit(arms))
    levers = np.cross(unit(arms), shoulders - poses.joints[:, waist, None]) @ poses.global_rotations[:, waist]
    turn = np.linalg.solve(levers.mT @ levers + LEVER_M**2 * np.eye(3), levers.mT @ short_m[..., None])[..., 0]
    turn = smooth(turn[held] * handling.engaged[:, None] ** 2, 1.2)
    rotations = poses.rotations.copy()
    rotations[:, waist] @= from_rotvec(MOST_TURN * np.tanh(turn / MOST_TURN))
    return replace(poses, rotations=rotations), shift
