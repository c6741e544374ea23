"""A surface as a few boxes, for simulators, which collide only convex shapes."""

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from .compiled import kernel


def covering_boxes(points: Float[Array, "n 3"], cell_m: float) -> Float[Array, "boxes 2 3"]:
    """The low and high corners of boxes along the axes that hold every point, and bridge no gap of two cells.

    The grid's filled cells are joined into columns, equal columns into slabs, and equal slabs into blocks. Each is
    then shrunk to its points.
    """
    cells, members = np.unique(((points - points.min(axis=0)) / cell_m).astype(int), axis=0, return_inverse=True)
    blocks = np.stack([cells, cells], axis=1)
    for axis in (2, 1, 0):
        others = np.delete(blocks, axis, axis=2).reshape(len(blocks), -1)
        order = np.lexsort([blocks[:, 0, axis], *others.T])
        joins = (np.diff(others[order], axis=0) == 0).all(axis=1) & (np.diff(blocks[order, 0, axis]) == 1)
        groups = np.cumsum(np.append(False, ~joins))[order.argsort()]
        blocks, members = _bounds(blocks.reshape(-1, 3), groups.repeat(2)), groups[members.ravel()]
    return _bounds(points, members)


def _bounds(points: Array, groups: Int[Array, "n"]) -> Array:
    order = groups.argsort()
    firsts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return np.stack([extreme.reduceat(points[order], firsts) for extreme in (np.minimum, np.maximum)], axis=1)


@kernel
def points_within(points: Float[Array, "n 3"], low: Float[Array, "3"], high: Float[Array, "3"]) -> Float[Array, "m 3"]:
    """Those strictly inside a box along the axes."""
    inside, count = np.empty(points.shape), 0
    for k in range(len(points)):
        x, y, z = points[k, 0], points[k, 1], points[k, 2]
        if low[0] < x < high[0] and low[1] < y < high[1] and low[2] < z < high[2]:
            inside[count, 0], inside[count, 1], inside[count, 2], count = x, y, z, count + 1
    return inside[:count]
