"""A plan in square cells, and distances on it."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Float32, Int, Int32
from numpy import ndarray as Array

from ..geometry.cells import cells_of
from ..geometry.compiled import helper, kernel

CELL_M = 0.025
LANES = 64
"""Rows are padded to a multiple of this, so that loops over them need only vector instructions."""


@dataclass(frozen=True)
class Grid:
    origin: Float[Array, "2"]
    """The centre of cell (0, 0)."""
    shape: tuple[int, int]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and self.shape == other.shape and bool((self.origin == other.origin).all())

    def __hash__(self) -> int:
        return hash(self.shape)

    def cells(self, points: Float[Array, "*batch n"]) -> tuple[Int[Array, "*batch"], Int[Array, "*batch"]]:
        return cells_of(points, self.origin, CELL_M, self.shape)

    def centres(self, cells: Int[Array, "*batch 2"]) -> Float[Array, "*batch 2"]:
        return self.origin + CELL_M * cells

    def mask(self, points: Float[Array, "n d"]) -> Bool[Array, "x y"]:
        mask = np.zeros(self.shape, bool)
        mask[self.cells(points)] = True
        return mask

    def under(
        self, field: Float[Array, "x y"], stances: Float[Array, "n 3"], points: Float[Array, "m 2"]
    ) -> Float[Array, "m n"]:
        """A field's value at each of some points that are given in the frame of a stance, for each stance."""
        return field.take(self.cells_under(stances, points))

    def cells_under(self, stances: Float[Array, "n 3"], points: Float[Array, "m 2"]) -> Int[Array, "m n"]:
        """The flat indices that `under` looks up."""
        cos, sin = (ratio(stances[:, 2], dtype=np.float32) for ratio in (np.cos, np.sin))  # fifteen times as fast
        return _cells_under(stances, cos, sin, points, self.origin, *self.shape)


@kernel
def _cells_under(
    stances: Float[Array, "n 3"],
    cos: Float32[Array, "n"],
    sin: Float32[Array, "n"],
    points: Float[Array, "m 2"],
    origin: Float[Array, "2"],
    width: int,
    depth: int,
) -> Int[Array, "m n"]:
    cells, places = np.empty((len(points), len(stances)), np.int64), np.empty((2, len(stances)), np.float32)
    for axis in range(2):
        for k in range(len(stances)):
            places[axis, k] = (stances[k, axis] - origin[axis]) / CELL_M + 0.5
    for point in range(len(points)):
        ahead, left = np.float32(points[point, 0] / CELL_M), np.float32(points[point, 1] / CELL_M)
        for k in range(len(stances)):
            x = int(np.int32(places[0, k] + ahead * cos[k] - left * sin[k]))
            y = int(np.int32(places[1, k] + ahead * sin[k] + left * cos[k]))
            cells[point, k] = min(max(x, 0), width - 1) * depth + min(max(y, 0), depth - 1)
    return cells


def distance_to(mask: Bool[Array, "x y"]) -> Float[Array, "x y"]:
    """In metres."""
    if not mask.any():
        return np.full(mask.shape, 1e3, np.float32)
    return np.sqrt(squared_cells_to(mask), dtype=np.float32) * np.float32(CELL_M)


@kernel
def squared_cells_to(mask: Bool[Array, "x y"]) -> Int32[Array, "x y"]:
    """By Felzenszwalb and Huttenlocher's lower envelope of parabolas. The mask must not be empty."""
    (width, depth), along = mask.shape, _cells_along_x(mask, sum(mask.shape))
    squares, apexes, begins = np.empty(mask.shape, np.int32), np.empty(depth, np.int64), np.empty(depth + 1)
    for x in range(width):
        row, top, apexes[0], begins[0] = along[x], 0, 0, -np.inf
        for y in range(1, depth):
            while True:
                other = apexes[top]
                meeting = (row[y] ** 2 + y * y - row[other] ** 2 - other * other) / (2 * (y - other))
                if meeting > begins[top]:
                    break
                top -= 1
            top += 1
            apexes[top], begins[top] = y, meeting
        for y in range(depth - 1, -1, -1):
            while begins[top] > y:
                top -= 1
            squares[x, y] = (y - apexes[top]) ** 2 + row[apexes[top]] ** 2
    return squares


def short_distance_to(mask: Bool[Array, "x y"], most_m: float, stride: int = 1) -> Float[Array, "x y"]:
    """`distance_to`, up to a limit that makes it many times as quick. With a `stride`, only for every so many cells."""
    return _short_distances(mask, int(np.ceil(most_m / CELL_M)), stride)


@kernel
def _short_distances(mask: Bool[Array, "x y"], most: int, stride: int) -> Float32[Array, "x y"]:
    """First along x, and then over shifts in y. A square must fit in 16 bits, so `most` is at most 127."""
    (width, depth), along = mask.shape, _cells_along_x(mask, most)
    field = np.empty((-(-width // stride), -(-depth // stride)), np.float32)
    padded = -(-depth // LANES) * LANES
    row, least = np.zeros(padded + 2 * most, np.int16), np.empty(padded, np.int16)
    row[:] = most * most
    for x in range(len(field)):
        own, middle, out = along[x * stride], row[most:], field[x]
        for y in range(depth):
            middle[y] = own[y] * own[y]
        for y in range(padded):
            least[y] = middle[y]
        for shift in range(1, most):
            before, after, square = row[most - shift :], row[most + shift :], np.int16(shift * shift)
            for y in range(padded):
                least[y] = min(least[y], np.int16(min(before[y], after[y]) + square))
        for y in range(len(out) if stride > 1 else 0):
            least[y] = least[y * stride]
        for y in range(len(out)):
            out[y] = np.sqrt(np.float32(least[y])) * np.float32(CELL_M)
    return field


@helper
def _cells_along_x(mask: Bool[Array, "x y"], most: int) -> Int[Array, "x y"]:
    along, far = np.empty(mask.shape, np.int16), np.int16(most)
    for x in range(len(mask)):
        own, taken = along[x], mask[x]
        for y in range(len(own)):
            own[y] = np.int16(0) if taken[y] else far
    for k in range(1, 2 * len(mask) - 1):
        x, last = (k, k - 1) if k < len(mask) else (2 * len(mask) - 2 - k, 2 * len(mask) - 1 - k)
        own, other = along[x], along[last]
        for y in range(len(own)):
            own[y] = min(own[y], np.int16(other[y] + 1))
    return along


def closed(mask: Bool[Array, "x y"], radius_m: float) -> Bool[Array, "x y"]:
    """The mask with every gap filled that a disc of the radius does not fit in."""
    return short_distance_to(short_distance_to(mask, radius_m + CELL_M) > radius_m, radius_m + CELL_M) > radius_m
