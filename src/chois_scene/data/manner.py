"""What differs between two people who do the same task. The model is never told it, so it varies with the seed."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np


def _between(low: float, high: float) -> Any:
    return field(metadata={"range": (low, high)})


@dataclass(frozen=True)
class Manner:
    """Angles are in radians."""

    clearance_m: float = _between(0.042, 0.056)
    """How high the ball of a swinging foot passes over the floor, at the least."""
    wider_m: float = _between(-0.012, 0.022)
    """Of each foot from the captured track."""
    toes_out: float = _between(-0.04, 0.14)
    slouch: float = _between(-0.05, 0.14)
    arm_swing: float = _between(0.5, 1.1)
    arms_bent: float = _between(0.0, 0.05)
    """The share of their length by which free arms are drawn up."""
    nod: float = _between(0.04, 0.28)
    """How far below level the eyes rest on the way."""
    reach_frames: float = _between(24, 36)
    hand_lag: float = _between(-0.22, 0.22)
    """The share of a reach by which the left hand starts after the right."""
    squat: float = _between(-0.35, 0.3)
    """Added to the share of a bend that the knees take."""
    arm_extension: float = _between(0.935, 0.968)
    """The share of the arms' length that is used before the trunk bends."""
    elbows_out: float = _between(0.1, 0.55)
    effort: float = _between(0.6, 1.4)
    """A factor on the lean into a push or a pull."""
    tilt: float = _between(0.88, 1.05)
    """A factor on the grasp's tilt."""

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Manner":
        return cls(*(rng.uniform(*one.metadata["range"]) for one in fields(cls)))
