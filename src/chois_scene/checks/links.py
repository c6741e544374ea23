"""Measures of a door or a drawer that is worked: the hand keeps to its handle, and the link to its joint."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.motion import Motion
from ..core.timeline import Timeline
from ..geometry.transforms import lengths, transform, upright
from ..scenes.links import blocked_frames, joint_of
from ..scenes.scene import Instance, Scene


def link_measures(motion: Motion, timeline: Timeline, scene: Scene, name: str) -> dict[str, float]:
    """Against the timeline's own contact. `scene` is as the step finds it."""
    scene = scene.carrying(timeline.off_hand.entity.name) if timeline.off_hand else scene
    (contact,) = (one for one in timeline.contacts if one.target == name)
    frames = slice(max(contact.first, 0), contact.last + 1)
    palms = _in_link(motion.tracks[name][frames], motion.poses.palms[frames, contact.effector])
    return _measures(motion.tracks[name], palms - contact.position, scene, scene[name])


def stored_link_measures(motion: Motion, scene: Scene, link: Instance) -> dict[str, float]:
    """With no timeline, a palm's place on the handle is where it mostly is while its contact lasts."""
    track, slips = motion.tracks[link.name], [np.zeros((1, 3))]
    for hand in np.flatnonzero(motion.hand_contact.any(axis=0)):
        frames = motion.hand_contact[:, hand]
        palms = _in_link(track[frames], motion.poses.palms[frames, hand])
        slips.append(palms - np.median(palms, axis=0))
    return _measures(track, np.concatenate(slips), scene, link)


def _in_link(track: Float[Array, "n 4 4"], points: Float[Array, "n 3"]) -> Float[Array, "n 3"]:
    return transform(np.linalg.inv(track), points[:, None])[:, 0]


def _measures(track: Array, slips: Float[Array, "n 3"], scene: Scene, link: Instance) -> dict[str, float]:
    joint, points = joint_of(link), link.shape.sample(30)
    poses = np.column_stack([track[:, :3, 3], np.arctan2(track[:, 1, 0], track[:, 0, 0])])
    allowed = joint.poses(link.pose, np.array([joint.change(link.pose, pose) for pose in poses]))
    moves = np.append(True, np.diff(track, axis=0).any(axis=(1, 2)))
    return {
        "handle_slip_cm": 100 * float(lengths(slips).max()),
        "off_joint_cm": 100 * float(lengths(transform(track, points) - transform(upright(allowed), points)).max()),
        "object_scene_frames": float(blocked_frames(scene, link, track[moves]).sum()) if moves[1:].any() else 0.0,
    }
