"""Pulls a path taut through a row of portals: the funnel algorithm."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array


def pull_taut(
    start: Float[Array, "2"], portals: Float[Array, "portals 2 2"], end: Float[Array, "2"]
) -> Float[Array, "n 2"]:
    """The shortest line that crosses each portal in turn. A portal is its left and its right end, seen on the way."""
    gates = [tuple(complex(*point) for point in gate) for gate in (*portals, (end, end))]
    path, first = [complex(*start)], 0
    while corner := _next_corner(path[-1], gates, first):
        path.append(corner[0])
        first = corner[1] + 1
    if len(path) == 1 or path[-1] != complex(*end):
        path.append(complex(*end))
    return np.column_stack([np.real(path), np.imag(path)])


def _next_corner(apex: complex, gates: list[tuple[complex, ...]], first: int) -> tuple[complex, int] | None:
    """The point where the funnel from the apex closes, and its gate; None if the last gate is in sight."""
    rays, set_by = [0j, 0j], [first, first]
    for index in range(first, len(gates)):
        for side, inwards in ((0, -1), (1, 1)):
            ray, other = gates[index][side] - apex, 1 - side
            if inwards * _turn(rays[side], ray) < 0:
                continue
            if inwards * _turn(rays[other], ray) > 0:
                return gates[set_by[other]][other], set_by[other]
            rays[side], set_by[side] = ray, index
    return None


def _turn(first: complex, second: complex) -> float:
    """Positive if the second ray lies to the left of the first."""
    return first.real * second.imag - first.imag * second.real
