"""Finds the floors of a modelled scene: broad level surfaces that things stand on, whatever they are called."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import binary_erosion

from ...errors import InputError
from ...geometry.parts import area_of, is_level, triangles_of
from ...geometry.sampling import triangle_points
from ..labels import may_be_structure
from ..levels import LEAST_FLOOR_M2, STOREYS_APART_M, find_levels, is_underside
from ..scene import Instance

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
        raise no_floor(path, instances)
    return [deck.height for deck in floors]


def no_floor(path: Path, instances: list[Instance]) -> InputError:
    x, y, z = np.ptp(np.concatenate([instance.bounds for instance in instances]), axis=0)
    return InputError(
        f"{path} has no floor: no level surface of {LEAST_FLOOR_M2:.0f} m2 lies under the things in it. "
        f"It was read as {x:.3g} by {y:.3g} m and {z:.3g} m high. Add a floor, or if it has one, give --up and --unit."
    )


def is_broad(triangles: Float[Array, "faces 3 3"]) -> bool:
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
        if is_broad(triangles[near]):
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
