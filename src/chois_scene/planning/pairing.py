"""Plans an instruction for two. What they do together is planned at once, and for the rest they take turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

import numpy as np

from ..core.plan import PlannedStep
from ..core.steps import ACTIONS, LeftOut, Step, person_name
from ..errors import ImpossibleError, InputError, prefixed
from ..language.grounding.mentions import Mention
from ..progress import Report, silent
from .advancing import PartialPlan
from .crowd.idling import Role
from .crowd.reserving import on_seats, with_people
from .finishing import finished
from .orders import Order
from .sequencing import plan_steps
from .storeys import in_legs
from .task import Partner
from .validation import Conflict, checked_step
from .validation_of_halves import check_halves

ONE_FLOOR = "Two people who work together keep to the floor that they start on."
ROUND_M = 0.1
"""Whoever is at work keeps this much farther from the one who waits than that person's own cylinders reach."""


def is_for_two(orders: Sequence[Order]) -> bool:
    return any(one.step.person or one.step.partner is not None for one in orders)


@dataclass
class Pair:
    """Two people, part of the way through their orders."""

    roles: list[Role]
    rng: np.random.Generator
    report: Report = silent
    mentions: tuple[Mention, ...] | None = None
    warnings: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @classmethod
    def planned(cls, first: Role, second: Role, rng: np.random.Generator, report: Report = silent) -> "Pair":
        """With the steps of both. Raises `InputError` or `ImpossibleError`."""
        orders = list(in_one_order(first.orders, second.orders))
        if next(one.step for one in orders if is_for_two([one])).partner != 1:
            raise InputError("The second person must begin with a step that the first does with them, as `partner`.")
        pair = cls([first.up_to(0), second.up_to(0)], rng, report)
        for (person, partner), alike in groupby(orders, lambda one: (one.step.person, one.step.partner)):
            turn = list(alike)
            if partner is None:
                pair._add(person, pair._planned(person, turn))
            for order in () if partner is None else turn:
                pair._do_together(order)
        pair._tell_the_end()
        return pair

    def _do_together(self, order: Order) -> None:
        person, partner = order.step.person, 1 - order.step.person
        if held := self.roles[partner].last_state.in_hand:
            with prefixed(order.label):
                raise ImpossibleError(f"Cannot {order.step}, who is still holding {held[0]!r}. Say where that goes.")
        if self.roles[partner].last_state.seating:
            self._add(partner, self._planned(partner, [Order(Step("stand", None, None, (), person=partner))]))
        done = self._planned(person, [order])
        try:
            self._add(person, done)
        except Conflict as conflict:
            if order.binding:
                refusal = ImpossibleError if conflict.collision else InputError
                raise refusal(f"{order.label}, in the half of {person_name(partner)}: {conflict}") from None
            self.warnings.append(f"{order.label}: it was planned again, since {conflict.reason}.")
            self._do_together(replace(order, given=None))

    def _planned(self, person: int, orders: Sequence[Order]) -> PartialPlan:
        """With the other standing where they are, if that is known."""
        self._catch_up(person)
        own, other = self.roles[person], self.roles[1 - person]
        scene, state = own.scene.at(own.last_state), other.last_state
        theirs = {*state.in_hand, *state.tips.keys() - own.last_state.tips.keys()}
        scene = replace(scene, reserved=dict.fromkeys(theirs, "the other person has it"), first=scene.first or scene)
        if state.stance:
            body = other.occupancy.body[-1] if other.steps else np.array([[*state.stance[:2], 0.3, 0.0, 1.8]])
            places = [body[body[:, 2] > 0] + [0, 0, ROUND_M, 0, 0]]
            places += [place for _, place in on_seats([other]) if state.seating]
            scene = with_people(scene, [(1 - person, one) for one in places])
        for order in (one for one in orders if one.step.partner is not None):
            with prefixed(order.label):
                if (in_legs(order, scene, own.last_state, self.mentions or ()) or [order])[0].step.partner is None:
                    raise ImpossibleError(f"Cannot {order.step}. {ONE_FLOOR}")
        config = replace(own.config, partner=self._partner_of(person))
        return plan_steps(orders, scene, own.last_state, config, self.rng, self.report, self.mentions)

    def _partner_of(self, person: int) -> Partner:
        own = self.roles[person]
        partner = Partner(person_name(1 - person), self.roles[1 - person].last_state)
        return partner.after(own.steps, own.config.person)

    def _add(self, person: int, done: PartialPlan) -> None:
        if done.state.level_m:
            raise ImpossibleError(ONE_FLOOR)
        for order, planned in zip(done.orders, done.steps):
            if planned.other_part:
                planned = self._with_other_half(person, order, planned)
            planned = replace(planned, step=replace(planned.step, person=person))
            self.roles[person] = self.roles[person].then(order, planned)
        self.mentions = done.mentions
        self.warnings += done.warnings
        self.left_out += done.left_out

    def _with_other_half(self, person: int, order: Order, planned: PlannedStep) -> PlannedStep:
        """Gives the partner their half of the step, and returns this one. Raises `Conflict` for one that was given."""
        assert planned.other_part
        partner, own = 1 - person, self.roles[person]
        half = replace(planned.other_part, other_part=planned)
        half = replace(half, step=planned.step.for_the_partner(half.step.action))
        hands_over = ACTIONS[planned.step.action].hands_over
        scene = own.scene.at(own.last_state.after(planned.timeline) if hands_over else own.last_state)
        state = self.roles[partner].last_state
        if order.given:
            half = checked_step(half, state, scene, self.roles[partner].config.person)
            check_halves(planned, half, own.config.person)
        else:
            half = finished(half, state, scene)
        if not self.roles[partner].steps:
            self.roles[partner] = replace(
                self.roles[partner], state=replace(state, stance=tuple(half.timeline.root[0]))
            )
        self._catch_up(partner)
        self.roles[partner] = self.roles[partner].then(Order(half.step), replace(half, other_part=None))
        return _meanwhile(planned, {name: path[-1] for name, path in half.timeline.paths.items() if hands_over})

    def _catch_up(self, person: int) -> None:
        """The person waits until the other has done, and then finds things where those left them."""
        own, other = self.roles[person], self.roles[1 - person]
        if own.seconds < other.seconds:
            self.roles[person] = _told(own.idling(other.seconds - own.seconds), other)

    def _tell_the_end(self) -> None:
        """Whoever is done first has things where they end, as the people who are planned after these two must."""
        early = int(self.roles[1].seconds < self.roles[0].seconds)
        self.roles[early] = _told(self.roles[early], self.roles[1 - early])


def _told(own: Role, other: Role) -> Role:
    """By the end of their last step, of where the other has things."""
    known, poses = own.last_state.poses, other.last_state.poses
    moved = {name: pose for name, pose in poses.items() if not np.array_equal(known.get(name, ()), pose)}
    moved = {name: pose for name, pose in moved.items() if name not in own.last_state.in_hand}
    return replace(own, steps=(*own.steps[:-1], _meanwhile(own.steps[-1], moved)))


def _meanwhile(planned: PlannedStep, poses: dict[str, np.ndarray]) -> PlannedStep:
    return replace(planned, timeline=replace(planned.timeline, meanwhile={**planned.timeline.meanwhile, **poses}))


def refitted(first: Role, second: Role) -> list[Role] | None:
    """For two of whose steps one has been changed. Each step is kept if it still fits, and the waits follow.

    None if they cannot be made to fit with as many steps.
    """
    roles = [first.busy, second.busy]
    first, second = (
        replace(role, orders=tuple(replace(order, given=one) for order, one in zip(role.orders, role.steps)))
        for role in roles
    )
    try:
        found = Pair.planned(first, second, np.random.default_rng(0)).roles
    except (ImpossibleError, InputError):
        return None
    if any(len(now.steps) != len(was.steps) for now, was in zip(found, roles)):
        return None
    return [replace(now, orders=was.orders) for now, was in zip(found, roles)]


def in_one_order(first: Sequence[Order], second: Sequence[Order]) -> Iterator[Order]:
    """From each person's own, as a plan file has them. An idle wait is the other's turn, and two halves become one."""
    queues = [list(first), [replace(one, step=replace(one.step, person=1)) for one in second]]
    while any(queues):
        before = sum(map(len, queues))
        for own, other in (queues, queues[::-1]):
            turn = list(takewhile(lambda one: not one.idle and one.step.partner is None, own))
            del own[: len(turn)]
            if turn:
                del other[: len(list(takewhile(lambda one: one.idle, other)))]
            yield from turn
        if sum(map(len, queues)) < before:
            continue
        if idle := [queue for queue in queues if queue and queue[0].idle]:
            del idle[0][0]
        else:
            yield _as_one([queue.pop(0) for queue in queues if queue])


def _as_one(halves: list[Order]) -> Order:
    leading = [one for one in halves if one.step.leads]
    if len(leading) != 1 or any(one.step.partner != 1 - one.step.person for one in halves):
        raise InputError(
            f"{halves[0].label}: two do a step together as `carry` by the first person, or as `give`, and its "
            "`partner` is the other one. Leave out the partner's own half, to have it planned."
        )
    order, others = leading[0], [one for one in halves if not one.step.leads]
    if order.given and order.given.other_part:
        return order
    if order.given and others and others[0].given:
        return replace(
            order, given=replace(order.given, other_part=others[0].given), binding=order.binding or others[0].binding
        )
    if order.binding:
        raise InputError(f"{order.label}: whole `waypoints` need the partner's too, in `also`. Leave them out.")
    return replace(order, given=None)
