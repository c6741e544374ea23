"""Heights at which much level surface lies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

LEAST_FLOOR_M2 = 2.0
STOREYS_APART_M = 1.8
THICKEST_SLAB_M = 0.6
SUNK_M = 0.3
"""A point this far under a floor still counts as of that storey."""
ALIKE = 0.7
"""Two areas are alike if the smaller is at least this share of the larger."""


class Level(NamedTuple):
    height: float
    area: float


def find_levels(heights: Float[Array, "n"], areas: Float[Array, "n"], within: float, least: float) -> list[Level]:
    """Each height with at least the area `least` within `within` of it, from the lowest up."""
    steps, which = np.unique(heights.round(3), return_inverse=True)
    areas, levels = np.bincount(which, areas), []
    starts, ends = np.searchsorted(steps, steps - within), np.searchsorted(steps, steps + within, "right")
    while len(steps):
        sums = np.concatenate([[0], areas.cumsum()])
        best = (sums[ends] - sums[starts]).argmax()
        near = slice(starts[best], ends[best])
        if areas[near].sum() < least:
            break
        top = steps[near][areas[near] >= ALIKE * areas[near].max()][-1]  # of a thin slab, not its underside
        levels.append(Level(float(top), float(areas[near].sum())))
        areas[near] = 0
    return sorted(levels)


def is_underside(level: Level, levels: list[Level]) -> bool:
    return any(0 < top.height - level.height <= THICKEST_SLAB_M and top.area >= ALIKE * level.area for top in levels)


def floor_under(floors: Sequence[float] | Array, heights: Float[Array, "*batch"] | float) -> Float[Array, "*batch"]:
    """Of the storeys' floors, which are listed from the lowest up, the one that each height belongs to."""
    return np.asarray(floors)[np.searchsorted(floors[1:], heights + SUNK_M)]
