"""Everyday tasks, drawn by rule: fetching a small thing, resting, looking, and sequences of these."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from ..core.steps import LEVELS, Name, Step
from ..language.relations import RELATION_KINDS
from .scene_index import IN_VIEW_M, IndexedInstance, SceneIndex
from .task_filter import TaskFilter
from .task_sampling import MOST_MISSES, SampledTask, drawn_start, is_of

ROUTINES = {
    "carry thing on top": 6.0,
    "carry thing on shelf": 1.5,
    "carry thing in container": 1.0,
    "take thing": 0.7,
    "sit on seat": 2.0,
    "sit near table": 1.0,
    "lie on bed": 1.5,
    "carry thing on top, carry other on top": 0.7,
    "carry thing on table, sit near table": 0.7,
    "take thing, sit on seat": 0.7,
    "walk near place, look facing sight": 1.0,
    "sit on seat, look facing sight": 1.0,
    "sit on seat, wait": 0.5,
    "walk near place, wait, walk near top": 0.7,
    "sit on seat, stand, walk near place": 0.7,
    "lie on bed, wait, stand": 0.5,
    "take thing, walk near place, carry thing on top": 0.7,
    "take thing, sit on seat, carry thing on top": 0.5,
    "take thing, walk near place, look facing sight, carry thing on top": 0.5,
}
"""Each with its weight. A step is an action, then any object, relation and landmark. A role is one instance."""
KINDS = {
    "seat": {"chair", "stool", "sofa", "bench", "bed"},
    "bed": {"bed", "sofa"},
    "table": {"table"},
    "shelf": {"shelf"},
    "container": {"basket", "bin", "sink"},
}
"""By role. A `thing` or an `other` is small, a `top` has a surface, a `sight` is worth a look, a `place` is any."""
DISHES = {"cup", "mug", "glass", "bowl", "plate", "dish", "pan", "pot", "utensil", "jug", "kettle"}
UPRIGHT = DISHES | {"lamp", "plant", "flower", "vase", "bottle", "candle", "clock", "picture", "appliance"}
"""Nobody leaves these on a bed or a sofa, or in a basket."""
SHELVED_M, TALLEST_M = 0.3, 1.35
"""The height of what goes on a shelf, and of a piece to sit, lie or put things on: no loft bed."""
LIE_ON_M, CHAIR_AT_TABLE_M = 1.8, 0.3
WAITS_S = (2.0, 3.0, 5.0, 8.0)
Cast = dict[str, IndexedInstance]


def everyday_tasks(index: SceneIndex, task_filter: TaskFilter, rng: Random) -> Iterator[SampledTask]:
    """Without repeats. The planner is not asked."""
    routines = allowed_routines(task_filter)
    seen, misses = set[tuple[str, ...]](), 0
    while routines and misses < MOST_MISSES:
        misses += 1
        (text,) = rng.choices(list(routines), [ROUTINES[text] for text in routines])
        cast = _cast(routines[text], index, task_filter, rng)
        if cast and (key := (text, *(one.name for one in cast.values()))) not in seen:
            seen.add(key)
            misses, things = 0, list(cast.values())
            start = drawn_start(index, things[0], _regions(things), rng)
            yield SampledTask(
                tuple(_filled(step, cast, rng) for step in routines[text]), (), start, rng.randrange(2**31)
            )


def allowed_routines(task_filter: TaskFilter) -> dict[str, list[Step]]:
    return {text: steps for text in ROUTINES if _is_allowed(steps := _steps_of(text), task_filter)}


def _steps_of(routine: str) -> list[Step]:
    steps = []
    for action, *words in map(str.split, routine.split(",")):
        thing = words.pop(0) if len(words) % 2 else None
        steps.append(Step(action, thing, words[0] if words else None, tuple(words[1:])))
    return steps


def _is_allowed(steps: list[Step], task_filter: TaskFilter) -> bool:
    fewest, most = task_filter.steps
    listed = all(
        step.action in task_filter.actions and step.relation in (None, *task_filter.relations) for step in steps
    )
    moves, goes = any(step.object for step in steps), any(step.landmarks for step in steps)
    narrowed = set(task_filter.relations) != set(RELATION_KINDS)
    return (
        listed
        and fewest <= len(steps) <= most
        and moves >= bool(task_filter.classes)
        and goes >= (narrowed or bool(task_filter.landmarks))
    )


def _cast(steps: list[Step], index: SceneIndex, task_filter: TaskFilter, rng: Random) -> Cast | None:
    """An instance for each role, with every class equally likely. None if some role has none."""
    cast: Cast = {}
    for role in dict.fromkeys(role for step in steps for role in (step.object, *step.landmarks) if role):
        classes = task_filter.classes if role in ("thing", "other") else task_filter.landmarks
        taken = {one.name for one in cast.values()}
        fit = [one for one in _candidates(role, index) if is_of(one, classes) and one.name not in taken]
        fit = [one for one in fit if _goes_with(role, one, cast, task_filter)]
        if not fit:
            return None
        counts = Counter(one.kind for one in fit)
        (cast[role],) = rng.choices(fit, [1 / counts[one.kind] for one in fit])
    return cast


def _candidates(role: str, index: SceneIndex) -> list[IndexedInstance]:
    if role in ("thing", "other", "sight"):
        return list(index.sights if role == "sight" else index.small_things)
    if role == "top":
        return [one for one in index.landmarks if one.top_m and one.size[2] < TALLEST_M]
    pool = (*index.landmarks, *index.small_things) if role == "container" else index.landmarks
    found = [one for one in pool if role == "place" or one.kind in KINDS[role]]
    found = [one for one in found if role not in ("seat", "bed") or one.size[2] < TALLEST_M]
    if role == "table":
        chairs = [one for one in index.landmarks if one.kind in ("chair", "stool", "bench")]
        found = [one for one in found if any(one.gap_to(chair) < CHAIR_AT_TABLE_M for chair in chairs)]
        return [one for one in found if (one.top_m or 0) > 0.6]
    return [one for one in found if role != "bed" or one.length_m > LIE_ON_M]


def _goes_with(role: str, one: IndexedInstance, cast: Cast, task_filter: TaskFilter) -> bool:
    earlier, (least, most) = list(cast.values()), task_filter.distance
    if role == "sight":
        return earlier[-1].name in one.in_view and 0.5 < one.gap_to(earlier[-1]) < IN_VIEW_M
    if not _regions([*earlier, one]) or any(not max(least, 0.3) <= one.gap_to(other) <= most for other in earlier[-1:]):
        return False
    if role == "other":
        return _belongs(one, "top", cast["top"])
    return "thing" not in cast or role in ("seat", "place") or _belongs(cast["thing"], role, one)


def _belongs(thing: IndexedInstance, role: str, there: IndexedInstance) -> bool:
    if role == "container":
        suits = thing.kind in DISHES if there.kind == "sink" else thing.kind not in UPRIGHT
        return suits and max(thing.size) < 0.8 * min(there.size[:2])
    soft = there.kind in KINDS["seat"] and thing.kind in UPRIGHT
    return thing.gap_to(there) > 0 and not soft and (role != "shelf" or thing.size[2] < SHELVED_M)


def _regions(things: list[IndexedInstance]) -> frozenset[int]:
    """The parts of the floor from which all can be reached. A sight need not be."""
    return frozenset.intersection(*(one.regions for one in things if one.regions))


def _filled(step: Step, cast: Cast, rng: Random) -> Step:
    return replace(
        step,
        object=step.object and Name(cast[step.object].name),
        landmarks=tuple(Name(cast[role].name) for role in step.landmarks),
        seconds=rng.choice(WAITS_S) if step.action == "wait" else None,
        level=rng.choice([None, *LEVELS]) if step.landmarks == ("shelf",) else None,
    )
