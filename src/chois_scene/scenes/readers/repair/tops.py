"""Completes a table's top, of which a scanner sees little if it is dark, shiny or of glass."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation, binary_fill_holes
from trimesh import PointCloud

from ....geometry.sampling import surface_points
from ...scene import Instance
from ..patches import CELL_M, GAP_M, PatchGrid, without_gaps
from .levelling import Levelling

TABLES = {"table", "nightstand"}
HEIGHTS_M = (0.25, 1.25)
LAYER_M, COVER_CELL_M = 0.02, 0.08
LEAST_COVER = 0.5
"""The top is the highest layer that covers this share of what the fullest layer covers."""
FLAT_M, SCATTER_M = 0.012, 0.04
"""A point within the first of the top's height is on it. A cloud's points up to the second above it are noise."""
LEAST_HOLE_CELLS = 6


def top_height(points: Float[Array, "n 3"], floor: float) -> float | None:
    points = points[(points[:, 2] > floor + HEIGHTS_M[0]) & (points[:, 2] < floor + HEIGHTS_M[1])]
    if not len(points):
        return None
    cells = ((points[:, :2] - points[:, :2].min(axis=0)) / COVER_CELL_M).astype(int)
    columns = np.unique(cells @ [cells[:, 1].max() + 1, 1], return_inverse=True)[1]
    layers = ((points[:, 2] - floor) / LAYER_M).astype(int)
    filled = np.zeros((layers.max() + 3, columns.max() + 1), bool)
    filled[layers, columns] = True
    cover = (filled[:-2] | filled[1:-1] | filled[2:]).sum(axis=1)
    lowest = np.flatnonzero(cover >= LEAST_COVER * cover.max())[-1] - 1
    near = (layers >= lowest) & (layers <= lowest + 3)
    heights, columns = points[near, 2], columns[near]
    highest = np.full(columns.max() + 1, -np.inf)
    np.maximum.at(highest, columns, heights)
    return float(np.median(heights[heights > highest[columns] - FLAT_M]))


def with_whole_top(table: Instance, levelling: Levelling) -> Instance:
    """Any other instance, and a table whose top is whole and flat, comes back as it is."""
    if table.kind not in TABLES:
        return table
    points = surface_points(table.parts, CELL_M / 2, thinned=False)
    height = top_height(points, float(levelling.floor_under(table.bounds[0, 2])))
    if height is None:
        return table
    if table.scanned:
        table = replace(table, parts=tuple(_flattened(part, height) for part in table.parts))  # type: ignore[arg-type]
    grid = PatchGrid.over(table.bounds, 2 * GAP_M)
    seen = grid.mask([points], height - FLAT_M, height + SCATTER_M)
    rim = grid.mask([points], height - SCATTER_M, height + SCATTER_M)
    missing = binary_fill_holes(without_gaps(rim)) & ~seen
    if (missing & ~binary_dilation(seen)).sum() < LEAST_HOLE_CELLS and not table.scanned:
        return table
    return replace(table, parts=(*table.parts, grid.patch(missing, height, [table]))) if missing.any() else table


def _flattened(cloud: PointCloud, height: float) -> PointCloud:
    points = np.array(cloud.vertices)
    points[(points[:, 2] > height) & (points[:, 2] < height + SCATTER_M), 2] = height
    return PointCloud(points, cloud.colors)
