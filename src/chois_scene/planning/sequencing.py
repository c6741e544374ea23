"""Plans steps one after another, each in the world that the last has left, and backtracks if one blocks a later one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ..core.plan import PlannedStep
from ..core.steps import ACTIONS, Name
from ..core.world import WorldState
from ..errors import ImpossibleError, InputError, prefixed
from ..language.grounding.mentions import Mention
from ..language.grounding.referents import Referents
from ..progress import Report, silent
from ..scenes.scene import Instance, Scene
from ..scenes.space import Space
from .advancing import PartialPlan
from .blocked import HowFar, UnplannableError
from .clutter import ELSEWHERE_M, Circles, way_of
from .direction import advance_directed
from .durations import advance_in_time
from .orders import Order, plan_order
from .search.corridors import floor_plan
from .search.person import Person
from .task import PlannerConfig

RETRIES = 2
"""How often earlier steps are planned again for the sake of one later step."""


def plan_steps(
    orders: Sequence[Order],
    scene: Scene,
    state: WorldState,
    config: PlannerConfig,
    rng: np.random.Generator,
    report: Report = silent,
    mentions: tuple[Mention, ...] | None = None,
) -> PartialPlan:
    """Plans every order. Raises `InputError` or `ImpossibleError`, which name the step.

    With `mentions`, the orders go on from earlier steps, in which those were made.
    """
    if state.stance and not orders[0].given and mentions is None:
        _check_start(scene, state.stance, config.person)
    moving = [order for order in orders if not ACTIONS[order.step.action].stays_put]
    if not (state.stance or orders[0].given) and moving and moving[0] is not orders[0]:
        first = plan_steps(moving[:1], scene, state, config, rng).steps[0]  # an opening wait is where this starts
        state = replace(state, stance=tuple(first.timeline.root[0]))
    done = _search(PartialPlan(scene, state, tuple(orders), mentions=mentions or ()), config, rng, report)
    if not done.steps:
        if done.left_out:
            raise ImpossibleError(f"None of them can be done. {'; '.join(map(str, done.left_out))}.")
        raise ImpossibleError(f"There is nothing to do. {' '.join(done.warnings)}")
    return done


def _search(first: PartialPlan, config: PlannerConfig, rng: np.random.Generator, report: Report) -> PartialPlan:
    stack = [first]
    kept_clear = defaultdict[int, list[Circles]](list)
    failures, retries = dict[int, tuple[list[PartialPlan], UnplannableError]](), Counter[int]()
    while stack[-1].pending:
        so_far, depth = stack[-1], len(stack) - 1
        report("Planning", len(so_far.steps), len(so_far.steps) + len(so_far.pending))
        # A failing search is slow, so a step that is tried again gets the whole of it only at its last try.
        quick = config.quick or bool(kept_clear[depth]) or 0 < retries[depth] < RETRIES
        careful = replace(config, kept_clear=np.vstack([config.kept_clear, *kept_clear[depth]]), quick=quick)
        if so_far.pending[0].step.total_seconds:  # its steps backtrack among themselves
            stack = [advance_in_time(so_far, config, rng, partial(_search, report=report))]
            for record in (kept_clear, failures, retries):
                record.clear()
            continue
        try:
            with prefixed(so_far.pending[0].label):
                stack.append(advance_directed(so_far, careful, rng))
        except UnplannableError as error:
            if kept_clear[depth]:  # it cannot give so much room, and others may give enough
                kept_clear[depth].pop()
                continue
            failures.setdefault(depth, (stack.copy(), error))
            retries[depth] += 1
            hopeless = error.how_far == HowFar.NOWHERE or retries[depth] > RETRIES
            blamed = {} if hopeless else _blame(stack, error, config, rng)
            if not blamed:
                stack, error = failures[max(failures)]
                if not stack[-1].pending[0].optional:
                    raise error from None
                stack.append(stack[-1].leaving_out(error))
                for record in (kept_clear, failures, retries):
                    record.clear()
                continue
            for earlier, way in blamed.items():
                kept_clear[earlier] += [where_it_ended(stack[earlier + 1].steps[-1]), *way]
            del stack[min(blamed) + 1 :]
    return stack[-1]


def where_it_ended(planned: PlannedStep) -> Circles:
    return np.array([[*planned.end[:2], ELSEWHERE_M]])


def _check_start(scene: Scene, start: tuple[float, ...], person: Person) -> None:
    plan = floor_plan(scene, person)
    if not plan.free[plan.cells(np.array(start))]:
        free = plan.centres(plan.room > 0.35)
        nearest = free[np.linalg.norm(free - start[:2], axis=1).argsort()[:1]]
        hint = "".join(f" The nearest open floor is at {x:.2f},{y:.2f}." for x, y in nearest)
        raise InputError(f"A person cannot stand at the start {start[0]:g},{start[1]:g}.{hint}")


def _blame(
    stack: Sequence[PartialPlan], error: UnplannableError, config: PlannerConfig, rng: np.random.Generator
) -> dict[int, list[Circles]]:
    """The earlier steps that may be why the next fails, each with the way that it should keep clear, if known."""
    so_far, order, scene = stack[-1], stack[-1].pending[0], stack[-1].scene
    step = Referents(order.step, scene, so_far.mentions).step
    made = {k: then.steps[-1] for k, (now, then) in enumerate(pairwise(stack)) if then.steps is not now.steps}
    made = {k: planned for k, planned in made.items() if not ACTIONS[planned.step.action].stays_put}
    free = [k for k in made if not (stack[k].pending[0].goal or stack[k].pending[0].binding)]
    last_moves = {name: k for k, planned in made.items() for name in planned.timeline.paths}
    involved: set[str] = {name for name in (step.object, *step.landmarks) if isinstance(name, Name)}
    involved |= {one.entity for one in so_far.state.held}
    others = {scene[name]: k for name, k in last_moves.items() if name not in involved and k in free}
    if others:
        cleared = replace(scene, instances=tuple(one for one in scene.instances if one not in others))
        with suppress(ImpossibleError, InputError):
            wanted = plan_order(order, Referents(step, cleared), so_far.state, replace(config, quick=True), rng)[0]
            ways = {k: way_of(wanted) + [0, 0, one.shape.radius_m] for one, k in others.items()}
            if inside := {k: [ways[k]] for one, k in others.items() if _within(one, ways[k])}:
                return inside
        if beside := {k: list[Circles]() for one, k in others.items() if one.name in error.causes[0].blockers}:
            return beside
    # The step may fail for where its own things were left, or for where the person was.
    latest = max((last_moves[name] for name in involved & last_moves.keys()), default=max(made, default=-1))
    return {latest: []} if latest in free and (involved & last_moves.keys() or _stranded(so_far, config.person)) else {}


def _stranded(so_far: PartialPlan, person: Person) -> bool:
    stance = so_far.state.stance
    return bool(stance and person.walking.slack(Space.of(so_far.scene), np.array(stance)) < 0)


def _within(thing: Instance, circles: Circles) -> bool:
    return bool((np.linalg.norm(circles[:, :2] - thing.position[:2], axis=1) <= circles[:, 2]).any())
