"""What the model samples in each frame, and its one layout.

Everything is relative to the timeline, in the frame of the person's planned stance (x ahead, y left, z up).
So the model sees small numbers, and the same ones however the scene is turned or shifted.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import skeleton as sk
from ..body.kinematics import Poses, forward_kinematics
from ..core.motion import Motion
from ..core.timeline import Timeline
from ..geometry.transforms import Z, about, from_stance, rigid, smooth, to_stance, turn_xy

EFFECTORS = sk.ANKLES + sk.TOES + sk.WRISTS
_WIDTHS = (3, sk.BODY_JOINTS * 6, len(EFFECTORS) * 3, 3, 6, 2, 2)
FEATURE_WIDTH = sum(_WIDTHS)
GROUND_SMOOTHING_FRAMES = 8.0


@dataclass(frozen=True)
class Planned:
    """What features are relative to, in some frames of a timeline."""

    stances: Float[np.ndarray, "frames 3"]
    ground: Float[np.ndarray, "frames 3"]
    """The terrain's height below each stance, with its steps made ramps, as a vertical vector."""
    tracks: Mapping[str, Float[np.ndarray, "frames 4 4"]]

    @classmethod
    def of(cls, timeline: Timeline, frames: slice = slice(None)) -> "Planned":
        if len(timeline.tracks) > 1:
            raise ValueError(
                f"The model samples one entity at a time, and this timeline moves {list(timeline.tracks)}."
            )
        ground = smooth(timeline.terrain.floor(timeline.root), GROUND_SMOOTHING_FRAMES)[:, None] * Z
        return cls(timeline.root[frames], ground[frames], {name: own[frames] for name, own in timeline.tracks.items()})


class FeatureChannels(NamedTuple):
    """Views of the packed `Features`. A rotation is its first two columns."""

    pelvis: Tensor
    rotations: Tensor
    effectors: Tensor
    object_shift: Tensor
    object_tilt: Tensor
    hand_contact: Tensor
    foot_contact: Tensor

    @classmethod
    def of(cls, packed: Tensor, dim: int = -1) -> "FeatureChannels":
        return cls(*packed.split(_WIDTHS, dim=dim))


@dataclass(frozen=True)
class Features:
    pelvis: Float[Tensor, "*frames 3"]
    rotations: Float[Tensor, "*frames 22 3 3"]
    effectors: Float[Tensor, "*frames 6 3"]
    """Joint positions, which the network reads more easily than chains of rotations. The motion never uses them."""
    object_shift: Float[Tensor, "*frames 3"]
    """From the object's planned position."""
    object_tilt: Float[Tensor, "*frames 3 3"]
    """Applied after the object's planned rotation."""
    hand_contact: Float[Tensor, "*frames 2"]
    foot_contact: Float[Tensor, "*frames 2"]

    def pack(self) -> Float[Tensor, "*frames features"]:
        parts = (
            self.pelvis,
            self.rotations[..., :2].mT.flatten(-3),
            self.effectors.flatten(-2),
            self.object_shift,
            self.object_tilt[..., :2].mT.flatten(-2),
            self.hand_contact,
            self.foot_contact,
        )
        return torch.cat(parts, dim=-1)

    @classmethod
    def unpack(cls, packed: Float[Tensor, "*frames features"]) -> "Features":
        pelvis, rotations, effectors, shift, tilt, hands, feet = FeatureChannels.of(packed)
        rotations = from_6d(rotations.unflatten(-1, (-1, 6)))
        return cls(pelvis, rotations, effectors.unflatten(-1, (-1, 3)), shift, from_6d(tilt), hands, feet)

    @classmethod
    def of(cls, motion: Motion, planned: Planned) -> "Features":
        stance, facing = planned.stances, about(Z, planned.stances[:, 2])
        rotations = motion.poses.rotations[:, : sk.BODY_JOINTS].copy()
        rotations[:, sk.PELVIS] = facing.mT @ rotations[:, sk.PELVIS]
        shift, tilt = np.zeros((len(motion), 3)), np.tile(np.eye(3), (len(motion), 1, 1))
        for name, track in planned.tracks.items():
            shift = turn_xy((motion.tracks[name] - track)[:, :3, 3], -stance[:, 2])
            tilt = facing.mT @ motion.tracks[name][:, :3, :3] @ track[:, :3, :3].mT @ facing
        pelvis = to_stance(stance, motion.poses.pelvis - planned.ground)
        effectors = to_stance(stance[:, None], motion.poses.joints[:, EFFECTORS] - planned.ground[:, None])
        parts = pelvis, rotations, effectors, shift, tilt, motion.hand_contact, motion.foot_contact
        return cls(*(torch.tensor(part, dtype=torch.float32) for part in parts))

    def motion(self, planned: Planned, skeleton: sk.Skeleton) -> Motion:
        stance, facing = planned.stances, about(Z, planned.stances[:, 2])
        rotations = as_numpy(self.rotations)
        rotations[:, sk.PELVIS] = facing @ rotations[:, sk.PELVIS]
        tilt, shift = (
            facing @ as_numpy(self.object_tilt) @ facing.mT,
            turn_xy(as_numpy(self.object_shift), stance[:, 2]),
        )
        tracks = {name: rigid(tilt @ own[:, :3, :3], own[:, :3, 3] + shift) for name, own in planned.tracks.items()}
        poses = Poses(skeleton, from_stance(stance, as_numpy(self.pelvis)) + planned.ground, rotations)
        return Motion(poses, tracks, as_numpy(self.hand_contact) > 0.5, as_numpy(self.foot_contact) > 0.5)

    def joints_and_palms(
        self, skeleton: sk.Skeleton, scale: Tensor | None = None
    ) -> tuple[Float[Tensor, "*frames 22 3"], Float[Tensor, "*frames 2 3"]]:
        """By differentiable forward kinematics. `scale` resizes the skeleton, and broadcasts over (joint, xyz)."""
        offsets, palms = self.pelvis.new_tensor(skeleton.offsets), self.pelvis.new_tensor(skeleton.palms)
        if scale is not None:
            offsets, palms = scale * offsets, scale * palms
        joints, world = forward_kinematics(self.pelvis, self.rotations, offsets, torch)
        return joints, joints[..., sk.WRISTS, :] + (world[..., sk.WRISTS, :, :] @ palms[..., None])[..., 0]


def from_6d(columns: Float[Tensor, "*batch 6"]) -> Float[Tensor, "*batch 3 3"]:
    first, second = columns.movedim(-1, 0).contiguous().split(3)  # torch is slow along a short last axis
    x = _unit(first)
    y = _unit(second - (x * second).sum(dim=0) * x)
    return torch.stack([x, y, torch.linalg.cross(x, y, dim=0)], dim=1).movedim((0, 1), (-2, -1))


def _unit(vectors: Float[Tensor, "3 *batch"]) -> Float[Tensor, "3 *batch"]:
    return vectors * (vectors * vectors).sum(dim=0).clamp(min=1e-24).rsqrt()


def as_numpy(values: Tensor) -> np.ndarray:
    return values.detach().cpu().numpy().astype(float)
