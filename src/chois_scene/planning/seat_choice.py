"""The seats that a step to sit or lie may mean, in the order in which they are worth trying."""

from dataclasses import dataclass

import numpy as np

from ..errors import ImpossibleError
from ..geometry.transforms import X, from_stance, lengths
from ..language.phrases import describe
from ..scenes.movable import on_floor
from ..scenes.relations import wall_between
from ..scenes.rooms import rooms_holding
from ..scenes.scene import Instance, Scene
from ..scenes.seats import FURNITURE, Perch
from .goal_choice import box_gap_m
from .task import Task

MOST_SEATS = 12
TABLES, LOW_TABLE_M = ("table", "counter"), 0.6
AT_TABLE_M, BESIDE_M = 1.0, 1.5
"""A seat is at a table if that is within the first ahead of it, and beside anything else within the second."""
LESS_LIKELY_M = 1.0
"""Someone walks this much farther for each place that a kind comes earlier among the `FURNITURE`."""


@dataclass(frozen=True)
class Choice:
    seat: Instance
    beside: Instance | None = None
    """What the person is to sit at or by."""
    rank: int = 0
    """How loosely it fits the words. Every seat of one rank is tried, and drawn out if need be, before the next."""

    def allows(self, perch: Perch) -> bool:
        """At a table, the person faces it."""
        if not (self.beside and self.beside.kind in TABLES):
            return True
        ahead = from_stance(perch.edge, np.outer(np.arange(0, AT_TABLE_M, 0.05), X[:2]))
        return bool(lengths(self.beside.points[::3, None, :2] - ahead).min() < 0.1)


def choices_for(task: Task) -> list[Choice]:
    """Raises `ImpossibleError` if there are none."""
    step, here = task.step, task.state.stance
    kinds = ("bed", "sofa") if step.action == "lie" else FURNITURE
    furniture = [one for one in task.scene.storey if one.kind in kinds and on_floor(task.scene, one)]

    def far_m(one: Instance) -> float:
        return float(lengths(one.position[:2] - here[:2])) if here else -float(one.extent[0])

    if not step.relation:
        furniture.sort(key=lambda one: far_m(one) + LESS_LIKELY_M * kinds.index(one.kind) * (1 if here else 9))
        rooms = [one for one in task.scene.rooms if here and one.storey == task.scene.storey_number]
        rooms = [one for one in rooms if one.contains(np.array(here))]
        choices = [Choice(one, None, int(set(rooms).isdisjoint(rooms_holding(task.scene, one)))) for one in furniture]
    else:
        groups = task.referents.landmarks()[0]
        named = [(rank, one) for rank, group in enumerate(groups) for one in sorted(group, key=far_m)]
        choices = [Choice(one, None, rank) for rank, one in named]
        if step.relation == "near":
            if describe(step.landmarks[0]).noun == "table":  # a round table is one as much as any
                named = [(rank * (one.kind != "table"), one) for rank, one in named]
            seats = {one: seats_beside(task.scene, one, furniture) for _, one in named}
            named.sort(key=lambda pair: -sum(seat.kind == "chair" for seat in seats[pair[1]]))  # a dining table first
            choices = [Choice(seat, one, 2 * rank + _unusual(seat, one)) for rank, one in named for seat in seats[one]]
    if not choices:
        raise ImpossibleError(
            f"Cannot {step}: there is no {' or '.join(kinds)} {'by it' if step.relation else 'here'}."
        )
    return sorted(choices, key=lambda one: one.rank)[:MOST_SEATS]


def _unusual(seat: Instance, landmark: Instance) -> int:
    """At a table, anything but a chair comes second, and a low table comes after any other that the words may mean."""
    if landmark.kind not in TABLES:
        return 0
    return 2 * MOST_SEATS if landmark.bounds[1, 2] < LOW_TABLE_M else int(seat.kind != "chair")


def seats_beside(scene: Scene, landmark: Instance, furniture: list[Instance]) -> list[Instance]:
    """The nearest first."""
    gaps, at_table = dict[Instance, float](), landmark.kind in TABLES
    for seat in (
        one
        for one in furniture
        if one is not landmark and box_gap_m(one.bounds[:, :2], landmark.bounds[:, :2]) < BESIDE_M
    ):
        points = seat.points[::7]
        distances, nearest = landmark.cloud.nearest(points)
        ends = points[distances.argmin(), None, :2], landmark.points[nearest[distances.argmin()], None, :2]
        if lengths(ends[0] - ends[1])[0] < (AT_TABLE_M if at_table else BESIDE_M):
            gaps[seat] = np.inf if wall_between(scene, landmark, *ends)[0] else distances.min()
    found = [one for one, gap_m in gaps.items() if np.isfinite(gap_m)]
    return sorted(found, key=lambda one: gaps[one])
