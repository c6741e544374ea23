"""Plans the next order, with any steps that must come before it: a skill's prerequisite, or clutter moved aside."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from ..core.plan import PlannedStep
from ..core.steps import MOST_STEPS, LeftOut, Name, Step
from ..core.world import WorldState
from ..errors import ImpossibleError, InputError
from ..language.grounding.mentions import Mention
from ..language.grounding.referents import Referents, one_for_each
from ..language.phrases import Loose
from ..scenes.movable import on_floor
from ..scenes.scene import Scene
from ..scenes.support import supports_in
from .blocked import HowFar, Prerequisite, UnplannableError
from .clutter import Clutter, clutter_for, ways_aside
from .effort import AT_ONCE
from .habits import go_together, in_other_ways
from .holding import putting_back
from .orders import Order, plan_order
from .short_of import SHORT_BY_M, steps_short_of, to_its_end
from .skills import look
from .spots import below_top_shelf
from .storeys import in_legs
from .task import PlannerConfig

MOST_PREREQUISITES = 3
"""Of one step, one after another."""
THOROUGH_TRIALS = 3
"""Of a step in a scene without some clutter. Later ones are quick, and so are any after a quick success."""
CLEARINGS_TRIED, PILES_TRIED = 3, 3


class StuckError(ImpossibleError):
    def __init__(self, name: str, why: str) -> None:
        self.name = name
        super().__init__(f"Nor can that be moved out of the way first. {why}.")


@dataclass(frozen=True)
class PartialPlan:
    """After some of the steps."""

    scene: Scene
    state: WorldState
    pending: tuple[Order, ...]
    steps: tuple[PlannedStep, ...] = ()
    orders: tuple[Order, ...] = ()
    """What each of the `steps` must keep to if it is planned again."""
    mentions: tuple[Mention, ...] = ()
    warnings: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()

    def noting(self, order: Order, note: str) -> "PartialPlan":
        return replace(self, warnings=(*self.warnings, f"{order.label}: {note}." if order.label else f"{note}."))

    def leaving_out(self, error: UnplannableError) -> "PartialPlan":
        """Without the next order, which is one of "all"."""
        rest, name = replace(self, pending=self.pending[1:]), str(self.pending[0].step.object)
        if error.needless:
            return replace(rest, warnings=(*self.warnings, f"Left out {error.causes[0]}."))
        return replace(rest, left_out=(*self.left_out, LeftOut(name, str(error.causes[0]).removeprefix(f"{name!r}: "))))


def advance(so_far: PartialPlan, config: PlannerConfig, rng: np.random.Generator) -> PartialPlan:
    """Raises `InputError` or `ImpossibleError`."""
    orders, done = so_far.pending[:1], _plainly(so_far, config, rng)
    if so_far.state.held or done.steps is so_far.steps or len(done.pending) != len(so_far.pending) - 1:
        return done
    tries = [(orders, done)]
    if done.pending and go_together(*so_far.pending[:2]):
        with suppress(ImpossibleError, InputError):
            tries.insert(0, (so_far.pending[:2], _plainly(done, replace(config, quick=True), rng)))
    for orders, plain in tries:
        for instead in in_other_ways(orders, plain.steps[len(so_far.steps) :], so_far.scene):
            with suppress(ImpossibleError):
                other = reduce(partial(_done, config=replace(config, quick=True), rng=rng), instead, so_far)
                if (len(orders) > 1 or other.state.tips != so_far.state.tips) and _fits(other, plain.pending):
                    return replace(other, pending=plain.pending, mentions=plain.mentions, warnings=plain.warnings)
    return done


def _fits(so_far: PartialPlan, pending: tuple[Order, ...]) -> bool:
    return len(so_far.steps) + len(pending) <= MOST_STEPS


def _plainly(so_far: PartialPlan, config: PlannerConfig, rng: np.random.Generator) -> PartialPlan:
    order, pending = so_far.pending[0], so_far.pending[1:]
    if legs := in_legs(order, so_far.scene, so_far.state, so_far.mentions):
        return replace(so_far, pending=(*legs, *pending))
    if each := one_for_each(order.step, so_far.scene):
        if len(so_far.steps) + len(each) + len(pending) > MOST_STEPS:
            raise InputError(f"With {len(each)} for {order.step.object!r}, there are more than {MOST_STEPS} steps.")
        return replace(so_far, pending=(*(replace(order, step=step, optional=True) for step in each), *pending))

    if order.step.action == "start":
        return _started(so_far, config, rng)
    if so_far.state.held and order.step.action == "carry" and not (order.step.relation or order.goal or order.in_file):
        step, goal = putting_back(Referents(order.step, so_far.scene, so_far.mentions), so_far.state, so_far.steps)
        order = replace(order, step=step, earlier=goal) if step.relation else replace(order, goal=goal)

    referents = Referents(order.step, so_far.scene, so_far.mentions)
    if pending and not order.in_file and (with_a_view := look.in_view_of(referents, pending[0].step)):
        with suppress(ImpossibleError):
            done = _with_prerequisites(so_far, replace(order, step=with_a_view), config, rng, clears=False)
            return replace(done, pending=pending)

    # Another of "all" may be what is in the way, so each gets a quick try before any gets a slow one.
    alike = sum(one.optional and one.label == order.label for one in pending)
    defers = order.optional and alike > 0 and not order.deferred
    try:
        done = _with_prerequisites(so_far, order, replace(config, quick=config.quick or defers), rng)
    except UnplannableError as error:
        if order.optional and error.needless:
            return so_far.leaving_out(error)
        for step, note in () if defers or error.needless or order.given else _other_places(so_far, order, error):
            with suppress(ImpossibleError):
                done = _with_prerequisites(
                    so_far, replace(order, step=step), replace(config, quick=True), rng, clears=False
                )
                return replace(done.noting(order, note), pending=pending)
        for step in () if defers or error.needless or order.goal else steps_short_of(referents, error):
            with suppress(ImpossibleError):
                if _fits(done := _short_of(so_far, referents, replace(order, step=step), config, rng), pending):
                    return replace(done, pending=pending)
        if not defers:
            raise
        return replace(so_far, pending=(*pending[:alike], replace(order, deferred=True), *pending[alike:]))
    if not _fits(done, pending):
        raise InputError(f"With what must be moved first, there are more than {MOST_STEPS} steps. Ask for less.")
    return replace(done, pending=pending)


def _other_places(so_far: PartialPlan, order: Order, error: UnplannableError) -> Iterator[tuple[Step, str]]:
    """What a person would do with a thing for which its support has no room, and what to tell the user."""
    referents, scene = Referents(order.step, so_far.scene, so_far.mentions), so_far.scene
    if order.step.relation != "on" or order.step.level or order.goal or error.how_far < HowFar.ON_THE_WAY:
        return
    support, kind = referents.landmarks()[0][0][0], scene[error.causes[0].object].kind
    for one in [load for load, _ in supports_in(scene).loads(support) if load.kind == kind][:PILES_TRIED]:
        if one.extent[2] < one.extent[1] and not supports_in(scene).loads(one):  # flat things pile up
            yield (
                replace(order.step, landmarks=(Name(one.name),)),
                f"No place was found on {support.name!r} itself, so it goes on {one.name!r}",
            )
    if isinstance(order.step.relation, Loose):
        yield replace(order.step, relation="near"), f"It cannot go on {support.name!r}, so it goes beside it"


def _short_of(
    so_far: PartialPlan, asked: Referents, order: Order, config: PlannerConfig, rng: np.random.Generator
) -> PartialPlan:
    """As near as it can be to a landmark that no floor is `near`."""
    done = _with_prerequisites(so_far, order, replace(config, near_m=SHORT_BY_M), rng)
    step, (settled, planned) = done.steps[-1].step, to_its_end(done.orders[-1], done.steps[-1])
    done = replace(done, steps=(*done.steps[:-1], planned), orders=(*done.orders[:-1], settled))
    done = replace(done, mentions=asked.mentions(step), warnings=(*done.warnings, *asked.notes(step)))
    return done.noting(order, f"No free floor is near {step.landmarks[0]!r}, so the step ends as near as it can")


def _started(so_far: PartialPlan, config: PlannerConfig, rng: np.random.Generator) -> PartialPlan:
    """A `start` is no step of the plan: the person is put where a walk to there would end."""
    order = so_far.pending[0]
    if so_far.steps or so_far.state.stance:
        raise InputError("Where the person starts is settled already. Say 'walk to' instead.")
    there = _done(so_far, replace(order, step=replace(order.step, action="walk")), config, rng)
    (x, y, _), step = there.steps[0].end.tolist(), there.steps[0].step
    place = f"{step.relation} {' and '.join(map(repr, step.landmarks))}" if step.relation else "at the goal"
    started = replace(so_far, state=replace(so_far.state, stance=(x, y)), pending=so_far.pending[1:])
    return replace(started, mentions=there.mentions).noting(order, f"The person starts {place}, at {x:.2f},{y:.2f}")


def _with_prerequisites(
    so_far: PartialPlan, order: Order, config: PlannerConfig, rng: np.random.Generator, clears: bool = True
) -> PartialPlan:
    attempt = _with_clutter_moved if clears else _done
    for _ in range(MOST_PREREQUISITES):
        try:
            return attempt(so_far, order, config, rng)
        except Prerequisite as first:
            step = replace(first.step, speed=first.step.speed or order.step.speed)
            before = Order(step, first.goal, label=order.label, given=first.planned)
            order = _keeping_to(step.object, order, so_far)
            so_far = _with_prerequisites(so_far, before, config, rng, clears=False)
            if first.why:
                what = f"{step.object!r} is moved" if step.object else f"The person has to {step.action}"
                so_far = so_far.noting(order, f"{what} first, {first.why}")
    return attempt(so_far, order, config, rng)


def _keeping_to(moved: str | None, order: Order, so_far: PartialPlan) -> Order:
    """A seat that is drawn out stays the one meant, though it may then no longer be "closest to the window"."""
    if order.step.object or order.step.relation != "on" or not moved:
        return order
    groups = Referents(order.step, so_far.scene, so_far.mentions).landmarks()[0]
    meant = any(one.name == moved for group in groups for one in group)
    return replace(order, step=replace(order.step, landmarks=(Name(moved),))) if meant else order


def _with_clutter_moved(
    so_far: PartialPlan, order: Order, config: PlannerConfig, rng: np.random.Generator
) -> PartialPlan:
    try:
        return _done(so_far, order, config, rng)
    except UnplannableError as error:
        if error.needless or order.given or so_far.state.held:  # with full hands, nothing else is moved
            raise
        referents = Referents(order.step, so_far.scene, so_far.mentions)
        trial = _Trials(order, so_far.state, config, rng)
        stuck = set[str]()
        for clutter in clutter_for(referents, error, trial, config.quick, stuck):
            try:
                if done := _after_clearing(so_far, order, clutter, config, rng):
                    return done
            except StuckError as why:
                stuck.add(why.name)
                trial.thorough_left = max(trial.thorough_left, 1)  # for a way round it
                error.args = (f"{error} {why}",)
        raise


def _after_clearing(
    so_far: PartialPlan, order: Order, clutter: Clutter, config: PlannerConfig, rng: np.random.Generator
) -> PartialPlan | None:
    """None if the step fails all the same. Raises `StuckError` if the clutter cannot be moved."""
    chosen = replace(order.step, object=clutter.step.object)
    if set(clutter.things) & set(clutter.step.landmarks):
        chosen = replace(chosen, landmarks=clutter.step.landmarks)
    clutter = replace(clutter, way=np.vstack([clutter.way, config.kept_clear]))
    config.effort.renew()
    for _ in range(CLEARINGS_TRIED):
        if not config.effort.allows(quick=True):
            break
        cleared = _cleared(so_far, order, clutter, config, rng)
        with suppress(ImpossibleError):
            return _with_prerequisites(cleared, replace(order, step=chosen), config, rng, clears=False)
        clutter = clutter.elsewhere_than(cleared.scene)
    return None


@dataclass
class _Trials:
    """Of an order in scenes without some clutter. Those after the first success only look for less to move."""

    order: Order
    state: WorldState
    config: PlannerConfig
    rng: np.random.Generator
    thorough_left: int = THOROUGH_TRIALS

    def __call__(self, step: Step, scene: Scene, quick: bool = False) -> PlannedStep | None:
        config = replace(self.config, quick=quick or self.config.quick or not self.thorough_left, trial=True)
        self.thorough_left, spent = max(self.thorough_left - (not quick), 0), config.effort.spent
        if not config.effort.allows(quick=True):
            return None
        try:
            planned = plan_order(self.order, Referents(step, scene), self.state, config, self.rng)[0]
        except Prerequisite as first:  # one that is planned, such as a chair drawn out, is known to help
            return first.whole and replace(first.whole, step=step)
        except (ImpossibleError, InputError):
            return None
        if config.effort.spent - spent <= AT_ONCE:
            self.thorough_left = 0
        return planned


def _cleared(
    so_far: PartialPlan, order: Order, clutter: Clutter, config: PlannerConfig, rng: np.random.Generator
) -> PartialPlan:
    """With all of the clutter moved, in whichever order works. Raises `StuckError`."""
    waiting = list(clutter.things)
    while waiting:
        for name in waiting:
            try:
                so_far = _moved_aside(so_far, order, name, clutter, config, rng)
                break
            except StuckError:
                if name == waiting[-1]:
                    raise
        so_far = so_far.noting(order, f"{name!r} is moved first, since {clutter.things[name]}")
        waiting.remove(name)
    return so_far


def _moved_aside(
    so_far: PartialPlan, order: Order, name: str, clutter: Clutter, config: PlannerConfig, rng: np.random.Generator
) -> PartialPlan:
    """Quickly if it can be. Failing that, furniture may be moved in turn to get at what stands on the object."""
    why, quick = f"{name!r}: there is no room for it", replace(config, quick=True)
    tries = [(step, goal, quick) for step, goal in ways_aside(so_far.scene, name, clutter)]
    if tries and not (config.quick or on_floor(so_far.scene, so_far.scene[name])):
        tries.append((*tries[0][:2], replace(config, kept_clear=np.vstack([config.kept_clear, clutter.way]))))
    for step, goal, own in tries:
        aside = Order(replace(step, speed=order.step.speed), goal, label=order.label).raised(so_far.scene.level_m)
        try:
            return replace(_with_prerequisites(so_far, aside, own, rng), mentions=so_far.mentions)
        except UnplannableError as error:
            why = str(error.causes[0])
        except ImpossibleError as error:
            why = str(error).removesuffix(".")
    raise StuckError(name, why)


def _done(so_far: PartialPlan, order: Order, config: PlannerConfig, rng: np.random.Generator) -> PartialPlan:
    referents = Referents(order.step, so_far.scene, so_far.mentions)
    planned, notes = plan_order(order, referents, so_far.state, config.after(so_far.steps), rng)
    state = so_far.state.after(planned.timeline)
    scene, step = so_far.scene.at(state), planned.step
    lower = (
        below_top_shelf(scene[step.object], scene[step.landmarks[0]]) if step.object and step.level == "top" else None
    )
    done = replace(
        so_far,
        scene=scene,
        state=state,
        steps=(*so_far.steps, planned),
        orders=(*so_far.orders, order.settled_by(planned)),
        mentions=referents.mentions(planned.step),
        warnings=(
            *reduce(lambda told, note: told.noting(order, note), notes, so_far).warnings,
            *referents.notes(planned.step),
        ),
    )
    return done.noting(order, lower) if lower else done
