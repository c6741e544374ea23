"""Free space on a plan of the scene: for any range of heights, the distance to the nearest thing in it."""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import binary_fill_holes, maximum_filter, minimum_filter

from ..geometry.terrain import FLAT, HeightMap, Terrain
from ..geometry.transforms import Z
from .caches import Recent, weak_cache
from .grid import CELL_M, Grid, closed, short_distance_to
from .labels import FLOORS
from .low_things import HEAD_ROOM_M, HIGHEST_M, crossings_in, is_fitted, lies_flat, terrain_of
from .occupied import Band, Imprint, Occupied, highest_is_of
from .scene import Instance, Scene

FIELDS_BYTES, FEWEST_FIELDS = 32_000_000, 24
"""Of the distance fields that a space keeps. People of each height ask for others."""

MESH_CRACK_M, SCAN_HOLE_M = 0.09, 0.3
"""Gaps in the floor are closed by a disc of this radius: seams between rooms, or patches that a scanner missed."""
FLOOR_WITHIN_M = 0.06
RIM_CELLS = 4
NEAR_M, FAR_M = 0.6, 2.0
"""Nothing farther off than the first can crowd a footprint, and no floor is more open than the second."""
CLOSE_M = 0.29
"""This is far enough for a load's footprint, and half the work."""
STRAIGHT_M = 0.35
"""Nobody turns or sidesteps this near to a sill, if they can help it."""
AMENDED_CELLS = 40
"""An added obstacle changes the distances this far round it. Nothing asks about more room than that."""


class Space:
    """Heights are above the ground. Where there is no floor counts as blocked at every height."""

    def __init__(
        self,
        grid: Grid,
        floor: Bool[Array, "x y"],
        solids: Occupied,
        crossings: Bool[Array, "x y"] | None = None,
        uneven: Bool[Array, "x y"] | None = None,
    ) -> None:
        """What is at `crossings` can be stepped over. On `uneven` cells the person should go straight ahead."""
        self.grid, self.floor, self._solids = grid, floor, solids
        self.crossings, self.uneven = (None if one is None or not one.any() else one for one in (crossings, uneven))
        self._fields = Recent[Array](max(FIELDS_BYTES // (4 * floor.size), FEWEST_FIELDS))

    @classmethod
    def of(cls, scene: Scene, without: Instance | None = None) -> "Space":
        whole = _whole_space(scene)
        if without is None:
            return whole
        return cls(whole.grid, whole.floor, whole._solids.without(without), whole.crossings, whole.uneven)

    @property
    def passable(self) -> "Space":
        """For someone on the way, who steps over sills. Nothing stands or is set down on one."""
        return self if self.crossings is None else self._with_crossings_open

    @cached_property
    def _with_crossings_open(self) -> "Space":
        assert self.crossings is not None
        inner = np.pad(self.crossings[RIM_CELLS:-RIM_CELLS, RIM_CELLS:-RIM_CELLS], RIM_CELLS)
        return Space(self.grid, self.floor | inner, self._solids.cleared(self.crossings, HIGHEST_M), None, self.uneven)

    def cropped(self, low: Float[Array, "2"], high: Float[Array, "2"], without: Instance | None) -> "Space":
        """A rectangle of a scene's space, with no floor at its rim. Its even cells are even ones of the whole."""
        (x0, x1), (y0, y1) = (cells // 2 * 2 for cells in self.grid.cells(np.array([low, high])))
        floor = np.pad(self.floor[x0 + RIM_CELLS : x1 - RIM_CELLS, y0 + RIM_CELLS : y1 - RIM_CELLS], RIM_CELLS)
        x, y = slice(x0, x0 + len(floor)), slice(y0, y0 + floor.shape[1])
        grid = Grid(self.grid.centres(np.array([x0, y0])), floor.shape)
        masks = (None if one is None else one[x, y] for one in (self.crossings, self.uneven))
        return Space(grid, floor, self._solids.cropped(x, y).without(without), *masks)

    def with_points(self, points: Float[Array, "n 3"]) -> "Space":
        """This space with one more obstacle."""
        imprint = Imprint.of(self.grid, points)
        x0, y0, x1, y1 = imprint.box
        solids = Occupied.of({None: imprint}, (max(x1 + 1 - x0, 0), max(y1 + 1 - y0, 0)), (x0, y0))
        return _Amended(self, solids)

    def occupied(self, band: Band) -> Bool[Array, "x y"]:
        return self._solids.mask(band) | ~self.floor

    def clearance(self, band: Band, far: bool = False) -> Float[Array, "x y"]:
        """The distance to the nearest thing. It is told up to `NEAR_M`, or if it is to see `far` up to `FAR_M`."""
        return self.distances(band, FAR_M if far else NEAR_M)

    def clearance_to(self, band: Band, most_m: float) -> Float[Array, "x y"]:
        """`clearance`, for one to whom more than `most_m` makes no difference."""
        return self.distances(band, CLOSE_M if most_m <= CLOSE_M else NEAR_M)

    def has_room(self, band: Band, room_m: float) -> Bool[Array, "x y"]:
        """Where the `clearance` is at least that."""
        return ~self.occupied(band) if 0 < room_m <= CELL_M else self.clearance_to(band, room_m) >= room_m

    def distances(self, band: Band, most_m: float, stride: int = 1) -> Float[Array, "x y"]:
        """As `short_distance_to`, of what is in the band. It is kept for those who ask the same."""
        return self._fields.get((band, most_m, stride), lambda: short_distance_to(self.occupied(band), most_m, stride))


class _Amended(Space):
    """A space with one more obstacle, round which its fields are measured again."""

    def __init__(self, base: Space, added: Occupied) -> None:
        super().__init__(base.grid, base.floor, added, base.crossings, base.uneven)
        self._base = base

    @cached_property
    def _with_crossings_open(self) -> Space:
        return _Amended(self._base.passable, self._solids)

    def occupied(self, band: Band) -> Bool[Array, "x y"]:
        mask = self._base.occupied(band)
        mask[self._cells_in(band)] = True
        return mask

    def has_room(self, band: Band, room_m: float) -> Bool[Array, "x y"]:
        return self.clearance_to(band, room_m) >= room_m

    def distances(self, band: Band, most_m: float, stride: int = 1) -> Float[Array, "x y"]:
        return self._fields.get((band, most_m, stride), lambda: self._amended(band, most_m, stride))

    def _amended(self, band: Band, most_m: float, stride: int) -> Float[Array, "x y"]:
        field, cells = self._base.distances(band, most_m, stride), self._cells_in(band)
        if not len(cells[0]):
            return field
        field, mask = field.copy(), np.zeros(self.grid.shape, bool)
        mask[cells] = True
        margin = min(AMENDED_CELLS, int(most_m / CELL_M) + 2)
        window = [slice(-(-max(one.min() - margin, 0) // stride), -(-(one.max() + margin) // stride)) for one in cells]
        near = mask[tuple(slice(stride * axis.start, stride * axis.stop) for axis in window)]
        field[tuple(window)] = np.minimum(field[tuple(window)], short_distance_to(near, most_m, stride))
        return field

    def _cells_in(self, band: Band) -> tuple[Array, Array]:
        (x, y), (x0, y0) = np.nonzero(self._solids.mask(band)), self._solids.corner
        return x + x0, y + y0


@lru_cache(maxsize=3)
def _whole_space(scene: Scene) -> Space:
    standing = [one for one in scene.storey if not (one.scanned and one.kind in FLOORS)]
    if scene.terrain.leads_to_m:
        return _over_flight(scene, standing)
    grid, floor = _ground(scene.first or scene)
    imprints = {one: _imprint(one, grid, scene.step_over_m) for one in standing}
    solids = Occupied.of(imprints, grid.shape)
    low, high = solids.mask((0.0, HIGHEST_M)), solids.mask((HIGHEST_M + 0.01, HEAD_ROOM_M))
    fitted = highest_is_of({imprint: is_fitted(one) for one, imprint in imprints.items()}, grid.shape, HIGHEST_M)
    crossings = crossings_in(floor, low, fitted, high)
    uneven = short_distance_to(crossings, 2 * STRAIGHT_M) < STRAIGHT_M if crossings.any() else None
    return Space(grid, floor, solids, crossings, uneven)


@weak_cache(2)
def _imprint(instance: Instance, grid: Grid, above_m: float) -> Imprint:
    """A scene in which one thing has moved, or been added, takes all the others' from this cache."""
    return Imprint.of(grid, instance.points.compress(instance.points[:, 2] > above_m, axis=0))


def _over_flight(scene: Scene, standing: list[Instance]) -> Space:
    """With the scene's terrain pressed flat. There is no floor at a drop."""
    grid = _grid_of(scene.storey)
    ground = scene.terrain.floor(grid.centres(np.moveaxis(np.indices(grid.shape), 0, -1)))
    highest, lowest = maximum_filter(ground, 3), minimum_filter(ground, 3)
    points = {one: one.points - np.outer(highest[grid.cells(one.points)], Z) for one in standing}
    floor = _floor(scene.storey, scene.scanned, scene.step_over_m, grid, scene.terrain.above)
    floor &= highest - lowest < HIGHEST_M + 0.03
    solids = Occupied.of(
        {one: Imprint.of(grid, own[own[:, 2] > scene.step_over_m]) for one, own in points.items()}, grid.shape
    )
    uneven = short_distance_to(highest - lowest > scene.step_over_m, STRAIGHT_M) < STRAIGHT_M / 2
    return Space(grid, floor, solids, None, uneven)


def terrain_along(scene: Scene, path: Float[Array, "n d"], moved: Collection[str] = ()) -> Terrain:
    """The ground for someone on a path, without what they move. It is `FLAT` if nothing near them is uneven."""
    if scene.terrain.leads_to_m:
        return scene.terrain
    if not isinstance(terrain := _low_terrain(scene, frozenset(moved)), HeightMap):
        return FLAT
    places, around = path[:: 1 + len(path) // 200, :2], np.mgrid[-1.2:1.21:0.05, -1.2:1.21:0.05].reshape(2, -1).T
    places = places[_near_unevenness(terrain)[Space.of(scene).grid.cells(places)]]
    return terrain if any(terrain.height(place + around).any() for place in places) else FLAT


@weak_cache()
def _near_unevenness(terrain: HeightMap) -> Bool[Array, "x y"]:
    """Every cell from which `terrain_along` may find any."""
    return maximum_filter(terrain.tops != 0, 2 * round(1.2 / CELL_M) + 3)


@lru_cache(maxsize=4)
def _low_terrain(scene: Scene, moved: frozenset[str]) -> Terrain:
    space, still = Space.of(scene), [one for one in scene.storey if one.name not in moved]
    flat = [] if scene.scanned or scene.uneven else [one for one in still if lies_flat(one, scene.step_over_m)]
    hurdles = {}
    for one in still if space.crossings is not None else ():
        (x0, x1), (y0, y1) = space.grid.cells(one.bounds)
        is_low = one.bounds[0, 2] < HIGHEST_M and one.bounds[1, 2] > scene.step_over_m
        if is_low and np.asarray(space.crossings)[x0 : x1 + 1, y0 : y1 + 1].any():
            points = one.points[(one.points[:, 2] > scene.step_over_m) & (one.points[:, 2] <= HIGHEST_M + 0.01)]
            hurdles[one] = points[np.asarray(space.crossings)[space.grid.cells(points)]]
    return terrain_of(space.grid, flat, {one: points for one, points in hurdles.items() if len(points)})


def _ground(scene: Scene) -> tuple[Grid, Bool[Array, "x y"]]:
    """What is added on a scene's floor leaves that as it was, so the scene's own is kept for all of a batch's jobs."""
    storey, rough = tuple(scene.storey), (scene.scanned, scene.step_over_m)
    own = tuple(one for one in storey if not one.added)
    if own and _grid_of(own) == _grid_of(storey):
        grid, floor = _ground_of(own, *rough)
        added = np.concatenate([np.zeros((0, 3)), *(one.points for one in storey if one.added)])
        if floor[grid.cells(added[np.abs(added[:, 2]) < _floor_within_m(*rough)])].all():
            return grid, floor
    return _ground_of(storey, *rough)


@lru_cache(maxsize=2)
def _ground_of(storey: tuple[Instance, ...], scanned: bool, step_over_m: float) -> tuple[Grid, Bool[Array, "x y"]]:
    grid = _grid_of(storey)
    return grid, _floor(storey, scanned, step_over_m, grid, lambda points: points[:, 2])


def _grid_of(storey: Collection[Instance]) -> Grid:
    bounds = np.concatenate([instance.bounds[:, :2] for instance in storey])
    x, y = ((np.ptp(bounds, axis=0) + 4 * SCAN_HOLE_M) / CELL_M).astype(int) + 1
    return Grid(bounds.min(axis=0) - 2 * SCAN_HOLE_M, (int(x), int(y)))


def _floor_within_m(scanned: bool, step_over_m: float) -> float:
    return step_over_m + 0.05 if scanned else FLOOR_WITHIN_M


def _floor(
    storey: Collection[Instance], scanned: bool, step_over_m: float, grid: Grid, above: Callable[[Array], Array]
) -> Bool[Array, "x y"]:
    within = _floor_within_m(scanned, step_over_m)
    seen = np.zeros(grid.shape, bool)
    water = np.zeros(grid.shape, bool)
    for instance in storey:
        if not instance.liquid:
            seen[grid.cells(instance.points.compress(np.abs(above(instance.points)) < within, axis=0))] = True
        elif instance.bounds[1, 2] > -0.002:  # it lies on the floor, and not under a deck
            water |= grid.mask(instance.points)
    if not scanned:
        return closed(seen, MESH_CRACK_M) & ~(closed(water, MESH_CRACK_M) if water.any() else water)
    return binary_fill_holes(closed(seen, SCAN_HOLE_M))  # a scanner sees no floor under furniture, or under itself
