"""The way in and out for a small thing, and for the empty hand.

It is lifted off its support, drawn level towards the person, and only then brought to where it rides. A long draw
takes a book off its shelf, and a high lift takes it out of a basket. Setting down is the same backwards.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..body.skeleton import FPS
from ..geometry.transforms import X, Z, ease, lengths, turn_xy
from .grasps import Grasp

SECONDS_PER_ROOT_M, EMPTY_SHARE = 1.4, 0.85
"""A leg's time grows with the root of its length. The empty hand takes this share of it."""
OVERLAP = 0.35
"""The share of a leg's time that is left when the next begins."""
LET_GO_M, LET_GO_FRAMES = 0.02, 7
"""An empty hand keeps this far off the thing, until so long before it closes."""


@dataclass(frozen=True)
class Legs:
    """Straight moves in the person's axes, each from rest to rest, that overlap in time."""

    moves: Float[Array, "legs 3"]

    @classmethod
    def of(cls, clearing: Float[Array, "2"], move: Float[Array, "3"] | None = None) -> "Legs":
        """The lift and the draw, and then whatever is left of the whole `move`."""
        moves = [clearing[0] * Z, -clearing[1] * X]
        return cls(np.array(moves if move is None else [*moves, move - moves[0] - moves[1]]))

    @property
    def durations(self) -> Float[Array, "legs"]:
        return SECONDS_PER_ROOT_M * np.sqrt(lengths(self.moves)).clip(1e-6)

    @property
    def ends(self) -> Float[Array, "legs"]:
        return np.cumsum((1 - OVERLAP) * self.durations) + OVERLAP * self.durations

    @property
    def seconds(self) -> float:
        return float(self.ends.max())

    def at(self, shares: Float[Array, "n"]) -> Float[Array, "n 3"]:
        """How far it has gone after these shares of the whole time."""
        return ease(1 + (shares[:, None] * self.seconds - self.ends) / self.durations) @ self.moves


def hand_way(grasp: Grasp, end: int, apart: Int[Array, "n"]) -> Float[Array, "n 2 3"]:
    """From the grasp to each empty hand, in the object's frame: so many frames before its touch, or after its release.

    `end` is 0 for the first and 1 for the second.
    """
    assert grasp.clearing is not None
    legs = Legs.of(grasp.clearing[end])
    way = turn_xy(legs.at((apart - 1) / (FPS * EMPTY_SHARE * legs.seconds)), grasp.heading)
    return way[:, None] - LET_GO_M * ease(apart / LET_GO_FRAMES)[:, None, None] * grasp.normals


def guided_frames(grasp: Grasp, end: int, whole: bool = False) -> int:
    """For how long the empty hand has only that way to go; or until it has all but gone the `whole` of it."""
    assert grasp.clearing is not None
    durations = Legs.of(grasp.clearing[end]).durations
    return 1 + round(FPS * EMPTY_SHARE * float((1 - OVERLAP) * durations.sum() + whole * OVERLAP / 2 * durations[1]))
