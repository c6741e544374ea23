"""A run's tracks at another frame rate."""

from dataclasses import replace

import numpy as np

from ...body import skeleton as sk
from ...body.kinematics import forward_kinematics
from ...geometry.transforms import blend, from_quaternion, rigid, to_quaternion_track
from ..runs.stored import Tracks


def retimed(tracks: Tracks, fps: int | None) -> Tracks:
    """Frame k shows the time k / fps. The last frame is the run's own last, so it may come up to a frame late."""
    if fps is None or fps == tracks.fps:
        return tracks
    last, fps = len(tracks.joints) - 1, int(fps)
    moments = np.minimum(np.arange(-(-last * fps // tracks.fps) + 1) * tracks.fps / fps, last)
    before = np.minimum(moments.astype(int), last - 1)
    share = (moments - before)[:, None]

    def between(track: np.ndarray) -> np.ndarray:
        return track[before] + share[..., None] * (track[before + 1] - track[before])

    def turned(track: np.ndarray) -> np.ndarray:
        return blend(track[before], track[before + 1], share) if track.size else track[before]

    rotations = turned(from_quaternion(tracks.rotations))
    joints = forward_kinematics(between(tracks.joints)[:, sk.PELVIS], rotations, tracks.rest_offsets)[0]
    objects = rigid(turned(tracks.object_poses[..., :3, :3]), between(tracks.object_poses[..., :3, 3]))
    labels = ("hand_contact", "foot_contact", "step", "phase", "held_object")
    nearest = {name: getattr(tracks, name)[np.rint(moments).astype(int)] for name in labels}
    return replace(
        tracks, fps=fps, joints=joints, rotations=to_quaternion_track(rotations), object_poses=objects, **nearest
    )
