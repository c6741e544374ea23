"""Where a person could walk at all, ignoring which way they face: a quick guide for the finer search."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import label

from ...geometry.cells import cells_of
from ...geometry.compiled import kernel
from ...scenes.caches import Recent
from ...scenes.grid import CELL_M
from ...scenes.space import FAR_M, Space
from .person import USUAL, Person
from .shortest_paths import rows_of, shortest_paths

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
        return cells_of(points, self.space.grid.origin, PITCH_M, self.free.shape)

    def centres(self, mask: Bool[Array, "x y"]) -> Float[Array, "n 2"]:
        return self.space.grid.centres(STRIDE * np.argwhere(mask))

    def around(self, points: Float[Array, "n d"], radius_m: float, joined: bool = True) -> Bool[Array, "x y"]:
        """The cells near a line through the points, or unless `joined` near the points themselves."""
        points = points[:, :2]
        if joined:
            along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
            steps = np.append(np.arange(0, along[-1], PITCH_M), along[-1])
            points = np.column_stack([np.interp(steps, along, column) for column in points.T])
        return _within((points - self.space.grid.origin) / PITCH_M, radius_m / PITCH_M, *self.free.shape)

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
                found[usable] = _walks(usable, sources)[0]
            return found

        return self._walked.get(np.packbits([sources & usable, usable]).tobytes(), walked).copy()

    def tightest_between(self, first: Float[Array, "n 2"], last: Float[Array, "m 2"]) -> Float[Array, "2"]:
        """Where the way between two places is most blocked, of the ways that squeeze through least."""
        inner = np.pad(np.ones(np.array(self.free.shape) - 2, bool), 1)
        squeeze = (self.person.radius_m - self.room[inner]).clip(0)
        sources, goals = (self.around(points, 0.1, joined=False) & inner for points in (first, last))
        if not (sources.any() and goals.any()):
            return last.mean(axis=0)
        (costs, before), ends = _walks(inner, sources, 1 + 2e4 * squeeze**2), np.flatnonzero(goals[inner])
        path = [ends[costs[ends].argmin()]]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        free = np.flatnonzero(squeeze[path] == 0)
        between = path[free[0] : free[-1] + 1] if len(free) and squeeze[path[free[0] : free[-1] + 1]].any() else path
        return self.centres(inner)[between[squeeze[between].argmax()]]


def _walks(
    usable: Bool[Array, "x y"], sources: Bool[Array, "x y"], weights: Float[Array, "cells"] | None = None
) -> tuple[Float[Array, "cells"], Int[Array, "cells"]]:
    """As `shortest_paths`, over the usable cells."""
    cells, offsets = np.flatnonzero(usable), NEIGHBOURS @ [usable.shape[1], 1]
    kinds, factors = np.zeros_like(cells), np.ones(len(cells)) if weights is None else weights
    rows, first_costs = rows_of(cells, usable.size), np.where(sources.take(cells), 0.0, np.inf)
    return shortest_paths(cells, rows, offsets, STEP_LENGTHS_M[None], kinds, factors, first_costs, False)


@kernel
def _within(points: Float[Array, "n 2"], radius: float, width: int, depth: int) -> Bool[Array, "x y"]:
    """The cells that are nearer than that to a point. All is measured in cells."""
    mask = np.zeros((width, depth), np.bool_)
    for k in range(len(points)):
        u, v = points[k, 0], points[k, 1]
        for x in range(max(int(u - radius), 0), min(int(u + radius) + 1, width)):
            if abs(x - u) < radius:
                half = np.sqrt(radius**2 - (x - u) ** 2)
                for y in range(max(int(np.floor(v - half)) + 1, 0), min(int(np.ceil(v + half)), depth)):
                    mask[x, y] = True
    return mask
