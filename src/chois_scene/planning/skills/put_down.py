"""Put down: Transport and Place, for a thing that an earlier step has taken."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.plan import PlannedStep
from ...core.timeline import Segment
from ...scenes.goals import GoalRegion
from ..blocked import Blocked, HowFar, UnplannableError
from ..goal_choice import regions_for
from ..hand_tempo import HandTempo
from ..search.pacing import Stances
from ..search.workspace import Load, workspace_for
from ..task import Task
from .fetch import set_down
from .one_hold import to_any_region
from .pick import Pick
from .transport import Transport


@dataclass(frozen=True)
class Held(Pick):
    """A pick that has been made already."""

    @property
    def stance(self) -> Float[Array, "3"]:
        return np.array(self.task.state.stance)

    @property
    def approach(self) -> Stances:
        return np.tile(self.stance, (2, 1))


def plan(task: Task) -> PlannedStep:
    thing, failures = task.scene[task.state.held[0].entity], list[Blocked]()
    try:
        regions = regions_for(task, None, thing.bounds)
    except Blocked as reason:
        regions, failures = [], [reason]
    for thorough, region in product([False] if task.config.quick else [False, True], regions):
        try:
            load = Load(workspace_for(task, [region], thorough)[0], thing, thing.pose)
            wanted = replace(region, object=thing)
            planned = task.done(_brought_to(task, load, wanted, thorough), wanted)
            return replace(planned, step=replace(planned.step, action="carry"))
        except Blocked as reason:
            failures.append(reason)
    raise UnplannableError(task.step, task.scene, {thing.name: max(failures)})


def _brought_to(task: Task, load: Load, region: GoalRegion, thorough: bool) -> list[Segment]:
    grasp = task.state.held[0].grasp
    if grasp.is_small:
        return set_down(Transport(Held(replace(task, tempo=HandTempo.of(task.tempo)), load, grasp), thorough), region)
    if region.container or task.step.level:
        raise Blocked(HowFar.NOWHERE, "as it is held, it cannot go in a container or on a chosen level of a shelf")
    return to_any_region([Held(task, load, grasp)], [region], thorough)[0]
