"""Where two carry a load, the other holds it too. So in guidance and in the clean-up, it is the body that gives way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from scipy.ndimage import maximum_filter1d
from torch import Tensor

from ..body import skeleton as sk
from ..body.footing import sink_to_reach
from ..body.ik import LEGS, solve_limbs
from ..body.kinematics import Poses
from ..core.constraints import EffectorPose
from ..core.timeline import Part, Timeline
from ..geometry.transforms import Z, ease, lengths, smooth, to_stance, transform, unit
from .features import Planned

FREE_M = 0.01
"""Within this of its place, a palm is left as it is."""
EASING_FRAMES = 16
"""The correction at the touch grows over this long before it, and that at the release fades as slowly."""
LONGEST_ARM, MOST_SHIFT_M, SHIFT_FRAMES = 0.99, 0.06, 3
"""An arm is stretched to this share of its length. The trunk goes at most so far for the rest, and so smoothly."""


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


def within_reach(poses: Poses, targets: Sequence[EffectorPose]) -> Poses:
    """With the trunk moved a little towards wrists' targets that are beyond the arms, over the same feet."""
    shifts, reach_m = np.zeros((len(targets), len(poses), 3)), LONGEST_ARM * poses.skeleton.arm_length_m
    for shift, one in zip(shifts, targets):
        spans = one.world_from_joint[:, :3, 3] - poses.joints[one.frames, sk.SHOULDERS[one.effector]]
        shift[one.frames] = unit(spans) * (lengths(spans) - reach_m).clip(0, MOST_SHIFT_M)[:, None]
    if not shifts.any():
        return poses
    needed_m = smooth(maximum_filter1d(lengths(shifts).max(axis=0), 4 * SHIFT_FRAMES + 1), SHIFT_FRAMES)
    moved = replace(poses, pelvis=poses.pelvis + needed_m[:, None] * unit(smooth(shifts.sum(axis=0), 4 * SHIFT_FRAMES)))
    ankles = poses.joints[:, sk.ANKLES]
    return solve_limbs(sink_to_reach(moved, ankles), LEGS, ankles, poses.global_rotations[:, sk.ANKLES])
