"""Fingers: relaxed when free, and closed until they meet the object when holding it."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..core.holds import Grasp
from ..core.schedule import Schedule
from ..geometry.shape import Shape
from ..geometry.transforms import Y, about, ease, rotate, smooth, unit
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
YIELDS = np.linspace(0, 1, 5)
"""The shares of the way to closed that are tried for a finger that meets the scene."""


def with_fingers(
    poses: Poses, schedule: Schedule, depths_of: Callable[[Poses], Float[Array, "frames hand finger"]] | None = None
) -> Poses:
    """All 52 joints: the hands open during the reach, close as they arrive, and do the reverse on letting go.

    A finger that `depths_of` finds in the scene bends out of it: towards its grip if it is reaching, else to a fist.
    """
    flexion, relaxed = np.tile(RELAXED, (len(poses), 2, 1, 1)), np.ones((len(poses), 2, 1, 1))
    closed = np.tile(TIGHTEST, (len(poses), 2, 1, 1))
    for span, handling in schedule.spans:
        first, last = handling.contact_frames
        frames = np.arange(len(handling))[:, None, None, None]
        inside = np.where(handling.grasp.used[:, None, None], np.minimum(frames - first, last - frames), -np.inf)
        relaxed[span] = 1 - ease((inside + 26) / 14)
        opened = OPEN + relaxed[span] * (RELAXED - OPEN)
        grip = _grip(poses.skeleton, handling.shape, handling.grasp)
        flexion[span] = opened + ease((inside + 6) / 8) * (grip - opened)
        closed[span] = grip + relaxed[span] * (TIGHTEST - grip)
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


def _grip(skeleton: sk.Skeleton, shape: Shape, grasp: Grasp) -> Float[Array, "hand finger joint"]:
    """Each joint closes until a bone beyond it touches the object."""
    flexion = np.tile(OPEN, (2, 1, 1))
    free = np.ones(flexion.shape, bool)
    for _ in range(CLOSING_STEPS):
        for joint in range(3):
            trial = flexion.copy()
            trial[..., joint] += (TIGHTEST - OPEN)[:, joint] / CLOSING_STEPS
            gaps = shape.tree.query(_finger_points(skeleton, grasp, trial)[:, :, joint:])[0]
            free[..., joint] &= gaps.min(axis=(2, 3)) > FINGER_RADIUS_M
            flexion = np.where(free[..., joint, None], trial, flexion)
    return flexion


def _finger_points(skeleton: sk.Skeleton, grasp: Grasp, flexion: Array) -> Float[Array, "hand finger joint 2 3"]:
    """The middle and the end of each finger bone, in the object's frame."""
    turns, bones = about(_axes(skeleton), flexion), _bones(skeleton)
    rotation = grasp.hand_rotations[:, None]
    position = grasp.wrists(skeleton)[:, None] + rotate(rotation, skeleton.offsets[sk.FINGER_JOINTS[..., 0]])
    points = []
    for joint in range(3):
        rotation = rotation @ turns[:, :, joint]
        bone = rotate(rotation, bones[:, :, joint])
        points.append(np.stack([position + 0.6 * bone, position + bone], axis=2))
        position = position + bone
    return np.stack(points, axis=2)
