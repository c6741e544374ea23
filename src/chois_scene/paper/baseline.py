"""`--method paper`: the shortest way for a point, with no thought for the body, and only the paper's guidance."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.collision import standing_column
from ..core.grasps import Hold
from ..core.plan import PlannedStep
from ..core.steps import USUAL_HEIGHT_M, sides_for
from ..geometry.shape import Shape
from ..geometry.transforms import X, smooth, turn_xy, wrap
from ..interaction.sampling import PAPER_TERMS, Sampling
from ..pipeline.request import Method
from ..planning.blocked import NO_HOLD, Blocked, HowFar, UnplannableError
from ..planning.goal_choice import regions_for, with_first_object
from ..planning.grasp_search import find_grasps
from ..planning.primitives import TargetQuery, propose
from ..planning.search.floorplan import NEIGHBOURS, PITCH_M, STEP_LENGTHS_M, FloorPlan
from ..planning.search.pacing import Pacing, Stances
from ..planning.skills import move, walk
from ..planning.skills.pick import holds_for
from ..planning.skills.route import Route
from ..planning.skills.table import SKILLS
from ..planning.task import Task
from ..scenes.goals import GoalRegion, Point
from ..scenes.mass import mass_kg
from ..scenes.scene import Instance
from ..scenes.space import Space

RADIUS_M = 0.1
"""Of Habitat's default agent."""
YAWS = np.arange(16) * np.pi / 8
TURN_PER_M = 2.5
"""The person's heading follows the way by at most so many radians in a metre."""
TARGETS_TRIED = 50


def method_named(name: str | None) -> Method:
    """The product's own, unless `name` is `paper`."""
    if name != "paper":
        return Method()
    skills = {action: move_as_a_point for action, skill in SKILLS.items() if skill is move.plan}
    return Method(skills | {"walk": walk_as_a_point}, Sampling(guidance=PAPER_TERMS, tries=1), cleanup=False)


def move_as_a_point(task: Task) -> PlannedStep:
    return move.named_for_its_hold(with_first_object(task, lambda thing: _moved(task, thing)))


def walk_as_a_point(task: Task) -> PlannedStep:
    if not task.state.stance:  # the paper has no way to choose a start
        return walk.plan(task)
    try:
        region, floor = regions_for(task, None, None)[0], _for_a_point(Space.of(task.scene))
        goal = _target(task, region, floor, standing_column(USUAL_HEIGHT_M), np.zeros(1))
        x, y = region.focus.mean(axis=0) - goal[:2]
        path = _walk(task, floor, np.append(goal[:2], np.arctan2(y, x)), task.via)
    except Blocked as reason:
        raise UnplannableError(task.step, task.scene, {"": reason}) from None
    return task.done([walk.ending_at_rest(path, task.speed)], region)


def _moved(task: Task, thing: Instance) -> PlannedStep:
    """Raises `Blocked`."""
    region, size = regions_for(task, thing, thing.bounds)[0], task.config.person.size
    floor, base = _for_a_point(Space.of(task.scene, thing)), thing.pose[2] - thing.shape.rest_height_m
    goal = _target(task, region, floor, thing.shape, thing.pose[3] + YAWS)
    way = _way(task, floor, [thing.pose[:2], *map(np.array, task.via), goal[:2]])
    holds = (
        one.taken(hands, size) for one in holds_for(task.step.action, region) for hands in sides_for(task.step.hands)
    )
    supports = base, min(goal[2] - thing.shape.rest_height_m, 1.0)
    if not (grasps := next(filter(None, (find_grasps(thing.shape, hold, supports) for hold in holds)), None)):
        raise Blocked(HowFar.NOWHERE, NO_HOLD)
    hold = grasps[0][1].hold
    ahead = (way[min(10, len(way) - 1)] - way[0]) * (-1 if hold.gait.backs_up else 1)
    grasp = max(grasps, key=lambda pair: turn_xy(X[:2], pair[1].heading + thing.pose[3]) @ ahead - pair[0] / 4)[1]

    headings = _headings(way, grasp.heading + thing.pose[3], hold)
    if region.turns:
        way, headings = _turning_to(way, headings, goal[3] + grasp.heading, 40)
    transit = np.column_stack([way - turn_xy(grasp.stand_off, headings), headings])
    paths = _walk(task, floor, transit[0], ()), transit, transit[[-1, -1]]
    route = Route(thing.name, mass_kg(thing), task.tempo, *paths, thing.pose, goal)
    return task.done(route.segments(grasp, Pacing(task.speed, task.speed)), region)


def _for_a_point(space: Space) -> FloorPlan:
    floor = FloorPlan(space)
    floor.free = floor.room >= RADIUS_M
    return floor


def _target(task: Task, region: GoalRegion, floor: FloorPlan, shape: Shape, yaws: Array) -> Array:
    targets = propose(
        TargetQuery(region, floor.space, shape, yaws, task.rng.choice(region.focus)), task.config.kept_clear
    )
    for pose in filter(region.contains, targets.poses[targets.costs.argsort()[:TARGETS_TRIED]]):
        return pose
    raise Blocked(HowFar.ON_THE_WAY, "there is no free place for it there", region.focus.mean(axis=0), placeless=True)


def _walk(task: Task, floor: FloorPlan, end: Float[Array, "3"], via: tuple[Point, ...]) -> Stances:
    """With no start, the person is already there, as in the paper."""
    if not (start := task.state.stance):
        return np.stack([end, end])
    way = _way(task, floor, [np.array(start[:2]), *map(np.array, via), end[:2]])
    return np.column_stack(_turning_to(way, _headings(way, next(iter(start[2:]), end[2]), None), end[2], 20))


def _turning_to(way: Float[Array, "points 2"], headings: Array, last: float, points: int) -> tuple[Array, Array]:
    """With a turn on the spot at the end."""
    turning = headings[-1] + np.linspace(0, wrap(last - headings[-1]), points)
    return np.pad(way, ((0, points), (0, 0)), mode="edge"), np.append(headings, turning)


def _way(task: Task, floor: FloorPlan, stops: list[Array]) -> Float[Array, "points 2"]:
    """Points a cell apart. From a stop that is not on free floor, it goes straight to the nearest that is."""
    corners = [stops[0]]
    for stop in stops[1:]:
        found = (task.config.pathfinder or (lambda a, b: _shortest(floor, a, b)))(corners[-1], stop)
        if found is None:
            raise Blocked(HowFar.ON_THE_WAY, "there is no way there, even for a point", stop)
        corners += [*found, stop]
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))
    places = np.pad(np.linspace(0, along[-1], 2 + int(along[-1] / PITCH_M)), 8, mode="edge")
    return smooth(np.column_stack([np.interp(places, along, column) for column in np.transpose(corners)]), 2.0)


def _shortest(floor: FloorPlan, start: Array, end: Array) -> Float[Array, "n 2"] | None:
    cells, spots = np.argwhere(floor.free), floor.centres(floor.free)
    sources = np.zeros_like(floor.free)
    sources[tuple(cells[np.linalg.norm(spots - start, axis=1).argmin()])] = True
    walked = floor.distances(sources)
    gaps = np.where(np.isfinite(walked[floor.free]), np.linalg.norm(spots - end, axis=1), np.inf)
    if gaps.min() > 1.0:
        return None
    path = [cells[gaps.argmin()]]
    while walked[tuple(path[-1])]:
        around = path[-1] + NEIGHBOURS
        path.append(around[(walked[tuple(around.T)] + STEP_LENGTHS_M).argmin()])
    return spots[0] + PITCH_M * (np.array(path[::-1]) - cells[0])


def _headings(way: Float[Array, "points 2"], first: float, hold: Hold | None) -> Float[Array, "points"]:
    headings = [first]
    for x, y in np.diff(way, axis=0) * (-1 if hold and hold.gait.backs_up else 1):
        most = TURN_PER_M * np.hypot(x, y)
        headings.append(headings[-1] + np.clip(wrap(np.arctan2(y, x) - headings[-1]), -most, most))
    return np.array(headings)
