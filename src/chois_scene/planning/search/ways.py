"""The cheapest ways on a lattice. A large one is searched coarsely, and finely only along the way that is taken."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ...geometry.transforms import from_stance
from ..blocked import Blocked, HowFar
from .moves import FACTORS, Moves
from .pacing import Stances

if TYPE_CHECKING:
    from .lattice import Lattice

FEW_STATES = 12_000
TUBES = (2, 1), (12, 3)
"""How many headings and blocks a fine way may stray from the coarse one, at the first try and the second."""
TRUSTED = 1.3, 1.0
"""A fine way is taken if it costs no more than the first times the coarse one, and the second in seconds."""
VIA_WITHIN_M, VIA_MISS_COST = 0.3, 20.0
"""How far a route may miss a point that it is to pass, and how many seconds of detour a metre of that is worth."""


@dataclass(frozen=True, eq=False)
class Ways(ABC):
    """To each of the `states` that are joined to the one at which the search began."""

    lattice: "Lattice"
    moves: Moves
    first: int

    @property
    def states(self) -> Int[Array, "n"]:
        return self.moves.states

    @property
    def reached(self) -> Stances:
        return self.lattice.stances(self.states)

    @property
    def costs(self) -> Float[Array, "n"]:
        return self.cost_of(self.states)

    @abstractmethod
    def cost_of(self, states: Int[Array, "n"]) -> Float[Array, "n"]:
        """Infinite for a state that is not reached, and for -1."""

    @abstractmethod
    def trace(self, state: int) -> tuple[Stances, Int[Array, "points"]]:
        """From `state` to where the search began, and the places in that at which it passes its points."""

    @abstractmethod
    def through(self, point: tuple[float, float], offset: Float[Array, "2"]) -> "Ways":
        """The ways that go on from bringing `offset`, in the person's frame, over a point. Raises `Blocked`."""


def ways_from(lattice: "Lattice", moves: Moves, state: int) -> Ways:
    if np.count_nonzero(moves.slack) < FEW_STATES:
        return _Fine.of(lattice, moves, state)
    return _Coarse(lattice, moves, state, _Fine.of(lattice, moves.coarse(), int(moves.blocks_of(np.array(state)))))


@dataclass(frozen=True, eq=False)
class _Fine(Ways):
    by_row: Float[Array, "n"]
    before: Int[Array, "n"]
    """Each state's cost; and the row before it, or a negative number where a way begins."""
    earlier: "_Fine | None" = None
    """The ways that these go on from."""

    @classmethod
    def of(cls, lattice: "Lattice", moves: Moves, state: int) -> "_Fine":
        return cls(lattice, moves, state, *moves.cheapest_from(np.where(moves.states == state, 0.0, np.inf)))

    def cost_of(self, states: Int[Array, "n"]) -> Float[Array, "n"]:
        rows = self.moves.rows_of(states)
        return np.where(rows >= 0, self.by_row.take(rows), np.inf)

    def trace(self, state: int) -> tuple[Stances, Int[Array, "points"]]:
        states, passes = self.back_from(state)
        return self.lattice.stances(states), passes

    def back_from(self, state: int) -> tuple[Int[Array, "n"], Int[Array, "points"]]:
        rows, passes, ways = [self.moves.rows_of(np.array(state))], [], self
        while ways.before[rows[-1]] >= 0 or ways.earlier:
            if ways.before[rows[-1]] >= 0:
                rows.append(ways.before[rows[-1]])
            elif ways.earlier:
                passes.append(len(rows) - 1)
                ways = ways.earlier
        return self.states[rows], np.array(passes, int)

    def through(self, point: tuple[float, float], offset: Float[Array, "2"]) -> Ways:
        miss = np.linalg.norm(from_stance(self.reached, offset) - point, axis=1)
        if not (near := miss <= VIA_WITHIN_M).any():
            raise Blocked(HowFar.ON_THE_WAY, "there is no way over a `via` point", np.array(point))
        costs, before = self.moves.cheapest_from(np.where(near, self.by_row + VIA_MISS_COST * miss, np.inf))
        return replace(self, by_row=costs, before=before, earlier=self)


@dataclass(frozen=True, eq=False)
class _Coarse(Ways):
    """Its costs are estimates, but it reaches just the states that a fine search does."""

    blocks: _Fine

    def cost_of(self, states: Int[Array, "n"]) -> Float[Array, "n"]:
        slack = self.moves.slack.take(states)
        last_step = self.moves.seconds[0].min(axis=1).mean() * FACTORS.take(slack)
        return np.where(slack > 0, self.blocks.cost_of(self.moves.blocks_of(states)) + last_step, np.inf)

    def trace(self, state: int) -> tuple[Stances, Int[Array, "points"]]:
        blocks, last = self.blocks.back_from(int(self.moves.blocks_of(np.array(state))))[0], np.array([state])
        limits = TRUSTED[0] * self.cost_of(last)[0] + TRUSTED[1], np.inf
        for (turns, apart), limit in zip(TUBES, limits):
            ways = _Fine.of(self.lattice, self.moves.within(self._round(blocks, turns, apart)), self.first)
            if ways.cost_of(last)[0] < limit:
                return ways.trace(state)
        return self._fine.trace(state)

    def through(self, point: tuple[float, float], offset: Float[Array, "2"]) -> Ways:
        return self._fine.through(point, offset)

    def _round(self, blocks: Int[Array, "n"], turns: int, apart: int) -> Array:
        near = np.zeros(self.blocks.moves.slack.shape, bool)
        for turn, x, y in zip(*(axis.tolist() for axis in np.unravel_index(blocks, near.shape))):
            headings = np.arange(turn - turns, turn + turns + 1) % len(near)
            near[headings, max(x - apart, 0) : x + apart + 1, max(y - apart, 0) : y + apart + 1] = True
        return near

    @cached_property
    def _fine(self) -> _Fine:
        return _Fine.of(self.lattice, self.moves, self.first)
