"""A pinhole camera through a run, as `camera.json` holds it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..geometry.transforms import X, Z, lengths, rigid, unit
from ..rendering.camera import Camera

FORMAT = 1


@dataclass(frozen=True)
class PosedCamera(Camera):
    """One that may roll."""

    world_from_camera: Float[Array, "4 4"] = field(kw_only=True)

    @cached_property
    def axes(self) -> Float[Array, "3 3"]:
        return self.world_from_camera[:3, :3].T


@dataclass(frozen=True)
class CameraTrack:
    """In OpenCV's axes: x right, y down, z ahead, with whole numbers at the middles of pixels."""

    K: Float[Array, "3 3"]
    size: tuple[int, int]
    frames: Int[Array, "n"]
    world_from_camera: Float[Array, "n 4 4"]

    @property
    def is_fixed(self) -> bool:
        return bool((self.world_from_camera == self.world_from_camera[0]).all())

    @cached_property
    def pixels(self) -> Float[Array, "rays 2"]:
        """Every pixel, row by row, as a `Camera` counts them: square, and from the principal point."""
        (fx, _, cx), (_, fy, cy), _ = self.K
        columns, rows = np.meshgrid(np.arange(self.size[0]) - cx, (np.arange(self.size[1]) - cy) * fx / fy)
        return np.stack([columns.ravel(), rows.ravel()], axis=1, dtype=np.float32)

    def camera(self, index: int) -> PosedCamera:
        pose = self.world_from_camera[index]
        return PosedCamera(pose[:3, 3], pose[:3, 3] + pose[:3, 2], float(self.K[0, 0]), world_from_camera=pose)

    def to_json(self) -> dict[str, Any]:
        arrays = {name: np.asarray(getattr(self, name)).tolist() for name in self.__dataclass_fields__}
        return {"format": FORMAT, **arrays}


def intrinsics(size: tuple[int, int], vertical_fov: float) -> Float[Array, "3 3"]:
    focal_px = size[1] / 2 / np.tan(vertical_fov / 2)
    return np.array([[focal_px, 0, (size[0] - 1) / 2], [0, focal_px, (size[1] - 1) / 2], [0, 0, 1]])


def looking_at(eyes: Float[Array, "*batch 3"], targets: Float[Array, "*batch 3"]) -> Float[Array, "*batch 4 4"]:
    """With a level horizon. Looking straight up or down, the world's x is to the right."""
    ahead = unit(targets - eyes)
    right = np.cross(ahead, Z)
    right = np.where(lengths(right)[..., None] > 1e-6, unit(right), X)
    return rigid(np.stack([right, np.cross(ahead, right), ahead], axis=-1), np.broadcast_to(eyes, ahead.shape))
