"""Look: the head turns to a thing, and the body too if that is far round. What is behind a wall is walked to first."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.constraints import Gaze
from ...core.grasps import WALK
from ...core.plan import PlannedStep
from ...core.steps import MOMENT_S, Name, Step
from ...core.timeline import Segment, Timeline
from ...errors import ImpossibleError, InputError
from ...geometry.shape import thin
from ...geometry.transforms import Z, from_stance, lengths, to_stance, turn_xy, unit, wrap
from ...language.grounding.mentions import Other
from ...language.grounding.referents import Referents
from ...scenes.goals import Goal, GoalRegion
from ...scenes.relations import wall_between
from ...scenes.rooms import Room
from ...scenes.scene import Instance
from ..blocked import Prerequisite
from ..search.corridors import floor_plan
from ..search.pacing import pace
from ..search.verification import walking_collision
from ..task import Task
from . import stand, wait, walk

EASY_TURN, FARTHEST_TURN, STEEPEST = np.radians([40.0, 70.0, 35.0])
"""The head turns by the first before the body does, and at most by the second. It tips by the third at most."""
EYES_TURN = np.radians(25.0)
"""The eyes do this much more, so that someone seated need not get up."""
HEAD_M = 1.52, 0.69
"""The usual height of the head's joint: over the floor when standing, and over the seat when seated."""
STEP_ASIDE_M, SPARE_M = 1.2, 0.15
"""Someone with no room to turn goes at most this far, to where they have this much to spare."""
BESIDE_M = 0.4
"""The view is judged from this far before a landmark, which may be set in a wall."""
NOTICE_FRAMES = 20
"""The head is on its target no sooner than this."""


def plan(task: Task) -> PlannedStep:
    stance, seating, size = wait.where_they_are(task), task.state.seating, task.config.person.size
    if seating and seating.lying:
        raise ImpossibleError(f"Cannot {task.step} while lying down. Say 'sit up' or 'get up' first.")
    thing, point = _in_sight(task, stance)
    ahead, left = to_stance(stance, point[:2])
    bearing = float(np.arctan2(left, ahead))
    if abs(bearing) > FARTHEST_TURN + EYES_TURN:
        stand.first(task.state)
    turning = [] if seating else _turning(task, stance, bearing)
    facing = Timeline(tuple(turning)).root[-1] if turning else stance
    timeline = Timeline.sequence([*turning, wait.staying(task, facing, task.step.seconds or MOMENT_S)])
    round_by = np.abs(wrap(stance[2] + bearing - timeline.root[:, 2]))
    first = max(int(np.argmax(round_by <= max(round_by[-1], EASY_TURN) + 0.2)), NOTICE_FRAMES)
    head_m = seating.surface_m + size * HEAD_M[1] if seating else size * HEAD_M[0]
    gaze = Gaze(np.arange(first, len(timeline)), _faced(facing, head_m, point))
    opening, *others = (replace(one, skill="look", caption=one.caption or wait.CAPTION) for one in timeline.segments)
    segments = [replace(opening, constraints=(*opening.constraints, gaze)), *others]
    return task.done(segments, GoalRegion(task.scene, None, task.step.relation, (thing,)))


def in_view_of(referents: Referents, following: Step) -> Step | None:
    """For a walk to "the window" before a look: a walk to one from which that is seen. None if there is no choice."""
    step, scene = referents.step, referents.scene
    if (step.action, step.relation, following.action) != ("walk", "near", "look"):
        return None
    try:
        sights = np.array([one.position for one in replace(referents, asked=following).landmarks()[0][0]])
    except InputError:  # it is on another floor
        return None
    places = [one for group in referents.landmarks()[0] for one in group]
    beside = {one: one.position + BESIDE_M * unit(sights - one.position) for one in places}
    hidden = [one.name for one in places if wall_between(scene, one, sights, beside[one]).all()]
    if len(hidden) in (0, len(places)) or isinstance(step.landmarks[0], Other):
        return None
    phrase = Other(step.landmarks[0])
    phrase.used = frozenset(hidden)
    return replace(referents.asked, landmarks=(phrase,))


def _in_sight(task: Task, stance: Float[Array, "3"]) -> tuple[Instance, Float[Array, "3"]]:
    """The nearest of the closest matches that is not behind a wall, and the middle of what shows of it."""
    things = sorted(task.referents.landmarks()[0][0], key=lambda one: lengths(one.points[:, :2] - stance[:2]).min())
    for thing in things:
        points = thin(thing.points, 0.1)
        shown = ~wall_between(task.scene, thing, np.tile(stance[:2], (len(points), 1)), points[:, :2])
        if shown.mean() > 0.2:
            return thing, points[shown].mean(axis=0) + isinstance(thing, Room) * Z
    relation = "in" if isinstance(things[0], Room) else "near"
    if GoalRegion(task.scene, None, relation, (things[0],)).contains(stance):
        return things[0], things[0].points.mean(axis=0)
    raise Prerequisite(Step("walk", None, relation, (Name(things[0].name),)), "to see it")


def _turning(task: Task, stance: Float[Array, "3"], bearing: float) -> list[Segment]:
    """On the spot, until the head has an easy turn left, or as far as there is room."""
    if abs(bearing) <= EASY_TURN:
        return []
    floor, side = floor_plan(task.scene, task.config.person), np.sign(bearing)
    wanted = bearing - side * EASY_TURN / 2
    for turn in (wanted, bearing, wanted - 2 * np.pi * side, bearing - side * min(FARTHEST_TURN, abs(bearing))):
        segment = walk.segment(pace(stance + np.outer(np.linspace(0, turn, 20), Z), WALK))
        if not walking_collision(floor, Timeline((segment,)).root):
            return [segment]
    near = floor.centres(floor.around(stance[None], STEP_ASIDE_M) & floor.reachable_from(stance))
    near = near[floor.person.walking.slack(floor.space, np.insert(near, 2, stance[2] + bearing, axis=1)) > SPARE_M]
    for x, y in near[lengths(near - stance[:2]).argsort()[:1]]:
        raise Prerequisite(Step("walk", None, None, ()), "for room to turn", Goal((x, y), yaw=stance[2] + bearing))
    raise ImpossibleError(f"Cannot {task.step}: there is no room to turn round at {stance[0]:.1f},{stance[1]:.1f}.")


def _faced(stance: Float[Array, "3"], head_m: float, point: Float[Array, "3"]) -> Float[Array, "3"]:
    """The point, or the nearest to it that the head can face. The eyes do the rest."""
    ahead, left = to_stance(stance, point[:2])
    far_m, bearing = max(np.hypot(ahead, left), 0.5), np.clip(np.arctan2(left, ahead), -FARTHEST_TURN, FARTHEST_TURN)
    height_m = head_m + np.clip(point[2] - head_m, *(far_m * np.tan([-STEEPEST, STEEPEST])))
    return from_stance(stance, turn_xy(np.array([far_m, 0.0, height_m]), bearing))
