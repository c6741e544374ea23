"""Plans orders one after another in a scene that remembers each move, and goes back if one blocks a later one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.plan import PlannedStep
from ..core.steps import MOST_STEPS, Name
from ..errors import ImpossibleError, InputError, prefixed
from ..language.grounding.choice_notes import what_was_taken
from ..language.grounding.matching import ground
from ..language.grounding.mentions import Mention, into_rooms, mentions_in, recalled
from ..language.phrases import describe
from ..progress import Report, silent
from ..scenes.scene import Instance, Scene
from ..scenes.space import Space
from .blocked import Got, UnplannableError
from .config import PlannerConfig
from .orders import Order, fulfil
from .planner import check_start
from .search.person import Person

RETRIES = 2
"""How often earlier steps are planned again for the sake of one later step."""
PASSAGE_M = 0.42
"""Half the width of the way that is kept free for a later step."""
ELSEWHERE_M = 0.45
Discs = Float[Array, "discs 3"]


@dataclass(frozen=True)
class Progress:
    """An errand after some of its steps."""

    scene: Scene
    start: tuple[float, ...] | None
    pending: tuple[Order, ...]
    done: tuple[PlannedStep, ...] = ()
    mentions: tuple[Mention, ...] = ()
    warnings: tuple[str, ...] = ()
    settled: tuple[Order, ...] = ()
    """The order of each step that is done."""


def plan_errand(
    orders: Sequence[Order], scene: Scene, config: PlannerConfig, rng: np.random.Generator, report: Report = silent
) -> Progress:
    """Raises `InputError` or `ImpossibleError`, which name the step."""
    orders = [_checked(order, scene) for order in orders]
    if not orders[0].given:
        check_start(scene, config)
    states, kept_clear = [Progress(scene, config.start, tuple(orders))], defaultdict[int, list[Discs]](list)
    failures, retries = dict[int, ImpossibleError](), Counter[int]()
    while states[-1].pending:
        state, place = states[-1], len(states) - 1
        report("Planning", len(state.done), len(state.done) + len(state.pending))
        # A failing search is slow, so a step that is tried again gets the whole of it only at its last try.
        quick = config.quick or bool(kept_clear[place]) or 0 < retries[place] < RETRIES
        careful = replace(config, kept_clear=np.vstack([config.kept_clear, *kept_clear[place]]), quick=quick)
        try:
            with prefixed(state.pending[0].label):
                states.append(_advance(state, careful, rng))
        except UnplannableError as error:
            if kept_clear[place]:  # it cannot give so much room, and others may give enough
                kept_clear[place].pop()
                continue
            failures.setdefault(place, error)
            retries[place] += 1
            blamed = {} if error.got == Got.NOWHERE or retries[place] > RETRIES else _blame(states, error, config, rng)
            if not blamed:
                raise failures[max(failures)] from None
            for earlier, way in blamed.items():
                kept_clear[earlier] += [where_it_ended(states[earlier + 1].done[-1]), *way]
            del states[min(blamed) + 1 :]
    if not states[-1].done:
        raise ImpossibleError(f"There is nothing to do. {' '.join(states[-1].warnings)}")
    return states[-1]


def _checked(order: Order, scene: Scene) -> Order:
    """So that a slip in the last step is not found only after the others have been planned."""
    with prefixed(order.label):
        step = into_rooms(order.step, scene)
        for phrase in filter(None, (step.object, *step.landmarks)):
            ground(describe(phrase).noun if describe(phrase).picks else phrase, scene)
    return replace(order, step=step)


def _advance(state: Progress, config: PlannerConfig, rng: np.random.Generator) -> Progress:
    order, pending, scene = state.pending[0], state.pending[1:], state.scene
    asked = order.step
    if asked.object and describe(asked.object).every:
        each = [
            replace(order, step=replace(asked, object=Name(one.name)), optional=True)
            for one in ground(asked.object, scene)[0]
        ]
        if len(state.done) + len(each) + len(pending) > MOST_STEPS:
            raise InputError(f"With {len(each)} for {asked.object!r}, there are more than {MOST_STEPS} steps.")
        return replace(state, pending=(*each, *pending))

    step = recalled(asked, scene, state.mentions)
    try:
        planned, notes = fulfil(replace(order, step=step), scene, replace(config, start=state.start), rng)
    except UnplannableError as error:
        if not (order.optional and error.needless):
            raise
        return replace(state, pending=pending, warnings=(*state.warnings, f"Left out {error.causes[0]}."))
    notes = [f"{order.label}: {note}." for note in notes] + list(what_was_taken(step, planned.step, scene))
    return Progress(
        scene.after(planned),
        tuple(planned.waypoints.person[-1]),
        pending,
        (*state.done, planned),
        (*state.mentions, *mentions_in(asked, planned.step)),
        (*state.warnings, *notes),
        (*state.settled, order.settled_by(planned)),
    )


def _blame(
    states: Sequence[Progress], error: UnplannableError, config: PlannerConfig, rng: np.random.Generator
) -> dict[int, list[Discs]]:
    """The earlier steps that may be why the next fails, each with the way that it should keep clear, if known."""
    state, order = states[-1], states[-1].pending[0]
    step = recalled(order.step, state.scene, state.mentions)
    made = {k: then.done[-1] for k, (now, then) in enumerate(pairwise(states)) if then.done is not now.done}
    free = [k for k in made if not (states[k].pending[0].goal or states[k].pending[0].binding)]
    last_moves = {name: k for k, planned in made.items() if (name := planned.step.object)}
    involved = {name for name in (step.object, *step.landmarks) if isinstance(name, Name)}
    others = {state.scene[name]: k for name, k in last_moves.items() if name not in involved and k in free}
    if others:
        cleared = replace(state.scene, instances=tuple(one for one in state.scene.instances if one not in others))
        with suppress(ImpossibleError, InputError):
            wanted = fulfil(replace(order, step=step), cleared, replace(config, start=state.start, quick=True), rng)[0]
            discs = {k: _way_of(wanted, cleared) + [0, 0, _radius(one)] for one, k in others.items()}
            inside = {k: [discs[k]] for one, k in others.items() if _within(one, discs[k])}
            if inside:
                return inside
        if beside := {k: list[Discs]() for one, k in others.items() if one.name in error.causes[0].blockers}:
            return beside
    # The step may fail for where its own things were left, or for where the person was.
    latest = max((last_moves[name] for name in involved & last_moves.keys()), default=max(made, default=-1))
    return {latest: []} if latest in free and (involved & last_moves.keys() or _stranded(state, config.person)) else {}


def where_it_ended(planned: PlannedStep) -> Discs:
    return np.array([[*planned.end[:2], ELSEWHERE_M]])


def _stranded(state: Progress, person: Person) -> bool:
    return bool(state.start and person.walking.slack(Space.of(state.scene), np.array(state.start)) < 0)


def _way_of(planned: PlannedStep, scene: Scene) -> Discs:
    thing = scene[planned.step.object] if planned.step.object else None
    schedule = planned.schedule(thing.shape if thing else None)
    tracks = [(schedule.person, PASSAGE_M), *([(schedule.object, _radius(thing) + 0.1)] if thing else [])]
    return np.vstack([np.insert(track[::5, :2], 2, radius, axis=1) for track, radius in tracks])


def _radius(thing: Instance) -> float:
    return thing.shape.radius_m


def _within(thing: Instance, discs: Discs) -> bool:
    return bool((np.linalg.norm(discs[:, :2] - thing.position[:2], axis=1) <= discs[:, 2]).any())
