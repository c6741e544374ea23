"""The pipeline: parse, ground, plan, generate, check, write. Every retry of a whole stage is a loop in this file."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..core.plan import Plan
from ..errors import ImpossibleError, prefixed
from ..io.destination import Destination
from ..io.runs.stored import Run
from ..options import GenerationConfig
from ..planning.furnishing import furnishings
from ..planning.orders import Order
from ..planning.sequencing import plan_steps
from ..planning.storeys import grounded_on_any_floor
from ..progress import Report, silent
from ..scenes.scene import Scene
from .animation import Animation
from .parsing import parse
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
    with prefixed(request.title):
        for scene, added in furnishings(parsed.scene, parsed.plan.added, rng, parsed.orders, parsed.state.stance):
            try:
                orders = [ground(order, scene) for order in parsed.orders]
                done = plan_steps(orders, scene, parsed.state, parsed.config, rng, progress)
            except ImpossibleError as error:
                failure = error
            else:
                warnings = (*scene.warnings, *done.warnings)
                found = Plan(scene.source, added, done.steps, warnings, parsed.plan.height_m, done.left_out)
                instruction = request.saved.instruction_for(found) if request.saved else request.instruction
                if request.saved and instruction == request.saved.file.instruction:
                    found = replace(found, left_out=(*request.saved.file.left_out, *found.left_out))
                return replace(parsed, instruction=instruction, plan=found, scene=scene, orders=done.orders)
        raise failure


def ground(order: Order, scene: Scene) -> Order:
    """Every step is grounded before any is planned, so that a slip in the last is found at once."""
    with prefixed(order.label):
        return replace(order, step=grounded_on_any_floor(order.step, scene))


def animate(animation: Animation) -> Animation:
    """From a plan to motion, step by step. A step whose takes all fail their checks is planned again."""
    from .generation import StepGenerator  # which needs torch

    while not animation.is_whole:
        takes, failures, plans = list[Take](), list[Failure](), [animation.plan]
        for trying in plans:  # the plan, and any that are found in its place
            generator = StepGenerator(trying, animation)
            own = takes_by(generator, MOST_TAKES if animation.may_retry else 1)
            takes += own
            if animation.may_retry and len(failures) < MOST_REPLANS and not min(own).is_good(first_plan=not failures):
                animation.report("Planning again", len(failures), MOST_REPLANS)
                failures.append(Failure.diagnosed(min(own), generator.checks))
                if other := planned_again(animation, failures):
                    plans.append(other)
        animation.add(min(takes), len(takes), planned_again=len(plans) - 1)
    return animation


def takes_by(generator: "StepGenerator", most: int) -> list[Take]:
    """Samples up to `most` takes, and stops at one that meets every aim."""
    takes = list[Take]()
    while len(takes) < most and not (takes and takes[-1].meets_aims):
        sampled, cleaned = generator.generate(take_number=len(takes) + 1)
        takes.append(generator.check(sampled, cleaned))
    return takes
