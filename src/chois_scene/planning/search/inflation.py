"""For a step that is planned again: obstacles grow where its motion touched them, and failed grasps are ruled out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...core.grasps import Grasp
from ...geometry.transforms import wrap
from ...scenes.grid import distance_to
from ...scenes.occupied import Band
from ...scenes.scene import Instance
from ...scenes.space import NEAR_M, Space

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
        super().__init__(space.grid, space.floor, space._solids, space.crossings, space.uneven)
        self._plain, self._inflation = space, inflation
        places = np.array(inflation.places)
        inside = np.linalg.norm(space.grid.centres(np.column_stack(space.grid.cells(places))) - places, axis=1) < 0.1
        away_m = distance_to(space.grid.mask(places[inside]))
        self._margins = np.interp(away_m, WARY_WITHIN_M, (inflation.margin_m, 0.0)).astype(np.float32)

    @cached_property
    def _with_crossings_open(self) -> Space:
        return _Inflated(self._plain.passable, self._inflation)

    def cropped(self, low: Float[Array, "2"], high: Float[Array, "2"], without: Instance | None) -> Space:
        return _Inflated(self._plain.cropped(low, high, without), self._inflation)

    def has_room(self, band: Band, room_m: float) -> Bool[Array, "x y"]:
        return self.clearance(band) >= room_m

    def distances(self, band: Band, most_m: float, stride: int = 1) -> Float[Array, "x y"]:
        return self._fields.get(
            (band, most_m := max(most_m, NEAR_M), stride),
            lambda: self._plain.distances(band, most_m, stride) - self._margins[::stride, ::stride],
        )
