"""Finds a modelled scene's floors, walls and ceilings by their shape, and takes apart a shell that is all three."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.ndimage import binary_erosion
from trimesh import Trimesh

from ...errors import InputError
from ...geometry.parts import area_of, is_level, triangles_of, with_faces
from ...geometry.sampling import triangle_points
from ..labels import may_be_structure
from ..levels import LEAST_FLOOR_M2, STOREYS_APART_M, find_levels, is_underside
from ..scene import Instance
from .options import ReaderOptions

ON_LEVEL_M = 0.02
CELL_M = 0.1
BROAD_CELLS = 7
"""A surface is broad if it holds a square of this many cells a side. The top of a wall does not."""
LOWEST_THING_M = 0.3
SUNK_M = 0.35
"""Most things begin no farther than this below the lowest floor."""
LEAST_SHARE = 0.15
"""Of the plan, for the lowest floor; of the floor below, for another."""
AMPLE_M2 = 20.0
"""More area than this makes a surface no likelier a floor: the ground outside is larger than any room."""
NAMED_WEIGHT, LEAST_UPSTAIRS = 4, 3
OVERHEAD_M, WALL_HEIGHT_M = 1.9, 2.2
SLOPING = 0.3
"""A face whose normal has more height than this, overhead, is ceiling."""
LOWEST_SHELL_M, RUG_M, BELOW_FLOOR_M = 0.3, 0.04, 0.06
ROOM_M2, WHOLE_FLOOR_M2 = 3.0, 6.0
"""The floor or ceiling of a shell as high as a wall, and of a lower one, which could otherwise be a bed."""
LEAST_TILE_M2, LEAST_WALL_M2 = 0.2, 2.0


@dataclass(frozen=True)
class _FloorCandidate:
    height: float
    area: float
    named: bool
    things: int
    """How many stand on it."""

    @property
    def score(self) -> tuple[float, float]:
        return round(min(self.area, AMPLE_M2)) * (self.things + 1) * (NAMED_WEIGHT if self.named else 1), self.height


def floor_heights(path: Path, instances: list[Instance]) -> list[float]:
    """The height of each storey's floor, from the lowest up. The instances are in metres, z up."""
    bounds, decks = np.array([instance.bounds for instance in instances]), _decks(instances)
    candidates, floors = [deck for deck in decks if deck.named or _is_ground(deck, bounds)], []
    while candidates:
        rivals = [deck for deck in candidates if deck.height < candidates[0].height + STOREYS_APART_M]
        floors.append(max(rivals, key=lambda deck: deck.score))
        candidates = [deck for deck in decks if _is_upstairs(deck, floors[-1], bounds[:, 1, 2].max())]
    if not floors:
        raise _no_floor(path, instances)
    return [deck.height for deck in floors]


def _no_floor(path: Path, instances: list[Instance]) -> InputError:
    x, y, z = np.ptp(np.concatenate([instance.bounds for instance in instances]), axis=0)
    return InputError(
        f"{path} has no floor: no level surface of {LEAST_FLOOR_M2:.0f} m2 lies under the things in it. "
        f"It was read as {x:.3g} by {y:.3g} m and {z:.3g} m high. Add a floor, or if it has one, give --up and --unit."
    )


def _is_broad(triangles: Float[Array, "faces 3 3"]) -> bool:
    """Whether the triangles, seen from above, cover more than narrow strips."""
    if not len(triangles):
        return False
    points = triangle_points(triangles * [1, 1, 0], 0.7 * CELL_M)[:, :2]
    cells = ((points - points.min(axis=0)) / CELL_M).astype(int)
    covered = np.zeros(cells.max(axis=0) + 1, bool)
    covered[tuple(cells.T)] = True
    return bool(binary_erosion(covered, np.ones((BROAD_CELLS, BROAD_CELLS))).any())


def _decks(instances: list[Instance]) -> list[_FloorCandidate]:
    candidates = [instance for instance in instances if may_be_structure(instance.kind) and not instance.liquid]
    tops = [_tops(instance) for instance in candidates]
    triangles = np.concatenate([np.zeros((0, 3, 3)), *tops])
    slabs = [one.kind == "floor" and one.size[2] < STOREYS_APART_M for one in candidates]  # not a shell so named
    named = np.repeat(np.array(slabs, bool), [len(faces) for faces in tops])
    heights, areas = triangles[..., 2].mean(axis=1), area_of(triangles)
    feet = np.array([instance.bounds[0, 2] for instance in instances if instance.size[2] >= LOWEST_THING_M])
    decks = []
    for height, area in find_levels(heights, areas, ON_LEVEL_M, LEAST_FLOOR_M2):
        near = np.abs(heights - height) <= 2 * ON_LEVEL_M
        if _is_broad(triangles[near]):
            things = int((np.abs(feet - height) <= ON_LEVEL_M).sum())
            decks.append(_FloorCandidate(height, area, bool(areas[near & named].sum() >= LEAST_FLOOR_M2), things))
    return decks


def _tops(instance: Instance) -> Float[Array, "faces 3 3"]:
    """Its level faces but for the undersides of slabs. Normals are no guide: artists leave them either way."""
    triangles = triangles_of(instance.parts)
    triangles = triangles[is_level(triangles)]
    heights, areas = triangles[..., 2].mean(axis=1), area_of(triangles)
    levels = find_levels(heights, areas, ON_LEVEL_M, 0.05 * areas.sum())
    undersides = np.array([level.height for level in levels if is_underside(level, levels)])
    return triangles[(np.abs(heights[:, None] - undersides) > ON_LEVEL_M).all(axis=1)]


def _is_ground(deck: _FloorCandidate, bounds: Float[Array, "instances 2 3"]) -> bool:
    """Not a ceiling, a bed or a carpet in a scene that has no floor."""
    low, high = np.percentile(bounds[..., :2].reshape(-1, 2), [10, 90], axis=0)
    beneath = deck.things or deck.height <= np.median(bounds[:, 0, 2]) + SUNK_M
    return bool(beneath and deck.area >= LEAST_SHARE * np.prod(high - low))


def _is_upstairs(deck: _FloorCandidate, below: _FloorCandidate, top: float) -> bool:
    """Not a ceiling, a roof or the tops of wardrobes."""
    used = top >= deck.height + STOREYS_APART_M or deck.things >= LEAST_UPSTAIRS
    large = deck.area >= 2 * LEAST_SHARE * min(below.area, 2 * AMPLE_M2)
    return deck.height >= below.height + STOREYS_APART_M and (deck.named or (used and large))


def with_structure(
    path: Path, instances: list[Instance], floors: list[float], options: ReaderOptions
) -> list[Instance]:
    """The instances, with those that are part of the building labelled so. `floors` are the storeys' heights."""
    for least_m2 in ((ROOM_M2, WHOLE_FLOOR_M2), (LEAST_FLOOR_M2, LEAST_FLOOR_M2)):  # with no other floor, it is no bed
        found = _labelled(instances, np.array(floors), options, least_m2)
        if any(instance.kind == "floor" for instance in found):
            return found
    raise _no_floor(path, instances)  # the level surface was only a rug


def _labelled(
    instances: list[Instance], heights: Float[Array, "storeys"], options: ReaderOptions, least_m2: tuple[float, float]
) -> list[Instance]:
    found = []
    for instance in instances:
        if instance.scanned or instance.liquid or not may_be_structure(instance.kind):
            found.append(instance)
        elif _is_shell(instance, heights, least_m2):
            found += _taken_apart(instance, heights, {one.name for one in instances})
        else:
            label = (
                None if instance.kind in ("floor", "wall") or options.labels(instance) else _label(instance, heights)
            )
            found.append(replace(instance, label=label) if label else instance)
    return found


def _label(instance: Instance, floors: Float[Array, "storeys"]) -> str | None:
    triangles = triangles_of(instance.parts)
    level, areas = is_level(triangles), area_of(triangles)
    bottom, top = instance.bounds[:, 2]
    if (np.abs(top - floors + BELOW_FLOOR_M / 2) <= RUG_M + BELOW_FLOOR_M / 2).any() and (
        areas[level].sum() >= LEAST_TILE_M2
    ):
        floor = floors[np.abs(top - floors).argmin()]
        return "rug" if top > floor + 0.002 and bottom > floor - 0.002 else "floor"
    floor = floors[np.searchsorted(floors[1:], bottom + LOWEST_SHELL_M, "right")]
    if bottom >= floor + OVERHEAD_M:
        return "ceiling" if areas[level].sum() >= LEAST_FLOOR_M2 and _is_broad(triangles) else None
    tall = top >= floor + WALL_HEIGHT_M and bottom <= floor + LOWEST_SHELL_M
    return "wall" if tall and areas[~level].sum() >= LEAST_WALL_M2 and not _is_deep(triangles) else None


def _is_deep(triangles: Float[Array, "faces 3 3"]) -> bool:
    """Whether it is about as deep as a wardrobe, which is half of what makes a surface broad."""
    return _is_broad(1.5 * triangles)


def _is_shell(instance: Instance, floors: Float[Array, "storeys"], least_m2: tuple[float, float]) -> bool:
    bottom, top = instance.bounds[:, 2]
    floor = floors[np.searchsorted(floors[1:], bottom + LOWEST_SHELL_M, "right")]
    least = least_m2[0] if top >= floor + WALL_HEIGHT_M else least_m2[1]
    if instance.size[:2].prod() < least or bottom > floor + LOWEST_SHELL_M or top < floor + LOWEST_SHELL_M:
        return False
    triangles = triangles_of(instance.parts)
    roles = _roles(triangles, floors)
    surfaces = (triangles[roles == role] for role in np.unique(roles[roles >= 0]))
    return bool((roles < 0).any()) and any(area_of(faces).sum() >= least and _is_broad(faces) for faces in surfaces)


def _taken_apart(shell: Instance, floors: Float[Array, "storeys"], taken: set[str]) -> list[Instance]:
    """The walls keep the shell's name. Floors and ceilings above the lowest storey's carry their storey's number."""
    roles = {part: _roles(triangles_of([part]), floors) for part in shell.parts if isinstance(part, Trimesh)}
    pieces = []
    for role in np.unique(np.concatenate(list(roles.values()))):
        parts = tuple(with_faces(part, faces == role) for part, faces in roles.items() if (faces == role).any())
        storey, label = role // 2, ("floor", "ceiling")[role % 2]
        name = f"{shell.name}_{label}{f'_{storey}' if storey else ''}"
        while name in taken:
            name += "_"
        piece = replace(shell, name=name, label=label, parts=parts, derived=True, members=())
        pieces.append(piece if role >= 0 else replace(shell, label="wall", parts=parts))
    return pieces


def _roles(triangles: Float[Array, "faces 3 3"], floors: Float[Array, "storeys"]) -> Int[Array, "faces"]:
    """For each face: -1 for a wall, or twice its storey's number for a floor, or one more for a ceiling."""
    lowest = triangles[..., 2].min(axis=1)
    storeys = np.searchsorted(floors[1:], lowest + ON_LEVEL_M, "right")
    above = lowest - floors[storeys]
    floor = is_level(triangles) & (np.abs(above) <= ON_LEVEL_M)
    return np.select([floor, is_level(triangles, SLOPING) & (above >= OVERHEAD_M)], [2 * storeys, 2 * storeys + 1], -1)
