"""A chair that has no room before it, as at a table, is drawn out before anyone sits on it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.plan import PlannedStep
from ...core.steps import Name, Step
from ...core.timeline import Segment
from ...core.world import WorldState
from ...errors import ImpossibleError
from ...geometry.shape import thin
from ...geometry.transforms import X, from_stance, placed, to_stance, turn_xy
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
MOST_CHAIRS, POSES_TRIED = (4, 2), (3, 1)
"""In a thorough search and a quick one."""
APART_M = 0.09


def first(task: Task, choices: Sequence[Choice], sit: Callable[[Task, Choice], list[Segment]]) -> None:
    """Raises `Prerequisite` if one of the seats can be drawn out to where the person can then `sit` on it."""
    quick = replace(task, config=replace(task.config, quick=True), via=())
    movable = [one for one in choices if one.seat.kind in SEATS and not why_fixed(task.scene, one.seat)]
    chairs, poses = MOST_CHAIRS[task.config.quick], POSES_TRIED[task.config.quick]
    for choice in islice(movable if not task.state.held else [], chairs):
        for pose in islice(drawn_out_poses(task.scene, task.config.person, choice), poses):
            step, goal = Step("move", Name(choice.seat.name), None, ()), Goal((pose[0], pose[1]), None, pose[3])
            try:
                _sit_in(replace(task.state, poses={**task.state.poses, choice.seat.name: pose}), quick, choice, sit)
                planned = finished(_drawn(replace(quick, goal=goal), step), task.state, task.scene)
                _sit_in(task.state.after(planned.timeline), quick, choice, sit)
            except (Blocked, ImpossibleError) as why:
                if isinstance(why, UnplannableError) and why.how_far <= HowFar.HOLD_OF_IT:  # wherever it is to go
                    break
            else:
                raise Prerequisite(replace(step, action=planned.step.action), "to sit on it", goal, planned)


def _drawn(task: Task, step: Step) -> PlannedStep:
    with suppress(ImpossibleError):
        return move.plan(replace(task, referents=Referents(replace(step, action="pull"), task.scene)))
    return move.plan(replace(task, referents=Referents(step, task.scene)))


def _sit_in(state: WorldState, task: Task, choice: Choice, sit: Callable[[Task, Choice], list[Segment]]) -> None:
    """Raises `Blocked` if the person could not, in that state of the world."""
    scene = task.scene.at(state)
    there = replace(task, state=state, referents=replace(task.referents, scene=scene))
    sit(there, replace(choice, seat=scene[choice.seat.name]))


def drawn_out_poses(scene: Scene, person: Person, choice: Choice) -> Iterator[Float[Array, "4"]]:
    """Where the chair could stand with room for a person before it, the least far back first."""
    chair = choice.seat
    found = [one for one in Seat(scene, chair, person, alone=True).seatings() if choice.allows(one[0])]
    if not found:
        return
    seating = min(found, key=lambda one: one[0].off_centre)[1]
    space, stance, now = Space.of(scene, chair), np.array(seating.stance), chair.pose
    before, points = to_stance(now[[0, 1, 3]], stance[:2]), thin(chair.shape.points, 0.05)
    band, tried_m = (scene.step_over_m, round(float(chair.bounds[1, 2]), 2)), -np.inf
    for back_m in BACK_M:
        for turn in TURNS if back_m > tried_m + APART_M else ():
            pose = now + np.append(-back_m * turn_xy(X, stance[2]), turn)
            standing = np.append(from_stance(pose[[0, 1, 3]], before), stance[2] + turn)
            room_m = space.clearance(band)[space.grid.cells(placed(points, pose))].min()
            if min(room_m, person.walking.slack(space, standing)) > SPARE_M:
                tried_m = back_m
                yield pose
                break
