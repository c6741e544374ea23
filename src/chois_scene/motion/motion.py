"""A person and an object, frame by frame."""

from dataclasses import dataclass, fields

from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from .kinematics import Poses


@dataclass(frozen=True)
class Motion:
    poses: Poses
    object_poses: Float[Array, "frames 4 4"]
    """World from object."""
    hand_contact: Bool[Array, "frames 2"]
    foot_contact: Bool[Array, "frames 2"]
    phase: Int[Array, "frames"]

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> "Motion":
        return Motion(*(getattr(self, field.name)[frames] for field in fields(self)))
