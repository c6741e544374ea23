"""A storey's floor and walls on a grid that is turned to lie along the walls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import binary_fill_holes, find_objects, label

from ..geometry.parts import is_level, triangles_of
from ..geometry.sampling import triangle_points
from ..geometry.transforms import turn_xy
from .grid import squared_cells_to
from .labels import FLOORS, WALLS
from .levels import STOREYS_APART_M
from .scene import Instance

PITCH_M, MOST_CELLS = 0.05, 400_000
"""The pitch grows for a storey of more cells than this, which is 1,000 square metres."""
MARGIN_M = 0.8
ON_FLOOR_M = 0.2
WALKING_M, LINTEL_M, FULL_HEIGHT_M = (0.4, 1.8), (1.8, 2.35), (1.4, 2.35)
"""The heights at which a wall is in the way, spans a doorway, and is more than a balcony's parapet."""
SEAM_M, SCAN_HOLE_M = 0.1, 0.3
LEAST_SCANNED_WALL_M2 = 0.04
"""Seen from above. Smaller specks of wall in a scan are wrongly labelled points."""
Mask = Bool[Array, "x y"]


@dataclass(frozen=True, eq=False)
class RoomGrid:
    origin: Float[Array, "2"]
    """The centre of cell (0, 0), in the turned frame."""
    angle: float
    pitch_m: float
    shape: tuple[int, int]

    @classmethod
    def around(cls, points: Float[Array, "n d"], angle: float) -> "RoomGrid":
        turned = turn_xy(points[:, :2], -angle)
        sides = np.ptp(turned, axis=0) + 2 * MARGIN_M
        pitch = max(PITCH_M, float(np.sqrt(sides.prod() / MOST_CELLS)))
        x, y = (sides / pitch).astype(int) + 1
        return cls(turned.min(axis=0) - MARGIN_M, angle, pitch, (int(x), int(y)))

    def cells(self, points: Float[Array, "*batch d"]) -> tuple[Int[Array, "*batch"], Int[Array, "*batch"]]:
        place = np.rint((turn_xy(points[..., :2], -self.angle) - self.origin) / self.pitch_m).astype(int)
        x, y = np.moveaxis(place.clip(0, np.array(self.shape) - 1), -1, 0)
        return x, y

    def places(self, cells: Float[Array, "n 2"]) -> Float[Array, "n 2"]:
        return turn_xy(self.origin + self.pitch_m * cells, self.angle)

    def mask(self, points: Float[Array, "n d"]) -> Mask:
        mask = np.zeros(self.shape, bool)
        mask[self.cells(points)] = True
        return mask

    def distance_to(self, mask: Mask) -> Float[Array, "x y"]:
        return self.pitch_m * np.sqrt(squared_cells_to(mask)) if mask.any() else np.full(mask.shape, np.inf)

    def closed(self, mask: Mask, radius_m: float) -> Mask:
        return self.distance_to(self.distance_to(mask) > radius_m) > radius_m

    def area_m2(self, mask: Mask) -> float:
        return float(np.count_nonzero(mask) * self.pitch_m**2)

    def pieces(self, mask: Mask, least_m2: float) -> list[Mask]:
        """The connected parts that have at least an area."""
        parts = label(mask)[0]
        return [parts == k for k in np.flatnonzero(np.bincount(parts.ravel()) * self.pitch_m**2 >= least_m2) if k]

    def length_m(self, mask: Mask) -> float:
        return self.pitch_m * max(side.stop - side.start for side in find_objects(mask.astype(np.int8))[0])


@dataclass(frozen=True, eq=False)
class Storey:
    grid: RoomGrid
    floor: Mask
    """Without what lies under walls."""
    thresholds: Mask
    """Where a wall passes overhead, or the floor has a seam."""
    enclosing: Mask
    """Walls, windows and doors of full height."""
    floors: dict[Instance, Float[Array, "n 3"]]
    """Points on each floor that the file has as an object of its own."""
    things: list[Instance]


def storey_plan(
    instances: Sequence[Instance], floor_z: float, scanned: bool, levels: Sequence[float] = ()
) -> Storey | None:
    """Of the storey whose floor is at a height, with its sunken and raised `levels`. None if no floor lies there."""
    offsets = [0.0, *(level - floor_z for level in levels if abs(level - floor_z) < STOREYS_APART_M / 2)]
    band = min(offsets) - ON_FLOOR_M, max(offsets) + ON_FLOOR_M
    near = [one for one in instances if one.bounds[0, 2] < floor_z + LINTEL_M[0] + 0.4]
    near = [one for one in near if one.bounds[1, 2] > floor_z + band[0]]
    floors = {one: _points([one], floor_z, band) for one in near if one.kind in FLOORS}
    ground = np.concatenate([np.zeros((0, 3)), *floors.values()])
    if not len(ground):
        return None
    heights = WALKING_M[0], LINTEL_M[1]
    walls = _points((one for one in near if one.kind in WALLS), floor_z, heights, upright=True)
    doors = _points((one for one in near if one.kind == "door"), floor_z, FULL_HEIGHT_M, upright=True)
    things = [one for one in near if one.kind not in {*FLOORS, *WALLS, "ceiling", "door"}]
    things = [one for one in things if floor_z + 0.1 < one.bounds[1, 2] and one.bounds[0, 2] < floor_z + WALKING_M[1]]
    grid = RoomGrid.around(ground, _direction_of(walls) if len(walls) else 0.0)

    def wall_mask(points: Array, band: tuple[float, float]) -> Mask:
        mask = grid.mask(points[(points[:, 2] >= band[0]) & (points[:, 2] <= band[1])])
        if scanned:
            parts = label(mask, np.ones((3, 3)))[0]
            mask &= (np.bincount(parts.ravel()) * grid.pitch_m**2 >= LEAST_SCANNED_WALL_M2)[parts]
        return grid.closed(mask, SEAM_M)

    solid = wall_mask(walls, WALKING_M)
    thresholds = wall_mask(walls, LINTEL_M)
    if scanned:  # a scanner sees no floor under furniture
        covered = _points((one for one in things if one.label != "unlabelled"), floor_z, (0.0, 1.0))
        floor = binary_fill_holes(grid.closed(grid.mask(ground) | grid.mask(covered), SCAN_HOLE_M))
    else:
        floor = grid.closed(grid.mask(ground), SEAM_M)
        thresholds |= ~grid.closed(grid.mask(ground), 1.01 * grid.pitch_m)
    own = {} if scanned else {one: points for one, points in floors.items() if one.kind == "floor" and len(points)}
    enclosing = wall_mask(np.concatenate([walls, doors]), FULL_HEIGHT_M)
    return Storey(grid, floor & ~solid, thresholds, enclosing, own, things)


def _points(
    instances: Iterable[Instance], floor_z: float, band: tuple[float, float], upright: bool = False
) -> Float[Array, "n 3"]:
    """Surface points between two heights above the floor, which they are counted from."""
    found = [np.zeros((0, 3))]
    for one in instances:
        if one.scanned:
            points = one.points
        else:
            triangles = triangles_of(one.parts)
            heights = triangles[..., 2] - floor_z
            wanted = (heights.max(axis=1) >= band[0]) & (heights.min(axis=1) <= band[1])
            if upright:
                wanted &= ~is_level(triangles, 0.5)
            spacing = max(0.8 * PITCH_M, float(np.sqrt(one.size[:2].prod() / MOST_CELLS)) / 2)
            points = triangle_points(triangles[wanted], spacing)
        points = points - [0, 0, floor_z]
        found.append(points[(points[:, 2] >= band[0]) & (points[:, 2] <= band[1])])
    return np.concatenate(found)


def _direction_of(walls: Float[Array, "n 3"]) -> float:
    """The angle, to a degree, at which most wall points fall into few rows and columns."""
    points = walls[:: 1 + len(walls) // 5000, :2]

    def sharpness(angle: float) -> float:
        turned = turn_xy(points, -angle)
        rows = ((turned - turned.min(axis=0)) / PITCH_M).astype(int)
        return float(sum((np.bincount(axis) ** 2).sum() for axis in rows.T))

    return float(max(np.radians(np.arange(-45, 45)), key=sharpness))
