"""An order that involves another floor is done in legs: go to the object, take it, climb, and finish there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core.steps import Step
from ..core.world import WorldState
from ..errors import ImpossibleError, InputError
from ..language.grounding.matching import matches
from ..language.grounding.mentions import Mention, candidates
from ..language.grounding.referents import Referents, check_supported, ground_step, one_for_each
from ..language.grounding.storeys import ANY_PLACE, level_meant, storey_at, without_storey
from ..language.phrases import Common, describe
from ..scenes.flights import SAME_LEVEL_M, flights_to, levels_of
from ..scenes.goals import Goal
from ..scenes.scene import Scene
from .orders import Order
from .skills.climb import flight_for


def spans_floors(step: Step, scene: Scene) -> bool:
    """Whether it may, since the scene has several or the step speaks of another."""
    return len(levels_of(scene)) > 1 or any(without_storey(one)[1] for one in (step.object or "", *step.landmarks))


def grounded_on_any_floor(step: Step, scene: Scene) -> Step:
    """Where there are several, each phrase must only fit something: the step is grounded when its turn comes."""
    if not spans_floors(step, scene):
        return ground_step(step, scene)
    check_supported(step)
    for phrase in (without_storey(one)[0] for one in (step.object, *step.landmarks) if one):
        if phrase is not ANY_PLACE:
            phrase = describe(phrase).noun if describe(phrase).picks else phrase
            level = level_meant(phrase, scene, (), 0.0)
            candidates(phrase, scene.on_level(scene.level_m + level))
    return step


def in_legs(order: Order, scene: Scene, state: WorldState, earlier: Sequence[Mention]) -> list[Order] | None:
    """The orders that take its place, or None if it can be planned as it is. Raises as `advance` does."""
    step = order.step
    if order.given or not spans_floors(step, scene):
        return None
    thing = step.object and without_storey(step.object)[0]
    held = thing and matches(describe(thing).noun, [scene[one] for one in state.in_hand])
    source = level_meant(step.object, scene, earlier, 0.0) if step.object and not held else 0.0
    target = _target(order, scene, earlier, source)
    source, target = (level if _is_apart(scene, level) else 0.0 for level in (source, target))
    if step.action == "start" and target:
        raise InputError(f"To start on another floor, give --storey {storey_at(scene, target)}.")
    landmarks = [without_storey(one)[0] for one in step.landmarks]
    if source == target:
        step = replace(step, object=thing, landmarks=tuple(landmarks))
    if source:  # "upstairs" will be said from there
        return [*_climbs(order, scene, state, source), replace(order, step=replace(step, object=thing))]
    if not target:
        grounded = ground_step(step, scene)
        return None if grounded == order.step else [replace(order, step=grounded)]
    if step.action in ("push", "pull"):
        raise ImpossibleError(f"Nothing can be {step.action}ed up or down a step. Say 'carry'.")
    if each := one_for_each(replace(step, object=thing), scene):
        return [replace(order, step=one) for one in each]
    taking = [Order(Step("take", thing, None, (), step.speed, step.hands), label=order.label, aloft=target > 0)]
    legs = [*(taking if thing and not held else []), *_climbs(order, scene, state, target, thing)]
    if step.action == "walk" and landmarks[:1] == [ANY_PLACE] and landmarks[0] is not step.landmarks[0]:
        return legs
    if thing and not held:
        thing = thing if describe(thing).noun == thing else Common(describe(thing).noun)
    action = "carry" if thing else step.action
    step, landing = replace(step, action=action, object=thing, landmarks=tuple(landmarks)), legs[-1].goal
    return [*legs, replace(order, step=step, landing=landing.point if landing else None)]


def _is_apart(scene: Scene, level: float) -> bool:
    """What is on a ledge of this storey to which no step leads may yet be reached from the floor."""
    return bool(level) and (storey_at(scene, level) != scene.storey_number or bool(flights_to(scene, level)))


def _target(order: Order, scene: Scene, earlier: Sequence[Mention], source: float) -> float:
    """The level on which the order ends."""
    step, goal = order.step, order.goal and order.goal.raised(-scene.level_m)
    if step.landmarks:
        level = level_meant(step.landmarks[0], scene, earlier, source)
        in_sight = step.relation == "facing" and (step.object or storey_at(scene, level) == storey_at(scene, source))
        return source if in_sight else level
    if goal and goal.height is not None and not step.object and not flight_for(scene, step, goal):
        return min(levels_of(scene), key=lambda level: abs(level - (goal.height or 0.0)))
    return source


def _climbs(order: Order, scene: Scene, state: WorldState, level: float, thing: str | None = None) -> Iterator[Order]:
    """By the nearest flight to that level, or else to the storey on the way."""
    between = sorted(
        (one for one in scene.storey_heights if min(0, level) + SAME_LEVEL_M < one < max(0, level) - SAME_LEVEL_M),
        key=abs,
    )
    rise_m = round(between[0], 4) if between else level
    if not (flights := flights_to(scene, rise_m)):
        raise ImpossibleError(
            f"No stairs, step or ramp were found that lead to the floor {abs(rise_m):.2f} m "
            f"{'above' if rise_m > 0 else 'below'}. To start there, give --storey {storey_at(scene, rise_m)}."
        )
    if not (flights := tuple(one for one in flights if not one.passes_over_itself)):
        raise ImpossibleError(
            "The stairs wind over their own foot, and such a spiral cannot be climbed yet. "
            f"To start at their other end, give --storey {storey_at(scene, rise_m)}."
        )
    place = np.array(state.stance[:2]) if state.stance else flights[0].ends[0]
    if thing and not state.in_hand:
        place = Referents(Step("take", thing, None, ()), scene).objects()[0][0].position[:2]
    x, y = min(flights, key=lambda one: np.linalg.norm(one.ends[0] - place)).ends[1].round(4).tolist()
    goal = Goal((x, y), scene.level_m + rise_m)
    yield Order(Step("walk", None, None, (), order.step.speed), goal, label=order.label)
