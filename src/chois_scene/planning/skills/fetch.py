"""A small thing is carried to a region: picked with a way out, and set down with a way in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.steps import Name, Step
from ...core.timeline import Segment
from ...geometry.shape import thin
from ...geometry.transforms import X, Y, lengths, placed, upright
from ...scenes.goals import GoalRegion
from ...scenes.stability import overhang_m
from ..blocked import Blocked, HowFar, Prerequisite
from ..primitives import TargetQuery, Targets
from ..search.access import Access, offsets_for, roomy_first, sinks_in
from ..search.walks import walk_away
from ..search.workspace import Load
from ..spots import likely_height_m, nearest_tops, spots
from ..task import Task
from .pick_small import AROUND_M, CRAMPED_COST, ROOM_M, SmallPick, small_picks, stances_for
from .place import MISPLACED_M, OVERHANG_M
from .transport import Transport

PICKS_TRIED = 4, 10
"""In a quick search and a thorough one."""
PLACES_TRIED, STANCES_TRIED, ROUTES_TRIED = 30, 12, 3
MOST_TARGETS, MOST_ROWS = 12_000, 4_000
PLACES_APART_M, STANCES_APART_M = 0.07, 0.05
STEEP_BELOW_M = 1.3
"""A higher thing cannot be taken as it must be held to go into a deep container."""
WALK_SHARE = 0.5
"""A second's walk counts this much against a good place, since a small thing is no burden."""


def fetched(task: Task, load: Load, regions: Sequence[GoalRegion], thorough: bool) -> tuple[list[Segment], GoalRegion]:
    """With the first pick, and to the first region, that work. Raises `Blocked`."""
    blocked, regions = Blocked(HowFar.NOWHERE, ""), list(regions)
    goal_m = likely_height_m(regions[0], task.step.level)
    from_above = regions[0].container is not None and not regions[0].cupboard
    for pick in islice(small_picks(task, load, goal_m, 1 + thorough, from_above), PICKS_TRIED[thorough]):
        transport = Transport(pick, thorough)
        for region in regions.copy():
            try:
                return set_down(transport, region), region
            except Blocked as reason:
                blocked = max(blocked, reason)
                if reason.placeless:
                    regions.remove(region)
        if not regions:
            break
    if regions and from_above and load.instance.bounds[0, 2] > load.person.size * STEEP_BELOW_M:
        for top in nearest_tops(task.scene, load.instance.position)[:1]:
            raise Prerequisite(
                Step("carry", Name(load.instance.name), "on", (Name(top.name),)), "to take it from above"
            )
    raise blocked


def set_down(transport: Transport, region: GoalRegion) -> list[Segment]:
    pick, focus = transport.pick, region.focus
    task, load, grasp = pick.task, pick.load, pick.grasp
    assert grasp.clearing is not None
    headings = pick.stance[2] + np.arange(24) * np.pi / 12
    yaws = headings - grasp.heading if region.yaw is None else np.array([region.yaw])
    query = TargetQuery(region, load.workspace.space, load.shape, yaws, task.rng.choice(focus), small=True)
    reason = "there is no free place for it there"
    if region.container and not region.cupboard:
        reason = f"{region.container.name!r} is not open above, or too narrow"
    blocked, tried = Blocked(HowFar.ON_THE_WAY, reason, focus.mean(axis=0), placeless=True), 0
    for targets in spots(query, task.step.level, task.config.kept_clear):
        if not region.turns:
            targets = targets[lengths(targets.poses[:, :3] - load.pose[:3]) > PLACES_APART_M]
        if blocked.placeless:
            blocked = Blocked(HowFar.ON_THE_WAY, "there is no room to reach there and set it down", focus.mean(axis=0))
        for goal, stance, state, clearing in roomy_first(_placements(targets, transport, region)):
            try:
                leave = walk_away(load, stance, goal, True)
                both = SmallPick(task, load, replace(grasp, clearing=np.array([grasp.clearing[0], clearing])))
                vars(both)["approach"] = pick.approach
                return both.along(transport.path_to(goal, stance, state), leave, goal)
            except Blocked as why:
                blocked, tried = max(why, blocked), tried + 1
                if tried == ROUTES_TRIED or why.how_far == HowFar.TO_THE_OBJECT:
                    raise blocked from None
    raise blocked


def _placements(
    targets: Targets, transport: Transport, region: GoalRegion
) -> Iterator[tuple[bool, tuple[Array, Array, int, Array]]]:
    """Best first, and whether each is roomy: the thing's pose, the stance, its lattice state, and the clearing."""
    if not len(targets.costs):
        return
    load, grasp = transport.pick.load, transport.pick.grasp
    surface = load.workspace.obstacles.surface_near(thin(targets.poses[:, :2], 0.3), AROUND_M)
    access, stances_left = Access(load, grasp, surface), STANCES_TRIED
    table = _costed(targets, transport, access)
    for _ in range(PLACES_TRIED):
        if not (len(table) and stances_left):
            return
        _, state, *rest = table[0]
        goal, offset, stance = np.split(np.array(rest), [4, 6])
        here = (lengths(table[:, 2:4] - goal[:2]) < PLACES_APART_M) & (np.cos(table[:, 5] - goal[3]) > 0.9)
        goal[2] -= np.clip(drop := load.workspace.obstacles.gap_below(placed(load.shape.underside, goal)), -0.05, 0.05)
        rests = abs(drop) < 0.05 and _stands_firmly(load, goal) and not sinks_in(load, surface, goal)
        if rests and access.hand_fits(goal) and region.contains(goal):
            stances_left -= 1
            if (clearing := access.clearing(goal, offset)) is not None:
                yield access.is_roomy(goal, offset), (goal, stance, int(state), clearing)
            here = (lengths(table[:, 2:4] - goal[:2]) < 3 * PLACES_APART_M) & (np.cos(table[:, 5] - goal[3]) > 0.8)
            here &= table[:, 6] < offset[0] + STANCES_APART_M
        table = table[~here]


def _stands_firmly(load: Load, pose: Float[Array, "4"]) -> bool:
    obstacles = load.workspace.obstacles
    shifts = MISPLACED_M * np.array([X, -X, Y, -Y])
    return all(
        overhang_m(load.shape, upright(pose), lambda base, shift=shift: obstacles.supports(base + shift)) < OVERHANG_M  # type: ignore[misc]
        for shift in shifts
    )


def _costed(targets: Targets, transport: Transport, access: Access) -> Float[Array, "n 11"]:
    """Cheapest first, a row for each way to set it down: cost, lattice state, pose, its offset, and the stance."""
    load, grasp, ways, rows = transport.pick.load, transport.pick.grasp, transport.ways, [np.zeros((0, 11))]
    targets = targets[transport.pick.task.rng.permutation(len(targets.costs))[:MOST_TARGETS]]
    height_m = float(targets.poses[targets.costs.argmin(), 2])
    for cost, offset in offsets_for(grasp, height_m):
        stances = stances_for(grasp, targets.poses, offset)
        states = ways.lattice.nearest(stances)
        costs = targets.costs + WALK_SHARE * ways.cost_of(states) + cost
        kept = np.flatnonzero(np.isfinite(costs))
        kept = kept[np.argsort(costs[kept])[: MOST_ROWS // 4]]
        kept = kept[access.trunk_fits(stances[kept], np.append(offset, height_m))]
        offsets = np.tile(offset, (len(kept), 1))
        rows.append(np.column_stack([costs[kept], states[kept], targets.poses[kept], offsets, stances[kept]]))
    table = np.concatenate(rows)
    if len(table):
        room = load.person.standing.slack(load.workspace.space, table[:, 8:])
        table[:, 0] += CRAMPED_COST * (ROOM_M - room).clip(0)
        table = table[room >= 0]
    return table[np.argsort(table[:, 0])[:MOST_ROWS]]
