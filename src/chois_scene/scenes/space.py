"""Free space on a plan of the scene: for any range of heights, the distance to the nearest thing in it."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import binary_fill_holes, distance_transform_edt

from .labels import FLOORS
from .scene import STOREY_HEIGHT_M, Instance, Scene

CELL_M = 0.025
Band = tuple[float, float]
"""A range of heights."""

MESH_CRACK_M, SCAN_HOLE_M = 0.09, 0.3
"""Gaps in the floor are closed by a disc of this radius: seams between rooms, or patches that a scanner missed."""
FLOOR_WITHIN_M = 0.06


@dataclass(frozen=True)
class Grid:
    origin: Float[Array, "2"]
    """The centre of cell (0, 0)."""
    shape: tuple[int, int]

    def cells(self, points: Float[Array, "*batch n"]) -> tuple[Int[Array, "*batch"], Int[Array, "*batch"]]:
        x, y = (
            np.rint((points[..., k] - self.origin[k]) / CELL_M).astype(int).clip(0, self.shape[k] - 1) for k in (0, 1)
        )
        return x, y

    def centres(self, cells: Int[Array, "*batch 2"]) -> Float[Array, "*batch 2"]:
        return self.origin + CELL_M * cells

    def mask(self, points: Float[Array, "n d"]) -> Bool[Array, "x y"]:
        mask = np.zeros(self.shape, bool)
        mask[self.cells(points)] = True
        return mask

    def interpolate(self, field: Float[Array, "x y"], points: Float[Array, "*batch 2"]) -> tuple[Array, Array]:
        """A field's bilinear value and gradient."""
        place = ((points - self.origin) / CELL_M).clip(0, np.array(self.shape) - 1.001)
        (i, j), (u, v) = np.moveaxis(place.astype(int), -1, 0), np.moveaxis(place % 1, -1, 0)
        corner, along_x, along_y = field[i, j], field[i + 1, j] - field[i, j], field[i, j + 1] - field[i, j]
        twist = field[i + 1, j + 1] - corner - along_x - along_y
        slope = np.stack([along_x + v * twist, along_y + u * twist], axis=-1)
        return corner + u * along_x + v * along_y + u * v * twist, slope / CELL_M


def distance_to(mask: Bool[Array, "x y"]) -> Float[Array, "x y"]:
    """In metres."""
    if not mask.any():
        return np.full(mask.shape, 1e3, np.float32)
    return (distance_transform_edt(~mask) * CELL_M).astype(np.float32)


def closed(mask: Bool[Array, "x y"], radius_m: float) -> Bool[Array, "x y"]:
    """The mask with every gap filled that a disc of the radius does not fit in."""
    return distance_to(distance_to(mask) > radius_m) > radius_m


class Space:
    """Where there is no floor counts as blocked at every height."""

    def __init__(self, grid: Grid, floor: Bool[Array, "x y"], heights: list[Array], cells: list[Array]) -> None:
        self.grid, self.floor = grid, floor
        self._heights, self._cells = heights, cells
        self._fields: dict[Band, Array] = {}

    @classmethod
    def of(cls, scene: Scene, without: Instance | None = None) -> "Space":
        bounds = np.concatenate([instance.bounds[:, :2] for instance in scene.storey])
        origin = bounds.min(axis=0) - 2 * SCAN_HOLE_M
        x, y = ((np.ptp(bounds, axis=0) + 4 * SCAN_HOLE_M) / CELL_M).astype(int) + 1
        grid = Grid(origin, (int(x), int(y)))
        space = cls(grid, _floor(scene, grid), [], [])
        for instance in scene.storey:
            if instance is not without and not (instance.scanned and instance.kind in FLOORS):
                space = space.with_points(instance.points[instance.points[:, 2] > scene.step_over_m])
        return space

    def with_points(self, points: Float[Array, "n 3"]) -> "Space":
        """This space with one more obstacle."""
        points = points[points[:, 2] < STOREY_HEIGHT_M]
        cells = np.ravel_multi_index(self.grid.cells(points), self.grid.shape)
        return Space(self.grid, self.floor, [*self._heights, points[:, 2].copy()], [*self._cells, cells])

    def occupied(self, band: Band) -> Bool[Array, "x y"]:
        mask = ~self.floor
        for heights, cells in zip(self._heights, self._cells):
            mask.flat[cells[(heights >= band[0]) & (heights <= band[1])]] = True
        return mask

    def clearance(self, band: Band) -> Float[Array, "x y"]:
        if band not in self._fields:
            self._fields[band] = distance_to(self.occupied(band))
        return self._fields[band]


def _floor(scene: Scene, grid: Grid) -> Bool[Array, "x y"]:
    within = scene.step_over_m + 0.05 if scene.scanned else FLOOR_WITHIN_M
    seen = np.zeros(grid.shape, bool)
    for instance in scene.storey:
        seen |= grid.mask(instance.points[np.abs(instance.points[:, 2]) < within])
    if not scene.scanned:
        return closed(seen, MESH_CRACK_M)
    return binary_fill_holes(closed(seen, SCAN_HOLE_M))  # a scanner sees no floor under furniture, or under itself
