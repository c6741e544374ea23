"""Captured clips onto the bundled skeleton.

The sources' rest poses are missing or differ, so each clip is calibrated on itself: its mean upright pose gives the
trunk's rest rotations, its flat stances the feet's, and the way its knees and elbows bend gives their axes.
"""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.footing import plant_feet, planted_feet, sole_points
from ..body.ik import ARMS, LEGS, solve_limbs
from ..body.kinematics import Poses
from ..geometry.transforms import Z, about, blend, heading_of, orthonormalise, rotate, smooth, unit
from .captures import Capture

_CHAINS = {  # the trunk, then the left leg and the left arm; {L} and the like stand for the side
    "o3de": "C_pelvis_JNT C_spine_01_JNT C_spine_03_JNT C_spine_04_JNT C_neck_01_JNT C_head_JNT "
    "{L}_leg_JNT {L}_knee_JNT {L}_foot_JNT {L}_toe_JNT {L}_clavicle_JNT {L}_arm_JNT {L}_elbow_JNT {L}_wrist_JNT",
    "accad": "Hips Spine Spine Spine1 Neck Head "
    "{Left}UpLeg {Left}Leg {Left}Foot {Left}ToeBase {Left}Shoulder {Left}Arm {Left}ForeArm {Left}Hand",
    "cmu": "hip abdomen chest chest neck head "
    "{l}Thigh {l}Shin {l}Foot {l}Foot_End {l}Collar {l}Shldr {l}ForeArm {l}Hand",
}
TRUNK = [sk.PELVIS, *sk.SPINE, sk.NECK, sk.HEAD]
_SIDED = [sk.HIPS, sk.KNEES, sk.ANKLES, sk.TOES, sk.COLLARS, sk.SHOULDERS, sk.ELBOWS, sk.WRISTS]

WIDER_STANCE_M = 0.018
"""The bundled hips are wider than the sources': without this the knees look knocked."""
HANGING_WRIST = np.array([0.13, -0.955, 0.14])
"""Where a left wrist hangs from its shoulder on average, in arm lengths and the rest pose's axes."""
HANGING_HINGE = np.array([-0.94, -0.15, 0.3])


@dataclass(frozen=True)
class RetargetedCapture:
    """A retargeted clip."""

    kind: str
    poses: Poses
    contact: Bool[Array, "frames 2"]
    lean: Float[Array, "frames"]
    """The angle between the captured trunk and the vertical, which calibration would otherwise hide."""


def retarget(clip: Capture, skeleton: sk.Skeleton) -> RetargetedCapture:
    columns = _columns(clip)
    joints = smooth(clip.joints[:, columns], 0.7)
    source = orthonormalise(smooth(clip.global_rotations[:, columns], 0.9))
    upright = joints[:, sk.NECK, 2] > 0.96 * np.percentile(joints[:, sk.NECK, 2], 95)
    facing = about(Z, heading_of(joints[:, sk.HIPS[0]] - joints[:, sk.HIPS[1]])) @ sk.UPRIGHT
    scale = skeleton.leg_length_m / _length(joints, LEGS.roots, LEGS.middles, LEGS.ends)

    world = source @ orthonormalise((source.mT @ facing[:, None])[upright].mean(axis=0))
    world[:, sk.SPINE[1]] = blend(world[:, sk.SPINE[0]], world[:, sk.SPINE[2]], np.full(len(world), 0.5))
    local = np.tile(np.eye(3), (len(world), sk.BODY_JOINTS, 1, 1))
    for joint in TRUNK + sk.COLLARS:
        local[:, joint] = world[:, sk.PARENTS[joint]].mT @ world[:, joint] if joint else world[:, joint]
    hips = scale * joints[:, sk.HIPS].mean(axis=1)
    poses = Poses(skeleton, hips - world[:, sk.PELVIS] @ skeleton.offsets[sk.HIPS].mean(axis=0), local)

    speed = np.linalg.norm(np.gradient(joints[:, [sk.ANKLES, sk.TOES]], axis=0), axis=-1) * sk.FPS * scale
    knees = _hinges(joints, source, LEGS.roots, LEGS.middles, LEGS.ends)
    ankles = scale * joints[:, sk.ANKLES] + WIDER_STANCE_M * sk.OUTWARD[:, None] * facing[:, None, :, 0]
    poses = solve_limbs(poses, LEGS, ankles, _feet(joints, source, speed.max(axis=1)), knees)
    poses = _with_arms(poses, joints, source, upright)
    contact = planted_feet(scale * joints)
    lowest = sole_points(poses)[..., 2].min(axis=(1, 2)) - skeleton.toe_height_m
    poses = replace(poses, pelvis=poses.pelvis - smooth(lowest, 4)[:, None] * Z)
    trunk = unit(joints[:, sk.NECK] - joints[:, sk.HIPS].mean(axis=1))
    return RetargetedCapture(clip.kind, plant_feet(poses, contact), contact, np.arccos(trunk[:, 2]))


def _columns(clip: Capture) -> list[int]:
    """The clip's joint for each of the 22 body joints."""
    columns = [0] * sk.BODY_JOINTS
    for side, word in enumerate(("Left", "Right")):
        names = _CHAINS[clip.source].format(Left=word, L=word[0], l=word[0].lower()).split()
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


def _with_arms(poses: Poses, joints: Array, source: Array, upright: Array) -> Poses:
    """The captured swing about one shared hanging pose, so that takes of different people join without a jump."""
    chest = poses.global_rotations[:, sk.SPINE[-1], None]
    length = _length(joints, ARMS.roots, ARMS.middles, ARMS.ends)
    wrists = rotate(chest.mT, joints[:, sk.WRISTS] - joints[:, sk.SHOULDERS]) / length
    wrists += np.stack([HANGING_WRIST, HANGING_WRIST * [-1, 1, 1]]) - np.median(wrists[upright], axis=0)
    wrists[..., 0] = sk.OUTWARD * np.maximum(sk.OUTWARD * wrists[..., 0], 0.7 * HANGING_WRIST[0])
    hinges = rotate(chest.mT, _hinges(joints, source, ARMS.roots, ARMS.middles, ARMS.ends))
    hinges = np.stack([HANGING_HINGE, HANGING_HINGE * [1, -1, -1]]) + 0.5 * (hinges - hinges[upright].mean(axis=0))
    targets = poses.joints[:, sk.SHOULDERS] + rotate(chest, wrists) * poses.skeleton.arm_length_m
    return solve_limbs(poses, ARMS, targets, hinges=rotate(chest, hinges))
