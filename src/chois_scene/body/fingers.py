"""Fingers: relaxed when free, and closed until they meet the object when holding it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..geometry.shape import Shape
from ..geometry.transforms import Y, about, ease, rotate, smooth, transform, unit
from . import skeleton as sk
from .kinematics import Poses

RELAXED = np.array([[0.2, 0.45, 0.25], [0.28, 0.55, 0.3], [0.42, 0.6, 0.3], [0.35, 0.6, 0.3], [0.0, 0.1, 0.15]])
"""Flexion in radians, by finger and joint."""
THUMB_IN = 0.4
"""A relaxed thumb lies this much nearer to the index finger than an open one."""
OPEN = np.array([[0.0, 0.05, 0.05]] * 4 + [[-0.35, 0.0, 0.0]])
TIGHTEST = np.array([[1.2, 1.5, 0.9]] * 4 + [[0.6, 0.5, 0.7]])
FINGER_RADIUS_M = 0.011
CLOSING_STEPS = 20
OPENS_FRAMES = 26
"""A hand begins to open this long before its grip."""
YIELDS = np.linspace(0, 1, 5)
"""The shares of the way to closed that are tried for a finger that meets the scene."""


@dataclass(frozen=True)
class Grip:
    """One hand, closed from its first frame to its last."""

    side: int
    first: int
    last: int
    flexions: Float[Array, "stages finger joint"]
    """At even steps along its slide, or just one if the hand stays where it took hold."""
    slid: Callable[[Int[Array, "n"]], Float[Array, "n"]] = np.zeros_like
    """The share of the slide that it has gone by each frame."""

    def flexion(self, frames: Int[Array, "n"]) -> Float[Array, "n finger joint"]:
        stages = np.arange(len(self.flexions))
        weights = (1 - np.abs(self.slid(frames)[:, None] * stages[-1] - stages)).clip(0)
        return np.tensordot(weights, self.flexions, 1)


def with_fingers(
    poses: Poses, grips: Iterable[Grip], depths_of: Callable[[Poses], Float[Array, "frames hand finger"]] | None = None
) -> Poses:
    """All 52 joints: a hand opens before a grip, closes as it arrives, and does the reverse on letting go.

    A finger that `depths_of` finds in the scene bends out of it: towards its grip if it is reaching, else to a fist.
    """
    flexion, relaxed = np.tile(RELAXED, (len(poses), 2, 1, 1)), np.ones((len(poses), 2, 1, 1))
    closed = np.tile(TIGHTEST, (len(poses), 2, 1, 1))
    for grip in grips:
        frames = np.arange(max(grip.first - OPENS_FRAMES, 0), min(grip.last + OPENS_FRAMES, len(poses)))
        hand, inside = (frames, grip.side), np.minimum(frames - grip.first, grip.last - frames)[:, None, None]
        relaxed[hand] = 1 - ease((inside + OPENS_FRAMES) / 14)
        opened, gripping = OPEN + relaxed[hand] * (RELAXED - OPEN), grip.flexion(frames)
        flexion[hand] = opened + ease((inside + 6) / 8) * (gripping - opened)
        closed[hand] = gripping + relaxed[hand] * (TIGHTEST - gripping)
    posed = _posed(poses, flexion, relaxed)
    if depths_of is None or not (depths := depths_of(posed)).any():
        return posed
    frames = np.flatnonzero(depths.any(axis=(1, 2)))
    bent = (flexion[frames] + share * (closed - flexion)[frames] for share in YIELDS[1:])
    tried = [depths[frames], *(depths_of(_posed(poses[frames], one, relaxed[frames])) for one in bent)]
    share = np.zeros_like(depths)
    share[frames] = YIELDS[np.argmin(tried, axis=0)]
    share = smooth(maximum_filter1d(share, 9, axis=0), 2.0)
    return _posed(poses, flexion + share[..., None] * (closed - flexion), relaxed)


def finger_ends(poses: Poses) -> Float[Array, "frames hand finger 3 3"]:
    """The far end of each finger bone."""
    turns = poses.global_rotations[:, sk.FINGER_JOINTS]
    return poses.joints[:, sk.FINGER_JOINTS] + rotate(turns, _bones(poses.skeleton))


def _posed(poses: Poses, flexion: Float[Array, "frames hand finger joint"], relaxed: Array) -> Poses:
    fingers = about(_axes(poses.skeleton), flexion)
    fingers[:, :, -1, 0] = about(Y, THUMB_IN * sk.OUTWARD * relaxed[..., 0, 0]) @ fingers[:, :, -1, 0]
    fingers = fingers.reshape(len(poses), -1, 3, 3)
    return Poses(poses.skeleton, poses.pelvis, np.concatenate([poses.rotations[:, : sk.BODY_JOINTS], fingers], axis=1))


def _bones(skeleton: sk.Skeleton) -> Float[Array, "hand finger joint 3"]:
    """From each finger joint to the next. The last bone is taken to continue the one before it."""
    return skeleton.offsets[sk.FINGER_JOINTS[..., [1, 2, 2]]]


def _axes(skeleton: sk.Skeleton) -> Float[Array, "hand finger joint 3"]:
    return unit(np.cross(_bones(skeleton), -Y))


def closed_on(
    shape: Shape, skeleton: sk.Skeleton, side: int, shape_from_wrist: Float[Array, "4 4"]
) -> Float[Array, "finger joint"]:
    """Each joint closes until a bone beyond it touches the shape."""
    flexion, free = OPEN, np.ones(OPEN.shape, bool)
    axes, bones = _axes(skeleton)[side], _bones(skeleton)[side]
    knuckles = transform(shape_from_wrist, skeleton.offsets[sk.FINGER_JOINTS[side, :, 0]])
    for _ in range(CLOSING_STEPS):
        for joint in range(3):
            trial = flexion.copy()
            trial[:, joint] += (TIGHTEST - OPEN)[:, joint] / CLOSING_STEPS
            points = _finger_points(knuckles, shape_from_wrist[:3, :3], about(axes, trial), bones)
            free[:, joint] &= shape.cloud.distances(points[:, joint:]).min(axis=(1, 2)) > FINGER_RADIUS_M
            flexion = np.where(free[:, joint, None], trial, flexion)
    return flexion


def _finger_points(position: Array, rotation: Array, turns: Array, bones: Array) -> Float[Array, "finger joint 2 3"]:
    """The middle and the end of each finger bone, from the knuckles' positions and the wrist's rotation."""
    points = []
    for joint in range(3):
        rotation = rotation @ turns[:, joint]
        bone = rotate(rotation, bones[:, joint])
        points.append(np.stack([position + 0.6 * bone, position + bone], axis=1))
        position = position + bone
    return np.stack(points, axis=1)
