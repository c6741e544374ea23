"""What moves, drawn over a backdrop with its shadow. Rays go only through the pixels that it may cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array
from scipy.ndimage import gaussian_filter, map_coordinates, maximum_filter

from .backdrop import Backdrop, sun_axes
from .lens import Lens
from .raycast import Surface
from .sampling import shaded, smooth_edges

PROBE_SPACING_M, GRAIN_M = 0.02, 0.035
"""Every point of an actor's surface is within the grain of one of its `probes`."""
SHADOW_CELL_M, PENUMBRA_M = 0.0125, 0.014
SUNK_M = 0.02
"""An actor shows through this much scenery, since soles press into the floor."""
SHOWN_THROUGH = 0.4
"""How strongly an actor shows through whatever hides it."""


@dataclass(frozen=True)
class Actor:
    surface: Surface
    """If it is smooth, its colours are lit already."""
    pose: Float[Array, "4 4"]
    probes: Float[Array, "n 3"]
    """In the world."""

    def cast(self, origins: Array, directions: Array) -> tuple[Array, Array, Array]:
        turn, place = self.pose[:3, :3].astype(np.float32), self.pose[:3, 3].astype(np.float32)
        own = directions @ turn
        return self.surface.triangles.cast(*np.broadcast_arrays((origins - place) @ turn, own))

    def colours(self, faces: Array, weights: Array, rays: Array, lens: Lens) -> Float[Array, "n 3"]:
        if self.surface.smooth:
            return self.surface.colours_at(faces, weights)
        colours, normals = self.surface.flat_sample(faces, weights)
        normals = normals @ self.pose[:3, :3].T.astype(np.float32)
        sky, sun = lens.light(normals * -np.sign(np.einsum("nk,nk->n", normals, rays))[:, None])
        return colours * (sky + sun)[:, None]


def with_actors(
    backdrop: Backdrop, actors: Sequence[Actor], lens: Lens, low: Int[Array, "2"], high: Int[Array, "2"]
) -> UInt8[Array, "rows columns 3"]:
    """The frame between two of the lens's pixels."""
    picture, probes = backdrop.colours[backdrop.window(low, high)].copy(), np.vstack([one.probes for one in actors])
    grain_px = 1 + GRAIN_M * lens.focal_px / max(((probes - lens.eye) @ lens.ahead).min(), 0.5)

    def around(pixels: Array, margin_px: float) -> tuple[Array, Array, Array]:
        first = np.clip(pixels.min(axis=0) - margin_px, low, high - 1).astype(int)
        stop = np.clip(pixels.max(axis=0) + margin_px, first + 1, high).astype(int)
        (left, top), (right, bottom) = first - low, stop - low
        return first, stop, picture[top:bottom, left:right]

    pixels, fallen = lens.pixels(probes), lens.pixels(probes - probes[:, 2:] / lens.sun[2] * lens.sun)
    first, stop, part = around(np.vstack([pixels, fallen]), 2 * grain_px)
    window = backdrop.window(first, stop)
    shade = _shadow(actors, probes, lens, backdrop.from_sun[:, *window]) * backdrop.sunlit[window]
    part[shade > 0] = part[shade > 0] * (1 - shade[shade > 0, None])

    first, stop, part = around(pixels, grain_px)
    shader = partial(_seen, actors, lens, backdrop)
    layer = shaded(shader, first, _near(pixels - first, part.shape[:2], grain_px))
    smooth_edges(layer, shader, first, channels=4)
    drawn = layer[covered := layer[..., 3] > 0]
    part[covered] = (drawn[:, :3] + part[covered] * (1 - drawn[:, 3:] / 255)).clip(0, 255)
    return picture


def _seen(actors: Sequence[Actor], lens: Lens, backdrop: Backdrop, pixels: Array) -> Float[Array, "rays 4"]:
    """Colour times opacity, and opacity up to 255."""
    rays, eye = lens.rays(pixels), lens.eye.astype(np.float32)
    depth, seen = np.full(len(rays), np.inf, np.float32), np.zeros((len(rays), 4), np.float32)
    for actor in actors:
        distance, faces, weights = actor.cast(eye, rays)
        nearer = np.flatnonzero(distance < depth)
        depth[nearer], seen[nearer, 3] = distance[nearer], 255
        seen[nearer, :3] = actor.colours(faces[nearer], weights.take(nearer, axis=0), rays.take(nearer, axis=0), lens)
    columns, rows = (np.rint(pixels).astype(int) - backdrop.corner).T
    seen[np.isfinite(depth) & (depth > backdrop.depth[rows, columns] + SUNK_M)] *= SHOWN_THROUGH
    return seen


def _shadow(actors: Sequence[Actor], probes: Array, lens: Lens, from_sun: Float[Array, "3 h w"]) -> Float[Array, "h w"]:
    """How much of the sun the actors keep from each point, by a blurred picture of them as the sun sees them."""
    axes = sun_axes(lens)
    places, grain = probes @ axes.T, GRAIN_M / SHADOW_CELL_M
    cells, blur = places[:, 1:] / SHADOW_CELL_M, PENUMBRA_M / SHADOW_CELL_M
    first = np.floor(cells.min(axis=0) - grain - 4 * blur).astype(int)  # on a fixed grid, or the edges would crawl
    width, height = np.ceil(cells.max(axis=0) + grain + 4 * blur).astype(int) - first
    above = places[:, 0].max() + 1

    def depths(spots: Array) -> Array:
        starts = (np.insert(SHADOW_CELL_M * spots, 0, above, axis=1) @ axes).astype(np.float32)
        nearest = np.min([actor.cast(starts, -axes[:1].astype(np.float32))[0] for actor in actors], axis=0)
        return np.where(np.isfinite(nearest), 1 / nearest, 0)[:, None]

    nearness = shaded(depths, first, _near(cells - first, (height, width), grain))[..., 0]
    cover, tops = gaussian_filter((nearness > 0).astype(np.float32), blur), maximum_filter(nearness, 5)
    columns, rows = (from_sun[k + 1] / np.float32(SHADOW_CELL_M) - np.float32(first[k]) for k in (0, 1))
    row, column = ((at + 0.5).clip(0, side - 1).astype(np.int32) for at, side in ((rows, height), (columns, width)))
    shadow, beneath = np.zeros_like(rows), tops.take(row * width + column) * (np.float32(above) - from_sun[0]) > 1
    shadow[beneath] = map_coordinates(cover, [rows[beneath], columns[beneath]], order=1)
    return shadow


def _near(spots: Float[Array, "n 2"], shape: tuple[int, ...], radius: float) -> Bool[Array, "rows columns"]:
    """The cells of a grid that are within a radius of some spots, and a few more."""
    side = max(1, int(radius / 3))
    coarse = np.zeros((shape[0] // side + 1, shape[1] // side + 1), bool)
    columns, rows = (spots / side).astype(int).clip(0, np.array(coarse.shape[::-1]) - 1).T
    coarse[rows, columns] = True
    coarse = maximum_filter(coarse, 2 * round(radius / side) + 1)
    return coarse.repeat(side, axis=0).repeat(side, axis=1)[: shape[0], : shape[1]]
