"""The noise's temperature. A deterministic sampler keeps near the likeliest motion, which for idling is none at all."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import binary_opening

from ..core.seating import on_a_seat
from ..core.timeline import Timeline
from ..geometry.transforms import lengths, smooth

IDLING_TEMPERATURE = 1.35
"""With this, someone who stands idle stirs about as much as in the training clips."""
IDLING_STEPS = 3
"""Of denoising, for a wait on other people, which is much of a crowd's motion. They stir a little less for it."""
SHORTEST_FRAMES, STILL = 75, 1e-4


def temperatures(timeline: Timeline) -> Float[Array, "frames"]:
    """One, except where the person stands for a while with nothing to take or put down."""
    busy = any(one.reach_frames or one.withdraw_frames for one in timeline.contacts)
    still = (lengths(np.gradient(timeline.root, axis=0)) < STILL) & ~on_a_seat(timeline) & (not busy)
    return 1 + (IDLING_TEMPERATURE - 1) * smooth(binary_opening(still, np.ones(SHORTEST_FRAMES)), 6.0)
