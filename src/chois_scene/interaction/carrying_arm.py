"""What the off-hand term needs: the arm that has a second thing in hand stays up, and gives way as the body bends."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import skeleton as sk
from ..core.off_hand import OffHandPath, gains, given_way, usual_shoulders_m
from ..core.timeline import Timeline
from ..geometry.transforms import Z, to_stance
from .features import Features, Planned
from .rig import Rig

FREE_M = 0.02
"""Within this of its place, the wrist is left to stir as it will."""


@dataclass(frozen=True)
class CarryingArm:
    """Of one window, in the frames of the planned stances."""

    side: int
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
        return cls(side, *map(like.new_tensor, (wrists, shoulders, gains(side), joints)))

    def error(self, features: Features, rig: Rig) -> Float[Tensor, "frames"]:
        """The square of the way that the wrist has still to go."""
        rotations = torch.lerp(features.rotations.detach(), features.rotations, self.joints)
        joints = rig.bones(replace(features, pelvis=features.pelvis.detach(), rotations=rotations))[..., 3::4]
        shoulders = (joints[..., sk.SHOULDERS[0]] + joints[..., sk.SHOULDERS[1]]).detach() / 2
        wanted = self.wrists + given_way(shoulders - self.shoulders, self.gains)
        return ((joints[..., sk.WRISTS[self.side]] - wanted).norm(dim=-1) - FREE_M).clamp(min=0).square()
