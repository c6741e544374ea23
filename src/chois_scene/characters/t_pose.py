"""From a rig's rest pose, whether a T or an A, to the skeleton's own T-pose."""

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial.transform import Rotation

from ..body import skeleton as sk
from ..body.body import bundled_body
from ..geometry.transforms import X, Y, Z, about, frame, lengths, unit

AIMED = (*sk.HIPS, *sk.KNEES, *sk.SHOULDERS, *sk.ELBOWS, *sk.FINGER_JOINTS[..., :2].ravel())
"""The joints whose one bone is turned to lie as the bundled skeleton's does. The trunk keeps its own shape."""
STUB_M = 1e-3


def upright_axes(joints: Float[Array, "52 3"]) -> Float[Array, "3 3"]:
    """To x left, y up and z ahead, from the file's axes, which may have z up or face any way."""
    up = joints[sk.HEAD] - joints[sk.ANKLES].mean(axis=0)
    up = np.sign(up) * (np.abs(up) == np.abs(up).max())
    left = sk.OUTWARD @ (joints[sk.HIPS] + joints[sk.SHOULDERS])
    return frame(left - up * (left @ up), up).T


def completed(joints: Float[Array, "52 3"], has: Bool[Array, "52"]) -> Float[Array, "52 3"]:
    """With places for the joints that the rig lacks. One in the trunk lies on the next, so its turn moves no bone."""
    joints, usual = joints.copy(), bundled_body().skeleton
    for joint in (*sk.COLLARS, sk.NECK, *sk.SPINE[1::-1]):
        if not has[joint]:
            joints[joint] = joints[sk.CHILDREN[joint][0]] - STUB_M * unit(usual.offsets[sk.CHILDREN[joint][0]])
    size = lengths(joints[sk.WRISTS] - joints[sk.SHOULDERS]).mean() / usual.arm_length_m
    for joint in map(int, np.flatnonzero(~has)):
        parent = sk.PARENTS[joint]
        if joint in sk.TOES:
            joints[joint] = joints[parent] + usual.offsets[joint] * [size, 0, size] - 0.6 * joints[parent] * Y
        elif joint >= sk.BODY_JOINTS:
            along = _between(usual.offsets[parent], joints[parent] - joints[sk.PARENTS[parent]])
            joints[joint] = joints[parent] + size * along @ usual.offsets[joint]
    return joints


def straightened(joints: Float[Array, "52 3"]) -> tuple[Float[Array, "52 3"], Float[Array, "52 3 3"]]:
    """The joints in the T-pose, and each one's global turn on the way there."""
    usual, placed, turns = bundled_body().skeleton.offsets, joints.copy(), np.tile(np.eye(3), (len(joints), 1, 1))
    for joint, parent in enumerate(sk.PARENTS[1:], start=1):
        placed[joint], turns[joint] = placed[parent] + turns[parent] @ (joints[joint] - joints[parent]), turns[parent]
        children = sk.CHILDREN[joint]
        if joint in AIMED:
            turns[joint] = (
                _between(turns[parent] @ (joints[children[0]] - joints[joint]), usual[children[0]]) @ turns[parent]
            )
        elif joint in sk.WRISTS:
            turns[joint] = _palm_axes(usual[children]) @ _palm_axes(joints[children] - joints[joint]).T
        elif joint in sk.ANKLES:  # the sole stays level
            toe = joints[children[0]] - joints[joint]
            turns[joint] = about(Y, -np.arctan2(toe @ X, toe @ Z))
    return placed, turns


def _palm_axes(knuckles: Float[Array, "fingers 3"]) -> Float[Array, "3 3"]:
    index, _, pinky, *_ = knuckles
    return frame(knuckles[:4].mean(axis=0), index - pinky)


def _between(start: Float[Array, "3"], end: Float[Array, "3"]) -> Float[Array, "3 3"]:
    """The least turn from one direction to another."""
    return Rotation.align_vectors([unit(end)], [unit(start)])[0].as_matrix()
