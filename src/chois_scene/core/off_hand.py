"""A small thing that stays in one hand while the other takes, holds or puts down something else.

The model samples one entity at a time. Of this one it is told only where the wrist is. The thing goes with that.
"""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..geometry.transforms import Y, Z, from_stance, rigid, smooth, to_stance, upright
from .contacts import OUTLASTS_FRAMES, Contact
from .motion import Motion
from .seating import seating_of, stages_of
from .timeline import OffHand, Timeline

GROUND_SMOOTHING_FRAMES = 8.0
Rows = TypeVar("Rows", bound=Any)
"""An array or a tensor."""
SHOULDERS_M = 1.37, 0.54
"""Their usual height: over the floor when standing, and over the seat when seated."""
FOLLOWS, OUT_PER_DROP, FREE_DROP_M = (0.6, 0.75), 0.3, 0.08
"""The hand goes with these shares of the shoulders' move ahead and aside, and outwards past the knee as they drop.

They can drop by the last before it does too.
"""


def gains(side: int) -> Float[Array, "3 3"]:
    return np.array([[*FOLLOWS, 0.0], sk.OUTWARD[side] * OUT_PER_DROP * Y, -Z])


def given_way(moved: Rows, gains: Rows) -> Rows:
    """How far the hand is from its carrying place, when the middle of the shoulders has `moved` from its usual one."""
    drop_m = (-moved[:, 2:]).clip(0)
    return moved * gains[0] + drop_m * gains[1] + ((drop_m**2 + FREE_DROP_M**2) ** 0.5 - FREE_DROP_M) * gains[2]


def usual_shoulders_m(timeline: Timeline, size: float) -> Float[Array, "frames"]:
    usual = np.full(len(timeline), size * SHOULDERS_M[0])
    if seating := seating_of(timeline):
        usual += seating.shares(stages_of(timeline))[0] * (seating.surface_m + size * SHOULDERS_M[1] - usual)
    return usual


@dataclass(frozen=True)
class OffHandPath:
    """Through a whole timeline."""

    held: OffHand
    timeline: Timeline

    @classmethod
    def of(cls, timeline: Timeline) -> "OffHandPath | None":
        return cls(timeline.off_hand, timeline) if timeline.off_hand else None

    @property
    def contact(self) -> Contact:
        return replace(self.held.handling.contact, first=-OUTLASTS_FRAMES, last=len(self.timeline) + OUTLASTS_FRAMES)

    @property
    def poses(self) -> Float[Array, "frames 4"]:
        """The thing's x, y, z and yaw, if the person does not bend."""
        grasp, root = self.held.handling.grasp, self.timeline.root
        places = np.tile(grasp.transit, (len(root), 1))
        if seating := seating_of(self.timeline):
            lap = seating.lap(grasp.transit, self.held.entity.shape.rest_height_m)
            places += np.outer(seating.shares(stages_of(self.timeline))[0], (lap - grasp.transit) * [1, 0, 1])
        places += np.outer(self._ground_m, Z)
        return np.column_stack([from_stance(root, places), root[:, 2] - grasp.heading])

    @property
    def _ground_m(self) -> Float[Array, "frames"]:
        return smooth(self.timeline.terrain.height(self.timeline.root), GROUND_SMOOTHING_FRAMES)

    def wrists(self, skeleton: sk.Skeleton) -> Float[Array, "frames 4 4"]:
        """Likewise, of the wrist."""
        return upright(self.poses) @ self.contact.target_from_wrist(skeleton)

    def wrists_for(self, poses: Poses) -> Float[Array, "frames 4 4"]:
        """Where the wrist belongs, for someone who bends as in these poses."""
        root, wrists = self.timeline.root, self.wrists(poses.skeleton)
        usual_m = usual_shoulders_m(self.timeline, self.held.handling.grasp.hold.size) + self._ground_m
        moved = to_stance(root, poses.joints[:, sk.SHOULDERS].mean(axis=1)) - np.outer(usual_m, Z)
        wrists[:, :3, 3] += from_stance(root * Z, given_way(moved, gains(self.held.side)))
        return wrists


def off_hand_motion(poses: Poses, held: OffHand) -> Motion:
    """Of that hand and its thing alone."""
    joint, touching = sk.WRISTS[held.side], np.tile(held.handling.grasp.used, (len(poses), 1))
    wrists = rigid(poses.global_rotations[:, joint], poses.joints[:, joint])
    track = wrists @ np.linalg.inv(held.handling.contact.target_from_wrist(poses.skeleton))
    return replace(Motion.of(poses, {held.entity.name: track}), hand_contact=touching)


def with_off_hand(motion: Motion, timeline: Timeline) -> Motion:
    """With the track and the contact of any thing in the off hand."""
    if not timeline.off_hand:
        return motion
    own = off_hand_motion(motion.poses, timeline.off_hand)
    return replace(motion, tracks={**motion.tracks, **own.tracks}, hand_contact=motion.hand_contact | own.hand_contact)
