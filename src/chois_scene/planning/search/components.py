"""The connected components of a lattice's free states, found and kept as runs along y, which are few."""

from functools import lru_cache

import numpy as np
from jaxtyping import Bool, Int
from numpy import ndarray as Array
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

SPREAD_OUT = 3
"""So many lattices have a number for every state at a time. A thorough search makes a hundred."""


class Components:
    """A state is joined to the eight round it, and to those a turn away. The last heading is next to the first."""

    def __init__(self, free: Bool[Array, "headings x y"]) -> None:
        """No state on the rim of x and y may be free."""
        flat, (_, width, depth) = free.ravel(), free.shape
        edges = np.flatnonzero(flat[1:] != flat[:-1]) + 1
        starts, stops = edges[::2], edges[1::2]
        turn = np.where(starts < flat.size - width * depth, width * depth, width * depth - flat.size)
        # The runs that touch each run, in the next row and at the next heading, are consecutive.
        firsts = np.searchsorted(stops, [starts + depth - 1, starts + turn], "right").T.ravel()
        counts = np.searchsorted(starts, [stops + depth + 1, stops + turn]).T.ravel() - firsts
        offsets = np.append(0, counts.cumsum())
        touched = np.arange(offsets[-1]) + (firsts - offsets[:-1]).repeat(counts)
        graph = csr_array(
            (np.ones(len(touched)), touched.astype(np.int32), offsets[::2].astype(np.int32)), (len(starts),) * 2
        )
        count, numbers = connected_components(graph, directed=False)
        self._numbers = np.zeros(len(edges) + 1, np.min_scalar_type(count))
        self._numbers[1::2] = numbers + 1
        self._lengths, self._shape = np.diff(edges, prepend=0, append=flat.size).astype(np.int32), free.shape

    @property
    def numbers(self) -> Int[Array, "headings x y"]:
        """From 1, and 0 where a state is not free."""
        return _spread(self)


@lru_cache(maxsize=SPREAD_OUT)
def _spread(components: Components) -> Int[Array, "headings x y"]:
    return components._numbers.repeat(components._lengths).reshape(components._shape)
