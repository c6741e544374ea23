"""Place: the object is set down at a target, and the hands let go."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...geometry.transforms import X, Y, placed, upright
from ...scenes.goals import GoalRegion
from ...scenes.stability import overhang_m
from ..blocked import Blocked, HowFar
from ..primitives import TargetQuery, Targets, propose
from ..search.lattice import GIVE_M
from ..search.reach import reaches
from ..stooping import STOOPED_EFFORT, stoops
from .transport import LEAST_TRAVEL_M, Transport

PLACEMENTS_LOOKED_AT = 8
STANCES_APART_M = 0.3
STRETCH_COST = 25.0
"""Seconds of detour that it is worth to stand a metre nearer to where the object is set down."""
CRAMPED_COST, HAND_ROOM_M = 80.0, 0.04
"""And to give the hands a metre more room on their way back from it, up to this much."""
OVERHANG_M, MISPLACED_M = 0.005, 0.015
"""An object falls if its centre of mass is this far beyond its support. What is this near an edge does not count."""


@dataclass(frozen=True)
class SetDown:
    goal: Float[Array, "4"]
    stance: Float[Array, "3"]
    state: int
    """The stance's place in the transport's lattice."""


def targets_in(region: GoalRegion, transport: Transport) -> Targets:
    """The region's free poses that this hold could leave the object in. Raises `Blocked` if it has none."""
    task, load, grasp, focus = transport.pick.task, transport.pick.load, transport.pick.grasp, region.focus
    headings = transport.ways.lattice.headings
    yaws = headings - grasp.heading if region.yaw is None else np.array([region.yaw])
    query = TargetQuery(region, load.workspace.space, load.shape, yaws, task.rng.choice(focus))
    targets = propose(query, task.config.kept_clear)
    if not grasp.hold.lifts:
        targets = targets[np.abs(targets.poses[:, 2] - load.pose[2]) <= region.scene.step_over_m]
    if not len(targets.costs):
        also = (
            f" that is also {region.relation} {region.landmarks[0].name!r}" if region.point and region.relation else ""
        )
        reason = f"there is no free place for it there{also}"
        raise Blocked(HowFar.ON_THE_WAY, reason, focus.mean(axis=0), placeless=True)
    if region.turns:
        return targets
    return targets[np.linalg.norm(targets.poses[:, :3] - load.pose[:3], axis=1) > LEAST_TRAVEL_M]


def placements(targets: Targets, transport: Transport) -> Iterator[SetDown]:
    """A few that the transport can reach, well apart and best first. The object stands firmly at each."""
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


def _costed(targets: Targets, transport: Transport) -> Float[Array, "n 9"]:
    """A row for each way to set the object down: its cost, its lattice state, the goal and the stance."""
    load, grasp, ways, rows = transport.pick.load, transport.pick.grasp, transport.ways, [np.zeros((0, 9))]
    (lowest, highest), effort = grasp.hold.grip_heights, STOOPED_EFFORT if stoops(grasp) else 1.0
    for height in np.unique(targets.poses[:, 2]):
        if not lowest - 0.02 <= height + grasp.palms[:, 2].mean() <= highest + 0.02:
            continue
        level = targets[targets.poses[:, 2] == height]
        for reach in reaches(load, grasp, height):
            stances = reach.stances(level.poses)
            states = ways.lattice.nearest(stances)
            costs = level.costs + effort * ways.cost_of(states) + STRETCH_COST * reach.stretch_m
            if min(row[:, 0].min(initial=np.inf) for row in rows) + 5 < costs.min():
                break
            table = np.column_stack([costs, states, level.poses, stances])[np.isfinite(costs)]
            if not len(table):
                continue
            room = reach.body.slack(load.workspace.space, table[:, 6:])
            hand_room = reach.withdrawing_hands.slack(load.workspace.space, table[:, 6:])
            table[:, 0] += 20 * (0.1 - room).clip(0) + CRAMPED_COST * (HAND_ROOM_M - hand_room).clip(0)
            rows.append(table[room >= -GIVE_M])
    return np.concatenate(rows)
