"""The first stage: from an instruction or a plan file, with its options, to orders for the planner."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from ..body.skeleton import SIDES
from ..core.plan import MOST_PEOPLE, Plan
from ..core.steps import ACTIONS, Step
from ..core.world import Addition, WorldState
from ..errors import InputError, prefixed
from ..language import grammar
from ..language.grounding.matching import with_own_names
from ..language.grounding.referents import check_supported
from ..language.llm import parse_with_llm
from ..language.simultaneous import by_person
from ..options import Options
from ..planning.navmesh.pathfinders import pathfinder_for
from ..planning.orders import Order, named
from ..planning.pairing import is_for_two
from ..planning.task import PlannerConfig
from ..progress import Report
from ..scenes.additions import parse_addition
from ..scenes.goals import Goal
from ..scenes.loading import load_scene
from ..scenes.scene import Scene
from .bodies import chosen_height_m, chosen_traits, fixed_by, person_to_plan_for
from .llm_scene import LlmScene
from .pair import with_partner
from .request import PlannedRequest, Request

if TYPE_CHECKING:
    from ..io.plans.saved import SavedPlan

NO_PARSER = {"name": "none"}


def parse(request: Request, progress: Report) -> PlannedRequest:
    """With a plan that has no steps yet, and the orders for them.

    The scene is loaded only once whatever is quick to refuse has been refused.
    """
    options, source = request.options, request.scene

    @cache
    def scene() -> Scene:
        progress("Reading the scene", 0, 1)
        return source if isinstance(source, Scene) else load_scene(source, **options.reading)

    additions = [parse_addition(text) for text in options.add]
    additions = [*request.saved.additions, *additions] if request.saved else additions
    own, *asked = _one_for_each_person(request)
    people = [_parsed(own, scene, additions)]
    partners = int(is_for_two(people[0].orders) and not (asked and asked[0].saved))  # who is put in as person 1
    for number, one in enumerate(asked, 1 + partners):
        people.append(_parsed(replace(one, options=options.of_person(number)), scene, additions))
    first, *others = _sharing_seats(people)
    return PlannedRequest.of(with_partner([replace(first, instruction=request.instruction), *others]))


def _one_for_each_person(request: Request) -> list[Request]:
    """The first person, then any of a plan file, those that "while" brings in, and those of `--also`."""
    options, (own, *meanwhile) = request.options, [""] if request.steps else by_person(request.instruction)
    sentences = [*meanwhile, *(one for sentence in options.also for one in by_person(sentence))]
    asked = [replace(request, saved=one) for one in (request.saved.others if request.saved else ())]
    asked += [Request(one, request.scene, quick=request.quick) for one in sentences]
    if len(asked) >= MOST_PEOPLE:
        raise InputError(f"A run has at most {MOST_PEOPLE} people, and this one has {1 + len(asked)}.")
    if asked and options.method:
        raise InputError(f"--method {options.method} animates one person. Leave it out, or leave out the others.")
    return [replace(request, instruction=own), *asked]


def _sharing_seats(people: Sequence[PlannedRequest]) -> Iterator[PlannedRequest]:
    """Two people may mean the same seat if they call it the same, or if one names none."""
    seats = [{one.step.landmarks for one in person.orders if one.step.action == "sit"} for person in people]
    for person, own in zip(people, seats):
        shares = any(own & other or () in own | other for other in seats if other is not own and own and other)
        yield replace(person, config=replace(person.config, shares_seat=shares))


def _parsed(request: Request, scene: Callable[[], Scene], additions: Sequence[Addition]) -> PlannedRequest:
    options, parser = request.options, NO_PARSER
    traits = chosen_traits(options, request.saved.file.traits if request.saved else None)
    pace = traits.pace if traits else None
    if request.saved:
        speed = options.speed or fixed_by(options).get("pace")
        saved = request.saved.edited(replace(options, speed=speed), pace)
        start, height_m = saved.start, saved.file.height
        names = {one.name for one in scene().instances} | {one.name for one in additions}
        with prefixed(request.title):
            orders = saved.orders(names)
    else:
        steps, start, height_m = request.steps, options.start, chosen_height_m(options, traits)
        if not steps:
            steps, parser = steps_in(request.instruction, options, scene, additions)
        orders = [Order(named(done.step), given=done, binding=True) for done in request.after]
        asked = _orders(steps, replace(options, speed=options.speed or pace))
        orders += [replace(order, goal=request.goals.get(k, order.goal)) for k, order in enumerate(asked)]

    state = WorldState(start and (*start[:2], *map(math.radians, start[2:])))
    plan, method = Plan(scene().source, tuple(additions), (), height_m=height_m, traits=traits), request.method
    with prefixed(request.title):
        pathfinder = None if options.planner == "grid" else pathfinder_for(options.planner, scene())
    person = person_to_plan_for(traits, height_m, None if options.number else request.body)
    config = PlannerConfig(person, pathfinder, method.skills, request.quick)
    return PlannedRequest(request.instruction, options, parser, plan, scene(), method, tuple(orders), state, config)


def with_saved_words(planned: PlannedRequest, saved: "SavedPlan") -> PlannedRequest:
    """Each person with the plan file's instruction, and what that left out, if it still describes their steps."""
    people = planned.people
    for number, (person, own) in enumerate(zip(people, (saved, *saved.others))):
        instruction, plan = own.instruction_for(person.plan), person.plan
        if instruction == own.file.instruction:
            plan = replace(plan, left_out=(*own.file.left_out, *plan.left_out))
        people[number] = replace(person, instruction=instruction, plan=plan)
    return PlannedRequest.of(people)


def steps_in(
    instruction: str, options: Options, scene: Callable[[], Scene], additions: Sequence[Addition]
) -> tuple[Sequence[Step], dict[str, Any]]:
    """By the parser that the options choose, and what `run.json` says of that parser."""
    if options.llm is not None:
        parsed = parse_with_llm(instruction, options.llm, options.goal is not None, LlmScene(scene, additions))
        return parsed.steps, parsed.parser
    steps = grammar.parse(instruction, has_goal=options.goal is not None)
    for step in steps:
        check_supported(step)
    return tuple(with_own_names(step, instruction, scene()) for step in steps), {"name": "grammar"}


def _orders(steps: Sequence[Step], options: Options) -> list[Order]:
    orders = []
    for number, step in enumerate(steps, 1):
        hands = options.hands if step.hands is None or (step.hands == "one" and options.hands in SIDES) else step.hands
        asked = replace(step, speed=step.speed or options.speed, hands=hands if step.object else None)
        orders.append(Order(asked, label=f"Step {number}" if len(steps) > 1 else ""))
    if options.goal:
        if not ACTIONS[steps[-1].action].takes_goal:
            raise InputError(
                f"--goal is where the last step ends, and {steps[-1].action!r} goes nowhere. Leave it out."
            )
        orders[-1] = replace(orders[-1], goal=Goal((options.goal[0], options.goal[1])))
    return orders
