"""Captured clips onto the bundled skeleton.

The sources' rest poses are missing or differ, so each clip is calibrated on itself: its mean upright pose gives the
trunk's rest rotations, its flat stances the feet's, and the way its knees and elbows bend gives their axes.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.footing import plant_feet, planted_feet, sole_points
from ..body.ik import ARMS, LEGS, solve_limbs
from ..body.kinematics import Poses
from ..geometry.terrain import Footholds
from ..geometry.transforms import X, Z, about, blend, ease, heading_of, lengths, orthonormalise, rotate, smooth, unit
from .captures import Capture
from .takes import CapturedTake

_CHAINS = {  # the trunk, then the left leg and the left arm; {L} and the like stand for the side
    "o3de": "C_pelvis_JNT C_spine_01_JNT C_spine_03_JNT C_spine_04_JNT C_neck_01_JNT C_head_JNT "
    "{L}_leg_JNT {L}_knee_JNT {L}_foot_JNT {L}_toe_JNT {L}_clavicle_JNT {L}_arm_JNT {L}_elbow_JNT {L}_wrist_JNT",
    "accad": "Hips Spine Spine Spine1 Neck Head "
    "{Left}UpLeg {Left}Leg {Left}Foot {Left}ToeBase {Left}Shoulder {Left}Arm {Left}ForeArm {Left}Hand",
    "cmu": "hip abdomen chest chest neck head "
    "{l}Thigh {l}Shin {l}Foot {l}Foot_End {l}Collar {l}Shldr {l}ForeArm {l}Hand",
    "rocketbox": "Pelvis Spine Spine1 Spine2 Neck Head "
    "{L}_Thigh {L}_Calf {L}_Foot {L}_Toe0 {L}_Clavicle {L}_UpperArm {L}_Forearm {L}_Hand",
    "reactidle": "pelvis spine spine.001 spine.001 neck face "
    "thigh.{L} shin.{L} foot.{L} foot.{L}_End shoulder.{L} upper_arm.{L} forearm.{L} forearm.{L}_End",
}
TRUNK = [sk.PELVIS, *sk.SPINE, sk.NECK, sk.HEAD]
_SIDED = [sk.HIPS, sk.KNEES, sk.ANKLES, sk.TOES, sk.COLLARS, sk.SHOULDERS, sk.ELBOWS, sk.WRISTS]

WIDER_STANCE_M = 0.018
"""The bundled hips are wider than the sources': without this the knees look knocked."""
HANGING_WRIST = np.array([0.13, -0.955, 0.14])
"""Where a left wrist hangs from its shoulder on average, in arm lengths and the rest pose's axes."""
HANGING_HINGE = np.array([-0.94, -0.15, 0.3])

FREE_ARMS = ("walking",)
"""In these activities the arms only swing."""
RESTING = ("sitting", "lying")
JOIN_FRAMES = 6
"""Where two takes are joined, smoothing mixes so many of their frames."""
HIGHEST_GAZE = 0.1
"""In radians above level, for nine frames in ten."""
STRAIGHT_LEG, UPRIGHT_LEAN, LEAST_UPRIGHT_FRAMES = 0.9, 0.3, 8


def retarget_all(clips: list[Capture], skeleton: sk.Skeleton) -> list[CapturedTake]:
    """Someone who sits or lies throughout is calibrated on another take of theirs, in which they stand."""
    takes = [retarget(clip, skeleton) for clip in clips]
    standing = {(clip.source, clip.performer): clip for clip, take in zip(clips, takes) if take and len(take) > 90}
    for number, clip in enumerate(clips):
        other = standing.get((clip.source, clip.performer))
        if other and not takes[number] and clip.activity in RESTING and (both := retarget(clip.after(other), skeleton)):
            takes[number] = both[len(other.joints) + JOIN_FRAMES :]
    return [take for take in takes if take]


def retarget(clip: Capture, skeleton: sk.Skeleton) -> CapturedTake | None:
    """None if the person never stands, so that there is nothing to calibrate on."""
    columns = _columns(clip)
    joints = smooth(clip.joints[:, columns], 0.7)
    source = orthonormalise(smooth(clip.global_rotations[:, columns], 0.9))
    leg_m, trunk = _length(joints, LEGS.roots, LEGS.middles, LEGS.ends), joints[:, sk.NECK] - joints[:, sk.PELVIS]
    legs = (joints[:, sk.HIPS] - joints[:, sk.ANKLES])[..., 2].max(axis=1)
    upright = (legs > STRAIGHT_LEG * leg_m) & (np.arccos(unit(trunk)[:, 2]) < UPRIGHT_LEAN)
    if upright.sum() < LEAST_UPRIGHT_FRAMES:
        return None
    upright &= legs + trunk[:, 2] >= np.percentile((legs + trunk[:, 2])[upright], 90) - 0.04
    facing = about(Z, heading_of(joints[:, sk.HIPS[0]] - joints[:, sk.HIPS[1]])) @ sk.UPRIGHT
    scale = skeleton.leg_length_m / leg_m

    world = source @ orthonormalise((source.mT @ facing[:, None])[upright].mean(axis=0))
    world[:, sk.SPINE[1]] = blend(world[:, sk.SPINE[0]], world[:, sk.SPINE[2]], np.full(len(world), 0.5))
    local = np.tile(np.eye(3), (len(world), sk.BODY_JOINTS, 1, 1))
    for joint in TRUNK + sk.COLLARS:
        local[:, joint] = world[:, sk.PARENTS[joint]].mT @ world[:, joint] if joint else world[:, joint]
    hips = scale * joints[:, sk.HIPS].mean(axis=1)
    poses = Poses(skeleton, hips - world[:, sk.PELVIS] @ skeleton.offsets[sk.HIPS].mean(axis=0), local)

    speed = lengths(np.gradient(joints[:, [sk.ANKLES, sk.TOES]], axis=0)) * sk.FPS * scale
    knees = _hinges(joints, source, LEGS.roots, LEGS.middles, LEGS.ends)
    ankles = scale * joints[:, sk.ANKLES] + WIDER_STANCE_M * sk.OUTWARD[:, None] * facing[:, None, :, 0]
    poses = solve_limbs(poses, LEGS, ankles, _feet(joints, source, speed.max(axis=1)), knees)
    poses = _with_arms(poses, joints, source, upright if clip.activity in FREE_ARMS else None)
    poses = poses if clip.activity == "lying" else level_gaze(poses)
    contact = planted_feet(scale * joints)
    soles = sole_points(poses)
    lowest = soles[..., 2].min(axis=2) - skeleton.toe_height_m
    if clip.activity == "stairs":
        floor = np.percentile(lowest[contact], 5)
        terrain = Footholds(points=np.column_stack([soles[contact].mean(axis=1)[:, :2], lowest[contact] - floor]))
        return CapturedTake(clip.name, clip.activity, replace(poses, pelvis=poses.pelvis - floor * Z), contact, terrain)
    lower = lowest.min(axis=1, keepdims=True)
    if clip.activity == "lying":
        lifted = replace(poses, pelvis=poses.pelvis - np.median(lower[upright]) * Z)
        return CapturedTake(clip.name, clip.activity, lifted, contact)
    rise = np.percentile(lower, 20) if clip.activity == "sitting" else smooth(lower, 4)
    contact &= lowest - rise < 0.08  # a seated person's foot may be still in the air
    poses = plant_feet(replace(poses, pelvis=poses.pelvis - rise * Z), contact)
    return CapturedTake(clip.name, clip.activity, poses, contact)


def level_gaze(poses: Poses) -> Poses:
    """Calibrated on frames in which the person looks down, a head would look up in all the others."""
    excess = np.percentile(np.arcsin(poses.global_rotations[:, sk.HEAD, 2, 2]), 90) - HIGHEST_GAZE
    rotations = poses.rotations.copy()
    rotations[:, [sk.NECK, sk.HEAD]] @= about(X, max(excess, 0.0) / 2)
    return replace(poses, rotations=rotations)


def _columns(clip: Capture) -> list[int]:
    """The clip's joint for each of the 22 body joints."""
    columns = [0] * sk.BODY_JOINTS
    for side, word in enumerate(("Left", "Right")):
        names = _CHAINS[clip.source.removesuffix("_restored")].format(Left=word, L=word[0], l=word[0].lower()).split()
        for joint, name in zip(TRUNK + [pair[side] for pair in _SIDED], names):
            columns[joint] = clip.joint_names.index(name)
    return columns


def _length(joints: Array, roots: list[int], middles: list[int], ends: list[int]) -> float:
    bones = joints[:, middles + ends] - joints[:, roots + middles]
    return 2 * float(np.linalg.norm(bones, axis=-1).mean())


def _hinges(joints: Array, source: Array, roots: list[int], middles: list[int], ends: list[int]) -> Array:
    bend = np.cross(joints[:, middles] - joints[:, roots], joints[:, ends] - joints[:, middles])
    return rotate(source[:, roots], unit(rotate(source[:, roots].mT, bend).mean(axis=0)))


def _feet(joints: Array, source: Array, speed: Float[Array, "frames 2"]) -> Float[Array, "frames 2 3 3"]:
    along = joints[:, sk.TOES] - joints[:, sk.ANKLES]
    level = about(Z, np.arctan2(along[..., 1], along[..., 0])) @ sk.UPRIGHT
    flat = speed <= np.percentile(speed, 25, axis=0)
    feet = source[:, sk.ANKLES]
    return feet @ orthonormalise(np.sum(feet.mT @ level * flat[..., None, None], axis=0))


def _with_arms(poses: Poses, joints: Array, source: Array, hanging: Array | None) -> Poses:
    """If they are `hanging` in some frames, the arms swing about one shared pose, so that takes join without a jump."""
    chest = poses.global_rotations[:, sk.SPINE[-1], None]
    length = _length(joints, ARMS.roots, ARMS.middles, ARMS.ends)
    wrists = rotate(chest.mT, joints[:, sk.WRISTS] - joints[:, sk.SHOULDERS]) / length
    hinges = rotate(chest.mT, _hinges(joints, source, ARMS.roots, ARMS.middles, ARMS.ends))
    if hanging is not None:
        wrists += np.stack([HANGING_WRIST, HANGING_WRIST * [-1, 1, 1]]) - np.median(wrists[hanging], axis=0)
        hinges = np.stack([HANGING_HINGE, HANGING_HINGE * [1, -1, -1]]) + 0.5 * (hinges - hinges[hanging].mean(axis=0))
    beside_hips = ease(-4 * wrists[..., 1] - 2.4) * ease(2 - 5 * wrists[..., 2])  # the bundled ones are wider
    wrists[..., 0] += beside_hips * sk.OUTWARD * (0.7 * HANGING_WRIST[0] - sk.OUTWARD * wrists[..., 0]).clip(0)
    targets = poses.joints[:, sk.SHOULDERS] + rotate(chest, wrists) * poses.skeleton.arm_length_m
    return solve_limbs(poses, ARMS, targets, hinges=rotate(chest, hinges))
