"""What someone who stands and waits glances at. Alone, the model turns the head less than captured people do."""

import zlib
from collections.abc import Iterator

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.constraints import Gaze
from ..geometry.transforms import from_stance, lengths, to_stance
from ..scenes.labels import BUILDING
from ..scenes.scene import Scene

HEAD_M = 1.52
"""The height of the head's joint, for someone of the usual height."""
ASIDE_DEG, TIP_DEG, BETWEEN_M = (15.0, 50.0), 12.0, (0.6, 5.0)
"""A glance goes this far to one side, at most this far up or down, and to something this far away."""
GLANCE_FRAMES, PAUSE_FRAMES, CLEAR_FRAMES = (15, 50), (50, 110), 30
"""None is nearer than the last to an end of the wait, so that the head is free for the steps beside it."""


def glances(scene: Scene, stance: Float[Array, "3"], frames: int, size: float) -> Iterator[Gaze]:
    """At things in view, or else aside. They follow from the place alone, as a saved wait is planned afresh."""
    rng = np.random.default_rng(zlib.crc32((stance[:2].round(2) + 0.0).tobytes()))
    middles = [one.bounds.mean(axis=0) for one in scene.storey if one.kind not in BUILDING]
    points = to_stance(stance, np.array(middles).reshape(-1, 3))
    aside, far_m = np.degrees(np.abs(np.arctan2(points[:, 1], points[:, 0]))), lengths(points[:, :2])
    points[:, 2] = points[:, 2].clip(*size * HEAD_M + np.outer([-1, 1], far_m * np.tan(np.radians(TIP_DEG))))
    points = points[(aside == aside.clip(*ASIDE_DEG)) & (far_m == far_m.clip(*BETWEEN_M))]
    points = points if len(points) else np.array([[2.0, aside_m, 0.9 * size * HEAD_M] for aside_m in (-1.2, 1.2)])
    first = CLEAR_FRAMES + int(rng.integers(CLEAR_FRAMES // 2))
    while first + GLANCE_FRAMES[0] <= frames - CLEAR_FRAMES:
        last = min(first + int(rng.integers(*GLANCE_FRAMES)), frames - CLEAR_FRAMES)
        yield Gaze(np.arange(first, last + 1), from_stance(stance, rng.choice(points)))
        first = last + int(rng.integers(*PAUSE_FRAMES))
