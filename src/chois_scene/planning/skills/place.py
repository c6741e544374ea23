"""Place: the object is set down at a target, and the hands let go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import Grasp
from ...geometry.transforms import X, Y, from_stance, lengths, placed, to_stance, upright
from ...scenes.goals import GoalRegion
from ...scenes.stability import overhang_m
from ..blocked import Blocked, HowFar
from ..primitives import TargetQuery, Targets, propose
from ..search.lattice import GIVE_M
from ..search.reach import LIFT_SHARES, Reach, reaches
from ..search.verification import LEAVING_REST_M
from ..search.workspace import Load
from ..stooping import STOOPED_EFFORT, stoops
from .hold import CLEAR_OF_SUPPORT_M
from .pick import Pick
from .transport import LEAST_TRAVEL_M, Transport

PLACEMENTS_LOOKED_AT = 12
STANCES_APART_M, SHUNNED_M = 0.3, 0.12
STRETCH_COST = 25.0
"""Seconds of detour that it is worth to stand a metre nearer to where the object is set down."""
CRAMPED_COST, HAND_ROOM_M = 80.0, 0.04
"""And to give the hands a metre more room on their way back from it, up to this much."""
BODY_ROOM_M = 0.1
OVERHANG_M, MISPLACED_M = 0.005, 0.015
"""An object falls if its centre of mass is this far beyond its support. What is this near an edge does not count."""


@dataclass(frozen=True)
class SetDown:
    goal: Float[Array, "4"]
    stance: Float[Array, "3"]
    state: int
    """The stance's place in the transport's lattice."""


def targets_in(region: GoalRegion, pick: Pick) -> Targets:
    """The region's free poses that this hold could leave the object in. Raises `Blocked` if it has none."""
    task, load, focus, known = pick.task, pick.load, region.focus, pick.load.workspace.targets
    if (key := (region, load.yaws_key)) not in known:
        yaws = load.yaws if region.yaw is None else np.array([region.yaw])
        query = TargetQuery(region, load.workspace.space, load.shape, yaws, task.rng.choice(focus))
        found = propose(query, task.config.kept_clear)
        known[key] = Targets(found.poses, found.costs + task.in_the_way_s(found.poses))
    targets = known[key]
    if not pick.grasp.hold.lifts:
        targets = targets[np.abs(targets.poses[:, 2] - load.pose[2]) <= region.scene.step_over_m]
    if not len(targets.costs):
        also = (
            f" that is also {region.relation} {region.landmarks[0].name!r}" if region.point and region.relation else ""
        )
        reason = f"there is no free place for it there{also}"
        raise Blocked(HowFar.ON_THE_WAY, reason, focus.mean(axis=0), placeless=True)
    if region.relation == "under" and pick.grasp.hold.lifts:  # it cannot be lowered through what it goes under
        reach = Reach(load, pick.grasp, load.shape.rest_height_m, 0.0)
        targets = targets[reach.object_on_its_way.fits(load.workspace.space, reach.stances(targets.poses), GIVE_M)]
    if region.turns:
        return targets
    return targets[np.linalg.norm(targets.poses[:, :3] - load.pose[:3], axis=1) > LEAST_TRAVEL_M]


def placements(targets: Targets, transport: Transport, shunned: Sequence[Array]) -> Iterator[SetDown]:
    """A few that the transport can reach, well apart and best first. The object stands firmly at each.

    None is near a goal that the caller has meanwhile added to those `shunned`.
    """
    load, table = transport.pick.load, _costed(targets, transport)
    obstacles = load.workspace.obstacles

    def supports_firmly(base: Array) -> Array:
        return np.all([obstacles.supports(base + shift) for shift in MISPLACED_M * np.array([X, -X, Y, -Y])], axis=0)

    for _ in range(PLACEMENTS_LOOKED_AT):
        if not len(table):
            return
        best = table[table[:, 0].argmin()]
        goal = best[2:6].copy()
        drop = obstacles.gap_below(placed(load.shape.underside, goal))
        goal[2] -= np.clip(drop, -0.05, 0.05)
        if abs(drop) < 0.05 and overhang_m(load.shape, upright(goal), supports_firmly) < OVERHANG_M:
            yield SetDown(goal, best[6:], int(best[1]))
        table = table[np.linalg.norm(table[:, 6:8] - best[6:8], axis=1) > STANCES_APART_M]
        for goal in shunned:
            table = table[lengths(table[:, 2:4] - goal[:2]) > SHUNNED_M]


def check_lowering(pick: Pick, placement: SetDown) -> None:
    """Raises `Blocked` if a lifted object would go through something on its way down, before any path is made."""
    load, grasp = pick.load, pick.grasp
    if not grasp.hold.lifts:
        return
    rest = to_stance(placement.stance, placement.goal[:3])
    move = grasp.transit - rest
    half_way = np.maximum(LIFT_SHARES * move, [-np.inf, -np.inf, CLEAR_OF_SUPPORT_M])
    origins = rest + np.array([move, half_way, half_way * min(LEAVING_REST_M / lengths(half_way), 1)])
    tracks = from_stance(placement.stance, origins[:, None] + grasp.as_faced(load.shape.probes))
    if load.workspace.obstacles.crossed(tracks).any():
        raise Blocked(HowFar.THERE, "it would touch something as it is set down", placement.goal)


def lets_go_at(grasp: Grasp, height_m: float) -> bool:
    """Whether the palms are within reach, with the object's origin at that height."""
    lowest, highest = grasp.hold.grip_heights
    return bool(lowest - 0.02 <= height_m + grasp.palms[:, 2].mean() <= highest + 0.02)


def reaches_to(targets: Targets, load: Load, grasp: Grasp) -> Iterator[tuple[Targets, list[Reach]]]:
    """The targets on each level at which the grasp can let go, with the ways to reach to that level."""
    for height in np.unique(targets.poses[:, 2]):
        if lets_go_at(grasp, height):
            yield targets[targets.poses[:, 2] == height], reaches(load, grasp, height)


def _costed(targets: Targets, transport: Transport) -> Float[Array, "n 9"]:
    """A row for each way to set the object down: its cost, its lattice state, the goal and the stance.

    Ways are searched for only once a stance with room is known to be joined to the start.
    """
    load, grasp, lattice, part = transport.pick.load, transport.pick.grasp, transport.lattice, transport.part
    effort, space, rows = STOOPED_EFFORT if stoops(grasp) else 1.0, load.workspace.space, [np.zeros((0, 9))]
    for level, own in reaches_to(targets, load, grasp):
        for reach in own:
            stances = reach.stances(level.poses)
            states, costs = lattice.nearest(stances), level.costs + STRETCH_COST * reach.stretch_m
            kept, least = (
                np.flatnonzero(lattice.part_of(states) == part),
                min(one[:, 0].min(initial=np.inf) for one in rows),
            )
            if np.isfinite(least) and least + 5 < (costs + effort * transport.ways.cost_of(states)).min():
                break
            room = reach.body.slack(space, stances[kept], BODY_ROOM_M) if len(kept) else np.zeros(0)
            kept, room = kept[room >= -GIVE_M], room[room >= -GIVE_M]
            if len(kept):
                hand_room = reach.withdrawing_hands.slack(space, stances[kept])
                costs = costs[kept] + effort * transport.ways.cost_of(states[kept])
                costs += 20 * (BODY_ROOM_M - room).clip(0) + CRAMPED_COST * (HAND_ROOM_M - hand_room).clip(0)
                rows.append(np.column_stack([costs, states[kept], level.poses[kept], stances[kept]])[costs < np.inf])
    return np.concatenate(rows)
