"""What lies low on a floor: rugs, which are walked on, and sills and small things, which are stepped over."""

from collections.abc import Mapping

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation, find_objects, grey_closing, label

from ..geometry.terrain import FLAT, HeightMap, Terrain
from .grid import CELL_M, Grid, closed, short_distance_to
from .labels import BUILT_IN, FLOORS, KINDS, SILLS, is_generic, kind_of, label_of
from .scene import Instance

THINNEST_M = 0.012
"""Anything thinner is part of the floor."""
HIGHEST_M, HEAD_ROOM_M = 0.275, 1.8
"""Of what can be stepped over, and of the room that this takes."""
WIDEST_M = 0.4
"""A loose thing is no wider than this, since it may not be trodden on."""
PASSAGE_M, LEAST_FLOOR_M2 = 0.2, 0.05
"""A crossing joins floors, of at least the second, on which a disc of the first radius can go."""
SILL_DETOUR_M, THING_DETOUR_M = 1.2, 3.0
"""A person goes round where there is a way within this distance."""


def crossings_in(
    floor: Bool[Array, "x y"], low: Bool[Array, "x y"], fitted: Bool[Array, "x y"], high: Bool[Array, "x y"]
) -> Bool[Array, "x y"]:
    """The cells of low things that are worth stepping over. `fitted` are those of the building's own."""
    crossings, low = np.zeros_like(low), low & ~high
    if not (clear := low & (short_distance_to(high, PASSAGE_M) >= PASSAGE_M)).any():
        return crossings
    parts = label(low := closed(low, 0.1) & ~high)[0]
    boxes = find_objects(parts)
    for number in np.unique(parts[clear & low]):
        box = boxes[number - 1]
        is_sill = fitted[box][clear[box] & (parts[box] == number)].any()
        margin = round((SILL_DETOUR_M if is_sill else THING_DETOUR_M) / CELL_M)
        window = tuple(slice(max(axis.start - margin, 0), axis.stop + margin) for axis in box)
        own = parts[window] == number
        if is_sill or short_distance_to(~np.pad(parts[box] == number, 1), WIDEST_M).max() <= WIDEST_M / 2 + CELL_M:
            own = binary_dilation(own, iterations=2) & ~high[window]
            crossings[window] |= own & _joins(own, (high[window] | low[window] | ~floor[window]))
    return crossings


def _joins(own: Bool[Array, "x y"], blocked: Bool[Array, "x y"]) -> bool:
    """Whether clearing some cells joins floors that were apart."""
    before = label(short_distance_to(blocked, PASSAGE_M)[::2, ::2] >= PASSAGE_M, np.ones((3, 3)))[0]
    sizes = np.bincount(before.ravel()) * (2 * CELL_M) ** 2
    if len(floors := np.flatnonzero(sizes[1:] >= LEAST_FLOOR_M2) + 1) < 2:
        return False
    after = label(short_distance_to(blocked & ~own, PASSAGE_M)[::2, ::2] >= PASSAGE_M, np.ones((3, 3)))[0]
    return len({after[before == one][0] for one in floors}) < len(floors)


def is_fitted(instance: Instance) -> bool:
    """Whether it is part of the building, as far as its name tells."""
    return instance.kind in BUILT_IN | SILLS | {"step"} or is_generic(instance.label)


def lies_flat(instance: Instance, step_over_m: float) -> bool:
    bottom, top = instance.bounds[:, 2]
    return bool(THINNEST_M < top <= step_over_m and (bottom > -0.02 or instance.kind in FLOORS))


def terrain_of(grid: Grid, flat: list[Instance], hurdles: Mapping[Instance, Float[Array, "n 3"]]) -> Terrain:
    """From the things that lie `flat`, and the points of what is stepped over."""
    if not (flat or hurdles):
        return FLAT
    floors = _tops(grid, [one.points for one in flat if _is_walked_on(one)])
    tops = _tops(grid, [*(one.points for one in flat if not _is_walked_on(one)), *hurdles.values()])
    return HeightMap(origin=grid.origin, cell_m=CELL_M, tops=np.maximum(tops, floors), floors=floors)


def _is_walked_on(instance: Instance) -> bool:
    """Readers call any wide, flat thing a rug, so its own name has the last word."""
    own = kind_of(label_of(instance.name))
    is_large = instance.size[:2].min() > 2 * WIDEST_M and own not in KINDS
    return own in FLOORS or (instance.kind in FLOORS and (is_large or is_generic(label_of(instance.name))))


def _tops(grid: Grid, clouds: list[Array]) -> Float[Array, "x y"]:
    tops = np.zeros(grid.shape, np.float32)
    for points in clouds:
        cells = grid.cells(points)
        np.maximum.at(tops, cells, points[:, 2].astype(np.float32))
        window = tuple(slice(max(axis.min() - 3, 0), axis.max() + 4) for axis in cells)
        tops[window] = grey_closing(tops[window], 3)  # the points miss a cell here and there
    return tops
