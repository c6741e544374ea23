"""Which of a plan's square cells a point is in. One beyond the edge gets the nearest cell."""

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from .compiled import kernel


def cells_of(
    points: Float[Array, "*batch n"], origin: Float[Array, "2"], cell_m: float, shape: tuple[int, ...]
) -> tuple[Int[Array, "*batch"], Int[Array, "*batch"]]:
    """The `origin` is the centre of cell (0, 0)."""
    x, y = _cells(points.reshape(-1, points.shape[-1]), origin, cell_m, *shape).reshape(2, *points.shape[:-1])
    return x, y


@kernel
def _cells(
    points: Float[Array, "n d"], origin: Float[Array, "2"], cell_m: float, width: int, depth: int
) -> Int[Array, "2 n"]:
    cells = np.empty((2, len(points)), np.int64)
    for axis, last in enumerate((width - 1, depth - 1)):
        for k in range(len(points)):
            place = np.rint((points[k, axis] - origin[axis]) / cell_m)
            cells[axis, k] = min(place, last) if place > 0 else 0
    return cells
