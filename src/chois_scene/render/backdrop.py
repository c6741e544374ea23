"""Everything that stands still in a shot, drawn once, as wide as the shot's frame ever pans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from scipy.ndimage import uniform_filter

from ..geometry.transforms import Z, frame
from .lens import Lens
from .raycast import BACKGROUND, FLOOR_TILE_M, Surface
from .sampling import shaded, smooth_edges

STUB_M = 0.14
"""What is cut down keeps this height, so that the floor plan can still be read."""
FAR_M = 1e3
CREASES_M = (0.04, 0.1, 0.22)
"""Corners are darkened at these scales, as if less of the sky reached them."""


@dataclass(frozen=True)
class Backdrop:
    corner: Int[Array, "2"]
    """The lens's pixel at the top left."""
    colours: UInt8[Array, "rows columns 3"]
    depth: Float[Array, "rows columns"]
    sunlit: Float[Array, "rows columns"]
    """The share of each pixel's light that a shadow would take."""
    from_sun: Float[Array, "3 rows columns"]
    """Each pixel's point along `sun_axes`."""

    @classmethod
    def drawn(cls, whole: Sequence[Surface], stubs: Surface | None, lens: Lens, low: Array, high: Array) -> "Backdrop":
        """Between two of the lens's pixels."""
        width, height = high - low
        shade = _Shader(whole, stubs, lens)
        picture = shaded(shade, low, np.ones((height, width), bool))
        smooth_edges(picture, shade, low, channels=4)
        depth, axes = picture[..., 4].copy(), sun_axes(lens).astype(np.float32)
        colours = picture[..., :3] * _openness(depth, lens.px_per_m)[..., None]
        rays = lens.rays(np.mgrid[low[1] : high[1], low[0] : high[0]][::-1].reshape(2, -1).T)
        eye = (axes @ lens.eye).astype(np.float32)
        from_sun = eye[:, None, None] + (axes @ rays.T).reshape(3, height, width) * depth
        return cls(low, colours.clip(0, 255).astype(np.uint8), depth, picture[..., 3].copy(), from_sun)

    def window(self, low: Int[Array, "2"], high: Int[Array, "2"]) -> tuple[slice, slice]:
        (left, top), (right, bottom) = low - self.corner, high - self.corner
        return slice(top, bottom), slice(left, right)


def sun_axes(lens: Lens) -> Float[Array, "3 3"]:
    """Rows: towards the sun, and two across its rays."""
    return frame(lens.sun, Z).T


@dataclass(frozen=True)
class _Shader:
    """Colour, the sun's share of it, and depth."""

    whole: Sequence[Surface]
    stubs: Surface | None
    lens: Lens

    def __call__(self, pixels: Float[Array, "rays 2"]) -> Float[Array, "rays 5"]:
        rays, eye = self.lens.rays(pixels), self.lens.eye.astype(np.float32)
        depth, (colours, normals) = np.full(len(rays), FAR_M, np.float32), np.zeros((2, len(rays), 3), np.float32)
        to_stubs = (STUB_M - eye[2]) / rays[:, 2].clip(max=-1e-3)
        for surface in [*self.whole, *filter(None, [self.stubs])]:
            start = to_stubs * (surface is self.stubs)
            distance, faces, weights = surface.triangles.cast(eye + start[:, None] * rays, rays)
            nearer = np.flatnonzero(start + distance < depth)
            depth[nearer] = (start + distance)[nearer]
            colours[nearer], normals[nearer] = surface.flat_sample(faces[nearer], weights.take(nearer, axis=0))
        normals *= -np.sign(np.einsum("nk,nk->n", normals, rays))[:, None]
        points, (sky, sun) = eye + depth[:, None] * rays, self.lens.light(normals)
        lit = np.flatnonzero(sun > 0)
        starts = (points + 0.01 * normals).take(lit, axis=0)
        for surface in self.whole:
            sun[lit[surface.triangles.blocked(starts, np.broadcast_to(self.lens.sun, starts.shape))]] = 0
        cells = np.floor(points[:, :2] / FLOOR_TILE_M).astype(np.int32)
        tiles = ((cells[:, 0] + cells[:, 1]) & 1) * (np.abs(points[:, 2]) < 0.03)
        colours *= ((sky + sun) * (1 - 0.03 * tiles))[:, None]
        colours[depth == FAR_M] = BACKGROUND
        return np.column_stack([colours, sun / (sky + sun), depth])


def capped(stubs: Surface) -> Surface:
    """With a lid on each solid: a darker copy of its underside."""
    under = stubs.faces[(stubs.vertices[:, 2][stubs.faces] < 0.03).all(axis=1)].ravel()
    lids = stubs.vertices[under] * [1, 1, 0] + (STUB_M - 0.002) * Z
    faces = np.vstack([stubs.faces, len(stubs.vertices) + np.arange(len(under)).reshape(-1, 3)])
    return Surface(np.vstack([stubs.vertices, lids]), faces, np.vstack([stubs.colours, 0.72 * stubs.colours[under]]))


def _openness(depth: Float[Array, "rows columns"], px_per_m: float) -> Float[Array, "rows columns"]:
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
    return 1 - (0.022 * dark).clip(0, 0.3) * (depth < FAR_M)
