"""Sorts points into groups: by a label, or by how they hang together."""

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

CELL_M = 0.05
GAP_CELLS = 2.3
"""Points that are nearer than this belong to one cluster."""


def groups_of(labels: Array) -> list[Int[Array, "members"]]:
    """The indices of each label, in the labels' order."""
    order = labels.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []


def clusters(points: Float[Array, "n 3"]) -> list[Int[Array, "members"]]:
    """The indices of each group of points that hang together, largest first."""
    cells = np.floor(points / CELL_M).astype(np.int64)
    cells -= cells.min(axis=0)
    keys = np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1))
    _, firsts, cell_of = np.unique(keys, return_index=True, return_inverse=True)
    pairs = cKDTree(cells[firsts]).query_pairs(GAP_CELLS, output_type="ndarray")
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(len(firsts), len(firsts)))
    return sorted(groups_of(connected_components(links, directed=False)[1][cell_of]), key=len, reverse=True)
