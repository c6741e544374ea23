"""Two people carry one load, facing each other. They and it are searched for as one rigid body."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.plan import PlannedStep
from ...core.timeline import Segment, Timeline
from ...errors import ImpossibleError
from ...geometry.transforms import X, from_stance, lengths, placed, turn_xy, upright, wrap
from ...scenes.goals import GoalRegion
from ...scenes.mass import mass_kg
from ...scenes.movable import on_floor, why_fixed
from ...scenes.scene import Instance
from ...scenes.stability import overhang_m
from ..blocked import HEMMED_IN, Blocked, HowFar, UnplannableError
from ..end_grasps import end_grasps
from ..goal_choice import regions_for, with_first_object
from ..meeting import Meeting, partner_of
from ..primitives import TargetQuery, propose, support_levels
from ..search.footprints import Footprint, held_object
from ..search.lattice import GIVE_M, Lattice
from ..search.pacing import Stances
from ..search.reach import Reach
from ..search.smoothing import smooth_path
from ..search.verification import first_collision, speeds_up_to
from ..search.walks import by_way_of, walk_away
from ..search.ways import Ways
from ..search.workspace import Load, workspace_for
from ..task import Task
from .in_step import Formation, SharedRoute
from .making_room import slide_out_first
from .place import OVERHANG_M
from .transport import EASING_DIRECTIONS, EASING_OUT_M, LEAST_TRAVEL_M
from .walk import check_room_to_leave

NO_EDGE = "it has no edge at each end that two people can get their hands under, and no sides that they can grip"
NO_ROOM_FOR_TWO = "there is no room for two people to stand at its ends"
PLACES_LOOKED_AT, ROUTES_TRIED, PLACES_APART_M = 14, 4, 0.3
CRAMPED_COST, ROOM_M = 30.0, 0.12
"""Seconds of detour that it is worth for the two to have a metre more room where they set it down, up to this much."""


def plan(task: Task) -> PlannedStep:
    if task.state.in_hand or task.step.hands not in (None, "both"):
        raise ImpossibleError(f"Cannot {task.step}: each of the two needs both hands for that, and both empty.")
    check_room_to_leave(task)
    try:
        return with_first_object(task, partial(_carried, task))
    except UnplannableError as error:
        failures = {name: _after_a_slide(task, task.scene[name], why) for name, why in error.failures.items()}
        raise UnplannableError(task.step, task.scene, failures) from None


def _after_a_slide(task: Task, thing: Instance, why: Blocked) -> Blocked:
    """Raises `Prerequisite` if it only wants room at its ends, and one person can slide it to where there is some."""
    if (
        why.reason not in (NO_ROOM_FOR_TWO, HEMMED_IN)
        or why_fixed(task.scene, thing)
        or not on_floor(task.scene, thing)
    ):
        return why

    def room_at(load: Load, poses: Float[Array, "n 4"]) -> Float[Array, "n"]:
        pairs = end_grasps(load.burden, task.config.person.size)
        return np.max([Bearers(task, load, Formation(grasps), False).room_at(poses) for grasps in pairs], axis=0)

    return slide_out_first(task, thing, room_at, _carried) or why


def _carried(task: Task, thing: Instance) -> PlannedStep:
    """By its best pair of ends that works, to the nearest landmark that does. Raises `Blocked`."""
    regions, size = regions_for(task, thing, thing.bounds), task.config.person.size
    workspace, regions = workspace_for(task, regions, thorough=True)  # the bearers stand far from the load's own way
    load, blocked = Load(workspace, thing, thing.pose), Blocked(HowFar.NOWHERE, NO_EDGE)
    onto_m = support_levels(regions[0].landmarks[0])[:1] if regions[0].relation == "on" else []
    supports_m = round(thing.pose[2] - thing.shape.rest_height_m, 2), round(max(onto_m, default=0.0), 2)
    for grasps in end_grasps(load.burden, size, supports_m):
        bearers = Bearers.nearest(task, load, Formation(grasps), regions[0])
        for region in regions:
            try:
                first, second = (task.done(own, region) for own in bearers.to(region))
            except Blocked as reason:
                blocked = max(blocked, reason)
                if reason.how_far < HowFar.ON_THE_WAY:
                    break
                continue
            step = replace(first.step, action="carry")
            other = replace(second, step=step.for_the_partner("carry"))
            return replace(first, step=step, other_part=other)
    raise blocked


@dataclass(frozen=True)
class Bearers:
    """Two people at one pair of ends of a load. The properties are searched for when read, and may raise `Blocked`."""

    task: Task
    load: Load
    formation: Formation
    backs_up: bool
    """Whether the first person is the one who mostly walks backwards."""

    @classmethod
    def nearest(cls, task: Task, load: Load, formation: Formation, region: GoalRegion) -> "Bearers":
        """Each at the end that they are nearer to. Whoever is then nearer to the region leads the way, backwards."""
        ends = formation.people(formation.holding(load.pose)[None])[:, 0, :2]
        starts = task.state.stance, partner_of(task).state.stance
        if sum(np.diff(lengths(ends - start[:2]))[0] * sign for start, sign in zip(starts, (-1, 1)) if start) > 0:
            formation, ends = Formation(formation.grasps[::-1]), ends[::-1]
        plan = load.workspace.plan
        away_m = plan.distances(plan.around(region.focus, 1.0, joined=False))[plan.cells(ends)]
        return cls(task, load, formation, bool(away_m[0] < away_m[1]))

    def to(self, region: GoalRegion) -> list[list[Segment]]:
        """The segments of each of the two."""
        load, blocked, tried = self.load, self._stuck(region), 0
        for goal, state in self._places(region):
            try:
                stances = self.formation.people(self.formation.holding(goal)[None])[:, 0]
                first, second = (walk_away(load, one, goal, bool(region.point)) for one in stances)
                tried += 1
                paths = self._approaches, self._path_to(goal, state), (first, second)
                name, mass = load.instance.name, mass_kg(load.instance)
                return self._tested(SharedRoute(name, mass, self.task.tempo, self.formation, *paths, load.pose, goal))
            except Blocked as reason:
                blocked = max(reason, blocked)
                if tried == ROUTES_TRIED or reason.how_far == HowFar.TO_THE_OBJECT:
                    raise reason from None
        raise blocked

    def room_at(self, poses: Float[Array, "n 4"]) -> Float[Array, "n"]:
        """What is left round the two and the load, when they take it up from each of these places on the floor."""
        footprint = self._footprint + self._bending(self.load.pose[2])
        return footprint.slack(self.load.workspace.space, self.formation.holding(poses))

    @cached_property
    def _approaches(self) -> tuple[Stances, Stances]:
        stances = self.formation.people(self._first[None])[:, 0]
        return Meeting(self.task, self.load.floor_plan, self.load.workspace.walkable, stances).approaches()

    @cached_property
    def _first(self) -> Float[Array, "3"]:
        first = self.formation.holding(self.load.pose)
        if self._bending(self.load.pose[2]).slack(self.load.workspace.space, first) < -GIVE_M:
            raise Blocked(HowFar.TO_THE_OBJECT, NO_ROOM_FOR_TWO, self.load.pose)
        return first

    @cached_property
    def _bodies(self) -> Footprint:
        person, grasps = self.load.person, self.formation.grasps
        palms = (one.as_faced(one.palms - [0, 0, one.slide_m]) + one.transit for one in grasps)
        return self._of_both(
            [person.holding(one.used) + person.reaching(own, one.used) for one, own in zip(grasps, palms)]
        )

    @cached_property
    def _footprint(self) -> Footprint:
        return self._bodies + self._of_both([held_object(self.load.shape, self.formation.grasps[0])])

    def _bending(self, height_m: float) -> Footprint:
        """Of the two, with their hands on the load where it rests."""
        return self._of_both([Reach(self.load, one, height_m, 0.0).body for one in self.formation.grasps])

    def _of_both(self, footprints: list[Footprint]) -> Footprint:
        """From each person's frame to the formation's."""
        pairs = zip(footprints, self.formation.offsets)
        return Footprint(
            tuple(replace(one, centres=from_stance(at, one.centres)) for own, at in pairs for one in own.layers)
        )

    @cached_property
    def _ways(self) -> tuple[Stances, Ways]:
        """The line along which the load is eased away from what it touches, and the search from the end of that."""
        first, workspace = self._first, self.load.workspace
        region, gait = workspace.corridor, self.formation.gait(self.backs_up)
        lattice, options = Lattice(workspace.space, region, self._footprint, gait, first[2]), []
        for direction in (*EASING_DIRECTIONS, *np.radians([135, 225, 60, 300, 30, 330])):
            line = first + np.outer(EASING_OUT_M, turn_xy(X, first[2] + direction))
            states = lattice.nearest(line)
            options += [(line[: k + 1], states[k]) for k in np.flatnonzero(states >= 0)[:1]]
        grasp = self.formation.grasps[0]
        probes = grasp.as_faced(self.load.shape.probes) + [0, 0, grasp.transit[2]]
        for line, state in sorted(options, key=lambda option: len(option[0])):
            fits = self._bodies.slack(workspace.space, line).min() >= -GIVE_M
            if fits and not (len(line) > 2 and workspace.obstacles.crossed(from_stance(line[1:, None], probes)).any()):
                return line, by_way_of(lattice.search(state), self.task.via, np.zeros(2))
        raise Blocked(HowFar.HOLD_OF_IT, HEMMED_IN, self.load.pose)

    def _places(self, region: GoalRegion) -> Iterator[tuple[Float[Array, "4"], int]]:
        """A few poses in the region that the two can reach, best first and well apart, with their lattice states."""
        load, ways, obstacles = self.load, self._ways[1], self.load.workspace.obstacles
        yaws = ways.lattice.headings - self.formation.grasps[0].heading if region.yaw is None else [region.yaw]
        query = TargetQuery(
            region, load.workspace.space, load.shape, np.array(yaws), self.task.rng.choice(region.focus)
        )
        targets = propose(query, self.task.config.kept_clear)
        if not len(targets.costs):
            reason = "there is no free place for it there"
            raise Blocked(HowFar.ON_THE_WAY, reason, region.focus.mean(axis=0), placeless=True)
        stances = self.formation.holding(targets.poses)
        states = ways.lattice.nearest(stances)
        costs = targets.costs + ways.cost_of(states)
        costs[(lengths(targets.poses[:, :3] - load.pose[:3]) < LEAST_TRAVEL_M) & (not region.turns)] = np.inf
        costs[targets.poses[:, 2] > self.formation.grasps[0].transit[2]] = np.inf
        for height_m in np.unique(targets.poses[np.isfinite(costs), 2]):
            rows = np.flatnonzero(np.isfinite(costs) & (targets.poses[:, 2] == height_m))
            room = self._bending(height_m).slack(load.workspace.space, stances[rows])
            costs[rows] += np.where(room < -GIVE_M, np.inf, CRAMPED_COST * (ROOM_M - room).clip(0))
        for _ in range(PLACES_LOOKED_AT):
            if not np.isfinite(costs[best := costs.argmin()]):
                return
            goal = targets.poses[best].copy()
            alike = np.abs(wrap(targets.poses[:, 3] - goal[3])) < np.pi / 4
            costs[alike & (lengths(targets.poses[:, :2] - goal[:2]) < PLACES_APART_M)] = np.inf
            goal[2] -= np.clip(drop := obstacles.gap_below(placed(load.shape.underside, goal)), -0.05, 0.05)
            stands = abs(drop) < 0.05 and overhang_m(load.shape, upright(goal), obstacles.supports) < OVERHANG_M
            if stands and region.contains(goal):
                yield goal, int(states[best])

    def _path_to(self, goal: Float[Array, "4"], state: int) -> Stances:
        eased, ways = self._ways
        back, passed = ways.trace(state)
        path = np.vstack([eased, back[::-1][1:-1], self.formation.holding(goal)])
        space, passed = self.load.workspace.space, len(path) - 1 - passed
        return smooth_path(path, space, self._footprint, self.formation.gait(), len(eased), passed.tolist())

    def _tested(self, route: SharedRoute) -> list[list[Segment]]:
        """At the greatest speed at which nothing is touched."""
        for speed in speeds_up_to(self.task.speed):
            parts = route.segments(speed)
            timelines = (Timeline.sequence(own) for own in parts)
            timelines = (replace(one, terrain=self.load.terrain_along(one.root)) for one in timelines)
            collisions = (first_collision(self.load, one, one.handlings[0]) for one in timelines)
            if not (collision := next(filter(None, collisions), None)):
                return parts
        assert collision
        raise Blocked(
            HowFar.THERE, "the only way there is too tight to take without touching something", collision.position
        )

    def _stuck(self, region: GoalRegion) -> Blocked:
        """Where the load gets nearest to the region, by the way that a person would walk."""
        plan, ways = self.load.workspace.plan, self._ways[1]
        reached = ways.reached
        left_m = plan.distances(plan.around(region.focus, self.load.shape.radius_m, joined=False))[plan.cells(reached)]
        where = reached[left_m.argmin()] if np.isfinite(left_m.min()) else self.load.pose
        if left_m.min() < 0.3:
            return Blocked(HowFar.ON_THE_WAY, "there is no room for two people to set it down there", where)
        return Blocked(HowFar.ON_THE_WAY, "no way there is wide enough for two people and the object", where)
