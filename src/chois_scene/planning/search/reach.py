"""Where a person stands, and the room that they take up, to put their hands on an object that is at rest."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import Grasp
from ...geometry.transforms import X
from .footprints import Footprint, outline
from .pacing import Stances
from .workspace import Load

STRETCH_STEP_M = 0.07
LIFT_SHARES = np.array([0.2, 0.2, 0.62])
"""Half way through a lift, an object has made these shares of its move ahead, aside and up."""


@dataclass(frozen=True)
class Reach:
    load: Load
    grasp: Grasp
    height: float
    """Of the object's origin."""
    stretch_m: float
    """How much farther away than usual the object is: over furniture, or slid under it."""

    def stances(self, poses: Float[Array, "n 4"]) -> Stances:
        (ahead_m, left_m), heading = self.grasp.stand_off + [self.stretch_m, 0], poses[:, 3] + self.grasp.heading
        cos, sin = (ratio(heading, dtype=np.float32) for ratio in (np.cos, np.sin))  # fifteen times as fast
        x, y = poses[:, 0] - (cos * ahead_m - sin * left_m), poses[:, 1] - (sin * ahead_m + cos * left_m)
        return np.array([x, y, heading]).T

    @property
    def body(self) -> Footprint:
        return self.load.person.standing + self.load.person.reaching(self._palms, self.grasp.used)

    @property
    def withdrawing_hands(self) -> Footprint:
        return self.load.person.withdrawing(self._palms, self.grasp.used)

    @property
    def object_on_its_way(self) -> Footprint:
        """Of a lifted object between its rest and its ride, where it has gone most of the way up."""
        rest = np.append(self.grasp.stand_off + [self.stretch_m, 0], self.height)
        origin = rest + LIFT_SHARES * (self.grasp.transit - rest)
        return outline(self.grasp.as_faced(self.load.shape.contours) + origin, 0.0)

    @property
    def _palms(self) -> Float[Array, "2 3"]:
        return self.grasp.as_faced(self.grasp.palms) + [*self.grasp.stand_off, self.height] + self.stretch_m * X


def reaches(load: Load, grasp: Grasp, height: float) -> list[Reach]:
    """From the nearest to the farthest. Nothing is lifted from the floor at arm's length."""
    if grasp.hold.lifts and height - load.shape.rest_height_m < 0.2:
        return [Reach(load, grasp, height, 0.0)]
    return [Reach(load, grasp, height, far) for far in np.arange(0, max(grasp.spare_reach_m, 0.01), STRETCH_STEP_M)]
