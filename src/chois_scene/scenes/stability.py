"""Whether an object would stay where it is set down. The planner and the checks both judge by it."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..geometry.hulls import beyond_hull
from ..geometry.shape import Shape
from ..geometry.transforms import transform
from .scene import Instance
from .support import BASE_M

FOOT_M, TIPS_AT = 0.008, 0.35
UNSUPPORTED_M = 1.0
"""The overhang of an object that has nothing under it."""


def overhang_m(
    shape: Shape, pose: Float[Array, "4 4"], supported: Callable[[Float[Array, "n 3"]], Bool[Array, "n"]]
) -> float:
    """How far its centre of mass is outside the hull of the points of its base that are `supported`. Zero if inside.

    The centre is the mean of the surface. Where that is outside the base even as the object first stood, as for an
    arc lamp or half a scanned chair, the mass is evidently elsewhere, and only the increase counts.
    """
    points = transform(pose, shape.points)
    base = base_of(points)
    borne = base[supported(base)]
    if not len(borne):
        return UNSUPPORTED_M
    at_first = beyond_hull(shape.points.mean(axis=0), base_of(shape.points)).max()
    return float(np.clip(beyond_hull(points.mean(axis=0), borne).max() - max(at_first, 0.0), 0.0, UNSUPPORTED_M))


def topples_easily(thing: Instance) -> bool:
    """Whether, standing alone as it stands now, a slight tilt would take its middle beyond its foot."""
    points = thing.points
    middle, bottom = points.mean(axis=0), points[:, 2].min()
    foot = points[points[:, 2] < bottom + FOOT_M]
    return bool(-beyond_hull(middle, foot).max() < TIPS_AT * (middle[2] - bottom))


def base_of(points: Float[Array, "n 3"]) -> Float[Array, "m 3"]:
    return points[points[:, 2] < points[:, 2].min() + BASE_M]
