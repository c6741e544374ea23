"""Where palms can lie on an object: on opposed faces, round a pole or a handle, on the near edge or under it.

Points are in the person's axes, about the object's origin. `low` and `high` bound the palms' z.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter, minimum_filter

from ..body.skeleton import OUTWARD, SIDES
from ..core.grasps import LONGEST_SLIDE_M, Hold
from ..geometry.transforms import X, Y, Z, lengths


@dataclass(frozen=True)
class GripRules:
    """Lengths in metres."""

    cell: float = 0.02
    widest: float = 0.74
    """The greatest distance between opposed palms."""
    pole_width: float = 0.09
    """Anything thinner is held with one hand above the other."""
    stagger: float = 0.05
    edge_spread: float = 0.15
    side_by_side: float = 0.04
    """Each hand's distance from the middle of a pole, an edge and a handle."""
    apart: float = 0.07
    tried: int = 14
    room_under: float = 0.12
    """A hand needs this much between its palm and what the object stands on, to be below an edge or about to be."""
    above_edge: float = 0.003
    """With the palm this far above an edge, the knuckles are just past it."""


GRIPS = GripRules()


@dataclass(frozen=True)
class PalmPair:
    """Two palms. With one hand, both rows describe it."""

    palms: Float[Array, "2 3"]
    normals: Float[Array, "2 3"]
    cost: float
    """How awkward the place is, whatever the load."""
    curls_under: bool = False
    """Whether the fingers go down a side and under its edge."""
    slide_m: float = 0.0


def grips_on(points: Float[Array, "n 3"], hold: Hold, low: float, high: float, underneath: bool) -> list[PalmPair]:
    """Only if `underneath` do fingers go under the object, its edges or its handle."""
    grips = list(_opposed(points, hold, low, high, underneath and hold.lifts))
    if hold.hands == "both" and hold.lifts:
        return [*grips, *(_on_handle(_tops(points, low, high)) if underneath else ())]
    on_edge, best = (_on_edge if hold.hands == "both" else _on_middle), _best_on_top(points, hold)
    grips += on_edge(points, hold, _tops(points, low, high), best)
    if underneath and not hold.lifts:
        flip, low = np.array([1, 1, -1]), max(low, points[:, 2].min() + GRIPS.room_under)
        below = on_edge(points, hold, flip * _tops(flip * points, -high, -low), best)
        grips += [replace(grip, normals=-grip.normals, cost=grip.cost + 0.2 * (hold.name == "push")) for grip in below]
    return grips


def best_on_sides(points: Float[Array, "n 3"], hold: Hold) -> float:
    """The handiest z for opposed palms."""
    base, top = points[:, 2].min(), points[:, 2].max()
    return min(base + hold.best_grip_height, top - (hold.grip_below_top * (top - base) if hold.lifts else 0.05))


def _best_on_top(points: Array, hold: Hold) -> float:
    return min(points[:, 2].min() + hold.best_grip_height, points[:, 2].max())


def _extremes(points: Array, axes: tuple[int, int], values: Array) -> tuple[Array, Array]:
    """The greatest of `values` in each cell of a grid over two axes, and the index of the point that has it."""
    first, second = (((points[:, axis] - points[:, axis].min()) / GRIPS.cell).astype(int) for axis in axes)
    which, values = np.full((first.max() + 1, second.max() + 1), -1), np.ascontiguousarray(values)
    cells, greatest = first * which.shape[1] + second, np.full(which.size, -np.inf)
    np.maximum.at(greatest, cells, values)
    best = np.flatnonzero(values == greatest.take(cells))
    which.put(cells[best], best)
    return np.where(which >= 0, values[which], -9.0), which


def _opposed(points: Array, hold: Hold, low: float, high: float, underneath: bool) -> Iterator[PalmPair]:
    """Palms on the object's left and right, where nothing wider is in the way of hand or forearm.

    One hand takes only what it can close round.
    """
    reaches, sides = zip(*(_extremes(points, (0, 2), out * points[:, 1]) for out in OUTWARD))
    free = _open_to_a_hand(reaches[0]) & _open_to_a_hand(reaches[1]) & (sides[0] >= 0)
    left, right = points[sides[0][free]], points[sides[1][free]]
    middle, width = (left + right) / 2, left[:, 1] - right[:, 1]
    base, near = points[:, 2].min(), points[:, 0].min()
    cost = np.abs(middle[:, 2] - best_on_sides(points, hold)) + 2 * np.abs(middle[:, 1]) + 2 * (width - 0.5).clip(0)
    cost += 0.6 * np.abs(middle[:, 0] - near - 0.06) + (0.9 * np.abs(middle[:, 0] + 0.03) if hold.lifts else 0.1)
    depth = np.broadcast_to((sides[0] >= 0).sum(axis=0) * GRIPS.cell, free.shape)[free]
    on_pole = np.maximum(width, depth) < GRIPS.pole_width
    cost += 0.15 * (width < GRIPS.pole_width) - 0.35 * on_pole  # a pole is a handle; a board's edge is a poor one
    if hold.hands == "both":  # one hand goes above the other, and must not meet a shade or a seat there
        cost += 0.3 * (on_pole & ~minimum_filter(free, size=(1, 1 + 2 * math.ceil(GRIPS.stagger / GRIPS.cell)))[free])
    usable = (width < GRIPS.widest) & (middle[:, 2] >= low) & (middle[:, 2] <= high)
    usable &= on_pole | (hold.hands == "both")

    def best_of(among: Bool[Array, "n"]) -> Iterator[tuple[int, PalmPair]]:
        ranked = np.flatnonzero(among)[np.argsort(cost[among])]
        firsts = np.unique(middle[ranked] // GRIPS.apart @ [1000, 0, 1], return_index=True)[1]
        for k in ranked[np.sort(firsts)][: GRIPS.tried]:
            palms = np.array([[middle[k, 0], side[k, 1], middle[k, 2]] for side in (left, right)])
            if on_pole[k] and hold.hands == "both":
                wanted = palms + GRIPS.stagger * OUTWARD[:, None] * Z
                near = points[np.abs(points[:, 2] - middle[k, 2]) < 2 * GRIPS.stagger]
                palms = near[lengths(near - wanted[:, None]).argmin(axis=1)]
            rows = [0, 1] if hold.hands == "both" else [SIDES.index(hold.hands)] * 2
            yield k, PalmPair(palms[rows], -OUTWARD[rows, None] * Y, float(cost[k]))

    yield from (grip for _, grip in best_of(usable))
    if underneath:
        usable &= width >= GRIPS.pole_width
        for _, grip in best_of(usable & (_overhangs(reaches[0]) & _overhangs(reaches[1]))[free]):
            yield replace(grip, curls_under=True)
        left_edges, right_edges = (_edges_below(reach)[free] for reach in reaches)
        for k, grip in best_of(usable & (np.abs(left_edges - right_edges) < 1.5 * GRIPS.cell)):
            slide_m = middle[k, 2] - base - left_edges[k] - GRIPS.above_edge
            yield replace(grip, curls_under=True, slide_m=float(np.clip(slide_m, 0.0, LONGEST_SLIDE_M)))


def _open_to_a_hand(reach: Float[Array, "x z"]) -> Bool[Array, "x z"]:
    """`reach` is how far out a side stands in each cell."""
    on_the_way = np.maximum.accumulate(maximum_filter(reach, size=(1, 7)), axis=0)
    return (maximum_filter(reach, size=5) < reach + 0.012) & (on_the_way < reach + 0.04)


def _overhangs(reach: Float[Array, "x z"]) -> Bool[Array, "x z"]:
    """The cells along a lower edge that has room for four fingers below it."""
    first, wide = round(GRIPS.room_under / GRIPS.cell), maximum_filter(reach, size=(3, 1))
    below = np.max([np.roll(wide, rows, axis=1) for rows in (1, 2, 3)], axis=0)
    return (below < reach - 0.02) & (np.arange(reach.shape[1]) >= first)


def _edges_below(reach: Float[Array, "x z"]) -> Float[Array, "x z"]:
    """For the lowest cells that a hand can take, the height of the bottom edge to which a palm slides straight down.

    It is NaN unless the side is broad and sheer down to there, and has nothing beneath.
    """
    row, edges = round(GRIPS.room_under / GRIPS.cell), np.full(reach.shape, np.nan)
    if row < reach.shape[1]:
        low = reach[:, : row + 1]
        step, broad = low - low[:, -1:], minimum_filter(low, size=(5, 1), mode="constant", cval=-9.0) > low - 0.03
        sheer = (step > -0.025) & (step < 0.01) & broad
        lowest = sheer.argmax(axis=1)
        whole = np.where(np.arange(row + 1) < lowest[:, None], step <= -0.025, sheer).all(axis=1)
        edges[whole, row] = lowest[whole] * GRIPS.cell
    return edges


def _tops(points: Array, low: float, high: float) -> Float[Array, "n 3"]:
    """Where a palm can lie face down, with nothing higher between it and the person."""
    height, which = _extremes(points, (0, 1), points[:, 2])
    on_the_way = np.maximum.accumulate(maximum_filter(height, size=5), axis=0)
    return points[which[(which >= 0) & (on_the_way < height + 0.012) & (height >= low) & (height <= high)]]


def _on_middle(points: Array, hold: Hold, places: Float[Array, "n 3"], best_z: float) -> Iterator[PalmPair]:
    """One palm down on the middle of the near edge. To lift, that must be a rail or a rim that fingers close round."""
    places = places[np.abs(places[:, 1]) < 2 * GRIPS.cell]
    if not len(places):
        return
    cost = np.abs(places[:, 0] - points[:, 0].min() - 0.03) + np.abs(places[:, 2] - best_z) + np.abs(places[:, 1])
    palm = places[cost.argmin()]
    beyond = palm + (GRIPS.pole_width - GRIPS.cell) * X - GRIPS.cell * Z
    if not hold.lifts or np.linalg.norm(points - beyond, axis=1).min() > 1.5 * GRIPS.cell:
        yield PalmPair(np.stack([palm, palm]), np.stack([-Z, -Z]), float(cost.min()) + 0.12)


def _on_edge(points: Array, hold: Hold, places: Float[Array, "n 3"], best_z: float) -> Iterator[PalmPair]:
    """Both palms down, just past the near edge."""
    if not len(places):
        return
    spread = min(GRIPS.edge_spread, 0.3 * np.ptp(points[:, 1]))
    miss = np.abs(places[:, None, 1] - spread * OUTWARD)
    cost = 3 * miss + np.abs(places[:, :1] - points[:, 0].min() - 0.05) + np.abs(places[:, 2:] - best_z)
    palms = places[cost.argmin(axis=0)]
    if palms[0, 1] - palms[1, 1] > 0.14 and np.abs(palms[0] - palms[1])[[0, 2]].max() < 0.05:
        yield PalmPair(
            palms, np.stack([-Z, -Z]), float(cost.min(axis=0).mean()) + (0.3 if hold.gait.backs_up else 0.12)
        )


def _on_handle(places: Float[Array, "n 3"]) -> Iterator[PalmPair]:
    """Both palms down, side by side, on the highest part that crosses the middle."""
    if not len(places := places[np.abs(places[:, 1]) < GRIPS.edge_spread]):
        return
    highest = places[places[:, 2] > places[:, 2].max() - GRIPS.cell / 2]
    wanted = np.median(highest, axis=0) + GRIPS.side_by_side * OUTWARD[:, None] * Y
    palms = places[np.linalg.norm(places[:, None] - wanted, axis=2).argmin(axis=0)]
    if np.linalg.norm(palms - wanted, axis=1).max() < GRIPS.cell:
        yield PalmPair(palms, np.stack([-Z, -Z]), 0.5 + float(np.abs(palms[:, 0]).mean()))
