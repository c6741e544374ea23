"""The waits that nobody asked for: to let someone pass, and after one's own task until everybody is done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.plan import PlannedStep
from ...core.steps import DURATIONS_S, MOST_STEPS, Step
from ...core.world import WorldState
from ...errors import InputError
from ...language.grounding.referents import Referents
from ...scenes.scene import Scene
from ..orders import Order, plan_order
from ..task import PlannerConfig
from .occupancy import Occupancy
from .schedule import seconds_of


@dataclass(frozen=True)
class Role:
    """One person's part in a run."""

    scene: Scene
    """As the people before this one leave it."""
    state: WorldState
    config: PlannerConfig
    orders: tuple[Order, ...]
    steps: tuple[PlannedStep, ...] = ()
    """One for each order, once they are planned."""

    @property
    def seconds(self) -> int:
        return sum(map(seconds_of, self.steps))

    @cached_property
    def occupancy(self) -> Occupancy:
        return Occupancy.of(self.steps, self.config.person)

    @cached_property
    def last_state(self) -> WorldState:
        state = self.state
        for planned in self.steps:
            state = state.after(planned.timeline)
        return state

    def then(self, order: Order, planned: PlannedStep) -> "Role":
        return replace(self, orders=(*self.orders, order), steps=(*self.steps, planned))

    def up_to(self, count: int) -> "Role":
        return replace(self, orders=self.orders[:count], steps=self.steps[:count])

    @property
    def busy(self) -> "Role":
        """Without the idling at its end."""
        return self.up_to(
            max(k for k, one in enumerate(self.steps, 1) if k == 1 or not (one.idle and one.step.seconds))
        )

    def waiting(self, order: Order) -> "Role":
        """With a wait. Its glances follow from the scene alone, so a plan file gives the same ones."""
        state, rng = self.last_state, np.random.default_rng(0)
        return self.then(
            order, plan_order(order, Referents(order.step, self.scene.at(state)), state, self.config, rng)[0]
        )

    def idling(self, seconds: int) -> "Role":
        role, longest = self, int(DURATIONS_S[1])
        for done in range(0, seconds, longest):
            role = role.waiting(Order(Step("wait", None, None, (), seconds=min(seconds - done, longest)), idle=True))
        return role

    def delayed(self, waits: Sequence[int]) -> "Role":
        """With a wait of so many seconds before each step."""
        role = replace(self, state=replace(self.state, stance=tuple(self.steps[0].timeline.root[0]))).up_to(0)
        for seconds, order, planned in zip(waits, self.orders, self.steps):
            role = role.idling(seconds)
            role = role.waiting(order) if planned.step.action == "wait" else role.then(order, planned)
        return role


def equally_long(roles: Sequence[Role]) -> list[Role]:
    busy = [one.busy for one in roles]
    whole = [one.idling(max(other.seconds for other in busy) - one.seconds) for one in busy]
    if any(len(one.steps) > MOST_STEPS for one in whole):
        raise InputError(f"With the waits for other people, someone has more than {MOST_STEPS} steps. Ask for less.")
    return whole
