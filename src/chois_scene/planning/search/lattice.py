"""Shortest paths over position and heading, for a footprint that is not round."""

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ...core.grasps import Gait
from ...geometry.compiled import kernel
from ...geometry.transforms import turn_xy
from ...scenes.space import Space
from .components import Components
from .floorplan import NEIGHBOURS, PITCH_M, STEP_LENGTHS_M, STRIDE
from .footprints import Footprint
from .moves import Moves
from .pacing import Stances
from .ways import Ways, ways_from

HEADINGS = 24
TURN = 2 * np.pi / HEADINGS
GIVE_M = 0.018
"""A stance may overlap by this much, since the free ones beside it may lie between the lattice's own."""
RELUCTANCE = 2.0
"""Going against the gait's usual direction costs this many times its time."""
UNEVEN_COSTS = 9.0, 3.0
"""At a sill or on stairs, a move costs the first times its time, or the second if it is straight ahead."""
NUDGES = 0.49 * np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])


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
        free = footprint.filled().fits_by_heading(space, self._window, self.headings, GIVE_M) & region[self._window]
        self._components = Components(free)

    @property
    def _parts(self) -> Int[Array, "headings x y"]:
        return self._components.numbers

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
        first = np.append(self._space.grid.origin, self.headings[0])
        return _nearest(stances, first, PITCH_M, self._corner, self._components.free)

    def search(self, state: int, towards: bool = False, within_m: float = np.inf) -> Ways:
        """The ways from `state` to every other that is joined to it, or `towards` it from those.

        They keep to the square `within_m` of that state.
        """
        joined, (_, *cell) = self._parts == self.part_of(np.array(state)), np.unravel_index(state, self._parts.shape)
        x, y = (PITCH_M * np.abs(np.arange(size) - own) > within_m for size, own in zip(joined.shape[1:], cell))
        if x.any() or y.any():
            joined[:, x], joined[:, :, y] = False, False
            joined = (parts := Components(joined).numbers) == parts.take(state)
        return ways_from(self, self._moves(joined, towards), int(state))

    def _centres(self, cells: Int[Array, "n 2"]) -> Float[Array, "n 2"]:
        return self._space.grid.centres(STRIDE * (cells + self._corner))

    def _moves(self, joined: Bool[Array, "headings x y"], towards: bool) -> Moves:
        gait, (x, y), slack = self._gait, window_on(np.logical_or.reduce(joined)), np.zeros(joined.shape, np.uint8)
        first, second = (slice(own.start + first, own.stop + first) for own, first in zip((x, y), self._corner))
        slack[:, x, y] = self._footprint.slack_in(self._space, (first, second), self.headings) * joined[:, x, y]
        ahead, left = np.moveaxis(turn_xy(PITCH_M * NEIGHBOURS[None], -self.headings[:, None]), -1, 0)
        against = (ahead * (-1 if gait.backs_up else 1) < -1e-6) * (RELUCTANCE - 1)
        stepping = gait.seconds(ahead, left, np.zeros(1)) * (1 + against)
        seconds = np.column_stack([stepping, np.full((HEADINGS, 2), 0.6 * TURN / np.radians(gait.turn_rate))])
        askew = np.column_stack([ahead < 0.8 * STEP_LENGTHS_M, np.ones((HEADINGS, 2), bool)])
        uneven = self._space.uneven
        uneven = np.zeros(joined.shape[1:], bool) if uneven is None else uneven[::STRIDE, ::STRIDE][self._window]
        return Moves(slack, uneven, np.array([seconds, seconds * np.where(askew, *UNEVEN_COSTS)]), towards)


def window_on(region: Bool[Array, "x y"]) -> tuple[slice, slice]:
    """The rectangle round its cells, with a rim of one cell."""
    x, y = (np.flatnonzero(region.any(axis=axis)) for axis in (1, 0))
    return (slice(x[0] - 1, x[-1] + 2), slice(y[0] - 1, y[-1] + 2)) if len(x) else (slice(0, 1), slice(0, 1))


@kernel
def _nearest(
    stances: Float[Array, "n 3"],
    first: Float[Array, "3"],
    pitch_m: float,
    corner: Int[Array, "2"],
    free: Bool[Array, "headings x y"],
) -> Int[Array, "n"]:
    states, (_, width, depth) = np.empty(len(stances), np.int64), free.shape
    for k in range(len(stances)):
        u, v = (stances[k, 0] - first[0]) / pitch_m - corner[0], (stances[k, 1] - first[1]) / pitch_m - corner[1]
        turn, states[k] = int(np.rint((stances[k, 2] - first[2]) / TURN)) % HEADINGS, -1
        for rank in range(len(NUDGES)):
            x = min(max(int(np.rint(u + NUDGES[rank, 0])), 0), width - 1)
            y = min(max(int(np.rint(v + NUDGES[rank, 1])), 0), depth - 1)
            if free[turn, x, y]:
                states[k] = (turn * width + x) * depth + y
                break
    return states
