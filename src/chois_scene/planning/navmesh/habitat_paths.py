"""Shortest paths from Habitat's own path finder, for those who have `habitat_sim`."""

from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import InputError, MissingExtraError
from ...geometry.transforms import transform
from .snapping import Spot

OTHER_STOREY_M = 1.5
"""A path that gets this far above or below the working floor has taken the stairs."""


class HabitatPaths:
    def __init__(self, path: Path, world_from_navmesh: Float[Array, "4 4"]) -> None:
        try:
            import habitat_sim
        except ImportError as error:
            raise MissingExtraError(
                f"The planner 'habitat' needs habitat_sim, which cannot be imported ({error}). "
                "Install habitat-sim, or use `--planner navmesh`, which reads the same file without it."
            ) from error
        self._world_from_navmesh, self._new_query = world_from_navmesh, habitat_sim.ShortestPath
        self._finder = habitat_sim.PathFinder()
        self._finder.load_nav_mesh(str(path))
        if not self._finder.is_loaded:
            raise InputError(
                f"Habitat cannot load {path}. Save it again from this Habitat, or use `--planner navmesh`."
            )

    def between(self, start: Spot, end: Spot) -> Float[Array, "n 2"] | None:
        """The corners of the path in plan, with its ends, in the world frame."""
        ends = transform(np.linalg.inv(self._world_from_navmesh), np.array([start.point, end.point]))
        snapped = np.array([self._finder.snap_point(point) for point in ends.astype(np.float32)], np.float32)
        if np.isnan(snapped).any():
            return None
        query = self._new_query()
        query.requested_start, query.requested_end = snapped
        if not self._finder.find_path(query):
            return None
        points = transform(self._world_from_navmesh, np.array(query.points, float))
        return points[:, :2] if np.abs(points[:, 2]).max() < OTHER_STOREY_M else None
