"""Steps that are to take a given time. They are planned at several paces, to find the one that does."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.constraints import WAYPOINT_FRAMES
from ..core.steps import DURATIONS_S, SPEEDS, Step
from ..errors import ImpossibleError
from .advancing import PartialPlan, advance
from .orders import Order
from .task import PlannerConfig

SPEEDS_TRIED = 6
Search = Callable[[PartialPlan, PlannerConfig, np.random.Generator], PartialPlan]
"""Plans every pending order."""


def advance_in_time(
    so_far: PartialPlan, config: PlannerConfig, rng: np.random.Generator, search: Search
) -> PartialPlan:
    """The next orders, as many as the first one's `total_seconds` are for, at one pace."""
    first, seed = so_far.pending[0], int(rng.integers(2**63))
    count, seconds = first.step.total_steps or len(so_far.pending), first.step.total_seconds or 0.0
    orders = replace(first, step=replace(first.step, total_seconds=None, total_steps=None)), *so_far.pending[1:count]

    def at_speed(speed: float) -> PartialPlan:
        paced = tuple(replace(one, step=replace(one.step, speed=speed)) for one in orders)
        return search(replace(so_far, pending=paced), config, np.random.default_rng(seed))

    done = in_time(so_far, first, seconds, f"do it all in {seconds:g} s", at_speed, config)
    return replace(done, pending=so_far.pending[count:])


def in_time(
    before: PartialPlan,
    order: Order,
    asked_s: float,
    task: str,
    at_speed: Callable[[float], PartialPlan],
    config: PlannerConfig,
) -> PartialPlan:
    """At the pace with which the `task` takes as long as was asked, by regula falsi. Any time left is waited."""
    wanted, found = round(asked_s), dict[float, tuple[int, PartialPlan]]()

    def seconds_at(speed: float) -> int:
        done = at_speed(speed)
        found[speed] = sum(len(one.timeline) - 1 for one in done.steps[len(before.steps) :]) // WAYPOINT_FRAMES, done
        return found[speed][0]

    slow, fast = SPEEDS
    if (shortest := seconds_at(fast)) > wanted and (shortest := min(shortest, seconds_at(1.0))) > wanted:
        raise ImpossibleError(f"Cannot {task}: nobody is that quick. The shortest is {shortest} s.")
    fast = min(found, key=lambda speed: found[speed][0])
    for _ in range(SPEEDS_TRIED if shortest < wanted < seconds_at(slow) else 0):
        share = np.clip((wanted - found[fast][0]) / (found[slow][0] - found[fast][0]), 0.15, 0.85)
        speed = round(float(1 / (1 / fast + share * (1 / slow - 1 / fast))), 3)
        if seconds_at(speed) == wanted:
            break
        slow, fast = (speed, fast) if found[speed][0] > wanted else (slow, speed)
    seconds, done = max((one for one in found.values() if one[0] <= wanted), key=lambda one: one[0])
    if left := wanted - seconds:
        for wait_s in np.diff([*range(0, left, int(DURATIONS_S[1])), left]).tolist():
            wait = Order(Step("wait", None, None, (), seconds=wait_s), label=order.label)
            done = advance(replace(done, pending=(wait,)), config, np.random.default_rng(0))
        done = done.noting(order, f"It takes {seconds} s, and the person then waits for the other {left}")
    # Planned again after a failed take, a step would take another time.
    kept = (replace(one, given=step) for one, step in list(zip(done.orders, done.steps))[len(before.steps) :])
    return replace(done, orders=(*before.orders, *kept))
