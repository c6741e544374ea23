"""Give: the person brings what they hold to their partner and holds it out. The partner takes it, and keeps hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...body.skeleton import OUTWARD
from ...core.events import Events
from ...core.grasps import Grasp
from ...core.plan import PlannedStep
from ...core.steps import Name, Step
from ...core.timeline import Segment, Timeline
from ...geometry.transforms import X, from_stance, lengths, turn_xy, wrap
from ...scenes.mass import mass_kg
from ..blocked import Blocked, HowFar, Prerequisite, UnplannableError
from ..handholds import is_small
from ..meeting import columns, keep_apart, partner_of, walked
from ..search.footprints import Footprint
from ..search.pacing import Stances, frames_for, timed
from ..search.verification import first_collision, speeds_up_to
from ..search.walks import walk_up
from ..search.workspace import Load, Workspace
from ..taking_over import taking_grasps
from ..task import Task
from .in_step import SETTLED_FRAMES, next_waypoint, one_after_another, one_hold
from .put_down import Held
from .transport import Transport, holding_footprint


@dataclass(frozen=True)
class HandoverRules:
    """Lengths are in metres, for someone of the usual height."""

    palms: tuple[float, float, float] = (0.47, 0.11, 1.06)
    """Where each person's palm is at the exchange: ahead, to its own side, and at least so high."""
    held_out: float = 0.08
    """The thing is then at least this much farther from each than they carry it."""
    most_raised: float = 0.1
    hand_way: float = 0.1
    """An empty hand comes in, and goes out, along a straight line of this length."""
    walk_s: float = 1.6
    """Unless told where they are, the partner is so long a walk away."""
    search: float = 3.5
    steps_up: tuple[float, ...] = (0.9, 0.6, 0.0)
    """And comes the last of the way, as far as there is room."""
    step_back: float = 0.35
    partner_walk_cost: float = 2.5
    """Seconds of the giver's walk that it is worth to save the partner a metre."""
    room: float = 0.15
    cramped_cost: float = 15.0
    uneven_cost: float = 10.0
    offering_frames: tuple[int, int] = (12, 28)
    """It is held out from so long before the giver halts, and that takes so long."""
    taking_frames: tuple[int, int, int, int, int] = (24, 8, 11, 4, 26)
    """The partner's reach, and how long after the offer it ends; both hold on; the giver leaves go; it is drawn in."""
    grasps_tried: int = 3
    places_tried: int = 4


RULES = HandoverRules()


def plan(task: Task) -> PlannedStep:
    step = task.step
    if not task.state.held:
        raise Prerequisite(Step("take", step.object, None, (), step.speed, step.hands, person=step.person))
    (handling,), scene = task.state.held, task.scene
    thing, person = scene[handling.entity], task.config.person
    load = Load(_workspace(task, Workspace.whole(scene, thing, person)), thing, thing.pose)
    offered = _held_out(handling.grasp)
    blocked, grasps = Blocked(HowFar.NOWHERE, "it is too large or too heavy to be taken out of someone's hands"), []
    if is_small(load.burden, thing.extent) and thing.name not in task.state.tips:
        grasps = taking_grasps(load.burden, handling.grasp, thing.extent, offered[2] - thing.shape.rest_height_m)
        blocked = Blocked(HowFar.NOWHERE, "as it is held, it offers the other person no hold")
    transport = Transport(Held(task, load, handling.grasp), not task.config.quick)
    for grasp in grasps[: RULES.grasps_tried]:
        try:
            giving, taking = (
                task.done(own) for own in Handover(transport, _raised_for(grasp, offered), grasp).segments()
            )
        except Blocked as reason:
            blocked = max(blocked, reason)
            continue
        done = replace(giving.step, object=Name(thing.name))
        return replace(giving, step=done, other_part=replace(taking, step=done.for_the_partner("take")))
    raise UnplannableError(step, scene, {thing.name: blocked})


def _workspace(task: Task, whole: Workspace) -> Workspace:
    """Round the way to the partner, or else round the giver."""
    plan, ends = whole.plan, [one for one in (task.state.stance, partner_of(task).state.stance) if one]
    through = sum(plan.distances(plan.around(np.array([one[:2]]), 0.15)) for one in ends)
    near = np.isfinite(through) & (through <= np.min(through) + RULES.search)
    return replace(whole, walkable=near, corridor=near)


def _held_out(grasp: Grasp) -> Float[Array, "3"]:
    """The thing's origin at the exchange, in the frame of one of the two."""
    ahead, aside, up = grasp.hold.size * np.array(RULES.palms)
    origin = np.array([ahead, aside * (OUTWARD @ grasp.used), up]) - grasp.as_faced(grasp.palms).mean(axis=0)
    return np.maximum(origin, grasp.transit + [RULES.held_out, -np.inf, 0.0])


def _raised_for(grasp: Grasp, offered: Float[Array, "3"]) -> Float[Array, "3"]:
    """A little higher, if the partner would have to stoop to take it low down."""
    short_m = grasp.hold.size * RULES.palms[2] - offered[2] - grasp.palms[:, 2].mean()
    return offered + [0.0, 0.0, np.clip(short_m, 0.0, RULES.most_raised)]


@dataclass(frozen=True)
class Handover:
    """With one grasp for the partner."""

    transport: Transport
    offered: Float[Array, "3"]
    """The thing's origin at the exchange, in the giver's frame."""
    grasp: Grasp

    @property
    def _task(self) -> Task:
        return self.transport.pick.task

    @property
    def _load(self) -> Load:
        return self.transport.pick.load

    @cached_property
    def _grasps(self) -> tuple[Grasp, Grasp]:
        """The giver's and the partner's, each with its way for the empty hand."""
        given, way = self.transport.pick.grasp, np.array([0.0, RULES.hand_way])
        given = given if given.clearing is None else replace(given, clearing=np.array([given.clearing[0], way]))
        return given, replace(self.grasp, stand_off=_held_out(self.grasp)[:2], clearing=np.array([way, way]))

    @cached_property
    def _facing(self) -> Float[Array, "3"]:
        """The partner's stance, in the giver's frame."""
        turn = self.grasp.heading - self._grasps[0].heading
        return np.append(self.offered[:2] - turn_xy(self._grasps[1].stand_off, turn), turn)

    def segments(self) -> list[list[Segment]]:
        """Of the giver, and of the partner. Raises `Blocked`."""
        blocked = Blocked(HowFar.ON_THE_WAY, "there is no room for two people to face each other", self._load.pose)
        for state, stance, other in self._places():
            exchange = np.append(from_stance(stance, self.offered), stance[2] - self._grasps[0].heading)
            try:
                paths = self.transport.path_to(exchange, stance, state), self._way_of_partner(other, stance)
                return self._tested(*paths, exchange)
            except Blocked as reason:
                blocked = max(blocked, reason)
        raise blocked

    def _places(self) -> Iterator[tuple[int, Array, Array]]:
        """Best first and well apart: the giver's lattice state, and the two stances."""
        ways, plan, partner = self.transport.ways, self._load.workspace.plan, partner_of(self._task)
        states, stances, costs = ways.states, ways.reached, ways.costs.copy()
        others = np.column_stack([from_stance(stances, self._facing[:2]), stances[:, 2] + self._facing[2]])
        if start := partner.state.stance:
            costs += RULES.partner_walk_cost * plan.distances(plan.around(np.array([start]), 0.08))[plan.cells(others)]
            costs += 0.4 * np.abs(wrap(others[:, 2] - start[2])) if start[2:] else 0.0
        else:
            luck = 0.3 * np.cos(stances[:, 2] - self._task.rng.uniform(0, 2 * np.pi))
            costs = np.abs(costs - RULES.walk_s) + 2 * (
                costs - lengths(stances[:, :2] - self.transport.pick.stance[:2])
            )
            costs += luck + np.where(partner.may_start_at(others[:, :2]), 0.0, np.inf)
        if plan.space.uneven is not None:  # nothing is handed across a sill, if that can be helped
            costs += RULES.uneven_cost * plan.space.uneven[plan.space.grid.cells((stances + others) / 2)]
        rows = np.flatnonzero(np.isfinite(costs) & plan.free[plan.cells(others)])
        states, stances, others, costs = (one[rows] for one in (states, stances, others, costs))
        rooms = (self._reaching(k).slack(plan.space, one) for k, one in enumerate((stances, others)))
        room = np.minimum(*rooms) if len(rows) else np.zeros(0)
        costs += np.where(room < 0, np.inf, RULES.cramped_cost * (RULES.room - room).clip(0))
        for _ in range(RULES.places_tried):
            if not np.isfinite(costs).any():
                return
            best = costs.argmin()
            yield int(states[best]), stances[best], others[best]
            costs[lengths(stances[:, :2] - stances[best, :2]) < 0.3] = np.inf

    def _reaching(self, who: int) -> Footprint:
        """Of one of the two, standing with the thing in hand or held out."""
        grasp, person, shape = self._grasps[who], self._load.person, self._load.shape
        at_exchange = replace(grasp, transit=np.append(_held_out(grasp)[:2], self.offered[2]), tilt=0.0)
        return person.walking + holding_footprint(person, shape, at_exchange) + holding_footprint(person, shape, grasp)

    def _way_of_partner(self, stance: Array, giver: Array) -> Stances:
        partner, workspace = partner_of(self._task), self._load.workspace
        if start := partner.state.stance:
            if np.linalg.norm(stance[:2] - start[:2]) < 0.15:
                return np.array([[*start[:2], stance[2] + wrap([*start, stance[2]][2] - stance[2])], stance])
            plan = workspace.plan.with_points(columns(giver[None, :2], self._load.person.size))
            return walk_up(plan, workspace.walkable, start, stance, self._task.rng)
        for back_m in RULES.steps_up:
            line = stance - np.outer(np.linspace(back_m, 0, 12), turn_xy(X, stance[2]))
            roomy = self._load.person.walking.slack(workspace.space, line).min() >= RULES.room / 2
            if roomy and partner.may_start_at(line[:1, :2]).all():
                return line
        return np.stack([stance, stance])

    def _step_back(self, stance: Array) -> Stances:
        """The giver's, as far as there is room for, so that the partner can turn."""
        line = stance - np.outer(np.linspace(0, RULES.step_back, 8), turn_xy(X, stance[2]))
        roomy = self._load.person.walking.slack(self._load.workspace.space, line) > RULES.room / 2
        return line[[0, np.logical_and.accumulate(roomy)[1:].sum()]]

    def _tested(self, path: Stances, other: Stances, exchange: Float[Array, "4"]) -> list[list[Segment]]:
        """At the greatest speed at which nothing is touched."""
        load, where = self._load, exchange
        for speed in speeds_up_to(self._task.speed):
            parts = self._timed(path, other, exchange, speed)
            timelines = [Timeline.sequence(own) for own in parts]
            if not keep_apart(timelines[0].root, timelines[1].root, load.person.size):
                break
            timelines = [replace(one, terrain=load.terrain_along(one.root)) for one in timelines]
            loads = load, replace(load, pose=exchange)
            collisions = (first_collision(own, one, one.handlings[0]) for own, one in zip(loads, timelines))
            if not (collision := next(filter(None, collisions), None)):
                return parts
            where = collision.position
        raise Blocked(HowFar.THERE, "the only way there is too tight to take without touching something", where)

    def _timed(self, path: Stances, other: Stances, exchange: Array, speed: float) -> list[list[Segment]]:
        (given, taken), tempo, thing = self._grasps, self._task.tempo, self._load.instance
        pace = speed * tempo.loaded_pace(given, mass_kg(thing))
        walk = timed(path, given.hold.gait, max(frames_for(path, given.hold.gait, pace), 1))
        meets = walked(other, speed * tempo.pace)
        (early, offering), (reach, after, both, leaving, drawing) = RULES.offering_frames, RULES.taking_frames
        halt = max(len(walk), len(meets), early + 2)
        offered = halt - early + offering
        touch = offered + after
        release = touch + both
        in_hand = release + leaving + drawing
        leave, back = max(release + reach // 2, next_waypoint(halt)), walked(self._step_back(walk[-1]), speed)
        end = next_waypoint(max(in_hand + SETTLED_FRAMES, leave + len(back)))
        giving = Events(0, 0, 0, 0, 0, 0, halt - early, halt, offered, release, leave, release + reach, end)
        taking = Events(touch - reach, halt, touch, release + leaving, end, in_hand, *[end] * 7)
        walks = {halt + 1 - len(walk): walk, leave: back}, {halt + 1 - len(meets): meets}
        stances = (one_after_another(own, end) for own in walks)
        return [
            one_hold(thing.name, given, next(stances), self._load.pose, exchange, giving),
            one_hold(thing.name, taken, next(stances), exchange, None, taking),
        ]
