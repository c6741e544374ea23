"""A held object moved to the hands, so that the arms stay as the model made them.

The model fits the two to a centimetre or so. Left to the arms, that much flexes a nearly straight elbow by 10 degrees.
"""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.constraints import EffectorPose
from ..geometry.transforms import from_rotvec, rigid, rotate, smooth

MOST_SHIFT_M, MOST_TURN = 0.03, 0.07
SMOOTHING_FRAMES = 1.0
RADIUS_M = 0.2
"""Hands that are nearer to their middle than this turn the object less than they could."""


def following(
    track: Float[Array, "frames 4 4"], poses: Poses, targets: Sequence[EffectorPose], free: Float[Array, "frames"]
) -> Float[Array, "frames 4 4"]:
    """`targets` are where the wrists are due on that track. `free` is 0 where it must not move, and 1 where it may."""
    due, held = np.zeros((len(track), 2, 3)), np.zeros((len(track), 2, 1))
    for one in targets:
        due[one.frames, one.effector], held[one.frames, one.effector] = one.world_from_joint[:, :3, 3], 1.0
    shares = held / held.sum(axis=1, keepdims=True).clip(1)
    middle, misses = (shares * due).sum(axis=1), held * (poses.joints[:, sk.WRISTS] - due)
    levers = due - middle[:, None]
    inertia = (shares * levers**2).sum(axis=(1, 2))[:, None].clip(RADIUS_M**2)
    shift = _limited((shares * misses).sum(axis=1), MOST_SHIFT_M, free)
    turn = from_rotvec(_limited((shares * np.cross(levers, misses)).sum(axis=1) / inertia, MOST_TURN, free))
    return rigid(turn @ track[:, :3, :3], middle + shift + rotate(turn, track[:, :3, 3] - middle))


def _limited(vectors: Float[Array, "frames 3"], most: float, free: Float[Array, "frames"]) -> Float[Array, "frames 3"]:
    return free[:, None] * most * np.tanh(smooth(vectors, SMOOTHING_FRAMES) / most)
