"""How one hand can close on what lies under its palm: the places that its thumb and fingers need must be empty."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

Range = tuple[float, float]
HAND_M = 0.11
"""Nothing farther from the palm matters."""


@dataclass(frozen=True)
class Closures:
    """For each of some places of the palm."""

    wrap: Bool[Array, "n"]
    """The fingers go round the far side and the thumb round the near one, as on a cup."""
    span: Bool[Array, "n"]
    """They go down either side of the palm, as on the top of a standing book."""
    edge: Bool[Array, "n"]
    """The fingers lie on a thin thing, and the thumb goes round its near edge, as on a plate."""
    rim: Bool[Array, "n"]
    """The fingers lie on a thin wall, and the thumb goes over its rim, as on a bowl."""
    shallow: Bool[Array, "n"]
    """The near edge is so far towards the fingers that the thumb's tip gets well round it."""
    slender: Bool[Array, "n"]
    """The whole fist closes round it, as on a handle."""

    @classmethod
    def of(cls, local: Float[Array, "n points 3"]) -> "Closures":
        """Points are in metres for a hand of the usual size: along the fingers, towards the thumb, and in depth.

        They count from the middle of the palm, and the depth from where the hand first meets the surface.
        """
        near = (np.abs(local[..., 0]) < HAND_M) & (np.abs(local[..., 1]) < HAND_M) & (local[..., 2] < HAND_M)
        places, (along, across, depth) = np.nonzero(near)[0], np.ascontiguousarray(local[near].T)

        def empty(*box: Range) -> Bool[Array, "n"]:
            inside = [(axis > low) & (axis < high) for axis, (low, high) in zip((along, across, depth), box)]
            return np.bincount(places[inside[0] & inside[1] & inside[2]], minlength=len(local)) == 0

        held = ~empty((-0.01, 0.045), (0.003, 0.03), (-0.02, 0.035)) & ~empty(
            (-0.01, 0.045), (-0.03, -0.003), (-0.02, 0.035)
        )
        held &= empty((0.03, 0.11), (-0.04, 0.04), (-0.1, -0.014))
        behind = held & empty((-0.09, -0.06), (-0.01, 0.04), (-0.02, 0.045))
        wrap = behind & empty((0.072, 0.1), (-0.025, 0.025), (-0.02, 0.045))
        beside, ahead = (
            empty(reach, (0.057, 0.085), (-0.02, 0.03)) & empty(reach, (-0.085, -0.057), (-0.02, 0.03))
            for reach in ((-0.01, 0.03), (0.03, 0.06))
        )
        span = held & beside & ahead  # so the near tip of something wide is none
        edge = behind & empty((-0.06, 0.07), (-0.025, 0.025), (0.07, 0.11))
        rim = held & empty((-0.04, 0.02), (0.042, 0.07), (-0.02, 0.06)) & empty((-0.02, 0.02), (0, 0.042), (0.05, 0.08))
        slender = wrap & beside & empty((-0.07, 0.11), (-0.07, 0.07), (0.045, 0.08))
        return cls(wrap, span, edge, rim, empty((-0.06, -0.012), (-0.01, 0.04), (-0.02, 0.06)), slender)

    @property
    def any(self) -> Bool[Array, "n"]:
        return self.wrap | self.span | self.edge | self.rim
