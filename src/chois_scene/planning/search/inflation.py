"""What a step that is planned again keeps away from: the grasps that failed, and the places where they did."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.holds import Grasp, Hold
from ...core.plan import Leg
from ...geometry.transforms import wrap
from ...scenes.scene import Instance
from ...scenes.space import Band, Space, distance_to

WARY_WITHIN_M = 0.7, 1.2
"""More room is kept up to the first distance from a place, and none from the second on."""


@dataclass(frozen=True)
class ObstacleInflation:
    legs: tuple[Leg, ...] = ()
    """Their grasps are not taken again where they were taken."""
    places: tuple[tuple[float, float], ...] = ()
    margin_m: float = 0.0
    """How much more room is kept round the places."""

    def shuns(self, hold: Hold, grasp: Grasp, pose: Float[Array, "4"]) -> bool:
        return any(
            (leg.hold.name, leg.grasp.hands) == (hold.name, grasp.hands)
            and abs(wrap(leg.grasp.heading - grasp.heading)) < 0.01
            and np.allclose(leg.waypoints.object[0, :3], pose[:3], atol=0.01)
            for leg in self.legs
        )

    def narrowed(self, space: Space) -> Space:
        return _Narrowed(space, self) if self.places and self.margin_m else space


class _Narrowed(Space):
    """A space in which everything round some places seems nearer than it is."""

    def __init__(self, space: Space, inflation: ObstacleInflation) -> None:
        super().__init__(space.grid, space.floor, space._solids)
        self._plain, self._caution = space, inflation
        places = np.array(inflation.places)
        inside = np.linalg.norm(space.grid.centres(np.column_stack(space.grid.cells(places))) - places, axis=1) < 0.1
        away_m = distance_to(space.grid.mask(places[inside]))
        self._margins = np.interp(away_m, WARY_WITHIN_M, (inflation.margin_m, 0.0)).astype(np.float32)

    def cropped(self, low: Float[Array, "2"], high: Float[Array, "2"], without: Instance | None) -> Space:
        return _Narrowed(self._plain.cropped(low, high, without), self._caution)

    def clearance(self, band: Band, far: bool = False) -> Float[Array, "x y"]:
        return self._plain.clearance(band, far) - self._margins
