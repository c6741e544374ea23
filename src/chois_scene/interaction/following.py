"""A held object moved to the hands, so that the arms stay as the model made them.

The model fits the two to a centimetre or so. Left to the arms, that much flexes a nearly straight elbow by 10 degrees.
"""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import minimum_filter1d

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.constraints import EffectorPose
from ..geometry.cloud import Cloud
from ..geometry.shape import Shape, thin
from ..geometry.transforms import blend_rigid, from_rotvec, lengths, rigid, rotate, smooth, transform

MOST_SHIFT_M, MOST_TURN = 0.03, 0.07
SMOOTHING_FRAMES = 1.0
RADIUS_M = 0.2
"""Hands that are nearer to their middle than this turn the object less than they could."""
PROBE_SPACING_M, GAP_M = 0.07, 0.025
"""Points of the object, the first apart, are brought no nearer to the scene than the second."""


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


def short_of_scene(
    before: Float[Array, "frames 4 4"], after: Float[Array, "frames 4 4"], shape: Shape, scene: Cloud
) -> Float[Array, "frames 4 4"]:
    """As far from one track to the other as there is room for. Guidance has kept the first clear, but not by much."""
    if not len(frames := np.flatnonzero((before != after).any(axis=(1, 2)))):
        return after
    was, now = (transform(one[frames], thin(shape.probes, PROBE_SPACING_M)) for one in (before, after))
    near = scene.touches(now, GAP_M + lengths(now - was))
    gaps_m, left_m = (scene.distances(one[near], 4 * GAP_M).clip(max=4 * GAP_M) for one in (was, now))
    lost_m = lengths(now[near] - was[near]) * (left_m < gaps_m + GAP_M / 2)
    shares = np.ones(len(before))
    np.minimum.at(shares, frames[near.nonzero()[0]], np.where(lost_m, (gaps_m - GAP_M).clip(0) / (lost_m + 1e-9), 1))
    return after if shares.min() == 1 else blend_rigid(before, after, smooth(minimum_filter1d(shares, 13), 3.0))


def _limited(vectors: Float[Array, "frames 3"], most: float, free: Float[Array, "frames"]) -> Float[Array, "frames 3"]:
    return free[:, None] * most * np.tanh(smooth(vectors, SMOOTHING_FRAMES) / most)
