"""What moves, drawn over a backdrop with its shadow. Rays go only through the pixels that it may cover."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array
from scipy.ndimage import gaussian_filter, map_coordinates, maximum_filter

from .backdrop import Backdrop
from .camera import Camera, pixels_of
from .raycast import NOTHING, MovingSurface
from .shading import SOFT_LIGHT, render

PROBE_SPACING_M, GRAIN_M = 0.02, 0.035
"""Every point of a moving surface is within the grain of one of its `probes`."""
SHADOW_CELL_M, PENUMBRA_M = 0.0125, 0.014
SUNK_M = 0.02
"""What moves shows through this much scenery, since soles press into the floor."""
SHOWN_THROUGH = 0.4
"""How strongly it shows through whatever hides it."""


def composite(
    backdrop: Backdrop, moving: Sequence[MovingSurface], camera: Camera, low: Int[Array, "2"], high: Int[Array, "2"]
) -> UInt8[Array, "rows columns 3"]:
    """The frame between two of the camera's pixels."""
    picture, probes = backdrop.colours[backdrop.window(low, high)].copy(), np.vstack([one.probes for one in moving])
    grain_px = 1 + GRAIN_M * camera.focal_px / max(((probes - camera.eye) @ camera.ahead).min(), 0.5)

    def around(pixels: Array, margin_px: float) -> tuple[Array, Array, Array]:
        places = np.ascontiguousarray(pixels.T)  # NumPy reduces rows far faster than columns
        first = np.clip(places.min(axis=1) - margin_px, low, high - 1).astype(int)
        stop = np.clip(places.max(axis=1) + margin_px, first + 1, high).astype(int)
        (left, top), (right, bottom) = first - low, stop - low
        return first, stop, picture[top:bottom, left:right]

    sun = SOFT_LIGHT.sun(camera)
    pixels, fallen = camera.pixels(probes), camera.pixels(probes - probes[:, 2:] / sun.eye[2] * sun.eye)
    first, stop, part = around(np.vstack([pixels, fallen]), 2 * grain_px)
    window = backdrop.window(first, stop)
    shade = _shadow(moving, probes, sun, backdrop.from_sun[:, *window]) * backdrop.sunlit[window]
    shaded = np.nonzero(shade > 0)
    part[shaded] = part[shaded] * (1 - shade[shaded])[:, None]

    first, stop, part = around(pixels, grain_px)
    seen = render(moving, camera, first, _near(pixels - first, part.shape[:2], grain_px))
    rows, columns = np.divmod(np.flatnonzero(seen.alpha > 0), part.shape[1])
    depth = seen.depth[rows, columns]
    rim = seen.ids[rows, columns] == NOTHING  # covered in part, but not at the middle: it takes a neighbour's depth
    padded = np.pad(seen.depth, 1, "edge")
    depth[rim] = np.min([padded[rows[rim] + down, columns[rim] + right] for down, right in np.ndindex(3, 3)], axis=0)
    hidden = depth > backdrop.depth[backdrop.window(first, stop)][rows, columns] + SUNK_M
    strength = np.where(hidden, SHOWN_THROUGH, 1).astype(np.float32)[:, None]
    under = part[rows, columns] * (1 - strength * seen.alpha[rows, columns, None])
    part[rows, columns] = (strength * seen.colour[rows, columns] + under).clip(0, 255)
    return picture


def _shadow(moving: Sequence[MovingSurface], probes: Array, sun: Camera, from_sun: Float[Array, "3 h w"]) -> Array:
    """How much of the sun the moving surfaces keep from each point, by a blurred shadow map."""
    above = (probes @ sun.eye).max() + 1
    sun = replace(sun, eye=above * sun.eye, target=(above - 1) * sun.eye, focal_px=1 / SHADOW_CELL_M)
    cells, grain, blur = sun.pixels(probes), GRAIN_M / SHADOW_CELL_M, PENUMBRA_M / SHADOW_CELL_M
    first = np.floor(cells.min(axis=0) - grain - 4 * blur).astype(int)  # on a fixed grid, or the edges would crawl
    width, height = np.ceil(cells.max(axis=0) + grain + 4 * blur).astype(int) - first
    near, nearness = _near(cells - first, (height, width), grain), np.zeros((height, width), np.float32)
    rays = sun.rays(pixels_of(near, first))
    nearness[near] = 1 / np.min([one.cast(*rays)[0] for one in moving], axis=0)
    cover, tops = gaussian_filter((nearness > 0).astype(np.float32), blur), maximum_filter(nearness, 5)
    columns, rows = (from_sun[k] / np.float32(SHADOW_CELL_M) - np.float32(first[k]) for k in (0, 1))
    row, column = ((at + 0.5).clip(0, side - 1).astype(np.int32) for at, side in ((rows, height), (columns, width)))
    shadow, beneath = np.zeros_like(rows), tops.take(row * width + column) * (np.float32(above) + from_sun[2]) > 1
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
