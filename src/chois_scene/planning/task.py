"""From orders and a scene to a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..core.plan import Addition, Plan
from ..errors import ImpossibleError
from ..language.grounding.matching import matches
from ..language.phrases import describe
from ..progress import Report, silent
from ..scenes.scene import Instance, Scene
from .adding import add, build, places, with_free_names
from .config import PlannerConfig
from .orders import Order
from .sequencing import plan_errand

PLACES_TRIED = 4


@dataclass(frozen=True)
class Brief:
    """What a plan's steps must keep to if they are planned again."""

    orders: tuple[Order, ...]
    """One for each step."""
    config: PlannerConfig


def plan_task(
    orders: Sequence[Order],
    scene: Scene,
    additions: Sequence[Addition],
    config: PlannerConfig,
    seed: int,
    report: Report = silent,
) -> tuple[Plan, Scene, Brief]:
    """The plan, the scene with its additions, and the brief. Additions that have no place are tried in a few."""
    rng = np.random.default_rng(seed)
    tries = PLACES_TRIED if any(addition.at is None for addition in additions) else 1
    phrases = [phrase for order in orders for phrase in (order.step.object, *order.step.landmarks) if phrase]
    nouns = [describe(phrase).noun for phrase in phrases]
    kept_free = [order.goal.point for order in orders if order.goal] + [
        point for order in orders for point in order.via
    ]
    for turn in range(tries):
        furnished, placed = furnish(scene, additions, nouns, rng, turn, [*filter(None, [config.start]), *kept_free])
        try:
            errand = plan_errand(orders, furnished, config, rng, report)
        except ImpossibleError as error:
            failure = error
        else:
            warnings = *scene.warnings, *errand.warnings
            plan = Plan(scene.source, placed, errand.done, warnings, height_m=config.person.height_m)
            return plan, furnished, Brief(errand.settled, config)
    raise failure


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
