"""Fingers: relaxed when free, and closed until they meet the object when holding it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d
from scipy.spatial import ConvexHull

from ..geometry.shape import Shape, thin
from ..geometry.transforms import X, Y, about, ease, rotate, smooth, transform, unit
from . import skeleton as sk
from .kinematics import Poses

RELAXED = np.array(
    [[0.2, 0.45, 0.25], [0.28, 0.55, 0.3], [0.42, 0.6, 0.3], [0.35, 0.6, 0.3], [0.0, 0.1, 0.15], [0.4, 0, 0]]
)
"""Flexion in radians, by finger and joint. A last row turns the thumb: towards the index finger, and under the palm."""
OPEN = np.array([[0.0, 0.05, 0.05]] * 4 + [[-0.35, 0.0, 0.0], [0.0, 0.0, 0.0]])
TIGHTEST = np.array([[1.2, 1.5, 0.9]] * 4 + [[0.6, 0.5, 0.7], [0.4, 0.0, 0.0]])
THUMB, FINGER_OF_ROW = 4, [0, 1, 2, 3, 4, 4]
FINGER_RADIUS_M = 0.011
CUP_RADIUS_M = 0.08
"""Thumb and fingers stay outside any vessel that is narrower."""
PAD_M = 0.009
DEPTH_COSTS, GAP_COSTS = np.array([2, 4, 8, 8, 8, 8]), np.array([0, 0, 0, 0.2, 0.2, 1])
"""For the middle and end of each bone of a digit, from its root, which is soft, to its tip."""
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
    posed = posed_with(poses, flexion)
    if depths_of is None or not (depths := depths_of(posed)).any():
        return posed
    frames = np.flatnonzero(depths.any(axis=(1, 2)))
    bent = (flexion[frames] + share * (closed - flexion)[frames] for share in YIELDS[1:])
    tried = [depths[frames], *(depths_of(posed_with(poses[frames], one)) for one in bent)]
    share = np.zeros_like(depths)
    share[frames] = YIELDS[np.argmin(tried, axis=0)]
    share = smooth(maximum_filter1d(share, 9, axis=0), 2.0)
    return posed_with(poses, flexion + share[..., FINGER_OF_ROW, None] * (closed - flexion))


def finger_ends(poses: Poses) -> Float[Array, "frames hand finger 3 3"]:
    """The far end of each finger bone."""
    turns = poses.global_rotations[:, sk.FINGER_JOINTS]
    return poses.joints[:, sk.FINGER_JOINTS] + rotate(turns, _bones(poses.skeleton))


def _turns(axes: Array, flexion: Float[Array, "... row joint"], outward: Array) -> Float[Array, "... finger joint 3 3"]:
    turns = about(axes, flexion[..., :-1, :])
    turned = about(X, flexion[..., -1, 1]) @ about(Y, outward * flexion[..., -1, 0])
    turns[..., THUMB, 0, :, :] = turned @ turns[..., THUMB, 0, :, :]
    return turns


def posed_with(poses: Poses, flexion: Float[Array, "frames hand row joint"]) -> Poses:
    fingers = _turns(_axes(poses.skeleton), flexion, sk.OUTWARD).reshape(len(poses), -1, 3, 3)
    return Poses(poses.skeleton, poses.pelvis, np.concatenate([poses.rotations[:, : sk.BODY_JOINTS], fingers], axis=1))


def _bones(skeleton: sk.Skeleton) -> Float[Array, "hand finger joint 3"]:
    """From each finger joint to the next. The last bone is taken to continue the one before it."""
    return skeleton.offsets[sk.FINGER_JOINTS[..., [1, 2, 2]]]


def _axes(skeleton: sk.Skeleton) -> Float[Array, "hand finger joint 3"]:
    return unit(np.cross(_bones(skeleton), -Y))


@dataclass(frozen=True)
class _Hand:
    """One hand at its place on a shape."""

    skeleton: sk.Skeleton
    side: int
    shape_from_wrist: Float[Array, "*batch 4 4"]

    @cached_property
    def _own_axes(self) -> Float[Array, "finger joint 3"]:
        return _axes(self.skeleton)[self.side]

    def points(self, flexion: Float[Array, "*batch row joint"]) -> Float[Array, "*batch finger joint 2 3"]:
        """The middle and the end of each finger bone."""
        turns = _turns(self._own_axes, flexion, sk.OUTWARD[self.side])
        position = transform(self.shape_from_wrist, self.skeleton.offsets[sk.FINGER_JOINTS[self.side, :, 0]])
        rotation, bones, points = self.shape_from_wrist[..., None, :3, :3], _bones(self.skeleton)[self.side], []
        for joint in range(3):
            rotation = rotation @ turns[..., joint, :, :]
            bone = rotate(rotation, bones[:, joint])
            points.append(np.stack([position + 0.6 * bone, position + bone], axis=-2))
            position = position + bone
        return np.stack(points, axis=-3)


def closed_on(
    shape: Shape, skeleton: sk.Skeleton, side: int, shape_from_wrist: Float[Array, "*batch 4 4"]
) -> Float[Array, "*batch row joint"]:
    """Each joint closes until a bone beyond it touches the shape."""
    batch, hand = shape_from_wrist.shape[:-2], _Hand(skeleton, side, shape_from_wrist)
    flexion, free = np.tile(OPEN, (*batch, 1, 1)), np.ones((*batch, 5, 3), bool)
    for _ in range(CLOSING_STEPS):
        for joint in range(3):
            if not free[..., joint].any():
                continue
            trial = flexion.copy()
            trial[..., :-1, joint] += free[..., joint] * (TIGHTEST - OPEN)[:-1, joint] / CLOSING_STEPS
            points = hand.points(trial)[..., joint:, :, :][free[..., joint]]
            free[free[..., joint], joint] = ~shape.cloud.touches(points, FINGER_RADIUS_M).any(axis=(1, 2))
            flexion[..., :-1, :] = np.where(free[..., joint, None], trial[..., :-1, :], flexion[..., :-1, :])
    return flexion


def pinched_on(
    shape: Shape, skeleton: sk.Skeleton, side: int, shape_from_wrist: Float[Array, "4 4"], resting: bool
) -> Float[Array, "row joint"]:
    """On a small thing: each finger touches it if it can, and the thumb opposes them. None goes under one `resting`."""
    hand, hull = _Hand(skeleton, side, shape_from_wrist), ConvexHull(thin(shape.points, 0.015), qhull_options="QJ")
    convex = shape.cloud.distances(hull.points[hull.simplices].mean(axis=1)).max() < FINGER_RADIUS_M
    faces, solid = hull.equations, convex or shape.radius_m < CUP_RADIUS_M

    def misfit_m(points: Float[Array, "*batch 6 3"]) -> Float[Array, "*batch"]:
        """How deep a digit is in the thing or its support, and how far its tip is from touching."""
        room = gaps = shape.cloud.distances(points)
        room = np.minimum(room, points[..., 2] + shape.rest_height_m + 0.002) if resting else room
        room = np.minimum(room, (points @ faces[:, :3].T + faces[:, 3]).max(axis=-1) + 0.003) if solid else room
        return (PAD_M - room).clip(0) @ DEPTH_COSTS + (gaps - PAD_M).clip(0, 0.04) @ GAP_COSTS

    knuckle, curl = np.mgrid[-0.1:1.3:12j, 0.05:1.5:12j].reshape(2, -1)
    trials = np.tile(OPEN, (len(curl), 1, 1))
    trials[:, :THUMB] = np.column_stack([knuckle, curl, 0.6 * curl])[:, None]
    points = hand.points(trials)[:, :THUMB].reshape(len(trials), THUMB, -1, 3)
    best = np.argmin(
        misfit_m(points) + (0.015 * np.abs(curl - knuckle - 0.2) + 0.004 * np.abs(knuckle - 0.7))[:, None], axis=0
    )
    pads = points[best[:2], [0, 1], 3:].reshape(-1, 3)
    pressing = unit(unit(shape.points[shape.cloud.nearest(pads)[1]] - pads).mean(axis=0))

    inward, under, base, curl = np.mgrid[-0.9:0.6:9j, -0.3:1.5:8j, -0.3:0.6:4j, 0:1:4j].reshape(4, -1)
    thumbs = np.tile(OPEN, (len(curl), 1, 1))
    thumbs[:, :THUMB] = trials[best, 0]
    thumbs[:, THUMB] = np.column_stack([base, 0.6 * curl, 0.8 * curl])
    thumbs[:, -1, :2] = np.column_stack([inward, under])
    thumb = hand.points(thumbs)[:, THUMB].reshape(len(thumbs), -1, 3)
    opposed = unit(shape.points[shape.cloud.nearest(thumb[:, -1])[1]] - thumb[:, -1]) @ pressing
    strain = np.abs(inward) + np.abs(under - 0.5) + np.abs(curl - 0.3)
    return thumbs[np.argmin(misfit_m(thumb) + 0.025 * opposed + 0.003 * strain)]
