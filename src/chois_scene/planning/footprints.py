"""The room that a person and a held object take up: discs in the person's frame, each over a range of heights."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import ConvexHull

from ..motion.holds import Grasp, Hold, tilt_pivot, tilted
from ..motion.rotations import from_stance, turn_xy
from ..motion.shape import Shape, thin
from ..scenes.space import CELL_M, Band, Space

OBJECT_MARGIN_M = 0.035
HEADROOM_M = 0.035
"""Kept free above and below an object in transit."""
ROOM_ENOUGH_M = 0.2
"""Slack beyond this makes no difference to anything."""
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
        gaps = []
        for layer in self.layers:
            cells = space.grid.cells(from_stance(stances[..., None, :], layer.centres))
            gaps.append(space.clearance(layer.band)[cells].min(axis=-1) - layer.radius_m)
        return np.min(gaps, axis=0)

    def slack_by_heading(
        self, space: Space, positions: Float[Array, "n 2"], headings: Float[Array, "m"]
    ) -> Float[Array, "n m"]:
        """`slack` at the positions' cells, where turning the discs once makes every look-up a fixed offset."""
        row = np.array([space.grid.shape[1], 1])
        flat = np.column_stack(space.grid.cells(positions)) @ row
        slack = np.full((len(headings), len(flat)), np.inf, np.float32)
        for layer in self.layers:
            field = space.clearance(layer.band) - np.float32(layer.radius_m)
            offsets = np.rint(turn_xy(layer.centres[:, None], headings) / CELL_M).astype(int) @ row
            close = np.flatnonzero(field.take(flat) < np.linalg.norm(layer.centres, axis=1).max() + ROOM_ENOUGH_M)
            least, cells = slack[:, close], flat[close]
            for offset in offsets:
                np.minimum(least, field.take(cells + offset[:, None], mode="clip"), out=least)
            slack[:, close] = least
        return slack.T.clip(max=ROOM_ENOUGH_M)


def held_object(shape: Shape, hold: Hold, grasp: Grasp) -> Footprint:
    """The object in transit, upright and tilted."""
    points = grasp.as_faced(shape.points)
    leaning = tilted(points, tilt_pivot(hold, points, grasp.as_faced(grasp.palms)), grasp.tilt)
    return outline(np.concatenate([points, leaning]) + grasp.transit, HEADROOM_M)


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
            layers.append(Discs(band, np.vstack([rim(inside), inside[:, :2].mean(axis=0)]), OBJECT_MARGIN_M))
    return Footprint(tuple(layers))


def band_of(low: float, high: float) -> Band:
    """Rounded to centimetres, so that footprints share distance fields."""
    return max(round(float(low), 2), 0.0), round(float(high), 2)


def rim(points: Float[Array, "n 3"]) -> Float[Array, "m 2"]:
    """Evenly spaced points round the convex outline from above."""
    polygon = thin(points * [1, 1, 0], 0.005)[:, :2]
    polygon = polygon[ConvexHull(polygon, qhull_options="QJ").vertices] if len(polygon) > 3 else polygon
    ring = np.vstack([polygon, polygon[:1]])
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(ring, axis=0), axis=1))])
    wanted = np.linspace(0, along[-1], 1 + int(along[-1] / OUTLINE_SPACING_M), endpoint=False)
    return np.column_stack([np.interp(wanted, along, ring[:, k]) for k in (0, 1)])
