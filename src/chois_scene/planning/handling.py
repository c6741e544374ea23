"""Chooses the hold and the side of approach, and takes hold a second time where once is not enough."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import numpy as np

from ..core.holds import HIGH_CARRY, HOLDS, LOW_CARRY, Hold
from ..core.plan import Leg
from ..core.schedule import Waypoints
from ..core.steps import sides_for
from ..geometry.transforms import X, turn_xy, unit
from ..language.captions import caption_for
from ..scenes.goals import GoalRegion
from ..scenes.movable import on_floor, why_not_lifted
from .blocked import Blocked, Got
from .grasps import find_grasps
from .primitives import Targets, support_levels
from .routing import Attempt
from .search.corridors import Place, floor_plan
from .search.footprints import outline
from .search.person import Person
from .search.verification import with_clear_tilt
from .search.workspace import Setting

LIGHT_M3 = 0.3
"""Asked only to move something, a person carries it if it takes up less room than this, and else slides it."""
CARRIES, SLIDES = [HOLDS["carry"], LOW_CARRY], [HOLDS["push"], HOLDS["pull"]]
FIRST_HOLDS_TRIED, SECOND_HOLDS_TRIED = 2, 6
ROOM_TO_GO_ROUND_M = 0.6
CLEARS_UP_TO_M = 0.96
"""An object clears a support on the usual carry if, standing on it, it would be held no higher than this."""
LEFT_HAND_COST = 0.02
"""Where either hand will do, the right is taken unless the left does better."""
NO_HOLD = "it offers no hold for two hands at a height that a person can use, or is too large for that"
NO_HOLD_FOR_ONE = "it offers no hold for one hand, such as a pole or a rim within reach, or is too large for that"


def in_one_hold(
    action: str, setting: Setting, aims: Sequence[GoalRegion], rng: np.random.Generator
) -> tuple[GoalRegion, list[Leg]]:
    """The first of `aims` that can be met. Raises `Blocked`."""
    holds = holds_for(action, aims[0])
    try:
        return _first_to_work(action, _attempts(setting, holds, aims[0], rng), aims)
    except Blocked as reason:
        if reason.reason == NO_HOLD and setting.config.hands not in (None, "both"):
            raise _not_with_one_hand(setting, holds, aims[0], rng) from None
        raise


def _not_with_one_hand(setting: Setting, holds: Sequence[Hold], aim: GoalRegion, rng: np.random.Generator) -> Blocked:
    """With what it does offer a hold for."""
    with_both = replace(setting, config=replace(setting.config, hands="both"))
    slides = SLIDES if aim.object and aim.relation != "on" and on_floor(aim.scene, aim.object) else []
    others = ["ask for both hands"] * any(_attempts(with_both, holds, aim, rng))
    others += [f"{hold.name} it" for hold in slides if any(_attempts(setting, [hold], aim, rng))]
    return Blocked(Got.NOWHERE, f"{NO_HOLD_FOR_ONE}; {' or '.join(others)}" if others else NO_HOLD)


def in_two_holds(
    action: str, setting: Setting, aims: Sequence[GoalRegion], rng: np.random.Generator
) -> tuple[GoalRegion, list[Leg]]:
    """Out into the open and then on as asked; or as asked to near the goal, and then in by sliding."""
    aim, asked, blocked = aims[0], holds_for(action, aims[0]), Blocked(Got.NOWHERE, NO_HOLD)
    any_hold = [*asked, *(hold for hold in SLIDES[::-1] if hold not in asked)]
    freeing = (any_hold if aim.object and on_floor(aim.scene, aim.object) else asked), asked, 0.0
    finishing = asked, (asked if aim.relation == "on" else [*SLIDES, *(hold for hold in asked if hold.lifts)]), 4.0
    for first_holds, second_holds, eagerness in (
        (finishing, freeing) if aim.relation == "under" else (freeing, finishing)
    ):
        first_setting, second_setting = (setting, setting.direct()) if eagerness else (setting.direct(), setting)
        firsts = _into_the_open(_attempts(first_setting, first_holds, aim, rng), aim, setting.config.person, eagerness)
        for first in islice(firsts, FIRST_HOLDS_TRIED):
            seconds = _attempts(second_setting.after(first), second_holds, aim, rng)
            try:
                met, legs = _first_to_work(action, seconds, aims, SECOND_HOLDS_TRIED)
                return met, [first, *legs]
            except Blocked as reason:
                blocked = max(blocked, reason)
    raise blocked if blocked.got >= Got.ON_THE_WAY else Blocked(Got.NOWHERE, NO_HOLD)


def _first_to_work(
    action: str, attempts: Iterator[Attempt], aims: Sequence[GoalRegion], most_searches: int = 14
) -> tuple[GoalRegion, list[Leg]]:
    blocked, aims = Blocked(Got.NOWHERE, NO_HOLD), list(aims)
    for attempt in attempts:
        for aim in aims.copy():
            try:
                return aim, [_leg(attempt, attempt.to_aim(aim), aim, turning=action == "turn")]
            except Blocked as reason:
                blocked = max(blocked, reason)
                if not attempt.searched or reason.got == Got.TO_THE_OBJECT:  # it failed before the aim mattered
                    break
                if reason.placeless and not (aim.point and action == "move"):  # a carry may yet put it on furniture
                    aims.remove(aim)
        most_searches -= attempt.searched
        if not (most_searches and aims):
            break
    raise blocked


def _into_the_open(attempts: Iterator[Attempt], aim: GoalRegion, person: Person, eagerness: float) -> Iterator[Leg]:
    """Legs that leave the object where the person can walk round it. `eagerness` is what a metre nearer is worth."""
    walk_m = Place.beside(aim.scene, aim.focus, next(iter(aim.landmarks), None), person=person).walk_m
    for attempt in attempts:
        with suppress(Blocked):
            setting, plan, poses = attempt.setting, attempt.setting.around.plan, attempt.reached_poses()
            radius = setting.shape.radius_m
            left_m = walk_m[floor_plan(aim.scene, person).cells(poses)].clip(0, 50)
            costs = 30 * (radius + ROOM_TO_GO_ROUND_M - plan.room[plan.cells(poses)]).clip(0) + eagerness * left_m
            resting = outline(setting.shape.points + [0, 0, setting.shape.rest_height_m], 0.0)
            free = resting.slack(plan.space, poses[:, [0, 1, 3]]) >= 0
            moved = np.linalg.norm(poses[:, :2] - setting.pose[:2], axis=1) > 0.3
            targets = Targets(poses, costs)[free & moved]
            for _ in range(FIRST_HOLDS_TRIED):  # turned another way, it offers other sides to the open floor
                waypoints = attempt.to_targets(targets, lambda _: True, True)
                yield _leg(attempt, waypoints, aim)
                targets = targets[np.abs(np.cos(targets.poses[:, 3] - waypoints.object[-1, 3])) < 0.5]


def _leg(attempt: Attempt, waypoints: Waypoints, aim: GoalRegion, turning: bool = False) -> Leg:
    caption = caption_for("turn" if turning else attempt.hold.name, aim.object.kind if aim.object else "object")
    grasp = with_clear_tilt(attempt.setting, waypoints, attempt.hold, attempt.grasp)
    return Leg(attempt.hold, grasp, waypoints, caption)


def _attempts(setting: Setting, holds: Sequence[Hold], aim: GoalRegion, rng: np.random.Generator) -> Iterator[Attempt]:
    """For each hold, its grasps: comfortable ones first, and those with room behind and the goal the right way."""
    plan, position = setting.around.plan, setting.pose[:2]
    base, way = setting.pose[2] - setting.shape.rest_height_m, unit(aim.focus.mean(axis=0) - position)
    supports = support_levels(aim.landmarks[0])[:1] if aim.relation == "on" else [base * (aim.relation == "facing")]
    for askew, manner in product([False, True][: 1 + setting.thorough], holds):
        ranked = []
        for hands in sides_for(setting.config.hands):
            hold = manner.taken(hands, setting.config.person.size)
            for cost, grasp in find_grasps(setting.shape, hold, (base, min([1.0, *supports])), askew):
                if setting.config.inflation and setting.config.inflation.shuns(hold, grasp, setting.pose):
                    continue
                facing = turn_xy(X[:2], grasp.heading + setting.pose[3])
                room = plan.room[plan.cells(position - grasp.stand_off[0] * facing)]
                ahead = facing @ way * (-1 if hold.gait.backs_up else 1)
                fit = (0.5 - room).clip(0) - (0.03 if hold.lifts else 0.12) * ahead + LEFT_HAND_COST * (hands == "left")
                ranked.append((cost + fit, Attempt(setting, hold, grasp, rng)))
        ranked.sort(key=lambda pair: pair[0])
        while ranked:  # each is let go once it has been tried, with its search
            yield ranked.pop(0)[1]


def holds_for(action: str, aim: GoalRegion) -> list[Hold]:
    assert aim.object
    if action in ("push", "pull"):
        return [HOLDS[action]]
    if why_not_lifted(aim.scene, aim.object):
        return SLIDES
    if aim.relation == "on" or not on_floor(aim.scene, aim.object):
        top = max([aim.object.bounds[0, 2], *(support_levels(aim.landmarks[0])[:1] if aim.relation == "on" else [])])
        needs_height = top + 0.7 * aim.object.size[2] > CLEARS_UP_TO_M
        return [HIGH_CARRY, HOLDS["carry"]] if needs_height else [HOLDS["carry"], HIGH_CARRY]
    if action == "carry":
        return CARRIES + [HIGH_CARRY] * bool(aim.point)
    if action == "turn" or aim.relation == "under" or aim.object.size.prod() > LIGHT_M3:
        return SLIDES + CARRIES
    return CARRIES + [HIGH_CARRY] * bool(aim.point) + SLIDES[::-1]
