"""Where two carry a load, the other holds it too. So in guidance it is the body that gives way."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from torch import Tensor

from ..core.timeline import Part, Timeline
from ..geometry.transforms import Z, ease, to_stance, transform
from .features import Planned

FREE_M = 0.01
"""Within this of its place, a palm is left as it is."""
EASING_FRAMES = 16
"""The correction at the touch grows over this long before it, and that at the release fades as slowly."""


@dataclass(frozen=True)
class SharedLoad:
    """Of one window, in the frames of the planned stances."""

    places: Float[Tensor, "frames 2 3"]
    """Of the palms."""
    nearest: Tensor
    """For each frame, the nearest in which they hold it."""
    shares: Float[Tensor, "frames 1 1"]

    @classmethod
    def of(cls, timeline: Timeline, window: slice, like: Tensor) -> "SharedLoad | None":
        if timeline.part not in (Part.LEADS, Part.FOLLOWS):
            return None
        (handling,), planned, frames = (
            timeline.handlings,
            Planned.of(timeline, window),
            np.arange(len(timeline))[window],
        )
        places = transform(planned.tracks[handling.entity], handling.grasp.palms) - planned.ground[:, None]
        places -= handling.grasp.slide_m * handling.slid(frames)[:, None, None] * Z
        due = frames.clip(handling.contact.first, handling.contact.last)
        shares = ease(1 - np.abs(frames - due) / EASING_FRAMES) * np.isin(due, frames)
        return cls(
            like.new_tensor(to_stance(planned.stances[:, None], places)),
            like.new_tensor((due - frames[0]).clip(0, len(frames) - 1)).long(),
            like.new_tensor(shares[:, None, None]),
        )

    def pushes(self, palms: Float[Tensor, "frames 2 3"]) -> Float[Tensor, "frames 2 3"]:
        misses = (self.places - palms)[self.nearest]
        return self.shares * misses * (1 - FREE_M / misses.norm(dim=-1, keepdim=True).clamp(min=FREE_M))
