"""For a step that is planned again: obstacles grow where its motion touched them, and failed grasps are ruled out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import Grasp
from ...geometry.transforms import wrap
from ...scenes.grid import distance_to
from ...scenes.scene import Instance
from ...scenes.space import Band, Space

WARY_WITHIN_M = 0.7, 1.2
"""More room is kept up to the first distance from a place, and none from the second on."""


@dataclass(frozen=True)
class ObstacleInflation:
    failed_grasps: tuple[tuple[Grasp, Float[Array, "4"]], ...] = ()
    """Each with the pose of the object on which it was taken."""
    places: tuple[tuple[float, float], ...] = ()
    margin_m: float = 0.0
    """How much more room is kept round the places."""

    def forbids(self, grasp: Grasp, pose: Float[Array, "4"]) -> bool:
        return any(
            (failed.hold.name, failed.hold.hands) == (grasp.hold.name, grasp.hold.hands)
            and abs(wrap(failed.heading - grasp.heading)) < 0.01
            and np.allclose(where[:3], pose[:3], atol=0.01)
            for failed, where in self.failed_grasps
        )

    def applied_to(self, space: Space) -> Space:
        return _Inflated(space, self) if self.places and self.margin_m else space


class _Inflated(Space):
    """A space in which everything round some places seems nearer than it is."""

    def __init__(self, space: Space, inflation: ObstacleInflation) -> None:
        super().__init__(space.grid, space.floor, space._solids, None, space.crossings, space.uneven)
        self._plain, self._inflation = space, inflation
        places = np.array(inflation.places)
        inside = np.linalg.norm(space.grid.centres(np.column_stack(space.grid.cells(places))) - places, axis=1) < 0.1
        away_m = distance_to(space.grid.mask(places[inside]))
        self._margins = np.interp(away_m, WARY_WITHIN_M, (inflation.margin_m, 0.0)).astype(np.float32)

    @cached_property
    def passable(self) -> Space:
        return self if self.crossings is None else _Inflated(self._plain.passable, self._inflation)

    def cropped(self, low: Float[Array, "2"], high: Float[Array, "2"], without: Instance | None) -> Space:
        return _Inflated(self._plain.cropped(low, high, without), self._inflation)

    def clearance(self, band: Band, far: bool = False) -> Float[Array, "x y"]:
        return self._plain.clearance(band, far) - self._margins
