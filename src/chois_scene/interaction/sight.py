"""What the gaze term needs: the model has no condition for the head, so guidance turns it inside sampling."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from ..body import skeleton as sk
from ..core.constraints import Gaze
from ..core.timeline import Timeline
from ..geometry.transforms import ease, to_stance
from .features import Features, Planned
from .rig import Rig

TURN_FRAMES = 24
"""The head comes round over this long before a gaze, and may go back as slowly after it."""
FREE_RAD = 0.05
"""Within this the head is left to stir as it will."""
SHARES = {sk.SPINE[1]: 0.25, sk.SPINE[2]: 0.4, sk.NECK: 0.8, sk.HEAD: 1.0}
"""How readily each joint gives way."""


@dataclass(frozen=True)
class Sight:
    points: Float[Tensor, "frames 3"]
    """In the frames of the planned stances."""
    slack: Float[Tensor, "frames"]
    """The share of the head's own angle from the point that it may keep."""
    shares: Float[Tensor, "22 1 1"]

    @classmethod
    def of(cls, timeline: Timeline, window: slice, like: Tensor) -> "Sight | None":
        frames, planned = np.arange(len(timeline))[window], Planned.of(timeline, window)
        points, attention = np.zeros((len(frames), 3)), np.zeros(len(frames))
        for gaze in timeline.constraints(Gaze):
            own = ease(1 - np.abs(frames - frames.clip(gaze.frames[0], gaze.frames[-1])) / TURN_FRAMES)
            points += (own / (attention + own).clip(1e-9))[:, None] * (gaze.point - points)
            attention += own
        if not attention.any():
            return None
        shares = np.array([SHARES.get(joint, 0.0) for joint in range(sk.BODY_JOINTS)])[:, None, None]
        parts = to_stance(planned.stances, points - planned.ground), 1 - attention.clip(0, 1), shares
        return cls(*map(like.new_tensor, parts))

    def error(self, features: Features, rig: Rig) -> Float[Tensor, "frames"]:
        """The square of the angle that the head has still to turn. Only the upper spine and the neck feel it."""
        rotations = torch.lerp(features.rotations.detach(), features.rotations, self.shares)
        bones = rig.bones(replace(features, pelvis=features.pelvis.detach(), rotations=rotations))
        head, wanted = (
            bones[..., 4 * sk.HEAD + 2],
            normalize(self.points - bones[..., 4 * sk.HEAD + 3].detach(), dim=-1),
        )
        # Reckoned from straight ahead of the pelvis, so that applying the term again turns the head no farther.
        ahead = normalize(bones[..., 2].detach() * wanted.new_tensor([1.0, 1.0, 0.0]), dim=-1)
        free = FREE_RAD + self.slack * _angle(ahead, wanted) + torch.pi * self.slack**8
        return (_angle(head, wanted) - free).clamp(min=0).square()


def _angle(one: Float[Tensor, "frames 3"], other: Float[Tensor, "frames 3"]) -> Float[Tensor, "frames"]:
    return (one * other).sum(dim=-1).clamp(-0.9999, 0.9999).acos()
