"""Open and close. The link, the face, the hand, how far it goes and the steps are chosen together, by what works."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import Grasp
from ...core.plan import PlannedStep
from ...core.steps import sides_for
from ...core.timeline import Timeline
from ...geometry.transforms import upright
from ...scenes.handles import HANDY_M, handles_of
from ...scenes.links import (
    farthest_towards,
    is_shut,
    is_wide_open,
    joint_of,
    links_of,
    poses_at,
    usual_opening,
    without_riders,
)
from ...scenes.scene import Instance, Scene
from ...scenes.space import Space
from ..blocked import NO_WAY, Blocked, HowFar, UnplannableError
from ..handle_grasps import handle_grasps
from ..search.corridors import floor_plan
from ..search.floorplan import PITCH_M, FloorPlan
from ..search.following import RULES, Sweep
from ..search.pacing import Stances
from ..search.person import Person
from ..search.verification import speeds_up_to, walking_collision
from ..search.walks import walk_up
from ..stroke import Stroke
from ..task import Task
from .walk import check_room_to_leave

MOST_LINKS, WAYS_TRIED = 6, 4
OPENINGS = (1.0, 0.87, 0.74)
"""The shares of the usual opening that are tried."""
AROUND_M = 1.6
LEFT_HAND_COST, WALK_COST_PER_M, SHUT_OUT_COST = 0.4, 0.4, 8.0
"""The last is for ending on the other side of a door that has been closed."""
ONWARD_COST_PER_M, BY_OPENING_M = 2.5, 0.6
NO_JOINT = "it has no door or drawer that moves; those need a joint in the scene's file, or to be a leaf in a doorway"
NO_ROOM = "there is no room to stand and follow its handle"


def plan(task: Task) -> PlannedStep:
    check_room_to_leave(task)
    failures, opens = dict[str, Blocked](), task.step.action == "open"
    things = [one for group in task.referents.objects() for one in group]
    groups = list(filter(None, (_links(task, group) for group in task.referents.objects())))
    links = list(dict.fromkeys(chain(*groups[: 1 if opens else None])))  # "close the door" may mean the fridge's
    wanted = [one for one in links if not (is_wide_open(one) if opens else is_shut(one))]
    if not links:
        failures = {things[0].name: Blocked(HowFar.NOWHERE, NO_JOINT)}
    elif not wanted:
        failures = {
            links[0].name: Blocked(HowFar.NOWHERE, f"it is already {'open' if opens else 'shut'}", needless=True)
        }
    for link in wanted[:MOST_LINKS]:
        try:
            planned = task.done(_stroke(task, link, opens).segments())
            return replace(planned, step=replace(planned.step, object=link.name))
        except Blocked as reason:
            failures[link.name] = reason
    raise UnplannableError(task.step, task.scene, failures)


def _links(task: Task, things: list[Instance]) -> list[Instance]:
    """The handiest first: at a good height, and near."""

    def cost(link: Instance) -> float:
        handle = link.pose[2] + handles_of(link)[0].position[2]
        away_m = np.linalg.norm(link.position[:2] - task.state.stance[:2]) if task.state.stance else 0.0
        return float(4 * abs(handle - HANDY_M) + WALK_COST_PER_M * away_m)

    return sorted((link for one in things for link in links_of(task.scene, one)), key=cost)


def _stroke(task: Task, link: Instance, opens: bool) -> Stroke:
    """Raises `Blocked`."""
    wanted = usual_opening(link) * np.array(OPENINGS) if opens else np.zeros(1)
    farthest = farthest_towards(task.scene, link, wanted[0])
    if farthest < wanted[-1] if opens else farthest > 0:
        stop = poses_at(link, np.array([farthest]))[0]
        raise Blocked(HowFar.HOLD_OF_IT, "something stands in its sweep", _handle_at(link, stop))
    blocked = Blocked(HowFar.NOWHERE, "")
    for value in dict.fromkeys(wanted.clip(max=farthest).tolist()):
        try:
            return _stroke_to(task, link, value)
        except Blocked as reason:
            blocked = max(blocked, reason)
    raise blocked


def _handle_at(link: Instance, pose: Float[Array, "4"]) -> Float[Array, "3"]:
    return (upright(pose) @ np.append(handles_of(link)[0].position, 1.0))[:3]


def sweep_to(scene: Scene, link: Instance, value: float, person: Person) -> Sweep:
    poses = poses_at(link, np.linspace(joint_of(link).value, value, RULES.poses))
    handles = np.array([_handle_at(link, pose)[:2] for pose in poses])
    space = Space.of(without_riders(scene, link)).cropped(
        handles.min(axis=0) - AROUND_M, handles.max(axis=0) + AROUND_M, link
    )
    return Sweep(space, link.shape, poses, person)


def grasps_on(link: Instance, hands: str | None, size: float) -> Iterator[Grasp]:
    turns = not joint_of(link).slides
    for handle, side in product(handles_of(link), sides_for(hands if hands in ("left", "right") else "one")):
        yield from handle_grasps(link.shape, handle, turns, side, size, link.pose[2] + handle.position[2])


def _stroke_to(task: Task, link: Instance, value: float) -> Stroke:
    person, inflation, start = task.config.person, task.config.inflation, task.state.stance
    if task.step.hands == "both":
        raise Blocked(HowFar.NOWHERE, "a handle is taken with one hand")
    sweep, before = sweep_to(task.scene, link, value, person), floor_plan(task.scene, person)
    sweep = replace(sweep, space=inflation.applied_to(sweep.space)) if inflation else sweep
    after = FloorPlan(
        Space.of(without_riders(task.scene, link).with_moved(link.name, upright(sweep.poses[-1]))), person
    )
    walked = before.distances(before.around(np.array([start]), 2 * PITCH_M)) if start else _from_most_floor(before)
    ending = _ending_costs(after, walked, start)
    if value:  # whoever opens something is going to the opening, and would rather not end behind the door
        opening = _handle_at(link, poses_at(link, np.zeros(1))[0])[None]
        ending += ONWARD_COST_PER_M * after.distances(after.around(opening, BY_OPENING_M)).clip(max=2.0)

    def first(stances: Stances) -> Array:
        fits = person.walking.slack(sweep.spaces[0], stances) >= 0
        return np.where(fits, WALK_COST_PER_M * walked[before.cells(stances)], np.inf)

    def last(stances: Stances) -> Array:
        return np.where(person.walking.slack(sweep.spaces[-1], stances) >= 0, ending[after.cells(stances)], np.inf)

    grasps = [
        one
        for one in grasps_on(link, task.step.hands, person.size)
        if not (inflation and inflation.forbids(one, link.pose))
    ]
    ways = [(grasp, *found) for grasp in grasps if (found := sweep.followed(grasp, first, last))]
    handle = _handle_at(link, link.pose)
    reachable = np.isfinite(walked[before.around(handle[None], 0.9)]).any()
    blocked = (
        Blocked(HowFar.HOLD_OF_IT, NO_ROOM, handle) if reachable else Blocked(HowFar.TO_THE_OBJECT, NO_WAY, handle)
    )
    for grasp, _, stances in sorted(ways, key=lambda way: way[1] + LEFT_HAND_COST * way[0].used[0])[:WAYS_TRIED]:
        with suppress(Blocked):
            paths = walk_up(before, before.free, start, stances[0], task.rng, shunned=task.in_the_way_s), stances
            for speed in speeds_up_to(task.speed):
                speeds = speed, task.speed
                stroke = Stroke.paced(link.name, joint_of(link), link.pose, value, grasp, paths, task.tempo, speeds)
                if not walking_collision(before, Timeline(tuple(stroke.segments())).root[: stroke.events.arrive + 1]):
                    return stroke
    raise blocked


def _from_most_floor(plan: FloorPlan) -> Float[Array, "x y"]:
    """In place of the distance walked, with no start: it is nothing in the largest region, and more in smaller ones."""
    areas = np.bincount(plan.regions[plan.free], minlength=1)
    return np.where(plan.free, 5 * (1 - areas[plan.regions] / max(areas.max(), 1)), np.inf)


def _ending_costs(after: FloorPlan, walked: Array, start: tuple[float, ...] | None) -> Float[Array, "x y"]:
    """Nobody ends in a corner behind the door, and by choice they stay on the side that they came from."""
    reached = np.isfinite(walked) & after.free
    areas = np.bincount(after.regions[reached], minlength=after.regions.max() + 1) * PITCH_M**2
    costs = np.where(areas >= min(1.0, areas.max()), SHUT_OUT_COST, np.inf)
    home = after.regions[after.around(np.array([start]), 4 * PITCH_M) & reached] if start else []
    own = int(max(home, key=areas.__getitem__, default=areas.argmax()))
    costs[own if np.isfinite(costs[own]) else areas.argmax()] = 0.0
    return np.where(after.free, costs[after.regions], np.inf)
