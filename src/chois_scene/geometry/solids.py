"""Inside and outside of furniture, which is rarely watertight."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh.triangles import closest_point

from .parts import Part, area_of, area_vectors, bounds_of, triangles_of
from .rays import Triangles
from .transforms import from_rotvec, unit

CORNERS = np.array(list(product((0, 1), repeat=3)))
_AXES = unit(np.vstack([np.eye(3), 2.0 * CORNERS[:4] - 1])) @ from_rotvec(np.array([0.02, 0.03, 0.05]))
DIRECTIONS = np.stack([_AXES, -_AXES], axis=1).reshape(-1, 3)
"""A cube's faces and corners, turned a little so that no ray runs along a wall."""
MOST_DISSENT = 4
"""A point is inside unless more rays than this fail to meet the back of a face first."""


class Solid:
    def __init__(self, parts: Sequence[Part], encloses: bool = True, floor_m: float = -np.inf) -> None:
        """`encloses` is for what is seen from outside, unlike a room: its faces are turned if they point inwards.

        A face below `floor_m` is no way out, or a toe could never be deep in a wall.
        """
        self.bounds, triangles = bounds_of(parts), triangles_of(parts)
        self._triangles = triangles[area_of(triangles) > 1e-12]
        self._normals = area_vectors(self._triangles)
        if encloses and np.sum(self._normals * (self._triangles[:, 0] - self.bounds.mean(axis=0))) < 0:
            self._normals *= -1
        self._buried = self._triangles[..., 2].max(axis=1) < floor_m
        corners = self._triangles.reshape(-1, 3)
        self._rays = Triangles([(corners, np.arange(len(corners)).reshape(-1, 3))] if len(corners) else [])

    def __bool__(self) -> bool:
        """False for a cloud of points, which has no inside."""
        return bool(len(self._triangles))

    def contains(self, points: Float[Array, "n 3"]) -> Bool[Array, "n"]:
        boxed = ((points > self.bounds[0]) & (points < self.bounds[1])).all(axis=1) & bool(self)
        dissent = np.where(boxed, 0, len(DIRECTIONS))
        for direction in DIRECTIONS:
            if len(asked := np.flatnonzero(dissent <= MOST_DISSENT)):
                distance, faces, _ = self._rays.cast(points[asked], np.tile(direction, (len(asked), 1)))
                dissent[asked] += np.isinf(distance) | (self._normals[faces] @ direction <= 0)
        return dissent <= MOST_DISSENT

    def depths(self, points: Float[Array, "n 3"]) -> Float[Array, "n"]:
        """Zero outside."""
        depths, inside = np.zeros(len(points)), self.contains(points)
        depths[inside] = self._distances(points[inside], backs_only=True)
        return depths

    def signed_distances(self, points: Float[Array, "n 3"], beyond_m: float) -> Float[Array, "n"]:
        """Negative inside. Outside it is at most `beyond_m`, and exact only within that of a point that is inside."""
        depths = self.depths(points)
        near = np.isfinite(cKDTree(points[depths > 0]).query(points, distance_upper_bound=beyond_m)[0]) & (depths == 0)
        signed = np.where(depths > 0, -depths, beyond_m)
        signed[near] = self._distances(points[near], backs_only=False).clip(max=beyond_m)
        return signed

    def _distances(self, points: Float[Array, "n 3"], backs_only: bool) -> Float[Array, "n"]:
        """To the nearest of the faces that the rays meet."""
        if not len(points):
            return np.zeros(0)
        rays = np.tile(DIRECTIONS, (len(points), 1))
        distance, faces, _ = self._rays.cast(points.repeat(len(DIRECTIONS), axis=0), rays)
        if backs_only:
            distance[(np.sum(self._normals[faces] * rays, axis=1) <= 0) | self._buried[faces]] = np.inf
        distance, faces = distance.reshape(len(points), -1), faces.reshape(len(points), -1)
        nearest = self._triangles[faces[np.arange(len(points)), distance.argmin(axis=1)]]
        exact = np.linalg.norm(closest_point(nearest, points) - points, axis=1)
        return np.fmin(exact, distance.min(axis=1))
