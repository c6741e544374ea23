"""Walk, Pick, Transport, Place and Walk again: an object moved without letting go."""

from collections.abc import Callable, Iterable, Sequence

from numpy import ndarray as Array

from ...core.timeline import Segment
from ...scenes.goals import GoalRegion
from ..blocked import NO_HOLD, Blocked, HowFar
from ..primitives import Targets
from ..search.walks import walk_away
from . import place
from .pick import Pick
from .transport import Transport

PLACEMENTS_TRIED = 3


def to_any_region(
    picks: Iterable[Pick], regions: Sequence[GoalRegion], thorough: bool, most_searches: int = 14
) -> tuple[list[Segment], GoalRegion]:
    """With the first pick, and to the first region, that work. Raises `Blocked`."""
    blocked, regions = Blocked(HowFar.NOWHERE, NO_HOLD), list(regions)
    for one in picks:
        ways = Transport(one, thorough)
        for region in regions.copy():
            try:
                may_block = bool(region.point) or region.relation == "facing"
                return to_any_target(ways, place.targets_in(region, ways), region.contains, may_block), region
            except Blocked as reason:
                blocked = max(blocked, reason)
                if not ways.searched or reason.how_far == HowFar.TO_THE_OBJECT:  # no other region would help
                    break
                if reason.placeless and not (region.point and one.task.step.action == "move"):
                    regions.remove(region)  # whereas a carry may yet put it on the furniture at a point
        most_searches -= ways.searched
        if not (most_searches and regions):
            break
    raise blocked


def to_any_target(
    ways: Transport, targets: Targets, accepts: Callable[[Array], bool], may_block: bool
) -> list[Segment]:
    """Tested against the scene. Unless it `may_block`, the object shuts no passage. Raises `Blocked`."""
    chosen, load, blocked, tried = ways.pick, ways.pick.load, Blocked(HowFar.ON_THE_WAY, ""), 0
    for placement in place.placements(targets, ways):
        if tried == PLACEMENTS_TRIED:
            break
        if not accepts(placement.goal):
            continue
        try:
            leave = walk_away(load, placement.stance, placement.goal, may_block)
        except Blocked as reason:
            blocked = max(blocked, reason)
            continue
        tried += 1
        transit = ways.path_to(placement.goal, placement.stance, placement.state)
        try:
            return chosen.along(transit, leave, placement.goal)
        except Blocked as reason:
            blocked = max(reason, blocked)
    raise blocked if blocked.reason else ways.why_stuck(targets)
