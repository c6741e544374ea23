"""Measures of a motion against what stays still in its scene."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..motion import skeleton as sk
from ..motion.kinematics import Poses
from ..motion.rotations import transform
from ..motion.shape import Shape
from ..scenes.obstacles import Obstacles
from .measures import bone_points

IN_TRANSIT_M = 0.05
"""An object may touch its neighbours within this distance of where it starts or ends."""


def body_in_scene(poses: Poses, obstacles: Obstacles) -> dict[str, float]:
    return {"body_scene_frames": obstacles.crossed(bone_points(poses, list(range(1, sk.BODY_JOINTS)))).sum()}


def object_in_scene(poses: Float[Array, "frames 4 4"], shape: Shape, obstacles: Obstacles) -> dict[str, float]:
    tracks = transform(poses, shape.probes)
    from_rest = np.minimum(*(np.linalg.norm(tracks[1:] - tracks[end], axis=2).mean(axis=1) for end in (0, -1)))
    return {
        "object_scene_frames": (obstacles.crossed(tracks) & (from_rest > IN_TRANSIT_M)).sum(),
        "rest_gap_cm": 100 * min(abs(obstacles.gap_below(transform(poses[-1], shape.underside))), 1.0),
    }
