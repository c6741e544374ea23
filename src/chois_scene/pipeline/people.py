"""Several people in one run: planning them in turn, and keeping their plans in step when one of them changes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.plan import Plan
from ..core.steps import person_name
from ..errors import ImpossibleError, InputError, prefixed
from ..planning.crowd.idling import Role, equally_long
from ..planning.crowd.reserving import scene_after
from ..planning.crowd.turns import keep_apart, plan_among, retimed
from ..planning.orders import same_route
from ..planning.pairing import refitted
from ..planning.sequencing import plan_steps
from ..progress import Report
from .request import PlannedRequest


def role_of(person: PlannedRequest) -> Role:
    return Role(person.scene, person.state, person.config, person.orders, person.plan.steps)


def with_role(person: PlannedRequest, role: Role) -> PlannedRequest:
    plan = replace(person.plan, steps=role.steps)
    return replace(person, plan=plan, scene=role.scene, state=role.state, orders=role.orders)


def planned_in_turn(people: Sequence[PlannedRequest], progress: Report) -> list[PlannedRequest]:
    """Those whose plans have no steps yet are planned round those before."""
    people, scene = list(people), people[0].scene
    for number, person in enumerate(people):
        if any(one.name == person_name(number) for one in scene.instances):
            raise InputError(
                f"The scene has a {person_name(number)!r} of its own. Rename it, or drop it with --ignore."
            )
        if person.plan.steps:
            continue
        before, rng = [role_of(one) for one in people[:number]], np.random.default_rng(person.options.seed)
        with prefixed(person_name(number)):
            role = replace(role_of(person), scene=scene_after(scene, before))
            roles, done = plan_among(role, before, rng, about(number, progress))
        people[number] = replace(person, plan=replace(person.plan, warnings=done.warnings, left_out=done.left_out))
        people[: number + 1] = map(with_role, people, roles)
    return people


def together(people: Sequence[PlannedRequest]) -> PlannedRequest:
    """The first person with the others, who all idle until the last is done."""
    roles = equally_long([role_of(one) for one in people])
    return PlannedRequest.of([with_role(one, role) for one, role in zip(people, roles)])


def with_plan(people: Sequence[PlannedRequest], number: int, plan: Plan) -> list[PlannedRequest] | None:
    """With another plan for one of them, to which later people adapt. None if they cannot, or it meets others."""
    people = [replace(one, plan=plan) if k == number else one for k, one in enumerate(people)]
    if any(one.partner is not None for one in plan.steps):
        was, pair = role_of(people[0]).busy.steps, refitted(*map(role_of, people[:2]))
        if not pair or (number and not all(map(same_route, was, pair[0].steps))):  # the first has their motion by then
            return None
        people[:2] = map(with_role, people, pair)
    roles = [role_of(one).busy for one in people]
    if not keep_apart(roles[: number + 1]):
        return None
    for k in range(number + 1, len(roles)):
        if not any(one.partner is not None for one in roles[k].steps):
            role = replace(roles[k], scene=scene_after(people[0].scene, roles[:k]))
            fitted = _on_the_same_ways(role, roles[:k]) or _on_other_ways(role, roles[:k])
            if not fitted or any(len(now.steps) != len(was.steps) for now, was in zip(fitted, roles[: number + 1])):
                return None  # it is too late for those to step aside
            roles[: k + 1] = fitted
            people[number + 1 : k + 1] = map(with_role, people[number + 1 :], fitted[number + 1 :])
    return people


def _on_the_same_ways(role: Role, before: Sequence[Role]) -> list[Role] | None:
    """Those before, and then this one with the waits that it now needs."""
    if not role.scene.reserved.keys().isdisjoint(one.step.object for one in role.steps):
        return None
    orders = [replace(order, given=one, binding=True) for order, one in zip(role.orders, role.steps)]
    try:
        plan_steps(orders, role.scene, role.state, replace(role.config, quick=True), np.random.default_rng(0))
    except (ImpossibleError, InputError):
        return None
    return [*before, timed] if (timed := retimed(role, before)) else None


def _on_other_ways(role: Role, before: Sequence[Role]) -> list[Role] | None:
    """From the same start, with the same things and landmarks. What a plan file gave is never changed."""
    if any(one.given for one in role.orders):
        return None
    orders = tuple(one for one in role.orders if not one.idle)
    asked = Role(role.scene, role.state, replace(role.config, quick=True), orders)
    try:
        return plan_among(asked, before, np.random.default_rng(0))[0]
    except (ImpossibleError, InputError):
        return None


def about(number: int, progress: Report) -> Report:
    return lambda stage, done, total: progress(f"{person_name(number)}: {stage}", done, total)
