"""Plans one step. Instance, hold, side of approach and goal are chosen together, from those that work."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..errors import ImpossibleError, InputError
from ..language.captions import caption_for
from ..motion.holds import HOLDS, LOW_CARRY, Hold
from ..motion.plan import PlannedStep
from ..motion.steps import Step
from ..scenes.movable import on_floor, why_fixed
from ..scenes.relations import RELATIONS
from ..scenes.scene import Instance, Scene
from .grasps import find_grasps
from .grounding import ground
from .primitives import PRIMITIVES, support_levels
from .routing import Attempt
from .setting import Blocked, Setting

MOST_OBJECTS, MOST_LANDMARKS, MOST_EXPLAINED = 8, 5, 4
LIGHT_M3 = 0.3
"""Asked only to move something, a person carries it if it takes up less room than this, and else slides it."""


def plan_step(step: Step, scene: Scene, start: tuple[float, ...] | None, rng: np.random.Generator) -> PlannedStep:
    """Raises `InputError` if the step names what the scene lacks, and `ImpossibleError` if it cannot be done."""
    check_supported(step)
    objects, landmarks = ground(step.object, scene), ground(step.landmarks[0], scene)
    failures: dict[str, Blocked] = {}
    tried = 0
    for instance in (instance for group in objects for instance in _likeliest_first(step, scene, group, landmarks[0])):
        try:
            _check_movable(step, scene, instance)
            wanted = _landmarks_for(step, scene, instance, landmarks)
            tried += 1
            return _plan_object(step, Setting(scene, instance, start), wanted, rng)
        except Blocked as blocked:
            failures[instance.name] = blocked
        if tried == MOST_OBJECTS:
            break
    worst_first = sorted(failures.items(), key=lambda failure: -failure[1].progress)[:MOST_EXPLAINED]
    reasons = "; ".join(f"{name!r}: {blocked.reason}" for name, blocked in worst_first)
    more = f"; and {len(failures) - MOST_EXPLAINED} more" if len(failures) > MOST_EXPLAINED else ""
    raise ImpossibleError(
        f"Cannot {step.action} the {step.object} {step.relation} the {step.landmarks[0]}. {reasons}{more}."
    )


def check_supported(step: Step) -> None:
    if step.relation not in PRIMITIVES:
        known = " and ".join(map(repr, PRIMITIVES))
        raise InputError(f"The relation {step.relation!r} cannot be planned; the ones that can are {known}.")
    if step.relation == "on" and step.action in ("push", "pull"):
        raise ImpossibleError(f"Nothing can be {step.action}ed up onto the {step.landmarks[0]}. Say 'carry' or 'put'.")


def _distance(first: Instance, second: Instance) -> float:
    """Between bounding boxes."""
    return float(
        np.linalg.norm(np.maximum(first.bounds[0] - second.bounds[1], second.bounds[0] - first.bounds[1]).clip(0))
    )


def _likeliest_first(step: Step, scene: Scene, objects: list[Instance], landmarks: list[Instance]) -> list[Instance]:
    """Those that meet the relation with no such landmark yet, then those on the floor, then the nearest."""

    def order(instance: Instance) -> tuple[bool, bool, float]:
        others = [landmark for landmark in landmarks if landmark is not instance]
        distance = min((_distance(instance, landmark) for landmark in others), default=0.0)
        return any(_holds(step, scene, instance, other) for other in others), not on_floor(scene, instance), distance

    return sorted(objects, key=order)


def _holds(step: Step, scene: Scene, instance: Instance, landmark: Instance) -> bool:
    return _distance(instance, landmark) < 1.0 and RELATIONS[step.relation](scene, instance.points, landmark)


def _check_movable(step: Step, scene: Scene, instance: Instance) -> None:
    if reason := why_fixed(scene, instance):
        raise Blocked(0, reason)
    if step.action in ("push", "pull") and not on_floor(scene, instance):
        raise Blocked(0, "it is not on the floor, so it can only be carried")


def _landmarks_for(step: Step, scene: Scene, instance: Instance, groups: list[list[Instance]]) -> list[Instance]:
    """Closest match first, then nearest, with fragments of a scan last."""
    others = []
    for group in groups:
        largest = max(np.linalg.norm(landmark.size) for landmark in group)
        ranked = sorted(group, key=lambda one: (np.linalg.norm(one.size) < 0.4 * largest, _distance(instance, one)))
        others += [landmark for landmark in ranked if landmark is not instance]
    if not others:
        raise Blocked(0, "it is the only such landmark itself")
    wanted = [landmark for landmark in others if not _holds(step, scene, instance, landmark)]
    if not set(wanted) & set(groups[0]) and (met := [other for other in others if other not in wanted]):
        raise Blocked(1, f"it is already {step.relation} {met[0].name!r}")
    if step.relation == "on" and not (wanted := [landmark for landmark in wanted if support_levels(landmark)]):
        raise Blocked(1, f"{others[0].name!r} has no level surface within reach")
    return wanted[:MOST_LANDMARKS]


def _plan_object(step: Step, setting: Setting, landmarks: list[Instance], rng: np.random.Generator) -> PlannedStep:
    blocked = Blocked(0, "it offers no hold for two hands at a height that a person can use, or is too large for that")
    for attempt in _attempts(step, setting, landmarks):
        try:
            landmark, waypoints = attempt.waypoints(step.relation, landmarks, rng)
        except Blocked as reason:
            blocked = max(blocked, reason)
            continue
        hold, instance = attempt.hold, setting.object
        named = replace(step, action=hold.name, object=instance.name, landmarks=(landmark.name,))
        return PlannedStep(named, hold, attempt.grasp, waypoints, caption_for(hold.name, instance.kind))
    raise blocked


def _attempts(step: Step, setting: Setting, landmarks: list[Instance]) -> Iterator[Attempt]:
    """For each hold, its grasps: comfortable ones first, and those with room behind and the goal the right way."""
    instance, plan = setting.object, setting.plan
    base = float(instance.bounds[0, 2])
    way = landmarks[0].bounds.mean(axis=0)[:2] - instance.position[:2]
    for hold in _holds_for(step, setting):
        supports = support_levels(landmarks[0])[:1] if step.relation == "on" else []
        ranked = []
        for cost, grasp in find_grasps(setting.shape, hold, (base, min([1.0, *supports]) if supports else 0.0)):
            facing = np.array([np.cos(grasp.heading), np.sin(grasp.heading)])
            room = plan.room[plan.cells(instance.position[:2] - grasp.stand_off[0] * facing)]
            ahead = facing @ way / max(float(np.linalg.norm(way)), 1e-6) * (-1 if hold.gait.backs_up else 1)
            ranked.append((cost + (0.5 - room).clip(0) - (0.03 if hold.lifts else 0.12) * ahead, grasp))
        yield from (Attempt(setting, hold, grasp) for _, grasp in sorted(ranked, key=lambda pair: pair[0]))


def _holds_for(step: Step, setting: Setting) -> list[Hold]:
    if step.action != "move":
        names = [step.action]
    elif step.relation == "on" or not on_floor(setting.scene, setting.object):
        names = ["carry"]
    else:
        names = ["carry", "pull", "push"] if setting.object.size.prod() < LIGHT_M3 else ["push", "pull", "carry"]
    holds = [HOLDS[name] for name in names]
    if "carry" in names and step.relation != "on":
        holds.insert(names.index("carry") + 1, LOW_CARRY)
    return holds
