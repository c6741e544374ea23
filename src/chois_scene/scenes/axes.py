"""A file's frame: its up axis and unit, as users name them, and an origin that lies far from the scene."""

import math

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..errors import InputError
from ..geometry.transforms import X, Y, about, rigid

_TURNS = {"x": (Y, -90), "y": (X, 90), "z": (X, 0), "-x": (Y, 90), "-y": (X, -90), "-z": (X, 180)}
UNITS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
_SPELLINGS = {
    "m": "metre meter metres meters",
    "cm": "centimetre centimeter centimetres centimeters",
    "mm": "millimetre millimeter millimetres millimeters",
    "in": "inch inches",
    "ft": "foot feet",
}
FAR_M = 1000.0
"""Ray casting, the model and glTF use 32-bit floats, whose steps pass a tenth of a millimetre here."""


def checked_up(up: str) -> str:
    axis = str(up).strip().lower().removeprefix("+")
    if axis not in _TURNS:
        raise InputError(f"The up axis {up!r} is not one of {', '.join(_TURNS)}.")
    return axis


def metres_per(unit: str) -> float:
    """A unit is a name, or its length in metres."""
    word = str(unit).strip().lower()
    for name, spellings in _SPELLINGS.items():
        if word == name or word in spellings.split():
            return UNITS_M[name]
    try:
        metres = float(word)
    except ValueError:
        metres = math.nan
    if not 1e-6 <= metres <= 1e6:
        raise InputError(f"The unit {unit!r} is not one of {', '.join(UNITS_M)}, or a length in metres such as 0.01.")
    return metres


def upright(up: str, scale: float = 1.0) -> Float[Array, "4 4"]:
    """The transform that turns an axis to +z, and scales."""
    axis, degrees = _TURNS[checked_up(up)]
    return rigid(scale * about(axis, np.radians(degrees)).round(), np.zeros(3))


Z_UP_FROM_Y_UP = upright("y")


def reading_notes(up: str | None, unit: str | None) -> list[str]:
    """Warnings that an unusual axis or unit was found from the geometry."""
    notes = [f"The scene is read as {up} up. If that is wrong, give --up."] if up else []
    return notes if unit in (None, "m") else [*notes, f"The scene is read in {unit}. If that is wrong, give --unit."]


def recentring(points_m: Float[Array, "n 3"]) -> tuple[Float[Array, "4 4"], list[str]]:
    """A shift by whole metres and a warning, for a far scene such as a georeferenced one; else the identity."""
    low, high = points_m.min(axis=0), points_m.max(axis=0)
    middle = np.append((low + high)[:2] / 2, low[2]).round()
    if not np.isfinite(middle).all() or np.abs(middle).max() <= FAR_M:
        return np.eye(4), []
    warning = (
        f"The scene is far from its origin, so world x and y are measured from {middle[0]:.0f},{middle[1]:.0f}. "
        "Give --start and other points as the map shows them."
    )
    return rigid(np.eye(3), -middle), [warning]
