"""The room that a person and a held object take up: discs in the person's frame, each over a range of heights."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import ConvexHull

from ...core.grasps import Grasp, tilt_pivot, tilted
from ...geometry.shape import Shape, thin
from ...geometry.transforms import lengths, turn_xy
from ...scenes.grid import CELL_M
from ...scenes.space import Band, Space

OBJECT_MARGIN_M = 0.035
HEADROOM_M = 0.035
"""Kept free above and below an object in transit."""
OVERLAP_MM = 55
"""A byte tells slack from minus this to 200 mm, which covers what a lattice gives way and what it finds comfortable."""
RUN_CELLS = 64
SLICE_M = 0.3
OUTLINE_SPACING_M = 0.05


@dataclass(frozen=True)
class Discs:
    band: Band
    centres: Float[Array, "n 2"]
    radius_m: float


@dataclass(frozen=True)
class Footprint:
    layers: tuple[Discs, ...]

    def __add__(self, other: "Footprint") -> "Footprint":
        return Footprint(self.layers + other.layers)

    def slack(self, space: Space, stances: Float[Array, "*batch 3"]) -> Float[Array, "*batch"]:
        """How much room is left at each stance; negative where something is in the way."""
        cells, gaps = space.grid.cells_under(stances.reshape(-1, 3), self._centres), []
        for layer, own in self._by_layer(cells):
            gaps.append(space.clearance(layer.band).take(own).min(axis=0) - layer.radius_m)
        return np.min(gaps, axis=0).reshape(stances.shape[:-1])

    def slack_by_heading(
        self, space: Space, positions: Float[Array, "n 2"], headings: Float[Array, "m"]
    ) -> Float[Array, "n m"]:
        """`slack` at the positions' cells, in whole millimetres that fit a byte.

        Turning the discs once makes every look-up a fixed offset, which serves a run of cells along y at a time.
        A run takes every second cell, as the searches do.
        """
        row = np.array([space.grid.shape[1], 1])
        flat = np.column_stack(space.grid.cells(positions)) @ row
        lanes = flat // 2 % RUN_CELLS
        starts, runs = np.unique(flat - 2 * lanes, return_inverse=True)
        least = np.full((len(headings), len(starts), RUN_CELLS), 255, np.uint8)
        for layer in self.layers:
            offsets = np.rint(turn_xy(layer.centres[None], headings[:, None]) / CELL_M).astype(int) @ row
            margin = np.abs(offsets).max() + 2 * RUN_CELLS + 1
            field = np.zeros((space.floor.size + 2 * margin + 1) // 2 * 2, np.uint8)
            zero_mm = np.float32(OVERLAP_MM - 1000 * layer.radius_m + 1e-3)  # a whole number must not round down
            room_mm = 1000 * space.clearance(layer.band).ravel() + zero_mm
            field[margin : margin + len(room_mm)] = room_mm.clip(0, 255)
            # The even cells, and then the odd ones, so that every run is contiguous.
            windows = sliding_window_view(np.concatenate([field[::2], field[1::2]]), RUN_CELLS)
            for own, turned in zip(least, offsets):
                cells = starts + margin + turned[:, None]
                np.minimum(own, windows[(cells >> 1) + (cells & 1) * (len(field) // 2)].min(axis=0), out=own)
        return (least.reshape(len(headings), -1).take(runs * RUN_CELLS + lanes, axis=1).T - float(OVERLAP_MM)) / 1000

    def fits_by_heading(
        self, space: Space, window: tuple[slice, slice], headings: Float[Array, "m"], give_m: float
    ) -> Bool[Array, "m x y"]:
        """Whether the slack is at least `-give_m`, in a window on every second cell.

        Each layer's field is packed into bits, of which a turned disc takes a shifted copy.
        """
        (x0, width), (y0, depth) = ((axis.start, axis.stop - axis.start) for axis in window)
        pad = int(lengths(self._centres).max() / CELL_M) // 2 + 1
        offsets = np.rint(turn_xy(self._centres[:, None], headings) / CELL_M).astype(int) + 2 * pad
        rows, row = width + 2 * pad + 3, (depth + 2 * pad + 8) // 8 * 8
        size, (shifts, parities) = (rows - 1) * row // 8, np.divmod(offsets, 2)
        bits = shifts @ [row, 1]
        starts = (bits % 8 * 4 + parities @ [2, 1]) * size + bits // 8
        fits = np.full((len(headings), width * row // 8), 255, np.uint8)
        for layer, own in self._by_layer(starts):
            x, y = 2 * (x0 - pad), 2 * (y0 - pad)
            field = space.clearance(layer.band)[max(x, 0) : x + 2 * rows, max(y, 0) : y + 2 * row]
            clear = np.zeros((2 * rows, 2 * row), bool)
            clear[max(-x, 0) :, max(-y, 0) :][: len(field), : field.shape[1]] = field >= layer.radius_m - give_m - 1e-6
            by_parity = np.stack([clear[i::2, j::2].ravel() for i in (0, 1) for j in (0, 1)])
            packed = np.concatenate([np.packbits(by_parity[:, bit : bit + 8 * size], axis=1) for bit in range(8)])
            windows = sliding_window_view(packed.ravel(), fits.shape[1])
            for turned in own:
                fits &= windows[turned]
        return np.unpackbits(fits, axis=1).view(bool).reshape(len(headings), width, row)[..., :depth]

    @cached_property
    def _centres(self) -> Float[Array, "discs 2"]:
        return np.concatenate([layer.centres for layer in self.layers])

    def _by_layer(self, rows: Int[Array, "discs n"]) -> Iterator[tuple[Discs, Array]]:
        ends = list(accumulate((len(layer.centres) for layer in self.layers), initial=0))
        return ((layer, rows[first:last]) for layer, (first, last) in zip(self.layers, pairwise(ends)))


def held_object(shape: Shape, grasp: Grasp) -> Footprint:
    """The object in transit, upright and tilted."""
    points = grasp.as_faced(shape.contours)
    leaning = tilted(points, tilt_pivot(grasp.hold, points, grasp.as_faced(grasp.palms)), grasp.tilt)
    return outline(np.concatenate([points, leaning]) + grasp.transit, HEADROOM_M)


@lru_cache(maxsize=32)
def resting_object(shape: Shape, level_m: float = 0.0, below_m: float = 0.0) -> Footprint:
    """Upright on a surface at that height, in its own frame. `below_m` is as for `outline`."""
    return outline(shape.contours + [0, 0, level_m + shape.rest_height_m], below_m)


def outline(points: Float[Array, "n 3"], below_m: float) -> Footprint:
    """The convex outline of each slice of an object. `below_m` is kept free under it, or if negative is let be."""
    levels = np.linspace(
        points[:, 2].min(), points[:, 2].max(), 1 + int(np.ceil(np.ptp(points[:, 2]) / SLICE_M + 1e-6))
    )
    layers = []
    for low, high in pairwise(levels):
        inside = points[(points[:, 2] >= low) & (points[:, 2] <= high)]
        if len(inside):
            band = band_of(low - below_m * (low == levels[0]), high + HEADROOM_M * (high == levels[-1]))
            around = rim(inside)
            layers.append(Discs(band, np.vstack([around, around.mean(axis=0)]), OBJECT_MARGIN_M))
    return Footprint(tuple(layers))


def band_of(low: float, high: float) -> Band:
    """Rounded to centimetres, so that footprints share distance fields."""
    return max(round(float(low), 2), 0.0), round(float(high), 2)


def rim(points: Float[Array, "n 3"]) -> Float[Array, "m 2"]:
    """Evenly spaced points round the convex outline from above."""
    polygon = thin(points[:, :2], 0.005)
    polygon = polygon[ConvexHull(polygon, qhull_options="QJ").vertices] if len(polygon) > 3 else polygon
    ring = np.vstack([polygon, polygon[:1]])
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(ring, axis=0), axis=1))])
    wanted = np.linspace(0, along[-1], 1 + int(along[-1] / OUTLINE_SPACING_M), endpoint=False)
    return np.column_stack([np.interp(wanted, along, ring[:, k]) for k in (0, 1)])
