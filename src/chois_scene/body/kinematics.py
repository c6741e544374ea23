"""Forward kinematics, for NumPy arrays and (differentiably) for torch tensors."""

from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..geometry.compiled import kernel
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
        assert len(self.rotations) == len(self) and 0 < self.rotations.shape[1] <= len(self.skeleton.offsets)
        return _posed(self.pelvis, self.rotations, self.skeleton.offsets, np.array(PARENTS))

    @property
    def joints(self) -> Float[Array, "frames joints 3"]:
        return self._posed[0]

    @property
    def global_rotations(self) -> Float[Array, "frames joints 3 3"]:
        return self._posed[1]

    @property
    def palms(self) -> Float[Array, "frames 2 3"]:
        return self.joints[:, WRISTS] + rotate(self.global_rotations[:, WRISTS], self.skeleton.palms)


@kernel
def _posed(
    pelvis: Float[Array, "frames 3"],
    rotations: Float[Array, "frames joints 3 3"],
    offsets: Float[Array, "52 3"],
    parents: Int[Array, "52"],
) -> tuple[Float[Array, "frames joints 3"], Float[Array, "frames joints 3 3"]]:
    """As `forward_kinematics`, since NumPy multiplies small matrices slowly."""
    positions, world = np.empty(rotations.shape[:3]), np.empty(rotations.shape)
    for frame in range(len(rotations)):
        for row in range(3):
            positions[frame, 0, row] = pelvis[frame, row]
            for column in range(3):
                world[frame, 0, row, column] = rotations[frame, 0, row, column]
        for joint in range(1, rotations.shape[1]):
            parent, local, offset = parents[joint], rotations[frame, joint], offsets[joint]
            for row in range(3):
                x, y, z = world[frame, parent, row, 0], world[frame, parent, row, 1], world[frame, parent, row, 2]
                along = x * offset[0] + y * offset[1] + z * offset[2]
                positions[frame, joint, row] = positions[frame, parent, row] + along
                for column in range(3):
                    world[frame, joint, row, column] = (
                        x * local[0, column] + y * local[1, column] + z * local[2, column]
                    )
    return positions, world
