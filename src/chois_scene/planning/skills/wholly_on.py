"""A plan that leaves an object over an edge is made into one that carries it higher, and so farther in."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import HIGH_CARRY
from ...core.timeline import Segment, Timeline
from ...geometry.transforms import placed
from ...scenes.goals import GoalRegion
from ...scenes.stability import base_of
from ..blocked import Blocked
from ..search.workspace import Load
from ..task import Task
from .one_hold import to_any_target
from .pick import picks
from .place import targets_in
from .transport import Transport

HANGING_SHARE = 0.05
"""A plan with no more of the base over the edge is left alone. Another must save as much."""
CLEARANCE_M, HIGHEST_PALMS_M = 0.12, 1.2
"""The object rides this far above the furniture, if the palms of someone of the usual height need go no higher."""
PICKS_TRIED = 3


def wholly_on(task: Task, load: Load, region: GoalRegion, thorough: bool, segments: list[Segment]) -> list[Segment]:
    """The `segments` themselves if the user chose the place, or if nothing better is found."""
    if region.relation != "on" or region.point:
        return segments
    end = load.after(Timeline.sequence(segments)).pose
    if (before := _hanging_share(load, end)) <= HANGING_SHARE:
        return segments

    def is_better(pose: Array) -> bool:
        return _hanging_share(load, pose) < before - HANGING_SHARE and region.contains(pose)

    palms_m = end[2] - load.shape.rest_height_m + CLEARANCE_M + (1 - HIGH_CARRY.grip_below_top) * load.shape.height_m
    height_m = min(max(palms_m / load.person.size, HIGH_CARRY.carry_height or 0.0), HIGHEST_PALMS_M)
    for pick in islice(picks(task, load, [replace(HIGH_CARRY, carry_height=height_m)], region, thorough), PICKS_TRIED):
        with suppress(Blocked):
            ways = Transport(pick, thorough)
            return to_any_target(ways, targets_in(region, pick), is_better, False)
    return segments


def _hanging_share(load: Load, pose: Float[Array, "4"]) -> float:
    return float(1 - load.workspace.obstacles.supports(placed(base_of(load.shape.points), pose)).mean())
