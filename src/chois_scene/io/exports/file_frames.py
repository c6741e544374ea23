"""The coordinates that an export is written in, and the person and the objects in them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...geometry.parts import Part
from ...geometry.transforms import from_quaternion, orthonormalise, rigid, to_quaternion_track, transform
from ...scenes.axes import Z_UP_FROM_Y_UP
from ...scenes.scene import Instance, Scene
from ..runs.stored import Tracks

Y_UP_FROM_Z_UP = Z_UP_FROM_Y_UP.T


@dataclass(frozen=True)
class ExportNode:
    """An instance as one node of a file."""

    name: str
    parts: tuple[Part, ...]
    pivot: Float[Array, "4 4"]
    """The parts' frame from the node's."""
    poses: Float[Array, "frames 4 4"]
    """The world from the parts' frame. What stands still has one."""


@dataclass(frozen=True)
class NodeTrack:
    translations: Float[Array, "frames 3"]
    rotations: Float[Array, "frames 4"]
    scale: Float[Array, "3"]


@dataclass(frozen=True)
class FileFrame:
    file_from_world: Float[Array, "4 4"]
    source: Scene | None = None
    """The scene whose pivots are kept, if any are."""

    @classmethod
    def of_scene(cls, scene: Scene) -> "FileFrame":
        """A generated scene has no file but the one that `scene --export` writes."""
        return cls(np.linalg.inv(scene.world_from_scene) if scene.sha256 else Y_UP_FROM_Z_UP, scene)

    @property
    def units_per_m(self) -> float:
        return float(np.cbrt(np.linalg.det(self.file_from_world)))

    @property
    def axes(self) -> Float[Array, "4 4"]:
        """The world from a node at its origin that is neither turned nor scaled in the file."""
        return rigid(np.linalg.inv(self.file_from_world[:3, :3]), np.zeros(3))

    def nodes(self, instances: Iterable[Instance], tracks: Tracks | None = None) -> list[ExportNode]:
        moved = dict(zip(tracks.object_names.tolist(), tracks.object_poses.swapaxes(0, 1))) if tracks else {}
        return [self._node(instance, moved.get(instance.name)) for instance in instances]

    def _node(self, instance: Instance, poses: Array | None) -> ExportNode:
        if poses is None:
            return ExportNode(instance.name, instance.parts, self._pivot(instance), np.eye(4)[None])
        pivot = rigid(np.eye(3), -instance.position) @ self._pivot(instance) if self.source else self.axes
        return ExportNode(instance.name, instance.own_parts(), pivot, poses)

    def _pivot(self, instance: Instance) -> Float[Array, "4 4"]:
        """What a file gives no pivot of its own, such as a part of a scan, turns about the file's origin."""
        if not self.source or not self.source.sha256 or instance.added:
            base = np.append(instance.bounds[:, :2].mean(axis=0), instance.bounds[0, 2])
            return rigid(np.eye(3), base) @ self.axes
        if instance.pivot is None or not np.linalg.cond(instance.pivot[:3, :3]) < 1e6:
            return np.linalg.inv(self.file_from_world)
        turn, scale = turn_and_scale(instance.pivot[:3, :3])
        return rigid(turn * scale, instance.pivot[:3, 3])

    def track(self, node: ExportNode) -> NodeTrack:
        matrices = self.file_from_world @ node.poses @ node.pivot
        turns, scales = turn_and_scale(matrices[:, :3, :3])
        return NodeTrack(matrices[:, :3, 3], to_quaternion_track(turns), scales[0].round(6))

    def person(self, tracks: Tracks) -> tuple[Float[Array, "frames 3"], Float[Array, "frames 52 4"]]:
        """The pelvis's positions, and every joint's local quaternions."""
        quaternions, turn = tracks.rotations.astype(float), self.file_from_world[:3, :3] / self.units_per_m
        quaternions[:, sk.PELVIS] = to_quaternion_track(turn @ from_quaternion(quaternions[:, sk.PELVIS]))
        quaternions /= np.linalg.norm(quaternions, axis=2, keepdims=True)
        return transform(self.file_from_world, tracks.joints[:, sk.PELVIS]), quaternions


Y_UP = FileFrame(Y_UP_FROM_Z_UP)
"""The world frame as glTF has it: x, z, -y."""


def turn_and_scale(linear: Float[Array, "*batch 3 3"]) -> tuple[Array, Array]:
    """A rotation, and a scale along its axes. A mirror goes into the scale's x, and any shear is dropped."""
    mirror = np.where(np.linalg.det(linear)[..., None] < 0, [-1, 1, 1], 1)
    turn = orthonormalise(linear * mirror[..., None, :])
    return turn, np.einsum("...ij,...ij->...j", turn, linear)
