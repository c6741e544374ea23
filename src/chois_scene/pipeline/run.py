"""The pipeline: parse, ground, plan, generate, check, write. Every retry of a whole stage is a loop in this file."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..core.steps import person_name
from ..errors import ImpossibleError, prefixed
from ..io.destination import Destination
from ..io.runs.stored import Run
from ..options import GenerationConfig
from ..planning.furnishing import furnishings
from ..planning.pairing import is_for_two
from ..planning.sequencing import plan_steps
from ..planning.storeys import grounded_on_any_floor
from ..progress import Report, silent
from ..scenes.scene import Scene
from .animation import Animation
from .pair import planned_as_a_pair
from .parsing import parse, with_saved_words
from .people import planned_in_turn, together
from .replanning import Failure, planned_again
from .request import PlannedRequest, Request
from .takes import Take
from .timing import Timings
from .writing import write_run

if TYPE_CHECKING:
    from ..interaction.weights import Model
    from .generation import StepGenerator

MOST_TAKES, MOST_REPLANS = 3, 2


def run(
    request: Request,
    generation: GenerationConfig,
    load_model: Callable[[], "Model"],
    destination: Destination | None,
    progress: Report = silent,
) -> Run:
    timings = Timings()
    with timings.of("planning"):
        planned = plan(request, progress)  # parse, ground, plan
    with timings.of("loading"):
        progress("Loading the model", 0, 1)
        model = load_model()  # torch loads slowly, so only once there is something to sample
    with timings.of("motion"):
        animation = animate(Animation(planned, model, generation, progress))  # generate, check
    return write_run(animation, destination, timings)


def plan(request: Request, progress: Report = silent) -> PlannedRequest:
    """From words, or a plan file, to a plan. Added objects are tried in other places until there is one."""
    parsed, rng = parse(request, progress), np.random.default_rng(request.options.seed)
    orders = [order for person in parsed.people for order in person.orders]
    with prefixed(request.title):
        for scene, added in furnishings(parsed.scene, parsed.plan.added, rng, orders, parsed.state.stance):
            try:
                first, *others = (ground(person, k, scene) for k, person in enumerate(parsed.people))
                first = replace(first, plan=replace(first.plan, added=added, warnings=scene.warnings))
                if is_for_two(first.orders):
                    first, others[0] = planned_as_a_pair(first, others[0], rng, progress)
                else:
                    first = _planned_alone(first, rng, progress)
                planned = together(planned_in_turn([first, *others], progress)) if others else first
            except ImpossibleError as error:
                failure = error
            else:
                return with_saved_words(planned, request.saved) if request.saved else planned
        raise failure


def joined_by(planned: PlannedRequest, request: Request) -> PlannedRequest:
    """With one more person, who gives way to the others. Once all have joined, `together` makes them equally long."""
    person = ground(parse(request, silent), len(planned.people), planned.scene)
    return PlannedRequest.of(planned_in_turn([*planned.people, person], silent))


def _planned_alone(person: PlannedRequest, rng: np.random.Generator, progress: Report) -> PlannedRequest:
    done = plan_steps(person.orders, person.scene, person.state, person.config, rng, progress)
    warnings = (*person.plan.warnings, *done.warnings)
    found = replace(person.plan, steps=done.steps, warnings=warnings, left_out=done.left_out)
    return replace(person, plan=found, orders=done.orders)


def ground(person: PlannedRequest, number: int, scene: Scene) -> PlannedRequest:
    """Every step is grounded before any is planned, so that a slip in the last is found at once."""
    orders = []
    for order in person.orders:
        with prefixed(person_name(number) if number else ""), prefixed(order.label):
            orders.append(replace(order, step=grounded_on_any_floor(order.step, scene)))
    return replace(person, orders=tuple(orders), scene=scene)


def animate(animation: Animation) -> Animation:
    """From a plan to motion, person by person. Their last idling comes after, when it is known how long that is."""
    if animation.others:
        for person in animation.people:
            animate_steps(person, person.busy_steps)
        animation.make_equally_long()
    for person in animation.people:
        animate_steps(person, len(person.plan.steps))
    return animation


def animate_steps(animation: Animation, count: int) -> None:
    """Step by step. A step whose takes fail their checks is planned again.

    If no plan then keeps the limits, each gets the takes that it had left, unless several takes have shown that to be
    hopeless. Where other people hold the step to its plan, those include the takes that further plans would have had.
    """
    from .generation import StepGenerator  # which needs torch

    while animation.steps_done < count:
        takes, failures, generators = list[Take](), list[Failure](), [StepGenerator(animation.plan, animation)]
        for generator in generators:  # of the plan, and of any that are found in its place
            own = takes_by(generator, MOST_TAKES if animation.may_retry else 1)
            takes += own
            if animation.may_retry and len(failures) < MOST_REPLANS and not min(own).is_good(first_plan=not failures):
                animation.report("Planning again", len(failures), MOST_REPLANS)
                failures.append(Failure.diagnosed(min(own), generator.checks))
                if other := planned_again(animation, failures):
                    generators.append(StepGenerator(other, animation))
        unplanned = 1 + MOST_REPLANS - len(generators) if animation.others else 0
        doomed = len(takes) > MOST_REPLANS and all(one.dooms_plan for one in takes)
        for generator in generators if animation.may_retry and not doomed else ():
            if not min(takes).is_good(first_plan=False):
                most = MOST_TAKES * (1 + unplanned if generator is generators[-1] else 1)
                takes += takes_by(generator, most - sum(one.plan is generator.plan for one in takes), last_resort=True)
        animation.add(min(takes), len(takes), planned_again=len(generators) - 1)


def takes_by(generator: "StepGenerator", most: int, last_resort: bool = False) -> list[Take]:
    """Samples up to `most` takes, each from where the one before went wrong.

    It stops at one that meets every aim, that blames the plan, or that repeats a miss. As a last resort, it stops only
    at one that keeps the limits.
    """
    takes = list[Take]()
    while len(takes) < most:
        kept_frames = generator.sound_frames(takes[-1]) if takes else 0
        takes.append(take := generator.check(*generator.generate(len(takes) + 1, kept_frames)))
        settled = take.meets_aims or take.blames_plan or any(map(take.repeats_a_miss_of, takes[:-1]))
        if take.is_good(first_plan=False) if last_resort else settled:
            break
    return takes
