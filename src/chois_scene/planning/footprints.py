"""The room that a person and a held object take up: discs in the person's frame, each over a range of heights."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import ConvexHull

from ..motion.holds import Grasp, Hold, tilt_pivot, tilted
from ..motion.rotations import from_stance
from ..motion.shape import Shape
from ..scenes.space import Band, Space

LEGS, TRUNK, HEAD = (0.0, 0.7), (0.7, 1.48), (1.48, 1.78)
OBJECT_MARGIN_M = 0.035
HEADROOM_M = 0.035
"""Kept free above and below an object in transit."""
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


def _discs(band: Band, radius_m: float, *centres: tuple[float, float]) -> Discs:
    return Discs(band, np.array(centres), radius_m)


BODY_RADIUS_M = 0.19
WALKING = Footprint(
    (
        _discs(LEGS, BODY_RADIUS_M, (0.03, 0.04), (0.03, -0.04)),
        _discs(TRUNK, 0.15, (0.02, 0.14), (0.02, -0.14)),
        _discs(HEAD, 0.15, (0.03, 0.0)),
    )
)


def reaching(palms: Float[Array, "2 3"]) -> Footprint:
    """The arms, and the trunk bent as far as it takes to put the palms there."""
    ahead, height = palms[:, 0].mean(), palms[:, 2].mean()
    bend = np.clip((np.hypot(ahead, 1.37 - height) - 0.52) / 0.6, 0, 1)
    top = 1.75 - 0.7 * bend
    forearms = [(palm[0] * share, palm[1] + (1 - share) * (0.22 * np.sign(out) - palm[1]))
                for palm, out in zip(palms, (1, -1)) for share in (0.45, 0.75)]  # fmt: skip
    layers = [_discs(_band(height + 0.04, height + 0.4), 0.06, *forearms)]
    if bend > 0.1:
        layers.append(
            _discs(_band(top - 0.45, top), 0.14, (0.6 * bend**0.7, 0.0), (0.35 * bend, 0.1), (0.35 * bend, -0.1))
        )
        layers.append(_discs(_band(0.9 - 0.5 * bend, 1.1 - 0.2 * bend), 0.16, (-0.19 * bend**0.5, 0.0)))
    return Footprint(tuple(layers))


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
        inside = points[(points[:, 2] >= low) & (points[:, 2] <= high), :2]
        if len(inside) > 3:
            hull = inside[ConvexHull(inside, qhull_options="QJ").vertices]
            band = _band(low - below_m * (low == levels[0]), high + HEADROOM_M * (high == levels[-1]))
            layers.append(Discs(band, np.vstack([_spaced(hull), hull.mean(axis=0)]), OBJECT_MARGIN_M))
    return Footprint(tuple(layers))


def _band(low: float, high: float) -> Band:
    """Rounded to centimetres, so that footprints share distance fields."""
    return max(round(float(low), 2), 0.0), round(float(high), 2)


def _spaced(polygon: Float[Array, "corners 2"]) -> Float[Array, "n 2"]:
    ring = np.vstack([polygon, polygon[:1]])
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(ring, axis=0), axis=1))])
    wanted = np.linspace(0, along[-1], 1 + int(along[-1] / OUTLINE_SPACING_M), endpoint=False)
    return np.column_stack([np.interp(wanted, along, ring[:, k]) for k in (0, 1)])
