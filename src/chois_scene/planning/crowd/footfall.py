"""Where the people who are planned already will pass, and until when. Later ones would rather stay elsewhere."""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..search.person import Person
from .occupancy import PER_SECOND, walking_radius_m
from .schedule import Traffic

CELL_M = 0.1
ON_A_WAY_S, SHARE_OF_WAIT, MOST_S = 1.5, 0.2, 8.0
"""A place on someone's way is as bad as a detour of the first, and the second of the time until they have passed."""


@dataclass(frozen=True, eq=False)
class Footfall:
    traffic: Traffic
    person: Person
    """Who is to keep out of it."""
    _by_level: dict[float, tuple[Array, Array]] = field(default_factory=dict)

    def costs_s(self, places: Float[Array, "n d"], level_m: float) -> Float[Array, "n"]:
        """Of staying at places on the floor of that height. Zero where nobody passes."""
        if level_m not in self._by_level:
            self._by_level[level_m] = self._last_passed(level_m)
        corner, seconds = self._by_level[level_m]
        x, y = (np.rint(places[:, :2] / CELL_M).astype(int) - corner).clip(0, np.array(seconds.shape) - 1).T
        return np.where(seconds[x, y] < 0, 0.0, (ON_A_WAY_S + SHARE_OF_WAIT * seconds[x, y]).clip(max=MOST_S))

    def _last_passed(self, level_m: float) -> tuple[Array, Float[Array, "x y"]]:
        """The first cell of a grid, and the last second at which each is too near to someone. It is -1 for never."""
        every = self.traffic.cylinders[::2]
        there = (every[..., 2] > 0) & (every[..., 3] < level_m + self.person.height_m) & (every[..., 4] > level_m + 0.1)
        discs = np.rint((every[there][:, :3] + [0, 0, walking_radius_m(self.person)]) / CELL_M).astype(int)
        discs, last = np.unique(discs[::-1], axis=0, return_index=True)
        times, reach = 2 * np.nonzero(there)[0][::-1][last] / PER_SECOND, discs[:, 2].max(initial=0)
        corner = discs[:, :2].min(axis=0) - reach - 1 if len(discs) else np.zeros(2, int)
        seconds = np.full((discs[:, :2] - corner).max(axis=0, initial=0) + reach + 2, -1.0)
        offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
        which, offset = np.nonzero(np.hypot(*offsets.T) <= discs[:, 2:])
        np.maximum.at(seconds, tuple((discs[which, :2] + offsets[offset] - corner).T), times[which])
        return corner, seconds
