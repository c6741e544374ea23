"""What the lean term needs. The model leans less than it is told to, so guidance brings the back to its rest."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from ..body import skeleton as sk
from ..core.seating import seating_of, stages_of
from ..core.timeline import Timeline
from .estimate import BodyPushes, PosedEstimate, Pushes
from .rig import BodyPoints

FREE_RAD, UNSETTLED_RAD = 0.03, 1.5
"""The trunk may be the first short of its lean, and the second before it has begun to settle."""
SHARES = {sk.SPINE[0]: 1.0, sk.SPINE[1]: 0.4}


@dataclass(frozen=True)
class BackRest:
    least: Float[Tensor, "frames"]
    """The sine of the least lean that is allowed."""
    shares: Float[Tensor, "22 1 1"]
    neck: BodyPoints

    @classmethod
    def of(cls, timeline: Timeline, window: slice, like: Tensor) -> "BackRest | None":
        if not ((seating := seating_of(timeline)) and seating.leaning and seating.leaning[1]):
            return None
        lean = seating.lean(stages_of(timeline)[window])
        least = np.sin(lean - FREE_RAD - UNSETTLED_RAD * (1 - lean / seating.leaning[1]))
        shares = np.array([SHARES.get(joint, 0.0) for joint in range(sk.BODY_JOINTS)])[:, None, None]
        return cls(like.new_tensor(least), like.new_tensor(shares), BodyPoints.of([sk.NECK], like))

    def pushes(self, estimate: PosedEstimate) -> Pushes:
        """The neck is pushed back as far as it has still to go. Only the lower spine feels it."""
        trunk = estimate.places(self.neck)[:, 0] - estimate.channels.pelvis.T
        short_m = (trunk[:, 0] + self.least * trunk.norm(dim=-1)).clamp(min=0)
        pushes = pad(-short_m[:, None, None], (0, 2))
        return Pushes(short_m.square(), BodyPushes(self.neck, pushes, self.shares, pelvis_share=0.0))
