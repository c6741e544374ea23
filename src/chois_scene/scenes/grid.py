"""A plan in square cells, and distances on it."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Complex, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import distance_transform_edt

CELL_M = 0.025
CLOSE_M = CELL_M * 134**0.5
"""Up to this, a squared distance in cells and a squared step fit in one byte."""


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

    def under(
        self, field: Float[Array, "x y"], stances: Float[Array, "n 3"], points: Float[Array, "m 2"]
    ) -> Float[Array, "m n"]:
        """A field's value at each of some points that are given in the frame of a stance, for each stance."""
        return field.take(self.cells_under(stances, points))

    def cells_under(self, stances: Float[Array, "n 3"], points: Float[Array, "m 2"]) -> Int[Array, "m n"]:
        """The flat indices that `under` looks up."""
        x, y = ((stances[:, k] - self.origin[k]) / CELL_M + 0.5 for k in (0, 1))
        points = np.column_stack([points / CELL_M, np.ones(len(points))]).astype(np.float32)
        cos, sin = (ratio(stances[:, 2], dtype=np.float32) for ratio in (np.cos, np.sin))  # fifteen times as fast
        x, y = ((points @ np.array(rows, np.float32)).astype(np.int32) for rows in ([cos, -sin, x], [sin, cos, y]))
        x.clip(0, self.shape[0] - 1, out=x)
        x *= self.shape[1]
        x += y.clip(0, self.shape[1] - 1, out=y)
        return x

    def near(
        self, fields: Float[Array, "fields x y"], which: Int[Array, "n"], points: Complex[Array, "*batch n"]
    ) -> Float[Array, "*batch n"]:
        """The value at one of the four cells that `interpolate` would blend."""
        place = (points - complex(*self.origin)) * (1 / CELL_M)
        x, y = (axis.astype(np.int32).clip(0, size - 2) for axis, size in zip((place.real, place.imag), self.shape))
        return fields.take((which * self.shape[0] + x) * self.shape[1] + y)

    def interpolate(
        self, fields: Float[Array, "fields x y"], which: Int[Array, "n"], points: Complex[Array, "*batch n"]
    ) -> tuple[Array, Array]:
        """The bilinear value and gradient at each point, of the field that `which` names. Vectors are x + iy."""
        place, row = (points - complex(*self.origin)) * (1 / CELL_M), self.shape[1]
        u, v = place.real.clip(0, self.shape[0] - 1.001), place.imag.clip(0, row - 1.001)
        x, y = u.astype(int), v.astype(int)
        u, v, flat = u - x, v - y, (which * self.shape[0] + x) * row + y
        corner = fields.take(flat)
        along_x, along_y = fields.take(flat + row) - corner, fields.take(flat + 1) - corner
        twist = fields.take(flat + (row + 1)) - corner - along_x - along_y
        slope_x = along_x + v * twist
        return corner + u * slope_x + v * along_y, (slope_x + 1j * (along_y + u * twist)) * (1 / CELL_M)


def distance_to(mask: Bool[Array, "x y"]) -> Float[Array, "x y"]:
    """In metres."""
    if not mask.any():
        return np.full(mask.shape, 1e3, np.float32)
    return np.sqrt(squared_cells_to(mask), dtype=np.float32) * np.float32(CELL_M)


def squared_cells_to(mask: Bool[Array, "x y"]) -> Int[Array, "x y"]:
    x, y = distance_transform_edt(~mask, return_distances=False, return_indices=True)  # its own are slow to compute
    x -= np.arange(len(x), dtype=x.dtype)[:, None]
    y -= np.arange(y.shape[1], dtype=y.dtype)
    return np.add(x * x, y * y)


def short_distance_to(mask: Bool[Array, "x y"], most_m: float, stride: int = 1) -> Float[Array, "x y"]:
    """`distance_to`, up to a limit that makes it several times as quick: first along y, then over shifts in x.

    With a `stride`, it is told only for every so many cells.
    """
    most = int(np.ceil(most_m / CELL_M))
    rows = np.full((len(mask), mask.shape[1] + most), most, np.min_scalar_type(2 * most))  # padded, to shift as one
    np.multiply(~mask, rows.dtype.type(most), out=rows[:, :-most])
    flat = rows.ravel()
    for shift in (2**power for power in range(most.bit_length())):
        np.minimum(flat[shift:], flat[:-shift] + shift, out=flat[shift:])
        np.minimum(flat[:-shift], flat[shift:] + shift, out=flat[:-shift])
    along = np.square(rows[:, :-most:stride], dtype=np.uint8 if most_m <= CLOSE_M else np.int16)
    if most_m <= CLOSE_M:
        np.minimum(along, np.full_like(along[0], round((CLOSE_M / CELL_M) ** 2)), out=along)
    squares, farther = along[::stride].copy(), np.empty_like(along)
    for step in range(1, most):
        if step % 8 == 0 and step**2 >= squares.max():
            break
        np.add(along, step**2, out=farther)
        behind, ahead = -(-step // stride), farther[step::stride]
        np.minimum(
            squares[behind:], farther[behind * stride - step :: stride][: len(squares[behind:])], out=squares[behind:]
        )
        np.minimum(squares[: len(ahead)], ahead, out=squares[: len(ahead)])
    field = squares.astype(np.float32)
    return np.multiply(np.sqrt(field, out=field), np.float32(CELL_M), out=field)


def closed(mask: Bool[Array, "x y"], radius_m: float) -> Bool[Array, "x y"]:
    """The mask with every gap filled that a disc of the radius does not fit in."""
    return short_distance_to(short_distance_to(mask, radius_m + CELL_M) > radius_m, radius_m + CELL_M) > radius_m
