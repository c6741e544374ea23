"""Shortest paths over position and heading, for a footprint that is not round."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import label
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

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
GIVE_M = 0.018
"""A stance may overlap by this much, since the free ones beside it may lie between the lattice's own."""
RELUCTANCE = 2.0
"""Going against the gait's usual direction costs this many times its time."""
UNEVEN_COSTS = 9.0, 3.0
"""At a sill or on stairs, a move costs the first times its time, or the second if it is straight ahead."""
VIA_WITHIN_M, VIA_MISS_COST = 0.3, 20.0
"""How far a route may miss a point that it is to pass, and how many seconds of detour a metre of that is worth."""


class Lattice:
    """Stances 5 cm and 15 degrees apart, within `region`, at which the footprint touches nothing."""

    def __init__(
        self, space: Space, region: Bool[Array, "x y"], footprint: Footprint, gait: Gait, first_heading: float
    ) -> None:
        self.headings = first_heading + TURN * np.arange(HEADINGS)
        self._grid, self._gait, self._uneven = space.grid, gait, space.uneven
        cells = np.argwhere(region)
        slack = footprint.slack_by_heading(space, space.grid.centres(STRIDE * cells), self.headings).ravel()
        free = np.flatnonzero(slack >= -GIVE_M)
        self._slack = slack[free]
        self._places = (HEADINGS * np.flatnonzero(region)[:, None] + np.arange(HEADINGS)).take(free)
        self._index = np.full((*region.shape, HEADINGS), -1, np.int32)
        self._index.put(self._places, np.arange(len(free), dtype=np.int32))

    def _graph(self, state: int) -> csr_array:
        """The moves of the states that could be joined to this one, were turning always possible."""
        parts = label(self._index.max(axis=2) >= 0, np.ones((3, 3)))[0].take(self._places // HEADINGS)
        joined = parts == parts[state]
        states = np.flatnonzero(joined).astype(np.int32)
        places, gait = self._places[states], self._gait
        turn, steps = places % HEADINGS, HEADINGS * NEIGHBOURS @ [self._index.shape[1], 1]
        turns = (np.arange(HEADINGS)[:, None] + [1, -1]) % HEADINGS - np.arange(HEADINGS)[:, None]
        moves = np.column_stack([np.tile(steps, (HEADINGS, 1)), turns])
        ends = moves.take(turn, axis=0)
        ends += places[:, None]

        ahead, left = np.moveaxis(turn_xy(PITCH_M * NEIGHBOURS[None], -self.headings[:, None]), -1, 0)
        against = (ahead * (-1 if gait.backs_up else 1) < -1e-6) * (RELUCTANCE - 1)
        stepping = gait.seconds(ahead, left, np.zeros(1)) * (1 + against)
        seconds = np.column_stack([stepping, np.full((HEADINGS, 2), 0.6 * TURN / np.radians(gait.turn_rate))])
        slack = self._slack[states]
        crowding = 1 + CROWDING * (1 - slack / COMFORT_M).clip(0) ** 2 + 3 * (slack < 0)
        costs = seconds.take(turn, axis=0)
        costs *= crowding[:, None]
        if self._uneven is not None:
            there = self._uneven[::STRIDE, ::STRIDE].take(places // HEADINGS)
            askew = np.column_stack([ahead < 0.8 * STEP_LENGTHS_M, np.ones((HEADINGS, 2), bool)])
            costs[there] *= np.where(askew, *UNEVEN_COSTS)[turn[there]]
        return graph_of(self._index.take(ends), costs, joined)

    def stances(self, states: Int[Array, "n"]) -> Stances:
        *x_y, turn = np.unravel_index(self._places[states], self._index.shape)
        return np.column_stack([self._grid.centres(STRIDE * np.column_stack(x_y)), self.headings[turn]])

    def nearest(self, stances: Float[Array, "n 3"]) -> Int[Array, "n"]:
        """A free state at a corner of each stance's cell, or -1."""
        x, y = ((stances[:, k] - self._grid.origin[k]) / PITCH_M for k in (0, 1))
        turn = np.rint((stances[:, 2] - self.headings[0]) / TURN).astype(int) % HEADINGS
        found, nudges, (width, depth, _) = np.full(len(stances), -1), (0, 0.49, -0.49), self._index.shape
        rows = [np.rint(x + nudge).astype(int).clip(0, width - 1) * depth * HEADINGS + turn for nudge in nudges]
        columns = [np.rint(y + nudge).astype(int).clip(0, depth - 1) * HEADINGS for nudge in nudges]
        for row, column in ((0, 0), (1, 1), (1, 2), (2, 1), (2, 2)):
            found = np.where(found < 0, self._index.take(rows[row] + columns[column]), found)
        return found

    def search(self, state: int, towards: bool = False) -> "Ways":
        """The cheapest way from `state` to every other, or `towards` it from every other."""
        graph = self._graph(state).T if towards else self._graph(state)
        return Ways(self, graph, *dijkstra(graph, indices=state, return_predecessors=True))


@dataclass(frozen=True)
class Ways:
    lattice: Lattice
    graph: csr_array
    costs: Float[Array, "states"]
    before: Int[Array, "states"]
    """The state before each, or a negative number where a way begins."""
    earlier: "Ways | None" = None
    """The ways that these go on from."""

    def through(self, point: tuple[float, float], offset: Float[Array, "2"]) -> "Ways":
        """The ways that go on from bringing `offset`, in the person's frame, over a point. Raises `Blocked`."""
        states = np.flatnonzero(np.isfinite(self.costs))
        miss = np.linalg.norm(from_stance(self.lattice.stances(states), offset) - point, axis=1)
        states, miss = states[miss <= VIA_WITHIN_M], miss[miss <= VIA_WITHIN_M]
        if not len(states):
            raise Blocked(HowFar.ON_THE_WAY, "there is no way over a `via` point", np.array(point))
        # One more node leads to each of those states, at what it has cost to get there.
        graph, count = self.graph.tocsr(), len(self.costs)
        weights = np.append(graph.data, self.costs[states] + VIA_MISS_COST * miss + 1e-6)
        rows = np.append(graph.indices, states).astype(np.int32), np.append(graph.indptr, len(weights)).astype(np.int32)
        costs, before = dijkstra(csr_array((weights, *rows), (count + 1,) * 2), indices=count, return_predecessors=True)
        return Ways(self.lattice, graph, costs[:-1], np.where(before == count, -1, before)[:-1], self)

    def cost_of(self, states: Int[Array, "n"]) -> Float[Array, "n"]:
        return np.where(states >= 0, self.costs[states], np.inf)

    def trace(self, state: int) -> tuple[Stances, Int[Array, "points"]]:
        """From `state` to where the search began, and the places in that at which it passes its points."""
        states, passes, ways = [state], [], self
        while ways.before[states[-1]] >= 0 or ways.earlier:
            if ways.before[states[-1]] >= 0:
                states.append(ways.before[states[-1]])
            elif ways.earlier:
                passes.append(len(states) - 1)
                ways = ways.earlier
        return self.lattice.stances(np.array(states)), np.array(passes, int)
