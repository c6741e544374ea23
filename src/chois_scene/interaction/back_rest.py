"""What the lean term needs. The model leans less than it is told to, so guidance brings the back to its rest."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import skeleton as sk
from ..core.seating import seating_of, stages_of
from ..core.timeline import Timeline
from .features import Features
from .rig import Rig

FREE_RAD, UNSETTLED_RAD = 0.03, 1.5
"""The trunk may be the first short of its lean, and the second before it has begun to settle."""
SHARES = {sk.SPINE[0]: 1.0, sk.SPINE[1]: 0.4}


@dataclass(frozen=True)
class BackRest:
    least: Float[Tensor, "frames"]
    """The sine of the least lean that is allowed."""
    shares: Float[Tensor, "22 1 1"]

    @classmethod
    def of(cls, timeline: Timeline, window: slice, like: Tensor) -> "BackRest | None":
        if not ((seating := seating_of(timeline)) and seating.leaning and seating.leaning[1]):
            return None
        lean = seating.lean(stages_of(timeline)[window])
        least = np.sin(lean - FREE_RAD - UNSETTLED_RAD * (1 - lean / seating.leaning[1]))
        shares = np.array([SHARES.get(joint, 0.0) for joint in range(sk.BODY_JOINTS)])[:, None, None]
        return cls(like.new_tensor(least), like.new_tensor(shares))

    def error(self, features: Features, rig: Rig) -> Float[Tensor, "frames"]:
        """The square of the way that the neck has still to go back. Only the lower spine feels it."""
        rotations = torch.lerp(features.rotations.detach(), features.rotations, self.shares)
        bones = rig.bones(replace(features, pelvis=0 * features.pelvis.detach(), rotations=rotations))
        trunk = bones[..., 4 * sk.NECK + 3]
        return (trunk[:, 0] + self.least * trunk.detach().norm(dim=-1)).clamp(min=0).square()
