"""A person and an object, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ..body.kinematics import Poses


@dataclass(frozen=True)
class Motion:
    poses: Poses
    object_poses: Float[Array, "frames 4 4"]
    """World from object."""
    hand_contact: Bool[Array, "frames 2"]
    foot_contact: Bool[Array, "frames 2"]
    phase: Int[Array, "frames"]

    @classmethod
    def of(cls, poses: Poses, object_poses: Float[Array, "frames 4 4"]) -> "Motion":
        """Of someone who stands with free hands."""
        free = np.zeros((len(poses), 2), bool)
        return cls(poses, object_poses, free, ~free, np.zeros(len(poses), int))

    @classmethod
    def joined(cls, parts: Sequence["Motion"]) -> "Motion":
        pelvis, rotations = (
            np.concatenate([getattr(one.poses, name) for one in parts]) for name in ("pelvis", "rotations")
        )
        tracks = (np.concatenate([getattr(one, field.name) for one in parts]) for field in fields(cls)[1:])
        return cls(Poses(parts[0].poses.skeleton, pelvis, rotations), *tracks)

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> "Motion":
        return Motion(*(getattr(self, field.name)[frames] for field in fields(self)))
