"""The room that a person and a held object take up: discs in the person's frame, each over a range of heights."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import ConvexHull

from ...core.grasps import Grasp, tilt_pivot, tilted
from ...geometry.shape import Shape, thin
from ...geometry.transforms import turn_xy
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
        rows, gaps = stances.reshape(-1, 3), []
        for layer in self.layers:
            gaps.append(space.grid.under(space.clearance(layer.band), rows, layer.centres).min(axis=0) - layer.radius_m)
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
