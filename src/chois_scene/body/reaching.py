"""How far a standing person reaches for a small thing, from the floor to overhead, and where the elbow then is."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.transforms import Z, unit

_HEIGHTS_M = 0.04, 0.15, 0.3, 0.7, 1.0, 1.3, 1.6, 1.8, 1.9
_FARTHEST_M = 0.56, 0.7, 0.79, 0.9, 0.92, 0.78, 0.62, 0.48, 0.34


def reach_m(height_m: float, size: float, both: bool) -> tuple[float, float]:
    """How near and how far ahead of the stance a palm at that height may be. The chest turns for a single hand."""
    farthest_m = float(np.interp(height_m / size, _HEIGHTS_M, _FARTHEST_M, right=0.0)) - 0.05 * both
    return size * (0.34 if 0.55 < height_m / size < 1.25 else 0.4), size * farthest_m


def elbow_direction(
    spans: Float[Array, "*batch 3"], left: Float[Array, "*#batch 3"], outward: Array, normals: Array, fingers: Array
) -> Float[Array, "*batch 3"]:
    """From the line between shoulder and wrist.

    To spare the wrist, it swings out for a high hand or a palm down, and up for steep fingers.
    """
    up = 4 * (-fingers[..., 2] - 0.6).clip(0) * np.interp(spans[..., 2], (-0.45, -0.2), (0.0, 1.0))
    out = (
        0.25
        + 0.25 * np.abs(normals[..., 2])
        + 0.4 * up
        + np.interp(spans[..., 2], (-0.25, 0.0, 0.2, 0.45), (0.0, 0.9, 1.3, 0.6))
    )
    return unit(np.cross(left, unit(spans))) + (out * outward)[..., None] * left + up[..., None] * Z
