"""A demonstration: captured walking and bending, with an object put in the hands."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..body import skeleton as sk
from ..body.footing import sink_to_reach
from ..body.ik import ARMS, LEGS, hinges_of, solve_limbs
from ..body.kinematics import Poses
from ..core.motion import Motion
from ..core.phases import Phase
from ..core.timeline import Timeline
from ..geometry.transforms import Y, Z, about, blend, ease, rotate, smooth, transform, turn_xy, unit
from .bearing import borne
from .bending import DEEPEST_M, Bending
from .gaze import turn_head
from .held_span import HeldSpan, held_spans
from .locomotion import Locomotion
from .manner import Manner
from .swaying import object_track

ONE_HAND_TWIST = 0.22
"""The chest turns this far, in radians, to bring a single working shoulder forward."""


def demonstrate(
    timeline: Timeline, skeleton: sk.Skeleton, locomotion: Locomotion, bending: Bending, rng: np.random.Generator
) -> Motion:
    manner = Manner.draw(rng)
    captured, foot_contact = locomotion.along(timeline.root, skeleton, rng)
    poses = walking = borne(captured, foot_contact, timeline, manner)
    spans, object_poses, engagements = held_spans(timeline), np.zeros((len(timeline), 4, 4)), []
    for span, handling in spans:
        object_poses[span] = object_track(handling, walking[span], manner)
        wrists = transform(object_poses[span], handling.object_from_wrists(skeleton)[handling.grasp.used, :3, 3])
        engagements.append(_engagement(handling, wrists, manner))
        poses = poses.with_frames(span, _bend(walking[span], handling, wrists, engagements[-1], bending, manner))
    poses = turn_head(poses, timeline, manner, rng)
    for (span, handling), engaged in zip(spans, engagements):
        holding = _take_hold(poses[span], walking[span], handling, object_poses[span], engaged, manner)
        poses = poses.with_frames(span, holding)
    return Motion(poses, dict.fromkeys(timeline.entities, object_poses), timeline.hand_contact, foot_contact)


def _engagement(handling: HeldSpan, wrists: Array, manner: Manner) -> Float[Array, "frames"]:
    """Progress from 0, with the hands free, to 1, with them on the object. A low reach takes longer."""
    first, last = handling.contact_frames
    before, after = manner.reach_frames * np.interp(wrists[[first, last], :, 2].mean(axis=1), [0.3, 0.9], [1.5, 1.05])
    frames = np.arange(len(handling))
    return np.minimum(1 + (frames - first) / before, 1 - (frames - last) / after).clip(0, 1)


def _bend(walking: Poses, handling: HeldSpan, wrists: Array, engaged: Array, bending: Bending, manner: Manner) -> Poses:
    """The walk, bent as little as lets the hands reach, with the feet where they were.

    On the spot the knees take much of a low bend. On the way people stoop instead, so that they can step.
    """
    heading, used = handling.person[:, 2], handling.grasp.used
    first, last = handling.contact_frames
    frames = np.arange(len(handling))
    on_the_spot = smooth(handling.phase != Phase.MOVE, 8.0) if handling.hold.lifts else 0.0
    low = np.interp(wrists[..., 2].mean(axis=1) / handling.hold.size, [0.35, 0.9], [1.0, 0.0])
    squat = low * (0.08 + 0.3 * manner.squat + on_the_spot * (0.6 + 0.7 * manner.squat))

    rotations = walking.rotations.copy()  # shoulders come forward with a reach
    rotations[:, sk.COLLARS] @= about(Y, -0.24 * ease(engaged)[:, None] * sk.OUTWARD * used)
    rotations[:, sk.SPINE] @= about(Y, -ONE_HAND_TWIST / 3 * ease(engaged)[:, None] * (sk.OUTWARD @ used))
    ready = replace(walking, rotations=rotations)
    probes, depths = np.arange(first, last + 1, 3), np.linspace(0, DEEPEST_M, 12)
    at = np.tile(probes, len(depths))
    trunks = Poses(ready.skeleton, ready.pelvis[at], ready.rotations[at, : sk.SHOULDERS[1] + 1])
    shoulders = bending.apply(trunks, heading[at], np.repeat(depths, len(probes)), squat[at]).joints[:, sk.SHOULDERS]
    extension = np.linalg.norm(wrists[at] - shoulders[:, used], axis=-1).max(axis=1) / walking.skeleton.arm_length_m
    extension = np.minimum.accumulate(extension.reshape(len(depths), -1), axis=0)
    needed = [np.interp(-manner.arm_extension, -column, depths) for column in extension.T]
    depth = smooth(maximum_filter1d(np.interp(frames, probes, needed), 7), 4.0) * ease(1.05 * engaged)

    bent = bending.apply(ready, heading, depth, squat)
    ankles = walking.joints[:, sk.ANKLES]
    knees = turn_xy(hinges_of(walking, LEGS), 0.5 * (depth * squat.clip(0.15))[:, None] * sk.OUTWARD)
    return solve_limbs(sink_to_reach(bent, ankles), LEGS, ankles, walking.global_rotations[:, sk.ANKLES], knees)


def _take_hold(
    poses: Poses, walking: Poses, handling: HeldSpan, object_poses: Array, engaged: Array, manner: Manner
) -> Poses:
    """Arms that hang and swing as captured, then arc onto the grasp from outside the object."""
    grasp, heading = handling.grasp, handling.person[:, 2, None]
    lag = 0.03 + (manner.hand_lag * sk.OUTWARD).clip(0) * grasp.used.all()
    share = ease((engaged[:, None] - lag) / (1 - lag)) * grasp.used
    shoulders = poses.joints[:, sk.SHOULDERS]
    hanging = _hanging(shoulders, walking, heading)
    gripping = object_poses[:, None] @ handling.object_from_wrists(poses.skeleton)
    held = gripping[..., :3, 3]
    away = -rotate(object_poses[:, None, :3, :3], grasp.normals)
    # The hands go with the shoulders as the trunk bends, so they aim at where the grip will be seen from there.
    nearest = np.arange(len(handling)).clip(*handling.contact_frames)
    reaching = (held - shoulders)[nearest]
    arm = hanging + share[..., None] * (reaching - hanging)
    wrists = shoulders + arm + share[..., None] ** 4 * (held - shoulders - reaching)
    over_the_edge = (handling.object[nearest, 2] - handling.shape.rest_height_m > 0.1)[:, None, None] * Z
    arc = 0.05 * away + 0.08 * over_the_edge + 0.03 * away.clip(0) * Z - 0.04 * turn_xy(np.eye(3)[0], heading)
    wrists += (4 * share * (1 - share))[..., None] ** 0.7 * arc

    pole = turn_xy(np.array([[-0.7, out * manner.elbows_out, -0.7] for out in sk.OUTWARD]), heading)
    hinges = hinges_of(walking, ARMS)
    hinges = hinges + share[..., None] * (unit(np.cross(pole, wrists - shoulders)) - hinges)
    relaxed = solve_limbs(poses, ARMS, wrists, hinges=hinges).global_rotations[:, sk.WRISTS]
    hands = blend(relaxed, gripping[..., :3, :3], share)
    return solve_limbs(poses, ARMS, wrists, hands, hinges)


def _hanging(shoulders: Array, walking: Poses, heading: Array) -> Float[Array, "frames 2 3"]:
    """From each shoulder to a free wrist. As the trunk bends, it is drawn back and out, beside the knee."""
    upright = walking.joints[:, sk.SHOULDERS]
    drop = (upright - shoulders)[..., 2:].clip(0, 0.6)
    tuck = turn_xy(np.array([[-0.36, 0.12 * out, 0.27] for out in sk.OUTWARD]), heading)
    return walking.joints[:, sk.WRISTS] - upright + drop * tuck
