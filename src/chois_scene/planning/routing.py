"""One way of doing a step: with a given object, hold and grasp, to whichever target it can reach best."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..motion.holds import FARTHEST_GRIP_M, Grasp, Hold
from ..motion.rotations import X, from_stance, turn_xy
from ..motion.schedule import Waypoints
from ..scenes.relations import RELATIONS
from ..scenes.scene import Instance
from .footprints import WALKING, Footprint, held_object, reaching
from .lattice import Lattice, Ways
from .primitives import PRIMITIVES, Request, Targets
from .setting import Blocked, Setting
from .smoothing import smooth_path
from .verification import LEAVING_REST_M, clear_waypoints, placed
from .walks import walk_away, walk_up
from .waypoints import Route, Stances

TARGETS_TRIED = 5
TARGETS_APART_M = 0.3
STRETCH_STEP_M = 0.08
STRETCH_COST = 12.0
"""Seconds of detour that it is worth to stand a metre nearer to where the object is set down."""
LEAST_TRAVEL_M = 0.3
EASING_OUT_M = np.arange(0, 0.75, 0.05)
EASING_DIRECTIONS = np.radians([180, 150, 210, 0, 90, 270, 120, 240, 45, 315])


@dataclass(frozen=True)
class Attempt:
    setting: Setting
    hold: Hold
    grasp: Grasp

    def waypoints(
        self, relation: str, landmarks: list[Instance], rng: np.random.Generator
    ) -> tuple[Instance, Waypoints]:
        """The landmark that was chosen, and waypoints that have been checked against the scene. Raises `Blocked`."""
        setting, first = self.setting, self.first_stance
        approach = walk_up(setting, first, rng)
        eased, ways = self._ways_out(first)
        blocked = Blocked(2, "there is no free place for it there")
        for landmark in landmarks:
            anchor = rng.choice(landmark.points)
            yaws = ways.lattice.headings - self.grasp.heading
            targets = PRIMITIVES[relation](Request(setting.scene, setting.space, setting.shape, landmark, yaws, anchor))
            if len(targets.costs):
                blocked = max(blocked, Blocked(3, "no way there is wide enough for the person and the object"))
            for goal, last, state in self._reachable(targets, ways):
                if not RELATIONS[relation](setting.scene, placed(setting.shape.points, goal), landmark):
                    continue
                try:
                    leave = walk_away(setting, last, goal)
                    path = np.vstack([eased, ways.trace(state)[::-1][1:-1], last])
                    transit = smooth_path(path, setting.space, self.footprint, self.hold.gait, len(eased))
                    route = Route(approach, transit, leave, setting.start_pose, goal)
                    return landmark, clear_waypoints(setting, route, self.hold, self.grasp)
                except Blocked as reason:
                    blocked = max(blocked, reason)
        raise blocked

    @cached_property
    def footprint(self) -> Footprint:
        palms = self.grasp.as_faced(self.grasp.palms) + self.grasp.transit
        return WALKING + reaching(palms) + held_object(self.setting.shape, self.hold, self.grasp)

    @cached_property
    def first_stance(self) -> Float[Array, "3"]:
        """Where the person stands to take hold."""
        pose = self.setting.start_pose[None]
        for stretch in self._stretches(pose[0, 2]):
            stance = self._stances_for(pose, stretch)
            if self._bent_over(pose[0, 2], stretch).slack(self.setting.space, stance)[0] >= 0:
                return stance[0]
        raise Blocked(1, "there is no room to stand and take hold of it")

    def _stretches(self, height: float) -> Array:
        """How much farther than usual the object may be from the person: they can lean over furniture."""
        if not self.hold.lifts or height - self.setting.shape.rest_height_m < 0.2:
            return np.zeros(1)
        spare = FARTHEST_GRIP_M - self.grasp.stand_off[0] - self.grasp.as_faced(self.grasp.palms)[:, 0].mean()
        return np.arange(0, max(spare, 0.01), STRETCH_STEP_M)

    def _stances_for(self, poses: Float[Array, "n 4"], stretch: float) -> Stances:
        heading = poses[:, 3] + self.grasp.heading
        return np.column_stack([poses[:, :2] - turn_xy(self.grasp.stand_off + [stretch, 0], heading), heading])

    def _bent_over(self, height: float, stretch: float) -> Footprint:
        return WALKING + reaching(self.grasp.as_faced(self.grasp.palms) + [*self.grasp.stand_off, height] + stretch * X)

    def _ways_out(self, first: Array) -> tuple[Stances, Ways]:
        """The search from the first stance. An object that touches something is first eased straight out."""
        setting = self.setting
        region = setting.plan.regions == setting.plan.regions[setting.plan.cells(first)]
        body = self.grasp.as_faced(setting.shape.probes) + self.grasp.transit
        raised = from_stance(first, body)
        nearly_resting = placed(setting.shape.probes, setting.start_pose + [0, 0, LEAVING_REST_M, 0])
        if self.hold.lifts and setting.obstacles.crossed(np.stack([nearly_resting, raised])).any():
            raise Blocked(2, "there is no room above it to lift it")
        lattice = Lattice(setting.space, region & setting.plan.free, self.footprint, self.hold.gait, first[2])
        options = []
        for order, direction in enumerate(EASING_DIRECTIONS):
            line = first + np.outer(EASING_OUT_M, turn_xy(X, first[2] + direction))
            states = lattice.nearest(line)
            free = np.flatnonzero(states >= 0)
            if len(free):
                line = line[: free[0] + 1]
                scraped = len(line) > 2 and setting.obstacles.crossed(from_stance(line[1:, None], body)).any()
                if not scraped and WALKING.slack(setting.space, line).min() >= 0:
                    options.append((len(line) + order / 2, line, states[free[0]]))
        if not options:
            raise Blocked(2, "it is hemmed in by what stands round it")
        _, line, state = min(options, key=lambda option: option[0])
        return line, lattice.search(state)

    def _reachable(self, targets: Targets, ways: Ways) -> Iterator[tuple[Array, Array, int]]:
        """A few well separated targets, best first: the goal, the person's last stance, and its lattice state."""
        setting, rows = self.setting, []
        for height in np.unique(targets.poses[:, 2]):
            palms = height + self.grasp.palms[:, 2].mean()
            if not self.hold.grip_heights[0] <= palms <= self.hold.grip_heights[1]:
                continue
            level = targets.poses[:, 2] == height
            for stretch in self._stretches(height):
                stances = self._stances_for(targets.poses[level], stretch)
                states = ways.lattice.nearest(stances)
                room = self._bent_over(height, stretch).slack(setting.space, stances)
                costs = targets.costs[level] + ways.cost_of(states) + STRETCH_COST * stretch + 20 * (0.1 - room).clip(0)
                rows.append(
                    np.column_stack([costs, states, targets.poses[level], stances])[np.isfinite(costs) & (room >= 0)]
                )
        table = np.concatenate([np.zeros((0, 9)), *rows])
        table = table[np.linalg.norm(table[:, 2:5] - setting.start_pose[:3], axis=1) > LEAST_TRAVEL_M]
        for _ in range(TARGETS_TRIED):
            if not len(table):
                return
            best = table[table[:, 0].argmin()]
            goal = best[2:6].copy()
            drop = setting.obstacles.gap_below(placed(setting.shape.underside, goal))
            if abs(drop) < 0.05:
                goal[2] -= drop
                yield goal, best[6:], int(best[1])
            table = table[np.linalg.norm(table[:, 6:8] - best[6:8], axis=1) > TARGETS_APART_M]
