"""Cameras that place themselves: in the open, inside the room, and with the person in sight."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import minimum_filter1d

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..geometry.transforms import X, Z, about, lengths, rigid, smooth, transform, turn_xy
from .camera_track import looking_at
from .stage import Stage

VERTICAL_FOV = np.radians(60)
AZIMUTHS = np.radians(np.arange(0, 360, 12))
KEY_FRAMES = 10
"""A following camera chooses its side this often."""
DISTANCE_M, NEAREST_M, WALL_GAP_M = 2.5, 0.45, 0.2
SWING_COST, FROM_AHEAD_COST, HIDDEN_COST = 6.0, 0.25, 3.0
CLEAR_OF_OTHERS_M = 0.8
SLOPE_SPAN_M, LEAST_RISE_M = (-1.0, 1.0), 0.3
FOLLOW_HEIGHT_M, ROBOT_HEIGHT_M, FIXED_HEIGHT_M = 1.6, 0.6, 2.1
FARTHEST_FIXED_M = 5.0
EGO_PITCH, EGO_AHEAD_M = np.radians(20), 0.05
"""A head-mounted camera is tipped down, to have the hands in view, and sits this far in front of the eyes."""
SEEN = [sk.HEAD, sk.PELVIS, *sk.WRISTS, *sk.KNEES]


def follow(stage: Stage) -> Float[Array, "frames 4 4"]:
    return _following(stage, FOLLOW_HEIGHT_M, behind=False)


def robot(stage: Stage) -> Float[Array, "frames 4 4"]:
    return _following(stage, ROBOT_HEIGHT_M, behind=True)


def ego(stage: Stage) -> Float[Array, "frames 4 4"]:
    poses, between_eyes = stage.lead.poses, stage.lead.face[1:3].mean(axis=0)
    head_from_camera = rigid(np.diag([-1.0, -1.0, 1.0]) @ about(X, -EGO_PITCH), between_eyes + EGO_AHEAD_M * Z)
    return rigid(poses.global_rotations[:, sk.HEAD], poses.joints[:, sk.HEAD]) @ head_from_camera


def fixed(stage: Stage) -> Float[Array, "1 4 4"]:
    """High up by a wall, as a room's own camera would be, where it sees the most of the people."""
    frames = np.linspace(0, len(stage.lead.poses) - 1, 24).astype(int)
    watched = np.concatenate([one.poses.joints[frames][:, SEEN] for one in stage.watched])
    starts = watched[::4, None, 1]
    ends = np.concatenate([_ground(one.poses)[frames] for one in stage.watched])[::4, None] + FIXED_HEIGHT_M * Z
    ways = ends + turn_xy(FARTHEST_FIXED_M * X, AZIMUTHS) - starts
    eyes = (starts + _open_share(stage, starts, ways)[..., None] * ways).reshape(-1, 3)
    points = watched.reshape(-1, 3)
    groups = (points, *np.split(points, len(stage.watched)))  # people who are far apart do not fit in one picture
    targets = np.unique([(own.min(axis=0) + own.max(axis=0)) / 2 for own in groups], axis=0)
    poses = looking_at(eyes, targets[:, None])
    x, y, depth = np.moveaxis(transform(np.linalg.inv(poses), points), -1, 0)
    framed = np.hypot(x / 1.3, y) < 0.9 * np.tan(VERTICAL_FOV / 2) * depth
    seen = framed & (_open_share(stage, points, eyes[:, None] - points, 0.0) >= 1)
    return poses.reshape(-1, 4, 4)[[(seen.mean(axis=-1) - 0.02 * np.abs(depth).mean(axis=-1)).argmax()]]


def _following(stage: Stage, height_m: float, behind: bool) -> Float[Array, "frames 4 4"]:
    """The sides from which it sees the person are chosen over the whole run at once, so that it swings little."""
    poses, ground = stage.lead.poses, _ground(stage.lead.poses)
    targets = smooth(poses.pelvis, 8.0) * [1, 1, 0.5] + 0.5 * (ground + 0.85 * Z) * Z
    keys = np.unique(np.append(np.arange(0, len(poses), KEY_FRAMES), len(poses) - 1))
    slopes = _slopes(ground)
    eyes = ground[keys, None] + _towards_eye(AZIMUTHS, height_m, slopes[keys, None])
    watched = np.concatenate([targets[keys, None], poses.joints[keys][:, SEEN]], axis=1)[:, None]
    shares = _open_share(stage, watched, eyes[:, :, None] - watched)
    facing = np.cos(AZIMUTHS - poses.stances[keys, 2:])
    costs = 4 * (1 - shares[..., 0]) ** 2 + (1 - shares).mean(axis=2)
    costs += FROM_AHEAD_COST * (facing + (0.8 if behind else -0.2)) ** 2
    for other in (one for one in stage.actors.values() if one is not stage.lead):
        costs += HIDDEN_COST * _in_the_way(other.poses.pelvis[keys, None], targets[keys, None], eyes)
    azimuths = smooth(np.interp(np.arange(len(poses)), keys, np.unwrap(AZIMUTHS[_cheapest_sides(costs)])), 12.0)

    ways = ground + _towards_eye(azimuths, height_m, slopes) - targets
    share = _open_share(stage, targets, ways)
    share = np.minimum(smooth(minimum_filter1d(share, 21), 6.0), share).clip(NEAREST_M / DISTANCE_M)
    return looking_at(targets + share[:, None] * ways, targets)


def _towards_eye(azimuths: Array, height_m: float, slopes: Float[Array, "*batch 2"]) -> Float[Array, "*batch 3"]:
    """From the ground under the person. On stairs the camera is as high over its own tread, up or down the flight."""
    away = turn_xy(DISTANCE_M * X, azimuths)
    return away + (height_m + np.sum(away[..., :2] * slopes, axis=-1, keepdims=True)) * Z


def _slopes(ground: Float[Array, "frames 3"]) -> Float[Array, "frames 2"]:
    """The gradient of the person's way, from a little before each frame to a little after. A sill counts as level."""
    along = np.concatenate([[0], np.cumsum(lengths(np.diff(ground[:, :2], axis=0)))])
    before, after = (ground[np.searchsorted(along, along + by).clip(max=len(along) - 1)] for by in SLOPE_SPAN_M)
    way, rise = (after - before)[:, :2], (after - before)[:, 2:]
    return smooth(way * rise * (np.abs(rise) > LEAST_RISE_M) / lengths(way)[:, None].clip(1.0) ** 2, 8.0)


def _in_the_way(person: Array, targets: Array, eyes: Array) -> Float[Array, "keys azimuths"]:
    """From 1 for someone who stands on the line of sight, to 0 for someone well off it or on another floor."""
    way, offset = (eyes - targets)[..., :2], (person - targets)[..., :2]
    along = np.sum(way * offset, axis=-1, keepdims=True) / DISTANCE_M**2
    aside_m = lengths(offset - along.clip(0, 1) * way)
    return (1 - aside_m / CLEAR_OF_OTHERS_M).clip(0) * (along[..., 0] > 0) * (np.abs(person - targets)[..., 2] < 1.5)


def _cheapest_sides(costs: Float[Array, "keys azimuths"]) -> list[int]:
    """By dynamic programming."""
    swings = SWING_COST * 2 * (1 - np.cos(AZIMUTHS[:, None] - AZIMUTHS))
    total, before = costs[0], []
    for own in costs[1:]:
        before.append((total[:, None] + swings).argmin(axis=0))
        total = (total[:, None] + swings).min(axis=0) + own
    sides = [int(total.argmin())]
    for best in reversed(before):
        sides.append(int(best[sides[-1]]))
    return sides[::-1]


def _ground(poses: Poses) -> Float[Array, "frames 3"]:
    """Under the person, at the height of their lower foot, or of their storey's floor while they lie."""
    lowest = poses.joints[:, sk.TOES, 2].min(axis=1) - poses.skeleton.toe_height_m
    lowest = np.minimum(lowest, poses.joints[:, sk.HEAD, 2] - 0.7)
    return smooth(np.column_stack([poses.pelvis[:, :2], lowest]), 12.0)


def _open_share(stage: Stage, starts: Array, ways: Array, gap_m: float = WALL_GAP_M) -> Array:
    """How much of each way can be gone before it comes within `gap_m` of what stands still."""
    flat = (np.broadcast_to(own, np.broadcast(starts, ways).shape).reshape(-1, 3) for own in (starts, ways))
    return (stage.still.cast(*flat)[0].reshape(ways.shape[:-1]) - gap_m / lengths(ways)).clip(0, 1)


PLACED = {"follow": follow, "ego": ego, "robot": robot, "fixed": fixed}
