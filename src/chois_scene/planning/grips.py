"""Where palms can lie on an object: on opposed faces, round a pole or a handle, on the near edge or under it.

Points are in the person's axes, about the object's origin. `low` and `high` bound the palms' z.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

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


@dataclass(frozen=True, eq=False)
class Aspect:
    """What a hand finds on an object from one side. It is the same for every hold, and so is found once."""

    points: Float[Array, "n 3"]

    @cached_property
    def bounds(self) -> Float[Array, "2 3"]:
        return np.array([self.points.min(axis=0), self.points.max(axis=0)])

    @cached_property
    def flanks(self) -> "_Flanks":
        return _Flanks(self.points)

    @cached_property
    def tops(self) -> Float[Array, "m 3"]:
        return _tops(self.points)

    @cached_property
    def bottoms(self) -> Float[Array, "m 3"]:
        """Where a palm can lie face up."""
        flip = np.array([1, 1, -1])
        return flip * _tops(flip * self.points)


class _Flanks:
    """The places on the left and right where nothing wider is in the way of hand or forearm, in pairs."""

    def __init__(self, points: Float[Array, "n 3"]) -> None:
        self._points, self._staggered = points, dict[int, Array]()
        self._reaches, sides = zip(*(_extremes(points, (0, 2), out * points[:, 1]) for out in OUTWARD))
        self._free = free = _open_to_a_hand(self._reaches[0]) & _open_to_a_hand(self._reaches[1]) & (sides[0] >= 0)
        left, right = points[sides[0][free]], points[sides[1][free]]
        self.middle, self.width = (left + right) / 2, left[:, 1] - right[:, 1]
        self._palms = np.stack([self.middle, self.middle], axis=1)
        self._palms[:, 0, 1], self._palms[:, 1, 1] = left[:, 1], right[:, 1]
        depth = np.broadcast_to((sides[0] >= 0).sum(axis=0) * GRIPS.cell, free.shape)[free]
        self.on_pole = np.maximum(self.width, depth) < GRIPS.pole_width
        self.is_long = minimum_filter(free, size=(1, 1 + 2 * math.ceil(GRIPS.stagger / GRIPS.cell)))[free]
        self.patches = self.middle // GRIPS.apart @ [1000, 0, 1]

    @cached_property
    def overhang(self) -> Bool[Array, "pairs"]:
        return (_overhangs(self._reaches[0]) & _overhangs(self._reaches[1]))[self._free]

    @cached_property
    def edges_below(self) -> list[Float[Array, "pairs"]]:
        return [_edges_below(reach)[self._free] for reach in self._reaches]

    def palms(self, pair: int, both: bool) -> Float[Array, "2 3"]:
        """On a pole, one of two hands goes above the other."""
        if not (both and self.on_pole[pair]):
            return self._palms[pair]
        if pair not in self._staggered:
            wanted = self._palms[pair] + GRIPS.stagger * OUTWARD[:, None] * Z
            near = self._points[np.abs(self._points[:, 2] - self.middle[pair, 2]) < 2 * GRIPS.stagger]
            self._staggered[pair] = near[lengths(near - wanted[:, None]).argmin(axis=1)]
        return self._staggered[pair]


def grips_on(aspect: Aspect, hold: Hold, low: float, high: float, underneath: bool) -> list[PalmPair]:
    """Only if `underneath` do fingers go under the object, its edges or its handle."""
    grips = list(_opposed(aspect, hold, low, high, underneath and hold.lifts))
    if hold.hands == "both" and hold.lifts:
        return [*grips, *(_on_handle(_between(aspect.tops, low, high)) if underneath else ())]
    on_edge, best = (_on_edge if hold.hands == "both" else _on_middle), _best_on_top(aspect.bounds, hold)
    grips += on_edge(aspect, hold, _between(aspect.tops, low, high), best)
    if underneath and not hold.lifts:
        low = max(low, aspect.bounds[0, 2] + GRIPS.room_under)
        below = on_edge(aspect, hold, _between(aspect.bottoms, low, high), best)
        grips += [replace(grip, normals=-grip.normals, cost=grip.cost + 0.2 * (hold.name == "push")) for grip in below]
    return grips


def _between(places: Float[Array, "n 3"], low: float, high: float) -> Float[Array, "m 3"]:
    return places[(places[:, 2] >= low) & (places[:, 2] <= high)]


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


def _opposed(aspect: Aspect, hold: Hold, low: float, high: float, underneath: bool) -> Iterator[PalmPair]:
    """Palms on the object's left and right. One hand takes only what it can close round."""
    flanks, (near, _, base), both = aspect.flanks, aspect.bounds[0], hold.hands == "both"
    middle, width, on_pole = flanks.middle, flanks.width, flanks.on_pole
    best_z = best_on_sides(aspect.bounds, hold)
    cost = np.abs(middle[:, 2] - best_z) + 2 * np.abs(middle[:, 1]) + 2 * (width - 0.5).clip(0)
    cost += 0.6 * np.abs(middle[:, 0] - near - 0.06) + (0.9 * np.abs(middle[:, 0] + 0.03) if hold.lifts else 0.1)
    cost += 0.15 * (width < GRIPS.pole_width) - 0.35 * on_pole  # a pole is a handle; a board's edge is a poor one
    if both:  # one hand goes above the other, and must not meet a shade or a seat there
        cost += 0.3 * (on_pole & ~flanks.is_long)
    usable = (width < GRIPS.widest) & (middle[:, 2] >= low) & (middle[:, 2] <= high) & (on_pole | both)
    rows = np.array([0, 1] if both else [SIDES.index(hold.hands)] * 2)
    normals = -OUTWARD[rows, None] * Y

    def best_of(among: Bool[Array, "n"]) -> list[int]:
        ranked = np.flatnonzero(among)[np.argsort(cost[among])]
        return ranked[np.sort(np.unique(flanks.patches[ranked], return_index=True)[1])][: GRIPS.tried].tolist()

    def grip(k: int, curls_under: bool = False, slide_m: float = 0.0) -> PalmPair:
        return PalmPair(flanks.palms(k, both)[rows], normals, float(cost[k]), curls_under, slide_m)

    yield from map(grip, best_of(usable))
    if underneath and (usable := usable & (width >= GRIPS.pole_width)).any():
        yield from (grip(k, True) for k in best_of(usable & flanks.overhang))
        left_edges, right_edges = flanks.edges_below
        for k in best_of(usable & (np.abs(left_edges - right_edges) < 1.5 * GRIPS.cell)):
            slide_m = float(middle[k, 2] - base - left_edges[k] - GRIPS.above_edge)
            yield grip(k, True, min(max(slide_m, 0.0), LONGEST_SLIDE_M))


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


def _tops(points: Array) -> Float[Array, "n 3"]:
    """Where a palm can lie face down, with nothing higher between it and the person."""
    height, which = _extremes(points, (0, 1), points[:, 2])
    on_the_way = np.maximum.accumulate(maximum_filter(height, size=5), axis=0)
    return points[which[(which >= 0) & (on_the_way < height + 0.012)]]


def _on_middle(aspect: Aspect, hold: Hold, places: Float[Array, "n 3"], best_z: float) -> Iterator[PalmPair]:
    """One palm down on the middle of the near edge. To lift, that must be a rail or a rim that fingers close round."""
    places = places[np.abs(places[:, 1]) < 2 * GRIPS.cell]
    if not len(places):
        return
    cost = np.abs(places[:, 0] - aspect.bounds[0, 0] - 0.03) + np.abs(places[:, 2] - best_z) + np.abs(places[:, 1])
    palm = places[cost.argmin()]
    beyond = palm + (GRIPS.pole_width - GRIPS.cell) * X - GRIPS.cell * Z
    if not hold.lifts or np.linalg.norm(aspect.points - beyond, axis=1).min() > 1.5 * GRIPS.cell:
        yield PalmPair(np.stack([palm, palm]), np.stack([-Z, -Z]), float(cost.min()) + 0.12)


def _on_edge(aspect: Aspect, hold: Hold, places: Float[Array, "n 3"], best_z: float) -> Iterator[PalmPair]:
    """Both palms down, just past the near edge."""
    if not len(places):
        return
    spread = min(GRIPS.edge_spread, 0.3 * np.ptp(aspect.bounds[:, 1]))
    miss = np.abs(places[:, None, 1] - spread * OUTWARD)
    cost = 3 * miss + np.abs(places[:, :1] - aspect.bounds[0, 0] - 0.05) + np.abs(places[:, 2:] - best_z)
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
