"""Arms as tapered rods, to keep them out of what the hands hold. Spheres lie too far apart to feel a box's edge."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.cloud import Cloud
from ..geometry.transforms import Y, about, lengths, rotate, unit
from .skeleton import OUTWARD

SHARES = np.linspace(0.25, 1.9, 15)
"""The points that are tested: 0 is the shoulder, 1 the elbow and 2 the wrist."""
RADII_M = np.interp(SHARES, (0.0, 0.8, 1.4, 2.0), (0.055, 0.042, 0.04, 0.025))
"""Those of the bundled body's collision spheres."""
BONE_M = 0.255
"""The mean length of its upper arm and forearm."""
GIVE_M = 0.005
"""Flesh yields this much."""
SWINGS = np.radians(np.arange(0, 81, 10))
"""How far out an elbow may be turned."""


def arm_points(
    shoulders: Float[Array, "*batch 3"], elbows: Float[Array, "*batch 3"], wrists: Float[Array, "*batch 3"]
) -> Float[Array, "*batch points 3"]:
    upper, lower = (elbows - shoulders)[..., None, :], (wrists - elbows)[..., None, :]
    return shoulders[..., None, :] + SHARES.clip(0, 1)[:, None] * upper + (SHARES - 1).clip(0)[:, None] * lower


def arm_depths(points: Float[Array, "*batch points 3"], surface: Cloud) -> Float[Array, "*batch points"]:
    """How far the surface is inside the arm. That is at most its radius, where the surface cuts the bone."""
    return (RADII_M - surface.distances(points, RADII_M)).clip(0)


def hanging_elbows(shoulders: Float[Array, "2 3"], wrists: Float[Array, "2 3"], size: float) -> Float[Array, "2 3"]:
    """Below and behind the lines from shoulder to wrist, in the person's axes. `size` is as in `Hold`."""
    span = wrists - shoulders
    bend_m = np.sqrt(((size * BONE_M) ** 2 - (lengths(span) / 2) ** 2).clip(0))
    return shoulders + span / 2 + bend_m[:, None] * unit(np.cross(Y, span))


def swing(
    shoulders: Float[Array, "*batch 2 3"], wrists: Float[Array, "*batch 2 3"], angles: Float[Array, "..."]
) -> Float[Array, "... 2 3 3"]:
    """The rotations about the lines from shoulder to wrist that take hanging elbows outwards."""
    return about(unit(wrists - shoulders), OUTWARD * angles)


def swung_points(
    shoulders: Float[Array, "*batch 2 3"], elbows: Float[Array, "*batch 2 3"], wrists: Float[Array, "*batch 2 3"]
) -> Float[Array, "swings *batch 2 points 3"]:
    """Of both arms, at each of `SWINGS`."""
    turns = swing(shoulders, wrists, SWINGS.reshape(-1, *[1] * (shoulders.ndim - 1)))
    return arm_points(shoulders, shoulders + rotate(turns, elbows - shoulders), wrists)
