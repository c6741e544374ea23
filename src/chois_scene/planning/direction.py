"""An order that says how it is to be done: how heavy, by which way, in how long, from which seed.

Each is settled by planning the plain order, with whatever must come before it, and then planning it again.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ..core.plan import PlannedStep
from ..core.steps import Name, Step
from ..errors import ImpossibleError, InputError
from ..scenes.mass import LIFTED_KG, SLID_KG, mass_kg
from .advancing import PartialPlan
from .detours import detours
from .durations import in_time
from .opening_first import advance_opening
from .orders import Order, named
from .task import PlannerConfig

HEAVY_SHARES = 0.85, 0.6, 0.35, 0.15, 0.06
"""Of what one person can move. Something heavy has the first with which it can still be held."""
LIGHT_KG = 0.5
Attempt = Callable[[PartialPlan, Order], PartialPlan]


def advance_directed(so_far: PartialPlan, config: PlannerConfig, rng: np.random.Generator) -> PartialPlan:
    """As `advance`."""
    order, asked = so_far.pending[0], so_far.pending[0].step
    if asked == (plain := asked.undirected):
        return advance_opening(so_far, config, rng)
    seed = int(rng.integers(2**63)) if asked.seed is None else asked.seed

    def attempt(before: PartialPlan, own: Order) -> PartialPlan:
        return advance_opening(replace(before, pending=(own,)), config, np.random.default_rng(seed))

    before, order, mass = so_far, replace(order, step=plain), asked.mass
    if isinstance(mass, float) and isinstance(plain.object, Name):
        before = replace(before, scene=before.scene.weighing(plain.object, mass))
    done = attempt(before, order)
    if done.pending:  # it stands for several orders, as "all" does
        if asked.passing or mass:
            raise InputError(f"Cannot {asked}: a way or a mass is for one thing on one floor.")
        if asked.is_timed:
            whole = replace(asked, seconds=None, total_seconds=asked.seconds, total_steps=1)
            return replace(so_far, pending=(replace(order, step=whole), *so_far.pending[1:]))
        orders = (replace(one, step=replace(one.step, seed=asked.seed)) for one in done.pending)
        return replace(done, pending=(*orders, *so_far.pending[1:]))
    if done.steps is before.steps:
        return replace(done, pending=so_far.pending[1:])
    if not order.given:
        before, order = _settled(before, order, done)
        if mass and before.scene is so_far.scene:
            before, done, mass = _weighed(before, order, done, mass, attempt)
        if asked.passing:
            order, done = _passing(before, order, done, asked, attempt)
        if asked.is_timed:
            done = in_time(
                before, order, asked.seconds or 0.0, str(asked), partial(_at_speed, attempt, before, order), config
            )
    return replace(_recorded(before, done, asked, mass), pending=so_far.pending[1:])


def _main(before: PartialPlan, done: PartialPlan) -> int:
    """The number of the order's own step. What was opened for it may be closed after it."""
    added = range(len(before.steps), len(done.steps))
    return max((k for k in added if done.steps[k].step.action != "close"), default=added[-1])


def _settled(before: PartialPlan, order: Order, done: PartialPlan) -> tuple[PartialPlan, Order]:
    """With the start and the thing that the first planning chose, so that what is tried next differs only as asked."""
    first, chosen = done.steps[len(before.steps)], named(done.steps[_main(before, done)].step)
    state = replace(before.state, stance=before.state.stance or tuple(first.timeline.root[0]))
    is_link = chosen.object and before.scene[chosen.object].joint
    step = replace(order.step, object=chosen.object) if order.step.object and not is_link else order.step
    return replace(before, state=state), replace(order, step=step)


def _weighed(
    before: PartialPlan, order: Order, done: PartialPlan, asked: float | str, attempt: Attempt
) -> tuple[PartialPlan, PartialPlan, float]:
    """The thing keeps its new mass for any later steps."""
    name, (hold, *_) = str(order.step.object), done.steps[_main(before, done)].timeline.handlings
    own_kg, most_kg = mass_kg(before.scene[name]), LIFTED_KG if hold.grasp.hold.lifts else SLID_KG
    masses = [min(own_kg, LIGHT_KG)] if isinstance(asked, str) else [asked]
    if asked == "heavy":
        masses = [*(kg for share in HEAVY_SHARES if (kg := round(share * most_kg, 1)) > own_kg), own_kg]
    for kg in masses:
        heavier = replace(before, scene=before.scene.weighing(name, kg))
        try:
            done = attempt(heavier, order)
            unchanged = f"{name!r} stays at its own {kg:g} kg, which is as {asked} as it can be made"
            return heavier, done.noting(order, unchanged) if kg == own_kg != asked else done, kg
        except ImpossibleError as error:
            failure = error
    raise failure


def _passing(
    before: PartialPlan, order: Order, done: PartialPlan, asked: Step, attempt: Attempt
) -> tuple[Order, PartialPlan]:
    for detour in detours(asked, done.steps[_main(before, done)], before.scene, before.mentions, order):
        with suppress(ImpossibleError):
            return detour, attempt(before, detour)
    raise ImpossibleError(f"Cannot {asked}: there is no room to go that way.")


def _at_speed(attempt: Attempt, before: PartialPlan, order: Order, speed: float) -> PartialPlan:
    return attempt(before, replace(order, step=replace(order.step, speed=speed)))


def _recorded(before: PartialPlan, done: PartialPlan, asked: Step, mass: float | str | None) -> PartialPlan:
    """A duration is now the step's `speed`, and a way its `via`. Its mass and seed are kept as they are."""
    number = _main(before, done)
    planned: PlannedStep = done.steps[number]
    planned = replace(planned, step=replace(planned.step, mass=mass, seed=asked.seed))
    order = replace(done.orders[number], given=planned) if mass else done.orders[number]  # only this scene has it
    order = replace(order, step=replace(order.step, mass=mass, seed=asked.seed))
    steps, orders = list(done.steps), list(done.orders)
    steps[number], orders[number] = planned, order
    return replace(done, steps=tuple(steps), orders=tuple(orders))
