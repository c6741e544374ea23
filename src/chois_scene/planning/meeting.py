"""How two people get to the places where they work together, without getting in each other's way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..core.grasps import WALK
from ..geometry.shape import thin
from ..geometry.transforms import X, lengths, turn_xy
from .blocked import NO_WAY, Blocked, HowFar
from .search.floorplan import PITCH_M, FloorPlan
from .search.pacing import Stances, frames_for, timed
from .search.walks import walk_up
from .task import Partner, Task

APART_M = 0.75
"""Between the middles of two who pass each other, at the usual height."""
COLUMN_M, COLUMN_HEIGHTS_M = 0.45, (0.4, 1.1, 1.6)
"""One walks round the other as round a column of this radius."""
START_M, OPEN_FLOOR_M = 1.8, 0.45
"""Unless told where, the partner starts about so far from their place, with so much room round them."""
DELAY_FRAMES = 10
TOO_NEAR = "the two cannot get to their places without getting in each other's way"


def partner_of(task: Task) -> Partner:
    assert task.config.partner, "only `pairing.py` plans a step for two"
    return task.config.partner


@dataclass(frozen=True)
class Meeting:
    """The person of a task and their partner, with empty hands, on the way to two stances."""

    task: Task
    plan: FloorPlan
    walkable: Bool[Array, "x y"]
    stances: Float[Array, "2 3"]

    def approaches(self) -> tuple[Stances, Stances]:
        """Frame by frame, and equally long. They arrive as nearly together as they can. Raises `Blocked`."""
        blocked, speed = Blocked(HowFar.TO_THE_OBJECT, TOO_NEAR, self.stances.mean(axis=0)), self.task.speed
        for first in (0, 1):
            try:
                walks = [walked(path, speed * self.task.tempo.pace) for path in self._paths(first)]
            except Blocked as reason:
                blocked = reason
                continue
            for pair in _staggered(*walks):
                if keep_apart(*pair, self.plan.person.size):
                    return pair
        raise blocked

    def _paths(self, first: int) -> list[Stances]:
        """If need be, the `first` can go while the other waits, and the other after that."""
        second, paths = 1 - first, dict[int, Stances]()
        waiting = self._starts[second]
        paths[first] = self._path(first, np.reshape(waiting[:2] if waiting else [], (-1, 2)))
        with suppress(Blocked):
            paths[second] = self._path(second, paths[first][:, :2])
        if second not in paths:
            paths[second] = self._path(second, self.stances[first, None, :2])
        return [paths[0], paths[1]]

    @property
    def _starts(self) -> Sequence[tuple[float, ...] | None]:
        return self.task.state.stance, partner_of(self.task).state.stance

    def _path(self, person: int, other: Float[Array, "n 2"]) -> Stances:
        plan = self.plan.with_points(columns(other, self.plan.person.size)) if len(other) else self.plan
        start, stance, walkable = self._starts[person], self.stances[person], self.walkable & plan.free
        if person and not start:
            start = open_start(plan, walkable, stance, partner_of(self.task))
        return walk_up(plan, walkable, start, stance, self.task.rng)


def open_start(plan: FloorPlan, walkable: Bool[Array, "x y"], stance: Array, partner: Partner) -> tuple[float, ...]:
    """A short walk from the stance, and best behind it. Raises `Blocked`."""
    walked_m = plan.distances(plan.around(stance[None], 1.5 * PITCH_M), walkable)
    usable = np.isfinite(walked_m) & (walked_m < 3 * START_M) & (plan.room > plan.person.radius_m + 0.1)
    spots = plan.centres(usable)
    costs = np.abs(walked_m[usable] - START_M) + 6 * (OPEN_FLOOR_M - plan.room[usable]).clip(0)
    costs += 0.2 * (spots - stance[:2]) @ turn_xy(X[:2], stance[2])
    costs[~partner.may_start_at(spots)] = np.inf
    if not np.isfinite(costs).any():
        raise Blocked(HowFar.TO_THE_OBJECT, NO_WAY, stance)
    return tuple(spots[costs.argmin()].tolist())


def columns(places: Float[Array, "n 2"], size: float) -> Float[Array, "m 3"]:
    """Points that stand for a person at each of the places."""
    ring = turn_xy(size * COLUMN_M * X[:2], np.linspace(0, 2 * np.pi, 40, endpoint=False))
    plan = (thin(places, 0.15)[:, None] + ring).reshape(-1, 2)
    return np.concatenate([np.insert(plan, 2, size * height_m, axis=1) for height_m in COLUMN_HEIGHTS_M])


def walked(path: Stances, speed: float) -> Stances:
    """The stance in each frame."""
    return timed(path, WALK, max(frames_for(path, WALK, speed), 1))


def keep_apart(one: Stances, other: Stances, size: float) -> bool:
    """Whether two walks, frame by frame, bring the two no nearer than people pass, or than they begin and end."""
    gaps_m = lengths((one - other)[:, :2])
    return bool(gaps_m.min() >= min(size * APART_M, gaps_m[[0, -1]].min() - 0.03))


def _staggered(one: Stances, other: Stances) -> Iterator[tuple[Stances, Stances]]:
    """The two walks made equally long by standing: first so that they end together, and then ever farther from that."""
    for later in sorted(range(-len(one), len(other) + 1, DELAY_FRAMES), key=abs):
        after = max(-later, 0), max(later, 0)
        frames = max(len(one) + after[0], len(other) + after[1])
        first, second = (
            np.pad(walk, ((frames - len(walk) - rest, rest), (0, 0)), mode="edge")
            for walk, rest in zip((one, other), after)
        )
        yield first, second
