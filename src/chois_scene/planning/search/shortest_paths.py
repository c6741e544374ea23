"""Dijkstra's search on a regular grid of states, whose edges are never stored."""

import numpy as np
from jaxtyping import Float, Int, Int32
from numpy import ndarray as Array

from ...geometry.compiled import helper, kernel


def rows_of(states: Int[Array, "n"], size: int) -> Int32[Array, "size"]:
    """For each of a grid's flat indices: where it is among the usable `states`, or -1."""
    rows = np.full(size, -1, np.int32)
    rows[states] = np.arange(len(states), dtype=np.int32)
    return rows


@kernel
def shortest_paths(
    states: Int[Array, "n"],
    rows: Int32[Array, "size"],
    offsets: Int[Array, "moves"],
    costs: Float[Array, "kinds moves"],
    kinds: Int[Array, "n"],
    factors: Float[Array, "n"],
    first_costs: Float[Array, "n"],
    backwards: bool,
) -> tuple[Float[Array, "n"], Int[Array, "n"]]:
    """Each usable state's least cost, and the row before it, or -1. Paths begin wherever `first_costs` is finite.

    A move adds its offset to a state, wrapping round the grid. It costs the factor of the state that it leaves, times
    the entry of `costs` for that state's kind. A search `backwards` follows each move from its end.
    """
    best, before = np.empty(len(states)), np.empty(len(states), np.int64)
    heap, keys, places = np.empty(len(states), np.int64), np.empty(len(states)), np.empty(len(states), np.int64)
    count = 0
    for row in range(len(states)):
        best[row], before[row] = first_costs[row], -1
        if best[row] < np.inf:
            _rise(heap, keys, places, count, row, best[row])
            count += 1
    while count:
        row, count, hole = heap[0], count - 1, 0
        while 2 * hole + 1 < count:  # the hole sinks to a leaf, from which the last entry seldom rises far
            child = 2 * hole + 1 + (keys[2 * hole + 2] < keys[2 * hole + 1])
            heap[hole], keys[hole], places[heap[child]], hole = heap[child], keys[child], hole, child
        if hole < count:
            _rise(heap, keys, places, hole, heap[count], keys[count])
        for move in range(len(offsets)):
            state = states[row] - offsets[move] if backwards else states[row] + offsets[move]
            other = rows[state - len(rows) if state >= len(rows) else state]
            if other >= 0:
                left = other if backwards else row
                cost = best[row] + costs[kinds[left], move] * factors[left]
                if cost < best[other]:
                    new = best[other] == np.inf
                    _rise(heap, keys, places, count if new else places[other], other, cost)
                    best[other], before[other], count = cost, row, count + new
    return best, before


@helper
def _rise(heap: Array, keys: Array, places: Array, hole: int, row: int, key: float) -> None:
    while hole and key < keys[hole - 1 >> 1]:
        parent = hole - 1 >> 1
        heap[hole], keys[hole], places[heap[parent]], hole = heap[parent], keys[parent], hole, parent
    heap[hole], keys[hole], places[row] = row, key, hole
