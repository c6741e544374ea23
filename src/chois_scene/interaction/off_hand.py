"""The clean-up's part for a thing in the off hand: it stays level, with the fingers closed on it."""

import numpy as np

from ..body import skeleton as sk
from ..body.fingers import Grip, pinched_on
from ..body.kinematics import Poses
from ..core.constraints import EffectorPose
from ..core.off_hand import OffHandPath
from ..core.timeline import Timeline
from ..geometry.transforms import smooth

SMOOTHING_FRAMES = 2.0


def off_hand_targets(poses: Poses, timeline: Timeline) -> list[EffectorPose]:
    """The wrist where it was sampled, turned so that the thing is level."""
    if not (path := OffHandPath.of(timeline)):
        return []
    wrists = path.wrists(poses.skeleton)
    wrists[:, :3, 3] += smooth(poses.joints[:, sk.WRISTS[path.held.side]] - wrists[:, :3, 3], SMOOTHING_FRAMES)
    return [EffectorPose(np.arange(len(poses)), path.contact.effector, wrists)]


def off_hand_grips(timeline: Timeline, skeleton: sk.Skeleton) -> list[Grip]:
    if not (path := OffHandPath.of(timeline)):
        return []
    contact = path.contact
    closed = pinched_on(path.held.entity.shape, skeleton, contact.effector, contact.target_from_wrist(skeleton), False)
    return [Grip(contact.effector, contact.first, contact.last, closed[None])]
