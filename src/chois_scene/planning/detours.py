"""From "past the sofa" and "round the other side of the table" to the points that a step goes by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..core.plan import PlannedStep
from ..core.steps import Step
from ..geometry.shape import thin
from ..geometry.transforms import lengths, wrap
from ..language.grounding.mentions import Mention
from ..language.grounding.referents import Referents
from ..scenes.goals import Goal, Point
from ..scenes.labels import BUILDING
from ..scenes.movable import on_floor
from ..scenes.rooms import Room
from ..scenes.scene import Instance, Scene
from .orders import Order, named
from .search.corridors import Stop, floor_plan
from .search.floorplan import FloorPlan

PASSING_M, ROOM_M, INTO_ROOM_M = 0.8, 0.5, 0.7
"""A way passes within the first of a thing, best with the second round it, and goes so far into a room."""
ROUND_M, BEARINGS_APART, BEARING_WITHIN = 1.1, np.radians(75), np.radians(18)
"""A way round a thing keeps within the first of it, and is given a point at each such change of bearing."""
GOES_ROUND = np.radians(95)
"""A way that turns so far about a thing, near it, goes round it."""
CHOICES, ORDERS_TRIED = 3, 4


def detours(asked: Step, plain: PlannedStep, scene: Scene, earlier: Sequence[Mention], order: Order) -> Iterator[Order]:
    """The order with `via` points for all that it is to pass, in turn. `plain` is how it would go without."""
    path = (plain.timeline.paths[plain.step.object] if plain.step.object else plain.timeline.root)[:, :2]
    way, choices = _Way(scene, floor_plan(scene), path), list[list[tuple[Point, ...]]]()
    order = replace(order, step=replace(order.step, landmarks=named(plain.step).landmarks))
    for how, phrase in asked.passing:
        things = way.meant(phrase, earlier, plain.step.object)
        there = next((one for one in things if one.name in plain.step.landmarks), None)
        if how == "other_side" and there and not plain.step.object:  # the walk ends there
            if point := way.opposite(there):
                yield replace(order, step=replace(order.step, relation=None, landmarks=()), goal=Goal(point))
            return
        found = (way.past(one) if how == "past" else way.round(one, how == "other_side") for one in things)
        choices.append([points for points in found if points is not None])
    for chosen in islice(product(*choices), ORDERS_TRIED):
        yield replace(order, via=(*order.via, *(point for points in chosen for point in points)))


@dataclass(frozen=True)
class _Way:
    scene: Scene
    plan: FloorPlan
    path: Float[Array, "frames 2"]
    """Of the object, or of the person on a walk."""

    def meant(self, phrase: str, earlier: Sequence[Mention], moved: str | None) -> list[Instance]:
        """The nearest few that fit the phrase, or with none those that the way goes round most."""
        if phrase:
            things = Referents(Step("walk", None, "near", (phrase,)), self.scene, earlier).landmarks()[0][0]
            return sorted((one for one in things if one.name != moved), key=self._gap_m)[:CHOICES]
        things = [one for one in self.scene.storey if one.kind not in BUILDING and on_floor(self.scene, one)]
        things = [one for one in things if one.name != moved and self._goes_round(one)]
        return sorted(things, key=lambda one: -abs(self._sweep(one)))[:CHOICES]

    def past(self, thing: Instance) -> tuple[Point, ...] | None:
        """The spot beside it, or in it if it is a room, that is least out of the way."""
        spots, room = self.plan.centres(self.plan.free), self.plan.room[self.plan.free]
        near = thing.depth_m(spots) > INTO_ROOM_M if isinstance(thing, Room) else self._beside(thing, PASSING_M)
        ends = (Stop.beside(self.scene, self.path[[end]], within_m=0.8).walk_m[self.plan.free] for end in (0, -1))
        costs = np.where(near, sum(ends) + 8 * (ROOM_M - room).clip(0), np.inf)
        return (_point(spots[costs.argmin()]),) if np.isfinite(costs).any() else None

    def round(self, thing: Instance, other_side: bool) -> tuple[Point, ...] | None:
        """On the side that the way does not take, unless it goes round the thing already and any side will do."""
        if not other_side and self._goes_round(thing):
            return ()
        sweep = self._sweep(thing)
        sweep -= 2 * np.pi * np.copysign(1, sweep)
        shares = np.linspace(0, 1, 1 + max(round(abs(sweep) / BEARINGS_APART), 2))[1:-1]
        points = [self._at_bearing(thing, self._bearings(thing, self.path[0]) + sweep * share) for share in shares]
        return tuple(filter(None, points)) if all(points) else None

    def opposite(self, thing: Instance) -> Point | None:
        """Across it from where the way begins."""
        return self._at_bearing(thing, self._bearings(thing, self.path[0]) + np.pi)

    def _at_bearing(self, thing: Instance, bearing: Array) -> Point | None:
        spots, room = self.plan.centres(self.plan.free), self.plan.room[self.plan.free]
        off = np.abs(wrap(self._bearings(thing, spots) - bearing))
        costs = off + 0.3 * lengths(spots - thing.position[:2]) + 4 * (ROOM_M - room).clip(0)
        costs[(off > BEARING_WITHIN) | ~self._beside(thing, ROUND_M)] = np.inf
        return _point(spots[costs.argmin()]) if np.isfinite(costs).any() else None

    def _beside(self, thing: Instance, within_m: float) -> Array:
        """Which of the free cells are so near to it, on its side of any wall."""
        return Stop.beside(self.scene, thin(thing.points[:, :2], 0.05), thing, within_m).walk_m[self.plan.free] == 0

    def _goes_round(self, thing: Instance) -> bool:
        near = (np.abs(self.path - self.path.clip(*thing.bounds[:, :2])) < ROUND_M).all(axis=1).any()
        return bool(near and abs(self._sweep(thing)) > GOES_ROUND)

    def _sweep(self, thing: Instance) -> float:
        bearings = np.unwrap(self._bearings(thing, self.path))
        return float(bearings[-1] - bearings[0])

    def _bearings(self, thing: Instance, points: Float[Array, "*n 2"]) -> Float[Array, "*n"]:
        return np.arctan2(*(points - thing.position[:2]).T[::-1])

    def _gap_m(self, thing: Instance) -> float:
        return float(cKDTree(self.path).query(thin(thing.points[:, :2], 0.1))[0].min())


def _point(spot: Float[Array, "2"]) -> Point:
    return round(float(spot[0]), 2), round(float(spot[1]), 2)
