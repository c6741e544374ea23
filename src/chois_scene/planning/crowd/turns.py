"""Plans one more person: their steps as if the others had finished, and then the waits that keep them apart."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...core.plan import person_name
from ...errors import ImpossibleError, InputError
from ...geometry.transforms import lengths
from ...progress import Report, silent
from ..advancing import PartialPlan
from ..search.corridors import floor_plan
from ..sequencing import plan_steps
from .idling import Role
from .occupancy import BODY_M, STRIDING_M, Cylinders, during, meet
from .reserving import earliest_starts, on_seats, with_people
from .schedule import Traffic, waits_for

TRIES, PATIENCE_S = 4, 4
"""Another way is looked for, so many times, while the best means waiting longer than this in all."""
ROUND_M = 0.2
"""A route is planned this much farther from where someone stays than their own cylinders reach."""
OPEN_FLOOR_M, START_CLEAR_M = 0.35, 0.05


@dataclass(frozen=True)
class Attempt:
    role: Role
    """Without waits."""
    done: PartialPlan
    waits: tuple[int, ...] | None

    @property
    def cost_s(self) -> float:
        return np.inf if self.waits is None else sum(self.waits) + self.role.seconds


def plan_among(
    role: Role, before: Sequence[Role], rng: np.random.Generator, report: Report = silent
) -> tuple[Role, PartialPlan]:
    """The role with its steps, and what the planner has to tell. Raises `InputError` or `ImpossibleError`."""
    people = [one.occupancy.for_later_people() for one in before]
    traffic, seats = Traffic.of(people), list(on_seats(before))
    staying = [(number, _widened(one.occupancy.body[-1])) for number, one in enumerate(before)]

    def attempt(asked: Role, places: list[tuple[int, Cylinders]], quick: bool) -> Attempt:
        config = replace(asked.config, quick=asked.config.quick or quick)
        done = plan_steps(asked.orders, with_people(role.scene, places), asked.state, config, rng, report)
        own = replace(role, orders=done.orders, steps=done.steps)
        earliest = earliest_starts(own.steps, before)
        return Attempt(own, done, waits_for(own.steps, own.occupancy.for_earlier_people(), traffic, earliest))

    places, asked, attempts = seats + staying, role, list[Attempt]()
    if role.orders[0].given:  # a plan file's ways are kept, if they can be
        with suppress(ImpossibleError, InputError):
            attempts.append(attempt(role, seats, quick=False))
    if not attempts or attempts[0].waits is None:
        try:
            attempts.append(attempt(role, places, quick=True))
        except (ImpossibleError, InputError):  # they may get by before the others come to stay there
            attempts.append(attempt(role, places := seats.copy(), quick=False))
    for _ in range(TRIES - 1):
        best = min(attempts, key=lambda one: one.cost_s)
        if best.waits is not None and (sum(best.waits) <= PATIENCE_S or role.orders[0].given):
            break
        asked, more = _otherwise(asked, attempts[-1].role, people, traffic, _may_start_anywhere(role))
        try:
            attempts.append(attempt(asked, places + more, quick=True))
            places += more
        except (ImpossibleError, InputError):
            if not more:
                break
            with suppress(ImpossibleError, InputError):
                attempts.append(attempt(asked, places, quick=True))
    best = min(attempts, key=lambda one: one.cost_s)
    if best.waits is None:
        raise ImpossibleError(_in_the_way(best.role, people))
    return best.role.delayed(best.waits), best.done


def keep_apart(roles: Sequence[Role]) -> bool:
    """Whether people whose times are settled never meet, and none needs a thing too soon."""
    for number, role in enumerate(roles[1:], 1):
        if not any(one.partner is not None for one in role.steps):
            traffic = Traffic.of([one.occupancy.for_later_people() for one in roles[:number]])
            earliest = earliest_starts(role.steps, roles[:number])
            waits = waits_for(role.steps, role.occupancy.for_earlier_people(), traffic, earliest)
            if waits is None or any(waits):
                return False
    return True


def _may_start_anywhere(role: Role) -> bool:
    return not (role.state.stance or role.orders[0].given or role.orders[0].step.action == "start")


def _widened(cylinders: Cylinders) -> Cylinders:
    return cylinders[cylinders[:, 2] > 0] + [0, 0, ROUND_M, 0, 0]


def _otherwise(
    asked: Role, failed: Role, people: Sequence[Cylinders], traffic: Traffic, start_is_open: bool
) -> tuple[Role, list[tuple[int, Cylinders]]]:
    """What to try next: a start and an end that are on nobody's way, and a detour round the first meeting."""
    own, ways = failed.occupancy.for_earlier_people(), traffic.places
    clear_m = failed.config.person.size * BODY_M + STRIDING_M + START_CLEAR_M
    if not traffic.free_seconds(own[-1])[min(failed.seconds, traffic.seconds) :].all():
        near = ways[lengths(ways[:, :2] - own[-1, 0, :2]) < 2.0]
        kept_clear = np.vstack([asked.config.kept_clear, near[:, :3] + [0, 0, clear_m]])
        asked = replace(asked, config=replace(asked.config, kept_clear=kept_clear))
    if start_is_open:
        start = own[0, 0, :2].astype(float)
        if not traffic.free_seconds(own[0]).all():
            return replace(asked, state=replace(asked.state, stance=_clear_of(failed, ways, clear_m, start))), []
        asked = replace(asked, state=replace(asked.state, stance=tuple(start.round(2).tolist())))
    if not (meeting := _first_meeting(own, people)):
        return asked, []
    number, cylinders = meeting
    return asked, [(number, _widened(cylinders))]


def _clear_of(role: Role, ways: Cylinders, clear_m: float, wanted: np.ndarray) -> tuple[float, ...] | None:
    """The nearest open floor that is on none of the ways."""
    plan = floor_plan(role.scene, role.config.person)
    usable = plan.room > OPEN_FLOOR_M
    ways = ways[(ways[:, 3] < role.config.person.height_m) & (ways[:, 4] > 0)]
    for radius_m in np.unique(ways[:, 2]):
        usable &= ~plan.around(ways[ways[:, 2] == radius_m, :2], radius_m + clear_m, joined=False)
    walked = plan.distances(plan.around(wanted[None], 0.15))[usable]
    if not np.isfinite(walked).any():
        return None
    return tuple(plan.centres(usable)[walked.argmin()].round(2).tolist())


def _first_meeting(own: Cylinders, people: Sequence[Cylinders]) -> tuple[int, Cylinders] | None:
    """If nobody waited: whom the person would meet first, and which of their cylinders."""
    samples, found = max(map(len, (own, *people))), []
    for number, other in enumerate(during(one, 0, samples) for one in people):
        if (met := meet(during(own, 0, samples), other)).any():
            sample = int(met.any(axis=1).argmax())
            found.append((sample, number, other[sample, met[sample]]))
    return min(found, key=lambda one: one[0])[1:] if found else None


def _in_the_way(role: Role, people: Sequence[Cylinders]) -> str:
    own = role.occupancy.for_earlier_people()
    staying = [one[-1:] for one in people]
    meeting = _first_meeting(own, staying) or _first_meeting(own, people)
    who = f"{person_name(meeting[0])} (at {meeting[1][0, 0]:.1f},{meeting[1][0, 1]:.1f})" if meeting else "the others"
    return f"There is no way past {who}, however long they wait. Give them tasks or starts that are farther apart."
