"""An order is one step with all that its user has settled. What is left open is planned."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from ..core.plan import PlannedStep
from ..core.steps import Name, Step
from ..errors import ImpossibleError, InputError
from ..geometry.transforms import placed, wrap
from ..language.grounding.mentions import candidates
from ..scenes.goals import GOAL_WITHIN_DEG, GOAL_WITHIN_M, GoalRegion
from ..scenes.scene import Scene
from ..scenes.space import Space
from .blocked import blockers_at
from .config import Goal, PlannerConfig, Point
from .planner import check_on_floor, plan_step
from .primitives import TURNING_ROOM_M, support_levels
from .search.person import LEGS
from .strolls import person_shape
from .validation import Conflict, checked, restored

MARK_ROOM_M = 0.05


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
    given: Mapping[str, Any] | None = None
    """The step as a plan stores it, with whole waypoints."""
    binding: bool = False
    """Whether those are the user's own, so that a fault in them is an error and not a reason to plan again."""
    earlier: Goal | None = None
    """What an earlier planning chose. It is kept if it still can be."""
    goal_wins: bool = False
    """Whether the relation gives way if it cannot hold at the goal."""
    optional: bool = False
    """Whether it is left out if its relation already holds."""

    def settled_by(self, planned: PlannedStep) -> "Order":
        """For planning it again: with the instances that were chosen, and bound to a file's goal and waypoints."""
        done = planned.step
        step = replace(done, object=done.object and Name(done.object), landmarks=tuple(map(Name, done.landmarks)))
        reached = self.earlier and math.dist(planned.end[:2], self.earlier.point) <= GOAL_WITHIN_M
        goal = self.goal or (self.earlier if reached else None)
        step = step if self.in_file else replace(step, action=self.step.action)
        return Order(step, goal, self.via, given=self.given if self.given and _follows(planned, self.given) else None)


def _follows(planned: PlannedStep, given: Mapping[str, Any]) -> bool:
    """Whether the person takes the given waypoints."""
    places = [row["person"]["position"] for row in given["waypoints"]]
    return np.array_equal(places, planned.waypoints.person[:, :2])


def fulfil(
    order: Order, scene: Scene, config: PlannerConfig, rng: np.random.Generator
) -> tuple[PlannedStep, list[str]]:
    """The planned step, exactly as it will be stored, and warnings. `config` gives start, person and pathfinder."""
    step, warnings = order.step, []
    if order.given:
        try:
            return checked(order.given, scene, config), []
        except Conflict as conflict:
            if order.binding:
                raise (ImpossibleError if conflict.collision else InputError)(str(conflict)) from None
            warnings.append(f"it was planned again, since {conflict.reason}")
    _check_places(order, scene)
    if order.in_file and order.goal and not _could_hold(step, scene, order.goal):
        relation = f"{step.relation} {' and '.join(map(repr, step.landmarks))}"
        if not order.goal_wins:
            raise InputError(f"`goal` conflicts with `relation`: that place is not {relation}. Leave one of them out.")
        warnings.append(f"the new `goal` is not {relation}, so the relation was dropped")
        step = replace(step, relation=None, landmarks=())

    config, planned = replace(config, via=order.via, speed=step.speed or 1.0), None
    if order.earlier and not len(config.kept_clear) and _still_fits(step, scene, order.earlier):
        with suppress(ImpossibleError):
            planned = plan_step(
                step, scene, replace(config, goal=order.earlier, quick=config.quick or bool(order.goal)), rng
            )
    if planned is None:
        planned = plan_step(step, scene, replace(config, goal=order.goal), rng)
    planned = restored(planned.to_json(), scene)
    return planned, [*warnings, *_departures(planned, scene, order.earlier or order.goal)]


def _still_fits(step: Step, scene: Scene, earlier: Goal) -> bool:
    if step.relation == "facing" and step.object:  # a turn is made where the object now is
        here = candidates(step.object, scene)[0][0].position[:2]
        return math.dist(here, earlier.point) <= 1.5 * TURNING_ROOM_M and _could_hold(step, scene, earlier)
    return _could_hold(step, scene, earlier)


def _departures(planned: PlannedStep, scene: Scene, goal: Goal | None) -> Iterator[str]:
    """How the step ends otherwise than its plan said."""
    name, end = planned.step.object, planned.end
    if goal and math.dist(end[:2], goal.point) > GOAL_WITHIN_M:
        yield "its earlier `goal` could not be kept"
    elif goal:
        if goal.yaw is not None and abs(wrap(end[-1] - goal.yaw)) > math.radians(GOAL_WITHIN_DEG):
            yield "its `goal.yaw` could not be kept"
        heights = end[2] - np.array([0, scene[name].shape.rest_height_m]) if name else np.zeros(1)
        if goal.height is not None and abs(heights - goal.height).min() > GOAL_WITHIN_M:
            yield f"it cannot rest at the height in `goal.position`, and ends at z = {heights[0]:.2f}"


def _check_places(order: Order, scene: Scene) -> None:
    if order.goal:
        check_on_floor(scene, order.goal.point, "the `goal`" if order.in_file else "the goal")
    if not order.marks:
        return
    thing = order.step.object and candidates(order.step.object, scene)[0][0]
    space = Space.of(scene, without=thing or None)
    for name, (x, y, *height) in order.marks.items():
        check_on_floor(scene, (x, y), f"`{name}`,")
        band = (round(height[0], 1) - 0.05, round(height[0], 1) + 0.05) if height else LEGS
        if space.clearance(band)[space.grid.cells(np.array([x, y]))] < MARK_ROOM_M:
            blocker = blockers_at(scene, np.array([x, y]), thing.name if thing else "")[:1]
            raise ImpossibleError(f"`{name}`, at {x:g},{y:g}, collides with {blocker[0] if blocker else 'a wall'!r}.")


def _could_hold(step: Step, scene: Scene, goal: Goal) -> bool:
    """Whether the relation would hold at the goal for any instances that the step may mean, however they got there."""
    if not step.relation:
        return True
    things = [one for group in candidates(step.object, scene) for one in group] if step.object else [None]
    choices = ([one for group in candidates(phrase, scene) for one in group] for phrase in step.landmarks)
    yaws = np.radians(np.arange(0, 360, 15)) if goal.yaw is None else [goal.yaw]
    for thing, landmarks in product(things, list(product(*choices))):
        aim, shape = GoalRegion(scene, thing, step.relation, landmarks), thing.shape if thing else person_shape()
        for level, yaw in product(support_levels(landmarks[0]) if step.relation == "on" else [0.0], yaws):
            if aim.is_met(placed(shape.points, np.array([*goal.point, level + shape.rest_height_m, yaw])), yaw):
                return True
    return False
