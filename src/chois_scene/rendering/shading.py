"""From ray hits to pictures: sky and sun, shadows, a tiled floor to judge steps by, and antialiased edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from PIL import Image

from ..geometry.transforms import Z, unit
from .adaptive import Sampler, edges_of, sampled_adaptively
from .camera import Camera, pixels_of
from .raycast import NOTHING, MovingSurface, Surface, in_chunks, trace

BACKGROUND = (243, 243, 240)
FIELD_OF_VIEW = np.radians(32)
"""Of a snapshot, from top to bottom."""
FLOOR_TILE_M = 0.5
FAR_M = 1e3
SUBPIXELS = np.array([[-3, -1], [1, -3], [3, 1], [-1, 3]], np.float32) / 8
CONTRAST = 14
"""A pixel that differs from a neighbour by more levels than this is on an edge, and is sampled at `SUBPIXELS`."""
PLAIN = 1.0
"""Where a snapshot changes by no more levels than this, one ray serves four pixels."""
MOST_EDGES = 0.2
"""If more of a snapshot is edges, as in a point cloud, its first surface, the scenery, is not antialiased."""


@dataclass(frozen=True)
class Lighting:
    """Lights that go with the camera. Each strength is a share of a surface's own colour."""

    ambient: float
    headlight: float
    skylight: float
    sunlight: float
    sun_behind: float
    sun_left: float
    """How far the sun is behind the camera and to its left, for each unit of its height."""
    tile_contrast: float

    def sun(self, camera: Camera) -> Camera:
        """The world's origin as the sun sees it. Its `eye` is the unit vector towards the sun."""
        towards = unit(Z - self.sun_behind * camera.ahead - self.sun_left * camera.axes[0])
        return Camera(towards, np.zeros(3), orthographic=True)


HARD_LIGHT = Lighting(0.48, 0.3, skylight=0.0, sunlight=0.42, sun_behind=0.3, sun_left=0.25, tile_contrast=0.05)
"""For snapshots, whose dark shadows show whether a foot is on the floor."""
SOFT_LIGHT = Lighting(0.63, 0.2, skylight=0.09, sunlight=0.36, sun_behind=0.35, sun_left=0.5, tile_contrast=0.03)
"""For films."""


@dataclass(frozen=True)
class Rendering:
    """Colour and alpha are antialiased. Depth and ids are those at the middle of each pixel."""

    colour: Float[Array, "rows columns 3"]
    """From 0 to 255, premultiplied by alpha."""
    alpha: Float[Array, "rows columns"]
    sunlit: Float[Array, "rows columns"]
    """The share of each pixel's light that a shadow would take."""
    depth: Float[Array, "rows columns"]
    """Along the camera's z, in metres; infinite where there is nothing."""
    ids: Int[Array, "rows columns"]
    """The place of the surface among those that were rendered, or `NOTHING`."""

    def on_background(self) -> Float[Array, "rows columns 3"]:
        return self.colour + (1 - self.alpha)[..., None] * np.array(BACKGROUND, np.float32)


def snapshot(surfaces: Sequence[Surface], camera: Camera, size: tuple[int, int]) -> Image.Image:
    """With the camera's target in the middle, and every surface's shadow."""
    camera, corner = replace(camera, focal_px=_focal_px(size)), 0.5 - np.divide(size, 2)

    def sample(pixels: Array) -> Float[Array, "4 rays"]:
        values, _, ids = _shaded(surfaces, camera, HARD_LIGHT, pixels)
        colour = values[:3] + (1 - values[3]) * np.array(BACKGROUND, np.float32)[:, None]
        return np.vstack([colour, 255 * ids.clip(0)], dtype=np.float32)

    red, green, blue, ids = channels = sampled_adaptively(sample, corner, size, PLAIN)
    edges = edges_of(green, red - blue, contrast=CONTRAST)
    _antialias(channels[:3], edges_of(ids, contrast=CONTRAST) if edges.mean() > MOST_EDGES else edges, sample, corner)
    return Image.merge("RGB", [Image.fromarray(one.clip(0, 255).astype(np.uint8)) for one in channels[:3]])


def may_show(points: Float[Array, "n 3"], margin_m: float, camera: Camera, size: tuple[int, int]) -> bool:
    """Whether a snapshot may show what is within a margin of some points, or its shadow on the floor."""
    sun = HARD_LIGHT.sun(camera).eye
    seen = (np.vstack([points, points - points[:, 2:] / sun[2] * sun]) - camera.eye) @ camera.axes.T
    right, down = np.divide(size, 2 * _focal_px(size))
    outwards = unit(np.array([[1, 0, -right], [-1, 0, -right], [0, 1, -down], [0, -1, -down]]))
    return bool(((seen @ outwards.T).min(axis=0) < margin_m).all())


def _focal_px(size: tuple[int, int]) -> float:
    return size[1] / 2 / np.tan(FIELD_OF_VIEW / 2)


def render(
    surfaces: Sequence[Surface | MovingSurface],
    camera: Camera,
    corner: Float[Array, "2"],
    wanted: Bool[Array, "rows columns"],
    lighting: Lighting = SOFT_LIGHT,
) -> Rendering:
    """The wanted pixels of the window that has `corner` at its top left. Moving surfaces cast no shadow here."""
    shaded, channels = partial(_shaded, surfaces, camera, lighting), np.zeros((5, *wanted.shape), np.float32)
    depth, ids = np.full(wanted.shape, np.inf, np.float32), np.full(wanted.shape, NOTHING, np.int32)
    values, depth[wanted], ids[wanted] = shaded(pixels_of(wanted, corner))
    for channel, own in zip(channels, values):
        channel[wanted] = own
    red, green, blue, alpha, sunlit = channels
    edges = edges_of(green, red - blue, 255 * alpha, contrast=CONTRAST)
    _antialias(channels, edges, lambda pixels: shaded(pixels)[0], corner)
    return Rendering(channels[:3].transpose(1, 2, 0), alpha, sunlit, depth, ids)


def _antialias(channels: Float[Array, "n rows columns"], edges: Array, sample: Sampler, corner: Array) -> None:
    for channel, own in zip(channels, sample((pixels_of(edges, corner)[:, None] + SUBPIXELS).reshape(-1, 2))):
        channel[edges] = np.einsum("ps->p", own.reshape(-1, len(SUBPIXELS))) / len(SUBPIXELS)


def _shaded(
    surfaces: Sequence[Surface | MovingSurface], camera: Camera, lighting: Lighting, pixels: Array
) -> list[Array]:
    parts = zip(*(_shade(surfaces, camera, lighting, chunk) for chunk in in_chunks(pixels)))
    return [np.concatenate(part, axis=-1) for part in parts]


def _shade(
    surfaces: Sequence[Surface | MovingSurface], camera: Camera, lighting: Lighting, pixels: Float[Array, "rays 2"]
) -> tuple[Float[Array, "5 rays"], Float[Array, "rays"], Int[Array, "rays"]]:
    """Red, green, blue, alpha and the sunlit share; then depth and ids."""
    depth, ids, colours, normals, _ = trace(surfaces, camera, pixels)
    sun_view = lighting.sun(camera)
    front, up, facing_sun = np.array([-camera.ahead, Z, sun_view.eye], np.float32) @ normals.T
    sky = lighting.ambient + lighting.headlight * front.clip(0) + lighting.skylight * up
    sun, tint = lighting.sunlight * facing_sun.clip(0), np.ones_like(sky)
    if still := [one for one in surfaces if isinstance(one, Surface)]:
        origins, directions = camera.rays(pixels)
        points, lit = origins + depth.clip(max=FAR_M)[:, None] * directions, np.flatnonzero(sun > 0)
        sun[lit[_in_shadow(still, (points + 0.01 * normals).take(lit, axis=0), sun_view)]] = 0
        x, y = np.floor(points[:, :2].T / FLOOR_TILE_M).astype(np.int32)
        if not any(one.has_textured_floor for one in still):
            tint[((x + y) & 1 > 0) & (np.abs(points[:, 2]) < 0.03)] -= lighting.tile_contrast
    return np.stack([*colours.T * ((sky + sun) * tint), ids != NOTHING, sun / (sky + sun)]), depth, ids


def _in_shadow(surfaces: Sequence[Surface], points: Float[Array, "n 3"], sun: Camera) -> Bool[Array, "n"]:
    from_sun, shaded = points @ sun.axes[:2].T.astype(np.float32), np.zeros(len(points), bool)
    for surface in surfaces:
        reach_m = surface.clipping.shadow_m if surface.clipping else FAR_M
        if reach_m and len(rays := sun.within_outline(surface.corners, from_sun)):
            moves = np.array([reach_m * sun.eye], np.float32).repeat(len(rays), axis=0)
            shaded[rays] |= surface.triangles.cut(points.take(rays, axis=0), moves)
    return shaded
