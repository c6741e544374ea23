"""What differs between two people who do the same task: the edits that a manner's code stands for."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..interaction.manner import draw_manner
from .takes import RETIMING


@dataclass(frozen=True)
class Manner:
    """Angles are in radians. The model is told the `code`; what follows from no part of it varies freely."""

    code: Float[Array, "manners"]
    slouch: float
    wider_m: float
    """Of each foot from the captured track."""
    toes_out: float
    arm_swing: float
    hip_swing: float
    """For each metre that one foot is ahead: the counter-turn of the chest, which a load hands to the hips."""
    squat: float
    """From 0 for someone who bends at the waist, to 1 for someone who bends the knees."""
    cadence: float
    """Steps a minute."""
    rate: float
    """How much faster than captured the takes are played."""
    side: float
    """From -1 to 1: which hand leads a reach, and which foot, shoulder and elbow go ahead and out."""
    clearance_m: float
    """How high the ball of a swinging foot passes over the floor, at the least."""
    nod: float
    """How far below level the eyes rest on the way."""
    stagger_m: float
    """How far the left foot is ahead of the right when standing at an object."""
    lunge_m: float
    """How far the leading foot is ahead to push or pull."""
    arm_extension: float
    """The share of the arms' length that is used before the trunk bends."""

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Manner":
        code = draw_manner(rng)
        slouch, stance, arm_swing, squat, cadence, side = code

        def between(part: float, low: float, high: float) -> float:
            return float(np.interp(part, (-1, 1), (low, high)))

        return cls(
            code=code,
            slouch=between(slouch, -0.06, 0.14),
            wider_m=between(stance, -0.012, 0.026),
            toes_out=between(stance, -0.05, 0.16),
            arm_swing=between(arm_swing, 0.55, 1.2),
            hip_swing=between(arm_swing, 0.04, 0.18),
            squat=between(squat, 0.0, 1.0),
            cadence=between(cadence, 72, 160),
            rate=between(np.clip(1.6 * cadence, -1, 1), *RETIMING),
            side=float(side),
            clearance_m=rng.uniform(0.04, 0.055),
            nod=between(slouch, 0.0, 0.18),
            stagger_m=float(0.2 * side * abs(side)),
            lunge_m=float(0.02 + 0.27 * abs(side)),
            arm_extension=rng.uniform(0.93, 0.968),
        )
