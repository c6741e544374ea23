"""What is pushed or pulled is lifted over a sill: it is slid up to it, carried across, and slid on.

What is too low to slide upright is carried from the start.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import label

from ...core.timeline import Segment, Timeline
from ...scenes.goals import GoalRegion
from ...scenes.movable import why_not_lifted
from ..blocked import Blocked, HowFar
from ..search.person import LEGS
from ..search.workspace import Load
from ..stooping import stoops
from ..task import Task
from .one_hold import to_any_region
from .pick import CARRIES, holds_for, picks
from .sliding_out import into_the_open

CARRIES_TRIED, SECOND_HOLDS_TRIED, FAR_FROM_SILL_M = 2, 6, 2.0
BESIDE_GOAL_M = 0.6


def meets_a_sill(load: Load, region: GoalRegion) -> bool:
    """Whether every way to the region is over something."""
    return load.workspace.space.crossings is not None and not _beyond(load, region, load.pose[None])[0]


def lifted_over(
    task: Task, load: Load, regions: Sequence[GoalRegion], thorough: bool
) -> tuple[list[Segment], GoalRegion]:
    """Raises `Blocked`."""
    region, slides, direct = regions[0], holds_for(task.step.action, regions[0]), replace(task, via=())
    space = load.workspace.space
    sills = space.grid.centres(np.argwhere(np.asarray(space.crossings)))
    nearest = sills[np.linalg.norm(sills - load.pose[:2], axis=1).argmin()]
    if why := why_not_lifted(task.scene, load.instance):
        raise Blocked(HowFar.THERE, f"it would have to be lifted over what lies in the way, and {why}", nearest)
    starts = [list[Segment]()]
    if np.linalg.norm(nearest - load.pose[:2]) > FAR_FROM_SILL_M:
        upright = (one for one in islice(picks(direct, load, slides, region, False), 2) if not stoops(one.grasp))
        starts[:0] = islice(into_the_open(upright, load, region, 4.0, False), 1)
    blocked = Blocked(HowFar.ON_THE_WAY, "it cannot be carried over what lies in the way", nearest)
    for slid in starts:
        now, there = _after(direct, load, slid)
        carries = islice(picks(now, there, CARRIES, region, False), SECOND_HOLDS_TRIED)
        across = into_the_open(carries, there, region, 0.0, thorough, lambda poses: _beyond(load, region, poses))
        for carried in islice(across, CARRIES_TRIED):
            onward, beyond = _after(direct, load, [*slid, *carried])
            with suppress(Blocked):
                last, reached = to_any_region(
                    picks(onward, beyond, slides, region, thorough), regions, thorough, SECOND_HOLDS_TRIED
                )
                return [*slid, *carried, *last], reached
    raise blocked


def _after(task: Task, load: Load, segments: list[Segment]) -> tuple[Task, Load]:
    if not segments:
        return task, load
    done = Timeline.sequence(segments)
    return replace(task, state=task.state.after(done)), load.after(done)


def _beyond(load: Load, region: GoalRegion, poses: Float[Array, "n 4"]) -> Bool[Array, "n"]:
    """Which poses are on the same floor as the region, with no sill between."""
    plan = load.workspace.plan
    parts = label(plan.space.clearance(LEGS)[::2, ::2] > plan.person.radius_m / 2)[0]
    beside = parts[plan.around(region.focus, BESIDE_GOAL_M, joined=False) & load.workspace.corridor]
    own = parts[plan.cells(poses)]
    return (own == 0) | (own == np.bincount(beside[beside > 0], minlength=1).argmax())
