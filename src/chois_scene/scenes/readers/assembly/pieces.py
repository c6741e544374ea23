"""A piece is a whole instance or a connected part of its mesh. Lengths are in metres."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ....geometry.parts import triangles_of
from ....geometry.sampling import triangle_points
from ....geometry.shape import tightest_rectangle
from ....geometry.transforms import turn_xy
from ...catalogue import usual_for
from ...labels import is_generic
from ...scene import Instance

TOUCH_M = 0.02
"""Pieces touch if they share a cell of this size in either of two staggered grids: surely within half of it."""
ON_FLOOR_M = 0.05
STICK_M, PANEL_M = 0.16, 0.065
"""The most depth of a leg or a pole, and of a board."""


@dataclass(frozen=True, eq=False)
class MeshPiece:
    source: Instance
    triangles: Float[Array, "faces 3 3"]
    floors: Float[Array, "storeys"]
    faces: Int[Array, "faces"] | None = None
    """Among those of all the source's parts. None for the whole."""

    @classmethod
    def of(cls, instance: Instance, floors: Float[Array, "storeys"]) -> "MeshPiece":
        return cls(instance, triangles_of(instance.parts), floors)

    @cached_property
    def named(self) -> bool:
        """Whether its source is of a known class."""
        return bool(usual_for(self.source.label)) and not is_generic(self.source.label)

    @cached_property
    def bounds(self) -> Float[Array, "2 3"]:
        corners = np.ascontiguousarray(self.triangles.reshape(-1, 3).T)
        return np.array([corners.min(axis=1), corners.max(axis=1)])

    @property
    def bottom(self) -> float:
        return float(self.bounds[0, 2])

    @property
    def top(self) -> float:
        return float(self.bounds[1, 2])

    @cached_property
    def floor(self) -> float:
        """The height of its storey's floor."""
        return float(self.floors[max(0, int(np.searchsorted(self.floors, self.bottom + 0.3)) - 1)])

    @property
    def on_floor(self) -> bool:
        return self.bottom < self.floor + ON_FLOOR_M

    @cached_property
    def yaw(self) -> float:
        return tightest_rectangle(self.triangles.reshape(-1, 3))[0]

    def aligned(self, points: Float[Array, "n 3"]) -> Float[Array, "n 2"]:
        """Along the sides of its tightest rectangle."""
        return turn_xy(points[:, :2], -self.yaw)

    @cached_property
    def rectangle(self) -> Float[Array, "2 2"]:
        corners = self.aligned(self.triangles.reshape(-1, 3))
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def covers(self, points: Float[Array, "n 3"], margin: float) -> Bool[Array, "n"]:
        """Seen from above."""
        plan = self.aligned(points)
        return np.all((plan >= self.rectangle[0] - margin) & (plan <= self.rectangle[1] + margin), axis=1)

    @cached_property
    def extent(self) -> Float[Array, "3"]:
        """Length, depth and height."""
        return np.array([*sorted(self.rectangle[1] - self.rectangle[0], reverse=True), self.top - self.bottom])

    @property
    def is_stick(self) -> bool:
        return bool(self.extent[0] <= STICK_M and self.extent[2] >= 3 * self.extent[0])

    @property
    def topples(self) -> bool:
        """Whether it is an upright stick or board, which is part of something else or leans on it."""
        return self.is_stick or bool(self.extent[1] <= PANEL_M and self.extent[2] >= 0.25)

    @cached_property
    def points(self) -> Float[Array, "n 3"]:
        return triangle_points(self.triangles, 0.75 * TOUCH_M)


def boxes_touching(pieces: list[MeshPiece], within: float = TOUCH_M) -> Int[Array, "pairs 2"]:
    low, high = np.array([piece.bounds for piece in pieces]).reshape(-1, 2, 3).swapaxes(0, 1)
    order, pairs = low[:, 0].argsort(), [np.zeros((0, 2), int)]
    for place, (one, end) in enumerate(zip(order, np.searchsorted(low[order, 0], high[order, 0] + within, "right"))):
        others = order[place + 1 : end]
        others = others[((low[others] <= high[one] + within) & (high[others] >= low[one] - within)).all(axis=1)]
        pairs.append(np.column_stack([np.full(len(others), one), others]))
    return np.concatenate(pairs)


def contacts(pieces: list[MeshPiece]) -> Counter[tuple[MeshPiece, MeshPiece]]:
    """For each pair whose surfaces touch, how many cells they share."""
    shared = Counter[tuple[MeshPiece, MeshPiece]]()
    if not pieces:
        return shared
    points = np.concatenate([piece.points for piece in pieces])
    owners = np.repeat(np.arange(len(pieces)), [len(piece.points) for piece in pieces])
    points = (points - points.min(axis=0)) / TOUCH_M
    for stagger in (0.23, 0.73):  # not 0, since modelled faces lie at round numbers
        cells = (points + stagger).astype(np.int64)
        keys = np.unique(np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1) * len(pieces) + owners)
        cell, owner = np.divmod(keys, len(pieces))
        crowded = np.flatnonzero(np.append(cell[1:] == cell[:-1], False) | np.append(False, cell[1:] == cell[:-1]))
        sharers = np.split(owner[crowded], np.flatnonzero(np.diff(cell[crowded])) + 1)
        for together, times in Counter(tuple(some.tolist()) for some in sharers).items():
            for first, second in combinations(together, 2):
                shared[pieces[first], pieces[second]] += times
    return shared
