"""A held object's track in a demonstration: the planned one, swaying with the chest and tilting as its hold says."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.grasps import UPRIGHT_WITHIN_M, tilt_pivot
from ..core.phases import Phase
from ..geometry.transforms import X, Y, Z, about, ease, rigid, rotate, smooth, to_stance, transform, turn_xy
from .held_span import HeldSpan
from .manner import Manner

SWING_M = 0.02
"""Swinging takes no part of an object farther than about this: the planner leaves no more room."""
GRAVITY_M_S2 = 9.8


def object_track(handling: HeldSpan, walking: Poses, manner: Manner) -> Float[Array, "frames 4 4"]:
    hold, grasp, heading, planned = handling.hold, handling.grasp, handling.person[:, 2], handling.object_poses
    points = grasp.as_faced(handling.shape.points)
    pivot = tilt_pivot(hold, points, grasp.as_faced(grasp.palms))
    chest = to_stance(handling.person, walking.joints[:, sk.SPINE[-1]])
    sway, free = smooth(chest, 1.5) - smooth(chest, 15.0), _freedom(handling)
    if hold.lifts:  # it hangs from the hands, so it lags behind them
        sway *= 0.7
        push = np.gradient(np.gradient(smooth(handling.object[:, :2], 4.0), axis=0), axis=0) * sk.FPS**2
        swing = turn_xy(push, -heading) / GRAVITY_M_S2 * [-0.6, -0.6] + sway[:, :2] * [1.2, -1.5]
        most = SWING_M / np.linalg.norm(points - pivot, axis=1).max()
        pitch, roll = most * np.tanh(swing.T / most)
        pitch += manner.tilt * grasp.tilt
    else:
        sway *= [0.4, 0.3, 0]
        lean = 1 if hold.gait.backs_up else -0.8  # a push tips it away
        pitch, roll = lean * manner.tilt * grasp.tilt * (1 - (20 * sway[:, 0]).clip(-0.1, 0.2)), np.zeros(len(free))

    facing, pivots = about(Z, heading), turn_xy(pivot, heading)
    tilt = facing @ about(Y, -free * pitch) @ about(X, free * roll) @ facing.mT
    shift = turn_xy(free[:, None] * sway, heading) + pivots - rotate(tilt, pivots)
    poses = rigid(tilt @ planned[:, :3, :3], planned[:, :3, 3] + shift)
    if not hold.lifts:
        poses[:, 2, 3] += handling.shape.lowest(planned) - handling.shape.lowest(poses)
    return poses


def _freedom(handling: HeldSpan) -> Float[Array, "frames"]:
    """From 0 where the object rests, among whatever stands round it, to 1 in the open."""
    (first, last), frames = handling.contact_frames, np.arange(len(handling))
    spread = transform(handling.object_poses, handling.shape.sample(20))
    from_rest = np.minimum(*(np.linalg.norm(spread - spread[end], axis=2).mean(axis=1) for end in (first, last)))
    under_way = handling.hold.lifts | (handling.phase == Phase.MOVE)
    clear = smooth(under_way * ease((from_rest - 0.03) / UPRIGHT_WITHIN_M), 5.0)
    return clear * ease(np.minimum(frames - first, last - frames) / 16)
