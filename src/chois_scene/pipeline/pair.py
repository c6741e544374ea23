"""Two people who work together. The first person's instruction is for both, and the partner is always person 1."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.plan import MOST_PEOPLE
from ..core.steps import person_name
from ..core.world import WorldState
from ..errors import InputError
from ..planning.pairing import Pair, is_for_two
from ..progress import Report
from .bodies import chosen_traits
from .people import role_of, with_role
from .request import PlannedRequest


def with_partner(people: Sequence[PlannedRequest]) -> list[PlannedRequest]:
    """As they were parsed, with a second person put in if the first one's orders need one. Raises `InputError`."""
    first, *others = people
    given = bool(others) and is_for_two(first.orders) and others[0].orders[0].in_file and is_for_two(others[0].orders)
    for number, other in list(enumerate(others, 1))[given:]:
        if is_for_two(other.orders):
            raise InputError(f"{person_name(number)} cannot have a partner. Make that the first instruction.")
    if not is_for_two(first.orders):
        return list(people)
    if first.options.method:
        raise InputError(f"--method {first.options.method} animates one person. Leave it out, or leave out the other.")
    if given and others[0].plan.height_m != first.plan.height_m:
        if not first.options.height:
            raise InputError("Two who work together are equally tall. Give `also[0]` the same `height`.")
        others[0] = _as_tall(others[0], first)
    if given:  # the stored way was found for two of the first one's girth
        others[0] = replace(others[0], config=replace(others[0].config, person=first.config.person))
    else:
        if others and others[0].orders[0].in_file:
            raise InputError("`also[0]` is the `partner`, so it needs their half of each step that is done together.")
        if len(people) == MOST_PEOPLE:
            raise InputError(f"A run has at most {MOST_PEOPLE} people, and with the partner this one has more.")
        partner = replace(first, options=first.options.of_person(1), orders=(), state=WorldState())
        plan = replace(first.plan, traits=chosen_traits(partner.options))
        others.insert(0, _as_tall(replace(partner, instruction="", plan=plan), first))
    return [first, *others]


def _as_tall(partner: PlannedRequest, first: PlannedRequest) -> PlannedRequest:
    """Grasps are found for two of one height and build."""
    traits, like = partner.plan.traits, first.plan.traits
    traits = replace(traits, build=like.build) if traits and like else traits
    return replace(
        partner, plan=replace(partner.plan, height_m=first.plan.height_m, traits=traits), config=first.config
    )


def planned_as_a_pair(
    first: PlannedRequest, second: PlannedRequest, rng: np.random.Generator, progress: Report
) -> tuple[PlannedRequest, PlannedRequest]:
    pair = Pair.planned(role_of(first), role_of(second), rng, progress)
    told = replace(first.plan, warnings=(*first.plan.warnings, *pair.warnings), left_out=tuple(pair.left_out))
    said = second.instruction or ", then ".join(str(one.step) for one in pair.roles[1].steps if not one.idle)
    return with_role(replace(first, plan=told), pair.roles[0]), with_role(
        replace(second, instruction=said), pair.roles[1]
    )
