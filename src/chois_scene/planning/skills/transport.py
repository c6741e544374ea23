"""Transport: the person walks, and the object keeps its place before them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import Grasp
from ...geometry.shape import Shape
from ...geometry.transforms import X, from_stance, turn_xy, wrap
from ...scenes.grid import CELL_M
from ..blocked import HEMMED_IN, Blocked, HowFar
from ..primitives import Targets
from ..search.footprints import Footprint, held_object
from ..search.lattice import GIVE_M, Lattice
from ..search.pacing import Stances, orbit
from ..search.person import Person
from ..search.smoothing import smooth_path
from ..search.walks import by_way_of
from ..search.ways import Ways
from ..search.workspace import Load
from .pick import Pick

NO_ROOM_THERE = "there is no room to stand and set it down there"
LEAST_TRAVEL_M, WITHIN_REACH_M = 0.2, 0.8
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


def carrying_lattice(load: Load, grasp: Grasp) -> Lattice:
    """Wherever the person fits with the load in that grasp."""
    workspace, key = load.workspace, (id(grasp), load.yaws_key)
    if key not in workspace.lattices:
        space, footprint = workspace.space_for(grasp.hold), carrying_footprint(load, grasp)
        lattice = Lattice(space, workspace.corridor, footprint, grasp.hold.gait, load.pose[3] + grasp.heading)
        workspace.lattices[key] = grasp, lattice
    return workspace.lattices[key][1]


@dataclass(frozen=True)
class Transport:
    """Everywhere that the person can go with one pick. Its searches may raise `Blocked`."""

    pick: Pick
    thorough: bool
    within_m: float = np.inf
    """For a hold that is not to go far, so that its search need not."""

    @cached_property
    def footprint(self) -> Footprint:
        return carrying_footprint(self.pick.load, self.pick.grasp)

    @property
    def lattice(self) -> Lattice:
        return carrying_lattice(self.pick.load, self.pick.grasp)

    @property
    def part(self) -> int:
        """The lattice's connected component that the person is in, once the object has been eased out."""
        return int(self.lattice.part_of(np.array(self._eased_out[1])))

    @cached_property
    def ways(self) -> Ways:
        """From where the object has been eased out to every stance that can be reached with it."""
        lattice, state, searches = self.lattice, self._eased_out[1], self.pick.load.workspace.plan.searches
        ways = searches.get((lattice, state, self.within_m), lambda: lattice.search(state, within_m=self.within_m))
        return by_way_of(ways, self.pick.task.via, self.pick.grasp.transit[:2])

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

    @property
    def reached_positions(self) -> Float[Array, "n 2"]:
        return self.lattice.positions_joined_to(self._eased_out[1])

    def reached_poses(self) -> Float[Array, "n 4"]:
        """Wherever the object can be brought and set down on the floor, were that free."""
        grasp, stances = self.pick.grasp, self.ways.reached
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

    @cached_property
    def _eased_out(self) -> tuple[Stances, int]:
        """An object that touches something is first eased out along a line. That line, and the state at its end."""
        load, grasp, first = self.pick.load, self.pick.grasp, self.pick.stance
        workspace, probes = load.workspace, self.pick.carried_probes
        swings = np.array(EASING_SWINGS if self.thorough else EASING_SWINGS[:1])
        ways_out = turn_xy(X[:2], first[2] + EASING_DIRECTIONS)[:, None] * EASING_OUT_M[:, None]
        turns = np.broadcast_to(np.outer(swings, EASING_OUT_M)[:, None], (len(swings), *ways_out.shape[:2]))
        positions = load.pose[:2] + ways_out + turn_xy(first[:2] - load.pose[:2], turns)
        lines = np.concatenate([positions, first[2] + turns[..., None]], axis=-1).reshape(-1, len(EASING_OUT_M), 3)
        fits = load.person.holding(grasp.used).fits(workspace.space, lines, GIVE_M)
        states = self.lattice.nearest(lines.reshape(-1, 3)).reshape(fits.shape)
        ends = (states >= 0).argmax(axis=1)
        costs = ends + np.add.outer(3 * abs(swings), np.arange(len(EASING_DIRECTIONS)) / 2).ravel()
        for k in costs.argsort(kind="stable"):
            line, state = lines[k, : ends[k] + 1], states[k, ends[k]]
            if state < 0 or not fits[k, : len(line)].all():
                continue
            if len(line) <= 2 or not workspace.obstacles.crossed(from_stance(line[1:, None], probes)).any():
                return line, state
        raise Blocked(HowFar.HOLD_OF_IT, HEMMED_IN, load.pose)


def why_stuck(load: Load, reached: Float[Array, "n 2"], targets: Targets) -> Blocked:
    """Where, of the positions `reached`, the person gets nearest to the targets by the way that they would walk."""
    plan, poses = load.workspace.plan, targets.poses[:: 1 + len(targets.poses) // 200]
    left_m = plan.distances(plan.around(poses, WITHIN_REACH_M, joined=False))[plan.cells(reached)]
    if not WITHIN_REACH_M / 4 < left_m.min() < np.inf:
        where = targets.poses[targets.costs.argmin()] if len(poses) else load.pose
        return Blocked(HowFar.ON_THE_WAY, NO_ROOM_THERE, where)
    where = reached[left_m.argmin()]
    return Blocked(HowFar.ON_THE_WAY, "no way there is wide enough for the person and the object", where)
