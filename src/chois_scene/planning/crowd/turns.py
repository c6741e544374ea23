"""Plans one more person: their steps as if the others had finished, and then the waits that keep them apart."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...core.steps import person_name
from ...errors import ImpossibleError, InputError
from ...geometry.transforms import lengths
from ...progress import Report, silent
from ..advancing import PartialPlan
from ..sequencing import plan_steps
from .footfall import Footfall
from .idling import Role
from .occupancy import Cylinders, during, meet, walking_radius_m
from .reserving import Places, earliest_starts, on_seats, with_people
from .schedule import Traffic, waits_for
from .stepping_aside import out_of_the_way, places_off, walk_aside

RETRIES = 3
"""Another start, goal or way is looked for so many times, while no waiting helps."""
PATIENCE_S, MID_WAY_M = 4, 1.2
"""Whoever would wait longer than the first looks for a way round, unless they have business within the second."""
ROUND_M = 0.2
"""A route is planned this much farther from where someone stays than their own cylinders reach."""
NEAR_THE_END_M = 2.0


@dataclass(frozen=True)
class Turn:
    """One way for a person to do their task."""

    asked: Role
    avoided: Places
    done: PartialPlan
    role: Role
    """With steps, but no waits."""
    before: Sequence[Role]
    waits: tuple[int, ...] | None = None

    @property
    def cost_s(self) -> float:
        return np.inf if self.waits is None else sum(self.waits) + self.role.seconds

    @property
    def way(self) -> Cylinders:
        return self.role.occupancy.for_earlier_people()

    def among(self, before: Sequence[Role]) -> "Turn":
        return replace(self, before=before, waits=_waits(self.role, before))


def plan_among(
    role: Role, before: Sequence[Role], rng: np.random.Generator, report: Report = silent
) -> tuple[list[Role], PartialPlan]:
    """Those `before`, of whom some may now step aside, and then this one. Raises `InputError` or `ImpossibleError`."""
    footfall = Footfall(Traffic.of(_ways(before)), role.config.person)

    def turn(asked: Role, avoided: Places, quick: bool = True) -> Turn:
        config = replace(asked.config, quick=asked.config.quick or quick, footfall=footfall)
        done = plan_steps(asked.orders, with_people(role.scene, avoided), asked.state, config, rng, report)
        return Turn(asked, avoided, done, replace(role, orders=done.orders, steps=done.steps), before).among(before)

    def first_of(tries: Iterable[tuple[Role, Places]]) -> Turn | None:
        for asked, avoided in tries:
            with suppress(ImpossibleError, InputError):
                return turn(asked, avoided)
        return None

    seats, best, given = list(on_seats(before)), None, any(one.given for one in role.orders)
    if given:  # a plan file's ways are kept, if they can be
        with suppress(ImpossibleError, InputError):
            best = turn(role, seats, quick=False)
    if not best or best.waits is None:
        staying = [(k, _widened(one.occupancy.body[-1])) for k, one in enumerate(before)]
        best = first_of([(role, seats + staying)]) or turn(
            role, seats, quick=False
        )  # they may get by before those stay
    for left in reversed(range(1 + RETRIES)):
        if best.waits is not None or (best := _with_room_made(best)).waits is not None:
            break
        if not (other := left and first_of(_otherwise(best, start_is_open=_may_start_anywhere(role)))):
            raise ImpossibleError(_in_the_way(best))
        best = other
    if not given and (other := first_of(_way_round(best))) and other.cost_s < best.cost_s:
        best = other
    assert best.waits is not None
    return [*best.before, best.role.delayed(best.waits)], best.done


def keep_apart(roles: Sequence[Role]) -> bool:
    """Whether people whose times are settled never meet, and none needs a thing too soon."""
    alone = (k for k, role in enumerate(roles) if k and all(one.partner is None for one in role.steps))
    return all(_waits(roles[k], roles[:k]) == (0,) * len(roles[k].steps) for k in alone)


def retimed(role: Role, before: Sequence[Role]) -> Role | None:
    """On the same ways, with new waits if the old ones no longer keep it apart from those. None if no waits do."""
    if _waits(role, before) == (0,) * len(role.steps):
        return role
    kept = [k for k, one in enumerate(role.steps) if not (one.idle and one.step.action == "wait")]
    role = replace(role, orders=tuple(role.orders[k] for k in kept), steps=tuple(role.steps[k] for k in kept))
    return None if (waits := _waits(role, before)) is None else role.delayed(waits)


def _with_room_made(turn: Turn) -> Turn:
    """With those who would stay in its way stepping aside, if it can then be taken."""
    moved = out_of_the_way(turn.before, turn.way)
    helped = turn.among(moved) if moved and keep_apart(moved) else turn
    return turn if helped.waits is None else helped


def _waits(role: Role, before: Sequence[Role]) -> tuple[int, ...] | None:
    earliest = earliest_starts(role.steps, before)
    return waits_for(role.steps, role.occupancy.for_earlier_people(), Traffic.of(_ways(before)), earliest)


def _ways(before: Sequence[Role]) -> list[Cylinders]:
    return [one.occupancy.for_later_people() for one in before]


def _may_start_anywhere(role: Role) -> bool:
    return not (role.state.stance or role.orders[0].given or role.orders[0].step.action == "start")


def _widened(cylinders: Cylinders) -> Cylinders:
    return cylinders[cylinders[:, 2] > 0] + [0, 0, ROUND_M, 0, 0]


def _otherwise(last: Turn, start_is_open: bool) -> Iterator[tuple[Role, Places]]:
    """What to try next: to start and to end on nobody's way, or to go round where they would first meet someone."""
    asked, person, way, traffic = last.asked, last.asked.config.person, last.way, Traffic.of(_ways(last.before))
    start, ways = way[0, 0, :2].astype(float), traffic.places
    if not traffic.free_seconds(way[0]).all() and not any(one.idle for one in asked.orders):
        for place in places_off(ways, asked.scene, person, start):
            if start_is_open:
                yield replace(asked, state=replace(asked.state, stance=place)), last.avoided
            else:
                at = int(asked.orders[0].step.action == "start")
                orders = (*asked.orders[:at], walk_aside(place, asked.scene), *asked.orders[at:])
                stance = asked.state.stance or (None if at else tuple(start.tolist()))
                yield replace(asked, orders=orders, state=replace(asked.state, stance=stance)), last.avoided
    if start_is_open:
        asked = replace(asked, state=replace(asked.state, stance=tuple(start.round(2).tolist())))
    ends_in_the_way = not traffic.free_seconds(way[-1])[min(last.role.seconds, traffic.seconds) :].all()
    if ends_in_the_way and not len(asked.config.kept_clear):
        near = ways[lengths(ways[:, :2] - way[-1, 0, :2]) < NEAR_THE_END_M, :3] + [0, 0, walking_radius_m(person)]
        yield replace(asked, config=replace(asked.config, kept_clear=near)), last.avoided
    if meeting := _first_meeting(way, _ways(last.before)):
        yield asked, [*last.avoided, (meeting[0], _widened(meeting[1]))]


def _way_round(turn: Turn) -> Iterator[tuple[Role, Places]]:
    """For a long wait. It is no use where the two need the same place, or the same thing."""
    steps, meeting = turn.role.steps, _first_meeting(turn.way, _ways(turn.before))
    if meeting and sum(turn.waits or ()) > PATIENCE_S + max(earliest_starts(steps, turn.before)):
        stops = [one.timeline.root[[0, -1]] for one in steps]
        stops += [one.timeline.root[[max(held.contact.first, 0)]] for one in steps for held in one.timeline.handlings]
        if lengths(np.vstack(stops)[:, None, :2] - meeting[1][:, :2]).min() > MID_WAY_M:
            yield turn.asked, [*turn.avoided, (meeting[0], _widened(meeting[1]))]


def _first_meeting(own: Cylinders, people: Sequence[Cylinders]) -> tuple[int, Cylinders] | None:
    """If nobody waited: whom the person would meet first, and which of their cylinders."""
    samples, found = max(map(len, (own, *people))), []
    for number, other in enumerate(during(one, 0, samples) for one in people):
        if (met := meet(during(own, 0, samples), other)).any():
            sample = int(met.any(axis=1).argmax())
            found.append((sample, number, other[sample, met[sample]]))
    return min(found, key=lambda one: one[0])[1:] if found else None


def _in_the_way(last: Turn) -> str:
    people = _ways(last.before)
    meeting = _first_meeting(last.way, [one[-1:] for one in people]) or _first_meeting(last.way, people)
    who = f"{person_name(meeting[0])} (at {meeting[1][0, 0]:.1f},{meeting[1][0, 1]:.1f})" if meeting else "the others"
    return f"There is no way past {who}, however long they wait. Give them tasks or starts that are farther apart."
