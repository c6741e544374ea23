"""One way of handling an object: with a given hold and grasp, to whichever target it can reach best."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.holds import Grasp, Hold
from ..core.schedule import Waypoints
from ..geometry.transforms import X, from_stance, placed, turn_xy, wrap
from ..scenes.goals import GoalRegion
from ..scenes.space import CELL_M
from .blocked import Blocked, Got
from .primitives import Request, Targets, propose
from .search.footprints import Footprint, held_object
from .search.lattice import GIVE_M, Lattice, Ways
from .search.smoothing import smooth_path
from .search.verification import LEAVING_REST_M, clear_waypoints
from .search.workspace import Setting
from .walks import NO_ROOM, by_way_of, walk_away, walk_up
from .waypoints import Route, Stances, held_at, orbit

TARGETS_TRIED, TARGETS_LOOKED_AT = 3, 8
TARGETS_APART_M = 0.3
STRETCH_STEP_M = 0.07
STRETCH_COST = 25.0
"""Seconds of detour that it is worth to stand a metre nearer to where the object is set down."""
CRAMPED_COST, HAND_ROOM_M = 80.0, 0.04
"""And to give the hands a metre more room on their way back from it, up to this much."""
LEAST_TRAVEL_M = 0.2
EASING_OUT_M = np.arange(0, 0.75, 0.05)
EASING_SWINGS = (0.0, 1.0, -1.0, 2.2, -2.2)
"""How far the person may go round the object while easing it out, in radians per metre."""
EASING_DIRECTIONS = np.radians([180, 150, 210, 0, 90, 270, 120, 240, 45, 315])


@dataclass(frozen=True)
class Attempt:
    setting: Setting
    hold: Hold
    grasp: Grasp
    rng: np.random.Generator

    def to_aim(self, aim: GoalRegion) -> Waypoints:
        """Waypoints that meet the aim and have been checked against the scene. Raises `Blocked`."""
        setting, focus = self.setting, aim.focus
        yaws = self.ways.lattice.headings - self.grasp.heading
        yaws = yaws if aim.yaw is None else np.array([aim.yaw])
        request = Request(aim, setting.around.space, setting.shape, yaws, self.rng.choice(focus))
        targets = propose(request, setting.config.kept_clear)
        if not self.hold.lifts:
            targets = targets[np.abs(targets.poses[:, 2] - setting.pose[2]) <= aim.scene.step_over_m]
        if not len(targets.costs):
            both = f" that is also {aim.relation} {aim.landmarks[0].name!r}" if aim.point and aim.relation else ""
            raise Blocked(
                Got.ON_THE_WAY, f"there is no free place for it there{both}", focus.mean(axis=0), placeless=True
            )
        if not aim.turns:
            targets = targets[np.linalg.norm(targets.poses[:, :3] - setting.pose[:3], axis=1) > LEAST_TRAVEL_M]
        may_block = bool(aim.point) or aim.relation == "facing"
        return self.to_targets(targets, lambda goal: aim.is_met(placed(setting.shape.points, goal), goal[3]), may_block)

    def to_targets(self, targets: Targets, accepts: Callable[[Array], bool], may_block: bool) -> Waypoints:
        setting, blocked, tried = self.setting, Blocked(Got.ON_THE_WAY, ""), 0
        for goal, last, state in self._reachable(targets):
            if tried == TARGETS_TRIED or not accepts(goal):
                continue
            try:
                leave = walk_away(setting, last, goal, may_block)
            except Blocked as reason:
                blocked = max(blocked, reason)
                continue
            tried += 1
            route = Route(self._approach, self._transit(goal, last, state), leave, setting.pose, goal)
            try:
                return clear_waypoints(setting, route, self.hold, self.grasp)
            except Blocked as reason:
                blocked = max(reason, blocked)
        raise blocked if blocked.reason else self._stuck(targets)

    @cached_property
    def footprint(self) -> Footprint:
        palms = self.grasp.as_faced(self.grasp.palms) + self.grasp.transit
        person, used = self.setting.config.person, self.grasp.used
        body = person.holding(used) + person.reaching(palms, used) + person.swinging(~used)
        return body + held_object(self.setting.shape, self.hold, self.grasp)

    @cached_property
    def ways(self) -> Ways:
        """From where the object has been eased out to every stance that can be reached with it."""
        return by_way_of(self._ways_out[1], self.setting.config.via, self.grasp.transit[:2])

    @property
    def searched(self) -> bool:
        """Whether it got as far as the costly search."""
        return "ways" in vars(self)

    def reached_poses(self) -> Float[Array, "n 4"]:
        """Wherever the object can be brought and set down on the floor, were that free."""
        stances = self.ways.lattice.stances(np.flatnonzero(np.isfinite(self.ways.costs)))
        poses = held_at(stances, self.grasp)
        poses[:, :2], poses[:, 2] = from_stance(stances, self.grasp.stand_off), self.setting.shape.rest_height_m
        return poses

    @cached_property
    def _first_stance(self) -> Float[Array, "3"]:
        """Where the person stands to take hold."""
        pose = self.setting.pose[None]
        for stretch in self._stretches(pose[0, 2]):
            stance = self._stances_for(pose, stretch)
            if self._bent_over(pose[0, 2], stretch).slack(self.setting.close_up, stance)[0] >= -GIVE_M:
                return stance[0]
        raise Blocked(Got.TO_THE_OBJECT, NO_ROOM, pose[0])

    @cached_property
    def _approach(self) -> Stances:
        setting = self.setting
        return walk_up(setting.plan_before, setting.around.walkable, setting.config.start, self._first_stance, self.rng)

    def _stretches(self, height: float) -> Array:
        """How much farther than usual the object may be: lifted over furniture, or slid under it."""
        if self.hold.lifts and height - self.setting.shape.rest_height_m < 0.2:
            return np.zeros(1)
        return np.arange(0, max(self.grasp.spare_reach_m, 0.01), STRETCH_STEP_M)

    def _stances_for(self, poses: Float[Array, "n 4"], stretch: float) -> Stances:
        heading = poses[:, 3] + self.grasp.heading
        return np.column_stack([poses[:, :2] - turn_xy(self.grasp.stand_off + [stretch, 0], heading), heading])

    def _bent_over(self, height: float, stretch: float) -> Footprint:
        person = self.setting.config.person
        return person.standing + person.reaching(self._palms_at_rest(height, stretch), self.grasp.used)

    def _palms_at_rest(self, height: float, stretch: float) -> Float[Array, "2 3"]:
        return self.grasp.as_faced(self.grasp.palms) + [*self.grasp.stand_off, height] + stretch * X

    @cached_property
    def _ways_out(self) -> tuple[Stances, Ways]:
        """The search from the first stance. An object that touches something is first eased out."""
        setting, around, first = self.setting, self.setting.around, self._first_stance
        body = self.grasp.as_faced(setting.shape.probes) + self.grasp.transit
        nearly_resting = placed(setting.shape.probes, setting.pose + [0, 0, LEAVING_REST_M, 0])
        if self.hold.lifts and around.obstacles.crossed(np.stack([nearly_resting, from_stance(first, body)])).any():
            raise Blocked(Got.HOLD_OF_IT, "there is no room above it to lift it", setting.pose)
        region = around.corridor & around.plan.reachable_from(first)
        lattice = Lattice(around.space, region, self.footprint, self.hold.gait, first[2])
        options = []
        for swing, (order, direction) in product(
            EASING_SWINGS[: 5 if setting.thorough else 1], enumerate(EASING_DIRECTIONS)
        ):
            centres = setting.pose[:2] + np.outer(EASING_OUT_M, turn_xy(X[:2], first[2] + direction))
            turns = swing * EASING_OUT_M
            line = np.column_stack([centres + turn_xy(first[:2] - setting.pose[:2], turns), first[2] + turns])
            states = lattice.nearest(line)
            cost = order / 2 + 3 * abs(swing)
            options += [(k + cost, line[: k + 1], states[k]) for k in np.flatnonzero(states >= 0)[:1]]
        for _, line, state in sorted(options, key=lambda option: option[0]):
            fits = setting.config.person.holding(self.grasp.used).slack(around.space, line).min() >= -GIVE_M
            if fits and not (len(line) > 2 and around.obstacles.crossed(from_stance(line[1:, None], body)).any()):
                return line, lattice.search(state)
        raise Blocked(Got.HOLD_OF_IT, "it is hemmed in", setting.pose)

    def _transit(self, goal: Array, last: Array, state: int) -> Stances:
        eased, space, first = self._ways_out[0], self.setting.around.space, self._first_stance
        in_place = np.linalg.norm(goal[:2] - self.setting.pose[:2]) < LEAST_TRAVEL_M and not self.setting.config.via
        if in_place:  # turned where it stands, if there is room
            angle = float(wrap(last[2] - first[2]))
            for way in (angle, angle - 2 * np.pi * np.sign(angle)):
                arc = orbit(first, self.setting.pose[:2], way)
                arc[:, :2] += np.linspace(0, 1, len(arc))[:, None] * (last - arc[-1])[:2]
                if self.footprint.slack(space, arc).min() >= -CELL_M / 2:
                    return arc
        back, passed = self.ways.trace(state)
        path = np.vstack([eased, back[::-1][1:-1], last])
        return smooth_path(path, space, self.footprint, self.hold.gait, len(eased), (len(path) - 1 - passed).tolist())

    def _reachable(self, targets: Targets) -> Iterator[tuple[Array, Array, int]]:
        """A few well separated targets, best first: the goal, the person's last stance, and its lattice state."""
        around, ways, rows = self.setting.around, self.ways, list[Array]()
        for height in np.unique(targets.poses[:, 2]):
            palms = height + self.grasp.palms[:, 2].mean()
            if not self.hold.grip_heights[0] - 0.02 <= palms <= self.hold.grip_heights[1] + 0.02:
                continue
            level = targets[targets.poses[:, 2] == height]
            for stretch in self._stretches(height):
                stances = self._stances_for(level.poses, stretch)
                states = ways.lattice.nearest(stances)
                costs = level.costs + ways.cost_of(states) + STRETCH_COST * stretch
                if min((row[:, 0].min(initial=np.inf) for row in rows), default=np.inf) + 5 < costs.min():
                    break
                table = np.column_stack([costs, states, level.poses, stances])[np.isfinite(costs)]
                if not len(table):
                    continue
                hands = self.setting.config.person.withdrawing(self._palms_at_rest(height, stretch), self.grasp.used)
                room, hand_room = (
                    one.slack(around.space, table[:, 6:]) for one in (self._bent_over(height, stretch), hands)
                )
                table[:, 0] += 20 * (0.1 - room).clip(0) + CRAMPED_COST * (HAND_ROOM_M - hand_room).clip(0)
                rows.append(table[room >= -GIVE_M])
        table = np.concatenate([np.zeros((0, 9)), *rows])
        for _ in range(TARGETS_LOOKED_AT):
            if not len(table):
                return
            best = table[table[:, 0].argmin()]
            goal = best[2:6].copy()
            drop = around.obstacles.gap_below(placed(self.setting.shape.underside, goal))
            if abs(drop) < 0.05:
                goal[2] -= drop
                yield goal, best[6:], int(best[1])
            table = table[np.linalg.norm(table[:, 6:8] - best[6:8], axis=1) > TARGETS_APART_M]

    def _stuck(self, targets: Targets) -> Blocked:
        """Where the object gets nearest to its targets, by the way that a person would walk."""
        plan, poses = self.setting.around.plan, self.reached_poses()
        left_m = plan.distances(plan.around(targets.poses[:: 1 + len(targets.poses) // 200], 0.5, joined=False))
        left_m = left_m[plan.cells(poses)]
        if left_m.min() < 0.1:
            return Blocked(Got.ON_THE_WAY, "there is no room to stand and set it down there", poses[left_m.argmin()])
        where = poses[left_m.argmin()] if np.isfinite(left_m.min()) else self.setting.pose
        return Blocked(Got.ON_THE_WAY, "no way there is wide enough for the person and the object", where)
