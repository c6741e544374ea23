"""A person and what they move, frame by frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body.body import Body
from ..body.kinematics import Poses
from ..body.retargeting import retargeted


@dataclass(frozen=True)
class Motion:
    poses: Poses
    tracks: Mapping[str, Float[Array, "frames 4 4"]]
    """World from entity, for each moved entity by name."""
    hand_contact: Bool[Array, "frames 2"]
    foot_contact: Bool[Array, "frames 2"]

    @classmethod
    def of(cls, poses: Poses, tracks: Mapping[str, Float[Array, "frames 4 4"]]) -> "Motion":
        """Of someone who stands with free hands."""
        free = np.zeros((len(poses), 2), bool)
        return cls(poses, tracks, free, ~free)

    @classmethod
    def joined(cls, parts: Sequence["Motion"]) -> "Motion":
        pelvis = np.concatenate([one.poses.pelvis for one in parts])
        return cls(
            Poses(parts[0].poses.skeleton, pelvis, np.concatenate([one.poses.rotations for one in parts])),
            {name: np.concatenate([one.tracks[name] for one in parts]) for name in parts[0].tracks},
            np.concatenate([one.hand_contact for one in parts]),
            np.concatenate([one.foot_contact for one in parts]),
        )

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> "Motion":
        tracks = {name: track[frames] for name, track in self.tracks.items()}
        return Motion(self.poses[frames], tracks, self.hand_contact[frames], self.foot_contact[frames])

    def retargeted(self, source: Body, target: Body) -> "Motion":
        """From one body to another of the same height. There and back is the same to within millimetres."""
        if source is target:
            return self
        return replace(self, poses=retargeted(self.poses, self.hand_contact, source, target))

    @property
    def object_poses(self) -> Float[Array, "frames 4 4"]:
        """The track of a motion that moves exactly one entity."""
        (track,) = self.tracks.values()
        return track

    def with_object_poses(self, track: Float[Array, "frames 4 4"]) -> "Motion":
        (name,) = self.tracks
        return replace(self, tracks={name: track})
