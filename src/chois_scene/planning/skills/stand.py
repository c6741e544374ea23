"""Stand: get up from a seat. Any step that needs the person on their feet has this done first."""

from ...core.plan import PlannedStep
from ...core.steps import MOMENT_S, Step
from ...core.world import WorldState
from ..blocked import Prerequisite
from ..task import Task
from . import wait


def plan(task: Task) -> PlannedStep:
    """Someone who stands already stays so for a moment."""
    seating = task.state.seating
    return task.done([seating.leaving() if seating else wait.staying(task, wait.where_they_are(task), MOMENT_S / 2)])


def first(state: WorldState) -> None:
    if state.seating:
        raise Prerequisite(Step("stand", None, None, ()), "")
