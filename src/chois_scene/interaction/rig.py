"""A skeleton on a device, posed in a few large operations, since each has a cost whatever its size."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import pad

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

    @classmethod
    def of(cls, skeleton: sk.Skeleton, like: Tensor) -> "Rig":
        new, ancestors = like.new_tensor, [np.array([*sk.PARENTS[: sk.BODY_JOINTS], -1]) % (sk.BODY_JOINTS + 1)]
        for _ in range(DOUBLINGS - 1):
            ancestors.append(ancestors[-1][ancestors[-1]])
        offsets, identity = skeleton.offsets[1 : sk.BODY_JOINTS, :, None, None], np.eye(3, 4)[None, ..., None]
        return cls(new(offsets), new(identity), new(np.array(ancestors), dtype=torch.long))

    def bones(self, features: Features) -> Float[Tensor, "frames 3 joints*4"]:
        """The joints' global matrices side by side. Their product with `on_bones` gives points on the body."""
        frames = len(features.pelvis)  # they go last, since batches of small matrices multiply slowly
        shifts = torch.cat([features.pelvis.T[None, :, None], self.offsets.expand(-1, -1, -1, frames)])
        matrices = torch.cat([features.rotations.permute(1, 2, 3, 0), shifts], dim=2).contiguous()
        matrices = torch.cat([matrices, self.identity.expand(-1, -1, -1, frames)])
        for ancestors in self.ancestors:
            turns, shifts = matrices.index_select(0, ancestors).split(3, dim=2)
            matrices = (turns[:, :, :, None] * matrices[:, None]).sum(dim=2) + pad(shifts, (0, 0, 3, 0))
        return matrices[:-1].permute(3, 1, 0, 2).flatten(2)
