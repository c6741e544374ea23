"""Drawing a chair in to a table: the hands take the seat's sides, and it slides ahead as the feet step after it.

Pushing it back is the same backwards. Frames count from standing before the chair.
"""

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body.skeleton import OUTWARD
from ..geometry.transforms import Y, ease, frame, rigid, unit

DRAWN_IN_FRAME = 120
SLIDE_FRAMES = 70, 98
STEP_FRAMES = np.array([(82, 100), (66, 84)])
"""Of the left foot and the right."""
DRAWN_IN_M = 0.1, 0.36
"""The least that is worth it, and the most that one step of each foot allows, for someone of the usual height."""
WRIST_M = np.array([0.11, 0.06, 0.075])
"""Ahead of the pelvis, beyond the seat's side and above its surface."""
FINGERS = unit(np.array([0.2, 0.0, -1.0]))


def slid(frames: Float[Array, "n"]) -> Float[Array, "n"]:
    """The share of its way that the chair has gone."""
    return ease((frames - SLIDE_FRAMES[0]) / np.ptp(SLIDE_FRAMES))


def strides(frames: Float[Array, "n"]) -> Float[Array, "n 2"]:
    """How far through its step each foot is, from 0 to 1."""
    return ((frames[:, None] - STEP_FRAMES[:, 0]) / np.ptp(STEP_FRAMES, axis=1)).clip(0, 1)


def gripping(frames: Float[Array, "n"]) -> Bool[Array, "n"]:
    return (frames.round() >= SLIDE_FRAMES[0]) & (frames.round() <= SLIDE_FRAMES[1])


def wrists_on_seat(half_width_m: float, surface_m: float, size: float) -> Float[Array, "2 4 4"]:
    """From the floor under the seated pelvis. The fingers hang down the seat's sides."""
    places = (size * WRIST_M + [0.0, half_width_m, surface_m]) * np.where(Y, OUTWARD[:, None], 1.0)
    return rigid(frame(OUTWARD[:, None] * FINGERS, OUTWARD[:, None] * Y), places)
