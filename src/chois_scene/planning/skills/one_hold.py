"""Walk, Pick, Transport, Place and Walk again: an object moved without letting go."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy import ndarray as Array

from ...core.timeline import Segment
from ...geometry.transforms import lengths
from ...scenes.goals import GoalRegion
from ..blocked import NO_HOLD, Blocked, HowFar
from ..primitives import Targets
from ..search.walks import BLOCKS_A_PASSAGE, walk_away
from . import place
from .pick import Pick
from .transport import Transport, why_stuck

PLACEMENTS_TRIED = 3
SAME_PLACE_M, FAR_FROM_GOAL_M = 0.3, 1.5


def to_any_region(
    picks: Iterable[Pick],
    regions: Sequence[GoalRegion],
    thorough: bool,
    most_searches: int = 6,
    within_m: float = np.inf,
) -> tuple[list[Segment], GoalRegion]:
    """With the first pick, and to the first region, that work. Raises `Blocked`."""
    blocked, regions = Blocked(HowFar.NOWHERE, NO_HOLD), list(regions)
    for one in picks:
        ways = Transport(one, thorough, within_m)
        for region in regions.copy():
            try:
                targets, may_block = place.targets_in(region, one), bool(region.point) or region.relation == "facing"
                return to_any_target(ways, targets, region.contains, may_block, blocked), region
            except Blocked as reason:
                blocked = max(blocked, reason)
                if reason.placeless and not (region.point and one.task.step.action == "move"):
                    regions.remove(region)  # whereas a carry may yet put it on the furniture at a point
                if reason.how_far < HowFar.ON_THE_WAY:  # no other region would help
                    break
        most_searches -= ways.searched
        if not (most_searches and regions):
            break
    raise blocked


def _is_on_every_way(touched: list[Array], goal: Array) -> bool:
    """Whether two ways have touched something at the same place, far from the goal."""
    again = len(touched) > 1 and lengths(touched[-1] - touched[-2]) < SAME_PLACE_M
    return bool(again and lengths(touched[-1] - goal[:2]) > FAR_FROM_GOAL_M)


def to_any_target(
    ways: Transport,
    targets: Targets,
    accepts: Callable[[Array], bool],
    may_block: bool,
    earlier: Blocked | None = None,
    for_good: bool = True,
) -> list[Segment]:
    """Tested against the scene. Unless it `may_block`, the object shuts no passage.

    Raises `Blocked`. If no target is in reach and an `earlier` failure got as far, no other reason is looked for.
    """
    chosen, load, failures, touched = ways.pick, ways.pick.load, list[Blocked](), list[Array]()
    _ = chosen.stance  # with none, no lattice need be made
    explained = earlier and earlier.how_far >= HowFar.ON_THE_WAY and not earlier.placeless
    if earlier and explained and not len(targets.costs):
        raise earlier
    shunned = list[Array]()  # `placements` heeds each goal that is added to these from its next placement on
    for placement in place.placements(targets, ways, shunned):
        if not accepts(placement.goal):
            continue
        try:
            place.check_lowering(chosen, placement)
            leave = walk_away(load, placement.stance, placement.goal, may_block, for_good)
        except Blocked as reason:
            failures.append(reason)
            shunned += [placement.goal] if reason.reason == BLOCKS_A_PASSAGE else []
            continue
        _ = chosen.approach  # without one, no other placement would help
        try:
            return chosen.along(ways.path_to(placement.goal, placement.stance, placement.state), leave, placement.goal)
        except Blocked as reason:
            if reason.how_far == HowFar.HOLD_OF_IT:  # wherever it is to go
                raise
            failures.insert(0, reason)
            touched.append(np.asarray(reason.where)[:2])
        if len(touched) == PLACEMENTS_TRIED or _is_on_every_way(touched, placement.goal):
            break
    if earlier and explained:
        failures.append(earlier)
    raise max(failures) if failures else why_stuck(load, ways.reached_positions, targets)
