"""Take: Walk and Pick, and then the person stands and keeps hold."""

from functools import partial

from ...core.grasps import WALK, Grasp
from ...core.plan import PlannedStep
from ...core.timeline import Segment
from ...scenes.goals import Goal, GoalRegion
from ...scenes.movable import why_fixed, why_not_lifted
from ...scenes.scene import Instance
from ..blocked import NO_HOLD, Blocked, HowFar
from ..goal_choice import with_first_object
from ..search.pacing import pace
from ..search.verification import collision_free
from ..search.workspace import Load, workspace_for
from ..task import Task
from . import pick, transport, walk


def plan(task: Task) -> PlannedStep:
    walk.check_room_to_leave(task)
    return with_first_object(task, partial(_taken, task))


def _taken(task: Task, thing: Instance) -> PlannedStep:
    """With the best grasp that works. Raises `Blocked`."""
    if reason := why_fixed(task.scene, thing) or why_not_lifted(task.scene, thing):
        raise Blocked(HowFar.NOWHERE, reason)
    here = GoalRegion(task.scene, thing, None, (), Goal((thing.position[0], thing.position[1])))
    thorough, blocked = not task.config.quick, Blocked(HowFar.NOWHERE, NO_HOLD)
    load = Load(workspace_for(task, [here], thorough)[0], thing, thing.pose)
    for one in pick.picks(task, load, pick.holds_for("carry", here), here, thorough):
        try:
            return task.done(collision_free(load, one.grasp, partial(_segments, one), task.speed), here)
        except Blocked as reason:
            blocked = max(blocked, reason)
    raise blocked


def _segments(one: pick.Pick, grasp: Grasp, speeds: tuple[float, float]) -> list[Segment]:
    name, rest, approach = one.load.instance.name, one.load.pose, pace(one.approach, WALK, speeds[0])
    standing = approach[[-1, -1]]
    carried = transport.carried_at(standing, grasp, rest[3])
    lift = pick.on_the_spot(name, grasp, standing[0], rest, carried[0])
    return [walk.segment(approach), lift, transport.segment(name, grasp, standing, carried)]
