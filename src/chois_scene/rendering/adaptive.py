"""A picture from one ray in four, and from all four only near where those differ. Walls and floors are mostly plain."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from .camera import pixels_of

Sampler = Callable[[Float[Array, "rays 2"]], Float[Array, "channels rays"]]


def sampled_adaptively(
    sample: Sampler, corner: Float[Array, "2"], size: tuple[int, int], tolerance: float
) -> Float[Array, "channels rows columns"]:
    """The window with `corner` at its top left. Values that differ by no more than the tolerance count as plain."""
    rows, columns = np.indices((-(-size[1] // 2), -(-size[0] // 2)))
    staggered = 2 * columns + rows % 2, 2 * rows + columns % 2  # so that no upright or level line falls between them
    pixels = np.stack([own.ravel() + first for own, first in zip(staggered, corner)], axis=1, dtype=np.float32)
    blocks = sample(pixels).reshape(-1, *rows.shape)
    varied = edges_of(*blocks, contrast=tolerance)
    values, varied = (one.repeat(2, axis=-1).repeat(2, axis=-2)[..., : size[1], : size[0]] for one in (blocks, varied))
    for channel, own in zip(values, sample(pixels_of(varied, corner))):
        channel[varied] = own
    return values


def edges_of(*channels: Float[Array, "rows columns"], contrast: float) -> Bool[Array, "rows columns"]:
    """The pixels that differ from a neighbour by more than that, in any channel."""
    edges = np.zeros(channels[0].shape, bool)
    for tones in channels:
        down, across = np.abs(np.diff(tones, axis=0)) > contrast, np.abs(np.diff(tones, axis=1)) > contrast
        edges[1:] |= down
        edges[:-1] |= down
        edges[:, 1:] |= across
        edges[:, :-1] |= across
    return edges
