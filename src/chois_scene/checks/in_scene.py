"""Measures of a motion against what stays still in its scene."""

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.collision import bone_points
from ..body.kinematics import Poses
from ..geometry.shape import Shape
from ..geometry.transforms import lengths, transform
from ..scenes.obstacles import Obstacles
from ..scenes.stability import overhang_m
from ..scenes.sweeps import MayTouch, swept_through

IN_TRANSIT_M = 0.05
"""An object may touch its neighbours within this distance of where it starts or ends."""


def body_in_scene(poses: Poses, obstacles: Obstacles, first: int = 0) -> dict[str, float]:
    return {"body_scene_frames": obstacles.crossed(bone_points(poses, list(range(1, sk.BODY_JOINTS)))[first:]).sum()}


def object_crossings(
    poses: Array, rests: Array, shape: Shape, obstacles: Obstacles, may_touch: MayTouch | None = None
) -> Bool[Array, "frames-1"]:
    """The frames in which the object, away from its resting poses, passes through something."""
    crossed = np.count_nonzero(np.diff(poses, axis=0), axis=(1, 2)) > 0
    if crossed.any():
        first, last = np.flatnonzero(crossed)[[0, -1]]
        crossed[first : last + 1] = swept_through(obstacles, poses[first : last + 2], shape.probes, may_touch)
    there, ends = transform(poses[1:][crossed], shape.probes), transform(rests, shape.probes)
    crossed[crossed] = lengths(there - ends[:, None]).mean(axis=2).min(axis=0) > IN_TRANSIT_M
    return crossed


def object_in_scene(
    poses: Float[Array, "frames 4 4"],
    shape: Shape,
    obstacles: Obstacles,
    put_down: bool = True,
    may_touch: MayTouch | None = None,
) -> dict[str, float]:
    rests = poses[[0, -1] if put_down else [0]]
    measures = {"object_scene_frames": object_crossings(poses, rests, shape, obstacles, may_touch).sum()}
    if put_down:
        measures["rest_gap_cm"] = 100 * min(abs(obstacles.gap_below(transform(poses[-1], shape.underside))), 1.0)
        measures["overhang_cm"] = 100 * overhang_m(shape, poses[-1], obstacles.supports)
    return measures
