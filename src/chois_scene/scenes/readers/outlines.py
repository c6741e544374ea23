"""The convex outline of points, seen from above."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True)
class Outline:
    """How far the points reach in each of a ring of directions. Unlike a hull, it exists for any points at all."""

    reach: Float[Array, "directions"]

    @classmethod
    def of(cls, points: Float[Array, "n d"]) -> "Outline":
        return cls((points[:, :2] @ DIRECTIONS).max(axis=0))

    def distance(self, points: Float[Array, "n d"]) -> Float[Array, "n"]:
        """How far each point is outside; negative inside."""
        return (points[:, :2] @ DIRECTIONS - self.reach).max(axis=1)
