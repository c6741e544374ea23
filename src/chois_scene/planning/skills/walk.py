"""Walk. As an action, the person is a column that the primitives place as they would an object."""

from dataclasses import replace
from itertools import product

import numpy as np

from ...body.collision import standing_column
from ...core.constraints import RootPath
from ...core.grasps import WALK
from ...core.plan import PlannedStep
from ...core.timeline import Segment, Timeline
from ...geometry.terrain import FLAT, Terrain
from ...geometry.transforms import Z
from ...scenes.goals import GoalRegion
from ...scenes.rooms import FROM_DOORWAY_M, from_doorways, heading_into
from ...scenes.space import terrain_along
from ..blocked import NO_ROOM, NO_WAY, Blocked, HowFar, UnplannableError
from ..goal_choice import regions_for
from ..primitives import TargetQuery, propose
from ..search.corridors import floor_plan
from ..search.floorplan import FloorPlan
from ..search.pacing import Stances, pace
from ..search.verification import speeds_up_to, stumble, walking_collision
from ..search.walks import walk_up
from ..search.workspace import Workspace, workspace_for
from ..task import Task

TARGETS_TRIED = 5
SHORTEST_WAYPOINTS = 5
TURNED_ASIDE = np.radians([0, 30, -30, 60, -60, 90, -90, 135, -135, 180])
"""From the landmark, where there is no room to face it with what is held."""


def segment(waypoints: Stances) -> Segment:
    return Segment("walk", (RootPath.through(waypoints),))


def ending_at_rest(path: Stances, speed: float = 1.0, terrain: Terrain = FLAT) -> Segment:
    """A walk that is a whole step. It ends standing, and lasts no less than one of the model's windows."""
    waypoints = pace(path, replace(WALK, terrain=terrain), speed)
    return segment(np.pad(waypoints, ((0, max(1, SHORTEST_WAYPOINTS - len(waypoints))), (0, 0)), mode="edge"))


def check_room_to_leave(task: Task) -> None:
    stance = task.state.stance
    if stance and stance[2:] and walking_collision(floor_plan(task.scene, task.config.person), np.array([stance])):
        raise UnplannableError(task.step, task.scene, {"": Blocked(HowFar.TO_THE_OBJECT, NO_WAY, np.array(stance))})


def plan(task: Task) -> PlannedStep:
    check_room_to_leave(task)
    stance = task.state.stance
    try:
        regions, failures = regions_for(task, None, np.tile([*stance[:2], 0.0], (2, 1)) if stance else None), []
    except Blocked as reason:
        regions, failures = [], [reason]
    for thorough, region in product([False] if task.config.quick else [False, True], regions):
        try:
            return task.done([_into(task, workspace_for(task, [region], thorough)[0], region)], region)
        except Blocked as reason:
            failures.append(reason)
    raise UnplannableError(task.step, task.scene, {"": max(failures)})


def _into(task: Task, workspace: Workspace, region: GoalRegion) -> Segment:
    """A walk that ends facing the landmark, or into its room. Raises `Blocked`."""
    shape, focus, plan = standing_column(task.config.person.height_m), region.focus, workspace.plan
    query = TargetQuery(region, workspace.space, shape, np.zeros(1), task.rng.choice(focus))
    targets = propose(query, task.config.kept_clear)
    on_the_floor = targets.poses[:, 2] < shape.rest_height_m + 0.05
    targets = targets[workspace.walkable[plan.cells(targets.poses)] & on_the_floor]
    costs = targets.costs + 20 * (0.4 - plan.room[plan.cells(targets.poses)]).clip(0) + task.in_the_way_s(targets.poses)
    if region.room:  # nobody walks farther into a room than it takes to be well inside
        costs += 1.5 * from_doorways(region.room, targets.poses).clip(0, FROM_DOORWAY_M)
    blocked = Blocked(HowFar.NOWHERE, "there is no room to stand there", focus.mean(axis=0))
    for _ in range(TARGETS_TRIED):
        if not np.isfinite(costs).any():
            break
        goal = targets.poses[costs.argmin()]
        costs[np.linalg.norm(targets.poses - goal, axis=1) < 0.3] = np.inf
        if region.contains(goal):
            try:
                stances = np.append(goal[:2], _last_heading(task, region, goal)) + np.outer(TURNED_ASIDE, Z)
                fits = task.config.person.walking.slack(workspace.space, stances) >= 0
                return _to(task, workspace, region, stances[fits.argmax() if task.state.held else 0])
            except Blocked as reason:
                blocked = blocked if reason.reason == NO_ROOM else max(blocked, reason)  # nothing is to be held here
    raise blocked


def _last_heading(task: Task, region: GoalRegion, goal: np.ndarray) -> float:
    start = task.via[-1] if task.via else task.state.stance
    if region.yaw is not None:
        return region.yaw
    if region.room:
        return heading_into(region.room, goal)
    if region.landmarks:
        points = region.landmarks[0].points[:, :2]
        nearest = np.linalg.norm(points - goal[:2], axis=1).argsort()[: 1 + len(points) // 10]
        x, y = points[nearest].mean(axis=0) - goal[:2]
    else:
        x, y = goal[:2] - start[:2] if start else task.rng.normal(size=2)
    return float(np.arctan2(y, x))


def _to(task: Task, workspace: Workspace, region: GoalRegion, stance: np.ndarray) -> Segment:
    start, shunned = task.state.stance, task.in_the_way_s
    path = walk_up(workspace.plan, workspace.walkable, start, stance, task.rng, task.via, region.room, shunned)
    return along(task, workspace.plan, path)


def along(task: Task, plan: FloorPlan, path: Stances) -> Segment:
    """At the greatest speed at which nothing is touched. Raises `Blocked` if there is none."""
    terrain = terrain_along(task.scene, path)
    for speed in speeds_up_to(task.speed):
        walk = ending_at_rest(path, speed, terrain)
        root = Timeline((walk,)).root
        collision = walking_collision(plan, root) or stumble(root, terrain, plan.person)
        if collision is None:
            return walk
    assert collision
    raise Blocked(HowFar.THERE, "the only way there is too tight", collision.position)
