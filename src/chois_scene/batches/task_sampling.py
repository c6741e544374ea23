"""Samples plausible moves of furniture, without repeats. The planner decides later which are feasible."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from ..core.grasps import HOLDS
from ..core.steps import Name, Step
from ..scenes.labels import kind_of
from ..scenes.relations import SIDES
from .scene_index import IN_VIEW_M, KEPT_ON_THE_FLOOR, IndexedInstance, SceneIndex
from .task_filter import TaskFilter

MOST_MISSES = 3000
"""After this many tries in a row that give nothing new, the storey has no more tasks."""
ACTION_WEIGHTS = {"carry": 3.0, "push": 2.0, "pull": 2.0, "move": 1.5, "turn": 8.0, "walk": 0.4}
RELATION_WEIGHTS = {"near": 2.5, "on": 5.0, "under": 4.0}
"""An action and a relation are drawn with the product of their weights. Those that few objects suit weigh more."""
LONGER_SHARE, START_SHARE = 0.2, 0.5
"""The shares of tasks that get more than the fewest steps, and a start of their own."""
START_M = (1.5, 5.0)
"""The range of distances from such a start to the first object."""
CARRIED_M3, LIFTED_M = 0.45, (0.65, 0.8)
"""The largest bounding box of what is carried, and the length and height of what is put on furniture."""
SLID_HEIGHT_M = 0.3
FRONTED = {"chair", "tv"}
"""What people turn to face something."""
STOWED = {"stool", "box", "bin", "basket", "suitcase", "bag"}
"""What people put under a table."""


@dataclass(frozen=True)
class SampledTask:
    steps: tuple[Step, ...]
    add: tuple[str, ...]
    start: tuple[float, float, float] | None
    seed: int


@dataclass(frozen=True)
class _SampledStep:
    action: str
    object: IndexedInstance | None
    relation: str
    landmarks: tuple[IndexedInstance, ...]

    @property
    def things(self) -> tuple[IndexedInstance, ...]:
        return (self.object, *self.landmarks) if self.object else self.landmarks

    @property
    def regions(self) -> frozenset[int]:
        return frozenset.intersection(*(one.regions for one in self.things))

    @property
    def named(self) -> Step:
        names = tuple(Name(one.name) for one in self.landmarks)
        return Step(self.action, Name(self.object.name) if self.object else None, self.relation, names)

    @property
    def goal(self) -> Hashable:
        return self.object and self.object.name, self.relation, frozenset(one.name for one in self.landmarks)


def is_of(thing: IndexedInstance, classes: Sequence[str]) -> bool:
    return not classes or any(word == thing.label or kind_of(word) == thing.kind for word in classes)


def sample_tasks(index: SceneIndex, task_filter: TaskFilter, rng: Random) -> Iterator[SampledTask]:
    sampler, seen, misses = _TaskSampler(index, task_filter, rng), set[Hashable](), 0
    while task_filter.pairs and misses < MOST_MISSES:
        misses += 1
        fewest, most = task_filter.steps
        length = rng.randint(fewest + 1, most) if most > fewest and rng.random() < LONGER_SHARE else fewest
        steps = sampler.draw_steps(length)
        if steps and seen.isdisjoint(keys := _keys(steps)):
            seen.update(keys)
            misses = 0
            yield sampler.task_of(steps)


def drawn_start(
    index: SceneIndex, first: IndexedInstance, regions: frozenset[int], rng: Random
) -> tuple[float, float, float] | None:
    spots = [spot for spot in index.spots if spot.region in regions]
    spots = [spot for spot in spots if START_M[0] < math.dist(spot.at, first.centre) - first.length_m / 2 < START_M[1]]
    return (*rng.choice(spots).at, 15.0 * rng.randrange(24)) if spots and rng.random() < START_SHARE else None


def _keys(steps: list[_SampledStep]) -> list[Hashable]:
    """Tasks that share a key are repeats. `move` may be planned as any hold, so it has the keys of them all."""
    if len(steps) > 1:
        return [tuple(step.goal for step in steps)]
    return [(action, steps[0].goal) for action in (HOLDS if steps[0].action == "move" else [steps[0].action])]


class _TaskSampler:
    def __init__(self, index: SceneIndex, task_filter: TaskFilter, rng: Random) -> None:
        self._index, self._filter, self._rng = index, task_filter, rng
        self._objects = [one for one in index.objects if is_of(one, task_filter.classes)]
        self._addable = [one for one in index.addable if is_of(one, task_filter.classes)]
        self._landmarks = [one for one in index.landmarks if is_of(one, task_filter.landmarks)]
        self._pairs = task_filter.pairs
        self._weights = [ACTION_WEIGHTS[action] * RELATION_WEIGHTS.get(one, 1.0) for action, one in self._pairs]

    def draw_steps(self, length: int) -> list[_SampledStep] | None:
        """A moved object appears in no other step, so that no step undoes another. None if the draw fails."""
        steps: list[_SampledStep] = []
        for _ in range(1 + 20 * (length - 1)):
            step = self._draw_step(adds=bool(self._index.addable) and not steps)
            if step and all(_compatible(step, other) for other in steps):
                steps.append(step)
            if len(steps) == length:
                return steps
            if not steps:
                break
        return None

    def task_of(self, steps: list[_SampledStep]) -> SampledTask:
        rng, first = self._rng, steps[0].things[0]
        regions = frozenset.intersection(*(step.regions for step in steps))
        start = drawn_start(self._index, first, regions, rng)
        add = f"{first.name}={first.add},at={first.centre[0]}:{first.centre[1]}:{15 * rng.randrange(24)}"
        return SampledTask(
            tuple(step.named for step in steps), (add,) if first.add else (), start, rng.randrange(2**31)
        )

    def _draw_step(self, adds: bool) -> _SampledStep | None:
        action, relation = self._rng.choices(self._pairs, self._weights)[0]
        suited = [one for one in (self._addable if adds else self._objects) if _suits(one, action)]
        moved = self._placed(self._pick(suited)) if adds else self._pick(suited)
        if not moved and (action != "walk" or adds or self._filter.classes):
            return None
        fitting = [one for one in self._landmarks if not moved or self._needs_moving(moved, relation, one)]
        if not (first := self._pick([one for one in fitting if _affords(one, relation, moved)])):
            return None
        second = self._pick([one for one in fitting if _have_gap(first, one, moved)]) if relation == "between" else None
        if relation == "between" and not second:
            return None
        step = _SampledStep(action, moved, relation, (first, second) if second else (first,))
        return step if step.regions else None

    def _pick(self, things: list[IndexedInstance]) -> IndexedInstance | None:
        """Every class is equally likely, however many instances it has. What is not on the floor is less likely."""
        counts = Counter(one.label for one in things)
        weights = [(1.0 if one.on_floor else 0.2) / counts[one.label] for one in things]
        return self._rng.choices(things, weights)[0] if things else None

    def _placed(self, thing: IndexedInstance | None) -> IndexedInstance | None:
        spots = [
            spot for spot in self._index.spots if thing and spot.clearance_m > math.hypot(*thing.size[:2]) / 2 + 0.2
        ]
        if not thing or not spots:
            return None
        spot = self._rng.choices(spots, [spot.clearance_m**2 for spot in spots])[0]
        return replace(thing, centre=spot.at, regions=frozenset([spot.region]))

    def _needs_moving(self, moved: IndexedInstance, relation: str, landmark: IndexedInstance) -> bool:
        """Whether the object is as far off as the filter asks, and too far for the relation to hold already."""
        gap, (least, most) = moved.gap_to(landmark), self._filter.distance
        if moved.name == landmark.name or moved.regions.isdisjoint(landmark.regions) or not least <= gap <= most:
            return False
        if relation == "facing":
            return gap > 0.3 and (gap < IN_VIEW_M / 2 if moved.add else landmark.name in moved.in_view)
        return gap > (0.1 if relation in ("on", "under") else 1.0)


def _suits(thing: IndexedInstance, action: str) -> bool:
    carried = thing.liftable and thing.length_m <= HOLDS["carry"].largest_side and math.prod(thing.size) <= CARRIED_M3
    slid = thing.on_floor and thing.size[2] >= SLID_HEIGHT_M
    turned = thing.on_floor and thing.kind in FRONTED
    return {"carry": carried, "push": slid, "pull": slid, "move": carried or slid, "turn": turned}.get(action, False)


def _affords(landmark: IndexedInstance, relation: str, moved: IndexedInstance | None) -> bool:
    if relation in SIDES:
        return relation in landmark.open_sides
    if relation not in ("on", "under"):
        return True
    if not moved or landmark.top_m is None or moved.length_m > min(landmark.size[:2]):
        return False
    if relation == "under":
        return landmark.kind == "table" and moved.kind in STOWED and moved.size[2] < landmark.top_m - 0.1
    return moved.kind not in KEPT_ON_THE_FLOOR and moved.length_m <= LIFTED_M[0] and moved.size[2] <= LIFTED_M[1]


def _have_gap(first: IndexedInstance, second: IndexedInstance, moved: IndexedInstance | None) -> bool:
    """Whether two landmarks have a gap between them that takes the object, or a person."""
    return second.name in first.in_view and first.gap_to(second) > (moved.length_m if moved else 0.5) + 0.3


def _compatible(first: _SampledStep, second: _SampledStep) -> bool:
    for one, other in ((first, second), (second, first)):
        if one.object and one.object.name in (thing.name for thing in other.things):
            return False
    return first.landmarks != second.landmarks and not first.regions.isdisjoint(second.regions)
