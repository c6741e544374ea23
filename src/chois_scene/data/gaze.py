"""Where the head turns in a demonstration: to the object, then along the way, and over a shoulder when backing."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.timeline import Timeline
from ..geometry.transforms import X, Y, about, ease, smooth, to_stance, turn_xy
from .held_span import held_spans
from .manner import Manner
from .takes import stoop_m

AHEAD_FRAMES = 25
"""The head turns to where the body will be this much later."""
NOTICE_FRAMES = 100
STEERING_SHARE = 0.7
"""Of their attention, someone who pushes keeps this much on the object."""
FARTHEST_TURN = 0.95
GLANCE_FRAMES, BETWEEN_GLANCES_FRAMES = (28, 45), (50, 110)
HEAD_UP, FARTHEST_BACK = 0.12, 0.4
"""In a deep bend the head is held back from the object. Captured lifters tip it back about 0.45 in all."""
TURN_SHARES = {sk.NECK: 0.4, sk.HEAD: 0.48}


def turn_head(poses: Poses, captured: Poses, timeline: Timeline, manner: Manner, rng: np.random.Generator) -> Poses:
    """Where the `captured` person bends to something, their own head already looks at it."""
    stance = timeline.root
    yaw, bow = _along_the_way(stance, rng), np.full(len(timeline), manner.nod)
    for span, handling in held_spans(timeline):
        events, frames = handling.events, np.arange(len(handling))
        taking = (frames > max(events.touch - NOTICE_FRAMES, 12)) & (frames < events.lift_off + 10)
        placing = (frames > events.lower - 18) & (frames < events.release + 12) & (events.release < events.end)
        sight = to_stance(handling.person, handling.grip()) - to_stance(handling.person, poses.joints[span, sk.HEAD])
        bearing = np.arctan2(sight[:, 1], np.abs(sight[:, 0]) + 0.2)
        in_view = np.arctan2(np.abs(sight[:, 1]), sight[:, 0] + 0.3) < 1.7
        steering = STEERING_SHARE * (handling.hold.name == "push") * (handling.engaged == 1)
        attention = smooth(np.maximum((taking & in_view) | placing, steering), 6.0)
        dip = 0.45 * np.arctan2(-sight[:, 2], np.linalg.norm(sight[:, :2], axis=1)) + 0.1
        yaw[span] += attention * (0.85 * bearing - yaw[span])
        bow[span] += attention * (dip - bow[span])

    chest = turn_xy(poses.global_rotations[:, sk.SPINE[-1], :, 1], -stance[:, 2])
    stoop = np.arctan2(chest[:, 0], chest[:, 2])
    nod = -HEAD_UP * ease((stoop_m(poses) - 0.4) / 0.3) + smooth(
        (bow - 0.85 * stoop).clip(-FARTHEST_BACK, 0.5) * ease((0.3 - stoop_m(captured)) / 0.2), 3.0
    )
    yaw = smooth(yaw.clip(-FARTHEST_TURN, FARTHEST_TURN) * (1 - 0.4 * stoop.clip(0, 1.2)), 3.5)
    rotations = poses.rotations.copy()
    for joint, share in TURN_SHARES.items():
        rotations[:, joint] = rotations[:, joint] @ about(Y, share * yaw)
    rotations[:, [sk.NECK, sk.HEAD]] = rotations[:, [sk.NECK, sk.HEAD]] @ about(X, nod[:, None] / 2)
    return replace(poses, rotations=rotations)


def _along_the_way(stance: Float[Array, "frames 3"], rng: np.random.Generator) -> Float[Array, "frames"]:
    later = stance[np.minimum(np.arange(len(stance)) + AHEAD_FRAMES, len(stance) - 1)]
    ahead, left = to_stance(stance, later[:, :2]).T
    yaw = 0.12 * (later[:, 2] - stance[:, 2]) + 0.45 * np.arctan2(left, np.abs(ahead) + 0.35)
    backing, frame = ease((-ahead - 0.12) / 0.15), 0
    while len(starts := np.flatnonzero(backing[frame:] > 0.9)):
        start = frame + starts[0] + rng.integers(60)
        glance = slice(start, start + rng.integers(*GLANCE_FRAMES))
        side = np.sign(left[glance].sum() + rng.normal(0, 0.5))
        yaw[glance] += backing[glance] * (side * FARTHEST_TURN - yaw[glance])
        frame = glance.stop + rng.integers(*BETWEEN_GLANCES_FRAMES)
    return yaw
