"""An order is one step with all that its user has settled. A skill plans what is left open."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np

from ..core.plan import PlannedStep
from ..core.steps import ACTIONS, Name, Step
from ..core.world import WorldState
from ..errors import ImpossibleError, InputError
from ..geometry.transforms import wrap
from ..language.grounding.referents import Referents
from ..scenes.goals import GOAL_WITHIN_DEG, GOAL_WITHIN_M, Goal, GoalRegion, Point
from ..scenes.handles import handles_of
from ..scenes.scene import Instance, Scene
from ..scenes.space import Space
from .blocked import Prerequisite, UnplannableError, blockers_at
from .finishing import finished
from .holding import at_loaded_pace, with_hands_full, with_hands_ready
from .laying import is_better_laid, laid_flat
from .primitives import NUDGES_M, TURNING_ROOM_M, support_levels
from .search.person import LEGS
from .sidling import is_hemmed_in, or_sidling, sidling
from .skills import climb, put_down, stand
from .skills.table import SKILLS, WHILE_SEATED
from .stroke_validation import checked_stroke
from .task import PlannerConfig, Task
from .tempo import Tempo
from .validation import Conflict, checked_step

MARK_ROOM_M, LANDING_M = 0.05, 1.1


@dataclass(frozen=True)
class Order:
    step: Step
    goal: Goal | None = None
    via: tuple[Point, ...] = ()
    label: str = ""
    """What messages call it: "Step 2", or in a plan file "steps[1]". Empty if it is the only one."""
    in_file: bool = False
    marks: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """Points of the route that must be free, by the field that gave each."""
    given: PlannedStep | None = None
    """The step with whole waypoints, from a plan file or an earlier planning."""
    binding: bool = False
    """Whether those are the user's own, so that a fault in them is an error and not a reason to plan again."""
    earlier: Goal | None = None
    """What an earlier planning chose. It is kept if it still can be."""
    goal_wins: bool = False
    """Whether the relation gives way if it cannot hold at the goal."""
    optional: bool = False
    """Whether it is one of "all", and so is left out if it is needless or impossible."""
    deferred: bool = False
    """Whether it has failed once, and was put after the others of its "all"."""
    aloft: bool = False
    """Whether what is taken will go up stairs, and so should ride high."""
    landing: Point | None = None
    """The end of the flight that has just been climbed. What may go anywhere in a room is not left there."""
    idle: bool = False
    """Whether the planner put it in for the sake of other people."""

    def raised(self, by_m: float) -> "Order":
        goal, earlier = (one and one.raised(by_m) for one in (self.goal, self.earlier))
        marks = {name: (*at[:2], *(height + by_m for height in at[2:])) for name, at in self.marks.items()}
        return replace(self, goal=goal, earlier=earlier, marks=marks, given=self.given and self.given.raised(by_m))

    def settled_by(self, planned: PlannedStep) -> "Order":
        """For planning it again: with the instances that were chosen, and bound to a file's goal and waypoints."""
        step = named(planned.step) if self.in_file else replace(named(planned.step), action=self.step.action)
        reached = self.earlier and math.dist(planned.end[:2], self.earlier.point) <= GOAL_WITHIN_M
        goal = self.goal or (self.earlier if reached else None)
        given = planned if self.given and same_route(planned, self.given) else None
        return Order(step, goal, self.via, given=given, aloft=self.aloft, landing=self.landing, idle=self.idle)


def named(step: Step) -> Step:
    """A planned step's instance names, marked so that they are not read as phrases again."""
    return replace(step, object=step.object and Name(step.object), landmarks=tuple(map(Name, step.landmarks)))


def same_route(first: PlannedStep, second: PlannedStep) -> bool:
    """Whether the person goes the same way, with the same holds."""
    one, other = first.timeline.waypoints[:, :2], second.timeline.waypoints[:, :2]
    holds = [[(h.grasp.hold.name, h.grasp.hold.hands) for h in step.timeline.handlings] for step in (first, second)]
    return holds[0] == holds[1] and one.shape == other.shape and np.allclose(one, other, rtol=0, atol=1e-4)


def plan_order(
    order: Order, referents: Referents, state: WorldState, config: PlannerConfig, rng: np.random.Generator
) -> tuple[PlannedStep, list[str]]:
    """The planned step, and warnings. Raises `InputError` or `ImpossibleError`.

    Orders and planned steps are in the world's frame. A skill has the person's floor at z = 0, as the scene does.
    """
    level_m = referents.scene.level_m
    try:
        planned, warnings = _plan_on_floor(order.raised(-level_m), referents, state, config, rng)
    except Prerequisite as first:
        first.goal = first.goal and first.goal.raised(level_m)
        first.planned, first.whole = (one and one.raised(level_m) for one in (first.planned, first.whole))
        raise
    return replace(planned.raised(level_m), idle=order.idle), warnings


def _plan_on_floor(
    order: Order, referents: Referents, state: WorldState, config: PlannerConfig, rng: np.random.Generator
) -> tuple[PlannedStep, list[str]]:
    state = with_hands_ready(referents, state) if state.held else state
    if flat := _laid_flat(order, referents, state):
        with suppress(UnplannableError):
            return _planned(order, replace(referents, scene=referents.scene.at(flat)), flat, config, rng)
    return _planned(order, referents, state, config, rng)


def _laid_flat(order: Order, referents: Referents, state: WorldState) -> WorldState | None:
    """If the step puts down a standing book, and any grasp that it gives is not the one on that."""
    if not (state.held and order.step.object and is_better_laid(referents.scene[state.held[0].entity], referents)):
        return None
    given = order.given.timeline.handlings[0].grasp if order.given else None
    return None if given and np.allclose(given.normals, state.held[0].grasp.normals, atol=0.01) else laid_flat(state)


def _planned(
    order: Order, referents: Referents, state: WorldState, config: PlannerConfig, rng: np.random.Generator
) -> tuple[PlannedStep, list[str]]:
    if flight := climb.flight_for(referents.scene, order.step, order.goal):
        referents = replace(referents, scene=flight.within(referents.scene))
        config = replace(config, skills={**config.skills, "walk": partial(climb.plan, flight=flight)})
    config = replace(config, aloft=order.aloft)
    if config.partner and order.step.partner is not None:
        referents = replace(referents, scene=config.partner.left_out_of(referents.scene))
    if order.landing and order.step.object and order.step.relation == "in":
        config = replace(config, kept_clear=np.vstack([config.kept_clear, [*order.landing, LANDING_M]]))
    if state.in_hand:
        referents, config = with_hands_full(referents, state, config)
    scene, warnings = referents.scene, []
    if order.step.action not in SKILLS:
        raise InputError(f"The person cannot {order.step.action} yet. They can {', '.join(SKILLS)}.")
    if order.step.action not in WHILE_SEATED:
        stand.first(state)
    if order.given and ACTIONS[order.step.action].stays_put:
        state = replace(state, stance=state.stance or tuple(order.given.timeline.root[0]))
    elif order.given:
        try:
            return _checked(order.given, state, scene, config), []
        except Conflict as conflict:
            if order.binding:
                raise (ImpossibleError if conflict.collision else InputError)(str(conflict)) from None
            warnings.append(f"it was planned again, since {conflict.reason}")
    if not (state.seating or flight or order.step.action == "wait") and is_hemmed_in(scene, state, config.person):
        config = sidling(config)
    _check_places(order, referents)
    if order.in_file and order.goal and not _could_hold(referents, order.goal):
        relation = f"{referents.step.relation} {' and '.join(map(repr, referents.step.landmarks))}"
        if not order.goal_wins:
            raise InputError(f"`goal` conflicts with `relation`: that place is not {relation}. Leave one of them out.")
        warnings.append(f"the new `goal` is not {relation}, so the relation was dropped")
        referents = replace(referents, asked=replace(referents.step, relation=None, landmarks=()))

    skill = config.skills.get(order.step.action) or SKILLS[order.step.action]
    if state.held and order.step.partner is None:
        skill = or_sidling(put_down.plan) if order.step.object else at_loaded_pace(skill)
    tempo = Tempo.draw(rng.spawn(1)[0]).at_speed(order.step.speed or 1.0)
    if config.inflation:
        tempo = replace(tempo, careful=True, tilt=0.0, stagger=0.0)
    task, planned = Task(referents, state, config, rng, order.goal, order.via, tempo), None
    if order.earlier and not len(config.kept_clear) and _still_fits(referents, order.earlier):
        with suppress(ImpossibleError):
            quick = config.quick or bool(order.goal)
            planned = skill(replace(task, goal=order.earlier, config=replace(config, quick=quick)))
    planned = finished(planned or skill(task), state, scene)
    return planned, [*warnings, *(climb.notes(flight) if flight else _departures(planned, scene, order))]


def _checked(given: PlannedStep, state: WorldState, scene: Scene, config: PlannerConfig) -> PlannedStep:
    """A plan does not say whether it sidles, so it may. Raises `Conflict`."""
    check = checked_stroke if given.timeline.jointed else checked_step
    try:
        return check(given, state, scene, config.person)
    except Conflict as conflict:
        if not conflict.collision or config.person.sidles:
            raise
        return check(given, state, scene, sidling(config).person)


def _still_fits(referents: Referents, earlier: Goal) -> bool:
    if referents.step.relation == "facing" and referents.step.object:  # a turn is made where the object now is
        here = referents.objects()[0][0].position[:2]
        return math.dist(here, earlier.point) <= 1.5 * TURNING_ROOM_M and _could_hold(referents, earlier)
    return _could_hold(referents, earlier)


def _departures(planned: PlannedStep, scene: Scene, order: Order) -> Iterator[str]:
    """How the step ends otherwise than its plan said."""
    name, end, goal = planned.step.object, planned.end, order.earlier or order.goal
    if name and planned.timeline.jointed and not any(one.proud_m for one in handles_of(scene[name])):
        yield f"{name!r} has no handle, so the hand lies where one would be"
    if goal and math.dist(end[:2], goal.point) > GOAL_WITHIN_M:
        yield "its earlier `goal` could not be kept" if order.in_file else "it does not fit just where it was before"
    elif goal:
        if name and order.goal and (off_m := math.dist(end[:2], order.goal.point)) > NUDGES_M[0] - 0.005:
            yield f"{name!r} ends {100 * off_m:.0f} cm from its goal, since there is no room to leave it just there"
        if order.in_file and goal.yaw is not None and abs(wrap(end[-1] - goal.yaw)) > math.radians(GOAL_WITHIN_DEG):
            yield "its `goal.yaw` could not be kept"
        heights = end[2] - np.array([0, scene[name].shape.rest_height_m]) if name else np.zeros(1)
        if goal.height is not None and abs(heights - goal.height).min() > GOAL_WITHIN_M:
            yield f"it cannot rest at the height in `goal.position`, and ends at z = {heights[0]:.2f}"


def _check_places(order: Order, referents: Referents) -> None:
    scene = referents.scene
    if order.goal:
        _check_on_floor(scene, order.goal.point, "the `goal`" if order.in_file else "the goal")
    if not order.marks:
        return
    thing = referents.objects()[0][0] if order.step.object else None
    space = Space.of(scene, without=thing)
    for name, (x, y, *height) in order.marks.items():
        _check_on_floor(scene, (x, y), f"`{name}`,")
        band = (round(height[0], 1) - 0.05, round(height[0], 1) + 0.05) if height else LEGS
        if space.clearance(band)[space.grid.cells(np.array([x, y]))] < MARK_ROOM_M:
            blocker = blockers_at(scene, np.array([x, y]), thing.name if thing else "")[:1]
            raise ImpossibleError(f"`{name}`, at {x:g},{y:g}, collides with {blocker[0] if blocker else 'a wall'!r}.")


def _check_on_floor(scene: Scene, point: Point, what: str) -> None:
    space = Space.of(scene)
    if not space.floor[space.grid.cells(np.array(point))]:
        hint = "Read coordinates off `chois-scene scene SCENE --export map.png`."
        raise InputError(f"There is no floor under {what} {point[0]:g},{point[1]:g}. {hint}")


def _could_hold(referents: Referents, goal: Goal) -> bool:
    """Whether the relation would hold at the goal for any instances that the step may mean, however they got there."""
    relation = referents.step.relation
    if not relation:
        return True
    things: list[Instance | None] = [one for group in referents.objects() for one in group]
    choices = ([one for group in groups for one in group] for groups in referents.landmarks())
    yaws = np.radians(np.arange(0, 360, 15)) if goal.yaw is None else [goal.yaw]
    for thing, landmarks in product(things or [None], list(product(*choices))):
        region = GoalRegion(referents.scene, thing, relation, landmarks)
        for level, yaw in product(support_levels(landmarks[0]) if relation == "on" else [0.0], yaws):
            if region.contains(np.array([*goal.point, level + thing.shape.rest_height_m if thing else level, yaw])):
                return True
    return False
