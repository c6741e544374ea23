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
WRIST_M = np.array([0.11, 0.05, 0.075])
"""Ahead of the pelvis, beyond the seat's side and above its surface."""
HOVER_M, HOVER_FRAMES = 0.07, 6
"""A wrist is this much higher, so long before the slide and after it."""
FINGERS = unit(np.array([0.2, 0.3, -1.0]))
"""Of the left hand. It splays, so that its relaxed fingers curl back to the seat's side and not into it."""


def slid(frames: Float[Array, "n"]) -> Float[Array, "n"]:
    """The share of its way that the chair has gone."""
    return ease((frames - SLIDE_FRAMES[0]) / np.ptp(SLIDE_FRAMES))


def strides(frames: Float[Array, "n"]) -> Float[Array, "n 2"]:
    """How far through its step each foot is, from 0 to 1."""
    return ((frames[:, None] - STEP_FRAMES[:, 0]) / np.ptp(STEP_FRAMES, axis=1)).clip(0, 1)


def hands_guided(frames: Float[Array, "n"]) -> Bool[Array, "n"]:
    return _from_slide(frames.round()) <= HOVER_FRAMES


def _from_slide(frames: Float[Array, "n"]) -> Float[Array, "n"]:
    return np.abs(frames - frames.clip(*SLIDE_FRAMES))


def wrists_on_seat(
    frames: Float[Array, "n"], half_width_m: float, surface_m: float, size: float
) -> Float[Array, "n 2 4 4"]:
    """From the floor under the seated pelvis. The hands come from above, and the fingers hang down the seat's sides."""
    mirror = np.where(Y, OUTWARD[:, None], 1.0)
    places = mirror * (size * WRIST_M + [0.0, half_width_m, surface_m])
    wrists = np.tile(
        rigid(frame(OUTWARD[:, None] * mirror * FINGERS, OUTWARD[:, None] * Y), places), (len(frames), 1, 1, 1)
    )
    wrists[..., 2, 3] += size * HOVER_M * (_from_slide(frames)[:, None] / HOVER_FRAMES).clip(max=1) ** 2
    return wrists
