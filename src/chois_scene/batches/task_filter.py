"""Which kinds of task `populate` may sample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.steps import MOST_STEPS
from ..errors import InputError
from ..language.relations import RELATION_KINDS
from ..planning.skills.table import SKILLS

RELATIONS = tuple(name for name, kind in RELATION_KINDS.items() if not kind.to_a_room)
ON_THE_FLOOR = tuple(name for name, kind in RELATION_KINDS.items() if kind.on_the_floor)
GOES_WITH = {
    "carry": ("on", "under", *ON_THE_FLOOR),
    "move": ("on", "under", *ON_THE_FLOOR),
    "push": ("under", *ON_THE_FLOOR),
    "pull": ON_THE_FLOOR,
    "turn": ("facing",),
    "walk": ON_THE_FLOOR,
}

SAMPLED_ACTIONS = tuple(GOES_WITH)
EVERYDAY_ACTIONS = tuple(name for name in ("take", "wait", "sit", "lie", "stand", "look") if name in SKILLS)
FURNITURE, EVERYDAY = TASKS = ("furniture", "everyday")


@dataclass(frozen=True)
class TaskFilter:
    actions: tuple[str, ...] = SAMPLED_ACTIONS
    relations: tuple[str, ...] = RELATIONS
    classes: tuple[str, ...] = ()
    """Of what is moved; any if empty."""
    landmarks: tuple[str, ...] = ()
    steps: tuple[int, int] = (1, 3)
    distance: tuple[float, float] = (0.0, 8.0)
    """From an object to its landmark, in metres, between their bounding boxes."""
    tasks: tuple[str, ...] = (FURNITURE,)

    @classmethod
    def checked(
        cls,
        actions: Sequence[str],
        relations: Sequence[str],
        classes: Sequence[str],
        landmarks: Sequence[str],
        steps: str,
        distance: str,
        tasks: Sequence[str] = (FURNITURE,),
    ) -> "TaskFilter":
        fewest, most = _span("steps", steps, r"\d{1,9}")
        if not 1 <= fewest <= most <= MOST_STEPS:
            raise InputError(f"A task has from 1 to {MOST_STEPS} steps, not {steps!r}.")
        least, farthest = _span("distance", distance, r"\d{1,9}(?:\.\d+)?")
        tasks = _known("kind of task", tasks, TASKS)
        task_filter = cls(
            _known("action", actions, (*SAMPLED_ACTIONS, *EVERYDAY_ACTIONS) if EVERYDAY in tasks else SAMPLED_ACTIONS),
            _known("relation", relations, tuple(RELATION_KINDS) if EVERYDAY in tasks else RELATIONS),
            _words(classes),
            _words(landmarks),
            (int(fewest), int(most)),
            (least if "-" in distance else 0.0, farthest),
            tasks,
        )
        contains = "in" in task_filter.relations and "carry" in task_filter.actions
        if not (task_filter.pairs or contains or set(task_filter.actions) - {*SAMPLED_ACTIONS}):
            fits = "; ".join(f"{action} goes with {', '.join(GOES_WITH[action])}" for action in task_filter.actions)
            raise InputError(f"None of those --actions goes with any of those --relations: {fits}.")
        return task_filter

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each allowed action with each allowed relation that goes with it, in a move of furniture."""
        return [(action, one) for action in self.actions for one in GOES_WITH.get(action, ()) if one in self.relations]


def _words(lists: Sequence[str]) -> tuple[str, ...]:
    words = (" ".join(word.replace("_", " ").casefold().split()) for text in lists for word in text.split(","))
    return tuple(sorted(set(filter(None, words))))


def _known(what: str, lists: Sequence[str], known: tuple[str, ...]) -> tuple[str, ...]:
    words = {re.sub("[ -]", "_", word) for word in _words(lists)}
    if unknown := sorted(words - {*known}):
        raise InputError(f"There is no {what} {unknown[0]!r}. There are: {', '.join(known)}.")
    return tuple(word for word in known if word in words or not words)


def _span(name: str, text: str, number: str) -> tuple[float, float]:
    found = re.fullmatch(rf"\s*({number})\s*(?:-\s*({number})\s*)?", text)
    if not found or float(found[1]) > float(found[2] or found[1]):
        raise InputError(f"--{name} takes a number or LEAST-MOST, as in 2-4, and not {text!r}.")
    return float(found[1]), float(found[2] or found[1])
