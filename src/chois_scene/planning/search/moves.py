"""What each move on a lattice costs, as a graph."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array
from scipy.sparse import csr_array

from .floorplan import NEIGHBOURS, graph_of
from .footprints import SLACKS_M

COMFORT_M = 0.2
"""With less room than this to spare, a move costs more: up to `1 + CROWDING` times its time."""
CROWDING = 1.2
OVERLAPPING = 15.0
"""A move from a stance that overlaps something often fails the last test, so it costs this many times its time more."""
FACTORS = 1 + CROWDING * (1 - SLACKS_M / COMFORT_M).clip(0) ** 2 + OVERLAPPING * (SLACKS_M < 0)
"""By the byte that tells a state's slack."""
BLOCK = 3
"""A coarse lattice has one state for a square of so many by so many."""


@dataclass(frozen=True, eq=False)
class Moves:
    slack: UInt8[Array, "headings x y"]
    """As `Footprint.slack_in`, and 0 where a state may not be used, as on the rim."""
    uneven: Bool[Array, "x y"]
    seconds: Float[Array, "2 headings 10"]
    """Of a step to each of the `NEIGHBOURS`, and of a turn each way: on even ground, and on uneven."""
    reversed: bool

    @cached_property
    def states(self) -> Int[Array, "n"]:
        return np.flatnonzero(self.slack.ravel() != 0)

    def rows_of(self, states: Int[Array, "*m"]) -> Int[Array, "*m"]:
        """Where each is among the usable `states`, or -1."""
        return self._rows.take(states)

    def graph(self) -> csr_array:
        states, (count, width, depth) = self.states, self.slack.shape
        turn, cell = np.divmod(states, width * depth)
        turns = (np.arange(count)[:, None] + [1, -1]) % count - np.arange(count)[:, None]
        ends = np.column_stack([np.tile(NEIGHBOURS @ [depth, 1], (count, 1)), turns * width * depth]).take(turn, axis=0)
        ends += states[:, None]
        costs = self.seconds.reshape(2 * count, -1).take(turn + count * self.uneven.take(cell), axis=0)
        costs *= FACTORS.take(self.slack.take(states))[:, None]
        graph = graph_of(self.rows_of(ends), costs)
        return graph.T.tocsr() if self.reversed else graph

    def coarse(self) -> "Moves":
        """Each block is as roomy as its roomiest state. So it may join what the states do not, but parts nothing."""
        seconds = self.seconds * np.where(np.arange(self.seconds.shape[-1]) < len(NEIGHBOURS), BLOCK, 1)
        return replace(self, slack=_most_in_blocks(self.slack), uneven=_most_in_blocks(self.uneven), seconds=seconds)

    def blocks_of(self, states: Int[Array, "*n"]) -> Int[Array, "*n"]:
        """The states of the `coarse` lattice that these are in."""
        _, width, depth = self.slack.shape
        turn, cell = np.divmod(states, width * depth)
        x, y = np.divmod(cell, depth)
        return (turn * _blocks(width) + x // BLOCK + 1) * _blocks(depth) + y // BLOCK + 1

    def within(self, blocks: Bool[Array, "headings across along"]) -> "Moves":
        """With only the states in those of the `coarse` lattice."""
        _, width, depth = self.slack.shape
        inside = blocks[:, 1:, 1:].repeat(BLOCK, axis=2).repeat(BLOCK, axis=1)[:, :width, :depth]
        return replace(self, slack=self.slack * inside)

    @cached_property
    def _rows(self) -> Int[Array, "all"]:
        rows = np.full(self.slack.size, -1, np.int32)
        rows[self.states] = np.arange(len(self.states), dtype=np.int32)
        return rows


def _blocks(cells: int) -> int:
    """With a rim."""
    return -(-cells // BLOCK) + 2


def _most_in_blocks(values: Array) -> Array:
    *others, width, depth = values.shape
    rows = np.zeros((*others, _blocks(width), depth), values.dtype)
    most = np.zeros((*others, _blocks(width), _blocks(depth)), values.dtype)
    for whole, parts in ((rows, values), (most.swapaxes(-1, -2), rows.swapaxes(-1, -2))):
        for part in (parts[..., first::BLOCK, :] for first in range(BLOCK)):
            own = whole[..., 1 : 1 + part.shape[-2], :]
            np.maximum(own, part, out=own)
    return most
