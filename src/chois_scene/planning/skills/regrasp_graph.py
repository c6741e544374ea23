"""Which holds, one after another, could bring an object to its goal. No path is searched for here.

A node is a grasp with one connected component of its lattice. Two nodes are joined if both can leave the object at the
same resting place. The resting places are one grid of position and yaw, which all grasps share.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Int
from numpy import ndarray as Array

from ...core.grasps import Grasp
from ...geometry.transforms import lengths
from ...scenes.goals import GoalRegion
from ..blocked import HEMMED_IN, NO_HOLD, Blocked, HowFar
from ..primitives import Targets
from ..search.lattice import GIVE_M
from ..search.reach import Reach
from ..search.workspace import Load
from .pick import Pick
from .place import lets_go_at, reaches_to, targets_in
from .sliding_out import LEAST_MOVE_M, resting_places
from .transport import NO_ROOM_THERE, Transport, carrying_lattice, why_stuck

HELPING_M = 3.0
"""A hold that is not the main one goes at most so far."""
OPEN_WITHIN_M = 0.13
"""A resting place counts as open if it lacks less room than this."""
MOST_TARGETS = 3000
"""A grasp is tested on a sample of so many of a region's targets."""


@dataclass(frozen=True, eq=False)
class HoldNode:
    grasp: Grasp
    places: Bool[Array, "rests"]
    """The resting places to which the object can be brought in that grasp, with room to let go or take hold."""
    rank: int


class RegraspGraph:
    """It grows as grasps are offered, so that the awkward ones cost nothing where an easy one does."""

    def __init__(self, load: Load, regions: Sequence[GoalRegion], thorough: bool) -> None:
        self.firsts, self.lasts = list[HoldNode](), list[HoldNode]()
        self._load, self._regions, self._thorough = load, regions, thorough
        self._started, self._has_room = list[Transport](), False
        self._targets: Targets | None = None
        self._parts: dict[int, tuple[Grasp, Array]] = {}

    @cached_property
    def rests(self) -> Targets:
        """Near the two ends of the way, where a hold that only helps may change with the main one."""
        rests, focus = (
            resting_places(self._load),
            np.vstack([self._load.pose[:2], *(one.focus for one in self._regions)]),
        )
        plan = self._load.workspace.plan
        return rests[plan.around(focus, HELPING_M, joined=False)[plan.cells(rests.poses)]]

    def is_open(self, end: list[HoldNode]) -> bool:
        """Whether these firsts, or lasts, get the object to open floor. Any other grasp can be taken from there."""
        return any((self.rests.costs[one.places] < OPEN_WITHIN_M).any() for one in end)

    def add_firsts(self, picks: Iterable[Pick]) -> None:
        """Those that can be taken where the object stands, and get it away from there."""
        for pick in picks:
            with suppress(Blocked):
                transport = Transport(pick, self._thorough)
                part = transport.part
                self._started.append(transport)
                joined = self._parts_at_rest(pick.grasp) == part
                joined[joined] = lengths(self.rests.poses[joined, :2] - self._load.pose[:2]) > LEAST_MOVE_M / 2
                self.firsts += self._nodes(pick.grasp, [joined], len(self.firsts))

    def add_lasts(self, picks: Iterable[Pick]) -> None:
        """Those in which there is room to set the object down in one of the regions."""
        for pick in picks:
            if len(stances := np.vstack([np.zeros((0, 3)), *self._stances_at_goals(pick)])):
                lattice = carrying_lattice(self._load, pick.grasp)
                if len(parts := np.setdiff1d(lattice.part_of(lattice.nearest(stances)), [0])):
                    self._has_room = True
                    joined = np.isin(self._parts_at_rest(pick.grasp), parts)
                    self.lasts += self._nodes(pick.grasp, [joined], len(self.lasts))

    def middles(self, picks: Iterable[Pick]) -> Iterator[HoldNode]:
        """Those that join a first to a last."""
        ends = [np.any([one.places for one in end], axis=0) for end in (self.firsts, self.lasts)]
        for rank, pick in enumerate(picks if self.firsts and self.lasts else ()):
            parts = self._parts_at_rest(pick.grasp)
            bridges = np.setdiff1d(np.intersect1d(*(parts[end] for end in ends)), [0])
            yield from self._nodes(pick.grasp, [parts == part for part in bridges], rank)

    def why_no_chain(self) -> Blocked:
        if not self.firsts or self._targets is None:
            hemmed = self._started and not self.firsts
            return (
                Blocked(HowFar.HOLD_OF_IT, HEMMED_IN, self._load.pose) if hemmed else Blocked(HowFar.NOWHERE, NO_HOLD)
            )
        if not self._has_room:
            return Blocked(HowFar.ON_THE_WAY, NO_ROOM_THERE, self._targets.poses[self._targets.costs.argmin()])
        return why_stuck(self._load, np.vstack([one.reached_positions for one in self._started]), self._targets)

    def _nodes(self, grasp: Grasp, masks: list[Array], rank: int) -> list[HoldNode]:
        return [HoldNode(grasp, joined, rank) for joined in masks if joined.any()]

    def _parts_at_rest(self, grasp: Grasp) -> Int[Array, "rests"]:
        """The lattice's component at each resting place, or 0 where the person cannot let go."""
        if id(grasp) not in self._parts:
            lattice, height_m = carrying_lattice(self._load, grasp), self._load.shape.rest_height_m
            states = lattice.nearest((reach := Reach(self._load, grasp, height_m, 0.0)).stances(self.rests.poses))
            roomy = lattice.has_room_for(reach.body, states) & lets_go_at(grasp, height_m)
            self._parts[id(grasp)] = grasp, lattice.part_of(states) * roomy
        return self._parts[id(grasp)][1]

    def _stances_at_goals(self, pick: Pick) -> Iterator[Array]:
        for region in self._regions:
            with suppress(Blocked):
                targets = targets_in(region, pick)
                targets = targets[np.random.default_rng(0).permutation(len(targets.costs))[:MOST_TARGETS]]
                self._targets = self._targets or (targets if len(targets.costs) else None)
                for level, reaches in reaches_to(targets, pick.load, pick.grasp):
                    for reach in reaches:
                        stances = reach.stances(level.poses)
                        yield stances[reach.body.fits(self._load.workspace.space, stances, GIVE_M)]
