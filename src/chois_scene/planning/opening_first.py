"""Plans the next order with the doors and drawers that it needs opened first. A hand is freed for that."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from ..core.steps import ACTIONS, MOST_STEPS, Name, Step
from ..errors import ImpossibleError, InputError
from ..geometry.transforms import lengths
from ..language.grounding.referents import Referents, one_for_each
from ..scenes.goals import Goal
from ..scenes.interiors import shut_in_by
from ..scenes.links import clear_of_sweeps, is_wide_open, links_of
from ..scenes.scene import Instance, Scene
from .advancing import PartialPlan, advance
from .blocked import HowFar, UnplannableError
from .doors_on_the_way import doors_near, next_door, places_before
from .effort import CUT_SHORT, FOR_AN_ORDER, Effort
from .holding import PUTTING_DOWN, has_a_free_hand
from .orders import Order
from .search.corridors import floor_plan
from .skills.climb import flight_for
from .spots import nearest_tops
from .storeys import in_legs
from .task import PlannerConfig

MOST_DOORS, TOPS_TRIED, PLACES_TRIED = 8, 2, 3
TOP_WITHIN_M, PLACES_APART_M = 3.0, 0.7
"""A small thing is left on furniture that is this near to the door or to the person, and else on the floor."""


def advance_opening(so_far: PartialPlan, config: PlannerConfig, rng: np.random.Generator) -> PartialPlan:
    """As `advance`. Furniture that was opened for the order is closed after it, if a hand is free.

    That is left to a later order, if one closes anything.
    """
    effort = Effort(FOR_AN_ORDER)
    try:
        return _with_openings(so_far, replace(config, effort=effort), rng)
    except UnplannableError as error:
        error.args = (f"{error} {CUT_SHORT}",) if effort.cut_short else error.args
        raise


def _with_openings(so_far: PartialPlan, config: PlannerConfig, rng: np.random.Generator) -> PartialPlan:
    order, scene = so_far.pending[0], so_far.scene
    as_it_is = order.given or order.step.action == "start" or ACTIONS[order.step.action].stays_put
    if as_it_is or not any(one.joint for one in scene.instances):
        return advance(so_far, config, rng)
    if in_legs(order, scene, so_far.state, so_far.mentions) or one_for_each(order.step, scene):
        return advance(so_far, config, rng)  # which only puts several orders in its place
    opener = _Opener(order, config, rng)
    done = opener.carried_out(opener.with_furniture_open(opener.with_doors_open(so_far)))
    left_open = not has_a_free_hand(done.state) or any(one.step.action == "close" for one in done.pending)
    for name in reversed(opener.opened if not left_open and len(done.pending) < len(so_far.pending) else []):
        try:
            done = opener.after(done, Step("close", Name(name), None, ())).noting(order, f"{name!r} is closed again")
        except ImpossibleError as error:
            done = done.noting(order, f"{name!r} is left open. {str(error).removesuffix('.')}")
    if len(done.steps) + len(done.pending) > MOST_STEPS:
        raise InputError(f"With what must be opened first, there are more than {MOST_STEPS} steps. Ask for less.")
    return done


class _Opener:
    def __init__(self, order: Order, config: PlannerConfig, rng: np.random.Generator) -> None:
        self.order, self.config, self.rng = order, config, rng
        self.opened, self.set_aside = list[str](), list[str]()
        """The links of furniture, and what was put down."""

    def after(self, so_far: PartialPlan, step: Step, goal: Goal | None = None) -> PartialPlan:
        """With one more step, that was not asked for."""
        aloft = step.action == "take" and any(one.aloft for one in so_far.orders if one.step.object == step.object)
        extra = Order(replace(step, speed=self.order.step.speed), goal, label=self.order.label, aloft=aloft)
        config = replace(self.config, kept_clear=self.config.kept_clear[:0])
        done = advance(replace(so_far, pending=(extra,)), config, self.rng)
        return replace(
            done, pending=so_far.pending, mentions=so_far.mentions if step.action != "open" else done.mentions
        )

    def with_doors_open(self, so_far: PartialPlan) -> PartialPlan:
        order, person, goal = self.order, self.config.person, self.order.goal
        for leg in so_far.pending[: 2 if order.step.action == "take" else 1]:
            if flight := flight_for(so_far.scene, leg.step, leg.raised(-so_far.scene.level_m).goal):
                goal = Goal(tuple(flight.ends[0].tolist()))  # the way to the stairs is opened before a load is taken
        for _ in range(MOST_DOORS):
            if not (found := next_door(self._referents(so_far), so_far.state.stance, goal, order.via, person)):
                break
            if not so_far.state.stance:
                x, y = places_before(so_far.scene, found.door, found.region, person)[0].round(2).tolist()
                so_far = replace(so_far, state=replace(so_far.state, stance=(x, y)))
            so_far = self._opened(so_far, found.door, "since it is in the way")
        return so_far

    def with_furniture_open(self, so_far: PartialPlan) -> PartialPlan:
        """That which the object is in, and that which it goes into. A drawer then stands for its furniture."""
        step = self.order.step
        if not step.object or ACTIONS[step.action].works_joint:
            return so_far
        referents = self._referents(so_far)
        shut = [shut_in_by(so_far.scene, one) for one in referents.objects()[0]]
        if all(shut) and shut[0]:
            so_far = self._opened(so_far, shut[0], f"to get at the {referents.objects()[0][0].label}")
            self.opened.append(shut[0].name)
        if step.relation != "in":
            return so_far
        things = self._referents(so_far).landmarks()[0][0]
        if not (links := [link for one in things for link in links_of(so_far.scene, one)]):
            return so_far
        if not (wide := [one.name for one in links if is_wide_open(one)]):
            so_far = self._opened(
                so_far, things[0], "to put something in it", self._referents(so_far).step.landmarks[0]
            )
            self.opened.append(str(so_far.steps[-1].step.object))
            wide = self.opened[-1:]
        latest = next((one.step.object for one in reversed(so_far.steps) if one.step.object in wide), wide[0])
        link = so_far.scene[str(latest)]
        if link.joint and link.joint.parent:
            container = link.name if link.kind == "drawer" else link.joint.parent
            self.order = replace(self.order, step=replace(step, landmarks=(Name(container),)))
        return so_far

    def carried_out(self, so_far: PartialPlan) -> PartialPlan:
        """The order itself. A door that is ajar, or that leaves another way that fails, is opened only now."""
        try:
            return self._with_load(so_far)
        except UnplannableError as error:
            position = error.causes[0].position if error.causes and not error.needless else None
            doors = (
                [one for one in doors_near(so_far.scene, position) if one.name not in error.failures]
                if position
                else []
            )
            if doors:
                with suppress(ImpossibleError):
                    return self.carried_out(self._opened(so_far, doors[0], "since it is in the way"))
            raise

    def _with_load(self, so_far: PartialPlan) -> PartialPlan:
        """What was put down is taken up again: before the order, or after one that needs the hands itself."""
        step, rest = self.order.step, so_far.pending[1:]
        if not ACTIONS[step.action].works_joint:
            return advance(
                replace(self._taken_again(so_far, self.order), pending=(self.order, *rest)), self.config, self.rng
            )
        links = [link for one in self._referents(so_far).objects()[0] for link in links_of(so_far.scene, one)]
        asked = partial(advance, config=self.config, rng=self.rng)
        done = self._with_a_hand(so_far, links[0], asked) if links else asked(so_far)
        return self._taken_again(done, rest[0] if rest else None)

    def _taken_again(self, so_far: PartialPlan, following: Order | None) -> PartialPlan:
        """But not what the order that follows takes somewhere anyway."""
        step = following and Referents(following.step, so_far.scene, so_far.mentions).step
        goes = step and following and step.action in PUTTING_DOWN and (step.relation or following.goal) and step.object
        for name in reversed(self.set_aside):
            if name != goes and name not in so_far.state.in_hand:
                hands = next(one.step.hands for one in so_far.steps if one.step.object == name)
                so_far = self.after(so_far, Step("take", Name(name), None, (), hands=hands))
        return so_far

    def _with_a_hand(
        self, so_far: PartialPlan, link: Instance, attempt: Callable[[PartialPlan], PartialPlan]
    ) -> PartialPlan:
        """With the free one if that will do, and else once something has been put down."""
        if not so_far.state.held:
            return attempt(so_far)
        if has_a_free_hand(so_far.state):
            try:
                return attempt(so_far)
            except UnplannableError as error:
                if error.how_far == HowFar.NOWHERE:
                    raise
        self.set_aside.append(so_far.state.held[0].entity)
        return self._with_a_hand(self._put_down(so_far, link), link, attempt)

    def _referents(self, so_far: PartialPlan) -> Referents:
        """With what is held out of the way."""
        step = Referents(self.order.step, so_far.scene, so_far.mentions).step
        return Referents(step, reduce(Scene.carrying, so_far.state.in_hand, so_far.scene))

    def _opened(self, so_far: PartialPlan, thing: Instance, why: str, phrase: str | None = None) -> PartialPlan:
        opening = partial(self.after, step=Step("open", phrase or Name(thing.name), None, ()))
        done = self._with_a_hand(so_far, links_of(so_far.scene, thing)[0], opening)
        return done.noting(self.order, f"{done.steps[-1].step.object!r} is opened first, {why}")

    def _put_down(self, so_far: PartialPlan, link: Instance) -> PartialPlan:
        name, failure = so_far.state.held[0].entity, None
        for step, goal in self._places(so_far, link):
            try:
                return self.after(so_far, step, goal).noting(self.order, f"{name!r} is put down, to free a hand")
            except ImpossibleError as error:
                failure = error
        raise failure or ImpossibleError(f"There is nowhere to put {name!r} down, to open {link.name!r}.")

    def _places(self, so_far: PartialPlan, link: Instance) -> Iterator[tuple[Step, Goal | None]]:
        (handling,), scene, here = so_far.state.held, so_far.scene, np.array(so_far.state.stance)
        thing, plan = scene[handling.entity], floor_plan(scene.carrying(handling.entity), self.config.person)
        reached = plan.reachable_from(here)
        if handling.grasp.is_small:
            near = [
                one
                for one in nearest_tops(scene, link.position)
                if (plan.around(one.points[::50], 0.6, False) & reached).any()
            ]
            for top in near[:TOPS_TRIED]:
                if (
                    min(lengths(at[:2] - at[:2].clip(*top.bounds[:, :2])) for at in (here, link.position))
                    < TOP_WITHIN_M
                ):
                    yield Step("carry", Name(thing.name), "on", (Name(top.name),)), None
        region = int(np.bincount(plan.regions[reached & plan.free], minlength=1).argmax())
        spots = places_before(scene.carrying(thing.name), link, region, self.config.person)
        poses = np.column_stack([spots, np.full(len(spots), thing.shape.rest_height_m), np.zeros(len(spots))])
        spots = spots[clear_of_sweeps(scene, poses, thing.shape.points)]
        for _ in range(min(PLACES_TRIED, len(spots))):
            if len(spots):
                x, y = spots[0].round(2).tolist()
                yield Step("carry", Name(thing.name), None, ()), Goal((x, y))
                spots = spots[lengths(spots - spots[0]) > PLACES_APART_M]
