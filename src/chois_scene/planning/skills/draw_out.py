"""A chair that has no room before it, as at a table, is drawn out before anyone sits on it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.plan import PlannedStep
from ...core.steps import Name, Step
from ...core.timeline import Segment
from ...core.world import WorldState
from ...errors import ImpossibleError
from ...geometry.shape import thin
from ...geometry.transforms import from_stance, placed, to_stance, turn_xy
from ...language.grounding.referents import Referents
from ...scenes.goals import Goal
from ...scenes.labels import SEATS
from ...scenes.movable import why_fixed
from ...scenes.scene import Scene
from ...scenes.space import Space
from ..blocked import Blocked, HowFar, Prerequisite, UnplannableError
from ..finishing import finished
from ..search.person import Person
from ..seat_choice import Choice
from ..seating import Seat
from ..task import Task
from . import move

BACK_M, TURNS = np.arange(0.15, 0.85, 0.05), np.radians([0, 25, -25])
SPARE_M = 0.02
"""Room is looked for with this much to spare, since a chair ends a little off its goal."""
MOST_CHAIRS, POSES_TRIED = (4, 2), (6, 1)
"""In a thorough search and a quick one."""
TRIED_THOROUGHLY = 2
APART_M, STRAIGHT_POSES = 0.09, 2
ASIDE_M, ASIDE_TURNS = (0.2, 0.4, 0.6), np.radians([0, 30, 60])
"""With no room straight behind, a chair goes to one side, and is turned to face the way that it came."""


def first(task: Task, choices: Sequence[Choice], sit: Callable[[Task, Choice], list[Segment]]) -> None:
    """Raises `Prerequisite` if one of the seats can be drawn out to where the person can then `sit` on it."""
    quick = replace(task, config=replace(task.config, quick=True), via=())
    movable = [one for one in choices if one.seat.kind in SEATS and not why_fixed(task.scene, one.seat)]
    movable = movable[: 0 if task.state.held else MOST_CHAIRS[task.config.quick]]
    tries = [(one, quick, POSES_TRIED[task.config.quick]) for one in movable]
    if not task.config.quick:
        tries += [(one, replace(task, via=()), TRIED_THOROUGHLY) for one in movable[:TRIED_THOROUGHLY]]
    for choice, effort, most in tries:
        for pose in islice(drawn_out_poses(task.scene, task.config.person, choice), most):
            step, goal = Step("move", Name(choice.seat.name), None, ()), Goal((pose[0], pose[1]), None, pose[3])
            try:
                _sit_in(replace(task.state, poses={**task.state.poses, choice.seat.name: pose}), quick, choice, sit)
                planned = finished(_drawn(replace(effort, goal=goal), step), task.state, task.scene)
                _sit_in(task.state.after(planned.timeline), quick, choice, sit)
            except (Blocked, ImpossibleError) as why:
                if isinstance(why, UnplannableError) and why.how_far <= HowFar.HOLD_OF_IT:  # wherever it is to go
                    break
            else:
                raise Prerequisite(replace(step, action=planned.step.action), "to sit on it", goal, planned)


def _drawn(task: Task, step: Step) -> PlannedStep:
    with suppress(ImpossibleError):
        quick = replace(task.config, quick=True)
        return move.plan(replace(task, config=quick, referents=Referents(replace(step, action="pull"), task.scene)))
    return move.plan(replace(task, referents=Referents(step, task.scene)))


def _sit_in(state: WorldState, task: Task, choice: Choice, sit: Callable[[Task, Choice], list[Segment]]) -> None:
    """Raises `Blocked` if the person could not, in that state of the world."""
    scene = task.scene.at(state)
    there = replace(task, state=state, referents=replace(task.referents, scene=scene))
    sit(there, replace(choice, seat=scene[choice.seat.name]))


def drawn_out_poses(scene: Scene, person: Person, choice: Choice) -> Iterator[Float[Array, "4"]]:
    """Where the chair could stand with room for a person before it, straight back first, and then aside."""
    chair = choice.seat
    found = [one for one in Seat(scene, chair, person, alone=True).seatings() if choice.allows(one[0])]
    if not found:
        return
    perch, seating = min(found, key=lambda one: one[0].off_centre)
    space, stance, now = Space.of(scene, chair), np.array(seating.stance), chair.pose
    before, points = to_stance(now[[0, 1, 3]], stance[:2]), thin(chair.shape.points, 0.05)
    band = scene.step_over_m, round(float(chair.bounds[1, 2]), 2)
    edge = to_stance(now[[0, 1, 3]], perch.edge[:2])

    def with_room(aside_m: float, turns: Float[Array, "n"]) -> Iterator[Float[Array, "4"]]:
        tried_m = -np.inf
        for back_m, turn in product(BACK_M, turns):
            pose = now + np.append(turn_xy(np.array([-back_m, aside_m, 0.0]), stance[2]), turn)
            standing = np.append(from_stance(pose[[0, 1, 3]], before), stance[2] + turn)
            if back_m <= tried_m + APART_M or person.walking.slack(space, standing) <= SPARE_M:
                continue
            moved = replace(perch, edge=np.append(from_stance(pose[[0, 1, 3]], edge), standing[2]))
            if space.clearance(band)[space.grid.cells(placed(points, pose))].min() > SPARE_M and choice.allows(moved):
                tried_m = back_m
                yield pose

    straight = with_room(0.0, TURNS)
    yield from islice(straight, STRAIGHT_POSES)
    for aside_m, side in product(ASIDE_M, (1, -1)):
        yield from islice(with_room(side * aside_m, -side * ASIDE_TURNS), 1)
    yield from straight
