"""The distance to a surface."""

from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from scipy.spatial import cKDTree

FINEST_M, MOST_VOXELS = 0.025, 1_500_000
SIGHT_M = 0.16
"""The voxels tell distances up to this. A query that looks farther gains nothing from them."""


def surface_tree(points: Float[Array, "n 3"]) -> cKDTree:
    """For points that lie on surfaces. Asked from a little way off them, scipy's usual tree is five times slower."""
    return cKDTree(points, 32, balanced_tree=False, compact_nodes=False)


class Cloud:
    """A surface as points. Every distance to an instance, an object or a scene is asked of one of these.

    With `voxels`, a grid that knows the least distance in each cell rules out far queries before the k-d tree is asked.
    That pays for a cloud which is asked about whole motions.
    """

    def __init__(self, points: Float[Array, "n 3"], voxels: bool = True) -> None:
        self.points, self._has_voxels = points, voxels

    def nearest(
        self, queries: Float[Array, "*batch 3"], within_m: ArrayLike = np.inf
    ) -> tuple[Float[Array, "*batch"], Int[Array, "*batch"]]:
        """The distance and the point's index. Where none is within that query's limit: infinity, and any index."""
        gaps, which = np.full((1, *queries.shape[:-1]), np.inf), np.zeros((1, *queries.shape[:-1]), int)
        near, gaps[near], which[near] = self.near(queries[None], within_m)  # a single query has no axis of its own
        return gaps[0], which[0]

    def near(
        self, queries: Float[Array, "*batch 3"], within_m: ArrayLike
    ) -> tuple[tuple[Array, ...], Float[Array, "n"], Int[Array, "n"]]:
        """Only the queries that have a point within their limit: their indices, distances and points' indices."""
        shape = queries.shape[:-1]
        rows = np.unravel_index(np.flatnonzero(self.may_touch(queries, within_m)), shape)
        if not len(rows[0]):
            return rows, np.zeros(0), np.zeros(0, int)
        gaps, which = self.tree.query(queries[rows], distance_upper_bound=np.max(within_m))
        kept = gaps < np.broadcast_to(within_m, shape)[rows]
        return tuple(one[kept] for one in rows), gaps[kept], which[kept]

    def may_touch(self, queries: Float[Array, "*batch 3"], within_m: ArrayLike) -> Bool[Array, "*batch"]:
        """True wherever `touches` is, and in some other places. It asks only the voxels."""
        if not (self._has_voxels and len(self.points) and queries.size and np.isfinite(np.max(within_m))):
            return np.full(queries.shape[:-1], bool(len(self.points)))
        low, side, rings = self._voxels
        return np.less(rings.take(_cells(queries, low, side, rings.shape)), np.divide(within_m, side))

    def distances(self, queries: Float[Array, "*batch 3"], within_m: ArrayLike = np.inf) -> Float[Array, "*batch"]:
        return self.nearest(queries, within_m)[0]

    def touches(self, queries: Float[Array, "*batch 3"], within_m: ArrayLike) -> Bool[Array, "*batch"]:
        return np.isfinite(self.distances(queries, within_m))

    @cached_property
    def tree(self) -> cKDTree:
        return surface_tree(self.points)

    @cached_property
    def _voxels(self) -> tuple[Float[Array, "3"], float, UInt8[Array, "x y z"]]:
        """The grid's corner and pitch, and how many rings of empty voxels lie round each."""
        low, high = np.array([(axis.min() - 2 * SIGHT_M, axis.max() + 2 * SIGHT_M) for axis in self.points.T]).T
        side = max(FINEST_M, float(np.cbrt(np.prod(high - low) / MOST_VOXELS)))
        shape = tuple(((high - low) / side).astype(int) + 1)
        empty, rings = np.ones(np.prod(shape), bool), np.zeros(np.prod(shape), np.uint8)
        empty[_cells(self.points, low, side, shape)] = False
        for _ in range(int(SIGHT_M / side) + 1):
            for stride in (1, shape[2], shape[1] * shape[2]):  # what wraps round a row only makes a bound looser
                empty[stride:] &= empty[:-stride].copy()
                empty[:-stride] &= empty[stride:].copy()
            rings += empty
        return low, side, rings.reshape(shape)


def _cells(points: Float[Array, "*batch 3"], low: Array, side: float, shape: tuple[int, ...]) -> Int[Array, "*batch"]:
    """Flat indices. A point outside the grid gets the nearest voxel, which is no farther from anything than it is."""
    starts = low.tolist()  # NumPy's own floats would make single precision double
    x, y, z = (((points[..., k] - starts[k]) / side).astype(np.int32).clip(0, shape[k] - 1) for k in range(3))
    return (x * shape[1] + y) * shape[2] + z
