"""A demonstration: captured walking and bending, with an object put in the hands."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..motion import skeleton as sk
from ..motion.footing import sink_to_reach
from ..motion.holds import tilt_pivot
from ..motion.ik import ARMS, LEGS, hinges_of, solve_limbs
from ..motion.kinematics import Poses
from ..motion.motion import Motion
from ..motion.rotations import X, Y, Z, about, blend, ease, rigid, rotate, smooth, to_stance, transform, turn_xy, unit
from ..motion.schedule import Handling, Phase, Schedule
from .bending import DEEPEST_M, Bending
from .locomotion import Locomotion


@dataclass(frozen=True)
class Manner:
    """What differs between two people who do the same task."""

    reach_frames: float
    squat: float
    """Added to the share of a bend that the knees take."""
    arm_extension: float
    """The share of the arms' length that is used before the trunk bends."""
    elbows_out: float
    tilt: float
    """A factor on the grasp's tilt."""
    lean_m: float
    """The least depth of bend while pushing."""

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Manner":
        ranges = [(28, 36), (-0.15, 0.15), (0.94, 0.965), (0.2, 0.45), (0.8, 1.2), (0.08, 0.16)]
        return cls(*(rng.uniform(*bounds) for bounds in ranges))


def demonstrate(
    schedule: Schedule, skeleton: sk.Skeleton, locomotion: Locomotion, bending: Bending, rng: np.random.Generator
) -> Motion:
    manner = Manner.draw(rng)
    walking, foot_contact = locomotion.along(schedule.person, skeleton, rng)
    poses = solve_limbs(walking, ARMS, walking.joints[:, sk.WRISTS])
    object_poses, gaze = schedule.object_poses, np.zeros(len(schedule))
    for span, handling in schedule.spans:
        object_poses[span] = _object_track(handling, walking[span], manner)
        wrists = transform(object_poses[span], handling.grasp.wrists(skeleton))
        engaged = _engagement(handling, wrists, manner)
        bent = _bend(walking[span], handling, wrists, engaged, bending, manner)
        gaze[span] = _gaze(bent, handling, wrists.mean(axis=1))
        poses = poses.with_frames(span, _take_hold(bent, walking[span], handling, object_poses[span], engaged, manner))
    poses = _look(poses, schedule.person[:, 2], gaze)
    return Motion(poses, object_poses, np.repeat(schedule.contact[:, None], 2, axis=1), foot_contact, schedule.phase)


def _object_track(handling: Handling, walking: Poses, manner: Manner) -> Float[Array, "frames 4 4"]:
    """The planned track, swaying with the chest and tilting as the hold says."""
    hold, grasp, heading = handling.hold, handling.grasp, handling.person[:, 2]
    first, last = handling.contact_frames
    frames = np.arange(len(handling))
    chest = to_stance(handling.person, walking.joints[:, sk.SPINE[-1]])
    sway = smooth(chest, 2.0) - smooth(chest, 15.0)
    if hold.lifts:
        moving = np.flatnonzero(handling.phase == Phase.MOVE)
        free = ease((frames - first - 12) / (moving[0] - first)) * ease((last - 12 - frames) / (last - moving[-1]))
        sway *= 0.75 * free[:, None]
        pitch, roll = free * (manner.tilt * grasp.tilt + 0.6 * sway[:, 0]), -0.8 * sway[:, 1]
    else:
        ahead = turn_xy(np.gradient(handling.person[:, :2], axis=0), -heading)[:, 0] * sk.FPS
        free = ease((frames - first) / 20) * ease((last - frames) / 20)
        sway *= 0.35 * free[:, None] * [1, 1, 0]
        pitch = free * smooth((-ahead / 0.25).clip(0, 1), 6.0) * (manner.tilt * grasp.tilt) * (1 - 25 * sway[:, 0])
        roll = np.zeros(len(frames))

    facing, planned = about(Z, heading), handling.object_poses
    tilt = facing @ about(Y, -pitch) @ about(X, roll) @ facing.mT
    pivot = turn_xy(tilt_pivot(hold, grasp.as_faced(handling.shape.points), grasp.as_faced(grasp.palms)), heading)
    position = planned[:, :3, 3] + turn_xy(sway, heading) + pivot - rotate(tilt, pivot)
    return rigid(tilt @ planned[:, :3, :3], position)


def _engagement(handling: Handling, wrists: Array, manner: Manner) -> Float[Array, "frames"]:
    """Progress from 0, with the hands free, to 1, with them on the object. A low reach takes longer."""
    first, last = handling.contact_frames
    before, after = manner.reach_frames * np.interp(wrists[[first, last], :, 2].mean(axis=1), [0.3, 0.9], [1.4, 1.0])
    frames = np.arange(len(handling))
    return np.minimum(1 + (frames - first) / before, 1 - (frames - last) / after).clip(0, 1)


def _bend(walking: Poses, handling: Handling, wrists: Array, engaged: Array, bending: Bending, manner: Manner) -> Poses:
    """The walk, bent as little as lets both hands reach, with the feet where they were."""
    heading = handling.person[:, 2]
    first, last = handling.contact_frames
    frames = np.arange(len(handling))
    on_the_spot = smooth(handling.phase != Phase.MOVE, 8.0) if handling.hold.lifts else 0.0
    squat = np.interp(wrists[..., 2].mean(axis=1), [0.35, 0.85], [1.0, 0.0]) * (0.4 + 0.3 * on_the_spot + manner.squat)

    rotations = walking.rotations.copy()  # shoulders come forward with a reach
    rotations[:, sk.COLLARS] = rotations[:, sk.COLLARS] @ about(Y, -0.22 * ease(engaged)[:, None] * sk.OUTWARD)
    ready = replace(walking, rotations=rotations)
    probes, depths = np.arange(first, last + 1, 3), np.linspace(0, DEEPEST_M, 14)
    at = np.tile(probes, len(depths))
    trunks = Poses(ready.skeleton, ready.pelvis[at], ready.rotations[at, : sk.SHOULDERS[1] + 1])
    shoulders = bending.apply(trunks, heading[at], np.repeat(depths, len(probes)), squat[at]).joints[:, sk.SHOULDERS]
    extension = np.linalg.norm(wrists[at] - shoulders, axis=-1).max(axis=1) / walking.skeleton.arm_length_m
    extension = np.minimum.accumulate(extension.reshape(len(depths), -1), axis=0)
    needed = [np.interp(-manner.arm_extension, -column, depths) for column in extension.T]
    depth = np.maximum(np.interp(frames, probes, needed), manner.lean_m * (handling.hold.name == "push"))
    depth = smooth(maximum_filter1d(depth, 7), 4.0) * ease(1.05 * engaged)

    bent = bending.apply(ready, heading, depth, squat)
    ankles = walking.joints[:, sk.ANKLES]
    knees = turn_xy(hinges_of(walking, LEGS), 0.5 * (depth * squat)[:, None] * sk.OUTWARD)
    return solve_limbs(sink_to_reach(bent, ankles), LEGS, ankles, walking.global_rotations[:, sk.ANKLES], knees)


def _gaze(poses: Poses, handling: Handling, grip: Float[Array, "frames 3"]) -> Float[Array, "frames"]:
    """How far the head bows to the hands' work, which it does not on the way."""
    first, last = handling.contact_frames
    frames = np.arange(len(handling))
    attention = smooth((frames > max(first - 65, 20)) & (frames < last + 25) & (handling.phase != Phase.MOVE), 9.0)
    to_grip = to_stance(handling.person, grip) - to_stance(handling.person, poses.joints[:, sk.HEAD])
    return attention * 0.55 * np.arctan2(-to_grip[:, 2], to_grip[:, 0].clip(0.1))


def _look(poses: Poses, heading: Float[Array, "frames"], gaze: Float[Array, "frames"]) -> Poses:
    """The head turned to the floor some steps ahead, and down by `gaze` more."""
    chest = turn_xy(poses.global_rotations[:, sk.SPINE[-1], :, 1], -heading)
    nod = smooth((0.12 + gaze - np.arctan2(chest[:, 0], chest[:, 2])).clip(-0.65, 0.5), 3.0)
    rotations = poses.rotations.copy()
    rotations[:, [sk.NECK, sk.HEAD]] = rotations[:, [sk.NECK, sk.HEAD]] @ about(X, nod[:, None] / 2)
    return replace(poses, rotations=rotations)


def _take_hold(
    poses: Poses, walking: Poses, handling: Handling, object_poses: Array, engaged: Array, manner: Manner
) -> Poses:
    """Arms that hang and swing as captured, then arc onto the grasp from outside the object."""
    grasp, heading = handling.grasp, handling.person[:, 2, None]
    share = np.repeat(ease((engaged - 0.05) / 0.95)[:, None], 2, axis=1)
    shoulders = poses.joints[:, sk.SHOULDERS]
    hanging = walking.joints[:, sk.WRISTS] - walking.joints[:, sk.SHOULDERS]
    held = transform(object_poses, grasp.wrists(poses.skeleton))
    away = -rotate(object_poses[:, None, :3, :3], grasp.normals)
    # The hands go with the shoulders as the trunk bends, so they aim at where the grip will be seen from there.
    nearest = np.arange(len(handling)).clip(*handling.contact_frames)
    reaching = (held - shoulders)[nearest]
    arm = hanging + share[..., None] * (reaching - hanging)
    wrists = shoulders + arm + share[..., None] ** 4 * (held - shoulders - reaching)
    over_the_edge = (handling.object[nearest, 2] - handling.shape.rest_height_m > 0.1)[:, None, None] * Z
    wrists += 0.06 * (4 * share * (1 - share))[..., None] ** 0.8 * (away + 1.3 * over_the_edge)

    pole = turn_xy(np.array([[-0.7, out * manner.elbows_out, -0.7] for out in sk.OUTWARD]), heading)
    hinges = hinges_of(walking, ARMS)
    hinges = hinges + share[..., None] * (unit(np.cross(pole, wrists - shoulders)) - hinges)
    relaxed = solve_limbs(poses, ARMS, wrists, hinges=hinges).global_rotations[:, sk.WRISTS]
    hands = blend(relaxed, object_poses[:, None, :3, :3] @ grasp.hand_rotations, share)
    return solve_limbs(poses, ARMS, wrists, hands, hinges)
