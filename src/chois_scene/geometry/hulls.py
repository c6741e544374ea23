"""Convex hulls on the plan. By their support functions, a distance to one is a maximum over directions."""

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from .compiled import kernel

_ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
ASKEW = np.array([np.cos(1.0), np.sin(1.0)])
"""No edge of a room or a grid is square to this, so one key sorts their points along it."""
LEAST_AREA_M2 = 1e-10
"""A smaller turn is rounding, as between two copies of a point."""


def beyond_hull(point: Float[Array, "*batch d"], corners: Float[Array, "*batch n d"]) -> Float[Array, "*batch 72"]:
    """How far the point is beyond all the corners in each direction, seen from above.

    The greatest of these is its distance from their hull, which is negative inside.
    """
    return ((point[..., None, :2] - corners[..., :2]) @ DIRECTIONS).min(axis=-2)


def hull_corners(points: Float[Array, "n 2"]) -> Float[Array, "m 2"]:
    """Anticlockwise."""
    order = (points @ ASKEW).argsort()
    return points.take(_monotone_chain(points, order), axis=0) if len(points) > 2 else points


@kernel
def _monotone_chain(points: Float[Array, "n 2"], order: Int[Array, "n"]) -> Int[Array, "m"]:
    """Andrew's: one half in the given order, and the other half back."""
    chain, count = np.empty(2 * len(order), np.int64), 0
    for backwards in range(2):
        kept = count + 1
        for k in range(len(order)):
            new = order[len(order) - 1 - k if backwards else k]
            while count > kept:
                a, b = chain[count - 2], chain[count - 1]
                x, y = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
                if x * (points[new, 1] - points[a, 1]) - y * (points[new, 0] - points[a, 0]) > LEAST_AREA_M2:
                    break
                count -= 1
            chain[count], count = new, count + 1
        count -= 1
    return chain[:count]
