"""Where a person could walk at all, ignoring which way they face: a quick guide for the finer search."""

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import label
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ..scenes.space import CELL_M, Space
from .footprints import BODY_RADIUS_M, HEAD, LEGS, TRUNK

STRIDE = 2
"""Searches use every second cell of the space's grid."""
PITCH_M = STRIDE * CELL_M
NEIGHBOURS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


class FloorPlan:
    def __init__(self, space: Space) -> None:
        self.space = space
        legs, trunk, head = (space.clearance(band)[::STRIDE, ::STRIDE] for band in (LEGS, TRUNK, HEAD))
        self.room = np.minimum(legs, np.minimum(trunk, head) + 0.04)
        self.free: Bool[Array, "x y"] = self.room >= BODY_RADIUS_M
        self.regions = label(self.free, np.ones((3, 3)))[0]

    def cells(self, points: Float[Array, "*batch n"]) -> tuple[Array, Array]:
        place = np.rint((points[..., :2] - self.space.grid.origin) / PITCH_M).astype(int)
        x, y = np.moveaxis(place.clip(0, np.array(self.free.shape) - 1), -1, 0)
        return x, y

    def centres(self, mask: Bool[Array, "x y"]) -> Float[Array, "n 2"]:
        return self.space.grid.centres(STRIDE * np.argwhere(mask))

    def area_around(self, point: Float[Array, "n"]) -> float:
        """In square metres, of the floor that can be walked to from a point."""
        region = self.regions[self.cells(point)]
        return float(np.sum(self.regions == region) * PITCH_M**2) if region else 0.0

    def distances(self, sources: Bool[Array, "x y"]) -> Float[Array, "x y"]:
        """How far it is to walk from the nearest source; infinite where there is no way."""
        walked = np.full(self.free.shape, np.inf)
        if not (sources & self.free).any():
            return walked
        cells, index = np.argwhere(self.free), np.full(self.free.shape, -1)
        index[self.free] = np.arange(len(cells))
        ends = index[tuple(np.moveaxis(cells[:, None] + NEIGHBOURS, -1, 0))]
        lengths = np.broadcast_to(PITCH_M * np.linalg.norm(NEIGHBOURS, axis=1), ends.shape)
        walked[self.free] = dijkstra(graph_of(ends, lengths), indices=index[sources & self.free], min_only=True)
        return walked


def graph_of(ends: Array, costs: Array) -> csr_array:
    """A sparse graph from each node's row of neighbours, where -1 stands for none."""
    valid = ends >= 0
    starts = np.concatenate([[0], np.cumsum(valid.sum(axis=1))]).astype(np.int32)
    return csr_array((costs[valid].astype(float), ends[valid].astype(np.int32), starts), shape=(len(ends),) * 2)
