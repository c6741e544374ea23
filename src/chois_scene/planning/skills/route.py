"""A route: the paths of one hold, which have no timing until a tempo gives them waypoints and events."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.constraints import WAYPOINT_FRAMES
from ...core.events import Events
from ...core.grasps import WALK, Gait, Grasp
from ...core.timeline import Segment
from ...geometry.terrain import FLAT, Terrain
from ...geometry.transforms import from_stance, to_stance
from ..finishing import rounded_grasp, rounded_rows
from ..search.pacing import Pacing, Stances, continuing, frames_for, timed
from ..tempo import Tempo, Transfer
from .hold import through_events
from .walk import SHORTEST_WAYPOINTS


@dataclass(frozen=True)
class Route:
    """Each path starts where the one before ends."""

    entity: str
    mass_kg: float
    tempo: Tempo
    approach: Stances
    transit: Stances
    leave: Stances
    start: Float[Array, "4"]
    goal: Float[Array, "4"] | None
    """The object's two resting poses. With no goal, the person keeps hold."""
    in_hand: bool = False
    """Whether it is held from the first frame, at `start`."""
    terrain: Terrain = FLAT

    def segments(self, grasp: Grasp, pacing: Pacing) -> list[Segment]:
        events = self._events(grasp, pacing)
        stances = timed(self.approach, self._on_terrain(WALK), events.arrive)
        for path, gait, first, last in (
            (self.transit, self._on_terrain(grasp.hold.gait), events.set_off, events.halt),
            (self.leave, WALK, events.leave, events.end),
        ):
            standing = np.tile(stances[-1], (first - len(stances) + 1, 1))
            stances = np.vstack([stances, standing, timed(continuing(path, stances[-1, 2]), gait, last - first)[1:]])
        poses = np.column_stack([from_stance(stances, grasp.transit), stances[:, 2] - stances[events.touch, 2]])
        poses[:, 3] += self.start[3]
        if self.goal is not None:
            if not grasp.hold.lifts:
                heights = self.start[2], self.goal[2]
                poses[:, 2] = np.interp(np.arange(len(poses)), (events.in_transit, events.lower), heights)
            poses[-1] = np.append(self.goal[:3], poses[events.release, 3])
        poses[0] = self.start
        waypoints = rounded_rows(stances[::WAYPOINT_FRAMES]), rounded_rows(poses[::WAYPOINT_FRAMES])
        return through_events(self.entity, rounded_grasp(grasp), *waypoints, events)

    def _events(self, grasp: Grasp, pacing: Pacing) -> Events:
        """A waypoint falls in each stop: the walk up takes a little longer for it, or the person stays a moment."""
        up, empty = self._transfer(grasp, pacing, 0), pacing.empty * self.tempo.pace
        stop = up.standing + up.grip + up.wait
        arrive = max(frames_for(self.approach, self._on_terrain(WALK), empty), up.reach - up.standing + 1)
        arrive = max(arrive, _next_waypoint(arrive) - stop)
        touch = arrive + up.standing
        in_transit = touch + up.grip + up.lift
        taking = touch - up.reach, arrive, touch, touch + up.grip, arrive + stop, in_transit
        if self.in_hand:
            taking, arrive, stop, in_transit = (0, 0, 0, 0, 0, 0), 0, 0, 0
        way = frames_for(
            self.transit, self._on_terrain(grasp.hold.gait), pacing.loaded * self.tempo.loaded_pace(grasp, self.mass_kg)
        )
        if self.goal is None:
            return Events(*taking, *[_next_waypoint(max(in_transit + WAYPOINT_FRAMES // 2, arrive + stop + way))] * 7)

        down = self._transfer(grasp, pacing, 1)
        set_down = max(arrive + stop + way + down.wait, in_transit + down.lift + 2)
        halt, release = set_down - down.wait, set_down + down.grip
        leave = max(release + down.standing, _next_waypoint(halt))
        end = max(release + down.reach, leave + frames_for(self.leave, WALK, empty))
        end = max(_next_waypoint(end), (SHORTEST_WAYPOINTS - 1) * WAYPOINT_FRAMES)
        return Events(*taking, set_down - down.lift, halt, set_down, release, leave, release + down.reach, end)

    def _on_terrain(self, gait: Gait) -> Gait:
        return replace(gait, terrain=self.terrain)

    def _transfer(self, grasp: Grasp, pacing: Pacing, end: int) -> Transfer:
        rest = self.goal if end and self.goal is not None else self.start
        move = (grasp.transit - to_stance(self.transit[-end], rest[:3])) * [1, 1, grasp.hold.lifts]
        transfer = self.tempo.transfer(grasp, self.mass_kg, rest[2], move, end)
        return transfer if pacing.overlaps[end] else replace(transfer, wait=transfer.lift)


def _next_waypoint(frame: int) -> int:
    return -(-frame // WAYPOINT_FRAMES) * WAYPOINT_FRAMES
