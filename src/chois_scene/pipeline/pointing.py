"""Places that are pointed at. "Here" or "there" becomes a landmark of its own, so that it is parsed like any other."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..core.steps import ACTIONS, Name, Step
from ..scenes.goals import Goal

DEICTIC = re.compile(r"(?<!from )\b(?:(?:to|on|onto|in|at) )?(?:(?:right|over) )?(t?here)\b(?!'s| is\b| are\b)", re.I)
_PREPOSITIONS = {"at": "look|gaze|glance|stare", "on": "sit|lie|seat"}
"""After these verbs, in place of "near"."""


@dataclass(frozen=True)
class PointedAt:
    instance: str
    point: tuple[float, float, float]


def with_landmark(instruction: str, name: str) -> str:
    """As "put the box there" to "put the box near NAME"."""

    def place(found: re.Match[str]) -> str:
        before = instruction[: found.start()]
        own = (
            word for word, verbs in _PREPOSITIONS.items() if re.search(rf"\b(?:{verbs})s?(?: down)? $", before, re.I)
        )
        return f"{next(own, 'near')} {name}"

    return DEICTIC.sub(place, instruction)


def at_places(steps: Sequence[Step], places: Mapping[str, PointedAt]) -> tuple[list[Step], dict[int, Goal]]:
    """The steps without those landmarks, and goals by the step's index. A seat or a sight is the instance."""
    placed, goals = list(steps), {}
    for number, step in enumerate(steps):
        if place := places.get(next(iter(step.landmarks), "")):
            (x, y, z), action = place.point, ACTIONS[step.action]
            if action.takes_goal:
                placed[number] = replace(step, relation=None, landmarks=())
                goals[number] = Goal((x, y), z if step.object else None)
            else:
                placed[number] = replace(step, relation=action.relations[0], landmarks=(Name(place.instance),))
    return placed, goals
