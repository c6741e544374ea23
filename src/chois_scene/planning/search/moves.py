"""What each move on a lattice costs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array

from .floorplan import NEIGHBOURS
from .footprints import SLACKS_M
from .shortest_paths import rows_of, shortest_paths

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

    def cheapest_from(self, first_costs: Float[Array, "n"]) -> tuple[Float[Array, "n"], Int[Array, "n"]]:
        """As `shortest_paths`."""
        states, (count, width, depth) = self.states, self.slack.shape
        turn, offsets = states // (width * depth), np.append(NEIGHBOURS @ [depth, 1], [width * depth, -width * depth])
        kinds = turn + count * self.uneven.take(states - turn * (width * depth))
        seconds, factors = self.seconds.reshape(2 * count, -1), FACTORS.take(self.slack.take(states))
        return shortest_paths(states, self._rows, offsets, seconds, kinds, factors, first_costs, self.reversed)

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
        return rows_of(self.states, self.slack.size)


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
