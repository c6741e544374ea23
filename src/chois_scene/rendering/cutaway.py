"""Which walls, and what hangs on them, are cut down so that a camera can look into the room."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..scenes.labels import FLOORS
from ..scenes.scene import Instance

TALL_M, RESTS_M, TOUCHES_M = 1.4, 0.06, 0.15
ROOM_M = 3.0
"""The floor is kept in view this far round the person, up to the nearest wall."""
MOST_HIDDEN = 0.12
"""Tall furniture that hides more of the action than this goes too."""
OPENINGS = {"door", "window", "curtain", "blinds"}
RAILINGS = {"railing", "handrail"}
ON_THE_FLOOR_M = 0.2


@dataclass(frozen=True, eq=False)
class Cutaway:
    """It judges by bounding boxes, so a wall is in the way even where it has a door."""

    instances: tuple[Instance, ...]
    kept: Collection[str]

    @cached_property
    def _bounds(self) -> Float[Array, "instances 2 3"]:
        return np.reshape([one.bounds for one in self.instances], (-1, 2, 3))

    @cached_property
    def walls(self) -> Bool[Array, "instances"]:
        return self._of({"wall"})

    @cached_property
    def fixtures(self) -> Bool[Array, "instances"]:
        """Doors and windows, and whatever stands neither on the floor nor on furniture."""
        low, high = self._bounds.swapaxes(0, 1)
        middles, solid = (low + high)[:, None, :2] / 2, ~self.walls & ~self._of(OPENINGS) & (low[:, 2] < 0.3)
        over = ((middles >= low[:, :2]) & (middles <= high[:, :2])).all(axis=2)
        rests = (over & solid & (low[:, None, 2] <= high[:, 2] + RESTS_M)).any(axis=1)
        return ~self.walls & ~self._of(FLOORS) & (self._of(OPENINGS) | ~rests)

    def share_behind_walls(self, eye: Float[Array, "3"], points: Float[Array, "n 3"]) -> float:
        return float(np.mean((_entries(self._bounds[self.walls], points, eye - points) < 1).any(axis=0)))

    def lowered(self, eye: Float[Array, "3"], watched: Float[Array, "n 3"], path: Float[Array, "m 3"]) -> set[str]:
        """The names of what is cut down. Even what is `kept` goes, if it would be left in the air."""
        hides = (_entries(self._bounds, watched, eye - watched) < 1).mean(axis=1)
        floor = self._floor_round(path)
        walls = self.walls & ((hides > 0) | (_entries(self._bounds, floor, eye - floor) < 1).any(axis=1))
        cut = walls | ((self._bounds[:, 1, 2] > TALL_M) & (hides > np.where(self.fixtures, 0, MOST_HIDDEN)))
        cut &= [one.name not in self.kept for one in self.instances]
        low, high = self._bounds.swapaxes(0, 1)
        touch = ((low[:, None] <= high + TOUCHES_M) & (high[:, None] >= low - TOUCHES_M)).all(axis=2)
        middles = self._bounds.mean(axis=1)[:, None]
        holds = ((middles >= low - RESTS_M) & (middles <= high + [RESTS_M, RESTS_M, 0.5])).all(axis=2)
        cut |= self.fixtures & touch[:, walls].any(axis=1)
        cut |= ~self.walls & (low[:, 2] > 0.3) & holds[:, cut & ~self.walls].any(axis=1)
        cut &= [one.name not in self.kept for one in self.instances]
        cut |= self._grounded(np.ones_like(cut)) & ~self._grounded(~cut)
        return {one.name for one, gone in zip(self.instances, cut) if gone}

    def _grounded(self, standing: Bool[Array, "instances"]) -> Bool[Array, "instances"]:
        """Those of the `standing` that reach the floor, or touch one that does, and so on up.

        Furniture bears only what lies on it, and not a pane or a railing that it happens to stand beside.
        """
        low, high = self._bounds.swapaxes(0, 1)
        touch = ((low[:, None] <= high + RESTS_M) & (high[:, None] >= low - RESTS_M)).all(axis=2)
        fitted = self._of(OPENINGS | RAILINGS)
        bears = touch & standing & ~self._of(FLOORS) & (~fitted[:, None] | fitted | self.walls | self._of({"stair"}))
        grounded = standing & (low[:, 2] < ON_THE_FLOOR_M)
        while (more := standing & ~grounded & bears[:, grounded].any(axis=1)).any():
            grounded |= more
        return grounded

    def _of(self, kinds: Collection[str]) -> Bool[Array, "instances"]:
        return np.array([one.kind in kinds for one in self.instances], bool)

    def _floor_round(self, path: Float[Array, "m 3"]) -> Float[Array, "n 3"]:
        angles = np.radians(np.arange(0, 360, 30))
        outward = np.tile(np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]), (len(path), 1))
        starts = np.repeat(path * [1, 1, 0] + [0, 0, 0.3], len(angles), axis=0)
        free = _entries(self._bounds[self.walls], starts, outward).min(axis=0, initial=np.inf)
        return starts + np.clip(0.8 * free, 0, ROOM_M)[:, None] * outward


def _entries(bounds: Float[Array, "boxes 2 3"], starts: Array, directions: Array) -> Float[Array, "boxes rays"]:
    """How far along each ray it enters each box: 0 from inside, and infinite if it misses."""
    planes = (bounds[:, :, None] - starts) / np.where(np.abs(directions) < 1e-9, 1e-9, directions)
    enters, leaves = planes.min(axis=1).max(axis=2).clip(0), planes.max(axis=1).min(axis=2)
    return np.where(enters <= leaves, enters, np.inf)
