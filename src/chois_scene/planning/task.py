"""From steps and a scene to a plan."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ..errors import ImpossibleError
from ..motion.plan import Addition, Plan
from ..motion.steps import Step
from ..scenes.scene import Instance, Scene
from .adding import add, build, places, with_free_names
from .grounding import matches
from .planner import Wishes, check_supported, plan_step

PLACES_TRIED = 4


def plan_task(step: Step, scene: Scene, additions: Sequence[Addition], wishes: Wishes, seed: int) -> tuple[Plan, Scene]:
    """The plan, and the scene with its additions. Those that have no place are tried in a few."""
    check_supported(step)
    rng = np.random.default_rng(seed)
    tries = PLACES_TRIED if any(addition.at is None for addition in additions) else 1
    phrases = [phrase for phrase in (step.object, *step.landmarks) if phrase]
    kept_free = [point for point in (wishes.start, wishes.goal) if point]
    for turn in range(tries):
        furnished, placed = furnish(scene, additions, phrases, rng, turn, kept_free)
        try:
            planned = plan_step(step, furnished, wishes, rng)
        except ImpossibleError as error:
            failure = error
        else:
            warnings = (*scene.warnings, *_second_choices(step, planned.step, furnished))
            return Plan(scene.source, placed, (planned,), warnings), furnished
    raise failure


def _second_choices(asked: Step, done: Step, scene: Scene) -> Iterator[str]:
    names = (done.object, *done.landmarks)
    for phrase, name in zip((asked.object, *asked.landmarks), names):
        if phrase and name and not any(one.name in names for one in matches(phrase, scene.storey)[0]):
            yield f"{name!r} was taken for {phrase!r}, since it could not be done with a closer match."


def furnish(
    scene: Scene,
    additions: Sequence[Addition],
    phrases: Sequence[str],
    rng: np.random.Generator,
    turn: int = 0,
    kept_free: Sequence[Sequence[float]] = (),
) -> tuple[Scene, tuple[Addition, ...]]:
    """The scene with the additions, and where they went: near what `phrases` name, and with each `turn` elsewhere."""
    waiting = sorted(with_free_names(additions, scene), key=lambda addition: addition.at is None)
    placed = []
    while waiting:
        addition = waiting[0]
        if addition.at is None:
            anchors = _named(phrases, scene, [build(other) for other in waiting])
            addition = list(islice(places(scene, addition, anchors, kept_free, rng), turn + 1))[-1]
        scene = add(scene, addition)
        placed.append(addition)
        del waiting[0]
    return scene, tuple(placed)


def _named(phrases: Sequence[str], scene: Scene, coming: list[Instance]) -> list[Instance]:
    """For each phrase that no object still to come will take, its largest close match."""
    groups = [matches(phrase, scene.storey) for phrase in phrases if not matches(phrase, coming)]
    return [max(group[0], key=lambda instance: float(np.linalg.norm(instance.size))) for group in groups if group]
