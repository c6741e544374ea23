"""Walk, Pick, Transport, Place and Walk again: an object moved without letting go."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.grasps import WALK, Grasp
from ...core.timeline import Segment
from ...scenes.goals import GoalRegion
from ..blocked import NO_HOLD, Blocked, HowFar
from ..primitives import Targets
from ..search.pacing import Stances, continuing, pace
from ..search.verification import collision_free
from ..search.walks import walk_away
from . import pick, place, transport, walk
from .pick import Pick
from .transport import Transport

PLACEMENTS_TRIED = 3


@dataclass(frozen=True)
class Route:
    """Three paths with no timing, each starting where the one before ends, and the object's two resting poses."""

    entity: str
    approach: Stances
    transit: Stances
    leave: Stances
    start: Float[Array, "4"]
    goal: Float[Array, "4"]

    def segments(self, grasp: Grasp, speeds: tuple[float, float] = (1.0, 1.0)) -> list[Segment]:
        """`speeds` scale the walks and the transport."""
        approach = pace(self.approach, WALK, speeds[0])
        transit = continuing(pace(self.transit, grasp.hold.gait, speeds[1]), approach[-1, 2])
        carried = transport.carried_at(transit, grasp, self.start[3])
        if not grasp.hold.lifts:
            carried[:, 2] = np.linspace(self.start[2], self.goal[2], len(carried))
        return [
            walk.segment(approach),
            pick.on_the_spot(self.entity, grasp, transit[0], self.start, carried[0]),
            transport.segment(self.entity, grasp, transit, carried),
            place.on_the_spot(self.entity, grasp, transit[-1], carried[-1], np.append(self.goal[:3], carried[-1, 3])),
            walk.segment(continuing(pace(self.leave, WALK, speeds[0]), transit[-1, 2])),
        ]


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
        approach, transit = chosen.approach, ways.path_to(placement.goal, placement.stance, placement.state)
        route = Route(load.instance.name, approach, transit, leave, load.pose, placement.goal)
        try:
            return collision_free(load, chosen.grasp, route.segments, chosen.task.speed)
        except Blocked as reason:
            blocked = max(reason, blocked)
    raise blocked if blocked.reason else ways.why_stuck(targets)
