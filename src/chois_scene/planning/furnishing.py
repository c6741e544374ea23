"""Where added objects go: on free floor, a short walk from what the instruction names with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ..core.world import Addition
from ..errors import ImpossibleError
from ..language.grounding.matching import matches
from ..language.phrases import describe
from ..scenes.additions import add, build, with_free_names
from ..scenes.grid import distance_to
from ..scenes.scene import Instance, Scene
from ..scenes.space import Space
from .orders import Order
from .search.corridors import floor_plan
from .search.floorplan import STRIDE
from .search.footprints import OBJECT_MARGIN_M, outline

PLACES_TRIED = 4
FROM_ANCHOR_M = (2.2, 3.8)
"""An object is put a walk of about this length from what the instruction names with it."""
WALK_ROUND_M = 0.75


def furnishings(
    scene: Scene,
    additions: Sequence[Addition],
    rng: np.random.Generator,
    orders: Sequence[Order] = (),
    start: Sequence[float] | None = None,
) -> Iterator[tuple[Scene, tuple[Addition, ...]]]:
    """The scene with its additions, and where they went. Those that have no place of their own get a few in turn."""
    phrases = [phrase for order in orders for phrase in (order.step.object, *order.step.landmarks) if phrase]
    nouns = [describe(phrase).noun for phrase in phrases]
    kept_free = [*filter(None, [start]), *(order.goal.point for order in orders if order.goal)]
    kept_free += [point for order in orders for point in order.via]
    for turn in range(PLACES_TRIED if any(addition.at is None for addition in additions) else 1):
        furnished, placed = scene, list[Addition]()
        waiting = sorted(with_free_names(additions, scene), key=lambda addition: addition.at is None)
        for number, addition in enumerate(waiting):
            if addition.at is None:
                anchors = _anchors(nouns, furnished, [build(other) for other in waiting[number:]])
                addition = list(islice(_places(furnished, addition, anchors, kept_free, rng), turn + 1))[-1]
            _check_free(furnished, addition)
            furnished, placed = add(furnished, addition), [*placed, addition]
        yield furnished, tuple(placed)


def _check_free(scene: Scene, addition: Addition) -> None:
    assert addition.at
    x, y, degrees = addition.at
    footprint = outline(build(addition, scene.reader).points, 0.0)
    if footprint.slack(Space.of(scene), np.array([x, y, np.radians(degrees)])) <= -OBJECT_MARGIN_M + 1e-3:
        raise ImpossibleError(
            f"There is no free floor for {addition.name!r} at {x:g}:{y:g}. Leave out `at` to have some found."
        )


def _anchors(nouns: Sequence[str], scene: Scene, coming: list[Instance]) -> list[Instance]:
    """For each noun that no object still to come will take, its largest close match."""
    groups = [matches(noun, scene.storey) for noun in nouns if not matches(noun, coming)]
    return [max(group[0], key=lambda instance: float(np.linalg.norm(instance.size))) for group in groups if group]


def _places(
    scene: Scene,
    addition: Addition,
    anchors: list[Instance],
    kept_free: Sequence[Sequence[float]],
    rng: np.random.Generator,
) -> Iterator[Addition]:
    """The addition at one open spot after another, each a short walk from an anchor if there are any."""
    plan = floor_plan(scene)
    radius = np.linalg.norm(build(addition, scene.reader).bounds[:, :2], axis=1).max()
    cost = 3 * (radius + WALK_ROUND_M - plan.room).clip(0) + rng.uniform(0, 0.15, plan.room.shape)
    if anchors:
        mask = plan.space.grid.mask(np.concatenate([anchor.points for anchor in anchors]))
        walked = plan.distances(distance_to(mask)[::STRIDE, ::STRIDE] < 0.5)
        cost += np.abs(np.minimum(walked, 50.0) - rng.uniform(*FROM_ANCHOR_M))
    usable = plan.room > radius + 0.1
    for point in kept_free:
        usable &= ~plan.around(np.array([point]), radius + WALK_ROUND_M)
    spots = plan.centres(usable)[cost[usable].argsort()]
    if not len(spots):
        raise ImpossibleError(f"There is no free floor large enough for {addition.name!r}.")
    while len(spots):
        yield replace(
            addition, at=(round(float(spots[0, 0]), 3), round(float(spots[0, 1]), 3), float(15 * rng.integers(24)))
        )
        spots = spots[np.linalg.norm(spots - spots[0], axis=1) > 0.8]
