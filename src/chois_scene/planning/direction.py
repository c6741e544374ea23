"""An order that says how it is to be done: how heavy, by which way, in how long, from which seed.

Each is settled by planning the plain order, with whatever must come before it, and then planning it again.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..core.constraints import WAYPOINT_FRAMES
from ..core.plan import PlannedStep
from ..core.steps import SPEEDS, Name, Step
from ..errors import ImpossibleError, InputError
from ..scenes.mass import LIFTED_KG, SLID_KG, mass_kg
from .advancing import PartialPlan, advance
from .detours import detours
from .opening_first import advance_opening
from .orders import Order, named
from .task import PlannerConfig

HEAVY_SHARES = 0.85, 0.6, 0.35, 0.15, 0.06
"""Of what one person can move. Something heavy has the first with which it can still be held."""
LIGHT_KG = 0.5
SPEEDS_TRIED = 6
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
        if asked.passing or asked.is_timed or mass:
            raise InputError(f"Cannot {asked}: a duration, a way or a mass is for one thing on one floor.")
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
            done = _timed(before, order, asked, attempt, config)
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


def _timed(before: PartialPlan, order: Order, asked: Step, attempt: Attempt, config: PlannerConfig) -> PartialPlan:
    """At the pace with which it takes as long as was asked, by regula falsi. Any time that is left is waited."""
    wanted, found = round(asked.seconds or 0.0), dict[float, tuple[int, PartialPlan]]()

    def seconds_at(speed: float) -> int:
        done = attempt(before, replace(order, step=replace(order.step, speed=speed)))
        found[speed] = sum(len(one.timeline) - 1 for one in done.steps[len(before.steps) :]) // WAYPOINT_FRAMES, done
        return found[speed][0]

    slow, fast = SPEEDS
    if (shortest := seconds_at(fast)) > wanted and (shortest := min(shortest, seconds_at(1.0))) > wanted:
        raise ImpossibleError(f"Cannot {asked}: nobody is that quick. The shortest is {shortest} s.")
    fast = min(found, key=lambda speed: found[speed][0])
    for _ in range(SPEEDS_TRIED if shortest < wanted < seconds_at(slow) else 0):
        share = np.clip((wanted - found[fast][0]) / (found[slow][0] - found[fast][0]), 0.15, 0.85)
        speed = round(float(1 / (1 / fast + share * (1 / slow - 1 / fast))), 3)
        if seconds_at(speed) == wanted:
            break
        slow, fast = (speed, fast) if found[speed][0] > wanted else (slow, speed)
    seconds, done = max((one for one in found.values() if one[0] <= wanted), key=lambda one: one[0])
    if left := wanted - seconds:
        wait = Order(Step("wait", None, None, (), seconds=left), label=order.label)
        done = advance(replace(done, pending=(wait,)), config, np.random.default_rng(0))
        done = done.noting(order, f"It takes {seconds} s, and the person then waits for the other {left}")
    # Planned again after a failed take, a step would take another time.
    kept = (replace(one, given=step) for one, step in list(zip(done.orders, done.steps))[len(before.steps) :])
    return replace(done, orders=(*before.orders, *kept))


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
