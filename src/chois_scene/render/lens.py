"""A camera that stays in one place, and the endless grid of pixels on which it sees the world."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.transforms import Z, unit
from .raycast import Camera


@dataclass(frozen=True)
class Lens:
    """The grid stands upright, as in an architect's camera, so that nobody seems to lean at its sides.

    Pixel (0, 0) is on the horizon, over the camera's target. Columns run to the right, and rows down.
    """

    camera: Camera
    focal_px: float

    @property
    def eye(self) -> Float[Array, "3"]:
        return self.camera.eye

    @cached_property
    def _axes(self) -> Float[Array, "3 3"]:
        right = self.camera.axes[0]
        return np.array([right, -Z, np.cross(Z, right)])

    @property
    def px_per_m(self) -> float:
        """At the target."""
        return float(self.focal_px / ((self.camera.target - self.eye) @ self.ahead))

    @property
    def ahead(self) -> Float[Array, "3"]:
        return self._axes[2]

    @cached_property
    def sun(self) -> Float[Array, "3"]:
        """Towards a sun above the camera's left shoulder, so that the walls in view shade nothing that is seen."""
        return unit(Z - 0.35 * self.ahead - 0.5 * self._axes[0])

    def pixels(self, points: Float[Array, "*batch 3"]) -> Float[Array, "*batch 2"]:
        seen = (points - self.eye) @ self._axes.T
        return self.focal_px * seen[..., :2] / seen[..., 2:].clip(0.1)

    def rays(self, pixels: Float[Array, "rays 2"]) -> Float[Array, "rays 3"]:
        """Each is as long as makes a distance along it a depth."""
        axes = self._axes.astype(np.float32)
        return pixels.astype(np.float32) @ (axes[:2] / np.float32(self.focal_px)) + axes[2]

    def light(self, normals: Float[Array, "n 3"]) -> tuple[Float[Array, "n"], Float[Array, "n"]]:
        """How bright a surface is from the sky, and from the sun where nothing shades it."""
        front, up, sun = np.array([-self.ahead, Z, self.sun], np.float32) @ normals.T
        return 0.63 + 0.2 * front.clip(0) + 0.09 * up, 0.36 * sun.clip(0)
