"""The walks with empty hands: up to the object, and away from it."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..errors import InputError
from ..motion.holds import WALK
from ..motion.rotations import X, turn_xy
from .floorplan import FloorPlan
from .footprints import WALKING
from .lattice import Lattice, Ways
from .setting import Blocked, Setting
from .smoothing import smooth_path
from .verification import placed
from .waypoints import Stances

WALK_UP_M = 2.6
"""Unless told where to start, the person starts about this far from the object."""
STEP_BACK_M = 0.4
OPEN_SHARE = 0.3
"""Someone who is left with less than this share of the floor that they had has shut themselves in."""
ENOUGH_FLOOR_M2 = 4.0


def walk_up(setting: Setting, stance: Float[Array, "3"], rng: np.random.Generator) -> Stances:
    plan = setting.plan_before
    here = np.zeros_like(plan.free)
    x, y = plan.cells(stance)
    here[x - 1 : x + 2, y - 1 : y + 2] = True
    walked = plan.distances(here)
    farthest = WALK_UP_M + 0.6 if setting.start is None else walked[_start_cell(plan, setting.start)] + 1.5
    if not np.isfinite(farthest):
        raise Blocked(1, "there is no way to it from where the person starts")
    lattice = Lattice(plan.space, walked <= farthest, WALKING, WALK, stance[2])
    arrival = lattice.nearest(stance[None])[0]
    if arrival < 0:
        raise Blocked(1, "there is no room to stand and take hold of it")
    ways = lattice.search(arrival, towards=True)
    first, state = _open_start(plan, ways, walked, rng) if setting.start is None else _given_start(ways, setting.start)
    return smooth_path(np.vstack([first, ways.trace(state)[1:-1], stance]), plan.space, WALKING, WALK)


def walk_away(setting: Setting, stance: Float[Array, "3"], goal: Float[Array, "4"]) -> Stances:
    """A step back from the placed object, as far as there is room. Raises `Blocked` if there is no way out."""
    after = FloorPlan(setting.space.with_points(placed(setting.shape.points, goal)))
    line = stance - np.outer(np.linspace(0, STEP_BACK_M, 9), turn_xy(X, stance[2]))
    roomy = np.logical_and.accumulate(WALKING.slack(after.space, line[1:]) > 0.08)
    last = line[roomy.sum() if roomy.sum() > 3 else 0]
    if after.area_around(last) < min(OPEN_SHARE * setting.plan.area_around(last), ENOUGH_FLOOR_M2):
        raise Blocked(4, "the person would be shut in behind it")
    return np.stack([stance, last])


def _start_cell(plan: FloorPlan, start: tuple[float, ...]) -> tuple[Array, Array]:
    cell = plan.cells(np.array(start))
    if not plan.free[cell]:
        free = plan.centres(plan.room > 0.35)
        nearest = free[np.linalg.norm(free - start[:2], axis=1).argsort()[:1]]
        hint = "".join(f" The nearest open floor is at {x:.2f},{y:.2f}." for x, y in nearest)
        raise InputError(f"A person cannot stand at the start {start[0]:g},{start[1]:g}.{hint}")
    return cell


def _given_start(ways: Ways, start: tuple[float, ...]) -> tuple[Array, int]:
    headings = np.array(start[2:]) if len(start) > 2 else ways.lattice.headings
    stances = np.column_stack([np.tile(start[:2], (len(headings), 1)), headings])
    states = ways.lattice.nearest(stances)
    best = ways.cost_of(states).argmin()
    if not np.isfinite(ways.cost_of(states)[best]):
        raise Blocked(1, "there is no way to it from where the person starts")
    return stances[best], states[best]


def _open_start(plan: FloorPlan, ways: Ways, walked: Array, rng: np.random.Generator) -> tuple[Array, int]:
    """A stance in the open, a short walk away, already facing the way to go."""
    states = np.flatnonzero(np.isfinite(ways.costs))
    stances = ways.lattice.stances(states)
    cells = plan.cells(stances)
    detour = ways.costs[states] - walked[cells] / WALK.forward
    luck = 0.3 * np.cos(stances[:, 2] - rng.uniform(0, 2 * np.pi))
    best = np.argmin(np.abs(walked[cells] - WALK_UP_M) + 4 * (0.55 - plan.room[cells]).clip(0) + 0.5 * detour + luck)
    return stances[best], states[best]
