"""A step that begins with something in hand. The thing is no obstacle then, but adds to the person's footprint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.grasps import WALK
from ..core.plan import PlannedStep
from ..core.steps import Name, Step, sides_for
from ..core.world import WorldState
from ..errors import ImpossibleError
from ..geometry.transforms import upright
from ..language.grounding.referents import Referents
from ..scenes.flights import level_under
from ..scenes.goals import Goal
from ..scenes.mass import mass_kg
from ..scenes.scene import Scene
from ..scenes.support import supports_in
from .blocked import blockers_at
from .search.footprints import Footprint
from .search.person import Person
from .skills.transport import holding_footprint
from .task import PlannerConfig, Skill, Task

PUTTING_DOWN = ("carry", "move")


@dataclass(frozen=True, kw_only=True)
class Carrier(Person):
    loaded: Footprint

    __eq__, __hash__ = object.__eq__, object.__hash__  # floor plans are cached by person

    @property
    def walking(self) -> Footprint:
        return self.loaded


def with_hands_full(referents: Referents, state: WorldState, config: PlannerConfig) -> tuple[Referents, PlannerConfig]:
    """As a skill should see them. Raises `ImpossibleError` if the step needs the hands for anything else."""
    (handling,), step = state.held, referents.step
    name, grasp = handling.entity, handling.grasp
    freed = replace(referents, asked=step, scene=referents.scene.carrying(name), earlier=())
    if not step.object:
        person = config.person
        loaded = holding_footprint(person, referents.scene[name].shape, grasp)
        return freed, replace(config, person=Carrier(person.height_m, loaded=loaded))
    if step.action not in PUTTING_DOWN or not any(one.name == name for group in referents.objects() for one in group):
        raise ImpossibleError(
            f"Cannot {step}, since the person is still holding {name!r}, and handles one thing at a time. "
            "Say where that goes first, as in 'put it on the table'."
        )
    if step.hands and grasp.hold.hands not in sides_for(step.hands):
        raise ImpossibleError(f"Cannot {step} with other hands than hold it. Say which when it is picked up.")
    return replace(freed, asked=replace(step, object=Name(name))), config


def putting_back(step: Step, done: Sequence[PlannedStep], scene: Scene) -> tuple[Step, Goal]:
    """Where the held thing was taken from, and a relation to keep to if it does not fit just there again."""
    ((name, path),) = next(one for one in reversed(done) if one.step.object).timeline.paths.items()
    before, (x, y, z, _) = scene.with_moved(name, upright(path[0] - [0, 0, scene.level_m, 0])), path[0].tolist()
    if level_under(before, np.array([x, y, before[name].bounds[0, 2]])):
        raise ImpossibleError(f"{name!r} was taken from another floor. Say where it goes.")
    if (support := supports_in(before).of(before[name])) and support.relation != "against":
        relation, landmarks = support.relation, [support.instance.name]
    else:
        relation, landmarks = "near", blockers_at(before, path[0], name)[:1]
    step = replace(step, relation=relation, landmarks=(Name(landmarks[0]),)) if landmarks else step
    return step, Goal((x, y), z)


def at_loaded_pace(skill: Skill) -> Skill:
    """It walks no faster than the held thing would be carried."""

    def slowed(task: Task) -> PlannedStep:
        (handling,) = task.state.held
        share = task.tempo.loaded_pace(handling.grasp, mass_kg(task.scene[handling.entity]))
        share = min(share * handling.grasp.hold.gait.forward / WALK.forward, 1.0)
        planned = skill(
            replace(task, referents=replace(task.referents, asked=replace(task.step, speed=task.speed * share)))
        )
        return replace(planned, step=replace(planned.step, speed=task.speed))

    return slowed
