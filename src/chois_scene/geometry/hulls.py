"""Convex hulls on the plan, by their support functions: a distance to a hull is then a maximum over directions."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

_ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def beyond_hull(point: Float[Array, "*batch d"], corners: Float[Array, "*batch n d"]) -> Float[Array, "*batch 72"]:
    """How far the point is beyond all the corners in each direction, seen from above.

    The greatest of these is its distance from their hull, which is negative inside.
    """
    return ((point[..., None, :2] - corners[..., :2]) @ DIRECTIONS).min(axis=-2)
