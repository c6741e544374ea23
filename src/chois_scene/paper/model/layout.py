"""The published model's 220 numbers for a frame, their scaling, and the canonical frame of a window."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from jaxtyping import Float, Int
from numpy import ndarray as Array
from torch import Tensor, nn

from ...body import skeleton as sk
from ...body.footing import planted_feet
from ...body.kinematics import Poses
from ...core.motion import Motion
from ...geometry.transforms import Z, about, rigid, transform
from ...interaction.features import as_numpy, from_6d
from ..task import GIVEN_FRAMES, PAPER_JOINTS, WindowTask, paper_joints

_WIDTHS = (3, 9, 3 * len(PAPER_JOINTS), 6 * sk.BODY_JOINTS, 4)
CHANNELS = sum(_WIDTHS)
PARENTS = [sk.PARENTS[joint] for joint in PAPER_JOINTS]


@cache
def _tree(device: torch.device) -> tuple[Int[Tensor, "23"], Float[Tensor, "24 23"]]:
    """Each bone's parent, and which bones lie between the pelvis and each joint."""
    chains = np.eye(len(PARENTS), dtype=np.float32)
    for joint, parent in enumerate(PARENTS[1:], start=1):
        chains[joint] += chains[parent]
    return torch.tensor(PARENTS[1:], device=device), torch.tensor(chains[:, 1:], device=device)


@dataclass(frozen=True)
class Channels:
    position: Float[Tensor, "*frames 3"]
    turn: Float[Tensor, "*frames 3 3"]
    """The object's rotation from how it stood when its basis point set was taken. It need not be orthonormal."""
    joints: Float[Tensor, "*frames 24 3"]
    rows: Float[Tensor, "*frames 22 6"]
    """The first two rows of each global rotation."""
    contacts: Float[Tensor, "*frames 4"]
    """Of the hands, then the feet, with the object."""

    def pack(self) -> Float[Tensor, "*frames channels"]:
        matrices = (part.flatten(-2) for part in (self.turn, self.joints, self.rows))
        return torch.cat([self.position, *matrices, self.contacts], dim=-1)

    @classmethod
    def unpack(cls, packed: Float[Tensor, "*frames channels"]) -> "Channels":
        position, turn, joints, rows, contacts = packed.split(_WIDTHS, dim=-1)
        turn, joints, rows = (part.unflatten(-1, (-1, n)) for part, n in ((turn, 3), (joints, 3), (rows, 6)))
        return cls(position, turn, joints, rows, contacts)

    @classmethod
    def of(cls, poses: Poses, object_poses: Array, contacts: Array, frame: Array, reference: Array) -> "Channels":
        """`frame` is canonical from world, and `reference` the object's rotation for its BPS, in the world."""
        objects, turn = frame @ object_poses, frame[:3, :3]
        parts = (
            objects[:, :3, 3],
            objects[:, :3, :3] @ (turn @ reference).T,
            transform(frame, paper_joints(poses)),
            (turn @ poses.global_rotations[:, : sk.BODY_JOINTS])[..., :2, :].reshape(len(poses), -1, 6),
            contacts,
        )
        return cls(*(torch.tensor(part, dtype=torch.float32) for part in parts))

    @property
    def rotations(self) -> Float[Tensor, "*frames 22 3 3"]:
        return from_6d(self.rows).mT

    def posed_joints(self, offsets: Float[Tensor, "*#frames 24 3"]) -> Float[Tensor, "*frames 24 3"]:
        """From the pelvis and the rotations, which alone drive the body."""
        parents, chains = _tree(self.rows.device)
        bones = (self.rotations[..., parents, :, :] * offsets[..., 1:, None, :]).sum(dim=-1)
        return self.joints[..., :1, :] + chains.to(bones.dtype) @ bones

    def motion(self, skeleton: sk.Skeleton, frame: Array, reference: Array, entity: str = WindowTask.entity) -> Motion:
        """The inverse of `of`. Feet are taken to be planted where they are slow."""
        world, back = as_numpy(self.rotations), np.linalg.inv(frame)
        local = np.concatenate(
            [back[:3, :3] @ world[:, :1], world[:, PARENTS[1 : sk.BODY_JOINTS]].mT @ world[:, 1:]], 1
        )
        poses = Poses(skeleton, transform(back, as_numpy(self.joints[:, 0])), local)
        turns = _nearest_rotations(as_numpy(self.turn)) @ frame[:3, :3] @ reference
        object_poses, hands = back @ rigid(turns, as_numpy(self.position)), as_numpy(self.contacts[:, :2]) > 0.5
        return Motion(poses, {entity: object_poses}, hands, planted_feet(poses.joints))


class MinMax(nn.Module):
    """Brings the positions of the object and the joints into [-1, 1], and leaves the other channels."""

    low: Tensor
    high: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("low", -torch.ones(CHANNELS))
        self.register_buffer("high", torch.ones(CHANNELS))

    def set(self, positions: Float[Tensor, "2 3"], joints: Float[Tensor, "2 24 3"]) -> None:
        """Each is the least values, then the greatest."""
        for end, bound in enumerate((self.low, self.high)):
            parts = Channels.unpack(bound)
            parts.position.copy_(positions[end])
            parts.joints.copy_(joints[end])

    def forward(self, values: Tensor) -> Tensor:
        return 2 * (values - self.low) / (self.high - self.low) - 1

    def undo(self, values: Tensor) -> Tensor:
        return (values + 1) / 2 * (self.high - self.low) + self.low


def canonical_frame(poses: Poses, trans2joint: Sequence[float]) -> Float[Array, "4 4"]:
    """Canonical from world: at first the person faces -y, and SMPL-X's translation is above the origin."""
    x, y = poses.rotations[0, sk.PELVIS, :2, 0]
    turn = about(Z, -np.arctan2(y, x))
    return rigid(turn, -(turn @ poses.pelvis[0] + trans2joint) * [1, 1, 0])


def shown(window: Float[Tensor, "frames channels"], length: int) -> Float[Tensor, "frames channels"]:
    """What the model is told of a scaled window: the first frame, three level waypoints, and the object's end."""
    mask = torch.zeros_like(window)
    mask[0, : -_WIDTHS[-1]], mask[list(GIVEN_FRAMES[1:-1]), :2], mask[length - 1, :3] = 1, 1, 1
    return window * mask


def _nearest_rotations(matrices: Float[Array, "frames 3 3"]) -> Float[Array, "frames 3 3"]:
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    return left @ right
