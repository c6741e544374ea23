"""A step that begins with something in hand. The thing is no obstacle then, but adds to the person's footprint."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from ..body.skeleton import SIDES
from ..core.grasps import WALK
from ..core.load_bearing import Burden
from ..core.plan import PlannedStep
from ..core.steps import ACTIONS, Name, Step, sides_for
from ..core.world import WorldState
from ..errors import ImpossibleError
from ..language.grounding.referents import Referents
from ..scenes.flights import level_under
from ..scenes.goals import Goal
from ..scenes.mass import mass_kg
from ..scenes.scene import Instance, Scene
from ..scenes.support import supports_in
from .blocked import blockers_at
from .handholds import is_small
from .search.carrier import Carrier
from .skills.transport import holding_footprint
from .task import PlannerConfig, Skill, Task

PUTTING_DOWN = ("carry", "move", "give")


def with_hands_ready(referents: Referents, state: WorldState) -> WorldState:
    """With the hold that the step puts down, or a free hand for it. Raises `ImpossibleError` if there is neither."""
    step, held = referents.step, " and ".join(map(repr, state.in_hand))
    if not step.object:
        return state
    things = [one for group in referents.objects() for one in group]
    if ACTIONS[step.action].works_joint and has_a_free_hand(state):
        return state.working_on("")
    if meant := _meant(referents, state):
        if step.action in PUTTING_DOWN:
            return state.working_on(meant)
    elif step.action in (*PUTTING_DOWN, "take") and has_a_free_hand(state) and any(map(_fits_a_hand, things)):
        return state.working_on("")
    raise ImpossibleError(
        f"Cannot {step}, since the person is still holding {held}, and has at most one small thing in each hand. "
        "Say where that goes first, as in 'put it on the table'."
    )


def with_hands_full(referents: Referents, state: WorldState, config: PlannerConfig) -> tuple[Referents, PlannerConfig]:
    """As a skill should see them, once the hands are ready. Raises `ImpossibleError` if others are asked for."""
    step, person, scene = referents.step, config.person, reduce(Scene.carrying, state.in_hand, referents.scene)
    freed, off_hand = replace(referents, asked=step, scene=scene, earlier=()), state.off_hand
    walks_with = off_hand.handling if off_hand and step.object else state.held[0]
    if off_hand or not step.object:
        loaded = holding_footprint(person, scene[walks_with.entity].shape, walks_with.grasp)
        config = replace(config, person=Carrier(person.height_m, loaded=loaded, off_hand=off_hand))
    if not step.object:
        return freed, config
    hands = SIDES[1 - off_hand.side] if off_hand else state.held[0].grasp.hold.hands
    if step.hands and hands not in sides_for(step.hands):
        if not state.held:
            raise ImpossibleError(f"Cannot {step}, since only the {hands} hand is free.")
        raise ImpossibleError(f"Cannot {step} with other hands than hold it. Say which when it is picked up.")
    asked = replace(step, object=Name(state.held[0].entity)) if state.held else replace(step, hands=hands)
    return replace(freed, asked=asked), config


def _meant(referents: Referents, state: WorldState) -> str | None:
    """The held thing that the step's object fits best."""
    return next((one.name for group in referents.objects() for one in group if one.name in state.in_hand), None)


def has_a_free_hand(state: WorldState) -> bool:
    return not state.off_hand and all(one.grasp.is_small and not one.grasp.used.all() for one in state.held)


def _fits_a_hand(thing: Instance) -> bool:
    return is_small(Burden(thing.shape, mass_kg(thing), thing.kind), thing.extent)


def putting_back(referents: Referents, state: WorldState, done: Sequence[PlannedStep]) -> tuple[Step, Goal]:
    """Where the held thing was taken from, and a relation to keep to if it does not fit just there again."""
    step, name = referents.asked, _meant(referents, state) or state.in_hand[0]
    pose = next(one for one in reversed(done) if one.step.object == name).timeline.paths[name][0]
    (x, y, z, _), pose = pose.tolist(), pose - [0, 0, state.level_m, 0]
    before = referents.scene.at(replace(state, poses={name: pose}))
    if level_under(before, np.array([x, y, before[name].bounds[0, 2]])):
        raise ImpossibleError(f"{name!r} was taken from another floor. Say where it goes.")
    if (support := supports_in(before).of(before[name])) and support.relation != "against":
        relation, landmarks = support.relation, [support.instance.name]
    else:
        relation, landmarks = "near", blockers_at(before, pose, name)[:1]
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
