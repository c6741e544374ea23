"""Plans one step. Instance, hold, side of approach and goal are chosen together, from those that work."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..errors import ImpossibleError, InputError
from ..motion.plan import Leg, PlannedStep
from ..motion.shape import thin
from ..motion.steps import Step
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Instance, Scene
from .aims import Aim
from .blocked import Blocked, Got, UnplannableError
from .choices import aims_for, objects_for
from .corridors import Place, corridor, floor_plan
from .handling import in_one_hold, in_two_holds
from .pathfinders import Pathfinder
from .routing import NO_PLACE
from .setting import Setting, Surroundings
from .strolls import stroll
from .walks import NO_ROOM, WALK_UP_M

MOST_OBJECTS, MOST_REGRASPED = 8, 2
SHORT_DETOUR_M, LONG_DETOUR_M = 1.6, 7.0
"""The nearest landmark is tried first, near the shortest way; then all of them, with more room."""


@dataclass(frozen=True)
class Wishes:
    """What the user settles besides the words."""

    start: tuple[float, ...] | None = None
    """x, y, and perhaps a heading in radians."""
    goal: tuple[float, float] | None = None
    pathfinder: Pathfinder | None = None


def plan_step(step: Step, scene: Scene, wishes: Wishes, rng: np.random.Generator) -> PlannedStep:
    """Raises `InputError` if the step names what the scene lacks, and `ImpossibleError` if it cannot be done."""
    check_supported(step)
    _check_start(scene, wishes.start)
    if step.object is None:
        return _plan_walk(step, scene, wishes, rng)
    failures: dict[str, Blocked] = {}
    searched: list[tuple[str, Setting, list[Aim]]] = []
    for instance in objects_for(step, scene, wishes.goal):
        blocked = Blocked(Got.NOWHERE, "")
        try:
            aims = aims_for(step, scene, instance, wishes.goal, instance.bounds)
            for around, open_aims, thorough in _surroundings(scene, instance, aims, wishes):
                setting = Setting(around, instance.shape, np.append(instance.position, 0.0), wishes.start, thorough)
                try:
                    return _planned(step, *in_one_hold(step.action, setting, open_aims, rng))
                except Blocked as reason:
                    blocked = max(reason, blocked)
            if blocked.reason != NO_PLACE:
                searched.append((instance.name, setting, open_aims))
        except Blocked as reason:
            blocked = max(reason, blocked)
        failures[instance.name] = blocked
        if sum(failure.got > Got.TO_THE_OBJECT for failure in failures.values()) == MOST_OBJECTS:
            break
    for _, setting, aims in sorted(searched, key=lambda tried: -failures[tried[0]].got)[:MOST_REGRASPED]:
        with suppress(Blocked):
            return _planned(step, *in_two_holds(step.action, setting, aims, rng))
    raise UnplannableError(step, scene, failures)


def check_supported(step: Step) -> None:
    if step.relation == "on" and step.action in ("push", "pull"):
        raise ImpossibleError(f"Nothing can be {step.action}ed up onto the {step.landmarks[0]}. Say 'carry' or 'put'.")
    if step.action == "walk" and step.relation in ("on", "facing"):
        raise ImpossibleError(f"A walk ends on the floor, by its landmark. Say 'walk to the {step.landmarks[0]}'.")


def _check_start(scene: Scene, start: tuple[float, ...] | None) -> None:
    plan = floor_plan(scene)
    if start and not plan.free[plan.cells(np.array(start))]:
        free = plan.centres(plan.room > 0.35)
        nearest = free[np.linalg.norm(free - start[:2], axis=1).argsort()[:1]]
        hint = "".join(f" The nearest open floor is at {x:.2f},{y:.2f}." for x, y in nearest)
        raise InputError(f"A person cannot stand at the start {start[0]:g},{start[1]:g}.{hint}")


def _surroundings(
    scene: Scene, instance: Instance | None, aims: list[Aim], wishes: Wishes
) -> Iterator[tuple[Surroundings, list[Aim], bool]]:
    """Ever larger parts of the scene, each with the aims that can be walked to and whether it is the last."""
    start = Place.beside(scene, np.array([wishes.start[:2]]), within_m=0.1) if wishes.start else None
    source = Place.beside(scene, thin(instance.points * [1, 1, 0], 0.05)[:, :2]) if instance else start
    if instance and source and not np.isfinite(source.walk_m.min()):
        raise Blocked(Got.TO_THE_OBJECT, NO_ROOM, instance.position)
    obstacles, ends, blocked = Obstacles(scene, without=instance), {}, None
    for detour_m, wanted in ((SHORT_DETOUR_M, aims[:1]), (LONG_DETOUR_M, aims)):
        ways = {}
        for number, aim in enumerate(wanted):
            if number not in ends:
                ends[number] = Place.beside(scene, aim.focus, next(iter(aim.landmarks), None))
            try:
                ways[number] = corridor(scene, source or ends[number], ends[number], detour_m, wishes.pathfinder)
            except Blocked as reason:
                blocked = blocked or reason
        if ways:
            walk = (source or ends[min(ways)]).walk_m <= WALK_UP_M if start is None else np.zeros_like(ways[min(ways)])
            if instance and source and start:
                walk = corridor(scene, start, source, detour_m, wishes.pathfinder)
            around = Surroundings.of(scene, instance, obstacles, walk, np.any(list(ways.values()), axis=0))
            yield around, [aims[number] for number in ways], detour_m == LONG_DETOUR_M
    if blocked and not ways:
        raise blocked


def _plan_walk(step: Step, scene: Scene, wishes: Wishes, rng: np.random.Generator) -> PlannedStep:
    here = np.tile([*wishes.start[:2], 0.0], (2, 1)) if wishes.start else None
    blocked = Blocked(Got.NOWHERE, "")
    try:
        for around, aims, _ in _surroundings(scene, None, aims_for(step, scene, None, wishes.goal, here), wishes):
            for aim in aims:
                try:
                    return replace(_planned(step, aim, []), walk=stroll(around, aim, wishes.start, rng))
                except Blocked as reason:
                    blocked = max(reason, blocked)
    except Blocked as reason:
        blocked = reason
    raise UnplannableError(step, scene, {"": blocked})


def _planned(step: Step, aim: Aim, legs: list[Leg]) -> PlannedStep:
    """With instance names, and `move` resolved to the hold that goes farthest."""
    action = max(legs, key=lambda leg: leg.waypoints.travel_m).hold.name if step.action == "move" else step.action
    named = Step(
        action, aim.object.name if aim.object else None, aim.relation, tuple(one.name for one in aim.landmarks)
    )
    return PlannedStep(named, tuple(legs), fronts=aim.fronts)
