"""Where the bundled body is when it holds something: the means of the training clips, by how far the hands reach."""

import math
from bisect import bisect
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

STANDING_SHOULDER_M = 1.37
_POSTURES = np.array(
    [  # reach from a standing shoulder; then ahead and up for the head's centre, shoulders, pelvis and elbows
        [0.45, 0.05, 1.52, 0.03, 1.31, 0.00, 0.91, 0.05, 1.08],
        [0.55, 0.08, 1.53, 0.05, 1.33, -0.01, 0.92, 0.15, 1.10],
        [0.75, 0.30, 1.42, 0.19, 1.23, -0.07, 0.91, 0.25, 1.00],
        [0.95, 0.45, 1.18, 0.28, 1.03, -0.07, 0.82, 0.29, 0.78],
        [1.15, 0.50, 0.90, 0.31, 0.84, -0.08, 0.74, 0.32, 0.59],
        [1.35, 0.48, 0.71, 0.30, 0.61, -0.10, 0.50, 0.30, 0.38],
    ]
)
_REACHES = _POSTURES[:, 0].tolist()
_SLOPES = np.diff(_POSTURES[:, 1:], axis=0) / np.diff(_POSTURES[:, :1], axis=0)
HEAD_RADIUS_M = 0.13


@dataclass(frozen=True)
class Posture:
    """Each part is (ahead, up) from the person's stance, give or take 4 cm."""

    head: Float[Array, "2"]
    shoulders: Float[Array, "2"]
    pelvis: Float[Array, "2"]
    elbows: Float[Array, "2"]

    @classmethod
    def reaching(cls, ahead_m: float, height_m: float, size: float = 1.0) -> "Posture":
        """`size` is the person's height, as a share of the bundled body's."""
        reach = math.hypot(ahead_m / size, max(STANDING_SHOULDER_M - height_m / size, 0.0))
        reach = min(max(reach, _REACHES[0]), _REACHES[-1])
        row = bisect(_REACHES, reach, hi=len(_SLOPES)) - 1
        return cls(*(size * (_SLOPES[row] * (reach - _REACHES[row]) + _POSTURES[row, 1:])).reshape(4, 2))
