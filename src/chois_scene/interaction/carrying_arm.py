"""What the off-hand term needs: the arm that has a second thing in hand stays up, and gives way as the body bends."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from torch import Tensor

from ..body import skeleton as sk
from ..core.off_hand import OffHandPath, gains, given_way, usual_shoulders_m
from ..core.timeline import Timeline
from ..geometry.transforms import Z, to_stance
from .estimate import BodyPushes, PosedEstimate, Pushes
from .features import Planned
from .rig import BodyPoints

FREE_M = 0.02
"""Within this of its place, the wrist is left to stir as it will."""


@dataclass(frozen=True)
class CarryingArm:
    """Of one window, in the frames of the planned stances."""

    wrist: BodyPoints
    wrists: Float[Tensor, "frames 3"]
    shoulders: Float[Tensor, "frames 3"]
    """Both for someone who does not bend."""
    gains: Float[Tensor, "3 3"]
    joints: Float[Tensor, "22 1 1"]
    """One for those that give way."""

    @classmethod
    def of(cls, timeline: Timeline, skeleton: sk.Skeleton, window: slice, like: Tensor) -> "CarryingArm | None":
        if not (path := OffHandPath.of(timeline)):
            return None
        planned, side = Planned.of(timeline, window), path.held.side
        wrists = to_stance(planned.stances, path.wrists(skeleton)[window, :3, 3] - planned.ground)
        shoulders = np.outer(usual_shoulders_m(timeline, path.held.handling.grasp.hold.size)[window], Z)
        joints = np.isin(np.arange(sk.BODY_JOINTS), [sk.SHOULDERS[side], sk.ELBOWS[side]])[:, None, None]
        return cls(
            BodyPoints.of([sk.WRISTS[side]], like), *map(like.new_tensor, (wrists, shoulders, gains(side), joints))
        )

    def pushes(self, estimate: PosedEstimate) -> Pushes:
        """The wrist is pushed as far as it has still to go."""
        shoulders = (estimate.bones[sk.SHOULDERS[0], 3] + estimate.bones[sk.SHOULDERS[1], 3]).T / 2
        wanted = self.wrists + given_way(shoulders - self.shoulders, self.gains)
        misses = wanted[:, None] - estimate.places(self.wrist)
        pushes = misses * (1 - FREE_M / misses.norm(dim=-1, keepdim=True).clamp(min=FREE_M))
        return Pushes(pushes.square().sum(dim=(1, 2)), BodyPushes(self.wrist, pushes, self.joints, pelvis_share=0.0))
