"""The timing of what two people do together. Each has an ordinary hold, and the two holds share their events."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.constraints import WAYPOINT_FRAMES
from ...core.events import Events
from ...core.grasps import WALK, Gait, Grasp
from ...core.sharing import shares_of
from ...core.timeline import Segment
from ...geometry.transforms import Z, from_stance, turn_xy, wrap
from ..end_grasps import Pair
from ..finishing import rounded_grasp, rounded_rows
from ..search.pacing import Stances, frames_for, timed
from ..tempo import Tempo
from .hold import through_events

PAIR_SPEEDS_M_S = 0.62, 0.45
"""Along the load, where one of the two walks backwards, and across it."""
READY_FRAMES = 9
"""Two people take this much longer than one to be sure of their grip, since they must lift at once."""
SETTLED_FRAMES = WAYPOINT_FRAMES + 6
"""A step goes on this long after its hands have done, since the next one makes its last second again."""


@dataclass(frozen=True)
class Formation:
    """Two people and their load as one rigid body. Its stance is the load's place, and the first person's heading."""

    grasps: Pair

    @property
    def offsets(self) -> Float[Array, "2 3"]:
        """Each person's stance in its frame."""
        turns = wrap(np.array([one.heading - self.grasps[0].heading for one in self.grasps]))
        return np.array([[*-turn_xy(one.stand_off, turn), turn] for one, turn in zip(self.grasps, turns)])

    def gait(self, backs_up: bool = False) -> Gait:
        """It turns no faster than the people at its ends can step sideways."""
        along, across = PAIR_SPEEDS_M_S
        arm_m = np.linalg.norm(self.offsets[:, :2], axis=1).max()
        return Gait(along, along, across, float(np.degrees(across / arm_m)), backs_up)

    def holding(self, poses: Float[Array, "*n 4"]) -> Float[Array, "*n 3"]:
        """Its stances, for those of the load."""
        return poses[..., [0, 1, 3]] + self.grasps[0].heading * Z

    def people(self, stances: Stances) -> Float[Array, "2 points 3"]:
        return np.array(
            [np.column_stack([from_stance(stances, one[:2]), stances[:, 2] + one[2]]) for one in self.offsets]
        )


@dataclass(frozen=True)
class SharedRoute:
    """As a `Route`, for two. Both stand through the lift and the lowering."""

    entity: str
    mass_kg: float
    tempo: Tempo
    formation: Formation
    approaches: tuple[Stances, Stances]
    """Frame by frame, and equally long."""
    transit: Stances
    """Of the formation."""
    leaves: tuple[Stances, Stances]
    start: Float[Array, "4"]
    goal: Float[Array, "4"]

    def segments(self, speed: float) -> list[list[Segment]]:
        """For each of the two."""
        events, parts = self._events(speed), []
        carrying = self.formation.people(timed(self.transit, self.formation.gait(), events.halt - events.set_off))
        for grasp, approach, way, leave in zip(self.formation.grasps, self.approaches, carrying, self.leaves):
            walks = {0: approach, events.set_off: way, events.leave: timed(leave, WALK, events.end - events.leave)}
            parts.append(
                one_hold(self.entity, grasp, one_after_another(walks, events.end), self.start, self.goal, events)
            )
        return parts

    def _events(self, speed: float) -> Events:
        grasp, share_kg = self.formation.grasps[0], self.mass_kg * shares_of(self.formation.grasps).max()
        up, down = (
            self.tempo.transfer(grasp, share_kg, rest[2], (grasp.transit[2] - rest[2]) * Z, end)
            for end, rest in enumerate((self.start, self.goal))
        )
        arrive = max(len(self.approaches[0]) - 1, up.reach)
        touch = arrive + up.standing + READY_FRAMES // 2
        lift_off = touch + up.grip + READY_FRAMES
        set_off = max(lift_off + up.lift, next_waypoint(arrive))
        pace = speed * self.tempo.loaded_pace(grasp, share_kg)
        halt = set_off + max(frames_for(self.transit, self.formation.gait(), pace), 1)
        set_down = halt + down.lift
        release = set_down + down.grip + READY_FRAMES // 2
        leave = max(release + down.reach // 2, next_waypoint(halt))
        away = max(frames_for(one, WALK, speed) for one in self.leaves)
        end = next_waypoint(max(release + max(down.reach, SETTLED_FRAMES), leave + away + 1))
        taking = touch - up.reach, arrive, touch, lift_off, set_off, lift_off + up.lift
        return Events(*taking, halt, halt, set_down, release, leave, release + down.reach, end)


def one_after_another(walks: dict[int, Stances], last: int) -> Stances:
    """The stance in each frame up to `last`, from walks by their first frames. The person stands between them."""
    stances = np.tile(walks[min(walks)][0], (last + 1, 1))
    for first, walk in walks.items():
        stances[first:] = walk[-1]
        stances[first : first + len(walk)] = walk
    return np.column_stack([stances[:, :2], np.unwrap(stances[:, 2])])


def one_hold(
    entity: str,
    grasp: Grasp,
    stances: Stances,
    start: Float[Array, "4"],
    goal: Float[Array, "4"] | None,
    events: Events,
) -> list[Segment]:
    """From the person's stance in every frame. With no `goal`, they keep hold."""
    turns = stances[:, 2] - stances[events.touch, 2]
    poses = np.column_stack([from_stance(stances, grasp.transit), start[3] + turns])
    if goal is not None:
        poses[-1] = np.append(goal[:3], poses[events.release, 3])
    poses[0] = start
    waypoints = rounded_rows(stances[::WAYPOINT_FRAMES]), rounded_rows(poses[::WAYPOINT_FRAMES])
    return through_events(entity, rounded_grasp(grasp), *waypoints, events)


def next_waypoint(frame: int) -> int:
    return -(-frame // WAYPOINT_FRAMES) * WAYPOINT_FRAMES
