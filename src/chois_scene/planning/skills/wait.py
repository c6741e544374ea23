"""Wait: the person stands, sits or lies where they are. Whatever they hold stays in their hands."""

from dataclasses import replace

import numpy as np

from ...core.constraints import WAYPOINT_FRAMES, RootPath
from ...core.plan import PlannedStep
from ...core.timeline import Segment
from ...errors import ImpossibleError
from ..glances import glances
from ..search.corridors import floor_plan
from ..task import Task

CAPTION = "stand and wait"


def plan(task: Task) -> PlannedStep:
    """For a whole number of seconds, since waypoints are a second apart."""
    assert task.step.seconds
    stance = where_they_are(task)
    still = staying(task, stance, task.step.seconds)
    gazes = () if task.state.seating else glances(task.scene, stance, still.last_frame, task.config.person.size)
    return task.done([replace(still, constraints=(*still.constraints, *gazes))])


def staying(task: Task, stance: np.ndarray, seconds: float) -> Segment:
    frames, seating = WAYPOINT_FRAMES * int(seconds + 0.5), task.state.seating
    return replace(seating.staying(frames), skill="wait") if seating else segment(stance, frames)


def where_they_are(task: Task) -> np.ndarray:
    return np.array([*(task.state.stance or _in_the_open(task)), 0.0][:3])


def segment(stance: np.ndarray, frames: int) -> Segment:
    return Segment("wait", (RootPath.through(np.tile(stance, (1 + frames // WAYPOINT_FRAMES, 1))),), caption=CAPTION)


def _in_the_open(task: Task) -> tuple[float, ...]:
    """If no step goes anywhere, and there is no start: where there is most room."""
    floor = floor_plan(task.scene, task.config.person)
    if not floor.free.any():
        raise ImpossibleError(f"Cannot {task.step.action}: the scene has no free floor on which a person can stand.")
    return tuple(floor.centres(floor.room == floor.room.max())[0])
