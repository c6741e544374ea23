"""Everything that stands still in a shot, drawn once, as wide as the shot's frame ever pans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from scipy.ndimage import uniform_filter

from ..geometry.transforms import Z
from .camera import Camera, pixels_of
from .raycast import NOTHING, Clipping, Surface
from .shading import FAR_M, SOFT_LIGHT, render

STUB_M = 0.14
"""What is cut down keeps this height, so that the floor plan can still be read."""
STUBS = Clipping(above_m=STUB_M)
CREASES_M = (0.04, 0.1, 0.22)
"""Corners are darkened at these scales, as if less of the sky reached them."""


@dataclass(frozen=True)
class Backdrop:
    corner: Int[Array, "2"]
    """The camera's pixel at the top left."""
    colours: UInt8[Array, "rows columns 3"]
    depth: Float[Array, "rows columns"]
    sunlit: Float[Array, "rows columns"]
    """The share of each pixel's light that a shadow would take."""
    from_sun: Float[Array, "3 rows columns"]
    """Each pixel's point along the sun's axes: two across its rays, and one along them."""

    @classmethod
    def drawn(cls, surfaces: Sequence[Surface], camera: Camera, low: Array, high: Array) -> "Backdrop":
        """Between two of the camera's pixels."""
        every = np.ones((high - low)[::-1], bool)
        seen = render(surfaces, camera, low, every)
        depth, axes = seen.depth.clip(max=FAR_M), SOFT_LIGHT.sun(camera).axes.astype(np.float32)
        occlusion = ambient_occlusion(depth, camera.px_per_m) * (seen.ids != NOTHING)
        colours = (seen.on_background() * (1 - occlusion)[..., None]).clip(0, 255).astype(np.uint8)
        directions = (axes @ camera.rays(pixels_of(every, low))[1].T).reshape(3, *every.shape)
        from_sun = (axes @ camera.eye).astype(np.float32)[:, None, None] + directions * depth
        return cls(low, colours, depth, seen.sunlit.copy(), from_sun)

    def window(self, low: Int[Array, "2"], high: Int[Array, "2"]) -> tuple[slice, slice]:
        (left, top), (right, bottom) = low - self.corner, high - self.corner
        return slice(top, bottom), slice(left, right)


def capped(stubs: Surface) -> Surface:
    """With a lid on each solid: a darker copy of its underside."""
    under = stubs.faces[(stubs.vertices[:, 2][stubs.faces] < 0.03).all(axis=1)].ravel()
    lids = stubs.vertices[under] * [1, 1, 0] + (STUB_M - 0.002) * Z
    faces = np.vstack([stubs.faces, len(stubs.vertices) + np.arange(len(under)).reshape(-1, 3)])
    return Surface(np.vstack([stubs.vertices, lids]), faces, np.vstack([stubs.colours, 0.72 * stubs.colours[under]]))


def ambient_occlusion(depth: Float[Array, "rows columns"], px_per_m: float) -> Float[Array, "rows columns"]:
    """Inverse depth is linear over a plane, so a point lies in a crease if it is behind the mean of two beside it."""
    coarse = depth[::2, ::2]
    (height, width), dark = coarse.shape, np.zeros_like(coarse)
    for radius_m in CREASES_M:
        reach = max(1, round(radius_m * px_per_m / 2))
        near, crease = np.pad(1 / coarse, reach, "reflect", reflect_type="odd"), np.zeros_like(coarse)
        for angle in np.radians(np.arange(0, 180, 30)):
            offsets = np.rint(reach + reach * np.outer([1, -1], [np.cos(angle), np.sin(angle)])).astype(int)
            one, other = (near[row : row + height, column : column + width] for row, column in offsets)
            behind = ((one + other) / 2 * coarse - 1) * coarse / radius_m
            crease += behind.clip(0, 1) * (2 - behind / 1.2).clip(0, 1)  # what is far in front takes no light away
        dark += uniform_filter(crease, max(3, reach // 2) | 1)
    dark = dark.repeat(2, axis=0).repeat(2, axis=1)[: len(depth), : depth.shape[1]]
    return (0.022 * dark).clip(0, 0.3)
