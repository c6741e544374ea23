"""A window's clean estimate as guidance sees it: where its points are, and how its channels would move them.

A push on a point is a force and a torque at every joint above it. That gives the gradient in closed form, at a third
of the cost of automatic differentiation. Frames are the last axis of all that is kept here.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from jaxtyping import Float
from torch import Tensor
from torch.linalg import cross

from .features import FeatureChannels
from .rig import BodyPoints, Rig

Points = Float[Tensor, "frames points 3"]
"""In the frames of the planned stances."""


def rotated(matrices: Float[Tensor, "frames 3 3"], points: Points) -> Points:
    """Several times as fast as a batch of small products. The result has its frames last in memory, as `places` has."""
    (x, y, z), (along_x, along_y, along_z) = matrices.permute(2, 1, 0).contiguous(), points.permute(2, 1, 0)[:, :, None]
    return (x * along_x).addcmul_(y, along_y).addcmul_(z, along_z).permute(2, 0, 1)


@dataclass(frozen=True)
class BodyPushes:
    points: BodyPoints
    pushes: Points
    joint_shares: Float[Tensor, "22 1 1"] | float = 1.0
    pelvis_share: Float[Tensor, "frames"] | float = 1.0
    """How readily each joint turns, and the pelvis shifts."""


@dataclass(frozen=True)
class ObjectPushes:
    levers: Points
    """From the object's origin."""
    pushes: Points


@dataclass(frozen=True)
class Pushes:
    """What a guidance term asks for. They are minus half of its error's gradient, with respect to the points."""

    errors: Float[Tensor, "frames"]
    on_body: BodyPushes | None = None
    on_object: ObjectPushes | None = None


class PosedEstimate:
    def __init__(self, values: Float[Tensor, "features frames"], rig: Rig) -> None:
        self.values, self.channels, self._rig = values, FeatureChannels.of(values, dim=0), rig

    @cached_property
    def bones(self) -> Float[Tensor, "22 4 3 frames"]:
        return self._rig.bones(self.channels.pelvis, self._joints.axes)

    @property
    def object_tilt(self) -> Float[Tensor, "frames 3 3"]:
        return self._tilt.axes[0].permute(2, 1, 0)

    def orthonormalised(self) -> Float[Tensor, "features frames"]:
        """A copy of the values, with each rotation's two columns square and of unit length."""
        channels = FeatureChannels.of(values := self.values.clone(), dim=0)
        channels.rotations.copy_(self._joints.axes[:, :2].flatten(0, 2))
        channels.object_tilt.copy_(self._tilt.axes[:, :2].flatten(0, 2))
        return values

    def places(self, points: BodyPoints) -> Points:
        return self._places(points).permute(2, 0, 1)

    def descent(self, pushes: Pushes) -> Float[Tensor, "features frames"]:
        """Minus half of the error's gradient, with respect to the channels."""
        descent = torch.zeros_like(self.values)
        channels = FeatureChannels.of(descent, dim=0)
        if body := pushes.on_body:
            own, (axes, joints) = body.pushes.permute(1, 2, 0).contiguous(), self.bones.split(3, dim=1)
            both = torch.cat([own, cross(self._places(body.points), own, dim=1)], dim=1)
            forces, torques = (body.points.moved_by @ both.flatten(1)).unflatten(1, (2, 3, -1)).unbind(dim=1)
            torques = (torques - cross(joints[:, 0], forces, dim=1)) * body.joint_shares
            channels.pelvis.copy_(forces[0] * body.pelvis_share)
            channels.rotations.copy_(self._joints.descent(axes, torques))
        if thing := pushes.on_object:
            torque = cross(thing.levers, thing.pushes).sum(dim=1).T
            channels.object_shift.copy_(thing.pushes.sum(dim=1).T)
            channels.object_tilt.copy_(self._tilt.descent(self._tilt.axes, torque[None]))
        return descent

    def _places(self, points: BodyPoints) -> Float[Tensor, "points 3 frames"]:
        return (points.weights @ self.bones.reshape(points.weights.shape[1], -1)).unflatten(1, (3, -1))

    @cached_property
    def _joints(self) -> "_Rotations":
        return _Rotations(self.channels.rotations)

    @cached_property
    def _tilt(self) -> "_Rotations":
        return _Rotations(self.channels.object_tilt)


class _Rotations:
    """From two columns each, by Gram-Schmidt, as in `from_6d`."""

    def __init__(self, columns: Float[Tensor, "rotations*6 frames"]) -> None:
        first, second = columns.unflatten(0, (-1, 2, 3)).unbind(dim=1)
        self._first_scale = _inverse_length(first)
        x = first * self._first_scale
        self._overlap = (x * second).sum(dim=1, keepdim=True)
        square = torch.addcmul(second, x, self._overlap, value=-1)
        self._second_scale = _inverse_length(square)
        y = square * self._second_scale
        self.axes: Float[Tensor, "rotations 3 3 frames"] = torch.stack([x, y, cross(x, y, dim=1)], dim=1)

    def descent(
        self, axes: Float[Tensor, "rotations 3 3 frames"], torques: Float[Tensor, "rotations 3 frames"]
    ) -> Float[Tensor, "rotations*6 frames"]:
        """Of the columns. `axes` are each rotation's own, in the frame of the torques."""
        about_x, about_y, about_z = (axes * torques[:, None]).sum(dim=2).split(1, dim=1)
        (_, y, z), twist = self.axes.unbind(dim=1), about_x * self._second_scale
        first = (about_z * y - (about_y + twist * self._overlap) * z) * self._first_scale
        return torch.cat([first, twist * z], dim=1).flatten(0, 1)


def _inverse_length(vectors: Float[Tensor, "n 3 frames"]) -> Float[Tensor, "n 1 frames"]:
    return (vectors * vectors).sum(dim=1, keepdim=True).clamp(min=1e-24).rsqrt()
