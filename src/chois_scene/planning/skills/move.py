"""Carry, push, pull, move and turn. Instance, hold, side of approach and goal are chosen together, by what works."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.constraints import WAYPOINT_FRAMES
from ...core.grasps import Hold
from ...core.plan import PlannedStep
from ...core.timeline import Handling, Segment, Timeline
from ...scenes.goals import GoalRegion
from ...scenes.movable import on_floor
from ...scenes.scene import Instance
from ..blocked import NO_HOLD, Blocked, HowFar, UnplannableError
from ..goal_choice import MOST_OBJECTS, objects_for, regions_for
from ..search.doorways import check_doorways
from ..search.walks import BLOCKS_A_PASSAGE
from ..search.workspace import Load, workspace_for
from ..sidling import sidling
from ..task import Task
from . import carry_together
from .fetch import fetched
from .less_stooping import with_less_stooping
from .lifting_over import lifted_over, meets_a_sill
from .manners import AS_FURNITURE, manners_for
from .one_hold import to_any_region
from .pick import SLIDES, holds_for, picks, why_no_pick
from .regrasp import with_regrasps
from .walk import check_room_to_leave
from .wholly_on import wholly_on

Search = Callable[[Task, Load, Sequence[GoalRegion], bool], tuple[list[Segment], GoalRegion]]
MOST_TRIED = MOST_OBJECTS, 3, 2
"""How many instances are tried quickly, thoroughly, and with regrasps. Those that nobody can get at do not count."""
NO_HOLD_FOR_ONE = "it offers no hold for one hand, such as a pole or a rim within reach, or is too large for that"


def plan(task: Task) -> PlannedStep:
    if task.step.bearers > 1:
        return carry_together.plan(task)
    check_room_to_leave(task)
    candidates = hopeful = [_Candidate(task, instance) for instance in objects_for(task)]
    efforts = [_Candidate.quickly] if task.config.quick else [_Candidate.quickly, _Candidate.thoroughly]
    if not task.config.quick or task.config.inflation:
        efforts.append(_Candidate.with_regrasps)
    for effort, most in zip(efforts, MOST_TRIED):
        for candidate in hopeful:
            if effort is not _Candidate.quickly and not task.config.effort.allows():
                break
            try:
                return named_for_its_hold(task.done(*effort(candidate)))
            except Blocked as reason:
                candidate.failed(reason, effort is _Candidate.with_regrasps)
                traceback.clear_frames(reason.__traceback__)  # or a reason that is kept would keep its whole search
            most -= candidate.blocked.how_far > HowFar.TO_THE_OBJECT
            if not most:
                break
        hopeful = sorted(
            (one for one in hopeful if one.regions and not one.blocked.walled_off), key=lambda one: -one.blocked.how_far
        )
    failures = {one.instance.name: one.blocked for one in candidates if one.blocked.reason}
    del candidates, hopeful, candidate  # likewise, for the error
    raise UnplannableError(task.step, task.scene, failures)


def named_for_its_hold(planned: PlannedStep) -> PlannedStep:
    """`move` becomes the hold that takes the object farthest."""
    if planned.step.action != "move":
        return planned
    farthest = max(planned.timeline.handlings, key=lambda handling: travel_m(planned.timeline, handling))
    return replace(planned, step=replace(planned.step, action=farthest.grasp.hold.name))


def travel_m(timeline: Timeline, handling: Handling) -> float:
    """The length of the object's way over the floor."""
    waypoints = timeline.paths[handling.entity][handling.span][::WAYPOINT_FRAMES, :2]
    return float(np.linalg.norm(np.diff(waypoints, axis=0), axis=1).sum())


class _Candidate:
    """One instance that the step may mean, tried with more and more effort. Each way of trying raises `Blocked`."""

    def __init__(self, task: Task, instance: Instance) -> None:
        self.task, self.instance = task, instance
        self.blocked, self.regions = Blocked(HowFar.NOWHERE, ""), list[GoalRegion]()

    def failed(self, reason: Blocked, with_every_grasp: bool) -> None:
        """The attempt that got farthest explains most, unless one with every grasp has found where the way ends."""
        ends = with_every_grasp and reason.how_far >= HowFar.HOLD_OF_IT and self.blocked.how_far < HowFar.THERE
        self.blocked = reason if ends or reason.walled_off or not self.blocked.reason else max(self.blocked, reason)

    def quickly(self) -> tuple[list[Segment], GoalRegion]:
        """To the nearest landmark, near the shortest way."""
        self.regions = regions_for(self.task, self.instance, self.instance.bounds)
        return self._in_one_hold(*self._load(self.regions[:1], False), False)

    def thoroughly(self) -> tuple[list[Segment], GoalRegion]:
        """To any landmark, with long detours and awkward grasps, and sideways through narrow gaps."""
        check_doorways(self.task.scene, self.instance, self.regions)
        self.task = replace(self.task, config=sidling(self.task.config))
        return self._in_one_hold(*self._wide_load, True)

    def with_regrasps(self) -> tuple[list[Segment], GoalRegion]:
        blames_goal = self.blocked.placeless or self.blocked.reason == BLOCKS_A_PASSAGE
        if (blames_goal and len(self.regions) == 1) or AS_FURNITURE not in self._manners:
            raise self.blocked
        return self._moved(with_regrasps, *self._wide_load, not self.task.config.quick)

    @cached_property
    def _manners(self) -> list[str]:
        return manners_for(self.task, self.regions[0])

    def _in_one_hold(self, load: Load, regions: list[GoalRegion], thorough: bool) -> tuple[list[Segment], GoalRegion]:
        failures = []
        if self.task.step.action in ("push", "pull") and meets_a_sill(load, regions[0]):
            return self._moved(lifted_over, load, regions, thorough)
        for manner in self._manners:
            try:
                if manner == AS_FURNITURE:
                    return self._moved(_in_one_hold, load, regions, thorough)
                return fetched(self.task, load, regions, thorough)
            except Blocked as reason:
                failures.append(reason)
        raise max(failures)

    def _moved(
        self, search: Search, load: Load, regions: list[GoalRegion], thorough: bool
    ) -> tuple[list[Segment], GoalRegion]:
        """Any plan is found first, so that looking for one that a person would rather choose loses no task."""
        segments, region = search(self.task, load, regions, thorough)
        for improved in () if self.task.config.trial else (with_less_stooping, wholly_on):
            segments = improved(self.task, load, region, thorough, segments)
        return segments, region

    @cached_property
    def _wide_load(self) -> tuple[Load, list[GoalRegion]]:
        return self._load(self.regions, not self.task.config.quick)

    def _load(self, regions: list[GoalRegion], thorough: bool) -> tuple[Load, list[GoalRegion]]:
        workspace, regions = workspace_for(self.task, regions, thorough)
        return Load(workspace, self.instance, self.instance.pose), regions


def _in_one_hold(
    task: Task, load: Load, regions: Sequence[GoalRegion], thorough: bool
) -> tuple[list[Segment], GoalRegion]:
    region, holds = regions[0], holds_for(task.step.action, regions[0])

    def offers(task: Task, holds: Sequence[Hold]) -> bool:
        return any(picks(task, load, holds, region, thorough))

    try:
        return to_any_region(picks(task, load, holds, region, thorough), regions, thorough)
    except Blocked as reason:
        if reason.reason != NO_HOLD:
            raise
    if (why := why_no_pick(task, load, holds, region)) != NO_HOLD or task.step.hands in (None, "both"):
        raise Blocked(HowFar.NOWHERE, why)
    with_both = replace(task, referents=replace(task.referents, asked=replace(task.referents.asked, hands="both")))
    others = ["ask for both hands"] if offers(with_both, holds) else []
    if region.relation != "on" and on_floor(task.scene, load.instance):
        others += [f"{hold.name} it" for hold in SLIDES if offers(task, [hold])]
    raise Blocked(HowFar.NOWHERE, f"{NO_HOLD_FOR_ONE}; {' or '.join(others)}" if others else NO_HOLD)
