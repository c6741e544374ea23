"""The distance to a surface."""

from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from scipy.spatial import cKDTree

from .point_tree import PointTree


def surface_tree(points: Float[Array, "n 3"]) -> cKDTree:
    """For points that lie on surfaces. Asked from a little way off them, scipy's usual tree is five times slower."""
    return cKDTree(points, 32, balanced_tree=False, compact_nodes=False)


class Cloud:
    """A surface as points. Every distance to an instance, an object or a scene is asked of one of these.

    Queries are quickest if they move little along their first axis, as from frame to frame.
    """

    def __init__(self, points: Float[Array, "n 3"]) -> None:
        self.points = np.ascontiguousarray(points, float)

    def nearest(
        self, queries: Float[Array, "*batch 3"], within_m: ArrayLike = np.inf
    ) -> tuple[Float[Array, "*batch"], Int[Array, "*batch"]]:
        """The distance and the point's index. Where none is within that query's limit: infinity, and any index."""
        return self._search(queries, within_m, any_will_do=False)

    def distances(self, queries: Float[Array, "*batch 3"], within_m: ArrayLike = np.inf) -> Float[Array, "*batch"]:
        return self.nearest(queries, within_m)[0]

    def touches(self, queries: Float[Array, "*batch 3"], within_m: ArrayLike) -> Bool[Array, "*batch"]:
        return np.isfinite(self._search(queries, within_m, any_will_do=True)[0])

    def around(self, place: Float[Array, "3"], within_m: float) -> Float[Array, "m 3"]:
        return self.points.take(self._hierarchy.around(place, within_m), axis=0)

    @cached_property
    def tree(self) -> cKDTree:
        """For other kinds of query."""
        return surface_tree(self.points)

    @cached_property
    def _hierarchy(self) -> PointTree:
        return PointTree(self.points)

    def _search(self, queries: Array, within_m: ArrayLike, any_will_do: bool) -> tuple[Array, Array]:
        limits = np.empty(queries.shape[:-1])
        limits[...], frames = within_m, len(limits) if limits.ndim and limits.size else 1
        gaps, which = self._hierarchy.nearest(queries.reshape(frames, -1, 3), limits.reshape(frames, -1), any_will_do)
        return gaps.reshape(limits.shape), which.reshape(limits.shape)
