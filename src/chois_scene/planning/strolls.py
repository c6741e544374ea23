"""The action `walk`. The person is a column, which the primitives place as they would an object."""

import numpy as np

from ..core.schedule import Schedule, Waypoints
from ..core.steps import USUAL_HEIGHT_M
from ..geometry.shape import Shape
from ..scenes.goals import GoalRegion
from .blocked import Blocked, Got
from .config import PlannerConfig
from .primitives import Request, propose
from .room_targets import FROM_DOORWAY_M, from_doorways, heading_into
from .search.verification import speeds_up_to, walker_touch
from .search.workspace import Surroundings
from .walks import NO_ROOM, walk_up
from .waypoints import walk_waypoints

PERSON_RADIUS_M = 0.2
TARGETS_TRIED = 5


def person_shape(height_m: float = USUAL_HEIGHT_M) -> Shape:
    angles, heights = np.mgrid[0 : 2 * np.pi : 0.25, 0:height_m:0.04].reshape(2, -1)
    return Shape.centred(np.column_stack([PERSON_RADIUS_M * np.cos(angles), PERSON_RADIUS_M * np.sin(angles), heights]))


def person_standing_at(position: np.ndarray) -> np.ndarray:
    """The points by which a walk's relation is judged."""
    shape = person_shape()
    return shape.points + [*position[:2], shape.rest_height_m]


def stroll(around: Surroundings, aim: GoalRegion, config: PlannerConfig, rng: np.random.Generator) -> Waypoints:
    """A walk that ends facing the landmark, or into its room. Raises `Blocked`."""
    shape, focus, plan = person_shape(config.person.height_m), aim.focus, around.plan
    targets = propose(Request(aim, around.space, shape, np.zeros(1), rng.choice(focus)), config.kept_clear)
    targets = targets[around.walkable[plan.cells(targets.poses)] & (targets.poses[:, 2] < shape.rest_height_m + 0.05)]
    costs = targets.costs + 20 * (0.4 - plan.room[plan.cells(targets.poses)]).clip(0)
    if aim.room:  # nobody walks farther into a room than it takes to be well inside
        costs += 1.5 * from_doorways(aim.room, targets.poses).clip(0, FROM_DOORWAY_M)
    blocked = Blocked(Got.NOWHERE, "there is no room to stand there", focus.mean(axis=0))
    for _ in range(TARGETS_TRIED):
        if not np.isfinite(costs).any():
            break
        goal = targets.poses[costs.argmin()]
        costs[np.linalg.norm(targets.poses - goal, axis=1) < 0.3] = np.inf
        if aim.is_met(person_standing_at(goal)):
            try:
                return _walk_to(around, aim, np.append(goal[:2], _last_heading(aim, goal, config, rng)), config, rng)
            except Blocked as reason:
                blocked = blocked if reason.reason == NO_ROOM else max(blocked, reason)  # nothing is to be held here
    raise blocked


def _last_heading(aim: GoalRegion, goal: np.ndarray, config: PlannerConfig, rng: np.random.Generator) -> float:
    start = config.via[-1] if config.via else config.start
    if aim.yaw is not None:
        return aim.yaw
    if aim.room:
        return heading_into(aim.room, goal)
    if aim.landmarks:
        points = aim.landmarks[0].points[:, :2]
        x, y = (
            points[np.linalg.norm(points - goal[:2], axis=1).argsort()[: 1 + len(points) // 10]].mean(axis=0) - goal[:2]
        )
    else:
        x, y = goal[:2] - start[:2] if start else rng.normal(size=2)
    return float(np.arctan2(y, x))


def _walk_to(
    around: Surroundings, aim: GoalRegion, stance: np.ndarray, config: PlannerConfig, rng: np.random.Generator
) -> Waypoints:
    path = walk_up(around.plan, around.walkable, config.start, stance, rng, config.via, aim.room)
    for speed in speeds_up_to(config.speed):
        waypoints = walk_waypoints(path, speed)
        touch = walker_touch(around.plan, Schedule.walking(waypoints).person)
        if touch is None:
            return waypoints
        where = touch.position
    raise Blocked(Got.THERE, "the only way there is too tight", where)
