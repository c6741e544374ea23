"""Which instances a step may mean, in the order in which they are worth trying."""

from itertools import product

import numpy as np

from ..core.steps import Step
from ..geometry.transforms import placed
from ..language.grounding.mentions import candidates
from ..scenes.goals import GoalRegion
from ..scenes.movable import on_floor, why_fixed, why_not_lifted
from ..scenes.relations import SIDES
from ..scenes.scene import Instance, Scene
from .blocked import Blocked, Got
from .config import Goal
from .primitives import support_levels

MOST_LANDMARKS = 5
CLOSE_BY = ("near", "on", "under", *SIDES)
"""The relations that need no test when the object is far from the landmark."""


def objects_for(step: Step, scene: Scene, goal: Goal | None) -> list[Instance]:
    """Closest match first. Then those that meet the relation with no landmark yet, on the floor, and nearest."""
    assert step.object
    landmarks = [candidates(phrase, scene)[0] for phrase in step.landmarks]
    taken = [own[0] for own, said in zip(landmarks, step.landmarks) if len(own) == 1 and said != step.object]
    groups = candidates(step.object, scene, taken)

    def order(instance: Instance) -> tuple[bool, bool, float]:
        others = [one for group in landmarks[:1] for one in group if one is not instance]
        distance = min((_distance(instance.bounds, one.bounds) for one in others), default=0.0)
        if goal:
            distance = _distance(instance.bounds[:, :2], np.array([goal.point, goal.point]))
        met = len(landmarks) == 1 and any(
            is_met(GoalRegion(scene, instance, step.relation, (one,), goal)) for one in others
        )
        return met, not on_floor(scene, instance), distance

    return [instance for group in groups for instance in (sorted(group, key=order) if len(group) > 1 else group)]


def aims_for(
    step: Step, scene: Scene, instance: Instance | None, goal: Goal | None, here: np.ndarray | None
) -> list[GoalRegion]:
    """Closest match first, then nearest to the box `here`, with fragments of a scan last. Raises `Blocked`."""
    if instance:
        _check_movable(step, scene, instance)
    taken = [instance] if instance else []
    groups = [candidates(phrase, scene, taken) for phrase in step.landmarks]
    if len(groups) == 2 and groups[0] == groups[1] and len(groups[0][0]) == 1:  # "between the chairs", one added
        groups[1] = candidates(step.landmarks[1], scene, [*groups[0][0], *taken])
    choices = [
        one for one in product(*(_ranked(group, instance, here) for group in groups)) if len(set(one)) == len(one)
    ]
    if step.relation == "between":
        choices.sort(key=lambda pair: (_rank(groups, pair), _distance(pair[0].bounds, pair[1].bounds)))
    if not choices:
        raise Blocked(Got.NOWHERE, "there is no other such landmark")
    aims = [GoalRegion(scene, instance, step.relation, choice, goal) for choice in choices[: 4 * MOST_LANDMARKS]]
    wanted = [aim for aim in aims if not is_met(aim)]
    if not wanted or _rank(groups, wanted[0].landmarks) > _rank(groups, aims[0].landmarks):
        names = " and ".join(repr(landmark.name) for landmark in aims[0].landmarks)
        where = f"{step.relation.replace('_', ' ')} {names}" if step.relation else "there"
        raise Blocked(Got.TO_THE_OBJECT, f"it is already {where}", needless=True)
    if step.relation == "on" and not (wanted := [aim for aim in wanted if support_levels(aim.landmarks[0])]):
        raise Blocked(Got.TO_THE_OBJECT, f"{aims[0].landmarks[0].name!r} has no level surface within reach")
    return wanted[:MOST_LANDMARKS]


def _check_movable(step: Step, scene: Scene, instance: Instance) -> None:
    if reason := why_fixed(scene, instance):
        raise Blocked(Got.NOWHERE, reason)
    if (step.action == "carry" or step.relation == "on") and (reason := why_not_lifted(scene, instance)):
        raise Blocked(Got.NOWHERE, reason if step.relation == "on" else f"{reason}; push or pull it")
    if step.action in ("push", "pull") and not on_floor(scene, instance):
        raise Blocked(Got.NOWHERE, "it is not on the floor, so it can only be carried")


def _ranked(groups: list[list[Instance]], without: Instance | None, here: np.ndarray | None) -> list[Instance]:
    ranked = []
    for group in groups:
        largest = max(np.linalg.norm(one.size) for one in group)
        far = {one: -one.size.prod() if here is None else _distance(here, one.bounds) for one in group}
        ranked += sorted(group, key=lambda one: (np.linalg.norm(one.size) < 0.4 * largest, far[one]))
    return [one for one in ranked if one is not without]


def _rank(groups: list[list[list[Instance]]], landmarks: tuple[Instance, ...]) -> int:
    """How loosely the landmarks match their phrases."""
    return sum(rank for own, one in zip(groups, landmarks) for rank, group in enumerate(own) if one in group)


def is_met(aim: GoalRegion) -> bool:
    """By the object as it stands."""
    if not aim.object:
        return False
    if aim.relation == "on" and aim.landmarks[0].kind == "floor" and not aim.point:
        return on_floor(aim.scene, aim.object)
    far = aim.relation in CLOSE_BY and _distance(aim.object.bounds, aim.landmarks[0].bounds) > 2.5
    return not far and aim.is_met(placed(aim.object.shape.points, aim.object.pose), aim.object.pose[3])


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    """Between bounding boxes."""
    return float(np.linalg.norm(np.maximum(first[0] - second[1], second[0] - first[1]).clip(0)))
