"""The room that someone takes up with something in hand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.off_hand import SHOULDERS_M, gains, given_way
from ...core.timeline import OffHand
from ...geometry.shape import thin
from ...geometry.transforms import Z
from .footprints import Footprint, held_object
from .person import Person, Sides

SPACING_M, THING_RADIUS_M, HAND_RADIUS_M = 0.05, 0.03, 0.06


@dataclass(frozen=True, kw_only=True)
class Carrier(Person):
    loaded: Footprint
    """As they walk, but for any off hand."""
    off_hand: OffHand | None = None

    __eq__, __hash__ = object.__eq__, object.__hash__  # floor plans are cached by person

    @property
    def walking(self) -> Footprint:
        return self._stepping(self.loaded) + self._off_hand

    def holding(self, used: Sides) -> Footprint:
        return super().holding(used) + self._off_hand

    def off_hand_spheres(self, shoulders: Float[Array, "n 3"]) -> tuple[Float[Array, "n m 3"], Float[Array, "m"]]:
        """Round that hand and its thing, for each place of the middle of the shoulders, in the person's axes."""
        if not self.off_hand:
            return np.zeros((len(shoulders), 0, 3)), np.zeros(0)
        shifts = given_way(shoulders - self.size * SHOULDERS_M[0] * Z, gains(self.off_hand.side))
        return self._points + shifts[:, None], np.append(HAND_RADIUS_M, np.full(len(self._points) - 1, THING_RADIUS_M))

    @cached_property
    def _points(self) -> Float[Array, "m 3"]:
        assert self.off_hand
        grasp, points = self.off_hand.handling.grasp, thin(self.off_hand.entity.shape.points, SPACING_M)
        return grasp.as_faced(np.vstack([grasp.palms[0], points])) + grasp.transit

    @cached_property
    def _off_hand(self) -> Footprint:
        return held_object(self.off_hand.entity.shape, self.off_hand.handling.grasp) if self.off_hand else Footprint(())
