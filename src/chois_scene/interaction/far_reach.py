"""A shared load cannot come to the hands, since the other holds it too. So in the clean-up the trunk goes to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..body import skeleton as sk
from ..body.footing import sink_to_reach
from ..body.ik import LEGS, solve_limbs
from ..body.kinematics import Poses
from ..core.constraints import EffectorPose
from ..geometry.transforms import lengths, smooth, unit

LONGEST_ARM, MOST_SHIFT_M, SHIFT_FRAMES = 0.99, 0.06, 3
"""An arm is stretched to this share of its length. The trunk goes at most so far for the rest, and so smoothly."""


def within_reach(poses: Poses, targets: Sequence[EffectorPose]) -> Poses:
    """With the trunk moved a little towards wrists' targets that are beyond the arms, over the same feet."""
    shifts, reach_m = np.zeros((len(targets), len(poses), 3)), LONGEST_ARM * poses.skeleton.arm_length_m
    for shift, one in zip(shifts, targets):
        spans = one.world_from_joint[:, :3, 3] - poses.joints[one.frames, sk.SHOULDERS[one.effector]]
        shift[one.frames] = unit(spans) * (lengths(spans) - reach_m).clip(0, MOST_SHIFT_M)[:, None]
    if not shifts.any():
        return poses
    needed_m = smooth(maximum_filter1d(lengths(shifts).max(axis=0), 4 * SHIFT_FRAMES + 1), SHIFT_FRAMES)
    moved = replace(poses, pelvis=poses.pelvis + needed_m[:, None] * unit(smooth(shifts.sum(axis=0), 4 * SHIFT_FRAMES)))
    ankles = poses.joints[:, sk.ANKLES]
    return solve_limbs(sink_to_reach(moved, ankles), LEGS, ankles, poses.global_rotations[:, sk.ANKLES])
