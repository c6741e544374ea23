"""The paper's planning, as a baseline: the shortest way for a point, with no thought for the body or the object."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.holds import Hold
from ..core.plan import Leg
from ..core.schedule import Waypoints
from ..core.steps import sides_for
from ..geometry.shape import Shape
from ..geometry.transforms import X, placed, smooth, turn_xy, wrap
from ..language.captions import caption_for
from ..planning.blocked import Blocked, Got
from ..planning.config import PlannerConfig
from ..planning.grasps import find_grasps
from ..planning.handling import NO_HOLD, holds_for
from ..planning.primitives import Request, propose
from ..planning.search.floorplan import NEIGHBOURS, PITCH_M, FloorPlan
from ..planning.strolls import person_shape
from ..planning.waypoints import Route, Stances, make_waypoints, walk_waypoints
from ..scenes.goals import GoalRegion
from ..scenes.space import Space

RADIUS_M = 0.1
"""Of Habitat's default agent."""
YAWS = np.arange(16) * np.pi / 8
TURN_PER_M = 2.5
"""The person's heading follows the way by at most so many radians in a metre."""
TARGETS_TRIED = 50


def handle_as_a_point(action: str, aim: GoalRegion, config: PlannerConfig, rng: np.random.Generator) -> list[Leg]:
    """Raises `Blocked`."""
    thing = aim.object
    assert thing
    floor, base = _for_a_point(Space.of(aim.scene, thing)), thing.pose[2] - thing.shape.rest_height_m
    goal = _target(aim, floor, thing.shape, thing.pose[3] + YAWS, config, rng)
    way = _way(floor, [thing.pose[:2], *map(np.array, config.via), goal[:2]], config)
    holds = [
        hold.taken(hands, config.person.size) for hold in holds_for(action, aim) for hands in sides_for(config.hands)
    ]
    supports = base, min(goal[2] - thing.shape.rest_height_m, 1.0)
    hold, grasps = next(
        ((one, found) for one in holds if (found := find_grasps(thing.shape, one, supports))), (None, [])
    )
    if hold is None:
        raise Blocked(Got.NOWHERE, NO_HOLD)
    ahead = (way[min(10, len(way) - 1)] - way[0]) * (-1 if hold.gait.backs_up else 1)
    grasp = max(grasps, key=lambda pair: turn_xy(X[:2], pair[1].heading + thing.pose[3]) @ ahead - pair[0] / 4)[1]

    headings = _headings(way, grasp.heading + thing.pose[3], hold)
    if aim.turns:
        turning = np.linspace(0, wrap(goal[3] + grasp.heading - headings[-1]), 40)
        way, headings = (
            np.pad(way, ((0, len(turning)), (0, 0)), mode="edge"),
            np.append(headings, headings[-1] + turning),
        )
    transit = np.column_stack([way - turn_xy(grasp.stand_off, headings), headings])
    approach = _walk(floor, transit[0], config, via=[])
    waypoints = make_waypoints(
        Route(approach, transit, transit[[-1, -1]], thing.pose, goal), hold, grasp, (config.speed,) * 2
    )
    return [Leg(hold, grasp, waypoints, caption_for("turn" if action == "turn" else hold.name, thing.kind))]


def walk_as_a_point(aim: GoalRegion, config: PlannerConfig, rng: np.random.Generator) -> Waypoints:
    floor = _for_a_point(Space.of(aim.scene))
    goal = _target(aim, floor, person_shape(), np.zeros(1), config, rng)
    x, y = aim.focus.mean(axis=0) - goal[:2]
    return walk_waypoints(_walk(floor, np.append(goal[:2], np.arctan2(y, x)), config, list(config.via)), config.speed)


def _for_a_point(space: Space) -> FloorPlan:
    floor = FloorPlan(space)
    floor.free = floor.room >= RADIUS_M
    return floor


def _target(
    aim: GoalRegion, floor: FloorPlan, shape: Shape, yaws: Array, config: PlannerConfig, rng: np.random.Generator
) -> Array:
    targets = propose(Request(aim, floor.space, shape, yaws, rng.choice(aim.focus)), config.kept_clear)
    for pose in targets.poses[targets.costs.argsort()[:TARGETS_TRIED]]:
        if aim.is_met(placed(shape.points, pose), pose[3]):
            return pose
    raise Blocked(Got.ON_THE_WAY, "there is no free place for it there", aim.focus.mean(axis=0), placeless=True)


def _walk(floor: FloorPlan, end: Float[Array, "3"], config: PlannerConfig, via: list[tuple[float, float]]) -> Stances:
    """With no start, the person is already there, as in the paper."""
    if not config.start:
        return np.stack([end, end])
    way = _way(floor, [np.array(config.start[:2]), *map(np.array, via), end[:2]], config)
    headings = _headings(way, next(iter(config.start[2:]), end[2]), None)
    turning = headings[-1] + np.linspace(0, wrap(end[2] - headings[-1]), 20)
    return np.column_stack([np.pad(way, ((0, len(turning)), (0, 0)), mode="edge"), np.append(headings, turning)])


def _way(floor: FloorPlan, stops: list[Array], config: PlannerConfig) -> Float[Array, "points 2"]:
    """Points a cell apart. From a stop that is not on free floor, it goes straight to the nearest that is."""
    corners = [stops[0]]
    for stop in stops[1:]:
        found = (config.pathfinder or (lambda a, b: _shortest(floor, a, b)))(corners[-1], stop)
        if found is None:
            raise Blocked(Got.ON_THE_WAY, "there is no way there, even for a point", stop)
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
        path.append(around[(walked[tuple(around.T)] + PITCH_M * np.linalg.norm(NEIGHBOURS, axis=1)).argmin()])
    return spots[0] + PITCH_M * (np.array(path[::-1]) - cells[0])


def _headings(way: Float[Array, "points 2"], first: float, hold: Hold | None) -> Float[Array, "points"]:
    headings = [first]
    for x, y in np.diff(way, axis=0) * (-1 if hold and hold.gait.backs_up else 1):
        most = TURN_PER_M * np.hypot(x, y)
        headings.append(headings[-1] + np.clip(wrap(np.arctan2(y, x) - headings[-1]), -most, most))
    return np.array(headings)
