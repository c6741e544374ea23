"""A cloud's noise: stray points, which hang alone in the air or fly off a surface, and scatter about surfaces.

Unless it is smoothed, a scatter of 1 cm narrows every passage by 6 cm.
"""

from itertools import product

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

CELLS_M = (0.03, 0.045, 0.07, 0.1, 0.15)
SURFACE_CELLS = 8
"""The cell is the smallest with which a usual point has this many filled cells in the block of 27 round it."""
THIN_CELLS = 4
"""A point with fewer filled cells in its block is on no surface. It may still be on a wire or a thin leg."""
ALONE, CROWDED = 3, 16
"""With fewer filled cells than the first in its block of 125, it is alone. With the second, it is beside a surface."""
SAMPLE = 2_000
FILTER_CELL_M = 0.1
LEAST_NOISE_M, MOST_NOISE_M = 0.003, 0.015
FULL_CELL, STRIP_POINTS = 6, 5_000
"""The noise is measured in the cells that have the first number of points, in a strip of floor that has the second."""
GAIN, SLACK = 1.4, 1.5
"""Where a cell's points vary only by the noise, they move GAIN * SLACK / (1 + SLACK) of the way to their mean."""
SHIFTS = (0.23, 0.73)
"""Of two grids, in cells, so that no wall at a round coordinate lies between two cells."""


class _Cells:
    """The filled cells of a grid, as sorted keys, so that a row of cells is a slice."""

    def __init__(self, points: Float[Array, "n 3"], size_m: float) -> None:
        cells = np.floor(np.ascontiguousarray(points.T) / size_m).astype(np.int64)
        cells -= cells.min(axis=1, keepdims=True) - 2
        self._rows, self._length = cells[1:].max(axis=1) + 3
        self.of_points = (cells[0] * self._rows + cells[1]) * self._length + cells[2]
        keys = np.sort(self.of_points)
        self.keys = keys[np.append(True, keys[1:] != keys[:-1])]

    def filled_round(self, keys: Int[Array, "n"], reach: int) -> Int[Array, "n"]:
        return sum(
            (self.filled_in_row(keys, x, y, reach) for x, y in product(range(-reach, reach + 1), repeat=2)),
            np.zeros(len(keys), int),
        )

    def filled_in_row(self, keys: Int[Array, "n"], x: int, y: int, reach: int) -> Int[Array, "n"]:
        row = keys + (x * self._rows + y) * self._length
        return self.keys.searchsorted(row + reach, "right") - self.keys.searchsorted(row - reach)

    def thin(self) -> Int[Array, "thin"]:
        """The keys of cells with few neighbours. Most are seen to have enough after a row or two."""
        keys, filled = self.keys, np.zeros(len(self.keys), int)
        for x, y in sorted(product((-1, 0, 1), repeat=2), key=lambda step: np.count_nonzero(step)):
            filled += self.filled_in_row(keys, x, y, 1)
            keys, filled = keys[filled < THIN_CELLS], filled[filled < THIN_CELLS]
        return keys


def stray_and_thin_points(points: Float[Array, "n 3"]) -> tuple[Bool[Array, "n"], Bool[Array, "n"]]:
    """The strays, and all that are on no surface. There are none if the cloud is too sparse to have surfaces."""
    for size in CELLS_M:
        cells = _Cells(points, size)
        if np.median(cells.filled_round(cells.keys[:: len(cells.keys) // SAMPLE + 1], 1)) >= SURFACE_CELLS:
            thin = cells.thin()
            filled = cells.filled_round(thin, 2)
            is_thin = np.isin(cells.of_points, thin)
            stray = is_thin.copy()
            stray[is_thin] = ((filled < ALONE) | (filled >= CROWDED))[thin.searchsorted(cells.of_points[is_thin])]
            return stray, is_thin
    return np.zeros(len(points), bool), np.zeros(len(points), bool)


def noise_m(floor: Float[Array, "n 3"]) -> float:
    """Across the best plane of a usual cell. Fitting that plane uses up three of its points."""
    if len(floor) > STRIP_POINTS:
        floor = floor[np.abs(floor[:, 0] - floor[:, 0].mean()).argpartition(STRIP_POINTS)[:STRIP_POINTS]]
    if not len(floor):
        return 0.0
    cells, _, spreads = _spreads(np.ascontiguousarray(floor.T), np.zeros(len(floor), int), 0.5)
    counts = np.bincount(cells)
    full = counts >= FULL_CELL
    across = np.linalg.eigvalsh(spreads[full])[:, 0].clip(0) * counts[full] / (counts[full] - 3)
    return min(float(np.sqrt(np.median(across))), MOST_NOISE_M) if full.any() else 0.0


def smoothed(points: Float[Array, "n 3"], classes: Int[Array, "n"], noise: float) -> Float[Array, "n 3"]:
    """A Wiener filter over the points of one class in one cell. A second grid catches what the first cut off."""
    if noise < LEAST_NOISE_M or not len(points):
        return points
    along = np.ascontiguousarray(points.T)
    for shift in SHIFTS:
        cells, offsets, spreads = _spreads(along, classes, shift)
        gains = GAIN * SLACK * noise**2 * _inverses(spreads + SLACK * noise**2 * np.eye(3))
        along = along - [sum(gains[i, j].take(cells) * offsets[j] for j in range(3)) for i in range(3)]
    return along.T


def _spreads(along: Float[Array, "3 n"], classes: Int[Array, "n"], shift: float) -> tuple[Array, Array, Array]:
    """Each point's cell and its offset from that cell's mean, and each cell's covariance."""
    indices = np.floor(along / FILTER_CELL_M + shift).astype(np.int64)
    indices -= indices.min(axis=1, keepdims=True)
    shape = indices.max(axis=1) + 1
    cells = np.unique(np.ravel_multi_index(tuple(indices), shape) + shape.prod() * classes, return_inverse=True)[1]
    counts = np.bincount(cells)
    offsets = along - np.array([np.bincount(cells, axis) / counts for axis in along]).take(cells, axis=1)
    spreads = np.empty((len(counts), 3, 3))
    for i, j in zip(*np.triu_indices(3)):
        spreads[:, i, j] = spreads[:, j, i] = np.bincount(cells, offsets[i] * offsets[j]) / counts
    return cells, offsets, spreads


def _inverses(symmetric: Float[Array, "cells 3 3"]) -> Float[Array, "3 3 cells"]:
    """By cofactors, which is many times as quick as one LAPACK call for each."""
    a, b, c = np.ascontiguousarray(symmetric.transpose(1, 2, 0))
    cofactors = np.array([np.cross(*rows, axis=0) for rows in ((b, c), (c, a), (a, b))])
    return cofactors / (a * cofactors[0]).sum(axis=0)
