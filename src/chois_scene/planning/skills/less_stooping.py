"""A plan that slides a low object for metres is made into one that carries it as far as possible.

The slide that was found shows where the object can go, so the hold is changed at a place along it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import Hold
from ...core.timeline import Handling, Segment, Timeline
from ...scenes.goals import GoalRegion
from ...scenes.mass import mass_kg
from ...scenes.movable import why_not_lifted
from ..blocked import Blocked
from ..primitives import Targets
from ..search.footprints import resting_object
from ..search.workspace import Load
from ..stooping import stooped_m
from ..task import Task
from .one_hold import to_any_region, to_any_target
from .pick import CARRIES, SLIDES, Pick, holds_for, picks
from .transport import Transport

SHORT_STOOP_M, WORTH_M = 0.9, 0.3
"""A plan that stoops no farther than the first is left alone. Another must save the second."""
LIGHT_KG = 15.0
"""Asked only to move something heavier, a person would rather slide it, however low it is."""
SLIDES_M = (0.35, 0.7), (0.7, 1.1), (1.1, 1.6)
"""The lengths of slide that are tried, in turn."""
SLIDE_COST = 8.0
"""Seconds of detour that it is worth to slide a metre less."""
CARRIES_TRIED, SEARCHES = 3, 3
ASKS_FOR_A_SLIDE = "push", "pull"


def with_less_stooping(
    task: Task, load: Load, region: GoalRegion, thorough: bool, segments: list[Segment]
) -> list[Segment]:
    """The `segments` themselves if the user asked for a slide that needs no lift, or if nothing better is found."""
    timeline, action = Timeline.sequence(segments), task.step.action
    free_to_lift = action == "carry" or (action == "move" and mass_kg(load.instance) <= LIGHT_KG)
    free_to_lift |= action in ASKS_FOR_A_SLIDE and any(one.grasp.hold.lifts for one in timeline.handlings)
    before = _stooped_m(timeline)
    if before <= SHORT_STOOP_M or not free_to_lift or why_not_lifted(task.scene, load.instance):
        return segments
    others = _Others(task, load, region, thorough, timeline).plans()
    return next((other for other in others if _stooped_m(Timeline.sequence(other)) < before - WORTH_M), segments)


@dataclass(frozen=True)
class _Others:
    """Other ways to the same region than the one `found`."""

    task: Task
    load: Load
    region: GoalRegion
    thorough: bool
    found: Timeline

    def plans(self) -> Iterator[list[Segment]]:
        first, last = self.found.handlings[0], self.found.handlings[-1]
        asked = holds_for(self.task.step.action, self.region)
        if self.task.step.action in ASKS_FOR_A_SLIDE:  # so it still ends with one
            yield from self._carried_then_slid(last, asked)
            return
        if asked[0] in SLIDES:  # so no carry has been tried
            with suppress(Blocked):
                carries = picks(self.task, self.load, CARRIES, self.region, self.thorough)
                yield to_any_region(carries, [self.region], self.thorough, 1)[0]
        if stooped_m(self.found, last) > SHORT_STOOP_M:
            yield from self._carried_then_slid(last, SLIDES)
        if stooped_m(self.found, first) > SHORT_STOOP_M and self.region.relation != "under":
            yield from self._slid_then_carried(first)

    def _carried_then_slid(self, slide: Handling, slides: Sequence[Hold]) -> Iterator[list[Segment]]:
        carries = picks(self.task, self.load, CARRIES, self.region, self.thorough)
        ways = (Transport(one, self.thorough) for one in carries)
        for way in islice(filter(_can_start, ways), CARRIES_TRIED):
            for lengths in SLIDES_M:
                targets = self._along(self._path(slide)[::-1], lengths, quarter_turns=4)
                yield from self._in_two_holds(way, targets, replace(self.task, via=()), slides)

    def _slid_then_carried(self, slide: Handling) -> Iterator[list[Segment]]:
        way = Transport(Pick(replace(self.task, via=()), self.load, slide.grasp), self.thorough)
        for lengths in SLIDES_M:
            yield from self._in_two_holds(way, self._along(self._path(slide), lengths), self.task, CARRIES)

    def _in_two_holds(
        self, way: Transport, targets: Targets, onward: Task, holds: Sequence[Hold]
    ) -> Iterator[list[Segment]]:
        """By `way` to one of the targets, and then on with one of the `holds`, if that can be done."""
        with suppress(Blocked):
            if len(targets.costs):
                first = to_any_target(way, targets, lambda _: True, True)
                done = Timeline.sequence(first)
                onward = replace(onward, state=self.task.state.after(done))
                seconds = picks(onward, self.load.after(done), holds, self.region, self.thorough)
                yield [*first, *to_any_region(seconds, [self.region], self.thorough, SEARCHES)[0]]

    def _path(self, slide: Handling) -> Float[Array, "n 4"]:
        return self.found.paths[slide.entity][slide.span]

    def _along(self, path: Float[Array, "n 4"], lengths: tuple[float, float], quarter_turns: int = 1) -> Targets:
        """The free poses that are between two distances along a path, as they are and perhaps turned."""
        gone_m = np.append(0, np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1).cumsum())
        within = (gone_m >= lengths[0]) & (gone_m < lengths[1])
        turns = np.arange(quarter_turns)
        poses = (path[within] + np.outer(turns, [0, 0, 0, np.pi / 2])[:, None]).reshape(-1, 4)
        costs = (SLIDE_COST * gone_m[within] + (turns[:, None] > 0)).ravel()
        resting = resting_object(self.load.shape)
        return Targets(poses, costs)[resting.slack(self.load.workspace.space, poses[:, [0, 1, 3]]) >= 0]


def _can_start(way: Transport) -> bool:
    with suppress(Blocked):
        return bool(way.ways)
    return False


def _stooped_m(timeline: Timeline) -> float:
    return sum(stooped_m(timeline, handling) for handling in timeline.handlings)
