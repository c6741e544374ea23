"""From paths, which have no timing, to one waypoint every 30 frames."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.skeleton import FPS
from ..core.holds import WALK, Gait, Grasp, Hold
from ..core.schedule import WAYPOINT_FRAMES, Phase, Waypoints
from ..geometry.transforms import from_stance, turn_xy, wrap

Stances = Float[Array, "points 3"]
"""Stances (x, y, heading) close together, with headings unwrapped."""

RAMP_S = 0.8
"""The time from standing to cruising."""
CLEAR_OF_SUPPORT_M = 0.08
"""An object goes at least this far up before it goes sideways."""
QUICK_LIFT_M = 0.2
"""A lift or a lowering shorter than this takes one interval; any other takes two."""
LEAST_SLIDE_M = 0.01
SHORTEST_WALK_INTERVALS = 4


@dataclass(frozen=True)
class Route:
    """The three paths of a step, each starting where the one before ends, and the object's two resting places."""

    approach: Stances
    transit: Stances
    leave: Stances
    start: Float[Array, "4"]
    goal: Float[Array, "4"]


def timeline(path: Stances, gait: Gait) -> Float[Array, "points"]:
    """Seconds to each point at cruising speed."""
    moves = np.diff(path, axis=0)
    local = turn_xy(moves, -(path[:-1, 2] + moves[:, 2] / 2))
    return np.concatenate([[0.0], np.cumsum(gait.seconds(*local.T))])


def at_times(path: Stances, times: Array, wanted: Array) -> Stances:
    return np.stack([np.interp(wanted, times, column) for column in path.T], axis=1)


def pace(path: Stances, gait: Gait, speed: float = 1.0) -> Stances:
    """Stances 30 frames apart along the whole path, from rest to rest and never above `speed` times the gait's."""
    times = timeline(path, gait) / speed
    intervals = int(np.ceil((times[-1] + RAMP_S) * FPS / WAYPOINT_FRAMES - 0.05))
    seconds = (np.arange(intervals * WAYPOINT_FRAMES) + 0.5) / FPS
    rate = (np.minimum(seconds, seconds[::-1]) / RAMP_S).clip(0, 1)
    progress = np.concatenate([[0.0], np.cumsum(rate)])[::WAYPOINT_FRAMES] / rate.sum()
    return at_times(path, times, progress * times[-1])


def held_at(stances: Stances, grasp: Grasp) -> Float[Array, "points 4"]:
    """The object's position and yaw in transit."""
    return np.column_stack([from_stance(stances, grasp.transit), stances[:, 2] - grasp.heading])


def make_waypoints(route: Route, hold: Hold, grasp: Grasp, speeds: tuple[float, float] = (1.0, 1.0)) -> Waypoints:
    """The step's waypoints. `speeds` scale the walks and the transit."""
    approach = pace(route.approach, WALK, speeds[0])
    transit = _continuing(pace(route.transit, hold.gait, speeds[1]), approach[-1, 2])
    leave = _continuing(pace(route.leave, WALK, speeds[0]), transit[-1, 2])
    carried = held_at(transit, grasp)
    carried[:, 3] += route.start[3] - carried[0, 3]
    goal = np.append(route.goal[:3], carried[-1, 3])

    rows = [(stance, route.start, Phase.APPROACH) for stance in approach[:-1]]
    rows.append((transit[0], route.start, Phase.REACH))
    if not hold.lifts:
        carried[:, 2] = np.linspace(route.start[2], goal[2], len(carried))
    rows += [(transit[0], pose, Phase.LIFT) for pose in _on_the_spot(hold, route.start, carried[0])[:-1]]
    rows += [(stance, pose, Phase.MOVE) for stance, pose in zip(transit[:-1], carried)]
    rows += [(transit[-1], pose, Phase.LOWER) for pose in _on_the_spot(hold, goal, carried[-1])[:0:-1]]
    rows.append((transit[-1], goal, Phase.RELEASE))
    rows += [(stance, goal, Phase.LEAVE) for stance in leave]
    return Waypoints(*(np.array(column) for column in zip(*rows)))


def _continuing(path: Stances, heading: float) -> Stances:
    """The path with whole turns added, so that its heading goes on from `heading`."""
    return path + np.array([0, 0, heading + wrap(path[0, 2] - heading) - path[0, 2]])


def _on_the_spot(hold: Hold, rest: Array, carried: Array) -> list[Array]:
    """The object's waypoints from resting to being on the way, while the person stands.

    A lift goes mostly up at first, to clear support and knees. A slide is made only from or to arm's length.
    """
    move = carried - rest
    if not hold.lifts:
        return [rest, carried] if np.linalg.norm(move[:2]) > LEAST_SLIDE_M else [rest]
    if np.linalg.norm(move[:3]) < QUICK_LIFT_M and np.linalg.norm(move[:2]) < move[2]:
        return [rest, carried]
    return [rest, rest + np.array([*(0.2 * move[:2]), max(0.62 * move[2], CLEAR_OF_SUPPORT_M), 0.0]), carried]


def walk_waypoints(path: Stances, speed: float = 1.0) -> Waypoints:
    """For a walk with no object. It ends standing, and lasts no less than one of the model's windows."""
    person = pace(path, WALK, speed)
    person = np.pad(person, ((0, max(1, SHORTEST_WALK_INTERVALS + 1 - len(person))), (0, 0)), mode="edge")
    return Waypoints(person, np.zeros((len(person), 4)), np.full(len(person), Phase.APPROACH))


def orbit(stance: Float[Array, "3"], centre: Float[Array, "2"], angle: float) -> Stances:
    """The way round `centre` of someone who turns an object where it stands."""
    angles = np.linspace(0, angle, 2 + int(abs(angle) / 0.05))
    return np.column_stack([centre + turn_xy(stance[:2] - centre, angles), stance[2] + angles])
