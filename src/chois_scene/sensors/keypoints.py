"""COCO's 17 keypoints on a body: five on the face's skin, and twelve joints."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.body import Body
from ..body.kinematics import Poses
from ..geometry.transforms import rotate

_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
NAMES = ("nose", *(f"{side}_{part}" for part in _PAIRS for side in sk.SIDES))
JOINTS = [sk.JOINT_NAMES.index(name) for name in NAMES[5:]]
LIMBS = [
    *([16, 14], [14, 12], [17, 15], [15, 13], [12, 13], [6, 12], [7, 13], [6, 7], [6, 8], [7, 9]),
    *([8, 10], [9, 11], [2, 3], [1, 2], [1, 3], [2, 4], [3, 5], [4, 6], [5, 7]),
]
"""COCO's `skeleton`, which counts from 1."""
FLESH_M = np.repeat([0.04, 0.03, 0.04, 0.15, 0.1, 0.1, 0.2, 0.12, 0.12], [1, *[2] * len(_PAIRS)])
"""A keypoint is seen if the person's own skin is no farther in front of it than this."""
EYE_FROM_NOSE_M = np.array([0.031, 0.035])
"""Aside and up, for someone 1.72 m tall."""


def face_offsets(body: Body) -> Float[Array, "5 3"]:
    """From the head's joint at rest, found on the mesh, so that they fit any body."""
    body = body.without_hair or body
    head = body.vertices[body.dense_weights()[:, sk.HEAD] > 0.9]
    size, crown = body.skeleton.height_m / 1.72, head[:, 1].max()
    face = head[np.abs(crown - 0.135 * size - head[:, 1]) < 0.04 * size]
    nose, eyes = face[face[:, 2].argmax()], []
    front = head[head[:, 2] > (nose[2] + head[:, 2].min()) / 2]
    for side in sk.OUTWARD:
        gaps = np.linalg.norm(front[:, :2] - nose[:2] - size * EYE_FROM_NOSE_M * [side, 1], axis=1)
        near = front[gaps <= max(0.012, gaps.min())]  # a coarse mesh may have no vertex so near
        eyes.append(near[near[:, 2].argmax()])
    ears = face[(face[:, :1] * sk.OUTWARD).argmax(axis=0)]
    return np.vstack([nose, eyes, ears]) - body.skeleton.rest_joints[sk.HEAD]


def keypoints_of(poses: Poses, face: Float[Array, "5 3"]) -> Float[Array, "frames 17 3"]:
    on_face = poses.joints[:, [sk.HEAD]] + rotate(poses.global_rotations[:, [sk.HEAD]], face)
    return np.concatenate([on_face, poses.joints[:, JOINTS]], axis=1)
