"""Pictures from rays: one for each pixel, and more only along edges."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

Shader = Callable[[Float[Array, "rays 2"]], Float[Array, "rays channels"]]
"""From points of a lens's grid to what is seen there. The first three channels are a colour, from 0 to 255,
and the fourth may be an opacity."""

SUBPIXELS = np.array([[-3, -1], [1, -3], [3, 1], [-1, 3]], np.float32) / 8
CONTRAST = 14
CHUNK = 2**15
"""So many rays at a time stay in the processor's cache."""


def shaded(shade: Shader, corner: Int[Array, "2"], wanted: Bool[Array, "rows columns"]) -> Float[Array, "h w channels"]:
    """What the middle of each wanted pixel shows. The others are 0."""
    places = np.flatnonzero(wanted)
    values = _in_chunks(shade, _pixels(places, corner, wanted.shape[1]))
    picture = np.zeros((wanted.size, values.shape[1]), np.float32)
    picture[places] = values
    return picture.reshape(*wanted.shape, -1)


def smooth_edges(picture: Float[Array, "h w channels"], shade: Shader, corner: Int[Array, "2"], channels: int) -> None:
    """Shades again, in place, the first channels of the pixels that differ much from a neighbour."""
    edges = np.zeros(picture.shape[:2], bool)
    for tones in (picture[..., 1], picture[..., 0] - picture[..., 2], picture[..., 3]):
        down, across = np.abs(np.diff(tones, axis=0)) > CONTRAST, np.abs(np.diff(tones, axis=1)) > CONTRAST
        edges[1:] |= down
        edges[:-1] |= down
        edges[:, 1:] |= across
        edges[:, :-1] |= across
    pixels = _pixels(np.flatnonzero(edges), corner, picture.shape[1])
    samples = _in_chunks(shade, (pixels + SUBPIXELS[:, None]).reshape(-1, 2))[:, :channels]
    picture[edges, :channels] = samples.reshape(len(SUBPIXELS), -1, channels).mean(axis=0)


def _pixels(places: Int[Array, "n"], corner: Int[Array, "2"], width: int) -> Float[Array, "n 2"]:
    rows, columns = np.divmod(places, width)
    return np.column_stack([columns + corner[0], rows + corner[1]]).astype(np.float32)


def _in_chunks(shade: Shader, pixels: Array) -> Array:
    return np.concatenate([shade(chunk) for chunk in np.array_split(pixels, len(pixels) // CHUNK + 1)])
