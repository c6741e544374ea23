"""Someone who would stand in another's way goes and stands somewhere else."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...core.steps import Step
from ...errors import ImpossibleError
from ...geometry.transforms import lengths
from ...language.grounding.referents import Referents
from ...scenes.goals import Goal, Point
from ...scenes.scene import Scene
from ..orders import Order, plan_order
from ..search.corridors import floor_plan
from ..search.person import Person
from .idling import Role
from .occupancy import PER_SECOND, Cylinders, during, meet, walking_radius_m
from .schedule import Traffic, waits_for

ROOM_M, SPARE_M = (0.26, 0.4), 0.06
"""A place to stand has at least the first to the nearest thing, and better the second."""
PLACES_TRIED, APART_M = 3, 0.7


def places_off(ways: Cylinders, scene: Scene, person: Person, near: np.ndarray) -> Iterator[Point]:
    """On open floor that is on none of the ways, the shortest walk away first."""
    plan, heights = floor_plan(scene, person), ways[:, 3:] - scene.level_m
    usable, ways = plan.room > ROOM_M[0], ways[(heights[:, 0] < person.height_m) & (heights[:, 1] > 0)]
    for radius_m in np.unique(ways[:, 2]):
        usable &= ~plan.around(ways[ways[:, 2] == radius_m, :2], radius_m + walking_radius_m(person) + SPARE_M, False)
    costs = (plan.distances(plan.around(near[None], 0.25)) + 5 * (ROOM_M[1] - plan.room).clip(0))[usable]
    spots = plan.centres(usable)[costs.argsort()[: np.isfinite(costs).sum()]].round(2)
    for _ in range(PLACES_TRIED):
        if len(spots):
            yield float(spots[0, 0]), float(spots[0, 1])
            spots = spots[lengths(spots - spots[0]) > APART_M]


def walk_aside(place: Point, scene: Scene) -> Order:
    return Order(Step("walk", None, None, ()), Goal(place), idle=True).raised(scene.level_m)


def out_of_the_way(before: Sequence[Role], way: Cylinders) -> list[Role] | None:
    """With a walk at the end for each of them who would stay on that way. None if there is nobody who can."""
    roles = [one.busy for one in before]
    blocking = [k for k, one in enumerate(roles) if meet(way, during(one.occupancy.body[-1:], 0, len(way))).any()]
    for number in blocking:
        if not (moved := _stepped_aside(roles, number, way)):
            return None
        roles[number] = moved
    return roles if blocking else None


def _stepped_aside(roles: Sequence[Role], number: int, way: Cylinders) -> Role | None:
    role, first = roles[number], roles[number].seconds * PER_SECOND
    others = [one.occupancy.for_later_people() for one in roles[:number]]
    others += [one.occupancy.for_earlier_people() for one in roles[number + 1 :]]
    traffic = Traffic.of([*others, way[:1]])  # whoever needs the way waits at their start
    ways = np.vstack([Traffic(way).places, Traffic(traffic.cylinders[min(first, len(traffic.cylinders) - 1) :]).places])
    state, config = role.last_state, replace(role.config, quick=True)
    scene = role.scene.at(state)
    for place in () if state.seating else places_off(ways, scene, config.person, np.array(state.stance)[:2]):
        with suppress(ImpossibleError):
            order = walk_aside(place, scene)
            walk = plan_order(order, Referents(order.step, scene), state, config, np.random.default_rng(0))[0]
            own = role.then(order, walk).occupancy.for_later_people()[first:]
            if (waits := waits_for([walk], own, traffic, [0], role.seconds)) is not None:
                return role.idling(waits[0]).then(order, walk)
    return None
