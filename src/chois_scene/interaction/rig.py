"""A skeleton on a device, posed in a few large operations, since each has a cost whatever its size.

Frames are the last axis here, because batches of small matrices multiply slowly.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from ..body import skeleton as sk
from .features import Features

DOUBLINGS = 3
"""The longest chain, from the pelvis to a wrist, has two to this power of joints."""


@dataclass(frozen=True)
class Rig:
    offsets: Float[Tensor, "21 3 1 1"]
    identity: Float[Tensor, "1 3 4 1"]
    """It comes after the joints, as the pelvis's parent."""
    ancestors: Int[Tensor, "doublings 23"]
    """Each joint's first, second and fourth."""
    subtrees: Float[Tensor, "22 22"]
    """Which joints each one moves."""

    @classmethod
    def of(cls, skeleton: sk.Skeleton, like: Tensor) -> "Rig":
        new, ancestors = like.new_tensor, [np.array([*sk.PARENTS[: sk.BODY_JOINTS], -1]) % (sk.BODY_JOINTS + 1)]
        for _ in range(DOUBLINGS - 1):
            ancestors.append(ancestors[-1][ancestors[-1]])
        subtrees = np.eye(sk.BODY_JOINTS)
        for joint in range(1, sk.BODY_JOINTS):
            subtrees[:, joint] += subtrees[:, sk.PARENTS[joint]]
        offsets, identity = skeleton.offsets[1 : sk.BODY_JOINTS, :, None, None], np.eye(3, 4)[None, ..., None]
        return cls(new(offsets), new(identity), new(np.array(ancestors), dtype=torch.long), new(subtrees))

    def bones(self, features: Features) -> Float[Tensor, "frames 3 joints*4"]:
        """The joints' global matrices side by side. Their product with `on_bones` gives points on the body."""
        return _Posing.apply(features.pelvis, features.rotations, self)


class _Posing(torch.autograd.Function):
    """Forward kinematics. Its gradient is one sum over each joint's subtree, which is quicker than retracing it."""

    @staticmethod
    def forward(
        context: Any, pelvis: Float[Tensor, "frames 3"], rotations: Float[Tensor, "frames 22 3 3"], rig: Rig
    ) -> Float[Tensor, "frames 3 joints*4"]:
        frames = len(pelvis)
        shifts = torch.cat([pelvis.T[None, :, None], rig.offsets.expand(-1, -1, -1, frames)])
        matrices = torch.cat([rotations.permute(1, 2, 3, 0), shifts], dim=2).contiguous()
        matrices = torch.cat([matrices, rig.identity.expand(-1, -1, -1, frames)])
        for ancestors in rig.ancestors:
            turns, shifts = matrices.index_select(0, ancestors).split(3, dim=2)
            matrices = _product(turns, matrices)
            matrices[:, :, 3:].add_(shifts)
        context.matrices, context.rig = matrices, rig
        return matrices[:-1].permute(3, 1, 0, 2).flatten(2)

    @staticmethod
    def backward(context: Any, gradient: Float[Tensor, "frames 3 joints*4"]) -> tuple[Tensor, Tensor, None]:
        rig, matrices = context.rig, context.matrices[:-1]
        gradient = gradient.unflatten(2, (-1, 4)).permute(2, 1, 3, 0).contiguous()
        about_origin = torch.cat([_product(gradient, matrices.transpose(1, 2)), gradient[:, :, 3:]], dim=2)
        moments, forces = (rig.subtrees @ about_origin.flatten(1)).view_as(matrices).split(3, dim=2)
        turns, places = matrices.split(3, dim=2)
        of_global = _product(moments - forces * places.transpose(1, 2), turns)
        parents = context.matrices.index_select(0, rig.ancestors[0, :-1])[:, :, :3]
        return forces[0, :, 0].T, _product(parents.transpose(1, 2), of_global).permute(3, 0, 1, 2), None


def _product(left: Float[Tensor, "n i k frames"], right: Float[Tensor, "n k j frames"]) -> Tensor:
    return (left[:, :, :, None] * right[:, None]).sum(dim=2)
