"""The two halves of a step that two people do together, as a plan file gives them, must agree."""

import numpy as np

from ..core.plan import PlannedStep
from ..core.timeline import Part
from ..geometry.transforms import transform
from .finishing import alike
from .meeting import keep_apart
from .search.person import Person
from .validation import IN_HAND_M, Conflict

ADVICE = "Leave out `waypoints` in both people's steps to have them planned."


def check_halves(leading: PlannedStep, other: PlannedStep, person: Person) -> None:
    """Raises `Conflict`, about the `other` one."""
    first, second = leading.timeline, other.timeline
    if (
        len(first) != len(second)
        or first.paths.keys() != second.paths.keys()
        or len(first.handlings + second.handlings) != 2
    ):
        raise Conflict(
            "waypoints", "the two people do not each hold the same thing once, in steps of one length", ADVICE
        )
    if not keep_apart(first.root, second.root, person.size):
        raise Conflict("waypoints", "the two people walk into each other", ADVICE, collision=True)
    (one,), (two,) = first.handlings, second.handlings
    if first.part is Part.GIVES:
        if not one.moving[1] <= two.contact.first < one.contact.last <= two.moving[0]:
            raise Conflict("events", "the thing must keep still while both hold it, and never be in no hand", ADVICE)
        if not alike(first.paths[one.entity][-1:], second.paths[one.entity][0])[0]:
            raise Conflict("waypoints[0].object", "it is not taken where it is held out", ADVICE)
        return
    if one.moving != two.moving:
        raise Conflict("events", "the two do not lift it, or set it down, at the same time", ADVICE)
    palms = [transform(own.tracks[one.entity], two.grasp.palms) for own in (first, second)]
    if np.linalg.norm(palms[0] - palms[1], axis=2).max() > IN_HAND_M:
        raise Conflict("waypoints", "the two people take the object different ways", ADVICE)
