"""Elbows swung out about the line from shoulder to wrist, by as little as keeps the arms out of a held object."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..body import skeleton as sk
from ..body.arms import GIVE_M, SWINGS, arm_depths, arm_points, swing, swung_points
from ..body.kinematics import Poses
from ..geometry.cloud import Cloud
from ..geometry.shape import Shape
from ..geometry.transforms import smooth, transform

M_PER_RADIAN = 0.01
"""A swing must take this much off the sum of the arm's depths."""
HELD_FRAMES, SMOOTHING_FRAMES = 13, 4.0


def elbows_clear_of(poses: Poses, track: Float[Array, "frames 4 4"], shape: Shape, scene: Cloud | None = None) -> Poses:
    """The hands stay as they are. No elbow is swung out of the object only to be as deep in the `scene`."""
    joints = [poses.joints[:, pair] for pair in (sk.SHOULDERS, sk.ELBOWS, sk.WRISTS)]
    object_from_world = np.linalg.inv(track)[:, None]
    inside = arm_depths(transform(object_from_world, arm_points(*joints)), shape.coarse).max(axis=2) > GIVE_M
    if not len(frames := np.flatnonzero(inside.any(axis=1))):
        return poses
    points = swung_points(*(one[frames] for one in joints))
    depths = (arm_depths(transform(object_from_world[frames], points), shape.coarse) - GIVE_M).clip(0).sum(axis=-1)
    if scene:
        depths += arm_depths(points, scene).sum(axis=-1)
    angles = np.zeros(inside.shape)
    angles[frames] = inside[frames] * SWINGS[(depths + M_PER_RADIAN * SWINGS[:, None, None]).argmin(axis=0)]
    turns = swing(joints[0], joints[2], smooth(maximum_filter1d(angles, HELD_FRAMES, axis=0), SMOOTHING_FRAMES))
    world, rotations = poses.global_rotations, poses.rotations.copy()
    rotations[:, sk.SHOULDERS] = world[:, sk.COLLARS].mT @ turns @ world[:, sk.SHOULDERS]
    rotations[:, sk.WRISTS] = (turns @ world[:, sk.ELBOWS]).mT @ world[:, sk.WRISTS]
    return replace(poses, rotations=rotations)
