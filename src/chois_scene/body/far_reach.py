"""Where a hand is due beyond the arm's reach, the trunk goes the rest of the way."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..geometry.transforms import lengths, smooth, unit
from . import skeleton as sk
from .footing import sink_to_reach
from .ik import LEGS, solve_limbs
from .kinematics import Poses

LONGEST_ARM, SHIFT_FRAMES = 0.99, 3
"""An arm is stretched to this share of its length. The trunk goes the rest so smoothly."""


def within_reach(
    poses: Poses, wrists: Float[Array, "frames 2 3"], due: Float[Array, "frames 2"], most_m: float = np.inf
) -> Poses:
    """With the whole body moved towards the `wrists`, as far as they are `due`, from 0 to 1."""
    spans = wrists - poses.joints[:, sk.SHOULDERS]
    short_m = due * (lengths(spans) - LONGEST_ARM * poses.skeleton.arm_length_m).clip(0, most_m)
    needed_m = smooth(maximum_filter1d(short_m.max(axis=1), 4 * SHIFT_FRAMES + 1), SHIFT_FRAMES)
    towards = unit(smooth(np.sum(short_m[..., None] * unit(spans), axis=1), 4 * SHIFT_FRAMES))
    return replace(poses, pelvis=poses.pelvis + needed_m[:, None] * towards) if short_m.any() else poses


def over_the_same_feet(moved: Poses, poses: Poses) -> Poses:
    ankles = poses.joints[:, sk.ANKLES]
    return solve_limbs(sink_to_reach(moved, ankles), LEGS, ankles, poses.global_rotations[:, sk.ANKLES])
