"""Where a person can sit, found from an instance's geometry."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import uniform_filter
from scipy.spatial import cKDTree

from ..core.seating import seat_shifts, seating_of
from ..core.timeline import Timeline
from ..geometry.shape import tightest_rectangle
from ..geometry.transforms import turn_xy, upright
from .scene import Instance, Scene

FURNITURE = ("chair", "sofa", "bench", "stool", "bed")
"""The kinds that someone who is only told to sit down looks for, the likelier first."""
CELL_M, APART_M, HIPS_M = 0.05, 0.08, 0.125
"""A seat is seen from above in cells of the first, at places the second apart, and as far as the third to each side."""
PATCH_CELLS, DEEPEST_CELLS = 4, 17
"""From the edge back: the part that must be level, and the farthest that a back rest is looked for."""
LEVEL_M, ROUGH_M, LEAST_SUPPORT = 0.035, 0.06, 0.85
"""This share of the part must be within the first of one height, or in a scan within the second."""
BACK_REST_M, OVERHEAD_M = 0.14, 0.25
"""A back rest rises above the seat by the first. What is above the highest seat by the second is an upper bunk."""
SEAT_HEIGHTS_M = 0.24, 0.74
"""For someone of the usual height. From a higher seat the feet would not reach the floor."""
_DEPTHS = np.array([[0.24, 0.24, 0.42], [0.43, 0.28, 0.43], [0.52, 0.21, 0.36], [0.62, 0.12, 0.29], [0.74, 0.05, 0.21]])

MOST_SLIDE_M, MOST_LEAN = 0.16, 0.66
"""How far someone slides back on a seat, and leans back, in radians."""


def farthest_back_m(surface_m: float) -> float:
    """How far behind the ankles the pelvis can slide, until the calves meet the seat's edge or the knees are open."""
    return float(np.interp(surface_m, (0.24, 0.36, 0.45, 0.52, 0.56), (0.59, 0.58, 0.53, 0.38, 0.0)))


def sitting_depths(surface_m: float) -> tuple[float, float]:
    """How far behind the seat's edge, and behind the ankles, someone of the usual height has the pelvis at most.

    On a high seat the thighs slope, so they perch on its edge.
    """
    edge_m, ankles_m = (float(np.interp(surface_m, _DEPTHS[:, 0], column)) for column in _DEPTHS.T[1:])
    return edge_m, ankles_m


@dataclass(frozen=True)
class Perch:
    """A place on the edge of a seat."""

    edge: Float[Array, "3"]
    """x, y and the direction out from the seat."""
    surface_m: float
    backed: bool
    """Whether the seat has a back rest behind it."""
    off_centre: float
    """From 0 in the middle of its stretch of edge, to nearly 1 at an end."""


def perches(instance: Instance, size: float) -> list[Perch]:
    """Where someone `size` times the usual height could sit, by the instance's own shape.

    Where it has a back rest, and is no bed, they are only those in front of that.
    """
    angle = tightest_rectangle(instance.points)[0]
    found = [one for quarter in range(4) for one in _facing(instance, angle + quarter * np.pi / 2, size)]
    return found if instance.kind == "bed" else [one for one in found if one.backed] or found


def _facing(instance: Instance, heading: float, size: float) -> Iterator[Perch]:
    local, (low, high) = turn_xy(instance.points, -heading), size * np.array(SEAT_HEIGHTS_M)
    local, level_m = local[local[:, 2] < high + OVERHEAD_M], ROUGH_M if instance.scanned else LEVEL_M
    if not len(local):
        return
    rows, (right, left) = [], (local[:, 1].min(), local[:, 1].max())
    steps = int((left - right) / 2 / APART_M)
    for across in (left + right) / 2 + APART_M * np.arange(-steps, steps + 1):
        strip = local[np.abs(local[:, 1] - across) < HIPS_M]
        for front in _fronts(strip[:, 0]):
            tops = _tops(strip - [front, across, 0])
            tops = _filled(tops)[1:] if instance.scanned else tops  # a scan's edge is round
            patch = tops[1 : 1 + PATCH_CELLS]
            if not np.isfinite(patch).any():
                continue
            surface_m = float(np.median(patch[np.isfinite(patch)]))
            level = np.abs(patch - surface_m) < level_m
            if low <= surface_m <= high and level.mean() > LEAST_SUPPORT and not (tops[:4] > surface_m + 0.1).any():
                backed = (tops[PATCH_CELLS:] > surface_m + BACK_REST_M).any(axis=0).mean() > 0.4
                rows.append((front, across, surface_m, backed))
                break
    table = np.array(rows).reshape(-1, 4)
    for stretch in np.split(
        table, 1 + np.flatnonzero(np.abs(np.diff(table[:, :2], axis=0)).max(axis=1) > 1.5 * APART_M)
    ):
        for front, across, surface_m, backed in stretch:
            edge = np.append(turn_xy(np.array([front, across]), heading), heading)
            yield Perch(
                edge, surface_m, bool(backed), 2 * abs(across - stretch[:, 1].mean()) / (APART_M * len(stretch))
            )


def _fronts(ahead: Float[Array, "n"]) -> list[float]:
    """The foremost point, and then that without a scan's strays."""
    return [float(ahead.max()), float(np.percentile(ahead, 97))] if len(ahead) else []


def _tops(points: Float[Array, "n 3"]) -> Float[Array, "back across"]:
    """The highest point in each cell of a strip that runs back from x = 0."""
    back, across = (-points[:, 0] / CELL_M).astype(int), ((points[:, 1] + HIPS_M) / CELL_M).astype(int)
    tops, inside = np.full((DEEPEST_CELLS, round(2 * HIPS_M / CELL_M)), -np.inf), (back >= 0) & (back < DEEPEST_CELLS)
    np.maximum.at(tops, (back[inside], across[inside].clip(0, tops.shape[1] - 1)), points[inside, 2])
    return tops


def _filled(tops: Float[Array, "back across"]) -> Float[Array, "back across"]:
    """With each empty cell at the mean of its neighbours, since a scan's points are farther apart than the cells."""
    known = np.isfinite(tops)
    sums, shares = (uniform_filter(np.where(known, values, 0.0), 3) for values in (tops, 1.0))
    return np.where(known | (shares < 0.05), tops, sums / shares.clip(0.05))


def with_seat_drawn_out(scene: Scene, timeline: Timeline) -> Scene:
    """With a chair that is drawn in as the timeline begins back where it was sat on. `seat_shifts` count from there."""
    if not ((seating := seating_of(timeline)) and (shift := seat_shifts(timeline)[0]).any()):
        return scene
    return scene.with_moved(seating.seat, upright(scene[seating.seat].pose - np.append(shift, 0.0)))


class SeatTop:
    """The upper side of a seat, round the height at which someone rests on it."""

    def __init__(self, instance: Instance, surface_m: float) -> None:
        self._points = instance.points[np.abs(instance.points[:, 2] - surface_m - 0.03) < 0.15]
        self._tree, self._rough = cKDTree(self._points[:, :2]), instance.scanned

    def under(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch"]:
        """Its height there, or minus infinity beyond its edge. Of a scan, this is the mean of the upper points."""
        reach_m = 1.6 * CELL_M if self._rough else 0.6 * CELL_M
        nearest = self._tree.query(points[..., :2], 16, distance_upper_bound=reach_m)[1]
        heights = np.append(self._points[:, 2], -np.inf)[nearest]
        top = heights.max(axis=-1)
        upper = heights >= top[..., None] - ROUGH_M
        return np.where(upper, heights, 0).sum(axis=-1) / upper.sum(axis=-1) if self._rough else top
