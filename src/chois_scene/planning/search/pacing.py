"""From paths, which have no timing, to one waypoint every 30 frames."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...body.skeleton import FPS
from ...core.constraints import WAYPOINT_FRAMES
from ...core.grasps import Gait
from ...geometry.transforms import turn_xy, wrap

Stances = Float[Array, "points 3"]
"""Stances (x, y, heading) close together, with headings unwrapped."""

RAMP_S = 0.8
"""The time from standing to cruising."""


def seconds_along(path: Stances, gait: Gait) -> Float[Array, "points"]:
    """Seconds to each point at cruising speed."""
    moves = np.diff(path, axis=0)
    local = turn_xy(moves, -(path[:-1, 2] + moves[:, 2] / 2))
    return np.concatenate([[0.0], np.cumsum(gait.seconds(*local.T))])


def at_times(path: Stances, times: Array, wanted: Array) -> Stances:
    return np.stack([np.interp(wanted, times, column) for column in path.T], axis=1)


def pace(path: Stances, gait: Gait, speed: float = 1.0) -> Stances:
    """Stances 30 frames apart along the whole path, from rest to rest and never above `speed` times the gait's."""
    times = seconds_along(path, gait) / speed
    intervals = int(np.ceil((times[-1] + RAMP_S) * FPS / WAYPOINT_FRAMES - 0.05))
    seconds = (np.arange(intervals * WAYPOINT_FRAMES) + 0.5) / FPS
    rate = (np.minimum(seconds, seconds[::-1]) / RAMP_S).clip(0, 1)
    progress = np.concatenate([[0.0], np.cumsum(rate)])[::WAYPOINT_FRAMES] / rate.sum()
    return at_times(path, times, progress * times[-1])


def continuing(path: Stances, heading: float) -> Stances:
    """The path with whole turns added, so that its heading goes on from `heading`."""
    return path + np.array([0, 0, heading + wrap(path[0, 2] - heading) - path[0, 2]])


def orbit(stance: Float[Array, "3"], centre: Float[Array, "2"], angle: float) -> Stances:
    """The way round `centre` of someone who turns an object where it stands."""
    angles = np.linspace(0, angle, 2 + int(abs(angle) / 0.05))
    return np.column_stack([centre + turn_xy(stance[:2] - centre, angles), stance[2] + angles])
