"""Moves the two ends of a path onto a navmesh, in a frame with z up."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...scenes.readers.navmesh import FLOATS_WITHIN_M, Navmesh

REACH_M = 2.0
"""As in Habitat, a point that is further from the mesh has no place on it."""
SECOND_CHOICE = 2.0
"""To share an island with the other end, an end may move this many times as far as it must."""
INSET = 1e-6
"""The share of the way to its polygon's middle that a point is moved, so that it is on no edge."""


@dataclass(frozen=True)
class Spot:
    polygon: int
    point: Float[Array, "3"]


def snap_ends(navmesh: Navmesh, start: Float[Array, "3"], end: Float[Array, "3"]) -> tuple[Spot, Spot] | None:
    """The nearest spots that share an island, or None if the ends belong to different ones, or to none."""
    if not len(navmesh.corners):
        return None
    points, distances = map(np.array, zip(_nearest_points(navmesh, start), _nearest_points(navmesh, end)))
    distances[distances > np.minimum(SECOND_CHOICE * distances.min(axis=1, keepdims=True), REACH_M)] = np.inf
    to_islands = np.full((navmesh.islands.max() + 1, 2), np.inf)
    np.minimum.at(to_islands, navmesh.islands, distances.T)
    island = to_islands.sum(axis=1).argmin()
    if np.isinf(to_islands[island]).any():
        return None
    first, last = np.where(navmesh.islands == island, distances, np.inf).argmin(axis=1)
    return Spot(int(first), points[0, first]), Spot(int(last), points[1, last])


def _nearest_points(
    navmesh: Navmesh, point: Float[Array, "3"]
) -> tuple[Float[Array, "polygons 3"], Float[Array, "polygons"]]:
    """On each polygon, and how far that is. Heights are coarse, so only a large difference in them counts."""
    corners, edges, heights = navmesh.corners[..., :2], navmesh.edges[..., :2], navmesh.corners[..., 2]
    offsets = point[:2] - corners
    along = (np.vecdot(offsets, edges) / np.vecdot(edges, edges).clip(1e-12)).clip(0, 1)
    gaps = along[..., None] * edges - offsets
    gap = gaps[np.arange(len(gaps)), np.vecdot(gaps, gaps).argmin(axis=1)]
    inside = (edges[..., 0] * offsets[..., 1] >= edges[..., 1] * offsets[..., 0]).all(axis=1)
    gap[inside & (navmesh.areas > 0)] = 0
    plan = point[:2] + gap + INSET * (corners.mean(axis=1) - point[:2] - gap)
    height = np.clip(point[2], heights.min(axis=1), heights.max(axis=1))
    rise = (np.abs(height - point[2]) - FLOATS_WITHIN_M).clip(0)
    return np.column_stack([plan, height]), np.hypot(np.linalg.norm(gap, axis=1), rise)
