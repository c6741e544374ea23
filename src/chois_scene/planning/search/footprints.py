"""The room that a person and a held object take up: discs in the person's frame, each over a range of heights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ...core.grasps import Grasp, tilt_pivot, tilted
from ...geometry.hulls import hull_corners
from ...geometry.shape import Shape, thin
from ...geometry.transforms import lengths, turn_xy, unit
from ...scenes.caches import Recent, weak_cache
from ...scenes.grid import CELL_M
from ...scenes.occupied import Band
from ...scenes.space import Space
from .packed_fields import bytes_of, dealt_and_shifted, least_of_runs

OBJECT_MARGIN_M = 0.035
HEADROOM_M = 0.035
"""Kept free above and below an object in transit."""
OVERLAP_MM = 55
"""A byte tells slack from minus this to 200 mm, which covers what a lattice gives way and what it finds comfortable."""
SLACKS_M = (np.arange(256) - float(OVERLAP_MM)) / 1000
AMPLE_M = 0.2
"""More slack than this is no better, and need not be told."""
RUN_CELLS = 64
PAD_STEP, PACKED_FIELDS_KEPT = 8, 64
"""A patch's margin is a multiple of the first, so that the grasps of one load share their packed fields."""
SLICE_M, FOOT_M = 0.3, 0.1
OUTLINE_SPACING_M = 0.05


@dataclass(frozen=True)
class Discs:
    band: Band
    centres: Float[Array, "n 2"]
    radius_m: float
    solid: bool = False
    """Whether they are an outline, and then its middle, that nothing could get inside of."""

    def filled(self) -> "Discs":
        """With a second ring inside a solid outline, since a step could take a table's leg across the first."""
        spokes = (self.centres[:-1] + np.roll(self.centres[:-1], 1, axis=0)) / 2 - self.centres[-1]
        spokes = spokes[lengths(spokes) > OUTLINE_SPACING_M]
        return replace(
            self, centres=np.vstack([self.centres, self.centres[-1] + spokes - OUTLINE_SPACING_M * unit(spokes)])
        )

    def clearance(self, space: Space, ample_m: float = AMPLE_M) -> Float[Array, "x y"]:
        """As far as it matters to these discs, if more slack than `ample_m` does not."""
        return space.clearance_to(self.band, self.radius_m + ample_m)

    def slack_bytes(self, clearance: Float[Array, "*shape"]) -> UInt8[Array, "*shape"]:
        zero_mm = OVERLAP_MM - 1000 * self.radius_m + 1e-3  # a whole number must not round down
        return bytes_of(clearance.ravel(), zero_mm).reshape(clearance.shape)


@dataclass(frozen=True)
class Footprint:
    layers: tuple[Discs, ...]

    def __add__(self, other: "Footprint") -> "Footprint":
        return Footprint(self.layers + other.layers)

    def filled(self) -> "Footprint":
        return Footprint(tuple(layer.filled() if layer.solid else layer for layer in self.layers))

    def slack(
        self, space: Space, stances: Float[Array, "*batch 3"], ample_m: float = AMPLE_M
    ) -> Float[Array, "*batch"]:
        """How much room is left at each stance, told at least up to `ample_m`. It is negative in a collision."""
        cells, gaps = space.grid.cells_under(stances.reshape(-1, 3), self._centres), []
        for layer, own in self._by_layer(cells):
            gaps.append(layer.clearance(space, ample_m).take(own).min(axis=0) - layer.radius_m)
        return np.min(gaps, axis=0).reshape(stances.shape[:-1])

    def fits(self, space: Space, stances: Float[Array, "*batch 3"], give_m: float = 0.0) -> Bool[Array, "*batch"]:
        """Whether the slack is at least `-give_m`. Once no stance is left, no further layer's field is made."""
        cells = space.grid.cells_under(stances.reshape(-1, 3), self._centres)
        fits = np.ones(cells.shape[1], bool)
        for layer, own in self._by_layer(cells):
            if fits.any():
                fits &= layer.clearance(space, CELL_M).take(own).min(axis=0) - layer.radius_m >= -give_m
        return fits.reshape(stances.shape[:-1])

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
        least = np.full((len(headings) * len(starts), RUN_CELLS), 255, np.uint8)
        for layer in self.layers:
            offsets = np.rint(turn_xy(layer.centres[:, None], headings) / CELL_M).astype(int) @ row
            margin = np.abs(offsets).max() + 2 * RUN_CELLS + 1
            field = np.zeros((space.floor.size + 2 * margin + 1) // 2 * 2, np.uint8)
            field[margin : margin + space.floor.size] = layer.slack_bytes(layer.clearance(space)).ravel()
            # The even cells, and then the odd ones, so that every run is contiguous.
            cells = (offsets[..., None] + (starts + margin)).reshape(len(offsets), -1)
            firsts = (cells >> 1) + (cells & 1) * (len(field) // 2)
            least = least_of_runs(least, field.reshape(-1, 2).T.ravel(), firsts, False)
        return (least.reshape(len(headings), -1).take(runs * RUN_CELLS + lanes, axis=1).T - float(OVERLAP_MM)) / 1000

    def fits_by_heading(
        self, space: Space, window: tuple[slice, slice], headings: Float[Array, "m"], give_m: float
    ) -> Bool[Array, "m x y"]:
        """Whether the slack is at least `-give_m`, in a window on every second cell.

        Each layer's field is packed into bits, of which a turned disc takes a shifted copy.
        """
        patch = _Patch.round(window, self._centres)
        parities, shifts = patch.looks(self._centres, headings)
        starts = (shifts % 8 * 4 + parities) * patch.plane_bytes + shifts // 8
        fits = np.full((len(headings), patch.width * patch.row // 8), 255, np.uint8)
        for layer, own in self._by_layer(starts):
            packed = _room_as_bits(space, patch, layer.band, layer.radius_m - give_m - 1e-6)
            fits = least_of_runs(fits, packed, own, True)
        return np.unpackbits(fits, axis=1).view(bool).reshape(len(headings), -1, patch.row)[..., : patch.depth]

    def slack_in(self, space: Space, window: tuple[slice, slice], headings: Float[Array, "m"]) -> UInt8[Array, "m x y"]:
        """Likewise, the slack itself: each byte stands for that one of `SLACKS_M`."""
        patch = _Patch.round(window, self._centres)
        parities, shifts = patch.looks(self._centres, headings)
        size, starts = patch.width * patch.row, parities * patch.rows * patch.row + shifts
        least = np.full((len(headings), size), 255, np.uint8)
        for layer, own in self._by_layer(starts):
            field = patch.cut_from(layer.clearance(space))
            field = layer.slack_bytes(field.reshape(patch.rows, 2, patch.row, 2).transpose(1, 3, 0, 2).ravel())
            least = least_of_runs(least, field, own, False)
        return least.reshape(len(headings), -1, patch.row)[..., : patch.depth]

    @cached_property
    def _centres(self) -> Float[Array, "discs 2"]:
        return np.concatenate([layer.centres for layer in self.layers])

    def _by_layer(self, rows: Int[Array, "discs n"]) -> Iterator[tuple[Discs, Array]]:
        ends = list(accumulate((len(layer.centres) for layer in self.layers), initial=0))
        return ((layer, rows[first:last]) for layer, (first, last) in zip(self.layers, pairwise(ends)))


@dataclass(frozen=True)
class _Patch:
    """The cells under a footprint anywhere in a window. Dealt by the parity of x and y, they make four planes."""

    corner: tuple[int, int]
    width: int
    depth: int
    """These two are the window's, and the next two a plane's."""
    rows: int
    row: int
    pad: int

    @classmethod
    def round(cls, window: tuple[slice, slice], centres: Float[Array, "discs 2"]) -> "_Patch":
        (x0, width), (y0, depth) = ((axis.start, axis.stop - axis.start) for axis in window)
        pad = (int(lengths(centres).max() / CELL_M) // 2 // PAD_STEP + 1) * PAD_STEP
        rows, row = width + 2 * pad + 3, (depth + 2 * pad + 8) // 8 * 8
        return cls((2 * (x0 - pad), 2 * (y0 - pad)), width, depth, rows, row, pad)

    @property
    def plane_bytes(self) -> int:
        return (self.rows - 1) * self.row // 8

    def looks(self, centres: Float[Array, "discs 2"], headings: Array) -> tuple[Int[Array, "discs headings"], Array]:
        """The plane in which each turned disc looks, and how far into it."""
        offsets = np.rint(turn_xy(centres[:, None], headings) / CELL_M).astype(int) + 2 * self.pad
        return (offsets & 1) @ [2, 1], (offsets >> 1) @ [self.row, 1]

    def cut_from(self, field: Array) -> Array:
        """With zeros beyond the field."""
        (x, y), patch = self.corner, np.zeros((2 * self.rows, 2 * self.row), field.dtype)
        field = field[max(x, 0) : x + 2 * self.rows, max(y, 0) : y + 2 * self.row]
        patch[max(-x, 0) :, max(-y, 0) :][: len(field), : field.shape[1]] = field
        return patch


@weak_cache(PACKED_FIELDS_KEPT)
def _room_as_bits(space: Space, patch: _Patch, band: Band, room_m: float) -> UInt8[Array, "bytes"]:
    """The patch's four planes, each shifted by 0 to 7 bits."""
    return dealt_and_shifted(patch.cut_from(space.has_room(band, room_m)), patch.plane_bytes).ravel()


def held_object(shape: Shape, grasp: Grasp) -> Footprint:
    """The object in transit, upright and tilted."""

    def found() -> Footprint:
        points = grasp.as_faced(shape.contours)
        leaning = tilted(points, tilt_pivot(grasp.hold, points, grasp.as_faced(grasp.palms)), grasp.tilt)
        layers = outline(np.concatenate([points, leaning]) + grasp.transit, HEADROOM_M).layers
        return Footprint(tuple(replace(layer, solid=_is_solid(shape)) for layer in layers))

    key = grasp.hold.lifts, grasp.heading, grasp.tilt, *grasp.palms.ravel(), *grasp.transit
    return _held_outlines(shape).get(key, found)


@weak_cache()
def _is_solid(shape: Shape) -> bool:
    """Whether its foot fills its outline, as a box's does. Things may pass between the legs of a chair."""
    foot = shape.points[shape.points[:, 2] < FOOT_M - shape.rest_height_m]
    return bool(cKDTree(thin(foot[:, :2], 0.01)).query(rim(foot))[0].max() < OUTLINE_SPACING_M / 2)


@weak_cache()
def _held_outlines(shape: Shape) -> Recent[Footprint]:
    return Recent(128)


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
    polygon = hull_corners(points[:, :2])
    ring = np.concatenate([polygon, polygon[:1]])
    along = np.concatenate([[0], lengths(ring[1:] - ring[:-1]).cumsum()])
    wanted = np.linspace(0, along[-1], 1 + int(along[-1] / OUTLINE_SPACING_M), endpoint=False)
    return np.column_stack([np.interp(wanted, along, ring[:, k]) for k in (0, 1)])
