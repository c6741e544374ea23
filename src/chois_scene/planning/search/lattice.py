"""Shortest paths over position and heading, for a footprint that is not round."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import label
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from ...core.grasps import Gait
from ...geometry.transforms import from_stance, turn_xy
from ...scenes.space import Space
from ..blocked import Blocked, HowFar
from .floorplan import NEIGHBOURS, PITCH_M, STEP_LENGTHS_M, STRIDE, graph_of
from .footprints import Footprint
from .pacing import Stances

HEADINGS = 24
TURN = 2 * np.pi / HEADINGS
COMFORT_M = 0.2
"""With less room than this to spare, a move costs more: up to `1 + CROWDING` times its time."""
CROWDING = 1.2
GIVE_M, OVERLAPPING = 0.018, 15.0
"""A stance may overlap by this much, since the free ones beside it may lie between the lattice's own.

Such a move often fails the last test, so it costs that many times its time more.
"""
RELUCTANCE = 2.0
"""Going against the gait's usual direction costs this many times its time."""
UNEVEN_COSTS = 9.0, 3.0
"""At a sill or on stairs, a move costs the first times its time, or the second if it is straight ahead."""
VIA_WITHIN_M, VIA_MISS_COST = 0.3, 20.0
"""How far a route may miss a point that it is to pass, and how many seconds of detour a metre of that is worth."""


_MOVES = np.zeros((3, 3, 3), bool)
_MOVES[1], _MOVES[:, 1, 1] = True, True


class Lattice:
    """Stances 5 cm and 15 degrees apart, within `region`, at which the footprint touches nothing.

    A state is a flat index into headings, x and y. Which states are joined is known at once, and far more cheaply
    than the ways between them.
    """

    def __init__(
        self, space: Space, region: Bool[Array, "x y"], footprint: Footprint, gait: Gait, first_heading: float
    ) -> None:
        self.headings = first_heading + TURN * np.arange(HEADINGS)
        self._space, self._footprint, self._gait, self._window = space, footprint, gait, window_on(region)
        self._corner = np.array([axis.start for axis in self._window])
        free = footprint.fits_by_heading(space, self._window, self.headings, GIVE_M) & region[self._window]
        self._parts = _connected_components(free)

    def part_of(self, states: Int[Array, "*n"]) -> Int[Array, "*n"]:
        """The number of each state's connected component, or 0 for -1."""
        return self._parts.take(states)  # the last state is on the window's rim, and so is never free

    def has_room_for(self, footprint: Footprint, states: Int[Array, "n"]) -> Bool[Array, "n"]:
        """Whether another footprint also fits at each of very many states."""
        return footprint.fits_by_heading(self._space, self._window, self.headings, GIVE_M).take(states)

    def stances(self, states: Int[Array, "n"]) -> Stances:
        turn, *x_y = np.unravel_index(states, self._parts.shape)
        return np.column_stack([self._centres(np.column_stack(x_y)), self.headings[turn]])

    def positions_joined_to(self, state: int) -> Float[Array, "n 2"]:
        return self._centres(np.argwhere((self._parts == self.part_of(np.array(state))).any(axis=0)))

    def nearest(self, stances: Float[Array, "n 3"]) -> Int[Array, "n"]:
        """A free state at a corner of each stance's cell, or -1."""
        x, y = ((stances[:, k] - self._space.grid.origin[k]) / PITCH_M - self._corner[k] for k in (0, 1))
        turn = np.rint((stances[:, 2] - self.headings[0]) / TURN).astype(int) % HEADINGS
        found, nudges, (_, width, depth) = np.full(len(stances), -1), (0, 0.49, -0.49), self._parts.shape
        rows = [(turn * width + np.rint(x + nudge).astype(int).clip(0, width - 1)) * depth for nudge in nudges]
        columns = [np.rint(y + nudge).astype(int).clip(0, depth - 1) for nudge in nudges]
        for row, column in ((2, 2), (2, 1), (1, 2), (1, 1), (0, 0)):
            states = rows[row] + columns[column]
            np.copyto(found, states, where=self._parts.take(states) > 0)
        return found

    def search(self, state: int, towards: bool = False, within_m: float = np.inf) -> "Ways":
        """The cheapest way from `state` to every other that is joined to it, or `towards` it from those.

        It keeps to the square `within_m` of that state, so some costs may then be infinite.
        """
        joined, (_, *cell) = self._parts == self.part_of(np.array(state)), np.unravel_index(state, self._parts.shape)
        x, y = (PITCH_M * np.abs(np.arange(size) - own) > within_m for size, own in zip(joined.shape[1:], cell))
        joined[:, x], joined[:, :, y] = False, False
        states, rows = np.flatnonzero(joined), np.full(joined.size, -1, np.int32)
        rows[states] = np.arange(len(states), dtype=np.int32)
        graph = self._graph(joined, states, rows)
        graph = graph.T if towards else graph
        return Ways(self, states, rows, graph, *dijkstra(graph, indices=rows[state], return_predecessors=True))

    def _centres(self, cells: Int[Array, "n 2"]) -> Float[Array, "n 2"]:
        return self._space.grid.centres(STRIDE * (cells + self._corner))

    def _graph(self, joined: Bool[Array, "headings x y"], states: Int[Array, "n"], rows: Int[Array, "m"]) -> csr_array:
        gait, counts, (_, width, depth) = self._gait, joined.sum(axis=(1, 2)), joined.shape
        turns = (np.arange(HEADINGS)[:, None] + [1, -1]) % HEADINGS - np.arange(HEADINGS)[:, None]
        ends = np.column_stack([np.tile(NEIGHBOURS @ [depth, 1], (HEADINGS, 1)), turns * width * depth]).repeat(
            counts, 0
        )
        ends += states[:, None]

        ahead, left = np.moveaxis(turn_xy(PITCH_M * NEIGHBOURS[None], -self.headings[:, None]), -1, 0)
        against = (ahead * (-1 if gait.backs_up else 1) < -1e-6) * (RELUCTANCE - 1)
        stepping = gait.seconds(ahead, left, np.zeros(1)) * (1 + against)
        seconds = np.column_stack([stepping, np.full((HEADINGS, 2), 0.6 * TURN / np.radians(gait.turn_rate))])
        cells = joined.any(axis=0)
        slack = self._footprint.slack_by_heading(self._space, self._centres(np.argwhere(cells)), self.headings)
        slack = slack.T[joined[:, cells]]
        costs = seconds.repeat(counts, axis=0)
        costs *= (1 + CROWDING * (1 - slack / COMFORT_M).clip(0) ** 2 + OVERLAPPING * (slack < 0))[:, None]
        if self._space.uneven is not None:
            there = self._space.uneven[::STRIDE, ::STRIDE][self._window].take(states % (width * depth))
            askew = np.column_stack([ahead < 0.8 * STEP_LENGTHS_M, np.ones((HEADINGS, 2), bool)])
            costs[there] *= np.where(askew, *UNEVEN_COSTS)[states[there] // (width * depth)]
        return graph_of(rows.take(ends), costs)


def window_on(region: Bool[Array, "x y"]) -> tuple[slice, slice]:
    """The rectangle round its cells, with a rim of one cell."""
    x, y = (np.flatnonzero(region.any(axis=axis)) for axis in (1, 0))
    return (slice(x[0] - 1, x[-1] + 2), slice(y[0] - 1, y[-1] + 2)) if len(x) else (slice(0, 1), slice(0, 1))


def _connected_components(free: Bool[Array, "headings x y"]) -> Int[Array, "headings x y"]:
    """Numbered from 1. The last heading is next to the first."""
    parts, count = label(free, _MOVES)
    both = free[0] & free[-1]
    seam = coo_array((np.ones(both.sum(), bool), (parts[0][both], parts[-1][both])), shape=(count + 1,) * 2)
    count, merged = connected_components(seam, directed=False)
    return merged.astype(np.min_scalar_type(count)).take(parts)


@dataclass(frozen=True)
class Ways:
    """To each of the `states` that are joined to the one at which the search began."""

    lattice: Lattice
    states: Int[Array, "n"]
    rows: Int[Array, "all"]
    """Where each of the lattice's states is among those, or -1."""
    graph: csr_array
    costs: Float[Array, "n"]
    before: Int[Array, "n"]
    """The row before each, or a negative number where a way begins."""
    earlier: "Ways | None" = None
    """The ways that these go on from."""

    @property
    def reached(self) -> Stances:
        return self.lattice.stances(self.states)

    def through(self, point: tuple[float, float], offset: Float[Array, "2"]) -> "Ways":
        """The ways that go on from bringing `offset`, in the person's frame, over a point. Raises `Blocked`."""
        miss = np.linalg.norm(from_stance(self.reached, offset) - point, axis=1)
        if not len(near := np.flatnonzero(miss <= VIA_WITHIN_M)):
            raise Blocked(HowFar.ON_THE_WAY, "there is no way over a `via` point", np.array(point))
        # One more node leads to each of those states, at what it has cost to get there.
        graph, count = self.graph.tocsr(), len(self.costs)
        weights = np.append(graph.data, self.costs[near] + VIA_MISS_COST * miss[near] + 1e-6)
        rows = np.append(graph.indices, near).astype(np.int32), np.append(graph.indptr, len(weights)).astype(np.int32)
        costs, before = dijkstra(csr_array((weights, *rows), (count + 1,) * 2), indices=count, return_predecessors=True)
        return replace(
            self, graph=graph, costs=costs[:-1], before=np.where(before == count, -1, before)[:-1], earlier=self
        )

    def cost_of(self, states: Int[Array, "n"]) -> Float[Array, "n"]:
        rows = self.rows.take(states)
        return np.where(rows >= 0, self.costs.take(rows), np.inf)

    def trace(self, state: int) -> tuple[Stances, Int[Array, "points"]]:
        """From `state` to where the search began, and the places in that at which it passes its points."""
        rows, passes, ways = [self.rows[state]], [], self
        while ways.before[rows[-1]] >= 0 or ways.earlier:
            if ways.before[rows[-1]] >= 0:
                rows.append(ways.before[rows[-1]])
            elif ways.earlier:
                passes.append(len(rows) - 1)
                ways = ways.earlier
        return self.lattice.stances(self.states[rows]), np.array(passes, int)
