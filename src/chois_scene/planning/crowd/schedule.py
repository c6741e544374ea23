"""When each of a person's steps may start, so that they meet nobody: path-velocity decomposition, by the second."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from jaxtyping import Bool
from numpy import ndarray as Array

from ...core.constraints import WAYPOINT_FRAMES
from ...core.plan import PlannedStep
from .occupancy import PER_SECOND, Cylinders, during, meet

GRAIN_M = 0.05


@dataclass(frozen=True)
class Traffic:
    """Other people and their things, whose times are settled."""

    cylinders: Cylinders

    @classmethod
    def of(cls, people: Sequence[Cylinders]) -> "Traffic":
        samples = max(map(len, people))
        return cls(np.concatenate([during(one, 0, samples) for one in people], axis=1))

    @property
    def seconds(self) -> int:
        """After this long, nothing moves."""
        return (len(self.cylinders) - 1) // PER_SECOND

    @cached_property
    def places(self) -> Cylinders:
        """Everywhere that anything ever is."""
        every = self.cylinders.reshape(-1, 5)
        return np.unique((every[every[:, 2] > 0] / GRAIN_M).round(), axis=0) * GRAIN_M

    def met(self, own: Cylinders, second: int) -> Bool[Array, "samples cylinders"]:
        return meet(own, during(self.cylinders, second * PER_SECOND, len(own)))

    def free_seconds(self, standing: Cylinders) -> Bool[Array, "seconds"]:
        """In which someone can stay there. The last stands for ever after."""
        met = self.met(during(standing[None], 0, (self.seconds + 1) * PER_SECOND), 0)
        return ~np.any(met.reshape(self.seconds + 1, -1), axis=1)


def seconds_of(planned: PlannedStep) -> int:
    return (len(planned.timeline) - 1) // WAYPOINT_FRAMES


def waits_for(
    steps: Sequence[PlannedStep], own: Cylinders, traffic: Traffic, earliest: Sequence[int], first_second: int = 0
) -> tuple[int, ...] | None:
    """How many seconds to wait before each step, so that each starts as soon as it can. None if no waiting helps.

    A step starts no sooner than its second in `earliest`. After the last, the person stays where they are for good.
    """
    ends = PER_SECOND * np.cumsum([0, *map(seconds_of, steps)])
    parts = [own[first : last + 1] for first, last in pairwise(ends)]
    free, settled = [traffic.free_seconds(own[sample]) for sample in ends], traffic.seconds

    @cache
    def after_start(number: int, second: int) -> tuple[int, ...] | None:
        if second < earliest[number] or traffic.met(parts[number], second).any():
            return None
        return from_rest(number + 1, min(second + seconds_of(steps[number]), settled))

    @cache
    def from_rest(number: int, second: int) -> tuple[int, ...] | None:
        if number == len(steps):
            return () if free[number][second:].all() else None
        for start in range(second, settled + 1):
            if (later := after_start(number, start)) is not None:
                return start - second, *later
            if not free[number][start]:
                break
        return None

    return from_rest(0, min(first_second, settled))
