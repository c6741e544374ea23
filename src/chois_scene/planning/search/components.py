"""The connected components of a lattice's free states, found and kept as runs along y, which are few."""

from functools import lru_cache

import numpy as np
from jaxtyping import Bool, Int
from numpy import ndarray as Array

from ...geometry.compiled import helper, kernel

SPREAD_OUT = 3
"""So many lattices have a number for every state at a time. A thorough search makes a hundred."""


class Components:
    """A state is joined to the eight round it, and to those a turn away. The last heading is next to the first."""

    def __init__(self, free: Bool[Array, "headings x y"]) -> None:
        """No state on the rim of x and y may be free."""
        flat, (_, width, depth) = free.ravel(), free.shape
        edges = np.flatnonzero(flat[1:] != flat[:-1]) + 1
        numbers = _numbered(edges[::2], edges[1::2], depth, width * depth, flat.size)
        self._numbers = np.zeros(len(edges) + 1, np.min_scalar_type(numbers.max(initial=0)))
        self._numbers[1::2] = numbers
        self._lengths, self._shape = np.diff(edges, prepend=0, append=flat.size).astype(np.int32), free.shape

    @property
    def numbers(self) -> Int[Array, "headings x y"]:
        """From 1, and 0 where a state is not free."""
        return _spread(self)

    @property
    def free(self) -> Bool[Array, "headings x y"]:
        return _free(self)


@lru_cache(maxsize=SPREAD_OUT)
def _spread(components: Components) -> Int[Array, "headings x y"]:
    return components._numbers.repeat(components._lengths).reshape(components._shape)


@lru_cache(maxsize=SPREAD_OUT)
def _free(components: Components) -> Bool[Array, "headings x y"]:
    return components.numbers > 0


@kernel
def _numbered(
    starts: Int[Array, "runs"], stops: Int[Array, "runs"], row: int, plane: int, size: int
) -> Int[Array, "runs"]:
    """By union and find. The runs that touch each run, in the next row or at the next heading, are consecutive."""
    parents = np.empty(len(starts), np.int64)
    for run in range(len(starts)):
        parents[run] = run
    for shift, corner in ((row, 1), (plane, 0), (plane - size, 0)):
        first = 0
        for run in range(len(starts)):
            while first < len(starts) and stops[first] <= starts[run] + shift - corner:
                first += 1
            other = first
            while other < len(starts) and starts[other] < stops[run] + shift + corner:
                one, another, other = _root(parents, run), _root(parents, other), other + 1
                parents[max(one, another)] = min(one, another)
    numbers, count = np.empty(len(starts), np.int64), 0
    for run in range(len(starts)):
        count += parents[run] == run
        numbers[run] = count if parents[run] == run else numbers[parents[run]]
    return numbers


@helper
def _root(parents: Array, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run
