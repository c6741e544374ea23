"""An object moved in several holds, where one is not enough: as a chair is drawn out from its table, and then carried.

The regrasp graph says which chains of holds could do, and paths are searched for only along those.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise, product, zip_longest

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ...core.grasps import Grasp, Hold
from ...core.timeline import Segment, Timeline
from ...geometry.transforms import lengths
from ...scenes.goals import GoalRegion
from ...scenes.movable import on_floor
from ..blocked import NO_HOLD, Blocked, HowFar
from ..primitives import Targets
from ..search.reach import Reach
from ..search.workspace import Load
from ..stooping import stoops
from ..task import Task
from .one_hold import to_any_region, to_any_target
from .pick import SLIDES, THOROUGH_ROUNDS, Pick, holds_for, picks, picks_by_round
from .regrasp_graph import HELPING_M, HoldNode, RegraspGraph
from .sliding_out import walk_left_m
from .transport import Transport

CHAINS_TRIED, MOST_CHAINS_TRIED = 2, 6
"""Before more awkward grasps are added, and in all."""
MOST_CHANGES = 3000
"""The best so many places are looked at, for a change of hold."""
HELPING_COSTS, CRAMPED_COST = (4.0, 16.0), 16.0
"""In seconds of detour: a metre of a helping hold, upright and stooped; and a metre of room lacking, squared."""
FAILURE_COST = 100.0

Chain = tuple[HoldNode, ...]
Found = tuple[list[Segment], GoalRegion]


def with_regrasps(task: Task, load: Load, regions: Sequence[GoalRegion], thorough: bool) -> Found:
    """The main hold is as asked. One before it draws the object into the open, and one after it slides it in.

    The grasps of last resort are first tried here, alone and then in chains. Raises `Blocked`.
    """
    search = _ChainSearch(task, load, regions, thorough)
    graph, region, asked, direct = search.graph, regions[0], search.asked, replace(task, via=())
    stands, (x, y, _, yaw) = on_floor(task.scene, load.instance), load.pose
    on_the_floor = load if stands else replace(load, pose=np.array([x, y, load.shape.rest_height_m, yaw]))
    if not any(picks(direct, on_the_floor, asked, region, thorough)):
        raise Blocked(HowFar.NOWHERE, NO_HOLD)
    firsts = picks_by_round(direct, load, _and_slides(asked, SLIDES[::-1] if stands else []), region, thorough)
    lasts = picks_by_round(
        direct, on_the_floor, _and_slides(asked, [] if region.relation == "on" else SLIDES), region, thorough
    )
    waiting = list[Iterator[Pick]]()
    for number, (beginning, ending) in enumerate(zip(firsts, lasts)):
        if search.has_failed and not task.config.effort.allows():
            raise search.blocked
        if number >= THOROUGH_ROUNDS:
            beginning = iter(own := list(beginning))
            if found := search.in_one_hold(own):
                return found
        # An awkward grasp is taken only to get at the object, or to get it in. One that is held high may pass more.
        if number == THOROUGH_ROUNDS or not graph.is_open(graph.firsts):
            graph.add_firsts(beginning)
        if number == THOROUGH_ROUNDS or not graph.is_open(graph.lasts):
            waiting.append(ending)
        while graph.firsts and waiting:  # what cannot be got from its place needs no grasps for the goal
            graph.add_lasts(waiting.pop(0))
        if found := search.along_any(product(graph.firsts, graph.lasts)):
            return found
    middles = graph.middles(picks(direct, on_the_floor, asked, region, False) if thorough else ())
    if found := search.along_any(product(graph.firsts, middles, graph.lasts)):
        return found
    raise max(search.blocked, graph.why_no_chain())


def _and_slides(asked: list[Hold], slides: list[Hold]) -> list[Hold]:
    return list(dict.fromkeys([*asked, *slides]))


class _ChainSearch:
    def __init__(self, task: Task, load: Load, regions: Sequence[GoalRegion], thorough: bool) -> None:
        self._task, self._load, self._regions, self._thorough = task, load, regions, thorough
        self.graph, self.asked = RegraspGraph(load, regions, thorough), holds_for(task.step.action, regions[0])
        self.blocked, self._failures, self._tried = Blocked(HowFar.NOWHERE, NO_HOLD), Counter[HoldNode](), set[Chain]()
        self._least_costs = dict[tuple[HoldNode, HoldNode, bool], float]()

    @property
    def has_failed(self) -> bool:
        """Along any chain, so that there is a reason to give."""
        return bool(self._tried)

    def in_one_hold(self, among: list[Pick]) -> Found | None:
        own = (replace(one, task=self._task) for one in among if self._is_asked(one.grasp))
        with suppress(Blocked):
            return to_any_region(own, self._regions, self._thorough, CHAINS_TRIED)
        return None

    def along_any(self, chains: Iterable[Chain]) -> Found | None:
        """The best few that have not been tried. A hold that has failed goes to the back."""
        if not (most := min(CHAINS_TRIED, MOST_CHAINS_TRIED - len(self._tried))):
            return None
        chains = (one for one in chains if all(first.grasp is not second.grasp for first, second in pairwise(one)))
        costs = {one: cost for one in chains if one not in self._tried and np.isfinite(cost := self._cost(one))}
        for _ in range(min(most, len(costs))):
            if self.has_failed and not self._task.config.effort.allows():
                break
            best = min(costs, key=lambda chain: costs[chain] + FAILURE_COST * sum(self._failures[one] for one in chain))
            self._tried.add(best)
            del costs[best]
            try:
                return self._along(best)
            except Blocked as reason:
                self.blocked = max(self.blocked, reason)
        return None

    def _along(self, chain: Chain) -> Found:
        task, load, segments, main = replace(self._task, via=()), self._load, list[Segment](), self._main(chain)
        for number, (node, following) in enumerate(zip_longest(chain, chain[1:])):
            pick = Pick(replace(task, via=self._task.via) if number == main else task, load, node.grasp)
            self._failures[node] += 1
            within_m = np.inf if number == main else HELPING_M
            if following:
                where, costs = self._changes(node, following, number < main)
                targets = Targets(self.graph.rests.poses[where], costs)[np.argsort(costs)[:MOST_CHANGES]]
                accepts = partial(_can_change, pick, following.grasp)
                own = to_any_target(Transport(pick, self._thorough, within_m), targets, accepts, True, for_good=False)
            else:
                own, region = to_any_region([pick], self._regions, self._thorough, within_m=within_m)
            self._failures[node] -= 1
            segments, done = segments + own, Timeline.sequence(own)
            task, load = replace(task, state=task.state.after(done)), load.after(done)
        return segments, region

    def _main(self, chain: Chain) -> int:
        """The hold that should take the object farthest: the middle one, or else the last that is as asked.

        What goes under something is slid in at the end, so there it is the first.
        """
        order = [1] if len(chain) > 2 else [0, 1] if self._regions[0].relation == "under" else [1, 0]
        return next((number for number in order if self._is_asked(chain[number].grasp)), -1)

    def _cost(self, chain: Chain) -> float:
        """Least for sure grasps, that change in the open and near an end of the way."""
        if (main := self._main(chain)) < 0:
            return np.inf
        changes = (self._least_cost(*pair, number < main) for number, pair in enumerate(pairwise(chain)))
        return sum(one.rank for one in chain) + sum(changes)

    def _least_cost(self, first: HoldNode, second: HoldNode, before_main: bool) -> float:
        if (key := (first, second, before_main)) not in self._least_costs:
            self._least_costs[key] = self._changes(*key)[1].min(initial=np.inf)
        return self._least_costs[key]

    def _changes(
        self, first: HoldNode, second: HoldNode, before_main: bool
    ) -> tuple[Int[Array, "n"], Float[Array, "n"]]:
        """The resting places at which the one can let go and the other take hold, with their costs."""
        helping_m, shared = self._from_start_m if before_main else self._to_goal_m, first.places & second.places
        helper = (first if before_main else second).grasp
        where = np.flatnonzero(shared & (helping_m < HELPING_M))
        return where, CRAMPED_COST * self.graph.rests.costs[where] ** 2 + HELPING_COSTS[stoops(helper)] * helping_m[
            where
        ]

    @cached_property
    def _from_start_m(self) -> Float[Array, "rests"]:
        return lengths(self.graph.rests.poses[:, :2] - self._load.pose[:2])

    @cached_property
    def _to_goal_m(self) -> Float[Array, "rests"]:
        return np.min([walk_left_m(self._load, one, self.graph.rests.poses) for one in self._regions], axis=0)

    def _is_asked(self, grasp: Grasp) -> bool:
        return any(grasp.hold.name == hold.name for hold in self.asked)


def _can_change(pick: Pick, grasp: Grasp, pose: Float[Array, "4"]) -> bool:
    """Whether the person can let go with the object there, walk round it, and take the next grasp."""
    there = replace(pick.load, pose=pose)
    try:
        taking = Pick(pick.task, there, grasp).stance
    except Blocked:
        return False
    plan, leaving = there.floor_plan, Reach(there, pick.grasp, pose[2], 0.0).stances(pose[None])[0]
    return bool((plan.reachable_from(leaving) & plan.reachable_from(taking)).any())
