"""How an attempt says that it failed, and how a failed task is explained."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.plan import PlannedStep
from ..core.steps import HEIGHTS_M, Step
from ..errors import ImpossibleError
from ..scenes.goals import Goal
from ..scenes.labels import FLOORS
from ..scenes.scene import Scene

MOST_EXPLAINED = 4
BLOCKERS_WITHIN_M = 0.7
NO_ROOM = "there is no room to stand and take hold of it"
NO_WAY = "there is no way there from where the person stands"
HEMMED_IN = "it is hemmed in"
NO_ROOM_TO_LIFT = "there is no room above it to lift it"
NO_HOLD = "it offers no hold for two hands at a height that a person can use, or is too large for that"


class HowFar(IntEnum):
    """How far an attempt got."""

    NOWHERE = 0
    TO_THE_OBJECT = 1
    HOLD_OF_IT = 2
    ON_THE_WAY = 3
    THERE = 4


@dataclass(order=True)
class Blocked(Exception):
    """An attempt that failed. Of many, the one that got farthest explains most."""

    how_far: HowFar
    reason: str = field(compare=False)
    where: Float[Array, "n"] | None = field(default=None, compare=False)
    placeless: bool = field(default=False, compare=False)
    """Whether the goal region has no free pose at all, so that another grasp would not help."""
    needless: bool = field(default=False, compare=False)
    """Whether the object is in the goal region already."""
    walled_off: bool = field(default=False, compare=False)
    """Whether the building itself is to blame, so that nothing is gained by moving furniture."""


class UnplannableError(ImpossibleError):
    """An impossible step, with what a map needs to show why."""

    def __init__(self, step: Step, scene: Scene, failures: Mapping[str, Blocked]) -> None:
        worst_first = sorted(failures.items(), key=lambda failure: -failure[1].how_far)
        self.scene, self.failures = scene, failures
        self.how_far = max((blocked.how_far for blocked in failures.values()), default=HowFar.NOWHERE)
        self.needless = any(blocked.needless for blocked in failures.values())
        self.causes = [_cause(scene, name, blocked) for name, blocked in worst_first[:MOST_EXPLAINED]]
        more = [f"and {len(failures) - MOST_EXPLAINED} more"] if len(failures) > MOST_EXPLAINED else []
        super().__init__(f"Cannot {step}. {'; '.join([*map(str, self.causes), *more])}.")


class Prerequisite(ImpossibleError):
    """A skill raises it to have another step done first, and is then asked again."""

    def __init__(
        self,
        step: Step,
        why: str = "",
        goal: Goal | None = None,
        planned: PlannedStep | None = None,
        whole: PlannedStep | None = None,
    ) -> None:
        """With `why`, such as "to sit on it", the user is told. `planned` is kept if it fits.

        `whole` is that and the skill's own step as one, if it has tried both. It shows the room that they need.
        """
        self.step, self.why, self.goal, self.planned, self.whole = step, why, goal, planned, whole or planned
        super().__init__(f"The person would first have to {step}.")


@dataclass(frozen=True)
class Cause:
    object: str
    """Empty for a walk."""
    reason: str
    position: list[float] | None
    blockers: list[str]

    def __str__(self) -> str:
        text = f"{self.object!r}: {self.reason}" if self.object else self.reason[0].upper() + self.reason[1:]
        by = f", by {' and '.join(map(repr, self.blockers))}" if self.blockers else ""
        return f"{text} (at {self.position[0]:.1f},{self.position[1]:.1f}{by})" if self.position else text


def _cause(scene: Scene, name: str, blocked: Blocked) -> Cause:
    if blocked.where is None:
        return Cause(name, blocked.reason, None, [])
    return Cause(name, blocked.reason, blocked.where[:2].round(2).tolist(), blockers_at(scene, blocked.where, name))


def blockers_at(scene: Scene, position: Float[Array, "n"], besides: str) -> list[str]:
    """The one or two instances that stand nearest to a point on the plan."""
    where, gaps = position[:2], {}
    for one in scene.storey:
        if one.name != besides and one.kind not in FLOORS and (abs(where - where.clip(*one.bounds[:, :2])) < 1).all():
            standing = one.points[(one.points[:, 2] > scene.step_over_m) & (one.points[:, 2] < HEIGHTS_M[1])]
            gaps[one.name] = np.linalg.norm(standing[:, :2] - where, axis=1).min(initial=np.inf)
    return [other for other in sorted(gaps, key=gaps.__getitem__)[:2] if gaps[other] < BLOCKERS_WITHIN_M]
