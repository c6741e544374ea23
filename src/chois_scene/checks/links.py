"""Measures of a door or a drawer that is worked: the hand keeps to its handle, and the link to its joint."""

import numpy as np

from ..core.motion import Motion
from ..core.timeline import Timeline
from ..geometry.transforms import lengths, transform, upright
from ..scenes.links import blocked_frames
from ..scenes.scene import Scene


def link_measures(motion: Motion, timeline: Timeline, scene: Scene, name: str) -> dict[str, float]:
    blocked = blocked_frames(scene, scene[name], motion.tracks[name][timeline.jointed[name].frames])
    return {
        "handle_slip_cm": 100 * handle_slip_m(motion, timeline, name),
        "off_joint_cm": 100 * off_joint_m(motion, timeline, name),
        "object_scene_frames": blocked.sum(),
    }


def handle_slip_m(motion: Motion, timeline: Timeline, name: str) -> float:
    """The farthest that a palm is from its place on the handle, as that moves, in any frame of its contact."""
    slips = [0.0]
    for contact in (one for one in timeline.contacts if one.target == name):
        frames = slice(max(contact.first, 0), contact.last + 1)
        place = transform(motion.tracks[name][frames], contact.position[None])[:, 0]
        slips.append(float(lengths(motion.poses.palms[frames, contact.effector] - place).max()))
    return max(slips)


def off_joint_m(motion: Motion, timeline: Timeline, name: str) -> float:
    """The farthest that a point of the link is from where its joint would have it."""
    path, track, points = timeline.jointed[name], motion.tracks[name], timeline.entities[name].shape.sample(30)
    poses = np.column_stack([track[:, :3, 3], np.arctan2(track[:, 1, 0], track[:, 0, 0])])
    allowed = path.joint.poses(path.poses[0], np.array([path.joint.change(path.poses[0], pose) for pose in poses]))
    return float(lengths(transform(track, points) - transform(upright(allowed), points)).max())
