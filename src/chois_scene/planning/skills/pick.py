"""Pick: the hands reach for an object, take hold, and bring it to where it rides before the person."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, filterfalse, islice

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import HIGH_CARRY, HOLDS, LOW_CARRY, RAISED_CARRY, Grasp, Hold
from ...core.load_bearing import LEAFY, Burden
from ...core.steps import sides_for
from ...core.timeline import Segment
from ...geometry.transforms import X, from_stance, placed, turn_xy, unit
from ...scenes.goals import GoalRegion
from ...scenes.mass import mass_in_words, mass_kg
from ...scenes.movable import on_floor, why_not_lifted
from ..blocked import NO_HOLD, NO_ROOM, NO_ROOM_TO_LIFT, Blocked, HowFar
from ..effort import GRASP, ROUTE
from ..grasp_search import find_grasps
from ..leaning import staggered
from ..primitives import support_levels
from ..search.footprints import band_of
from ..search.lattice import GIVE_M
from ..search.pacing import Stances
from ..search.reach import reaches
from ..search.verification import LEAVING_REST_M, collision_free
from ..search.walks import walk_up
from ..search.workspace import Load
from ..task import Task
from .route import Route

LIGHT_M3 = 0.3
"""Asked only to move something, a person carries it if it takes up less room than this, and else slides it."""
CARRIES, SLIDES = [HOLDS["carry"], LOW_CARRY], [HOLDS["push"], HOLDS["pull"]]
CLEARS_UP_TO_M = 0.96
"""An object clears a support on the usual carry if, standing on it, it would be held no higher than this."""
THOROUGH_ROUNDS = 3
LEFT_HAND_COST = 0.02
"""Where either hand will do, the right is taken unless the left does better."""
OVER_HAND_M, ONE_HANDED_TRIED = 0.4, 3
HAND_ROOM_M, CRAMPED_HAND_COST = 0.05, 10.0
"""Half of what a hand needs behind its palm, and the cost of each metre that is lacking of that."""


@dataclass(frozen=True)
class Pick:
    """One grasp on the load. Its properties are searched for when first read, and may raise `Blocked`."""

    task: Task
    load: Load
    grasp: Grasp

    @cached_property
    def stance(self) -> Float[Array, "3"]:
        """Where the person stands to take hold."""
        key, known = (id(self.grasp), *self.load.pose), self.load.workspace.stances
        if key not in known:
            known[key] = self.grasp, self._stance()
        if isinstance(found := known[key][1], Blocked):
            raise replace(found)
        return found

    def _stance(self) -> Float[Array, "3"] | Blocked:
        load, pose = self.load, self.load.pose
        for reach in reaches(load, self.grasp, pose[2]):
            stances = reach.stances(pose[None])
            if reach.body.fits(load.close_up, stances, GIVE_M)[0]:
                break
        else:
            return Blocked(HowFar.TO_THE_OBJECT, NO_ROOM, pose)
        lift = placed(load.shape.probes, pose + [0, 0, LEAVING_REST_M, 0]), from_stance(stances[0], self.carried_probes)
        if self.grasp.hold.lifts and load.workspace.obstacles.crossed(np.stack(lift)).any():
            return Blocked(HowFar.HOLD_OF_IT, NO_ROOM_TO_LIFT, pose)
        return stances[0]

    @cached_property
    def approach(self) -> Stances:
        load, task = self.load, self.task
        start, shunned = task.state.stance, task.in_the_way_s
        return walk_up(load.floor_plan, load.workspace.walkable, start, self.stance, task.rng, shunned=shunned)

    def along(self, transit: Stances, leave: Stances, goal: Float[Array, "4"] | None) -> list[Segment]:
        """The whole hold, tested against the scene. With no `goal`, the person keeps hold. Raises `Blocked`."""
        load, task = self.load, self.task
        task.config.effort.spend(ROUTE)
        paths = self.approach, transit, leave
        route = Route(
            load.instance.name, mass_kg(load.instance), task.tempo, *paths, load.pose, goal, bool(task.state.held)
        )
        route = replace(route, terrain=load.terrain_along(np.vstack(paths)))
        grasp = (
            self.grasp
            if self.grasp.is_small or route.in_hand
            else staggered(load.burden, self.grasp, task.tempo.stagger)
        )
        return collision_free(load, grasp, route.segments, task.speed, None if task.config.trial else task.tempo.tilt)

    @property
    def carried_probes(self) -> Float[Array, "n 3"]:
        """Points of the object on the way, in the person's frame."""
        return self.grasp.as_faced(self.load.shape.probes) + self.grasp.transit


def picks(task: Task, load: Load, holds: Sequence[Hold], region: GoalRegion, thorough: bool) -> Iterator[Pick]:
    """For each hold, best first: sure and comfortable grasps, with room behind them and the region the right way.

    If `thorough`, grasps that are not square to the object follow, and then any that are handier but less sure.
    """
    return chain.from_iterable(islice(picks_by_round(task, load, holds, region, thorough), THOROUGH_ROUNDS))


def picks_by_round(
    task: Task, load: Load, holds: Sequence[Hold], region: GoalRegion, thorough: bool
) -> Iterator[Iterator[Pick]]:
    """The rounds of `picks`. If `thorough`, those of last resort follow: held high, and then slid with one hand."""
    burden, seen = load.burden, set()

    def of(
        holds: Sequence[Hold], askew: bool = False, handiest: bool = False, hands: str | None = None
    ) -> Iterator[Pick]:
        for manner in holds:
            ranked = partial(_ranked, task, load, manner, region, askew, burden, handiest)
            may_use_one = not (manner.lifts or task.step.hands or hands or task.step.partner is not None)
            for grasp in _one_hand_before_reaching_under(load, ranked) if may_use_one else ranked(hands):
                if (place := (grasp.hold, grasp.heading, *grasp.palms.mean(axis=0).round(2))) not in seen:
                    seen.add(place)
                    task.config.effort.spend(GRASP)
                    yield Pick(task, load, grasp)

    yield of(holds)
    if thorough:
        yield from (of(holds, askew=True), of(holds, handiest=True))
        yield of([HIGH_CARRY, RAISED_CARRY] if any(hold.lifts for hold in holds) else [])
        yield of([hold for hold in holds if not (hold.lifts or task.step.hands)], hands="one")


def why_no_pick(task: Task, load: Load, holds: Sequence[Hold], region: GoalRegion) -> str:
    """For when there is none: whether hands could be put on it at all."""
    if not any(_ranked(task, load, manner, region, False, None, True) for manner in holds):
        return NO_HOLD
    if load.instance.kind in LEAFY:
        return "its leaves would not bear it, and its pot is out of reach"
    return f"at {mass_in_words(load.instance)} it would slip from every hold that it offers"


def _ranked(
    task: Task,
    load: Load,
    manner: Hold,
    region: GoalRegion,
    askew: bool,
    burden: Burden | None,
    handiest: bool,
    with_hands: str | None = None,
) -> list[Grasp]:
    plan, position, inflation = load.workspace.plan, load.pose[:2], task.config.inflation
    base, way = round(load.pose[2] - load.shape.rest_height_m, 3), unit(region.focus.mean(axis=0) - position)
    supports, ranked = [base if region.relation == "facing" else 0.0], []
    if region.relation == "on":
        supports = support_levels(region.landmarks[0])[:1]
    for hands in sides_for(with_hands or task.step.hands):
        hold = manner.taken(hands, load.person.size, load.person.belly_m)
        for cost, grasp in find_grasps(load.shape, hold, (base, min([1.0, *supports])), askew, burden, handiest):
            if inflation and inflation.forbids(grasp, load.pose):
                continue
            facing = turn_xy(X[:2], grasp.heading + load.pose[3])
            room = plan.room[plan.cells(position - grasp.stand_off[0] * facing)]
            ahead = facing @ way * (-1 if hold.gait.backs_up else 1)
            fit = (0.5 - room).clip(0) - (0.03 if hold.lifts else 0.25) * ahead + LEFT_HAND_COST * (hands == "left")
            ranked.append((cost + fit + CRAMPED_HAND_COST * _hands_lack_m(load, grasp), grasp))
    return [grasp for _, grasp in sorted(ranked, key=lambda pair: pair[0])]


def _one_hand_before_reaching_under(load: Load, ranked: Callable[[str | None], list[Grasp]]) -> Iterator[Grasp]:
    """A hand comes down on to its place, so it would go through a table's top that is over that."""

    def is_covered(grasp: Grasp) -> bool:
        palms = placed(grasp.palms[grasp.used], load.pose)
        return bool(load.workspace.obstacles.between(palms, palms + [0, 0, OVER_HAND_M]).any())

    both = ranked(None)
    yield from filterfalse(is_covered, both)
    if covered := list(filter(is_covered, both)):
        yield from islice(filterfalse(is_covered, ranked("one")), ONE_HANDED_TRIED)
        yield from covered


def _hands_lack_m(load: Load, grasp: Grasp) -> float:
    """How much more room the more cramped hand would need, beside the object's neighbours."""
    backs = placed((grasp.palms - HAND_ROOM_M * grasp.normals)[grasp.used], load.pose)
    level_m, space = round(backs[:, 2].mean(), 1), load.close_up
    room_m = space.clearance_to(band_of(level_m - 0.05, level_m + 0.1), HAND_ROOM_M)[space.grid.cells(backs)]
    return float((HAND_ROOM_M - room_m).clip(0).max())


def holds_for(action: str, region: GoalRegion) -> list[Hold]:
    """In the order in which a person would try them."""
    thing, onto = region.object, region.relation == "on"
    assert thing
    if action in ("push", "pull"):
        return [HOLDS[action]]
    if why_not_lifted(region.scene, thing):
        return SLIDES
    if onto or not on_floor(region.scene, thing):
        top = max([thing.bounds[0, 2], *(support_levels(region.landmarks[0])[:1] if onto else [])])
        needs_height = top + 0.7 * thing.size[2] > CLEARS_UP_TO_M
        return [HIGH_CARRY, HOLDS["carry"]] if needs_height else [HOLDS["carry"], HIGH_CARRY]
    carries = [*CARRIES, HIGH_CARRY] if region.point else CARRIES  # a point may lie on furniture
    if action == "carry":
        return carries
    if action == "turn" or region.relation == "under" or thing.size.prod() > LIGHT_M3:
        return SLIDES + CARRIES
    return carries + SLIDES[::-1]
