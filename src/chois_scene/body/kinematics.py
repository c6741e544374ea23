"""Forward kinematics, for NumPy arrays and (differentiably) for torch tensors."""

from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..geometry.transforms import blend, heading_of, rotate
from .skeleton import BODY_JOINTS, PARENTS, PELVIS, WRISTS, Skeleton


def forward_kinematics(
    pelvis: Float[Any, "*batch 3"],
    rotations: Float[Any, "*batch joints 3 3"],
    offsets: Float[Any, "*#batch 52 3"],
    library: ModuleType = np,
) -> tuple[Float[Any, "*batch joints 3"], Float[Any, "*batch joints 3 3"]]:
    """Joint positions and global rotations from local ones. `library` is `numpy` or `torch`.

    Only the joints that `rotations` has are posed, so the first 22 give the body without its fingers.
    """
    local = list(library.moveaxis(rotations, -3, 0))  # one split differentiates far faster than a slice per joint
    positions, world = [pelvis], [local[0]]
    for joint, parent in enumerate(PARENTS[1 : len(local)], start=1):
        positions.append(positions[parent] + (world[parent] @ offsets[..., joint, :, None])[..., 0])
        world.append(world[parent] @ local[joint])
    return library.stack(positions, -2), library.stack(world, -3)


def on_bones(
    joints: Int[Array, "n"] | list[int], offsets: Float[Array, "n 3"] | float = 0.0
) -> Float[Array, "joints*4 n"]:
    """Points at offsets from body joints. Times the joints' 3 by 4 matrices, side by side, this gives their places."""
    weights, points = np.zeros((BODY_JOINTS, 4, len(joints))), np.arange(len(joints))
    weights[joints, :3, points], weights[joints, 3, points] = offsets, 1.0
    return weights.reshape(-1, len(joints))


@dataclass(frozen=True)
class Poses:
    """A skeleton's pose in each frame. The pelvis's rotation is global; the others are local."""

    skeleton: Skeleton
    pelvis: Float[Array, "frames 3"]
    rotations: Float[Array, "frames joints 3 3"]

    def __len__(self) -> int:
        return len(self.pelvis)

    def __getitem__(self, frames: slice | Int[Array, "n"]) -> "Poses":
        return Poses(self.skeleton, self.pelvis[frames], self.rotations[frames])

    def with_frames(self, frames: slice, other: "Poses") -> "Poses":
        pelvis, rotations = self.pelvis.copy(), self.rotations.copy()
        pelvis[frames], rotations[frames] = other.pelvis, other.rotations
        return Poses(self.skeleton, pelvis, rotations)

    def towards(self, other: "Poses", share: Float[Array, "frames 1"]) -> "Poses":
        pelvis = self.pelvis + share * (other.pelvis - self.pelvis)
        return Poses(self.skeleton, pelvis, blend(self.rotations, other.rotations, share))

    @property
    def stances(self) -> Float[Array, "frames 3"]:
        """The pelvis's x, y and unwrapped heading."""
        return np.column_stack([self.pelvis[:, :2], heading_of(self.rotations[:, PELVIS, :, 0])])

    @cached_property
    def _posed(self) -> tuple[Array, Array]:
        """As `forward_kinematics`, with the frames last, since NumPy multiplies small matrices one by one."""
        world, offsets = np.array(self.rotations.transpose(1, 2, 3, 0), float, order="C"), self.skeleton.offsets
        positions = np.empty_like(world[:, 0])
        positions[PELVIS] = self.pelvis.T
        for joint, parent in enumerate(PARENTS[1 : len(world)], start=1):
            positions[joint] = positions[parent] + offsets[joint] @ world[parent]
            world[joint] = np.einsum("ikf,kjf->ijf", world[parent], world[joint])
        return positions.transpose(2, 0, 1).copy(), world.transpose(3, 0, 1, 2).copy()

    @property
    def joints(self) -> Float[Array, "frames joints 3"]:
        return self._posed[0]

    @property
    def global_rotations(self) -> Float[Array, "frames joints 3 3"]:
        return self._posed[1]

    @property
    def palms(self) -> Float[Array, "frames 2 3"]:
        return self.joints[:, WRISTS] + rotate(self.global_rotations[:, WRISTS], self.skeleton.palms)
