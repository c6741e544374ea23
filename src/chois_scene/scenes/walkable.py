"""Every surface of a scene that has head room over it, as a graph whose edges are steps that a person can take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .labels import FLOORS, KINDS, WALLS
from .low_things import HIGHEST_M
from .scene import Instance, Scene

CELL_M, SCAN_CELL_M, LAYER_M = 0.05, 0.07, 0.005
HEAD_ROOM_M = 1.7
BEARING = FLOORS | WALLS | {"stair", "door"}
"""Of the known kinds, only these may be stood on. Any other name may be a stair's."""
STEPS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)])


@dataclass(frozen=True)
class Walkable:
    cell_m: float
    places: Float[Array, "n 3"]
    neighbours: Int[Array, "n 8"]
    """In the order of `STEPS`, with -1 for none."""

    @classmethod
    def of(cls, scene: Scene, low_m: float, high_m: float) -> "Walkable":
        """Between two heights, with doors open and without what was added."""
        cell_m, top_m = SCAN_CELL_M if scene.scanned else CELL_M, high_m + HEAD_ROOM_M
        there = [one for one in scene.instances if one.bounds[0, 2] < top_m and one.bounds[1, 2] > low_m]
        there = [one for one in there if not (one.added or one.joint)]
        points = np.concatenate([one.points for one in there])
        bears = np.repeat([bears_weight(one) for one in there], [len(one.points) for one in there])
        inside = (points[:, 2] > low_m) & (points[:, 2] < top_m)
        corner = np.append(points[:, :2].min(axis=0) - 2 * cell_m, low_m - 2 * HIGHEST_M)
        x, y, z = np.rint((points[inside] - corner) / [cell_m, cell_m, LAYER_M]).astype(np.int64).T
        row, column = y.max() + 3, z.max() + 2 * round(HEAD_ROOM_M / LAYER_M)
        keys = np.sort(2 * ((x * row + y) * column + z) + bears[inside])
        keys, bears = keys // 2, keys % 2 == 1
        tops = np.diff(keys, append=keys[-1] + column) > HEAD_ROOM_M / LAYER_M
        keys = keys[tops & bears & (keys % column * LAYER_M + corner[2] <= high_m)]
        cells = np.column_stack([keys // column // row, keys // column % row, keys % column])
        beside, step = keys[:, None] + STEPS @ [row, 1] * column, round(HIGHEST_M / LAYER_M)
        found = np.searchsorted(keys, beside - step).clip(max=len(keys) - 1)
        neighbours = np.where(np.abs(keys[found] - beside) <= step, found, -1)
        return cls(cell_m, corner + cells * [cell_m, cell_m, LAYER_M], neighbours)

    def graph(self, weights: Float[Array, "n"] | None = None) -> csr_array:
        """Lengths are seen from above, and multiplied by the weight of where they end. Infinite ones bar the way."""
        weights = np.ones(len(self.places)) if weights is None else weights
        starts, ways = np.nonzero((self.neighbours >= 0) & np.isfinite(weights[self.neighbours]))
        ends = self.neighbours[starts, ways]
        costs = self.cell_m * np.linalg.norm(STEPS, axis=1)[ways] * weights[ends]
        return csr_array((costs, (starts.astype(np.int32), ends.astype(np.int32))), shape=(len(weights),) * 2)

    def distances(self, sources: Bool[Array, "n"], most_m: float) -> Float[Array, "n"]:
        """Along the surfaces, and infinite beyond the limit."""
        return dijkstra(self._graph, indices=np.flatnonzero(sources), min_only=True, limit=most_m)

    @cached_property
    def room_m(self) -> Float[Array, "n"]:
        """From the nearest wall, drop or piece of furniture."""
        return self.distances(self.neighbours[:, :4].min(axis=1) < 0, 1.0).clip(max=1.0) + self.cell_m / 2

    @cached_property
    def _graph(self) -> csr_array:
        return self.graph()


def bears_weight(instance: Instance) -> bool:
    return not instance.liquid and (instance.kind in BEARING or instance.kind not in KINDS)
