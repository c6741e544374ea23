"""What the gaze term needs: the model has no condition for the head, so guidance turns it inside sampling."""

from dataclasses import dataclass, field

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize, pad

from ..body import skeleton as sk
from ..core.constraints import Gaze
from ..core.timeline import Timeline
from ..geometry.transforms import Z, ease, to_stance
from .estimate import BodyPushes, PosedEstimate, Pushes
from .features import Planned
from .rig import BodyPoints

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
    pointers: BodyPoints = field(kw_only=True)
    """The head and the pelvis, each followed by the point that is 1 m ahead of it."""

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
        pointers = BodyPoints.of(np.repeat([sk.HEAD, sk.PELVIS], 2), like, np.outer([0, 1, 0, 1], Z))
        return cls(*map(like.new_tensor, parts), pointers=pointers)

    def pushes(self, estimate: PosedEstimate) -> Pushes:
        """The error is the square of the angle that the head has still to turn. Only spine and neck feel it."""
        head, before_head, pelvis, before_pelvis = estimate.places(self.pointers).unbind(dim=1)
        wanted = normalize(self.points - head, dim=-1)
        # Reckoned from straight ahead of the pelvis, so that applying the term again turns the head no farther.
        ahead = normalize(pad((before_pelvis - pelvis)[:, :2], (0, 1)), dim=-1)
        free = FREE_RAD + self.slack * _angle(ahead, wanted) + torch.pi * self.slack**8
        angle = _angle(before_head - head, wanted)
        excess = (angle - free).clamp(min=0)
        push = (excess / angle.sin())[:, None] * wanted
        couple = pad(torch.stack([-push, push], dim=1), (0, 0, 0, 2))
        return Pushes(excess.square(), BodyPushes(self.pointers, couple, self.shares, pelvis_share=0.0))


def _angle(one: Float[Tensor, "frames 3"], other: Float[Tensor, "frames 3"]) -> Float[Tensor, "frames"]:
    return (one * other).sum(dim=-1).clamp(-0.9999, 0.9999).acos()
