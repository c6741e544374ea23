"""Transport: the person walks, and the object keeps its place before them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import Grasp
from ...geometry.shape import Shape
from ...geometry.transforms import X, from_stance, turn_xy, wrap
from ...scenes.grid import CELL_M
from ..blocked import Blocked, HowFar
from ..primitives import Targets
from ..search.footprints import Footprint, held_object
from ..search.lattice import GIVE_M, Lattice, Ways
from ..search.pacing import Stances, orbit
from ..search.person import Person
from ..search.smoothing import smooth_path
from ..search.walks import by_way_of
from ..search.workspace import Load
from .pick import Pick

LEAST_TRAVEL_M = 0.2
EASING_OUT_M = np.arange(0, 0.75, 0.05)
EASING_SWINGS = (0.0, 1.0, -1.0, 2.2, -2.2)
"""How far the person may go round the object while easing it out, in radians per metre."""
EASING_DIRECTIONS = np.radians([180, 150, 210, 0, 90, 270, 120, 240, 45, 315])


def carrying_footprint(load: Load, grasp: Grasp) -> Footprint:
    return holding_footprint(load.person, load.shape, grasp)


def holding_footprint(person: Person, shape: Shape, grasp: Grasp) -> Footprint:
    palms = grasp.as_faced(grasp.palms) + grasp.transit
    body = person.holding(grasp.used) + person.reaching(palms, grasp.used) + person.swinging(~grasp.used)
    return body + held_object(shape, grasp)


@dataclass(frozen=True)
class Transport:
    """Everywhere that the person can go with one pick. Its searches may raise `Blocked`."""

    pick: Pick
    thorough: bool

    @cached_property
    def footprint(self) -> Footprint:
        return carrying_footprint(self.pick.load, self.pick.grasp)

    @cached_property
    def ways(self) -> Ways:
        """From where the object has been eased out to every stance that can be reached with it."""
        return by_way_of(self._eased_out[1], self.pick.task.via, self.pick.grasp.transit[:2])

    @property
    def way_out(self) -> Stances:
        """To the nearest stance from which the person can go on with it."""
        first = self.pick.stance
        fits = self.footprint.slack(self.pick.load.workspace.space, first) >= 0
        return np.vstack([first, first if fits else self._eased_out[0]])

    @property
    def searched(self) -> bool:
        """Whether it got as far as the costly search."""
        return "ways" in vars(self)

    def reached_poses(self) -> Float[Array, "n 4"]:
        """Wherever the object can be brought and set down on the floor, were that free."""
        grasp, stances = self.pick.grasp, self.ways.lattice.stances(np.flatnonzero(np.isfinite(self.ways.costs)))
        heights = np.full(len(stances), self.pick.load.shape.rest_height_m)
        return np.column_stack([from_stance(stances, grasp.stand_off), heights, stances[:, 2] - grasp.heading])

    def path_to(self, goal: Float[Array, "4"], last: Float[Array, "3"], state: int) -> Stances:
        """To the stance `last`, which is at `state` of the lattice, for setting the object down at `goal`."""
        load, first, eased = self.pick.load, self.pick.stance, self._eased_out[0]
        if np.linalg.norm(goal[:2] - load.pose[:2]) < LEAST_TRAVEL_M and not self.pick.task.via:
            angle = float(wrap(last[2] - first[2]))
            for way in (angle, angle - 2 * np.pi * np.sign(angle)):  # turned where it stands, if there is room
                arc = orbit(first, load.pose[:2], way)
                arc[:, :2] += np.linspace(0, 1, len(arc))[:, None] * (last - arc[-1])[:2]
                if self.footprint.slack(load.workspace.space, arc).min() >= -CELL_M / 2:
                    return arc
        back, passed = self.ways.trace(state)
        path, gait = np.vstack([eased, back[::-1][1:-1], last]), self.pick.grasp.hold.gait
        passed = len(path) - 1 - passed
        return smooth_path(
            path, load.workspace.space_for(self.pick.grasp.hold), self.footprint, gait, len(eased), passed.tolist()
        )

    def why_stuck(self, targets: Targets) -> Blocked:
        """Where the object gets nearest to its targets, by the way that a person would walk."""
        plan, poses = self.pick.load.workspace.plan, self.reached_poses()
        left_m = plan.distances(plan.around(targets.poses[:: 1 + len(targets.poses) // 200], 0.5, joined=False))
        left_m = left_m[plan.cells(poses)]
        where = poses[left_m.argmin()] if np.isfinite(left_m.min()) else self.pick.load.pose
        if left_m.min() < 0.1:
            return Blocked(HowFar.ON_THE_WAY, "there is no room to stand and set it down there", where)
        return Blocked(HowFar.ON_THE_WAY, "no way there is wide enough for the person and the object", where)

    @cached_property
    def _eased_out(self) -> tuple[Stances, Ways]:
        """An object that touches something is first eased out along a line. That line, and the search from its end."""
        load, grasp, first = self.pick.load, self.pick.grasp, self.pick.stance
        workspace, probes = load.workspace, self.pick.carried_probes
        region = workspace.corridor & workspace.plan.reachable_from(first)
        lattice, options = (
            Lattice(workspace.space_for(grasp.hold), region, self.footprint, grasp.hold.gait, first[2]),
            [],
        )
        swings = EASING_SWINGS if self.thorough else EASING_SWINGS[:1]
        for swing, (order, direction) in product(swings, enumerate(EASING_DIRECTIONS)):
            centres = load.pose[:2] + np.outer(EASING_OUT_M, turn_xy(X[:2], first[2] + direction))
            turns = swing * EASING_OUT_M
            line = np.column_stack([centres + turn_xy(first[:2] - load.pose[:2], turns), first[2] + turns])
            states = lattice.nearest(line)
            cost = order / 2 + 3 * abs(swing)
            options += [(k + cost, line[: k + 1], states[k]) for k in np.flatnonzero(states >= 0)[:1]]
        for _, line, state in sorted(options, key=lambda option: option[0]):
            fits = load.person.holding(grasp.used).slack(workspace.space, line).min() >= -GIVE_M
            if fits and not (len(line) > 2 and workspace.obstacles.crossed(from_stance(line[1:, None], probes)).any()):
                return line, lattice.search(state)
        raise Blocked(HowFar.HOLD_OF_IT, "it is hemmed in", load.pose)
