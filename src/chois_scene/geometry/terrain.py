"""The ground of a storey, as a height above every point of its plan."""

from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from .cells import cells_of


@dataclass(frozen=True)
class Terrain:
    """Level ground. Feet, guidance and checks ask it for the ground, and assume no height themselves."""

    level_m: float = 0.0
    leads_to_m: float = 0.0
    """How far above that level the floor is to which its stairs or its ramp lead."""

    @property
    def span_m(self) -> tuple[float, float]:
        """The heights of its lower floor and its upper."""
        return self.level_m + min(self.leads_to_m, 0.0), self.level_m + max(self.leads_to_m, 0.0)

    def height(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        """The ground's z below points whose first two coordinates are x and y."""
        return np.full(points.shape[:-1], self.level_m)

    def floor(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        """The same without what is stepped over, such as a sill. The body rides on this."""
        return self.height(points)

    def raised(self, by_m: float) -> "Terrain":
        return replace(self, level_m=self.level_m + by_m)

    def above(self, points: Float[Array, "*batch 3"]) -> Float[Array, "*batch"]:
        """How far the points are above the ground."""
        return points[..., 2] - self.height(points)


@dataclass(frozen=True, eq=False)
class Footholds(Terrain):
    """Ground that is known only where feet stood on it, as on captured stairs. Elsewhere it is as at the nearest."""

    points: Float[Array, "n 3"] = field(kw_only=True)

    def height(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        return self.points[cKDTree(self.points[:, :2]).query(points[..., :2])[1], 2]


@dataclass(frozen=True, eq=False)
class HeightMap(Terrain):
    """Uneven ground, in square cells and above `level_m`. Beyond its edge it is as at the edge."""

    origin: Float[Array, "2"] = field(kw_only=True)
    """The centre of cell (0, 0)."""
    cell_m: float = field(kw_only=True)
    tops: Float[Array, "x y"] = field(kw_only=True)
    floors: Float[Array, "x y"] = field(kw_only=True)

    __eq__, __hash__ = object.__eq__, object.__hash__

    def height(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        return self._at(self.tops, points)

    def floor(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        return self._at(self.floors, points)

    def _at(self, heights: Float[Array, "x y"], points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        x, y = cells_of(points, self.origin, self.cell_m, heights.shape)
        return np.add(heights.take(x * heights.shape[1] + y), self.level_m, dtype=float)


FLAT = Terrain()
