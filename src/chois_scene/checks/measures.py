"""Measures of a motion that need no scene. Every one is better when lower; names end in their units."""

from collections.abc import Mapping

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter1d

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres, bone_points
from ..body.footing import sole_gaps, sole_points
from ..body.kinematics import Poses
from ..core.constraints import WAYPOINT_FRAMES
from ..core.motion import Motion
from ..geometry.shape import Shape
from ..geometry.terrain import FLAT, HeightMap, Terrain
from ..geometry.transforms import transform
from .footing import footing_measures

HELD_WITHIN_M = 0.05
BONE_TOUCH_M = 0.02
"""A bone this near to a surface point is in the surface: the flesh round it is thicker, and the points are closer."""
TRUNK_AND_LEGS = [*sk.HIPS, *sk.KNEES, *sk.ANKLES, *sk.SPINE, sk.NECK, sk.HEAD]


def body_measures(poses: Poses, terrain: Terrain = FLAT, feet_up: ArrayLike = False) -> dict[str, float]:
    """The feet are not judged in the frames in which they are up on a bed."""
    joints, down = poses.joints[:, : sk.BODY_JOINTS], np.broadcast_to(np.logical_not(feet_up), len(poses))
    slip = down[1:] * _rates(joints[:, sk.ANKLES + sk.TOES, :2], 1).min(axis=1)
    toe = down * np.abs(terrain.above(joints[:, sk.TOES]).min(axis=1) - poses.skeleton.toe_height_m)
    if isinstance(terrain, HeightMap):  # a toe may be over the edge of the step that bears its foot
        toe = np.minimum(toe, np.abs(sole_gaps(sole_points(poses), terrain).min(axis=1) - poses.skeleton.toe_height_m))
    return footing_measures(poses, terrain) | {
        "foot_slip_cm_s": 100 * slip.mean(),
        "foot_skate_cm_s": 100 * uniform_filter1d(slip, sk.FPS).max(),
        "foot_float_cm": 100 * np.percentile(toe, 99),
        "foot_height_error_cm": 100 * toe.mean(),
        "jerk_m_s3": _rates(joints, 3).mean(),
        "pop_m_s2": _rates(joints, 2).max(),
    }


def object_measures(motion: Motion, shape: Shape, put_down: bool = True, terrain: Terrain = FLAT) -> dict[str, float]:
    poses, object_from_world = motion.object_poses, np.linalg.inv(motion.object_poses)
    gaps = shape.cloud.distances(transform(object_from_world, motion.poses.palms))
    moving = _rates(transform(poses, shape.sample(50)), 1).mean(axis=1) > 0.05
    bones = transform(object_from_world, bone_points(motion.poses, TRUNK_AND_LEGS))
    inside = shape.cloud.touches(bones, BONE_TOUCH_M).any(axis=1)
    below_m = terrain.height(poses[:, :3, 3]) - shape.lowest(poses)
    measures = {
        "hand_gap_cm": 100 * _mean(gaps[motion.hand_contact]),
        "unheld_pct": 100 * _mean(gaps[1:][moving].min(axis=1) > HELD_WITHIN_M),
        "object_pop_m_s2": _rates(poses[:, :3, 3], 2).max(),
        "object_below_floor_cm": 100 * below_m.clip(0).mean(),
        "body_object_pct": 100 * inside.mean(),
    }
    if put_down:
        measures["rest_tilt_deg"] = np.degrees(np.arccos(poses[-1, 2, 2].clip(-1, 1)))
    return measures


def spheres_in_object(
    poses: Poses, track: Float[Array, "frames 4 4"], shape: Shape, spheres: CollisionSpheres
) -> dict[str, float]:
    """Of the body but for its hands, whose fingers close round the object."""
    spheres = spheres.without(sk.WRISTS)
    centres = transform(np.linalg.inv(track), spheres.centres(poses))
    return {"flesh_object_cm": 100 * spheres.depths(centres, shape.coarse).max()}


def waypoint_errors(track: Float[Array, "frames 4 4"], path: Float[Array, "frames 4"]) -> dict[str, float]:
    """The paper's Ts, Te and Txy."""
    miss = track[:, :3, 3] - path[:, :3]
    return {
        "start_error_cm": 100 * float(np.linalg.norm(miss[0])),
        "end_error_cm": 100 * float(np.linalg.norm(miss[-1])),
        "waypoint_error_cm": 100 * _mean(np.linalg.norm(miss[WAYPOINT_FRAMES:-1:WAYPOINT_FRAMES, :2], axis=1)),
    }


def movement_between(before: Motion, after: Motion, shapes: Mapping[str, Shape]) -> dict[str, float]:
    """How far body joints moved on average, and the points of the entities with these shapes while they are held."""
    joints = after.poses.joints[:, : sk.BODY_JOINTS] - before.poses.joints[:, : sk.BODY_JOINTS]
    held, moved_m = after.hand_contact.any(axis=1), [0.0]
    for name, shape in shapes.items():
        was, now = (transform(motion.tracks[name][held], shape.sample(100)) for motion in (before, after))
        moved_m.append(_mean(np.linalg.norm(now - was, axis=-1)))
    return {"body_moved_cm": 100 * np.linalg.norm(joints, axis=-1).mean(), "object_moved_cm": 100 * max(moved_m)}


def _rates(track: Float[Array, "frames *rest n"], order: int) -> Array:
    """The size of a track's time derivative."""
    return np.linalg.norm(np.diff(track, order, axis=0), axis=-1) * sk.FPS**order


def _mean(values: Float[Array, "n"] | Bool[Array, "n"]) -> float:
    return float(values.mean()) if values.size else 0.0
