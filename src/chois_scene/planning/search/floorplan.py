"""Where a person could walk at all, ignoring which way they face: a quick guide for the finer search."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import label
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from ...scenes.caches import Recent
from ...scenes.grid import CELL_M
from ...scenes.space import FAR_M, Space
from .person import USUAL, Person

if TYPE_CHECKING:
    from .ways import Ways

STRIDE = 2
"""Searches use every second cell of the space's grid."""
PITCH_M = STRIDE * CELL_M
NEIGHBOURS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
STEP_LENGTHS_M = PITCH_M * np.linalg.norm(NEIGHBOURS, axis=1)
DISTANCES_KEPT, SEARCHES_KEPT = 12, 3
"""A step that is tried in several ways asks for the same distances each time, and its chains of holds begin alike."""


class FloorPlan:
    def __init__(self, space: Space, person: Person = USUAL) -> None:
        self.space, self.person = space, person
        legs, trunk, head = person.bands
        low, high = (space.passable.distances(band, FAR_M, STRIDE) for band in (legs, (trunk[0], head[1])))
        self.room = np.minimum(low, high + 0.04 * person.size)
        self.free: Bool[Array, "x y"] = self.room >= person.radius_m
        self._walked = Recent[Array](DISTANCES_KEPT)
        self.searches: Recent[Ways] = Recent(SEARCHES_KEPT)

    @cached_property
    def regions(self) -> Int[Array, "x y"]:
        return label(self.free, np.ones((3, 3)))[0]

    def with_points(self, points: Float[Array, "n 3"]) -> "FloorPlan":
        """With one more obstacle."""
        return FloorPlan(self.space.with_points(points), self.person)

    def cells(self, points: Float[Array, "*batch n"]) -> tuple[Array, Array]:
        place = np.rint((points[..., :2] - self.space.grid.origin) / PITCH_M).astype(int)
        x, y = np.moveaxis(place.clip(0, np.array(self.free.shape) - 1), -1, 0)
        return x, y

    def centres(self, mask: Bool[Array, "x y"]) -> Float[Array, "n 2"]:
        return self.space.grid.centres(STRIDE * np.argwhere(mask))

    def around(self, points: Float[Array, "n d"], radius_m: float, joined: bool = True) -> Bool[Array, "x y"]:
        """The cells near a line through the points, or unless `joined` near the points themselves."""
        points = points[:, :2]
        if joined:
            along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
            steps = np.append(np.arange(0, along[-1], PITCH_M), along[-1])
            points = np.column_stack([np.interp(steps, along, column) for column in points.T])
        mask = np.zeros_like(self.free)
        if len(points):
            (x0, x1), (y0, y1) = self.cells(np.array([points.min(axis=0) - radius_m, points.max(axis=0) + radius_m]))
            spots = self.space.grid.centres(STRIDE * np.mgrid[x0 : x1 + 1, y0 : y1 + 1].transpose(1, 2, 0))
            mask[x0 : x1 + 1, y0 : y1 + 1] = np.isfinite(cKDTree(points).query(spots, distance_upper_bound=radius_m)[0])
        return mask

    def reachable_from(self, point: Float[Array, "n"]) -> Bool[Array, "x y"]:
        reached = np.zeros_like(self.free)
        for region in set(self.regions[self.around(point[None], 1.5 * PITCH_M) & self.free].tolist()):
            reached |= self.regions == region
        return reached

    def distances(self, sources: Bool[Array, "x y"], within: Bool[Array, "x y"] | None = None) -> Float[Array, "x y"]:
        """How far it is to walk from the nearest source; infinite where there is no way."""
        usable = self.free if within is None else self.free & within

        def walked() -> Float[Array, "x y"]:
            found = np.full(usable.shape, np.inf)
            if (sources & usable).any():
                graph = self._graph if within is None else _cell_graph(usable)
                found[usable] = dijkstra(graph, indices=np.flatnonzero(sources[usable]), min_only=True)
            return found

        return self._walked.get(np.packbits([sources & usable, usable]).tobytes(), walked).copy()

    def tightest_between(self, first: Float[Array, "n 2"], last: Float[Array, "m 2"]) -> Float[Array, "2"]:
        """Where the way between two places is most blocked, of the ways that squeeze through least."""
        inner = np.pad(np.ones(np.array(self.free.shape) - 2, bool), 1)
        squeeze = (self.person.radius_m - self.room[inner]).clip(0)
        sources, ends = (np.flatnonzero(self.around(points, 0.1, joined=False)[inner]) for points in (first, last))
        if not (len(sources) and len(ends)):
            return last.mean(axis=0)
        graph = _cell_graph(inner, 1 + 2e4 * squeeze**2)
        costs, before, _ = dijkstra(graph, indices=sources, min_only=True, return_predecessors=True)
        path = [ends[costs[ends].argmin()]]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        free = np.flatnonzero(squeeze[path] == 0)
        between = path[free[0] : free[-1] + 1] if len(free) and squeeze[path[free[0] : free[-1] + 1]].any() else path
        return self.centres(inner)[between[squeeze[between].argmax()]]

    @cached_property
    def _graph(self) -> csr_array:
        return _cell_graph(self.free)


def _cell_graph(usable: Bool[Array, "x y"], weights: Float[Array, "cells"] | None = None) -> csr_array:
    cells, index = np.flatnonzero(usable), np.full(usable.size, -1, np.int32)
    index[cells] = np.arange(len(cells))
    ends = index[cells[:, None] + NEIGHBOURS @ [usable.shape[1], 1]]
    costs = np.outer(np.ones(len(cells)) if weights is None else weights, STEP_LENGTHS_M)
    return graph_of(ends, costs)


def graph_of(ends: Int[Array, "nodes k"], costs: Float[Array, "nodes k"]) -> csr_array:
    """A sparse graph from a row of neighbours for each node, where -1 stands for none. It takes over both arrays."""
    nodes = np.arange(len(ends) + 1, dtype=np.int32)
    missing = np.flatnonzero(ends < 0)
    ends.put(missing, missing // ends.shape[1])  # a loop is quicker to follow than to leave out
    return csr_array((costs.ravel(), ends.ravel(), ends.shape[1] * nodes), shape=(len(ends),) * 2)
