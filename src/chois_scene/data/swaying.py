"""A held object's track, fitted to a capture: it follows the hands where they carry, and elsewhere the chest."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.balance import GRAVITY_M_S2
from ..core.grasps import UPRIGHT_WITHIN_M, tilt_pivot
from ..geometry.transforms import (
    X,
    Y,
    Z,
    about,
    ease,
    from_rotvec,
    rigid,
    rotate,
    smooth,
    to_stance,
    transform,
    turn_xy,
)
from .held_span import HeldSpan

SHIFT_M, SWING_M = 0.04, 0.035
"""Neither takes any part of an object much farther than this from its plan."""
DETAIL_FRAMES = 11.0
"""What the capture does more quickly than this is kept. What it does more slowly gives way to the plan."""
BEFORE_CHEST = np.array([0.0, -0.2, 0.25])
"""Where a load rides, in the chest's own axes."""


def object_track(handling: HeldSpan, captured: Poses, carrying: Float[Array, "frames"]) -> Float[Array, "frames 4 4"]:
    hold, grasp, heading, planned = handling.hold, handling.grasp, handling.person[:, 2], handling.object_poses
    points = grasp.as_faced(handling.shape.points)
    pivot = tilt_pivot(hold, points, grasp.as_faced(grasp.palms))
    sway, rock = _detail(handling, captured, carrying * hold.lifts * grasp.used.all())
    leaning = grasp.tilt * _leaning(handling)
    if hold.lifts:  # it hangs from the hands, so it lags behind them
        push = np.gradient(np.gradient(smooth(handling.object[:, :2], 4.0), axis=0), axis=0) * sk.FPS**2
        rock[:, :2] += turn_xy(push, -heading)[:, ::-1] / GRAVITY_M_S2 * [-0.6, 0.6]
        rock[:, 1] -= 1.5 * sway[:, 0] + 2.0 * sway[:, 2]
    else:  # a push tips it away, and the steps rock what is drawn along on its edge
        leaning *= 1 if hold.gait.backs_up else -0.8
        grip_m = max(grasp.palms[:, 2].mean() + handling.shape.rest_height_m, 0.3)
        rock = rock * [0.0, 0.0, 0.3] + np.outer((sway[:, 0] / grip_m).clip(-abs(leaning), abs(leaning)), 0.5 * Y)
        sway = sway * [1.0, 0.6, 0.0]
    free, most = freedom(handling)[:, None], SWING_M / np.linalg.norm(points - pivot, axis=1).max()
    sway, rock = free * SHIFT_M * np.tanh(sway / SHIFT_M), free * most * np.tanh(rock / most)

    facing, pivots = about(Z, heading), turn_xy(pivot, heading)
    tilt = facing @ about(Y, -leaning) @ from_rotvec(rock) @ facing.mT
    poses = rigid(tilt @ planned[:, :3, :3], planned[:, :3, 3] + turn_xy(sway, heading) + pivots - rotate(tilt, pivots))
    if not hold.lifts:
        poses[:, 2, 3] += handling.shape.lowest(planned) - handling.shape.lowest(poses)
    return poses


def _detail(handling: HeldSpan, captured: Poses, carrying: Array) -> tuple[Array, Array]:
    """The quick part of the load's shift and turn, in the person's axes."""
    stance, chest = handling.person, captured.global_rotations[:, sk.SPINE[-1]]
    on_chest = to_stance(stance, captured.joints[:, sk.SPINE[-1]] + chest @ BEFORE_CHEST)
    in_hands = to_stance(stance, captured.palms.mean(axis=1)) - to_stance(stance, handling.grip())
    palms, up = turn_xy(captured.palms, -stance[:, 2, None]), turn_xy(chest @ Y, -stance[:, 2])
    forearms = turn_xy((captured.palms - captured.joints[:, sk.ELBOWS]).mean(axis=1), -stance[:, 2])
    across, left = (palms[:, 0] - palms[:, 1]) / 0.4, turn_xy(chest @ X, -stance[:, 2])
    by_chest = np.column_stack([on_chest, left[:, 2], up[:, 0], -left[:, 0]])
    by_hands = np.column_stack([in_hands, across[:, 2], -forearms[:, 2] / 0.6, -across[:, 0]])
    by_chest, by_hands = (smooth(own, 0.8) - smooth(own, DETAIL_FRAMES) for own in (by_chest, by_hands))
    walking = smooth(handling.riding**3 if handling.hold.lifts else handling.riding, 3.0)  # a bend is no sway
    detail = (walking * (1 - carrying))[:, None] * by_chest + carrying[:, None] * by_hands
    return detail[:, :3], detail[:, 3:]


def _leaning(handling: HeldSpan) -> Float[Array, "frames"]:
    """The share of its tilt. It comes once the object is in the open, unless the person steps back to tip it."""
    grasp, events = handling.grasp, handling.events
    if not grasp.hold.lifts and grasp.transit[0] > grasp.stand_off[0] + 0.01:
        return handling.riding
    spread = transform(handling.object_poses, handling.shape.sample(20))
    rests = spread[[events.lift_off, events.set_down] if events.release < events.end else [events.lift_off]]
    from_rest = np.linalg.norm(spread - rests[:, None], axis=3).mean(axis=2).min(axis=0)
    return smooth(ease((from_rest - 0.03) / UPRIGHT_WITHIN_M) * handling.riding, 4.0) * freedom(handling)


def freedom(handling: HeldSpan, over_frames: int = 14) -> Float[Array, "frames"]:
    """From 0 where the object rests to 1 once it is under way."""
    events, frames = handling.events, np.arange(len(handling))
    until = events.set_down - frames if events.release < events.end else np.inf
    return ease(np.minimum(frames - events.lift_off, until) / over_frames)
