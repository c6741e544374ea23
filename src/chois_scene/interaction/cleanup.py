"""The last centimetres: a still object, planted feet, and hands on their grasp. It adds no movement of its own."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.fingers import with_fingers
from ..body.footing import plant_feet
from ..body.ik import ARMS, solve_limbs
from ..body.kinematics import Poses
from ..checks.measures import lowest_points
from ..core.motion import Motion
from ..core.schedule import Handling, Schedule
from ..geometry.transforms import blend, ease, from_rotvec, orthonormalise, rigid, smooth, to_rotvec, transform
from .clearance import Surroundings

BODY_SMOOTHING_FRAMES, OBJECT_SMOOTHING_FRAMES = 0.7, 1.8
SETTLING_FRAMES = 14
"""The object goes from its exact resting pose to the sampled one, and back, over this long."""
REACH_FRAMES = 22
"""A hand's correction grows over this long before contact, and fades as slowly after it."""


def clean_up(motion: Motion, schedule: Schedule, correct: bool = True, around: Surroundings | None = None) -> Motion:
    """Unless it is to `correct` the motion, this only adds the fingers, which the model does not pose."""
    if not correct:
        return replace(motion, poses=with_fingers(motion.poses, schedule))
    motion = with_planted_feet(motion)
    poses, object_poses = motion.poses, schedule.object_poses
    for span, handling in schedule.spans:
        object_poses[span] = _settled(motion.object_poses[span], handling)
        poses = poses.with_frames(span, _onto_grasp(poses[span], object_poses[span], handling))
    poses = with_fingers(poses, schedule, around.finger_depths if around else None)
    return Motion(poses, object_poses, schedule.hand_contact, motion.foot_contact, motion.phase)


def with_planted_feet(motion: Motion) -> Motion:
    feet = steady(motion.foot_contact)
    return replace(motion, poses=plant_feet(_smoothed(motion.poses), feet), foot_contact=feet)


def eased_from(earlier: Motion, motion: Motion) -> Motion:
    """A motion that begins as `earlier`, another clean-up of its first frames, and becomes itself over their length."""
    start, share = slice(0, len(earlier)), ease(np.linspace(-0.1, 1.1, len(earlier)))[:, None]
    between = earlier.poses.towards(motion.poses[start], share)
    return replace(motion, poses=motion.poses.with_frames(start, between))


def _smoothed(poses: Poses) -> Poses:
    pelvis, rotations = (smooth(track, BODY_SMOOTHING_FRAMES) for track in (poses.pelvis, poses.rotations))
    return replace(poses, pelvis=pelvis, rotations=orthonormalise(rotations))


def steady(contact: Bool[Array, "frames 2"]) -> Bool[Array, "frames 2"]:
    """Contacts without the flickers of a frame or two."""
    return smooth(contact, 1.5) > 0.5


def _settled(sampled: Float[Array, "frames 4 4"], handling: Handling) -> Float[Array, "frames 4 4"]:
    """Exactly still outside contact. An object that slides keeps its lowest point on the floor."""
    planned, shape = handling.object_poses, handling.shape
    first, last = handling.contact_frames
    frames = np.arange(len(handling))
    free = ease(np.minimum(frames - first, last - frames) / SETTLING_FRAMES)
    shift = smooth((sampled - planned)[:, :3, 3], OBJECT_SMOOTHING_FRAMES)
    tilt = orthonormalise(smooth(sampled[:, :3, :3] @ planned[:, :3, :3].mT, OBJECT_SMOOTHING_FRAMES))
    poses = rigid(blend(np.eye(3), tilt, free) @ planned[:, :3, :3], planned[:, :3, 3] + free[:, None] * shift)
    if not handling.hold.lifts:
        poses[:, 2, 3] += lowest_points(planned, shape) - lowest_points(poses, shape)
    return poses


def _onto_grasp(poses: Poses, object_poses: Float[Array, "frames 4 4"], handling: Handling) -> Poses:
    frames = np.arange(len(handling))
    nearest = frames.clip(*handling.contact_frames)
    share = ease(1 - np.abs(frames - nearest) / REACH_FRAMES)[:, None, None] * handling.grasp.used[:, None]
    wrists, hands = poses.joints[:, sk.WRISTS], poses.global_rotations[:, sk.WRISTS]
    shift = transform(object_poses, handling.grasp.wrists(poses.skeleton)) - wrists
    turn = to_rotvec(object_poses[:, None, :3, :3] @ handling.grasp.hand_rotations @ hands.mT)
    return solve_limbs(poses, ARMS, wrists + share * shift[nearest], from_rotvec(share * turn[nearest]) @ hands)
