"""A capture in one person's manner, and leaning against its load."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import label, minimum_filter1d

from ..body import skeleton as sk
from ..body.footing import LONGEST_LEG, plant_feet, sole_points
from ..body.ik import ARMS, LEGS, hinges_of, solve_limbs
from ..body.kinematics import Poses
from ..core.balance import BODY_KG
from ..core.timeline import Timeline
from ..geometry.transforms import X, Y, Z, about, ease, lengths, smooth, to_stance, turn_xy
from ..scenes.mass import LIFTED_KG
from .held_span import held_spans
from .manner import Manner
from .takes import stoop_m

LEANS = {
    "carry": ((0.0, 0.015), (0.0, -0.33)),
    "push": ((0.045, 0.09), (0.15, 0.28)),
    "pull": ((-0.03, -0.07), (-0.11, -0.24)),
}
"""With no load and with the heaviest: how far the pelvis goes ahead of the feet in metres, and the trunk's pitch."""
PUSH_LEANS_EARLY = 0.8
HIPS_BACK = 0.5
"""The share of a load's moment that the hips make up for."""
MOST_RISE_M, MOST_STAGGER_EDIT_M = 0.05, 0.26
CHEST_LEADS_S = 0.12
"""In a turn, the chest is where the pelvis will be this much later."""
MOST_TWIST = 0.25
FULL_SWING_M_S = 0.9
"""A foot that goes this fast is at its full clearance. The retargeted captures, with strides cut short, drag theirs."""
HEEL_SHARE = 0.4
FOLLOW_M = 0.09
"""The trunk may fall this far behind the path to stay over its feet. Held to the path, it lunges at a start."""


def borne(walking: Poses, contact: Bool[Array, "frames 2"], timeline: Timeline, manner: Manner) -> Poses:
    heading, (shift, pitch, feet_m) = timeline.root[:, 2], _leans(timeline).T
    rotations = walking.rotations.copy()
    rotations[:, sk.PELVIS] = about(turn_xy(Y, heading), 0.7 * pitch) @ rotations[:, sk.PELVIS]
    rotations[:, sk.SPINE] = rotations[:, sk.SPINE] @ about(X, (manner.slouch + 0.3 * pitch[:, None]) / 3)
    turning = smooth(np.gradient(heading), 5.0) * sk.FPS
    rotations[:, sk.SPINE] = rotations[:, sk.SPINE] @ about(Y, CHEST_LEADS_S * turning[:, None] / 3)
    # A push leaves the feet behind, and a pull takes the pelvis back, so that neither brings toes nearer the object.
    ahead, left = turn_xy(X, heading), turn_xy(Y, heading)
    trunk = Poses(walking.skeleton, walking.pelvis + shift.clip(max=0)[:, None] * ahead, rotations)
    ankles = walking.joints[:, sk.ANKLES] - ((shift.clip(0) - feet_m)[:, None] * ahead)[:, None]
    ankles += manner.wider_m * sk.OUTWARD[:, None] * left[:, None]
    ankles += _stagger(ankles, contact, timeline, manner)[..., None] * ahead[:, None]
    feet = about(Z, manner.toes_out * sk.OUTWARD) @ walking.global_rotations[:, sk.ANKLES]
    knees = turn_xy(hinges_of(walking, LEGS), 0.6 * manner.toes_out * sk.OUTWARD)
    poses = plant_feet(solve_limbs(trunk, LEGS, ankles, feet, knees), contact, FOLLOW_M)
    poses = _square_to_the_load(_step_high(poses, contact, manner.clearance_m), timeline)
    stride_m = to_stance(timeline.root[:, None], poses.joints[:, sk.ANKLES])[..., 0] @ sk.OUTWARD
    hips = CHEST_LEADS_S * turning * _sliding(timeline) + manner.hip_swing * smooth(stride_m, 1.5)
    poses = with_pelvis_turned(poses, -hips * smooth(np.min(timeline.hand_contact, axis=1), 5.0))
    return _swing_arms(poses, walking, heading, manner)


def _sliding(timeline: Timeline) -> Float[Array, "frames"]:
    """From 0 to 1. The arms swing what slides round ahead of the hips, whereas a lifted load turns with them."""
    sliding = np.zeros(len(timeline))
    for span, handling in held_spans(timeline):
        sliding[span] = handling.engaged * (not handling.hold.lifts)
    return sliding


def _square_to_the_load(poses: Poses, timeline: Timeline) -> Poses:
    """With both hands on something, the chest turns until the two arms reach about equally far."""
    twist = np.zeros(len(poses))
    for span, handling in held_spans(timeline):
        if handling.grasp.used.all():
            nearest = np.arange(len(handling)).clip(handling.events.touch, handling.events.release)
            wrists = handling.world_from_wrists(handling.object_poses, poses.skeleton)[..., :3, 3]
            shoulders = poses.joints[span][:, sk.SHOULDERS]
            longer_m = (lengths(wrists - shoulders) @ sk.OUTWARD)[nearest]
            twist[span] = ease(handling.engaged) * longer_m / lengths(shoulders[:, 0] - shoulders[:, 1])
    rotations = poses.rotations.copy()
    rotations[:, sk.SPINE] @= about(Y, -smooth(twist.clip(-MOST_TWIST, MOST_TWIST), 3.0)[:, None] / 3)
    return replace(poses, rotations=rotations)


def with_pelvis_turned(poses: Poses, angles: Float[Array, "frames"]) -> Poses:
    """Between the same feet and the same trunk. Under a chest that keeps to its load, the hips alone swing and lag."""
    turn, waist, rotations = about(Y, angles), sk.SPINE[0], poses.rotations.copy()
    rotations[:, sk.PELVIS] = rotations[:, sk.PELVIS] @ turn
    rotations[:, waist] = turn.mT @ rotations[:, waist]
    pelvis = poses.joints[:, waist] - rotations[:, sk.PELVIS] @ poses.skeleton.offsets[waist]
    ankles, feet = poses.joints[:, sk.ANKLES], poses.global_rotations[:, sk.ANKLES]
    return solve_limbs(Poses(poses.skeleton, pelvis, rotations), LEGS, ankles, feet, hinges_of(poses, LEGS))


def _leans(timeline: Timeline) -> Float[Array, "frames 3"]:
    """As in `LEANS`, and then how far the feet go ahead, to be under a trunk that bends."""
    leans = np.zeros((len(timeline), 3))
    for span, handling in held_spans(timeline):
        light, heavy = np.array(LEANS[handling.hold.name])
        low = np.interp(handling.grip()[:, 2] / handling.hold.size, (0.45, 0.9), (1.0, 0.0))
        at_ends = ease(2 * handling.engaged) * (1 - smooth(handling.riding, 8.0))
        leans[span, 2] = (0.03 if handling.hold.lifts else 0.1) * low * at_ends
        # The lean is what moves a pushed object, so it comes with the reach.
        early = PUSH_LEANS_EARLY * (handling.hold.name == "push")
        leaning = early * ease(handling.engaged) + (1 - early) * handling.riding**2
        leans[span, :2] = np.outer(leaning, light + handling.burden * (heavy - light))
        if handling.hold.lifts:  # the hips go back against a load that is still far out
            ahead_m, load_kg = to_stance(handling.person, handling.object[:, :2])[:, 0], handling.burden * LIFTED_KG
            share = HIPS_BACK * load_kg / (BODY_KG + load_kg)
            leans[span, 0] -= share * ahead_m.clip(max=0.55) * handling.engaged**3 * (1 - handling.riding)
    return smooth(leans, 5.0)


def _stagger(
    ankles: Float[Array, "frames 2 3"], contact: Bool[Array, "frames 2"], timeline: Timeline, manner: Manner
) -> Float[Array, "frames 2"]:
    """How far each foot goes ahead, in the stances in which an object is taken up or set down."""
    lead = np.sign(manner.stagger_m) * sk.OUTWARD
    found_m, shifts = to_stance(timeline.root[:, None], ankles)[..., 0] @ lead, np.zeros(contact.shape)
    stances = [label(side)[0] for side in contact.T]
    ends = [(frame, one.grasp.hold) for one in timeline.handlings for frame in one.moving if frame < len(contact)]
    for frame, hold in ends:
        wanted_m = abs(manner.stagger_m) if hold.lifts else manner.lunge_m
        short_m = np.clip(wanted_m - found_m[frame], 0.0, MOST_STAGGER_EDIT_M)
        for foot in np.flatnonzero(contact[frame]):
            shifts[stances[foot] == stances[foot][frame], foot] = short_m * (
                (0.4 if hold.lifts else 0.2) - (lead[foot] < 0)
            )
    frames = np.arange(len(contact))
    planted = (frames[side] if side.any() else frames for side in contact.T)
    return smooth(np.column_stack([np.interp(frames, own, shift[own]) for own, shift in zip(planted, shifts.T)]), 1.0)


def _step_high(poses: Poses, contact: Bool[Array, "frames 2"], clearance_m: float) -> Poses:
    """Swinging feet clear of the floor, and the pelvis as high as the shortened strides let it ride."""
    ankles, soles = poses.joints[:, sk.ANKLES], sole_points(poses)
    speed = np.linalg.norm(np.gradient(soles[..., :2], axis=0), axis=-1).min(axis=2) * sk.FPS
    wanted = clearance_m * (smooth(speed, 0.8) / FULL_SWING_M_S).clip(0, 1)[..., None] * [HEEL_SHARE, 1]
    rise = (wanted + poses.skeleton.toe_height_m - soles[..., 2]).max(axis=2).clip(0)
    rise *= ~contact | (speed > speed.min(axis=1, keepdims=True) + 0.1)
    slack = LONGEST_LEG * poses.skeleton.leg_length_m - np.linalg.norm(poses.joints[:, sk.HIPS] - ankles, axis=-1)
    higher = minimum_filter1d(slack.min(axis=1), 17).clip(max=MOST_RISE_M) * ease((0.2 - stoop_m(poses)) / 0.12)
    taller = replace(poses, pelvis=poses.pelvis + smooth(higher, 6.0)[:, None] * Z)
    return solve_limbs(taller, LEGS, ankles + smooth(rise, 0.9)[..., None] * Z, poses.global_rotations[:, sk.ANKLES])


def _swing_arms(poses: Poses, walking: Poses, heading: Float[Array, "frames"], manner: Manner) -> Poses:
    arms = turn_xy(walking.joints[:, sk.WRISTS] - walking.joints[:, sk.SHOULDERS], -heading[:, None])
    length = np.linalg.norm(arms, axis=-1, keepdims=True)
    upright = ease((0.2 - stoop_m(walking)) / 0.12)[:, None]
    arms[..., 0] += upright * (manner.arm_swing - 1) * (arms - smooth(arms, 15.0))[..., 0]
    arms *= length / np.linalg.norm(arms, axis=-1, keepdims=True)
    wrists = poses.joints[:, sk.SHOULDERS] + turn_xy(arms, heading[:, None])
    return solve_limbs(poses, ARMS, wrists, hinges=hinges_of(walking, ARMS))
