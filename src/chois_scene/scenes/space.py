"""Free space on a plan of the scene: for any range of heights, the distance to the nearest thing in it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import binary_fill_holes, maximum_filter, minimum_filter

from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import Z
from .grid import CELL_M, Grid, closed, short_distance_to
from .labels import FLOORS
from .low_things import HEAD_ROOM_M, HIGHEST_M, crossings_in, is_fitted, lies_flat, terrain_of
from .scene import STOREY_HEIGHT_M, Instance, Scene

FIELDS_BYTES = 64_000_000
"""Of the distance fields that a space keeps. People of each height ask for others."""
Band = tuple[float, float]
"""A range of heights."""

MESH_CRACK_M, SCAN_HOLE_M = 0.09, 0.3
"""Gaps in the floor are closed by a disc of this radius: seams between rooms, or patches that a scanner missed."""
FLOOR_WITHIN_M = 0.06
RIM_CELLS = 4
NEAR_M, FAR_M = 0.6, 2.0
"""Nothing farther off than the first can crowd a footprint, and no floor is more open than the second."""
STRAIGHT_M = 0.35
"""Nobody turns or sidesteps this near to a sill, if they can help it."""
AMENDED_CELLS = 40
"""An added obstacle changes the distances this far round it. Nothing asks about more room than that."""


@dataclass(frozen=True)
class Solids:
    """Points of obstacles by cell, from the lowest up, so that a band of heights is a slice."""

    x: Int[Array, "n"]
    y: Int[Array, "n"]
    heights_cm: Int[Array, "n"]
    owners: Int[Array, "n"]
    instances: list[Instance | None]

    @classmethod
    def of(cls, grid: Grid, points: Mapping[Any, Float[Array, "n 3"]]) -> "Solids":
        every = np.concatenate([np.zeros((0, 3)), *points.values()])
        owners = np.repeat(np.arange(len(points), dtype=np.int32), [len(own) for own in points.values()])
        heights = np.rint(100 * every[:, 2].clip(-1, STOREY_HEIGHT_M)).astype(np.int16)
        x, y = (axis.astype(np.int16) for axis in grid.cells(every))
        return cls(x, y, heights, owners, list(points))[np.argsort(heights, kind="stable")]

    def __getitem__(self, chosen: Array) -> "Solids":
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        x, y, heights_cm, owners = (column.take(rows) for column in (self.x, self.y, self.heights_cm, self.owners))
        return Solids(x, y, heights_cm, owners, self.instances)

    def without(self, instance: Instance | None) -> "Solids":
        return self[self.owners != self.instances.index(instance)] if instance and instance in self.instances else self

    def cells_in(self, band: Band) -> tuple[Array, Array]:
        return self.x[within := self.rows_in(band)], self.y[within]

    def rows_in(self, band: Band) -> slice:
        limits = np.array([round(100 * band[0]), round(100 * band[1]) + 1], np.int16)
        return slice(*np.searchsorted(self.heights_cm, limits))


class Space:
    """Heights are above the ground. Where there is no floor counts as blocked at every height."""

    def __init__(
        self,
        grid: Grid,
        floor: Bool[Array, "x y"],
        solids: Solids,
        base: "Space | None" = None,
        crossings: Bool[Array, "x y"] | None = None,
        uneven: Bool[Array, "x y"] | None = None,
    ) -> None:
        """With a `base`, this is that space with `solids` added.

        What is at `crossings` can be stepped over. On `uneven` cells the person should go straight ahead.
        """
        self.grid, self.floor, self._solids, self._base = grid, floor, solids, base
        self.crossings, self.uneven = (None if one is None or not one.any() else one for one in (crossings, uneven))
        self._fields: dict[tuple[Band, bool], Array] = {}

    @classmethod
    def of(cls, scene: Scene, without: Instance | None = None) -> "Space":
        whole = _whole_space(scene)
        if without is None:
            return whole
        return cls(whole.grid, whole.floor, whole._solids.without(without), None, whole.crossings, whole.uneven)

    @cached_property
    def passable(self) -> "Space":
        """For someone on the way, who steps over sills. Nothing stands or is set down on one."""
        if self.crossings is None:
            return self
        if self._base:
            return Space(self.grid, self._base.passable.floor, self._solids, self._base.passable, None, self.uneven)
        solids, inner = self._solids, np.pad(self.crossings[RIM_CELLS:-RIM_CELLS, RIM_CELLS:-RIM_CELLS], RIM_CELLS)
        stays = ~self.crossings[solids.x, solids.y] | (solids.heights_cm > 100 * HIGHEST_M)
        return Space(self.grid, self.floor | inner, solids[stays], None, None, self.uneven)

    def cropped(self, low: Float[Array, "2"], high: Float[Array, "2"], without: Instance | None) -> "Space":
        """A rectangle of a scene's space, with no floor at its rim. Its even cells are even ones of the whole."""
        (x0, x1), (y0, y1) = (cells // 2 * 2 for cells in self.grid.cells(np.array([low, high])))
        floor = np.pad(self.floor[x0 + RIM_CELLS : x1 - RIM_CELLS, y0 + RIM_CELLS : y1 - RIM_CELLS], RIM_CELLS)
        solids = self._solids
        solids = solids[(solids.x >= x0) & (solids.x < x1) & (solids.y >= y0) & (solids.y < y1)].without(without)
        grid = Grid(self.grid.centres(np.array([x0, y0])), floor.shape)
        masks = (None if one is None else one[x0:x1, y0:y1] for one in (self.crossings, self.uneven))
        return Space(grid, floor, replace(solids, x=solids.x - x0, y=solids.y - y0), None, *masks)

    def with_points(self, points: Float[Array, "n 3"]) -> "Space":
        """This space with one more obstacle."""
        return Space(self.grid, self.floor, Solids.of(self.grid, {None: points}), self, self.crossings, self.uneven)

    def occupied(self, band: Band) -> Bool[Array, "x y"]:
        mask = self._base.occupied(band) if self._base else ~self.floor
        mask.reshape(-1, copy=False)[self._flat_cells[self._solids.rows_in(band)]] = True
        return mask

    @cached_property
    def _flat_cells(self) -> Int[Array, "n"]:
        return self._solids.x * np.intp(self.grid.shape[1]) + self._solids.y

    def clearance(self, band: Band, far: bool = False) -> Float[Array, "x y"]:
        """The distance to the nearest thing. It is told up to `NEAR_M`, or if it is to see `far` up to `FAR_M`."""
        if (band, far) not in self._fields:
            measure, base = partial(short_distance_to, most_m=FAR_M if far else NEAR_M), self._base
            field = self._amended(base.clearance(band, far), band, measure) if base else measure(self.occupied(band))
            if len(self._fields) * field.nbytes > FIELDS_BYTES:
                del self._fields[next(iter(self._fields))]
            self._fields[band, far] = field
        return self._fields[band, far]

    def _amended(self, before: Array, band: Band, measure: Callable[[Array], Array]) -> Float[Array, "x y"]:
        field, cells = before.copy(), self._solids.cells_in(band)
        if len(cells[0]):
            mask = np.zeros(self.grid.shape, bool)
            mask[cells] = True
            window = tuple(slice(max(axis.min() - AMENDED_CELLS, 0), axis.max() + AMENDED_CELLS) for axis in cells)
            field[window] = np.minimum(field[window], measure(mask[window]))
        return field


@lru_cache(maxsize=3)
def _whole_space(scene: Scene) -> Space:
    standing = [one for one in scene.storey if not (one.scanned and one.kind in FLOORS)]
    if scene.terrain.leads_to_m:
        return _over_flight(scene, standing)
    grid, floor = _ground(scene.first or scene)
    solids = Solids.of(grid, {one: one.points.compress(one.points[:, 2] > scene.step_over_m, 0) for one in standing})
    low, fitted, high = np.zeros((3, *grid.shape), bool)
    high[solids.cells_in((HIGHEST_M + 0.01, HEAD_ROOM_M))] = True
    cells = solids.cells_in((0.0, HIGHEST_M))
    low[cells] = True
    fitted[cells] = np.array([is_fitted(one) for one in standing])[solids.owners[: len(cells[0])]]
    crossings = crossings_in(floor, low, fitted, high)
    uneven = short_distance_to(crossings, 2 * STRAIGHT_M) < STRAIGHT_M if crossings.any() else None
    return Space(grid, floor, solids, None, crossings, uneven)


def _over_flight(scene: Scene, standing: list[Instance]) -> Space:
    """With the scene's terrain pressed flat. There is no floor at a drop."""
    grid = _grid_of(scene)
    ground = scene.terrain.floor(grid.centres(np.moveaxis(np.indices(grid.shape), 0, -1)))
    highest, lowest = maximum_filter(ground, 3), minimum_filter(ground, 3)
    points = {one: one.points - np.outer(highest[grid.cells(one.points)], Z) for one in standing}
    floor = _floor(scene, grid, scene.terrain.above) & (highest - lowest < HIGHEST_M + 0.03)
    solids = Solids.of(grid, {one: own[own[:, 2] > scene.step_over_m] for one, own in points.items()})
    uneven = short_distance_to(highest - lowest > scene.step_over_m, STRAIGHT_M) < STRAIGHT_M / 2
    return Space(grid, floor, solids, None, None, uneven)


def terrain_along(scene: Scene, path: Float[Array, "n d"], moved: Collection[str] = ()) -> Terrain:
    """The ground for someone on a path, without what they move. It is `FLAT` if nothing near them is uneven."""
    if scene.terrain.leads_to_m:
        return scene.terrain
    if (terrain := _low_terrain(scene, frozenset(moved))) is FLAT:
        return FLAT
    around = np.mgrid[-1.2:1.21:0.05, -1.2:1.21:0.05].reshape(2, -1).T
    return terrain if terrain.height(path[:: 1 + len(path) // 200, None, :2] + around).any() else FLAT


@lru_cache(maxsize=4)
def _low_terrain(scene: Scene, moved: frozenset[str]) -> Terrain:
    space, still = Space.of(scene), [one for one in scene.storey if one.name not in moved]
    flat = [] if scene.scanned or scene.uneven else [one for one in still if lies_flat(one, scene.step_over_m)]
    hurdles = {}
    for one in still if space.crossings is not None else ():
        if one.bounds[0, 2] < HIGHEST_M and one.bounds[1, 2] > scene.step_over_m:
            points = one.points[(one.points[:, 2] > scene.step_over_m) & (one.points[:, 2] <= HIGHEST_M + 0.01)]
            hurdles[one] = points[np.asarray(space.crossings)[space.grid.cells(points)]]
    return terrain_of(space.grid, flat, {one: points for one, points in hurdles.items() if len(points)})


@lru_cache(maxsize=2)
def _ground(scene: Scene) -> tuple[Grid, Bool[Array, "x y"]]:
    grid = _grid_of(scene)
    return grid, _floor(scene, grid, lambda points: points[:, 2])


def _grid_of(scene: Scene) -> Grid:
    bounds = np.concatenate([instance.bounds[:, :2] for instance in scene.storey])
    x, y = ((np.ptp(bounds, axis=0) + 4 * SCAN_HOLE_M) / CELL_M).astype(int) + 1
    return Grid(bounds.min(axis=0) - 2 * SCAN_HOLE_M, (int(x), int(y)))


def _floor(scene: Scene, grid: Grid, above: Callable[[Array], Array]) -> Bool[Array, "x y"]:
    within = scene.step_over_m + 0.05 if scene.scanned else FLOOR_WITHIN_M
    seen = np.zeros(grid.shape, bool)
    water = np.zeros(grid.shape, bool)
    for instance in scene.storey:
        if not instance.liquid:
            seen |= grid.mask(instance.points[np.abs(above(instance.points)) < within])
        elif instance.bounds[1, 2] > -0.002:  # it lies on the floor, and not under a deck
            water |= grid.mask(instance.points)
    if not scene.scanned:
        return closed(seen, MESH_CRACK_M) & ~(closed(water, MESH_CRACK_M) if water.any() else water)
    return binary_fill_holes(closed(seen, SCAN_HOLE_M))  # a scanner sees no floor under furniture, or under itself
