"""A demonstration: captured motion, edited by smooth offsets and inverse kinematics to handle a timeline's object."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..body import skeleton as sk
from ..body.footing import sink_to_reach
from ..body.ik import ARMS, LEGS, hinges_of, solve_limbs
from ..body.kinematics import Poses
from ..core.motion import Motion
from ..core.timeline import Timeline
from ..geometry.transforms import X, Y, Z, about, blend, ease, lengths, rotate, smooth, to_stance, turn_xy, unit
from . import small_reaches
from .bearing import borne
from .bending import DEEPEST_M, Bending
from .gaze import turn_head
from .held_span import HeldSpan, held_spans
from .locomotion import Locomotion, Wanted
from .manner import Manner
from .steady_arms import steadied_arms
from .swaying import object_track
from .takes import CapturedTake

ONE_HAND_TWIST, SIDE_TWIST = 0.22, 0.03
"""How far the chest turns, in radians: to bring a single working shoulder forward, and at most for a manner's side."""
LEAD_SHARE = 0.1
"""The leading hand is there at most this share of the reach before the other."""
SQUAT_UNDER = (0.22, 0.5), (1.0, -0.3)
"""The least squat with which the wrists go to those heights."""
REACH_M = 0.56
"""From a shoulder to the palm of an arm that is not quite straight."""


@dataclass(frozen=True)
class TrainingClip:
    """What the model learns from: a motion, with the constraints that it keeps."""

    timeline: Timeline
    motion: Motion
    manner: Float[Array, "manners"] | None = None
    trunk_edit_m: Float[Array, "frames"] | float = 0.0
    """How far the edits took the shoulders from where they were captured."""


def demonstrate(
    timeline: Timeline, height_m: float, locomotion: Locomotion, bending: Bending, rng: np.random.Generator
) -> TrainingClip:
    """From stretches of many takes, chosen for the timeline's path and for how far its grasps make the person bend."""
    manner, size = Manner.draw(rng), height_m / locomotion.skeleton.height_m
    stoop, engaged, lifted, riding = np.zeros((4, len(timeline)))
    for span, handling in held_spans(timeline):
        stoop[span], engaged[span] = _stoop_m(handling, size), ease(2 * handling.engaged)
        if not handling.hold.lifts:  # nobody was captured walking as low as that
            stoop[span] = stoop[span].clip(max=0.1)
        lifted[span] = handling.engaged * handling.hold.lifts * handling.grasp.used.all()
        riding[span] = smooth(handling.riding**4, 3.0)  # a matched lift keeps another time than the planned one
    take, carrying = locomotion.along(Wanted(timeline.root / [size, size, 1], stoop, engaged, lifted), manner, rng)
    clip = fitted(timeline, take.resized(height_m), carrying * riding, bending, manner)
    poses = clip.motion.poses
    return replace(clip, motion=replace(clip.motion, poses=turn_head(poses, take.poses, timeline, manner, rng)))


def fitted(timeline: Timeline, take: CapturedTake, carrying: Array, bending: Bending, manner: Manner) -> TrainingClip:
    """The take with the timeline's object in its hands. `carrying` says where its own hands hold something."""
    poses = captured = borne(take.poses, take.contact, timeline, manner)
    object_poses = np.zeros((len(timeline), 4, 4))
    for span, handling in held_spans(timeline):
        small = handling.grasp.clearing is not None
        track = object_track(handling, captured[span], carrying[span])
        object_poses[span] = small_reaches.steadied(track, handling) if small else track
        wrists = handling.world_from_wrists(object_poses[span], poses.skeleton)
        bent = _bend(captured[span], handling, wrists[..., :3, 3][:, handling.grasp.used], bending, manner)
        if small:
            holding = small_reaches.reaching(bent, captured[span], handling, wrists, manner)
        else:
            bent, shift = steadied_arms(bent, track, wrists[..., :3, 3], handling)
            object_poses[span, :3, 3] += shift
            wrists[..., :3, 3] += shift[:, None]
            holding = _take_hold(bent, captured[span], handling, wrists, object_poses[span], manner)
        poses = poses.with_frames(span, holding)
    motion = Motion(poses, dict.fromkeys(timeline.entities, object_poses), timeline.hand_contact, take.contact)
    edit_m = lengths((poses.joints - take.poses.joints)[:, sk.SHOULDERS].mean(axis=1))
    return TrainingClip(timeline, motion, manner.code, edit_m)


def _stoop_m(handling: HeldSpan, size: float) -> Float[Array, "frames"]:
    """Roughly how far the shoulders must come down for the hands to reach, at the usual size."""
    events, stoops = handling.events, np.linspace(0, 0.9, 31)
    nearest = np.arange(len(handling)).clip(events.touch, events.release)
    ahead, _, up = (to_stance(handling.person, handling.grip())[nearest] / size).T
    gaps = np.hypot(ahead[:, None] - np.interp(stoops, [0, 0.15, 0.6], [0.03, 0.2, 0.34]), 1.35 - stoops - up[:, None])
    return smooth(stoops[(gaps.clip(REACH_M) + 0.01 * stoops).argmin(axis=1)] * ease(handling.engaged), 2.0)


def _bend(captured: Poses, handling: HeldSpan, wrists: Array, bending: Bending, manner: Manner) -> Poses:
    """The capture, bent more or less than it was until the hands just reach, with the feet where they were.

    On the spot the knees take much of a low bend, the more so under a load. On the way people stoop, so as to step.
    """
    heading, used, events = handling.person[:, 2], handling.grasp.used, handling.events
    frames, engaged = np.arange(len(handling)), ease(handling.engaged)
    on_the_spot = smooth(1 - handling.riding**2, 5.0) * handling.hold.lifts
    low = np.interp(wrists[..., 2].mean(axis=1) / handling.hold.size, [0.35, 0.9], [1.0, 0.0])
    squat = low * (0.02 + 0.2 * manner.squat + on_the_spot * (0.3 + 0.4 * manner.squat + 0.3 * handling.burden))

    rotations = captured.rotations.copy()  # shoulders come forward with a reach
    twist = ONE_HAND_TWIST * (sk.OUTWARD @ used) + SIDE_TWIST * manner.side * (1 - 1.6 * handling.riding)
    rotations[:, sk.COLLARS] @= about(Y, -0.2 * engaged[:, None] * sk.OUTWARD * used)
    rotations[:, sk.SPINE] @= about(Y, -(engaged * twist)[:, None] / 3)
    if handling.grasp.clearing is not None:
        rotations = small_reaches.shoulders_to(wrists, captured, handling)
    ready, was = replace(captured, rotations=rotations), bending.read(captured, handling.person)
    own, least = (
        was[:, 0],
        smooth(on_the_spot * np.interp(wrists[..., 2].mean(axis=1) / handling.hold.size, *SQUAT_UNDER), 4.0),
    )
    kept = ease((own - 0.1) / 0.3)  # a deep bend keeps its own style, unless that brings the head down on the object
    if handling.grasp.clearing is not None:  # or the knees against a counter
        kept, squat = kept * low, squat - 0.25 * (1 - low)
    squat = np.maximum(squat + kept * (was[:, 1] - squat), least)
    squat = was[:, 1] + engaged * (squat - was[:, 1])
    probes, depths = np.arange(events.touch, events.release + 1, 3), np.linspace(0, DEEPEST_M, 12)
    at = np.tile(probes, len(depths))
    trunks = Poses(ready.skeleton, ready.pelvis[at], ready.rotations[at, : sk.SHOULDERS[1] + 1])
    shoulders = bending.apply(
        trunks, heading[at], was[at], np.column_stack([np.repeat(depths, len(probes)), squat[at]])
    ).joints
    extension = lengths(wrists[at] - shoulders[:, sk.SHOULDERS][:, used]).max(axis=1) / captured.skeleton.arm_length_m
    extension = np.minimum.accumulate(extension.reshape(len(depths), -1), axis=0)
    straight = np.interp(handling.burden * handling.riding[probes], (0, 0.6), (manner.arm_extension, 0.985))
    enough = np.maximum(straight, extension[-1] + 0.015)  # bending on would bring it no nearer
    needed = np.array([np.interp(-most, -column, depths) for most, column in zip(enough, extension.T)])
    more = np.maximum(needed - own[probes], -(own[probes] - 0.05).clip(0))
    more = smooth(maximum_filter1d(np.interp(frames, probes, more), 3), 3.0) * ease(1.05 * handling.engaged)

    bent = bending.apply(ready, heading, was, np.column_stack([(own + more).clip(0), squat]))
    ankles = captured.joints[:, sk.ANKLES]
    splay = 0.55 * (own + more).clip(0) * squat.clip(0.15, 1)
    knees = turn_xy(hinges_of(captured, LEGS), splay[:, None] * sk.OUTWARD)
    return solve_limbs(sink_to_reach(bent, ankles), LEGS, ankles, captured.global_rotations[:, sk.ANKLES], knees)


def _take_hold(
    poses: Poses, captured: Poses, handling: HeldSpan, gripping: Array, object_poses: Array, manner: Manner
) -> Poses:
    """Arms that move as captured, and arc from there onto the grasp from outside the object."""
    grasp, heading, events = handling.grasp, handling.person[:, 2, None], handling.events
    lead = LEAD_SHARE * (manner.side * sk.OUTWARD).clip(0) ** 2 * grasp.used.all()
    share = (handling.engaged[:, None] / (1 - lead)).clip(0, 1) ** 1.3
    share = smooth(share**2 * (3 - 2 * share), 0.8).clip(0, 1) * grasp.used
    shoulders, held = poses.joints[:, sk.SHOULDERS], gripping[..., :3, 3]
    free = _free_arms(shoulders, captured, heading)
    away = -rotate(object_poses[:, None, :3, :3], grasp.normals)
    # The hands go with the shoulders as the trunk bends, so they aim at where the grip will be seen from there.
    nearest = np.arange(len(handling)).clip(events.touch, events.release)
    reaching = (held - shoulders)[nearest]
    wrists = shoulders + free + share[..., None] * (reaching - free)
    wrists += share[..., None] ** 6 * (held - shoulders - reaching)
    over_the_edge = (handling.object[nearest, 2] - handling.shape.rest_height_m > 0.1)[:, None, None] * Z
    arc = 0.08 * away + 0.08 * over_the_edge + 0.03 * away.clip(0) * Z - 0.04 * turn_xy(X, heading)
    wrists += (4 * share * (1 - share))[..., None] ** 0.7 * arc

    width_m = np.ptp(grasp.as_faced(grasp.palms)[:, 1])
    out = 0.3 + 0.2 * manner.side * sk.OUTWARD + 2.0 * max(width_m - 0.4, 0.0)
    pole = turn_xy(np.column_stack([[-0.7, -0.7], out * sk.OUTWARD, [-0.7, -0.7]]), heading)
    hinges = hinges_of(captured, ARMS)
    hinges = hinges + share[..., None] * (unit(np.cross(pole, wrists - shoulders)) - hinges)
    relaxed = solve_limbs(poses, ARMS, wrists, hinges=hinges).global_rotations[:, sk.WRISTS]
    return solve_limbs(poses, ARMS, wrists, blend(relaxed, gripping[..., :3, :3], share), hinges)


def _free_arms(shoulders: Array, captured: Poses, heading: Array) -> Float[Array, "frames 2 3"]:
    """From each shoulder to its wrist, as captured. Where an edit bends the trunk, they are drawn back and out."""
    own = captured.joints[:, sk.SHOULDERS]
    tuck = turn_xy(np.array([[-0.36, 0.12 * out, 0.27] for out in sk.OUTWARD]), heading)
    return captured.joints[:, sk.WRISTS] - own + (own - shoulders)[..., 2:].clip(0, 0.6) * tuck
