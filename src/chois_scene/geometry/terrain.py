"""The ground of a storey, as a height above every point of its plan."""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree


@dataclass(frozen=True)
class Terrain:
    """Every scene's is flat. Feet, guidance and checks ask it for the ground, and assume no height themselves."""

    level_m: float = 0.0

    def height(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        """The ground's z below points whose first two coordinates are x and y."""
        return np.full(points.shape[:-1], self.level_m)

    def above(self, points: Float[Array, "*batch 3"]) -> Float[Array, "*batch"]:
        """How far the points are above the ground."""
        return points[..., 2] - self.height(points)


@dataclass(frozen=True, eq=False)
class Footholds(Terrain):
    """Ground that is known only where feet stood on it, as on captured stairs. Elsewhere it is as at the nearest."""

    points: Float[Array, "n 3"] = field(kw_only=True)

    def height(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        return self.points[cKDTree(self.points[:, :2]).query(points[..., :2])[1], 2]


FLAT = Terrain()
