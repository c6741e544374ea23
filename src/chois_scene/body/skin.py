"""A body's skin on a motion, for many frames at once."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh import Trimesh

from ..geometry.shape import thin
from . import skeleton as sk
from .body import BODIES_KEPT, Body
from .kinematics import Poses

SPACING_M = 0.015
"""The mesh is far denser than this in the face, fingers and toes."""


@dataclass(frozen=True)
class Skin:
    """Some vertices. Each one's weighted offset from each joint makes skinning one product of matrices."""

    rest: Float[Array, "n 3"]
    shares: Float[Array, "n 208"]
    """The weighted offsets, then the weights."""
    normals: Float[Array, "n 156"]
    height_m: float
    """Of the body. The skin is scaled to fit a skeleton of another height."""

    def vertices(self, poses: Poses, frames: slice) -> Float[Array, "frames n 3"]:
        scale = poses.skeleton.height_m / self.height_m
        moves = np.hstack([scale * stacked(poses.global_rotations[frames]), poses.joints[frames]], dtype=np.float32)
        return np.tensordot(moves, self.shares, (1, 1)).mT

    def normals_at(self, poses: Poses, frame: int) -> Float[Array, "n 3"]:
        return self.normals @ stacked(poses.global_rotations[frame])


def stacked(rotations: Float[Array, "*batch 52 3 3"]) -> Float[Array, "*batch 156 3"]:
    return rotations.mT.reshape(*rotations.shape[:-3], -1, 3).astype(np.float32)


@lru_cache(maxsize=BODIES_KEPT)
def hand_skin(body: Body) -> Skin:
    """The vertices that follow the wrists and fingers by more than half their weight."""
    return skin_of(body, np.flatnonzero((body.weights * (body.bones >= min(sk.WRISTS))).sum(axis=1) > 0.5))


@lru_cache(maxsize=BODIES_KEPT)
def body_skin(body: Body) -> Skin:
    body = body.without_hair or body
    return skin_of(body, cKDTree(body.vertices).query(thin(body.vertices, SPACING_M))[1])


def skin_of(body: Body, chosen: Int[Array, "n"]) -> Skin:
    rest, weights = body.vertices[chosen], body.dense_weights()[chosen]
    normals = Trimesh(body.vertices, body.faces, process=False).vertex_normals[chosen]
    offsets, normals = (
        (weights[..., None] * vectors).reshape(len(chosen), -1).astype(np.float32)
        for vectors in (rest[:, None] - body.skeleton.rest_joints, normals[:, None])
    )
    return Skin(rest, np.hstack([offsets, weights]), normals, body.skeleton.height_m)
