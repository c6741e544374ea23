"""The clean-up of a handling that had no planned grasp: the sampled contacts say when and where it is held."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import distance_transform_edt

from ..body import skeleton as sk
from ..body.fingers import with_fingers
from ..body.ik import ARMS, solve_limbs
from ..body.kinematics import Poses
from ..core.contacts import Contact
from ..core.grasps import grasp_of
from ..core.motion import Motion
from ..core.timeline import Timeline
from ..geometry.shape import Shape
from ..geometry.transforms import Z, about, blend, ease, orthonormalise, rigid, smooth, transform
from ..interaction.cleanup import OBJECT_SMOOTHING_FRAMES, SETTLING_FRAMES, grips_of, steady

MOST_PULL_M = 0.15
"""A hand that is said to touch is brought to the surface from no farther than this."""
REACH_FRAMES = 8
STANDS_WITHIN_DEG = 25.0
"""An object that is let go with less tilt than this comes to stand as it first stood."""


def settled(motion: Motion, shape: Shape, frames: Sequence[int], waypoints: Float[Array, "waypoints 3"]) -> Motion:
    """The object is still until it is touched, passes its waypoints, and is still again. Palms lie on it."""
    contact = steady(motion.hand_contact)
    object_poses = _on_course(motion.object_poses, np.any(contact, axis=1), frames, waypoints)
    poses = _onto_surface(motion.poses, motion.object_poses, object_poses, shape, contact)
    return replace(motion.with_object_poses(object_poses), poses=poses, hand_contact=contact)


def fingers_as_held(motion: Motion, timeline: Timeline) -> Motion:
    """With fingers that close for the grasp that was sampled, and not for the planned one."""
    contacts = list[Contact]()
    for handling in timeline.handlings:
        own, start = motion[handling.span], handling.span.start
        if len(held := np.flatnonzero(own.hand_contact.any(axis=1))):
            middle, (first, last) = held[len(held) // 2], held[[0, -1]].tolist()
            seen = own.poses[middle : middle + 1], own.object_poses[middle], own.hand_contact[middle]
            first, last = first - sk.FPS * (first == 0), last + sk.FPS * (last == len(own) - 1)
            contacts += grasp_of(*seen, handling.grasp.hold).contacts(handling.entity, start + first, start + last)
    grips = grips_of(contacts, timeline.entities, motion.poses.skeleton)
    return replace(motion, poses=with_fingers(motion.poses, grips))


def _on_course(
    sampled: Float[Array, "frames 4 4"], held: Bool[Array, "frames"], frames: Sequence[int], waypoints: Array
) -> Float[Array, "frames 4 4"]:
    every = np.arange(len(sampled))
    first, last = every[held][[0, -1]] if held.sum() > 1 else every[[0, -1]]
    rising, falling = (ease(gap / SETTLING_FRAMES) for gap in (every - first, last - every))
    falling = falling if last < every[-1] else np.ones(len(every))
    positions = smooth(sampled[:, :3, 3], OBJECT_SMOOTHING_FRAMES)
    turns = orthonormalise(smooth(sampled[:, :3, :3], OBJECT_SMOOTHING_FRAMES))
    ending = turns[last]
    if ending[2, 2] > np.cos(np.radians(STANDS_WITHIN_DEG)):
        ending = about(Z, np.arctan2(ending[1, 0] - ending[0, 1], ending[0, 0] + ending[1, 1]))
    turns = blend(ending, blend(sampled[0, :3, :3], turns, rising), falling)

    on_the_way = [k for k, frame in enumerate(frames) if first < frame < last]
    knots = [first, *(frames[k] for k in on_the_way), last]
    misses = waypoints[[0, *on_the_way, -1]] - positions[knots]
    misses[1:-1, 2] = 0
    positions = (positions + PchipInterpolator(knots, misses)(every.clip(first, last)))[every.clip(first, last)]
    return rigid(turns, positions)


def _onto_surface(poses: Poses, sampled: Array, object_poses: Array, shape: Shape, contact: Array) -> Poses:
    """A hand goes with the object's correction, and then to the nearest point of it."""
    own = transform(np.linalg.inv(sampled), poses.palms)
    gaps, nearest = shape.cloud.nearest(own)
    touching = contact & (gaps < MOST_PULL_M)
    shifts = transform(object_poses, shape.points[nearest]) - poses.palms
    for side in (0, 1):
        if touching[:, side].any():
            away, (frames,) = distance_transform_edt(~touching[:, side], return_indices=True)
            shifts[:, side] = shifts[frames, side] * ease(1 - away / REACH_FRAMES)[:, None]
    wrists = poses.joints[:, sk.WRISTS] + smooth(shifts, 1.0) * touching.any(axis=0)[:, None]
    return solve_limbs(poses, ARMS, wrists, poses.global_rotations[:, sk.WRISTS])
