"""Where the head turns in a demonstration: to the object, then along the way, and over a shoulder when backing."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.phases import Phase
from ..core.timeline import Timeline
from ..geometry.transforms import X, Y, about, ease, smooth, to_stance, turn_xy
from .held_span import held_spans
from .manner import Manner

AHEAD_FRAMES = 25
"""The head turns to where the body will be this much later."""
NOTICE_FRAMES = 100
FARTHEST_TURN = 1.15
GLANCE_FRAMES, BETWEEN_GLANCES_FRAMES = (28, 45), (35, 80)
TURN_SHARES = {sk.SPINE[-1]: 0.12, sk.NECK: 0.4, sk.HEAD: 0.48}


def turn_head(poses: Poses, timeline: Timeline, manner: Manner, rng: np.random.Generator) -> Poses:
    stance = timeline.root
    yaw, bow = _along_the_way(stance, rng), np.full(len(timeline), manner.nod)
    for span, handling in held_spans(timeline):
        (first, last), frames = handling.contact_frames, np.arange(len(handling))
        moving = np.flatnonzero(handling.phase == Phase.MOVE)
        taking = (frames > max(first - NOTICE_FRAMES, 12)) & (frames < moving[0] - 5)
        grip = handling.object[:, :3] + turn_xy(handling.grasp.palms.mean(axis=0), handling.object[:, 3])
        sight = to_stance(handling.person, grip) - to_stance(handling.person, poses.joints[span, sk.HEAD])
        bearing = np.arctan2(sight[:, 1], np.abs(sight[:, 0]) + 0.2)
        in_view = np.arctan2(np.abs(sight[:, 1]), sight[:, 0] + 0.3) < 1.7
        attention = smooth((taking & in_view) | ((frames > moving[-1] - 22) & (frames < last + 20)), 6.0)
        dip = 0.62 * np.arctan2(-sight[:, 2], np.linalg.norm(sight[:, :2], axis=1)) + 0.1
        yaw[span] += attention * (0.85 * bearing - yaw[span])
        bow[span] += attention * (dip - bow[span])

    chest = turn_xy(poses.global_rotations[:, sk.SPINE[-1], :, 1], -stance[:, 2])
    stoop = np.arctan2(chest[:, 0], chest[:, 2])
    nod = smooth((bow - 0.85 * stoop).clip(-0.6, 0.5), 3.0)
    yaw = smooth(yaw.clip(-FARTHEST_TURN, FARTHEST_TURN) * (1 - 0.4 * stoop.clip(0, 1.2)), 3.5)
    rotations = poses.rotations.copy()
    for joint, share in TURN_SHARES.items():
        rotations[:, joint] = rotations[:, joint] @ about(Y, share * yaw)
    rotations[:, [sk.NECK, sk.HEAD]] = rotations[:, [sk.NECK, sk.HEAD]] @ about(X, nod[:, None] / 2)
    return replace(poses, rotations=rotations)


def _along_the_way(stance: Float[Array, "frames 3"], rng: np.random.Generator) -> Float[Array, "frames"]:
    later = stance[np.minimum(np.arange(len(stance)) + AHEAD_FRAMES, len(stance) - 1)]
    ahead, left = to_stance(stance, later[:, :2]).T
    yaw = 0.4 * (later[:, 2] - stance[:, 2]) + 0.8 * np.arctan2(left, np.abs(ahead) + 0.35)
    backing, frame = ease((-ahead - 0.12) / 0.15), 0
    while len(starts := np.flatnonzero(backing[frame:] > 0.9)):
        start = frame + starts[0] + rng.integers(12)
        glance = slice(start, start + rng.integers(*GLANCE_FRAMES))
        side = np.sign(left[glance].sum() + rng.normal(0, 0.5))
        yaw[glance] += backing[glance] * (side * FARTHEST_TURN - yaw[glance])
        frame = glance.stop + rng.integers(*BETWEEN_GLANCES_FRAMES)
    return yaw
