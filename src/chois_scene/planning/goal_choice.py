"""The order in which a step's candidate objects and landmarks are worth trying."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from ..core.plan import PlannedStep
from ..scenes.goals import GoalRegion
from ..scenes.movable import on_floor, why_fixed, why_not_lifted
from ..scenes.relations import SIDES
from ..scenes.scene import Instance
from ..scenes.stability import topples_easily
from .blocked import Blocked, HowFar, UnplannableError
from .primitives import support_levels
from .spots import HIGHEST_LEVEL_M, STACKS_UP_TO_M, likely_height_m
from .task import Task

MOST_OBJECTS, MOST_LANDMARKS = 8, 5
SAME_LEVEL_M = 0.1
CLOSE_BY = ("near", "on", "under", *SIDES)
"""The relations that need no test when the object is far from the landmark."""


def objects_for(task: Task) -> list[Instance]:
    """Closest match first. Then those that meet the relation with no landmark yet, on the floor, and nearest.

    A book that lies flat comes before one that would have to be stood up alone.
    """
    step, scene, goal = task.step, task.scene, task.goal
    landmarks = [groups[0] for groups in task.referents.landmarks()]
    taken = [own[0] for own, said in zip(landmarks, step.landmarks) if len(own) == 1 and said != step.object]

    def order(instance: Instance) -> tuple[bool, bool, bool, float]:
        others = [one for group in landmarks[:1] for one in group if one is not instance]
        distance = min((box_gap_m(instance.bounds, one.bounds) for one in others), default=0.0)
        if goal:
            distance = box_gap_m(instance.bounds[:, :2], np.array([goal.point, goal.point]))
        regions = (GoalRegion(scene, instance, step.relation, (one,), goal) for one in others)
        there = len(landmarks) == 1 and any(_is_there(one, step.level) for one in regions)
        raised = not on_floor(scene, instance)
        return there, raised, raised and topples_easily(instance), distance

    groups = task.referents.objects(taken)
    return [instance for group in groups for instance in (sorted(group, key=order) if len(group) > 1 else group)]


def with_first_object(task: Task, attempt: Callable[[Instance], PlannedStep]) -> PlannedStep:
    """The plan for the first of the step's objects whose `attempt` does not raise `Blocked`."""
    failures = dict[str, Blocked]()
    for instance in objects_for(task)[:MOST_OBJECTS]:
        try:
            return attempt(instance)
        except Blocked as reason:
            failures[instance.name] = reason
    raise UnplannableError(task.step, task.scene, failures)


def regions_for(task: Task, instance: Instance | None, here: np.ndarray | None) -> list[GoalRegion]:
    """Closest match first, then nearest to the box `here`, with fragments of a scan last. Raises `Blocked`."""
    step = task.step
    if instance:
        _check_movable(task, instance)
    groups = task.referents.landmarks([instance] if instance else [])
    choices = [
        one for one in product(*(_ranked(group, instance, here) for group in groups)) if len(set(one)) == len(one)
    ]
    if step.relation == "between":
        choices.sort(key=lambda pair: (_rank(groups, pair), box_gap_m(pair[0].bounds, pair[1].bounds)))
    if not choices:
        raise Blocked(HowFar.NOWHERE, "there is no other such landmark")
    regions = [GoalRegion(task.scene, instance, step.relation, one, task.goal) for one in choices[: 4 * MOST_LANDMARKS]]
    wanted = [region for region in regions if not _is_there(region, step.level)]
    if not wanted or _rank(groups, wanted[0].landmarks) > _rank(groups, regions[0].landmarks):
        names = " and ".join(repr(landmark.name) for landmark in regions[0].landmarks)
        where = f"{step.relation.replace('_', ' ')} {names}" if step.relation else "there"
        raise Blocked(HowFar.TO_THE_OBJECT, f"it is already {where}", needless=True)
    if step.relation == "on" and not (wanted := [one for one in wanted if _has_top(one.landmarks[0])]):
        raise Blocked(HowFar.TO_THE_OBJECT, f"{regions[0].landmarks[0].name!r} has no level surface within reach")
    if step.level and not (wanted := [one for one in wanted if likely_height_m(one, step.level)]):
        raise Blocked(HowFar.TO_THE_OBJECT, f"{regions[0].landmarks[0].name!r} has no {step.level} shelf")
    return [replace(one, near_m=task.config.near_m) for one in wanted[:MOST_LANDMARKS]]


def _has_top(landmark: Instance) -> bool:
    return landmark.extent[0] < STACKS_UP_TO_M or bool(support_levels(landmark, HIGHEST_LEVEL_M))


def _check_movable(task: Task, instance: Instance) -> None:
    step, scene = task.step, task.scene
    if reason := why_fixed(scene, instance, step.bearers):
        raise Blocked(HowFar.NOWHERE, reason)
    if (step.action == "carry" or step.relation == "on") and (reason := why_not_lifted(scene, instance, step.bearers)):
        raise Blocked(HowFar.NOWHERE, reason if step.relation == "on" else f"{reason}; push or pull it")
    if step.action in ("push", "pull") and not on_floor(scene, instance):
        raise Blocked(HowFar.NOWHERE, "it is not on the floor, so it can only be carried")


def _ranked(groups: list[list[Instance]], without: Instance | None, here: np.ndarray | None) -> list[Instance]:
    ranked = []
    for group in groups:
        largest = max(np.linalg.norm(one.size) for one in group)
        far = {one: -one.size.prod() if here is None else box_gap_m(here, one.bounds) for one in group}
        ranked += sorted(group, key=lambda one: (np.linalg.norm(one.size) < 0.4 * largest, far[one]))
    return [one for one in ranked if one is not without]


def _rank(groups: list[list[list[Instance]]], landmarks: tuple[Instance, ...]) -> int:
    """How loosely the landmarks match their phrases."""
    return sum(rank for own, one in zip(groups, landmarks) for rank, group in enumerate(own) if one in group)


def _is_there(region: GoalRegion, level: str | None = None) -> bool:
    """Whether the object is in the region already, and on any `level` that was asked for."""
    if not region.object or (level and abs(region.object.bounds[0, 2] - likely_height_m(region, level)) > SAME_LEVEL_M):
        return False
    if region.relation == "on" and region.landmarks[0].kind == "floor" and not region.point:
        return on_floor(region.scene, region.object)
    far = region.relation in CLOSE_BY and box_gap_m(region.object.bounds, region.landmarks[0].bounds) > 2.5
    return not far and region.contains(region.object.pose)


def box_gap_m(first: np.ndarray, second: np.ndarray) -> float:
    """Between bounding boxes."""
    return float(np.linalg.norm(np.maximum(first[0] - second[1], second[0] - first[1]).clip(0)))
