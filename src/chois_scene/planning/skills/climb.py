"""Climb: a walk whose goal is on another floor, by stairs, a step or a ramp. It ends just beyond the flight."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ...core.off_hand import OffHandPath
from ...core.plan import PlannedStep
from ...core.steps import Step
from ...core.timeline import Segment
from ...geometry.transforms import transform, upright, wrap
from ...scenes.flights import SAME_LEVEL_M, Flight, flights_to, levels_of
from ...scenes.goals import Goal
from ...scenes.obstacles import Obstacles
from ...scenes.scene import Scene
from ...scenes.space import Space
from ..blocked import Blocked, HowFar, Prerequisite, UnplannableError
from ..finishing import finished
from ..search.floorplan import FloorPlan
from ..search.pacing import Stances
from ..search.walks import walk_up
from ..task import Task
from . import walk

LANDING_WITHIN_M = 1.0
"""A goal this near to a flight's end is that flight's."""
AT_ITS_FOOT_M, STANCES_TRIED = 0.9, 4
HEADINGS = np.radians(np.arange(0, 360, 15))
CLEAR_OF_STEPS_M = 0.33


def flight_for(scene: Scene, step: Step, goal: Goal | None) -> Flight | None:
    """The one that a step climbs, if it is a walk to just beyond one."""
    if step.action != "walk" or step.relation or not goal or not goal.height:
        return None
    level = min(levels_of(scene), key=lambda level: abs(level - (goal.height or 0.0)))
    flights = flights_to(scene, level) if level and abs(level - goal.height) < 2 * SAME_LEVEL_M else ()
    gaps = {one: float(np.linalg.norm(one.ends[1] - goal.point)) for one in flights}
    return min((one for one in flights if gaps[one] < LANDING_WITHIN_M), key=gaps.__getitem__, default=None)


def plan(task: Task, flight: Flight) -> PlannedStep:
    """The task's scene has the flight for its terrain."""
    space, inflation, start = Space.of(task.scene), task.config.inflation, task.state.stance
    floor = FloorPlan(inflation.applied_to(space) if inflation else space, task.config.person)
    level = np.abs(task.scene.terrain.floor(floor.centres(np.ones_like(floor.free)))).reshape(floor.free.shape) < 0.04
    walkable = floor.reachable_from(flight.ends[0])
    cut_off = start and not (walkable & level)[floor.cells(np.array(start))]  # by a door, a sill or the flight itself
    if start and cut_off and np.linalg.norm(flight.ends[0] - start[:2]) > AT_ITS_FOOT_M:
        raise Prerequisite(Step("walk", None, None, ()), goal=_foot_of(task, flight, floor, walkable & level))
    if not start:
        walked = floor.distances(floor.around(flight.ends[:1], 0.1), level)
        costs = np.abs(walked - 1.5) + 4 * (0.5 - floor.room).clip(0)
        start = tuple(floor.centres(costs == costs.min())[0])
    blocked = Blocked(HowFar.NOWHERE, "there is no room to stand at the other end of the stairs", flight.ends[1])
    for stance in _landings(task, flight, floor, walkable):
        try:
            segment = walk.along(task, floor, walk_up(floor, walkable, start, stance, task.rng, task.via))
            return _with_load_clear(task, segment)
        except Blocked as reason:
            if reason.how_far < HowFar.THERE:
                reason = Blocked(HowFar.ON_THE_WAY, "the way by the stairs is too narrow", flight.ends.mean(axis=0))
            blocked = max(blocked, reason)
    raise UnplannableError(task.step, task.scene, {task.state.held[0].entity if task.state.held else "": blocked})


def notes(flight: Flight) -> list[str]:
    return [f"the person goes {abs(flight.rise_m):.2f} m {'up' if flight.rise_m > 0 else 'down'} to another floor"]


def _foot_of(task: Task, flight: Flight, floor: FloorPlan, level: np.ndarray) -> Goal:
    places = floor.centres(level & floor.around(flight.ends[:1], 0.8 * AT_ITS_FOOT_M))
    if not len(places):
        reason = Blocked(HowFar.NOWHERE, "there is no room to stand before the stairs", flight.ends[0])
        raise UnplannableError(task.step, task.scene, {"": reason})
    room = Space.of(replace(task.scene, terrain=flight.scene.terrain))
    room_m = np.minimum(floor.room[floor.cells(places)], room.clearance(floor.person.bands[0])[room.grid.cells(places)])
    x, y = places[(room_m.clip(max=0.6) - 0.1 * np.linalg.norm(places - flight.ends[0], axis=1)).argmax()].tolist()
    return Goal((x, y), yaw=flight.heading(0))


def _landings(task: Task, flight: Flight, floor: FloorPlan, walkable: np.ndarray) -> Stances:
    """Stances on the other floor from which the next step can start, best first and well apart."""
    assert task.goal
    beyond = task.scene.on_level(task.scene.level_m + flight.rise_m)
    beyond = reduce(Scene.carrying, task.state.in_hand, beyond)
    places = floor.centres(walkable & floor.around(flight.ends[1:], 0.9 * LANDING_WITHIN_M))
    ring = places[:, None] + CLEAR_OF_STEPS_M * np.column_stack([np.cos(HEADINGS), np.sin(HEADINGS)])
    places = places[np.abs(task.scene.terrain.floor(ring) - flight.rise_m).max(axis=1) < task.scene.step_over_m]
    stances = np.column_stack([np.repeat(places, len(HEADINGS), axis=0), np.tile(HEADINGS, len(places))])
    room_m = np.minimum(*(floor.person.walking.slack(one, stances) for one in (floor.space, Space.of(beyond))))
    turns = np.abs(wrap(stances[:, 2] - (flight.heading(1) if task.goal.yaw is None else task.goal.yaw)))
    costs = np.linalg.norm(stances[:, :2] - task.goal.point, axis=1) + 0.4 * turns + 6 * (0.12 - room_m).clip(0)
    stances, chosen = stances[room_m > 0][np.argsort(costs[room_m > 0])], list[np.ndarray]()
    while len(stances) and len(chosen) < STANCES_TRIED:
        chosen.append(stances[0])
        stances = stances[
            (np.linalg.norm(stances[:, :2] - stances[0, :2], axis=1) > 0.3)
            | (np.abs(wrap(stances[:, 2] - stances[0, 2])) > 1)
        ]
    return np.reshape(chosen, (-1, 3))


def _with_load_clear(task: Task, segment: Segment) -> PlannedStep:
    """The map takes the flight for level, so what is carried is tested against the scene itself."""
    planned = task.done([segment])
    timeline = finished(planned, task.state, task.scene).timeline
    loads = [(entity, timeline.tracks[name][::2]) for name, entity in timeline.entities.items()]
    loads += [(path.held.entity, upright(path.poses[::2]))] if (path := OffHandPath.of(timeline)) else []
    for entity, track in loads:
        if (crossed := Obstacles(task.scene).crossed(transform(track, 1.04 * entity.shape.probes))).any():
            raise Blocked(
                HowFar.THERE, "it would strike the stairs, or what is over them", track[crossed.argmax(), :3, 3]
            )
    return planned
