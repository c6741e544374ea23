"""From steps and a scene to a plan."""

from collections.abc import Sequence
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
    for turn in range(tries):
        furnished, placed = furnish(
            scene, additions, [phrase for phrase in (step.object, *step.landmarks) if phrase], rng, turn
        )
        try:
            return Plan(scene.source, placed, (plan_step(step, furnished, wishes, rng),), scene.warnings), furnished
        except ImpossibleError as error:
            failure = error
    raise failure


def furnish(
    scene: Scene, additions: Sequence[Addition], phrases: Sequence[str], rng: np.random.Generator, turn: int = 0
) -> tuple[Scene, tuple[Addition, ...]]:
    """The scene with the additions, and where they went: near what `phrases` name, and with each `turn` elsewhere."""
    waiting = sorted(with_free_names(additions, scene), key=lambda addition: addition.at is None)
    placed = []
    while waiting:
        addition = waiting[0]
        if addition.at is None:
            anchors = _named(phrases, scene, [build(other) for other in waiting])
            addition = list(islice(places(scene, addition, anchors, rng), turn + 1))[-1]
        scene = add(scene, addition)
        placed.append(addition)
        del waiting[0]
    return scene, tuple(placed)


def _named(phrases: Sequence[str], scene: Scene, coming: list[Instance]) -> list[Instance]:
    """For each phrase that no object still to come will take, its largest close match."""
    groups = [matches(phrase, scene.storey) for phrase in phrases if not matches(phrase, coming)]
    return [max(group[0], key=lambda instance: float(np.linalg.norm(instance.size))) for group in groups if group]
