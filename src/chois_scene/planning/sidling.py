"""A gap too narrow to walk through, as between a sofa and a low table, is passed sideways if nothing else works."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..core.plan import PlannedStep
from ..core.world import WorldState
from ..scenes.scene import Scene
from .blocked import UnplannableError
from .search.corridors import floor_plan
from .search.person import Person
from .search.verification import walking_collision
from .task import PlannerConfig, Skill, Task


def sidling(config: PlannerConfig) -> PlannerConfig:
    return replace(config, person=replace(config.person, sidles=True))


def or_sidling(skill: Skill) -> Skill:
    """The skill, and where that finds no way or no room, the same for someone who sidles."""

    def plan(task: Task) -> PlannedStep:
        try:
            return skill(task)
        except UnplannableError as error:
            if error.how_far and not (error.needless or task.config.quick or task.config.person.sidles):
                with suppress(UnplannableError):
                    return skill(replace(task, config=sidling(task.config)))
            raise

    return plan


def is_hemmed_in(scene: Scene, state: WorldState, person: Person) -> bool:
    """Whether they stand in such a gap, or behind one that shuts off most of the floor."""
    if person.sidles or not (state.stance and state.stance[2:]):
        return False
    floor, stance = floor_plan(scene, person), np.array(state.stance)
    if walking_collision(floor, stance[None]):
        return True
    reached = floor.reachable_from(stance).sum()
    if reached > floor.free.sum() / 4:
        return False
    return bool(floor_plan(scene, replace(person, sidles=True)).reachable_from(stance).sum() > 3 * reached)
