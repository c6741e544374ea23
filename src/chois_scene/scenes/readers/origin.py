"""Brings a scene that lies far from its file's origin, such as a georeferenced one, to the world's origin."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...geometry.transforms import rigid

FAR_M = 1000.0
"""Ray casting, the model and glTF use 32-bit floats, whose steps pass a tenth of a millimetre here."""


def recentring(points_m: Float[Array, "n 3"]) -> tuple[Float[Array, "4 4"], list[str]]:
    """A shift by whole metres and a warning that gives it, or the identity for points near the origin. z is up."""
    low, high = points_m.min(axis=0), points_m.max(axis=0)
    middle = np.append((low + high)[:2] / 2, low[2]).round()
    if not np.isfinite(middle).all() or np.abs(middle).max() <= FAR_M:
        return np.eye(4), []
    warning = (
        f"The scene is far from its origin, so world x and y are measured from {middle[0]:.0f},{middle[1]:.0f}. "
        "Give --start and other points as the map shows them."
    )
    return rigid(np.eye(3), -middle), [warning]
