"""The ground of a storey, as a height above every point of its plan."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array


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


FLAT = Terrain()
