"""Locks feet to the floor while they bear weight, keeping their roll from heel to toe."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import find_objects, label, maximum_filter1d, median_filter
from scipy.special import softmax

from ..geometry.terrain import FLAT, HeightMap, Terrain
from ..geometry.transforms import X, Z, about, rotate, smooth, turn_xy
from .ik import LEGS, hinges_of, solve_limbs
from .kinematics import Poses
from .skeleton import ANKLES, FPS, HIPS, TOES

ROLL_HEIGHT_M = 0.006
"""Weight passes between heel and toe as one rises about this far above the other."""
TOE_LENGTH_M = 0.07
LONGEST_LEG = 0.994
"""The pelvis sinks rather than stretch a leg past this share of its length."""
PLANTED_M_S = 0.3
"""A foot slower than this bears weight. It is well above the sliding in the worst captures."""


def planted_feet(joints: Float[Array, "frames joints 3"]) -> Bool[Array, "frames 2"]:
    """Those that are slow, and always the slower."""
    speed = FPS * np.linalg.norm(np.gradient(joints[:, [ANKLES, TOES]], axis=0), axis=-1).min(axis=1)
    planted = (speed < PLANTED_M_S) | (speed == speed.min(axis=1, keepdims=True))
    return median_filter(planted, size=(5, 1), mode="nearest")


def sole_points(poses: Poses) -> Float[Array, "frames side heel_toe 3"]:
    heels = poses.joints[:, ANKLES] + rotate(poses.global_rotations[:, ANKLES], poses.skeleton.heels)
    return np.stack([heels, poses.joints[:, TOES]], axis=2)


def ground_under(poses: Poses) -> Float[Array, "frames"]:
    """The height of whatever the lower foot stands on."""
    return sole_points(poses)[..., 2].min(axis=(1, 2)) - poses.skeleton.toe_height_m


def sole_gaps(soles: Float[Array, "frames 2 heel_toe 3"], terrain: Terrain) -> Float[Array, "frames 2"]:
    """The height of each foot above the ground. On uneven ground it may be borne between its heel and its toe."""
    if isinstance(terrain, HeightMap):
        soles = soles[:, :, :1] + np.linspace(0, 1, 7)[:, None] * (soles[:, :, 1:] - soles[:, :, :1])
    return terrain.above(soles).min(axis=2)


def plant_feet(poses: Poses, contact: Bool[Array, "frames 2"], follow_m: float = 0.0, terrain: Terrain = FLAT) -> Poses:
    """Poses in which each foot keeps one place and direction through each of its stances.

    The place is the stance's mean, so the correction is as small as it can be; swings absorb the difference.
    The pelvis goes with what both feet share of the correction, by at most `follow_m`.
    """
    ankles, feet = poses.joints[:, ANKLES], poses.global_rotations[:, ANKLES]
    stances = [[run for (run,) in find_objects(label(side)[0])] for side in contact.T]
    yaw = np.unwrap(np.arctan2(feet[..., 1, 0], feet[..., 0, 0]), axis=0)
    turn = _corrections(-yaw, stances)

    soles = ankles[:, :, None] + turn_xy(sole_points(poses) - ankles[:, :, None], turn[..., None])
    weight = softmax(-(soles[1:, ..., 2:] + soles[:-1, ..., 2:]) / (2 * ROLL_HEIGHT_M), axis=2)
    slip = np.sum(weight * np.diff(soles[..., :2], axis=0), axis=2)
    shift = _corrections(-np.cumsum(np.concatenate([np.zeros_like(slip[:1]), slip]), axis=0), stances)
    gap = sole_gaps(soles, terrain) - poses.skeleton.toe_height_m
    sunk = -gap if not isinstance(terrain, HeightMap) else np.where(contact, -gap, -np.inf)  # `treading` clears edges
    rise = smooth(np.maximum(_corrections(-gap, stances, centred=False), sunk), 0.8)

    targets = ankles + np.concatenate([smooth(shift, 0.8), rise[..., None]], axis=-1)
    if follow_m:
        shared = follow_m * np.tanh(smooth(shift.mean(axis=1), 4.0) / follow_m)
        poses = replace(poses, pelvis=poses.pelvis + np.pad(shared, ((0, 0), (0, 1))))
    hinges = turn_xy(hinges_of(poses, LEGS), 0.6 * turn)
    return _flex_toes(solve_limbs(sink_to_reach(poses, targets), LEGS, targets, about(Z, turn) @ feet, hinges), terrain)


def sink_to_reach(poses: Poses, ankles: Float[Array, "frames 2 3"]) -> Poses:
    """Poses with the pelvis lowered, smoothly, until both legs reach `ankles`."""
    leg = poses.joints[:, HIPS] - ankles
    room = (LONGEST_LEG * poses.skeleton.leg_length_m) ** 2 - np.sum(leg[..., :2] ** 2, axis=-1)
    excess = (leg[..., 2] - np.sqrt(room.clip(0.1))).max(axis=1).clip(0)
    return replace(poses, pelvis=poses.pelvis - smooth(maximum_filter1d(excess, 7), 2.5)[:, None] * Z)


def _flex_toes(poses: Poses, terrain: Terrain) -> Poses:
    """Toes bent up wherever they would point through the floor."""
    dip = np.arcsin(-poses.global_rotations[:, ANKLES, 2, 2].clip(-1, 1))
    room = (terrain.above(poses.joints[:, TOES]) - poses.skeleton.toe_height_m) / TOE_LENGTH_M
    rotations = poses.rotations.copy()
    rotations[:, TOES] = about(X, -smooth((dip - np.arcsin(room.clip(0, 1))).clip(0, 1), 1.0))
    return replace(poses, rotations=rotations)


def _corrections(wanted: Float[Array, "frames 2 ..."], stances: list[list[slice]], centred: bool = True) -> Array:
    """`wanted` in each stance (less its mean there, if `centred`), joined smoothly across the swings."""
    frames = np.arange(len(wanted))
    joined = np.zeros_like(wanted)
    for side, runs in enumerate(stances):
        known = np.concatenate([frames[:0], *(frames[run] for run in runs)])
        if len(known) > 1:
            values = np.concatenate([wanted[run, side] - centred * wanted[run, side].mean(axis=0) for run in runs])
            joined[:, side] = PchipInterpolator(known, values)(frames.clip(known[0], known[-1]))
    return joined
