"""The camera of every picture: previews, maps, reports and films."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Float32, Int
from numpy import ndarray as Array

from ..geometry.compiled import kernel
from ..geometry.transforms import X, Z, unit

NEAR_M = 0.1
"""A point that is nearer than this, or behind the camera, is projected as if it were this far."""


@dataclass(frozen=True)
class Camera:
    """A pinhole camera in OpenCV's axes. Pixel (0, 0) is the principal point, and a picture is any window of pixels."""

    eye: Float[Array, "3"]
    target: Float[Array, "3"]
    focal_px: float = 1.0
    orthographic: bool = False
    """Its rays are then parallel, and `focal_px` is the pixels to a metre."""

    @classmethod
    def orbiting(cls, target: Array, azimuth: float, elevation: float = 0.3, distance_m: float = 4.0) -> "Camera":
        offset = [np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)]
        return cls(target + distance_m * np.array(offset), target)

    def levelled(self, focal_px: float = 1.0) -> "Camera":
        """Aimed at the horizon over its target, as a shift lens is, so that nobody seems to lean at the sides."""
        return replace(self, target=np.append(self.target[:2], self.eye[2]), focal_px=focal_px)

    @cached_property
    def axes(self) -> Float[Array, "3 3"]:
        """Rows: right, down and ahead. Looking straight down, the world's x is to the right."""
        ahead = unit(self.target - self.eye)
        right = unit(np.cross(ahead, Z)) if ahead[:2].any() else X
        return np.array([right, np.cross(ahead, right), ahead])

    @property
    def ahead(self) -> Float[Array, "3"]:
        return self.axes[2]

    @property
    def px_per_m(self) -> float:
        """At the target."""
        return float(self.pixels(self.target + self.axes[0])[0])

    def pixels(self, points: Float[Array, "*batch 3"]) -> Float[Array, "*batch 2"]:
        """Each point's column and row."""
        seen = (points - self.eye) @ self.axes.T
        return self.focal_px * seen[..., :2] / (1 if self.orthographic else seen[..., 2:].clip(NEAR_M))

    def within_outline(self, points: Float[Array, "n 3"], pixels: Float[Array, "m 2"]) -> Int[Array, "k"]:
        """Which pixels are in the rectangle round the points' picture. No other can show what the points enclose."""
        if not self.orthographic and ((points - self.eye) @ self.ahead).min() < NEAR_M:
            return np.arange(len(pixels))
        outline = self.pixels(points)
        return _within(pixels, outline.min(axis=0), outline.max(axis=0))

    def rays(self, pixels: Float[Array, "rays 2"]) -> tuple[Float[Array, "rays 3"], Float[Array, "rays 3"]]:
        """Origins and directions. A direction's z is 1 in the camera's axes, so that a distance along it is a depth."""
        sideways, fixed = self.axes[:2] / self.focal_px, np.zeros((2, 3))
        origins = _spread(pixels, sideways if self.orthographic else fixed, self.eye)
        return origins, _spread(pixels, fixed if self.orthographic else sideways, self.ahead)


@kernel
def _within(pixels: Float32[Array, "n 2"], low: Float32[Array, "2"], high: Float32[Array, "2"]) -> Int[Array, "m"]:
    inside, count = np.empty(len(pixels), np.int64), 0
    for k in range(len(pixels)):
        inside[count] = k
        count += low[0] <= pixels[k, 0] <= high[0] and low[1] <= pixels[k, 1] <= high[1]
    return inside[:count]


@kernel
def _spread(
    pixels: Float32[Array, "n 2"], axes: Float32[Array, "2 3"], middle: Float32[Array, "3"]
) -> Float32[Array, "n 3"]:
    vectors = np.empty((len(pixels), 3), np.float32)
    for k in range(len(pixels)):
        for axis in range(3):
            vectors[k, axis] = middle[axis] + (pixels[k, 0] * axes[0, axis] + pixels[k, 1] * axes[1, axis])
    return vectors


def pixels_of(wanted: Bool[Array, "rows columns"], corner: Float[Array, "2"]) -> Float[Array, "n 2"]:
    """The column and row of each wanted pixel, in a window that has `corner` at its top left."""
    places = np.flatnonzero(wanted).astype(np.int32)
    rows, columns = np.divmod(places, wanted.shape[1])
    return np.stack([columns + corner[0], rows + corner[1]], axis=1, dtype=np.float32)
