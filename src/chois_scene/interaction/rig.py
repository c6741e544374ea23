"""A skeleton on a device, posed in a few large operations, since each has a cost whatever its size.

Frames are the last axis here, and a matrix is its columns, because batches of small matrices multiply slowly.
"""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from numpy import ndarray as Array
from torch import Tensor

from ..body import skeleton as sk
from ..body.kinematics import on_bones

DOUBLINGS = 3
"""The longest chain, from the pelvis to a wrist, has two to this power of joints."""


@dataclass(frozen=True)
class Rig:
    offsets: Float[Tensor, "21 3 1"]
    identity: Float[Tensor, "4 3 1"]
    """It comes after the joints, as the pelvis's parent."""
    ancestors: Int[Tensor, "doublings 23"]
    """Each joint's first, second and fourth."""

    @classmethod
    def of(cls, skeleton: sk.Skeleton, like: Tensor) -> "Rig":
        new, ancestors = like.new_tensor, [np.array([*sk.PARENTS[: sk.BODY_JOINTS], -1]) % (sk.BODY_JOINTS + 1)]
        for _ in range(DOUBLINGS - 1):
            ancestors.append(ancestors[-1][ancestors[-1]])
        offsets, identity = skeleton.offsets[1 : sk.BODY_JOINTS, :, None], np.eye(4, 3)[..., None]
        return cls(new(offsets), new(identity), new(np.array(ancestors), dtype=torch.long))

    def bones(
        self, pelvis: Float[Tensor, "3 frames"], rotations: Float[Tensor, "22 3 3 frames"]
    ) -> Float[Tensor, "22 4 3 frames"]:
        """Each joint's global axes, and then its place."""
        bones = pelvis.new_empty(sk.BODY_JOINTS + 1, 4, *pelvis.shape)
        bones[:-1, :3], bones[0, 3], bones[1:-1, 3], bones[-1] = rotations, pelvis, self.offsets, self.identity
        for ancestors in self.ancestors.unbind():
            x, y, z, origins = bones.index_select(0, ancestors).split(1, dim=1)
            along_x, along_y, along_z = bones.split(1, dim=2)
            bones = (x * along_x).addcmul_(y, along_y).addcmul_(z, along_z)
            bones[:, 3:].add_(origins)
        return bones[:-1]


@dataclass(frozen=True)
class BodyPoints:
    """Points that are fixed to bones."""

    weights: Float[Tensor, "points joints*4"]
    """Their product with the bones gives their places."""
    moved_by: Float[Tensor, "joints points"]
    """One where the joint is that of the point's bone, or above it."""

    @classmethod
    def of(
        cls, joints: Int[Array, "n"] | list[int], like: Tensor, offsets: Float[Array, "n 3"] | float = 0.0
    ) -> "BodyPoints":
        subtrees = np.eye(sk.BODY_JOINTS)
        for joint in range(1, sk.BODY_JOINTS):
            subtrees[:, joint] += subtrees[:, sk.PARENTS[joint]]
        return cls(like.new_tensor(on_bones(joints, offsets).T.copy()), like.new_tensor(subtrees[:, joints]))
