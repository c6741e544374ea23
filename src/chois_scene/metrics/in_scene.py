"""Measures of a motion against what stays still in its scene."""

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..motion import skeleton as sk
from ..motion.fingers import FINGER_RADIUS_M, finger_ends
from ..motion.kinematics import Poses
from ..motion.rotations import transform
from ..motion.shape import Shape
from ..scenes.obstacles import Obstacles
from .measures import bone_points

IN_TRANSIT_M = 0.05
"""An object may touch its neighbours within this distance of where it starts or ends."""
HAND_M = 0.25
"""No finger reaches this far from its wrist."""


def body_in_scene(poses: Poses, obstacles: Obstacles) -> dict[str, float]:
    return {"body_scene_frames": obstacles.crossed(bone_points(poses, list(range(1, sk.BODY_JOINTS)))).sum()}


def finger_depths(poses: Poses, obstacles: Obstacles, surface: cKDTree) -> Float[Array, "frames hand finger"]:
    """A finger is thin enough to be wholly behind a surface, so this also asks what lies between it and its wrist."""
    ends, wrists = finger_ends(poses), poses.joints[:, sk.WRISTS]
    near = np.isfinite(surface.query(wrists, distance_upper_bound=HAND_M)[0])
    gaps = surface.query(ends[near], distance_upper_bound=HAND_M / 2)[0]
    behind = obstacles.between(wrists[near][:, None, None], ends[near]) & np.isfinite(gaps)
    depths = np.zeros(ends.shape[:3])
    depths[near] = np.where(behind, gaps.clip(FINGER_RADIUS_M), FINGER_RADIUS_M - gaps).max(axis=-1).clip(0)
    return depths


def object_crossings(poses: Array, rests: Array, shape: Shape, obstacles: Obstacles) -> Bool[Array, "frames-1"]:
    """The frames in which the object, away from both of its resting poses, passes through something."""
    tracks = transform(poses, shape.probes)
    from_rest = np.min(
        [np.linalg.norm(tracks[1:] - end, axis=2).mean(axis=1) for end in transform(rests, shape.probes)], 0
    )
    return obstacles.crossed(tracks) & (from_rest > IN_TRANSIT_M)


def object_in_scene(poses: Float[Array, "frames 4 4"], shape: Shape, obstacles: Obstacles) -> dict[str, float]:
    return {
        "object_scene_frames": object_crossings(poses, poses[[0, -1]], shape, obstacles).sum(),
        "rest_gap_cm": 100 * min(abs(obstacles.gap_below(transform(poses[-1], shape.underside))), 1.0),
    }
