"""Draws sensible tasks from a storey's stock, none twice. Whether one has a plan is for the planner to say."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from ..core.grasps import HOLDS
from ..core.steps import Name, Step
from ..scenes.labels import kind_of
from ..scenes.relations import SIDES
from .mix import Mix
from .stock import IN_VIEW_M, Stock, Thing

MOST_MISSES = 3000
"""After this many tries in a row that give nothing new, the storey has no more tasks."""
ACTION_WEIGHTS = {"carry": 3.0, "push": 2.0, "pull": 2.0, "move": 1.5, "turn": 8.0, "walk": 0.4}
RELATION_WEIGHTS = {"near": 2.5, "on": 5.0, "under": 4.0}
"""A pair is tried as often as the product of these. Those that few objects suit are tried more."""
ERRAND_SHARE, START_SHARE = 0.2, 0.5
START_M = (1.5, 5.0)
CARRIED_M3, LIFTED_M = 0.45, (0.65, 0.8)
"""The largest bounding box of what is carried, and the length and height of what is put on furniture."""
SLID_HEIGHT_M = 0.3
FRONTED = {"chair", "tv"}
STOWED = {"stool", "box", "bin", "basket", "suitcase", "bag"}
"""What people put under a table."""
KEPT_ON_THE_FLOOR = {"chair", "stool", "table", "nightstand", "chest", "bench"}


@dataclass(frozen=True)
class Task:
    steps: tuple[Step, ...]
    add: tuple[str, ...]
    start: tuple[float, float, float] | None
    seed: int


@dataclass(frozen=True)
class _Chore:
    action: str
    object: Thing | None
    relation: str
    landmarks: tuple[Thing, ...]

    @property
    def things(self) -> tuple[Thing, ...]:
        return (self.object, *self.landmarks) if self.object else self.landmarks

    @property
    def regions(self) -> frozenset[int]:
        return frozenset.intersection(*(one.regions for one in self.things))

    @property
    def step(self) -> Step:
        names = tuple(Name(one.name) for one in self.landmarks)
        return Step(self.action, Name(self.object.name) if self.object else None, self.relation, names)

    @property
    def aim(self) -> Hashable:
        return self.object and self.object.name, self.relation, frozenset(one.name for one in self.landmarks)


def is_of(thing: Thing, classes: Sequence[str]) -> bool:
    return not classes or any(word == thing.label or kind_of(word) == thing.kind for word in classes)


def draw_tasks(stock: Stock, mix: Mix, rng: Random) -> Iterator[Task]:
    drawer, seen, misses = _Drawer(stock, mix, rng), set[Hashable](), 0
    while misses < MOST_MISSES:
        misses += 1
        fewest, most = mix.steps
        length = rng.randint(fewest + 1, most) if most > fewest and rng.random() < ERRAND_SHARE else fewest
        chores = drawer.errand(length)
        if chores and seen.isdisjoint(keys := _keys(chores)):
            seen.update(keys)
            misses = 0
            yield drawer.task(chores)


def _keys(chores: list[_Chore]) -> list[Hashable]:
    """What no other task may share. `move` may come out as any hold, so it stands for all of them."""
    if len(chores) > 1:
        return [tuple(chore.aim for chore in chores)]
    return [(action, chores[0].aim) for action in (HOLDS if chores[0].action == "move" else [chores[0].action])]


class _Drawer:
    def __init__(self, stock: Stock, mix: Mix, rng: Random) -> None:
        self._stock, self._mix, self._rng = stock, mix, rng
        self._objects = [one for one in stock.objects if is_of(one, mix.classes)]
        self._extras = [one for one in stock.extras if is_of(one, mix.classes)]
        self._landmarks = [one for one in stock.landmarks if is_of(one, mix.landmarks)]
        self._pairs = mix.pairs
        self._weights = [ACTION_WEIGHTS[action] * RELATION_WEIGHTS.get(one, 1.0) for action, one in self._pairs]

    def errand(self, length: int) -> list[_Chore] | None:
        """Nothing that is moved has another part in it, so that no step undoes or upsets another."""
        chores: list[_Chore] = []
        for _ in range(1 + 20 * (length - 1)):
            chore = self._chore(adds=bool(self._stock.extras) and not chores)
            if chore and all(_go_together(chore, other) for other in chores):
                chores.append(chore)
            if len(chores) == length:
                return chores
            if not chores:
                break
        return None

    def task(self, chores: list[_Chore]) -> Task:
        rng, first = self._rng, chores[0].things[0]
        regions = frozenset.intersection(*(chore.regions for chore in chores))
        spots = [spot for spot in self._stock.spots if spot.region in regions]
        spots = [
            spot for spot in spots if START_M[0] < math.dist(spot.at, first.centre) - first.length_m / 2 < START_M[1]
        ]
        start = (*rng.choice(spots).at, 15.0 * rng.randrange(24)) if spots and rng.random() < START_SHARE else None
        add = f"{first.name}={first.add},at={first.centre[0]}:{first.centre[1]}:{15 * rng.randrange(24)}"
        return Task(tuple(chore.step for chore in chores), (add,) if first.add else (), start, rng.randrange(2**31))

    def _chore(self, adds: bool) -> _Chore | None:
        action, relation = self._rng.choices(self._pairs, self._weights)[0]
        suited = [one for one in (self._extras if adds else self._objects) if _suits(one, action)]
        moved = self._placed(self._pick(suited)) if adds else self._pick(suited)
        if not moved and (action != "walk" or adds or self._mix.classes):
            return None
        fitting = [one for one in self._landmarks if not moved or self._is_worth(moved, relation, one)]
        if not (first := self._pick([one for one in fitting if _offers(one, relation, moved)])):
            return None
        second = self._pick([one for one in fitting if _frame(first, one, moved)]) if relation == "between" else None
        if relation == "between" and not second:
            return None
        chore = _Chore(action, moved, relation, (first, second) if second else (first,))
        return chore if chore.regions else None

    def _pick(self, things: list[Thing]) -> Thing | None:
        """Each class is as likely as another, however many it has, and what stands on the floor more so."""
        counts = Counter(one.label for one in things)
        weights = [(1.0 if one.on_floor else 0.2) / counts[one.label] for one in things]
        return self._rng.choices(things, weights)[0] if things else None

    def _placed(self, thing: Thing | None) -> Thing | None:
        spots = [spot for spot in self._stock.spots if thing and spot.room_m > math.hypot(*thing.size[:2]) / 2 + 0.2]
        if not thing or not spots:
            return None
        spot = self._rng.choices(spots, [spot.room_m**2 for spot in spots])[0]
        return replace(thing, centre=spot.at, regions=frozenset([spot.region]))

    def _is_worth(self, moved: Thing, relation: str, landmark: Thing) -> bool:
        """Whether the object is as far off as the mix asks, and too far for the relation to hold already."""
        gap, (least, most) = moved.gap_to(landmark), self._mix.distance
        if moved.name == landmark.name or moved.regions.isdisjoint(landmark.regions) or not least <= gap <= most:
            return False
        if relation == "facing":
            return gap > 0.3 and (gap < IN_VIEW_M / 2 if moved.add else landmark.name in moved.in_view)
        return gap > (0.1 if relation in ("on", "under") else 1.0)


def _suits(thing: Thing, action: str) -> bool:
    carried = thing.liftable and thing.length_m <= HOLDS["carry"].largest_side and math.prod(thing.size) <= CARRIED_M3
    slid = thing.on_floor and thing.size[2] >= SLID_HEIGHT_M
    turned = thing.on_floor and thing.kind in FRONTED
    return {"carry": carried, "push": slid, "pull": slid, "move": carried or slid, "turn": turned}.get(action, False)


def _offers(landmark: Thing, relation: str, moved: Thing | None) -> bool:
    if relation in SIDES:
        return relation in landmark.open_sides
    if relation not in ("on", "under"):
        return True
    if not moved or landmark.top_m is None or moved.length_m > min(landmark.size[:2]):
        return False
    if relation == "under":
        return landmark.kind == "table" and moved.kind in STOWED and moved.size[2] < landmark.top_m - 0.1
    return moved.kind not in KEPT_ON_THE_FLOOR and moved.length_m <= LIFTED_M[0] and moved.size[2] <= LIFTED_M[1]


def _frame(first: Thing, second: Thing, moved: Thing | None) -> bool:
    """Whether two landmarks have a gap between them that takes the object, or a person."""
    return second.name in first.in_view and first.gap_to(second) > (moved.length_m if moved else 0.5) + 0.3


def _go_together(first: _Chore, second: _Chore) -> bool:
    for one, other in ((first, second), (second, first)):
        if one.object and one.object.name in (thing.name for thing in other.things):
            return False
    return first.landmarks != second.landmarks and not first.regions.isdisjoint(second.regions)
