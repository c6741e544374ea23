"""Groups of points or faces, by a label or by how they hang together, and their outlines."""

from collections.abc import Callable, Iterable
from itertools import pairwise, product
from math import isqrt
from typing import TypeVar

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from trimesh.grouping import unique_rows

Item = TypeVar("Item")
Key = TypeVar("Key")
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
CELL_M = 0.05
GAP_CELLS = 2.3
"""Points whose cells are nearer than this belong to one cluster."""
_REACH = int(GAP_CELLS)
_NEIGHBOURS = np.array(
    [
        (a, b, isqrt(int(GAP_CELLS**2) - a * a - b * b))
        for a, b in product(range(-_REACH, _REACH + 1), repeat=2)
        if (a, b) >= (0, 0) and a * a + b * b <= GAP_CELLS**2
    ]
)
"""The offset from a row of cells to each later row within the gap, and how far along that row the gap reaches."""


def groups_of(labels: Array) -> list[Int[Array, "members"]]:
    """The indices of each label, in the labels' order."""
    if not len(labels):
        return []
    if labels.dtype.kind in "iu" and int(labels.max()) - int(labels.min()) < 2**16:
        labels = (labels - labels.min()).astype(np.uint16)  # which numpy sorts by radix, several times as quickly
    order = labels.argsort(kind="stable")
    ends = [*(np.flatnonzero(np.diff(labels[order])) + 1).tolist(), len(order)]
    return [order[start:end] for start, end in pairwise([0, *ends])]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items of each key. Both keep the order in which they come."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def components(count: int, first: Int[Array, "links"], second: Int[Array, "links"]) -> Int[Array, "count"]:
    """The connected component of each node of a graph."""
    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def connected_faces(vertices: Float[Array, "n 3"], faces: Int[Array, "faces 3"], weld_m: float) -> list[Array]:
    """The faces of each connected part. Corners at one place are one, since exporters split them at seams."""
    welded = unique_rows(np.rint((vertices - vertices.min(axis=0)) / weld_m).astype(np.int64))[1][faces]
    return groups_of(components(welded.max() + 1, welded[:, :2].ravel(), welded[:, 1:].ravel())[welded[:, 0]])


def outline_of(points: Float[Array, "n d"]) -> Float[Array, "directions"]:
    """How far points reach in each of a ring of level directions. Unlike a hull, it exists for any points at all."""
    return (points[:, :2] @ _DIRECTIONS).max(axis=0)


def outside(group: Float[Array, "m d"], points: Float[Array, "n d"]) -> Float[Array, "n"]:
    """How far each point is outside a group's outline, seen from above; negative inside."""
    return (points[:, :2] @ _DIRECTIONS - outline_of(group)).max(axis=1)


def clusters(points: Float[Array, "n 3"], least: float = 1) -> list[Int[Array, "members"]]:
    """The indices of each group of at least so many points that hang together, largest first."""
    cells = np.floor(np.ascontiguousarray(points.T) / CELL_M).astype(np.int64)
    cells -= cells.min(axis=1, keepdims=True) - _REACH
    shape = cells.max(axis=1) + _REACH + 1
    keys = np.ravel_multi_index(tuple(cells), shape)
    groups = [group for group in groups_of(_cluster_of_each(cells, shape)) if len(group) >= least]
    return sorted(groups, key=lambda group: (-len(group), keys[group].min()))


def _cluster_of_each(cells: Int[Array, "3 n"], shape: Int[Array, "3"]) -> Int[Array, "n"]:
    """Links runs of cells, along the axis that has fewest. That is several times as quick as linking the cells."""
    orders = ([0, 1, 2], [1, 2, 0], [2, 0, 1])
    layouts = [((cells[a] * shape[b] + cells[b]) * shape[c] + cells[c], shape[[a, b, c]]) for a, b, c in orders]
    runs = [_runs(keys) for keys, _ in layouts]
    best = int(np.argmin([len(starts) for starts, _ in runs]))
    (keys, (_, rows, length)), (starts, ends) = layouts[best], runs[best]
    shifts, reach = (_NEIGHBOURS[:, :1] * rows + _NEIGHBOURS[:, 1:2]) * length, _NEIGHBOURS[:, 2:]
    firsts = np.searchsorted(ends, starts + shifts - reach).ravel()
    counts = np.searchsorted(starts, ends + shifts + reach, "right").ravel() - firsts
    sources = np.repeat(np.arange(len(counts)) % len(starts), counts)
    targets = np.arange(len(sources)) + np.repeat(firsts - counts.cumsum() + counts, counts)
    return components(len(starts), sources, targets)[np.searchsorted(ends, keys)]


def _runs(keys: Int[Array, "n"]) -> tuple[Int[Array, "runs"], Int[Array, "runs"]]:
    """The first and the last of each run of consecutive keys."""
    keys = np.sort(keys)
    breaks = np.flatnonzero(np.diff(keys) > 1)
    return keys[np.append(0, breaks + 1)], keys[np.append(breaks, -1)]
