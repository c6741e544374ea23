"""From a plan file's steps to orders: what was edited or written by hand binds, and the rest is kept if it can be."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ...core.constraints import WAYPOINT_FRAMES
from ...core.grasps import HOLDS
from ...core.steps import ACTIONS, Name, Step, sides_for
from ...errors import InputError, prefixed
from ...geometry.transforms import wrap
from ...language.grounding.referents import check_supported
from ...language.relations import RELATION_KINDS
from ...planning.orders import Order
from ...scenes.goals import Goal
from . import schema
from .stamps import fingerprints
from .waypoints import read_step

SAME_M, SAME_DEG = 0.001, 0.1
SEATED_ACTIONS = ("sit", "lie")
"""Without a `seat`, such a step begins on one, and so is planned afresh from the step before."""
STEERING_APART_M = 0.7
"""Of waypoints that only steer, those nearer together than this are passed over."""


def orders_of(plan: schema.PlanFile, names: Collection[str]) -> list[Order]:
    """`names` are the scene's instances. Raises `InputError` for fields that conflict."""
    orders, level_m = [], 0.0
    last = max(k for k, one in enumerate(plan.steps) if not (k and one.idle and one.action == "wait"))
    timed = _timed_together(plan)
    for number, stored in enumerate(plan.steps[: last + 1]):
        with prefixed(label := f"steps[{number}]"):
            _check_fields(stored)
            changed = _changed(stored)
            phrases = [phrase for phrase in (stored.object, *stored.landmarks) if phrase]
            exact = phrases if stored.stamp and "words" not in changed else names
            thing, *landmarks = (phrase and _phrase(phrase, exact) for phrase in (stored.object, *stored.landmarks))
            words = stored.action, thing, stored.relation, tuple(filter(None, landmarks))
            step = Step(*words, stored.speed, stored.hands, stored.seconds, stored.level, stored.person, stored.partner)
            step = _with_direction(step, stored, names)
            _check_partner(step, changed)
            check_supported(step)
            via = tuple((x, y) for x, y in stored.via)
            marks = {f"via[{k}]": point for k, point in enumerate(via)}
            order = Order(step, _goal(stored.goal) if stored.goal else None, via, label, in_file=True, marks=marks)
            start = plan.start if number == 0 else None
            whole = _is_whole(stored)
            action = ACTIONS[stored.action]
            if not action.takes_goal:  # its `goal` is only a record
                order = replace(order, goal=None)
            if whole and not action.stays_put and (stored.seat or stored.action not in SEATED_ACTIONS):
                order = _with_waypoints(order, stored, start, plan.height, level_m, number in timed)
            elif action.takes_goal:
                order = _steered(order, stored)
            orders.append(replace(order, goal_wins=order.goal_wins and "words" not in changed, idle=stored.idle))
            if stored.action == "walk" and stored.goal:  # its height is the floor's
                level_m = next(iter(stored.goal.position[2:]), level_m)
    return orders


def _timed_together(plan: schema.PlanFile) -> set[int]:
    """The numbers of the steps that some `total_seconds` is for."""
    timed = set[int]()
    for number, stored in enumerate(plan.steps):
        own = range(number, number + (stored.total_steps or len(plan.steps) - number))
        with prefixed(f"steps[{number}]"):
            if stored.total_steps and not (stored.total_seconds and own.stop <= len(plan.steps)):
                raise InputError("`total_steps` needs `total_seconds`, and so many steps from this one on.")
            if stored.total_seconds and any(plan.steps[k].person or plan.steps[k].partner is not None for k in own):
                raise InputError("`total_seconds` is for steps that one person does alone.")
        timed |= set(own if stored.total_seconds else ())
    return timed


def _as_saved(stored: schema.StoredStep) -> dict[str, Any]:
    return stored.model_dump() | {"speed": stored.speed or 1.0}


def _changed(stored: schema.StoredStep) -> list[str]:
    """The parts that no longer match the step's stamp."""
    now = fingerprints(_as_saved(stored))
    return [name for name, then in zip(now, stored.stamp.split("-")) if now[name] != then] if stored.stamp else []


def _phrase(text: str, names: Collection[str]) -> str:
    return Name(text) if text in names else re.sub(r"^(?:the|an?) ", "", " ".join(text.casefold().split()))


def _goal(pose: schema.Pose) -> Goal:
    x, y, *height = pose.position
    return Goal((x, y), next(iter(height), None), None if pose.yaw is None else math.radians(pose.yaw))


def _check_fields(stored: schema.StoredStep) -> None:
    action = ACTIONS[stored.action]
    if action.has_object and not stored.object:
        raise InputError(f"`object` is missing: say what to {stored.action}.")
    if action.has_duration and action.default_seconds and not stored.seconds:
        raise InputError(f"`seconds` is missing: say how long to {stored.action}.")
    unwanted = [] if action.has_object else ["object", "hands"]
    unwanted += [] if action.has_destination else ["relation", "landmarks", "via"]
    unwanted += ["via"] if action.stays_put else []
    unwanted += [] if stored.action in SEATED_ACTIONS else ["seat"]
    unwanted += [] if action.works_joint else ["joint"]
    if stored.joint and not (stored.stamp or _is_whole(stored)):
        raise InputError("`joint` goes with whole `waypoints`. Leave out both to have them planned.")
    if stored.level and not (stored.object and stored.relation == "on"):
        raise InputError("`level` is for putting an `object` on a shelving unit, with the `relation` 'on'.")
    if action.relations and stored.relation not in action.relations:
        wanted_relations = " or ".join(repr(one) for one in action.relations if one)
        raise InputError(f"The `relation` of a {stored.action} is {wanted_relations}, with `landmarks`.")
    if stored.seat and not (stored.stamp or _is_whole(stored)):
        raise InputError("`seat` goes with whole `waypoints`. Leave out both to have them planned.")
    if not action.takes_goal:  # a saved step has both, as a record
        changed, whole = _changed(stored), _is_whole(stored)
        is_record = ("goal" not in changed or "waypoints" in changed) and (stored.stamp or whole)
        unwanted += [] if is_record else ["goal"]
        if stored.waypoints and (not whole or (action.stays_put and "waypoints" in changed)):
            raise InputError(f"The `waypoints` of a {stored.action} cannot steer it. Leave them out.")
    for name in (name for name in unwanted if getattr(stored, name)):
        raise InputError(f"A {stored.action} has no `{name}`.")
    if stored.relation and len(stored.landmarks) != (wanted := RELATION_KINDS[stored.relation].landmarks):
        raise InputError(
            f"`landmarks` has {len(stored.landmarks)}, and the relation {stored.relation!r} needs {wanted}."
        )
    if action.needs_destination and not stored.relation and not (stored.goal or stored.waypoints):
        raise InputError("It does not say where to go. Give a `relation` with `landmarks`, or a `goal`.")
    if not stored.relation and stored.landmarks:
        raise InputError("`landmarks` needs a `relation`. Give one, or leave them out.")


def _with_direction(step: Step, stored: schema.StoredStep, names: Collection[str]) -> Step:
    if any(one.way != "other_side" and not one.landmark for one in stored.passing):
        raise InputError("`passing`: say which `landmark` to go past or round.")
    passing = tuple((one.way, _phrase(one.landmark, names) if one.landmark else "") for one in stored.passing)
    step = replace(step, passing=passing, mass=stored.mass, seed=stored.seed)
    step = replace(step, total_seconds=stored.total_seconds, total_steps=stored.total_steps)
    if flaw := step.flaw_in_direction:
        raise InputError(f"{flaw[0].upper()}{flaw[1:]}.")
    return step


def _check_partner(step: Step, changed: Collection[str]) -> None:
    action = ACTIONS[step.action]
    if action.hands_over and step.partner is None:
        raise InputError(f"`partner` is missing: say to whom to {step.action} it. The second person is 1.")
    if step.partner is not None and not (action.by_two or action.hands_over or step.action == "take"):
        raise InputError(f"A {step.action} has no `partner`. Two people can carry a thing, or one can give it.")
    if step.partner is not None and not step.leads and set(changed) - {"waypoints", "speed"}:
        raise InputError("It follows from the partner's half of the step. Edit that, and leave this one as it was.")


def _is_whole(stored: schema.StoredStep) -> bool:
    """Whether the waypoints say all that the model needs."""

    def whole(row: schema.Waypoint) -> bool:
        pose = row.object and len(row.object.position) == 3 and row.object.yaw is not None
        return bool(row.person and row.person.heading is not None and (not stored.object or (pose and row.phase)))

    grasped = not stored.object or (stored.hold and stored.grasp)
    return bool(grasped and len(stored.waypoints) > 1 and all(map(whole, stored.waypoints)))


def _with_waypoints(
    order: Order, stored: schema.StoredStep, start: schema.Stance | None, height_m: float, level_m: float, timed: bool
) -> Order:
    end, goal, first = _end(stored), order.goal, stored.waypoints[0].person
    end = replace(end, height=goal.height) if goal and not stored.object else end
    moved, turned = _differences(goal, end) if goal else (False, False)
    grasps = [*filter(None, [stored.grasp]), *(later.grasp for later in stored.later_holds)]
    disagreements = {
        "goal": moved or turned,
        "start": start and first and any(_differences(_standing(start), _standing(first))),
        "height": any(abs(one.height - height_m) > SAME_M for one in [*grasps, stored.seat] if one),
        "hands": stored.hands and any(one.hands not in sides_for(stored.hands) for one in grasps),
        "seconds": order.step.is_timed and not stored.stamp,
        "total_seconds": timed,
        "passing": stored.passing,
        "mass": isinstance(stored.mass, str),
        "level": stored.level and "words" in _changed(stored),
    }
    edited = [name for name, disagrees in disagreements.items() if disagrees]
    if stored.stamp:
        edited += [name for name in _changed(stored) if name not in ("words", "goal")]  # those are judged by the facts
    else:  # written by hand, or by a release that had no stamps and always gave `frames`
        edited += [name for name in ("speed", "via") if _as_saved(stored)[name] not in (1.0, [])]
        edited += ["waypoints"] if not edited or stored.frames is None else []
    if "waypoints" in edited and len(edited) > 1:
        other = next(name for name in edited if name != "waypoints")
        raise InputError(f"`{other}` conflicts with the given `waypoints`. Make them agree, or leave out `waypoints`.")
    if not edited or "waypoints" in edited:
        _check_timing(stored, binding=bool(edited))
        holds = [stored.hold, *(later.hold for later in stored.later_holds)]
        if stored.stamp and stored.action in HOLDS and stored.action not in holds:
            raise InputError(f"`hold` {stored.hold!r} conflicts with the `action`. Edit that to change the manner.")
        order = replace(order, given=read_step(stored, level_m), binding=bool(edited))
    if goal and (moved or turned):
        binding = Goal(goal.point, None if goal.height == end.height else goal.height, goal.yaw if turned else None)
        return replace(order, goal=binding, earlier=None if binding == goal else goal, goal_wins=True)
    return _kept_if_possible(order, end) if ACTIONS[stored.action].takes_goal else order


def _kept_if_possible(order: Order, goal: Goal) -> Order:
    """For a goal that the planner chose. Without a relation, its place is all that the step has to go by."""
    place = replace(goal, yaw=goal.yaw if order.step.action == "turn" else None)
    return replace(order, goal=None if order.step.relation else place, earlier=goal)


def _end(stored: schema.StoredStep) -> Goal:
    last = stored.waypoints[-1]
    if last.object and (stored.object or not last.person):
        return _goal(last.object)
    if not last.person:
        raise InputError(f"`waypoints[{len(stored.waypoints) - 1}]` has neither an `object` nor a `person`.")
    return _standing(last.person)


def _standing(stance: schema.Stance) -> Goal:
    return _goal(schema.Pose(position=stance.position, yaw=stance.heading))


def _differences(goal: Goal, end: Goal) -> tuple[bool, bool]:
    """Whether two goals differ in place, and in yaw, as far as both say."""
    rise = 0.0 if goal.height is None or end.height is None else goal.height - end.height
    turn = 0.0 if goal.yaw is None or end.yaw is None else math.degrees(wrap(goal.yaw - end.yaw))
    return max(math.dist(goal.point, end.point), abs(rise)) > SAME_M, abs(turn) > SAME_DEG


def _check_timing(stored: schema.StoredStep, binding: bool) -> None:
    for number, row in enumerate(stored.waypoints):
        if row.frame not in (None, WAYPOINT_FRAMES * number):
            advice = (
                f"Waypoints are {WAYPOINT_FRAMES} frames apart: make it {WAYPOINT_FRAMES * number}, or leave it out."
            )
            raise InputError(f"`waypoints[{number}].frame` is {row.frame}. {advice}")
    if binding:
        return  # what follows from the waypoints is worked out again
    held = [WAYPOINT_FRAMES * k for k, row in enumerate(stored.waypoints) if row.phase in ("lift", "move", "release")]
    if stored.frames not in (None, WAYPOINT_FRAMES * (len(stored.waypoints) - 1) + 1):
        raise InputError(
            f"`frames` is {stored.frames}, which the waypoints do not take. Edit `speed` to change the pace."
        )
    held = [stored.events.touch, stored.events.release] if stored.events else held
    if stored.contact_frames and (stored.contact_frames[:1] != held[:1] or stored.contact_frames[-1] not in held):
        source = "`events`" if stored.events else "waypoints' phases"
        raise InputError(f"`contact_frames` conflicts with the {source}, from which it follows.")


def _steered(order: Order, stored: schema.StoredStep) -> Order:
    """For a step with no waypoints, or with only part of each."""
    if stored.hold and not stored.stamp and not stored.later_holds and stored.hold != stored.action:
        if stored.action not in ("move", "turn"):
            raise InputError(f"`hold` {stored.hold!r} conflicts with the `action`, {stored.action!r}.")
        order = replace(order, step=replace(order.step, action=stored.hold))
    if not stored.waypoints:
        planners = stored.stamp and "goal" not in _changed(stored)
        return (
            _kept_if_possible(order, order.goal)
            if planners and order.goal
            else replace(order, goal_wins=bool(stored.stamp))
        )
    if stored.via and not stored.stamp:
        raise InputError("`via` conflicts with `waypoints`, since both steer the route. Leave one of them out.")
    end, marks = _end(stored), dict[str, tuple[float, ...]]()
    last_is_mover = bool(stored.waypoints[-1].object) or not stored.object
    if order.goal and last_is_mover and any(_differences(order.goal, end)):
        raise InputError("`goal` is not where the `waypoints` end. Make them agree, or leave one of them out.")
    for number, row in enumerate(stored.waypoints):
        if mover := (row.object or row.person if stored.object else row.person or row.object):
            raised = [height for height in mover.position[2:] if stored.object and height > 0.1]
            marks[f"waypoints[{number}]"] = (*mover.position[:2], *raised)
    via = [end.point]
    for x, y, *_ in reversed(marks.values()):
        if math.dist((x, y), via[-1]) >= STEERING_APART_M:
            via.append((x, y))
    goal = order.goal or (end if last_is_mover or not stored.relation else None)
    on_the_way = {name: point for name, point in list(marks.items())[1:-1]}
    return replace(order, goal=goal, via=tuple(via[:0:-1]), marks=on_the_way)
