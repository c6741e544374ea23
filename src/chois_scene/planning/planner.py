"""Plans one step. Instance, hold, side of approach and goal are chosen together, from those that work."""

from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise, product

import numpy as np

from ..core.plan import Leg, PlannedStep
from ..core.steps import Step
from ..errors import ImpossibleError, InputError
from ..geometry.shape import thin
from ..paper.baseline import handle_as_a_point, walk_as_a_point
from ..scenes.goals import GoalRegion
from ..scenes.scene import Instance, Scene
from ..scenes.space import Space
from .blocked import Blocked, Got, UnplannableError
from .choices import aims_for, objects_for
from .config import PlannerConfig, Point
from .handling import in_one_hold, in_two_holds
from .search.corridors import Place, corridor, floor_plan
from .search.verification import walker_touch
from .search.workspace import Setting, Surroundings
from .strolls import stroll
from .walks import NO_ROOM, NO_WAY, WALK_UP_M

SHORT_DETOUR_M, LONG_DETOUR_M = 1.6, 7.0
"""How much longer than the shortest a way may be, in a quick search and in a thorough one."""
MOST_TRIED = 8, 3, 2
"""How many instances are tried quickly, thoroughly, and in two holds. Those that nobody can get at do not count."""


def plan_step(step: Step, scene: Scene, config: PlannerConfig, rng: np.random.Generator) -> PlannedStep:
    """Raises `InputError` if the step names what the scene lacks, and `ImpossibleError` if it cannot be done."""
    check_supported(step)
    config = replace(config, hands=step.hands)
    if config.as_a_point and (step.object or config.start):  # a walk from nowhere needs a start to be chosen
        return _plan_as_a_point(step, scene, config, rng)
    if config.start and config.start[2:] and walker_touch(floor_plan(scene, config.person), np.array([config.start])):
        raise UnplannableError(step, scene, {"": Blocked(Got.TO_THE_OBJECT, NO_WAY, np.array(config.start))})
    if step.object is None:
        return _plan_walk(step, scene, config, rng)
    candidates = [_Candidate(step, scene, instance, config, rng) for instance in objects_for(step, scene, config.goal)]
    hopeful = candidates
    efforts = [_Candidate.quickly, *[_Candidate.thoroughly] * (not config.quick)]
    efforts += [_Candidate.in_two_holds] * (not config.quick or config.inflation is not None)
    for effort, most in zip(efforts, MOST_TRIED):
        for candidate in hopeful:
            try:
                return _planned(step, config, *effort(candidate))
            except Blocked as reason:
                candidate.blocked = max(candidate.blocked, reason) if candidate.blocked.reason else reason
            most -= candidate.blocked.got > Got.TO_THE_OBJECT
            if not most:
                break
        hopeful = sorted((one for one in hopeful if one.aims), key=lambda one: -one.blocked.got)
    raise UnplannableError(step, scene, {one.instance.name: one.blocked for one in candidates if one.blocked.reason})


class _Candidate:
    """One instance that the step may mean, tried with more and more effort. Each way of trying raises `Blocked`."""

    def __init__(
        self, step: Step, scene: Scene, instance: Instance, config: PlannerConfig, rng: np.random.Generator
    ) -> None:
        self.instance, self.blocked, self.aims = instance, Blocked(Got.NOWHERE, ""), list[GoalRegion]()
        self._step, self._scene, self._wishes, self._rng = step, scene, config, rng

    def quickly(self) -> tuple[GoalRegion, list[Leg]]:
        """To the nearest landmark, near the shortest way."""
        self.aims = aims_for(self._step, self._scene, self.instance, self._wishes.goal, self.instance.bounds)
        return in_one_hold(self._step.action, *self._setting(self.aims[:1], thorough=False), self._rng)

    def thoroughly(self) -> tuple[GoalRegion, list[Leg]]:
        """To any landmark, with long detours and awkward grasps."""
        return in_one_hold(self._step.action, *self._wide_setting, self._rng)

    def in_two_holds(self) -> tuple[GoalRegion, list[Leg]]:
        if self.blocked.placeless and len(self.aims) == 1:
            raise self.blocked
        return in_two_holds(self._step.action, *self._wide_setting, self._rng)

    @cached_property
    def _wide_setting(self) -> tuple[Setting, list[GoalRegion]]:
        return self._setting(self.aims, thorough=not self._wishes.quick)

    def _setting(self, aims: list[GoalRegion], thorough: bool) -> tuple[Setting, list[GoalRegion]]:
        around, aims = _surroundings(self._scene, self.instance, aims, self._wishes, thorough)
        return Setting(around, self.instance.shape, self.instance.pose, self._wishes, thorough), aims


def check_supported(step: Step) -> None:
    if step.relation == "on" and step.action in ("push", "pull"):
        raise ImpossibleError(f"Nothing can be {step.action}ed up onto the {step.landmarks[0]}. Say 'carry' or 'put'.")
    if step.action == "walk" and step.relation in ("on", "facing"):
        raise ImpossibleError(f"A walk ends on the floor, by its landmark. Say 'walk to the {step.landmarks[0]}'.")


def check_start(scene: Scene, config: PlannerConfig) -> None:
    plan, start = floor_plan(scene, config.person), config.start
    if start and not plan.free[plan.cells(np.array(start))]:
        free = plan.centres(plan.room > 0.35)
        nearest = free[np.linalg.norm(free - start[:2], axis=1).argsort()[:1]]
        hint = "".join(f" The nearest open floor is at {x:.2f},{y:.2f}." for x, y in nearest)
        raise InputError(f"A person cannot stand at the start {start[0]:g},{start[1]:g}.{hint}")


def check_on_floor(scene: Scene, point: Point, what: str) -> None:
    space = Space.of(scene)
    if not space.floor[space.grid.cells(np.array(point))]:
        hint = "Read coordinates off `chois-scene scene SCENE --export map.png`."
        raise InputError(f"There is no floor under {what} {point[0]:g},{point[1]:g}. {hint}")


def _surroundings(
    scene: Scene, instance: Instance | None, aims: list[GoalRegion], config: PlannerConfig, thorough: bool
) -> tuple[Surroundings, list[GoalRegion]]:
    """The part of the scene to search, and those of the aims that can be walked to. Raises `Blocked` if none can."""
    detour_m = LONG_DETOUR_M if thorough else SHORT_DETOUR_M
    plan, beside = floor_plan(scene, config.person), partial(Place.beside, scene, person=config.person)
    start = beside(np.array([config.start[:2]]), within_m=0.1) if config.start else None
    source = beside(thin(instance.points[:, :2], 0.05)) if instance else start
    if instance and source and not np.isfinite(source.walk_m.min()):
        raise Blocked(Got.TO_THE_OBJECT, NO_ROOM, instance.position)
    via, ways, failures = [beside(np.array([point])) for point in config.via], [], []
    for aim in aims:
        stops = [*([source] if source else []), *via, beside(aim.focus, next(iter(aim.landmarks), None))]
        try:
            stretches = pairwise(stops if len(stops) > 1 else stops * 2)
            cells = [corridor(plan, *stretch, detour_m, config.pathfinder) for stretch in stretches]
            ways.append((aim, stops[0], np.logical_or.reduce(cells)))
        except Blocked as reason:
            failures.append(reason)
    if not ways:
        raise failures[0]
    first = ways[0][1]
    walk = corridor(plan, start, first, detour_m, config.pathfinder) if start else first.walk_m <= WALK_UP_M
    way = np.any([cells for _, _, cells in ways], axis=0)
    return Surroundings.of(scene, instance, config, walk, way), [aim for aim, _, _ in ways]


def _plan_walk(step: Step, scene: Scene, config: PlannerConfig, rng: np.random.Generator) -> PlannedStep:
    here = np.tile([*config.start[:2], 0.0], (2, 1)) if config.start else None
    try:
        aims, failures = aims_for(step, scene, None, config.goal, here), []
    except Blocked as reason:
        aims, failures = [], [reason]
    for thorough, aim in product((False, True)[: 2 - config.quick], aims):
        try:
            around = _surroundings(scene, None, [aim], config, thorough)[0]
            return replace(_planned(step, config, aim, []), walk=stroll(around, aim, config, rng))
        except Blocked as reason:
            failures.append(reason)
    raise UnplannableError(step, scene, {"": max(failures)})


def _plan_as_a_point(step: Step, scene: Scene, config: PlannerConfig, rng: np.random.Generator) -> PlannedStep:
    failures = dict[str, Blocked]()
    for instance in objects_for(step, scene, config.goal)[: MOST_TRIED[0]] if step.object else [None]:
        try:
            aim = aims_for(step, scene, instance, config.goal, instance.bounds if instance else None)[0]
            if instance:
                return _planned(step, config, aim, handle_as_a_point(step.action, aim, config, rng))
            return replace(_planned(step, config, aim, []), walk=walk_as_a_point(aim, config, rng))
        except Blocked as reason:
            failures[instance.name if instance else ""] = reason
    raise UnplannableError(step, scene, failures)


def _planned(step: Step, config: PlannerConfig, aim: GoalRegion, legs: list[Leg]) -> PlannedStep:
    """With instance names, and `move` resolved to the hold that goes farthest."""
    action = max(legs, key=lambda leg: leg.waypoints.travel_m).hold.name if step.action == "move" else step.action
    names = aim.object.name if aim.object else None, aim.relation, tuple(one.name for one in aim.landmarks)
    return PlannedStep(Step(action, *names, config.speed, step.hands), tuple(legs), fronts=aim.fronts, via=config.via)
