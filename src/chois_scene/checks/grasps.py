"""Measures of how an object is held: whether the arms stay out of it, and whether the hands could bear it."""

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import uniform_filter1d

from ..body import skeleton as sk
from ..body.arms import arm_depths, arm_points
from ..body.kinematics import Poses
from ..core.grasps import Hold
from ..core.load_bearing import Burden, bearing
from ..core.motion import Motion
from ..core.timeline import Timeline
from ..geometry.shape import Shape
from ..geometry.transforms import X, transform, turn_xy

FRAMES_WEIGHED = 9
MOST_EFFORT = 10.0
"""Hands that bear nothing at all get this, so that means stay finite."""


def grasp_measures(motion: Motion, timeline: Timeline) -> list[dict[str, float]]:
    """For each moved entity, and for each hold on one whose mass is known."""
    found = [arms_in_object(motion.poses, motion.tracks[name], one.shape) for name, one in timeline.entities.items()]
    for handling in timeline.handlings:
        entity, (first, last) = timeline.entities[handling.entity], np.clip(handling.moving, 0, len(motion) - 1)
        if entity.mass_kg is not None and entity.name not in timeline.jointed:
            burden = Burden(entity.shape, entity.mass_kg, entity.kind, entity.centre)
            track, frames = motion.tracks[entity.name], np.arange(first, last + 1)
            found.append(grasp_effort(motion.poses, track, motion.hand_contact, frames, burden, handling.grasp.hold))
    return found


def arms_in_object(poses: Poses, track: Float[Array, "frames 4 4"], shape: Shape) -> dict[str, float]:
    """The depth of the deepest point of either arm, in the worst second."""
    joints = transform(np.linalg.inv(track), poses.joints[:, : sk.BODY_JOINTS])
    points = arm_points(joints[:, sk.SHOULDERS], joints[:, sk.ELBOWS], joints[:, sk.WRISTS])
    return {"arm_object_cm": 100 * uniform_filter1d(arm_depths(points, shape.coarse).max(axis=(1, 2)), sk.FPS).max()}


def grasp_effort(
    poses: Poses,
    track: Float[Array, "frames 4 4"],
    touching: Bool[Array, "frames 2"],
    frames: Int[Array, "n"],
    burden: Burden,
    hold: Hold,
) -> dict[str, float]:
    """The median over the `frames` in which a hand is touching. What slides goes the way that the hold is meant for."""
    frames = frames[touching[frames].any(axis=1)]
    if not len(frames):
        return {}
    frames, efforts = frames[np.linspace(0, len(frames) - 1, FRAMES_WEIGHED + 2).astype(int)[1:-1]], []
    poses = poses[frames]
    ways = turn_xy(np.tile(-X if hold.gait.backs_up else X, (len(frames), 1)), poses.stances[:, 2])
    hands = poses.global_rotations[:, sk.WRISTS]
    for pose, used, palms, hand, way in zip(track[frames], touching[frames], poses.palms, hands, ways):
        turn, vectors = pose[:3, :3], (palms - pose[:3, 3], -hand[..., 1], hand[..., 0] * sk.OUTWARD[:, None])
        palms, normals, fingers = (one[used] @ turn for one in vectors)
        efforts.append(bearing(burden, palms, normals, fingers, None if hold.lifts else way @ turn, turn[2]).effort)
    return {"grasp_effort_pct": 100 * min(float(np.median(efforts)), MOST_EFFORT)}
