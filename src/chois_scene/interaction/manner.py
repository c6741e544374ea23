"""How one person moves, as a code that the model is given. It holds through a take, and differs with the seed."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

MANNERS = ("slouch", "stance", "arm_swing", "squat", "cadence", "side")
"""Each runs from -1 to 1. `data/manner.py` says what they stand for."""


def draw_manner(rng: np.random.Generator) -> Float[Array, "manners"]:
    """Cadence is drawn towards its ends, which the model understates. Most people favour a side only a little."""
    *others, cadence, side = rng.uniform(-1, 1, len(MANNERS))
    return np.array([*others, np.sin(np.pi / 2 * cadence), side * np.sqrt(abs(side))])
