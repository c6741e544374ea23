"""An object moved in two holds, where one is not enough: as a chair is drawn out from its table, and then carried."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy import ndarray as Array

from ...core.plan import PlannedStep
from ...core.steps import Name, Step
from ...core.timeline import Segment, Timeline
from ...scenes.goals import Goal, GoalRegion
from ...scenes.movable import on_floor
from ...scenes.scene import Instance
from ..blocked import NO_HOLD, Blocked, HowFar, Prerequisite
from ..finishing import finished
from ..primitives import Targets
from ..search.corridors import Stop, floor_plan
from ..search.footprints import resting_object
from ..search.workspace import Load, workspace_for
from ..task import Task
from .one_hold import to_any_region, to_any_target
from .pick import SLIDES, Pick, holds_for, picks
from .transport import Transport

FIRST_HOLDS_TRIED, SECOND_HOLDS_TRIED = 2, 6
ROOM_TO_GO_ROUND_M = 0.6


def in_two_holds(
    task: Task, load: Load, regions: Sequence[GoalRegion], thorough: bool
) -> tuple[list[Segment], GoalRegion]:
    """Out into the open and then on as asked; or as asked to near the goal, and then in by sliding."""
    region, direct, blocked = regions[0], replace(task, via=()), Blocked(HowFar.NOWHERE, NO_HOLD)
    asked = holds_for(task.step.action, region)
    any_hold = [*asked, *(hold for hold in SLIDES[::-1] if hold not in asked)]
    freeing = (any_hold if on_floor(task.scene, load.instance) else asked), asked, 0.0
    finishing = asked, (asked if region.relation == "on" else [*SLIDES, *(hold for hold in asked if hold.lifts)]), 4.0
    for first_holds, second_holds, eagerness in (
        (finishing, freeing) if region.relation == "under" else (freeing, finishing)
    ):
        first_task, second_task = (task, direct) if eagerness else (direct, task)
        firsts = picks(first_task, load, first_holds, region, thorough)
        for first in islice(into_the_open(firsts, load, region, eagerness, thorough), FIRST_HOLDS_TRIED):
            done = Timeline.sequence(first)
            onward = replace(second_task, state=task.state.after(done))
            seconds = picks(onward, load.after(done), second_holds, region, thorough)
            try:
                second, reached = to_any_region(seconds, regions, thorough, SECOND_HOLDS_TRIED)
                return [*first, *second], reached
            except Blocked as reason:
                blocked = max(blocked, reason)
    raise blocked if blocked.how_far >= HowFar.ON_THE_WAY else Blocked(HowFar.NOWHERE, NO_HOLD)


def slide_out_first(task: Task, thing: Instance) -> None:
    """Raises `Prerequisite` if a thing that cannot be lifted where it stands can be slid into the open."""
    here = GoalRegion(task.scene, thing, None, (), Goal((thing.position[0], thing.position[1])))
    with suppress(Blocked):
        load = Load(workspace_for(task, [here], True)[0], thing, thing.pose)
        for segments in into_the_open(picks(task, load, SLIDES[::-1], here, False), load, here, 0.0, True):
            timeline = Timeline.sequence(segments)
            step = Step(timeline.handlings[0].grasp.hold.name, Name(thing.name), None, (), task.speed)
            x, y, *_ = timeline.paths[thing.name][-1].tolist()
            planned = finished(PlannedStep(step, timeline), task.state, task.scene)
            raise Prerequisite(step, "to have room to lift it", Goal((x, y)), planned)


def into_the_open(
    firsts: Iterable[Pick],
    load: Load,
    region: GoalRegion,
    eagerness: float,
    thorough: bool,
    wanted: Callable[[Array], Array] | None = None,
) -> Iterator[list[Segment]]:
    """Holds that leave the object where the person can walk round it. `eagerness` is what a metre nearer is worth."""
    beside = Stop.beside(region.scene, region.focus, next(iter(region.landmarks), None), person=load.person)
    for first in firsts:
        plan, ways = load.workspace.plan, Transport(first, thorough)
        with suppress(Blocked):
            poses = ways.reached_poses()
            left_m = beside.walk_m[floor_plan(region.scene, load.person).cells(poses)].clip(0, 50)
            cramped_m = (load.shape.radius_m + ROOM_TO_GO_ROUND_M - plan.room[plan.cells(poses)]).clip(0)
            resting = resting_object(load.shape)
            free = resting.slack(plan.space, poses[:, [0, 1, 3]]) >= 0
            moved = np.linalg.norm(poses[:, :2] - load.pose[:2], axis=1) > 0.3
            targets = Targets(poses, 30 * cramped_m + eagerness * left_m)[
                free & moved & (wanted(poses) if wanted else True)
            ]
            for _ in range(FIRST_HOLDS_TRIED):  # turned another way, it offers other sides to the open floor
                segments = to_any_target(ways, targets, lambda _: True, True)
                yield segments
                yaw = load.after(Timeline.sequence(segments)).pose[3]
                targets = targets[np.abs(np.cos(targets.poses[:, 3] - yaw)) < 0.5]
