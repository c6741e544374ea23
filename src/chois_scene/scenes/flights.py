"""The floors of a scene at each height, and the stairs, steps and ramps that join them. Names play no part."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter, minimum_filter
from scipy.sparse.csgraph import dijkstra
from trimesh import Trimesh

from ..geometry.rays import Triangles
from ..geometry.terrain import HeightMap
from ..geometry.transforms import Z
from .labels import FLOORS
from .levels import LEAST_FLOOR_M2, find_levels
from .scene import Instance, Scene
from .space import Space
from .walkable import Walkable, bears_weight

RAISED_FLOORS = FLOORS | {"platform", "podium", "deck", "stage", "dais", "pit", "terrace", "balcony"}
SAME_LEVEL_M, FLOOR_CELL_M = 0.06, 0.1
NARROWEST_M, ROOMY_M = 0.19, 0.5
"""From the middle of a flight to its side."""
LANDING_M, BESIDE_M = 0.55, 1.3
"""A flight's way runs on this far at each end, and its terrain reaches this far from that way."""
MOST_FLIGHTS, APART_M = 3, 1.5
TREAD_CELL_M = 0.0125


def levels_of(scene: Scene) -> list[float]:
    """The height of every floor, from the lowest up: the storeys', and those of sunken or raised rooms."""
    return [round(level - scene.level_m, 4) + 0.0 for level in _floors(scene.in_world)[0]]


def level_under(scene: Scene, place: Float[Array, "3"]) -> float:
    """That of the floor below a point, such as the foot of a thing or a place in a room."""
    _, cells = _floors(scene.in_world)
    cells = cells[cells[:, 2] < place[2] + scene.level_m + 2 * SAME_LEVEL_M] - scene.level_m * Z
    gaps = np.linalg.norm(cells[:, :2] - place[:2], axis=1).clip(2 * FLOOR_CELL_M) + 2 * (place[2] - cells[:, 2] > 2.4)
    height = cells[(gaps - 0.01 * cells[:, 2]).argmin(), 2] if len(cells) else place[2]
    return min(levels_of(scene), key=lambda level: abs(level - height))


@lru_cache(maxsize=2)
def _floors(scene: Scene) -> tuple[list[float], Float[Array, "n 3"]]:
    """The levels, and points of the floors that lie at them. A scan has one level for each storey."""
    levels, tops = list(scene.storey_heights), [np.zeros((0, 3))]
    floors = [one for one in scene.instances if one.kind in RAISED_FLOORS and not one.liquid]
    floors = [one for one in floors if one.kind == "floor" or np.abs(one.bounds[0, 2] - np.array(levels)).min() < 0.1]
    off_level = [one for one in floors if np.abs(np.subtract(levels, one.bounds[1, 2])).min() > SAME_LEVEL_M]
    stepped = not (scene.scanned or scene.uneven) and (off_level or any(one.size[2] > 0.15 for one in floors))
    for points in (one.points for one in floors if stepped):
        points = points[np.argsort(-points[:, 2])]
        tops.append(points[np.unique(np.floor(points[:, :2] / FLOOR_CELL_M) @ [1, 1j], return_index=True)[1]])
    cells = np.concatenate(tops)
    for level in find_levels(cells[:, 2], np.full(len(cells), FLOOR_CELL_M**2), 0.01, LEAST_FLOOR_M2):
        if np.abs(np.subtract(levels, level.height)).min() > SAME_LEVEL_M:
            levels.append(level.height)
    if len(levels) == len(scene.storey_heights):
        cells = np.outer(levels, Z)
    return sorted(levels), cells[np.abs(cells[:, 2:] - levels).min(axis=1) < SAME_LEVEL_M]


@dataclass(frozen=True, eq=False)
class Flight:
    """A way from the floor at z = 0 to another."""

    scene: Scene
    walkable: Walkable
    way: Int[Array, "n"]
    """Places of that, in order."""
    rise_m: float

    @property
    def ends(self) -> Float[Array, "2 2"]:
        """Where it is entered, and where it is left."""
        return self.walkable.places[self.way[[0, -1]], :2]

    @property
    def passes_over_itself(self) -> bool:
        """As a spiral may. One height for each place cannot describe it."""
        places = self.walkable.places[self.way]
        apart = places[:, None] - places
        return bool(((np.linalg.norm(apart[..., :2], axis=2) < ROOMY_M) & (apart[..., 2] > 1.5)).any())

    def heading(self, end: int) -> float:
        """Of someone at its first end, or at its last."""
        (x0, y0, _), (x1, y1, _) = self.walkable.places[self.way[-12:] if end else self.way[:12]][[0, -1]]
        return float(np.arctan2(y1 - y0, x1 - x0))

    def within(self, scene: Scene) -> Scene:
        """The scene as it now is, with this for its ground. It hides what lies under the flight or over it."""
        return replace(scene, terrain=self.terrain, first=scene.first or scene)

    @cached_property
    def terrain(self) -> HeightMap:
        """Each column has the surface that is nearest to the way. Rays find the very edges of a mesh's treads."""
        walkable, grid = self.walkable, Space.of(self.scene).grid
        away_m = walkable.distances(np.isin(np.arange(len(walkable.places)), self.way), BESIDE_M)
        places = walkable.places[np.argsort(-away_m)[-np.isfinite(away_m).sum() :]]
        low = np.minimum(grid.origin, places[:, :2].min(axis=0))
        low -= (low - places[0, :2]) % walkable.cell_m + walkable.cell_m
        high = np.maximum(grid.centres(np.array(grid.shape)), places[:, :2].max(axis=0)) + 2 * walkable.cell_m
        coarse = np.full(np.ceil((high - low) / walkable.cell_m).astype(int) + 1, np.nan, np.float32)
        coarse[tuple(np.rint((places[:, :2] - low) / walkable.cell_m).astype(int).T)] = places[:, 2]
        rows, columns = (np.rint(np.arange(0, side, TREAD_CELL_M) / walkable.cell_m).astype(int) for side in high - low)
        fine = np.ix_(rows, columns)
        highest = maximum_filter(np.nan_to_num(coarse, nan=-np.inf), 3)[fine]
        lowest, heights = minimum_filter(np.nan_to_num(coarse, nan=np.inf), 3)[fine], coarse[fine]
        near = np.isfinite(highest)
        starts = np.column_stack([low + TREAD_CELL_M * np.argwhere(near), highest[near] + SAME_LEVEL_M])
        hits = starts[:, 2] - self._bearing.cast(starts, np.broadcast_to(-Z, starts.shape))[0]
        heights[near] = np.where(hits > lowest[near] - SAME_LEVEL_M, hits, heights[near])
        heights = np.nan_to_num(heights)
        for level in (0.0, self.rise_m):
            heights[np.abs(heights - level) < (_tolerance_m(self.scene) if self.scene.uneven else 0.012)] = level
        return HeightMap(0.0, self.rise_m, origin=low, cell_m=TREAD_CELL_M, tops=heights, floors=heights)

    @property
    def _bearing(self) -> Triangles:
        places = self.walkable.places[self.way]
        low, high = places.min(axis=0) - BESIDE_M, places.max(axis=0) + BESIDE_M

        def is_near(one: Instance) -> bool:
            return bears_weight(one) and bool((one.bounds[0] < high).all() and (one.bounds[1] > low).all())

        parts = [part for one in filter(is_near, self.scene.instances) for part in one.parts]
        return Triangles([(part.vertices, part.faces) for part in parts if isinstance(part, Trimesh)])


def flights_to(scene: Scene, rise_m: float) -> tuple[Flight, ...]:
    """To the floor that is so far above the person's, as the scene stood before anything was moved."""
    return _flights(scene.first or scene, rise_m)


@lru_cache(maxsize=4)
def _flights(scene: Scene, rise_m: float) -> tuple[Flight, ...]:
    walkable = Walkable.of(scene, min(rise_m, 0.0) - 0.3, max(rise_m, 0.0) + 0.3)
    weights = np.where(walkable.room_m >= NARROWEST_M, 1 + 60 * (ROOMY_M - walkable.room_m).clip(0) ** 2, np.inf)
    here, there = (_landings(walkable, level, _tolerance_m(scene)) & np.isfinite(weights) for level in (0.0, rise_m))
    flights = list[Flight]()
    while len(flights) < MOST_FLIGHTS and here.any() and there.any():
        costs, before, _ = dijkstra(walkable.graph(weights), True, np.flatnonzero(here), True, min_only=True)
        costs = np.where(there, costs + 3 * weights * walkable.cell_m, np.inf)
        if not np.isfinite(costs.min()):
            break
        way = [int(costs.argmin())]
        while before[way[0]] >= 0:
            way.insert(0, before[way[0]])
        flights.append(Flight(scene, walkable, np.array(way), rise_m))
        weights = np.where(
            np.isfinite(walkable.distances(np.isin(np.arange(len(costs)), way), APART_M)), np.inf, weights
        )
        here &= np.isfinite(weights)
    return tuple(flights)


def _landings(walkable: Walkable, level: float, within_m: float) -> Bool[Array, "n"]:
    """The places of a level that are well away from any step."""
    on_it = np.abs(walkable.places[:, 2] - level) < within_m
    return on_it & ~np.isfinite(walkable.distances(~on_it, LANDING_M))


def _tolerance_m(scene: Scene) -> float:
    return scene.step_over_m + 0.005
