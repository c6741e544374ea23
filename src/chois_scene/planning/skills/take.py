"""Take: Walk and Pick, and then the person keeps hold, where there is room to go on from."""

from collections.abc import Iterable
from functools import partial

from ...core.grasps import HIGH_CARRY
from ...core.plan import PlannedStep
from ...scenes.goals import Goal, GoalRegion
from ...scenes.movable import on_floor, why_fixed, why_not_lifted
from ...scenes.scene import Instance
from ..blocked import NO_HOLD, Blocked, HowFar, UnplannableError
from ..goal_choice import with_first_object
from ..search.workspace import Load, workspace_for
from ..task import Task
from . import pick, walk
from .manners import AS_FURNITURE, manners_for
from .pick_small import small_picks
from .sliding_out import slide_out_first
from .transport import Transport

COUNTER_M = 0.9
"""Where the thing will go is not known, so it is carried high enough to clear this."""


def plan(task: Task) -> PlannedStep:
    walk.check_room_to_leave(task)
    try:
        return with_first_object(task, partial(_taken, task))
    except UnplannableError as error:
        for name in (name for name, why in error.failures.items() if why.how_far == HowFar.HOLD_OF_IT):
            if not (task.config.quick or task.state.held) and on_floor(task.scene, task.scene[name]):
                slide_out_first(task, task.scene[name])
        raise


def _taken(task: Task, thing: Instance) -> PlannedStep:
    """With the best grasp that works. Raises `Blocked`."""
    if why := why_fixed(task.scene, thing) or why_not_lifted(task.scene, thing):
        raise Blocked(HowFar.NOWHERE, why)
    here = GoalRegion(task.scene, thing, None, (), Goal((thing.position[0], thing.position[1])))
    thorough, failures = not task.config.quick, []
    load = Load(workspace_for(task, [here], thorough)[0], thing, thing.pose)
    holds = pick.holds_for("carry", here)
    holds = list(dict.fromkeys([HIGH_CARRY, *holds])) if task.config.aloft else holds
    for manner in manners_for(task, here):
        picks = (
            pick.picks(task, load, holds, here, thorough)
            if manner == AS_FURNITURE
            else small_picks(task, load, COUNTER_M)
        )
        try:
            return _with_any(task, picks, here)
        except Blocked as reason:
            if reason.reason == NO_HOLD:
                reason = Blocked(HowFar.NOWHERE, pick.why_no_pick(task, load, holds, here))
            failures.append(reason)
    raise max(failures)


def _with_any(task: Task, picks: Iterable[pick.Pick], here: GoalRegion) -> PlannedStep:
    blocked = Blocked(HowFar.NOWHERE, NO_HOLD)
    for one in picks:
        try:
            way_out = Transport(one, not task.config.quick).way_out
            return task.done(one.along(way_out, way_out[[-1, -1]], None), here)
        except Blocked as reason:
            blocked = max(blocked, reason)
    raise blocked
