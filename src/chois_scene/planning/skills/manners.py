"""Whether a thing is handled as a small thing or as furniture, and which is tried first."""

import numpy as np

from ...core.load_bearing import Burden
from ...scenes.goals import GoalRegion
from ...scenes.mass import mass_kg
from ...scenes.movable import on_floor
from ..blocked import Blocked, HowFar
from ..handholds import is_small, suits_one_hand
from ..task import Task

AS_SMALL, AS_FURNITURE = "small", "furniture"
NARROWEST_FURNITURE_M = 0.08
LIGHT_KG = 8.0
"""What is heavier is better carried with the fingers under it, as furniture is."""


def manners_for(task: Task, region: GoalRegion) -> list[str]:
    """Raises `Blocked` if only a small thing could go where this one is to go."""
    thing, step = region.object, task.step
    assert thing
    burden = Burden(thing.shape, mass_kg(thing), thing.kind)
    small = is_small(burden, thing.extent) and step.action not in ("push", "pull")
    if task.state.off_hand:
        if not small:
            raise Blocked(HowFar.NOWHERE, "it is too large or too heavy for the one hand that is free")
        return [AS_SMALL]
    if region.container or step.level:
        if not small:
            where = "in a container" if region.container else "on a chosen level of a shelf"
            raise Blocked(HowFar.NOWHERE, f"it is too large or too heavy to be put {where}")
        return [AS_SMALL]
    if not small:
        return [AS_FURNITURE]
    if np.sort(thing.extent)[1] < NARROWEST_FURNITURE_M:
        return [AS_SMALL]
    raised = not on_floor(task.scene, thing)
    if suits_one_hand(burden, thing.extent) or (raised and burden.mass_kg <= LIGHT_KG):
        return [AS_SMALL, AS_FURNITURE]
    return [AS_FURNITURE, AS_SMALL] if raised or region.relation == "on" else [AS_FURNITURE]
