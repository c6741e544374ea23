"""A skeleton on a device, posed in a few large operations, since each has a cost whatever its size."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from ..motion import skeleton as sk
from .features import Features

DOUBLINGS = 3
"""The longest chain, from the pelvis to a wrist, has two to this power of joints."""


@dataclass(frozen=True)
class Rig:
    blank: Float[Tensor, "23 1 4 4"]
    """Each joint's offset in a matrix with no rotation, and last the identity, as the pelvis's parent."""
    ancestors: Int[Tensor, "doublings 23"]
    """Each joint's first, second and fourth."""

    @classmethod
    def of(cls, skeleton: sk.Skeleton, like: Tensor) -> "Rig":
        blank = np.tile(np.eye(4), (sk.BODY_JOINTS + 1, 1, 1, 1))
        blank[1:-1, 0, :3, 3] = skeleton.offsets[1 : sk.BODY_JOINTS]
        ancestors = [np.array([*sk.PARENTS[: sk.BODY_JOINTS], -1]) % len(blank)]
        for _ in range(DOUBLINGS - 1):
            ancestors.append(ancestors[-1][ancestors[-1]])
        return cls(like.new_tensor(blank), torch.tensor(np.array(ancestors), device=like.device))

    def bones(self, features: Features) -> Float[Tensor, "frames 3 88"]:
        """The joints' global matrices side by side. Their product with `on_bones` gives points on the body."""
        matrices = self.blank.repeat(1, len(features.pelvis), 1, 1)
        matrices[:-1, :, :3, :3], matrices[0, :, :3, 3] = features.rotations.transpose(0, 1), features.pelvis
        for ancestors in self.ancestors:
            matrices = matrices.index_select(0, ancestors) @ matrices
        return matrices[:-1, :, :3].permute(1, 2, 0, 3).flatten(2)
