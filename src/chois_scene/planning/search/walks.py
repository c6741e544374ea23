"""The walks with empty hands: up to a place, and away from a placed object."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...core.grasps import WALK
from ...geometry.transforms import X, placed, turn_xy
from ...scenes.goals import Point
from ...scenes.rooms import Room
from ..blocked import NO_ROOM, NO_WAY, Blocked, HowFar
from .floorplan import PITCH_M, FloorPlan
from .lattice import Lattice
from .pacing import Stances
from .smoothing import smooth_path
from .ways import Ways
from .workspace import WALK_UP_M, Load

USUAL_DETOUR_M = 0.7
"""A way up to this much longer than a point's is looked for first, since few cells can be on one."""
BLOCKS_A_PASSAGE = "it would block a passage"
MOST_STARTS = 15_000
"""An open start is chosen from a sample of so many stances."""
STEP_BACK_M = 0.4
CUT_OFF_M2 = 0.7
"""A placed object may shut off a corner, but no more floor than this on which a person could stand."""


def walk_up(
    plan: FloorPlan,
    walkable: Bool[Array, "x y"],
    start: tuple[float, ...] | None,
    stance: Float[Array, "3"],
    rng: np.random.Generator,
    via: Sequence[Point] = (),
    into: Room | None = None,
    shunned: Callable[[Stances], Float[Array, "points"]] | None = None,
) -> Stances:
    """A walk that has no `start` begins outside the room that it goes `into`, and where it is least `shunned`."""
    walked = plan.distances(plan.around(np.array([*via, stance[:2]])[:1], (4 if via else 1.5) * PITCH_M), walkable)
    farthest = WALK_UP_M + 0.4 if start is None else walked[plan.around(np.array([start]), 2 * PITCH_M)].min() + 1.0
    if not np.isfinite(farthest):
        raise Blocked(HowFar.TO_THE_OBJECT, NO_WAY, stance)
    walking, near_enough = plan.person.walking, np.isfinite(walked) if via else walked <= farthest

    def search(region: Bool[Array, "x y"]) -> tuple[Ways, Array, int]:
        ways = plan.searches.get((np.packbits(region).tobytes(), *stance), partial(_ways_to, plan, region, stance))
        ways = by_way_of(ways, via[::-1], np.zeros(2))
        if start is None:
            return ways, *_open_start(plan, ways, walked, rng, into, shunned)
        return ways, *_given_start(ways, start)

    found = None
    if start is not None and not via:  # the way is nearly always close to a point's
        through = walked + plan.distances(plan.around(np.array([start]), 2 * PITCH_M), near_enough)
        with suppress(Blocked):
            found = search(through <= through.min() + USUAL_DETOUR_M)
    ways, first, state = found or search(near_enough)
    path, passed = ways.trace(state)
    return smooth_path(
        np.vstack([first, path[1:-1], stance]), plan.space.passable, walking, WALK, passed=passed.tolist()
    )


def _ways_to(plan: FloorPlan, region: Bool[Array, "x y"], stance: Float[Array, "3"]) -> Ways:
    lattice = Lattice(plan.space.passable, region, plan.person.walking, WALK, stance[2])
    if (arrival := lattice.nearest(stance[None])[0]) < 0:
        raise Blocked(HowFar.TO_THE_OBJECT, NO_ROOM, stance)
    return lattice.search(arrival, towards=True)


def by_way_of(ways: Ways, via: Sequence[Point], offset: Float[Array, "2"]) -> Ways:
    for point in via:
        ways = ways.through(point, offset)
    return ways


def walk_away(
    load: Load, stance: Float[Array, "3"], goal: Float[Array, "4"], may_block: bool, for_good: bool = True
) -> Stances:
    """A step back from the placed object, only if there is no room to turn. Raises `Blocked` if it is in the way.

    Unless it is left there `for_good`, it may shut the person in.
    """
    before = load.workspace.plan
    after = before.with_points(placed(load.shape.points, goal))
    line = stance - np.outer(np.linspace(0, STEP_BACK_M, 9), turn_xy(X, stance[2]))
    turned = line[:, None] + np.outer([-1, 0, 1], [0, 0, np.pi / 2])
    can_turn = after.person.walking.slack(after.space, turned, 0.01).min(axis=1) > 0
    last = line[
        np.argmax(can_turn & np.logical_and.accumulate(after.person.standing.slack(before.space, line, 0.01) > 0))
    ]
    reached, was_reached = after.reachable_from(last), before.reachable_from(last) & after.free
    cut_off = was_reached & ~reached
    if cut_off.sum() > reached.sum() and for_good:
        raise Blocked(HowFar.THERE, "the person would be shut in behind it", goal)
    if cut_off.sum() * PITCH_M**2 > CUT_OFF_M2 and not may_block:
        raise Blocked(HowFar.THERE, BLOCKS_A_PASSAGE, goal)
    return np.stack([stance, last])


def _given_start(ways: Ways, start: tuple[float, ...]) -> tuple[Array, int]:
    headings = np.array(start[2:]) if len(start) > 2 else ways.lattice.headings
    stances = np.column_stack([np.tile(start[:2], (len(headings), 1)), headings])
    states = ways.lattice.nearest(stances)
    best = ways.cost_of(states).argmin()
    if not np.isfinite(ways.cost_of(states)[best]):
        raise Blocked(HowFar.TO_THE_OBJECT, NO_WAY, stances[best])
    return stances[best], states[best]


def _open_start(
    plan: FloorPlan,
    ways: Ways,
    walked: Array,
    rng: np.random.Generator,
    outside: Room | None,
    shunned: Callable[[Stances], Float[Array, "points"]] | None,
) -> tuple[Array, int]:
    """A stance in the open, a short walk away, already facing the way to go."""
    states = ways.states[:: 1 + len(ways.states) // MOST_STARTS]
    stances = ways.lattice.stances(states)
    cells = plan.cells(stances)
    detour = ways.cost_of(states) - walked[cells] / WALK.forward
    luck = 0.3 * np.cos(stances[:, 2] - rng.uniform(0, 2 * np.pi))
    if plan.space.uneven is not None:
        luck += 10 * plan.space.uneven[plan.space.grid.cells(stances)]
    if outside:
        luck += 10 * (outside.depth_m(stances) + 0.3).clip(0, 0.5)
    if shunned:
        luck += shunned(stances)
    best = np.argmin(np.abs(walked[cells] - WALK_UP_M) + 4 * (0.55 - plan.room[cells]).clip(0) + 0.5 * detour + luck)
    return stances[best], states[best]
