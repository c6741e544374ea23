"""Sit and lie: Walk to a place before a seat, facing out, and go down on to it."""

from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from ...core.grasps import WALK
from ...core.plan import PlannedStep
from ...core.seating import Seating
from ...core.timeline import Segment, Timeline
from ...errors import ImpossibleError
from ...geometry.transforms import X, lengths, turn_xy
from ...scenes.goals import Goal, GoalRegion
from ...scenes.scene import Moved
from ...scenes.seats import SEAT_HEIGHTS_M
from ..blocked import NO_WAY, Blocked, HowFar, UnplannableError
from ..drawing_in import drawn_in
from ..finishing import DECIMALS, rounded_stance
from ..search.corridors import floor_plan
from ..search.floorplan import FloorPlan
from ..search.pacing import continuing, pace
from ..search.verification import speeds_up_to, walking_collision
from ..search.walks import walk_up
from ..search.workspace import workspace_for
from ..seat_choice import TABLES, Choice, choices_for
from ..seating import Seat, why_not_with
from ..sidling import sidling
from ..task import Task
from . import draw_out, stand, walk

STAY_FRAMES = 60
"""The step ends this long after the person has settled."""
PLACES_TRIED, FARTHER_OUT_M = 4, (0.0, 0.015, 0.03)
IN_A_GAP_M = np.arange(-0.07, 0.031, 0.01)
"""Someone who sidles may also have their feet nearer to the seat."""
NO_BERTH = "it has no free, level stretch long and wide enough to lie on, with room beside it to swing the legs up"
NO_ROOM_ON_IT = "there is no room to sit on it"
SEATS_FOR_SEVERAL = "sofa", "bench", "bed"
ON_SEAT_M = 0.3
PER_M = 0.25
"""What a metre more to walk costs, against a place at the very end of a seat."""


def plan(task: Task) -> PlannedStep:
    if why := why_not_with(task.state, task.scene, both_hands=task.step.action == "lie"):
        raise ImpossibleError(f"Cannot {task.step}: {why}. Put it down first.")
    choices, failures = choices_for(task), dict[str, Blocked]()
    now = task.state.seating
    for same in (one for one in choices if now and one.seat.name == now.seat):
        if now and (there := _in_the_same_place(task, same, now)):
            return _done(task, same, there)
    stand.first(task.state)
    walk.check_room_to_leave(task)
    for alike in (list(group) for _, group in groupby(choices, lambda one: one.rank)):
        for choice in alike:
            try:
                return _done(task, choice, on(task, choice))
            except Blocked as reason:
                failures[choice.seat.name] = reason
        if task.step.action == "sit":
            draw_out.first(task, [one for one in alike if failures[one.seat.name].how_far], on)
    raise UnplannableError(task.step, task.scene, failures)


def segments(waypoints: np.ndarray, seating: Seating) -> list[Segment]:
    """For the planner and for plan files alike."""
    return [
        walk.segment(continuing(waypoints[::-1], seating.stance[2])[::-1]),
        seating.entering(),
        seating.staying(STAY_FRAMES),
    ]


def on(task: Task, choice: Choice) -> list[Segment]:
    """At the best place that can be walked to, or else sidled to. Raises `Blocked`."""
    try:
        return _on(task, choice)
    except Blocked as reason:
        if reason.how_far and reason.reason != NO_ROOM_ON_IT and not task.config.person.sidles:
            with suppress(Blocked):
                return _on(replace(task, config=sidling(task.config)), choice)
        raise


def _on(task: Task, choice: Choice) -> list[Segment]:
    seat = Seat(task.scene, choice.seat, task.config.person)
    if not seat.perches:
        low, high = task.config.person.sitting_size * np.array(SEAT_HEIGHTS_M)
        raise Blocked(HowFar.NOWHERE, f"it has no level place to sit, between {low:.2f} and {high:.2f} m high")
    options = _places(task, choice, seat)
    if task.step.action == "lie" or choice.seat.kind == "bed":  # whoever sits on a bed may lie down next
        lyings = [(0.3 * cost + more, one) for cost, seating in options for more, one in seat.lyings(seating)]
        if task.step.action == "lie" and not lyings:
            raise Blocked(HowFar.NOWHERE, NO_BERTH)
        options = lyings if task.step.action == "lie" else [(cost, one.upright) for cost, one in lyings] or options
    best = dict[tuple[float, ...], Seating]()
    for _, seating in sorted(options, key=lambda option: option[0]):
        best.setdefault(seating.stance, seating)
    for seating in islice(best.values(), PLACES_TRIED):
        with suppress(Blocked):
            waypoints = _walk_to(task, np.array(seating.stance))
            return segments(waypoints, _settled(task, choice, seat, seating))
    raise Blocked(HowFar.TO_THE_OBJECT, NO_WAY, np.array(next(iter(best))))


def _settled(task: Task, choice: Choice, seat: Seat, seating: Seating) -> Seating:
    """At a table, or on a chair that was drawn out from one, people draw in. Elsewhere they sit back.

    They do neither on a bed or with something in hand.
    """
    if task.step.action == "lie" or choice.seat.kind == "bed" or task.state.held:
        return seating
    at_table = choice.beside and choice.beside.kind in TABLES
    if (at_table or isinstance(choice.seat, Moved)) and not _failed_on_it(task, choice):
        seating = drawn_in(task.scene, seating)
    return seating if at_table or seating.drawing_in else seat.leaned_back(seating)


def _failed_on_it(task: Task, choice: Choice) -> bool:
    """Whether the step is being planned again, and not only for touching something on the walk to the seat."""
    if not (inflation := task.config.inflation):
        return False
    gaps = lengths(np.reshape(inflation.places, (-1, 2)) - choice.seat.position[:2])
    return not len(gaps) or bool(gaps.min() < ON_SEAT_M)


def _places(task: Task, choice: Choice, seat: Seat) -> list[tuple[float, Seating]]:
    """Those with room to sit, and to stand before them, each with its cost. Raises `Blocked` if there are none."""
    floor, start, avoided = floor_plan(task.scene, task.config.person), task.state.stance, task.config.kept_clear
    if not (roomy := [(perch, one) for perch, one in seat.seatings() if choice.allows(perch)]):
        raise Blocked(HowFar.TO_THE_OBJECT, NO_ROOM_ON_IT, choice.seat.position)
    reached, places = floor.reachable_from(np.array(start)) if start else floor.free, []
    for perch, nearest in roomy:
        seating = _on_free_floor(nearest, floor)
        stance = np.array(seating.stance)
        free = floor.person.walking.slack(floor.space, stance) >= 0 and reached[floor.around(stance[None], 0.1)].any()
        if free and (lengths(avoided[:, :2] - stance[:2]) >= avoided[:, 2]).all():
            far_m = lengths(stance[:2] - start[:2]) if start else 0.0
            aside = task.config.shares_seat and choice.seat.kind in SEATS_FOR_SEVERAL
            far_m += WALK.forward * task.in_the_way_s(stance[None])[0]
            places.append(((perch.off_centre - aside) ** 2 + PER_M * far_m - 0.5 * seating.behind_m, seating))
    if not places:
        raise Blocked(HowFar.TO_THE_OBJECT, "there is no room to stand before it", np.array(roomy[0][1].stance))
    return places


def _on_free_floor(seating: Seating, floor: FloorPlan) -> Seating:
    """With the feet a little farther out if need be, since a walk's search keeps a whole radius from the seat."""
    legs, stance = floor.space.clearance(floor.person.bands[0]), np.array(seating.stance)
    slack = floor.person.walking.slack(floor.space, stance + np.outer(IN_A_GAP_M, turn_xy(X, stance[2])))
    roomiest_m = float(IN_A_GAP_M[np.argmax(slack - 0.1 * np.abs(IN_A_GAP_M))])
    stouter_m = floor.person.size * floor.person.wider_m
    for out_m in [roomiest_m] if floor.person.sidles else [one + stouter_m for one in FARTHER_OUT_M]:
        moved = stance + out_m * turn_xy(X, stance[2])
        roomy = legs[floor.space.grid.cells(moved)] >= floor.person.radius_m
        if roomy and floor.person.walking.slack(floor.space, moved) >= 0:
            return replace(seating, stance=rounded_stance(moved), behind_m=round(seating.behind_m + out_m, DECIMALS))
    return seating


def _walk_to(task: Task, stance: np.ndarray) -> np.ndarray:
    """Its waypoints. Raises `Blocked`."""
    region = GoalRegion(task.scene, None, None, (), Goal((stance[0], stance[1])))
    workspace = workspace_for(task, [region], not task.config.quick)[0]
    start, shunned = task.state.stance, task.in_the_way_s
    path = walk_up(workspace.plan, workspace.walkable, start, stance, task.rng, task.via, shunned=shunned)
    for speed in speeds_up_to(task.speed):
        waypoints = pace(path, WALK, speed)
        if not walking_collision(workspace.plan, Timeline((walk.segment(waypoints),)).root):
            return waypoints
    raise Blocked(HowFar.THERE, "the only way there is too tight", stance)


def _in_the_same_place(task: Task, choice: Choice, now: Seating) -> list[Segment]:
    """Staying, sitting up or lying down without leaving the seat. Empty if they cannot lie down from there."""
    wanted: Seating | None = now.upright if task.step.action == "sit" else now
    if task.step.action == "lie" and not now.lying:
        seat = Seat(task.scene, choice.seat, task.config.person)
        lyings = sorted(() if now.leaning else seat.lyings(now), key=lambda one: one[0])
        wanted = lyings[0][1] if lyings else None
    if not wanted:
        return []
    return [*([] if wanted == now else [wanted.entering(after=now)]), wanted.staying(STAY_FRAMES)]


def _done(task: Task, choice: Choice, found: list[Segment]) -> PlannedStep:
    planned = task.done(found)
    relation, landmark = ("near", choice.beside) if choice.beside else ("on", choice.seat)
    return replace(planned, step=replace(planned.step, relation=relation, landmarks=(landmark.name,)))
