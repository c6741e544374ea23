"""From paths, which have no timing, to one waypoint every 30 frames."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...body.skeleton import FPS
from ...core.constraints import WAYPOINT_FRAMES
from ...core.grasps import Gait
from ...geometry.transforms import turn_xy, wrap
from .uneven import least_seconds

Stances = Float[Array, "points 3"]
"""Stances (x, y, heading) close together, with headings unwrapped."""

RAMP_S = 0.5
"""The time from standing to cruising."""


@dataclass(frozen=True)
class Pacing:
    """What may be given up so that a hold touches nothing."""

    empty: float = 1.0
    loaded: float = 1.0
    """Shares of the usual speed, without the load and with it."""
    overlaps: tuple[bool, bool] = (True, True)
    """Whether the person walks while lifting, and while lowering."""


def seconds_along(path: Stances, gait: Gait) -> Float[Array, "points"]:
    """Seconds to each point at cruising speed."""
    moves = np.diff(path, axis=0)
    local = turn_xy(moves, -(path[:-1, 2] + moves[:, 2] / 2))
    return np.concatenate([[0.0], np.cumsum(np.maximum(gait.seconds(*local.T), least_seconds(path, gait.terrain)))])


def at_times(path: Stances, times: Array, wanted: Array) -> Stances:
    return np.stack([np.interp(wanted, times, column) for column in path.T], axis=1)


def frames_for(path: Stances, gait: Gait, speed: float) -> int:
    """From rest to rest, and never above `speed` times the gait's. A short way is over before that is reached."""
    cruising_s = seconds_along(path, gait)[-1] / speed
    return int(np.ceil(FPS * (cruising_s + RAMP_S if cruising_s > RAMP_S else 2 * np.sqrt(cruising_s * RAMP_S))))


def timed(path: Stances, gait: Gait, frames: int) -> Stances:
    """The stance in each of `frames` + 1 frames, from rest to rest along the whole path."""
    times, seconds = seconds_along(path, gait), (np.arange(frames) + 0.5) / FPS
    progress = np.concatenate([[0.0], np.cumsum((np.minimum(seconds, seconds[::-1]) / RAMP_S).clip(0, 1))])
    return at_times(path, times, progress / max(progress[-1], 1e-9) * times[-1])


def pace(path: Stances, gait: Gait, speed: float = 1.0) -> Stances:
    """Stances 30 frames apart along the whole path."""
    intervals = max(int(np.ceil(frames_for(path, gait, speed) / WAYPOINT_FRAMES - 0.05)), 1)
    return timed(path, gait, intervals * WAYPOINT_FRAMES)[::WAYPOINT_FRAMES]


def continuing(path: Stances, heading: float) -> Stances:
    """The path with whole turns added, so that its heading goes on from `heading`."""
    return path + np.array([0, 0, heading + wrap(path[0, 2] - heading) - path[0, 2]])


def orbit(stance: Float[Array, "3"], centre: Float[Array, "2"], angle: float) -> Stances:
    """The way round `centre` of someone who turns an object where it stands."""
    angles = np.linspace(0, angle, 2 + int(abs(angle) / 0.05))
    return np.column_stack([centre + turn_xy(stance[:2] - centre, angles), stance[2] + angles])
