"""Where to stand, or to set a thing down, in a room."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..geometry.shape import thin
from ..geometry.transforms import X, turn_xy
from .rooms import Room

FROM_DOORWAY_M = 3.5
"""Only so much of a large room is searched."""
WELL_INSIDE_M = 0.9
"""A place is best with this much floor between it and every doorway."""
LOOKS_AHEAD_M = 2.0


def entered_part(room: Room) -> Float[Array, "n 2"]:
    """Points of the floor that are near a doorway, and so far inside that whoever stands beside one is in the room."""
    points = thin(room.points[:, :2], 0.15)
    gaps, depths = from_doorways(room, points), room.depth_m(points)
    wanted = (gaps >= min(WELL_INSIDE_M, gaps.max() / 2)) & (depths >= min(0.25, depths.max()))
    if len(room.doorways):
        wanted &= gaps <= FROM_DOORWAY_M
    return points[wanted] if wanted.any() else points


def place_costs(room: Room, positions: Float[Array, "n d"], radius_m: float) -> Float[Array, "n"]:
    """In seconds of detour. They are least where a thing is wholly in the room and clear of its doorways."""
    overhang = (radius_m - room.depth_m(positions)).clip(0)
    return 10 * overhang + 15 * (WELL_INSIDE_M + radius_m - from_doorways(room, positions)).clip(0)


def heading_into(room: Room, position: Float[Array, "d"]) -> float:
    """On from the nearest doorway, but not at a wall close by."""
    headings = np.radians(np.arange(0, 360, 15))
    ways = turn_xy(X[:2], headings)
    ahead = position[:2] + np.linspace(0, LOOKS_AHEAD_M, 21)[:, None, None] * ways
    view = np.logical_and.accumulate(room.contains(ahead)).mean(axis=0)
    if len(room.doorways):
        onward = position[:2] - room.doorways[np.linalg.norm(room.doorways - position[:2], axis=1).argmin()]
    else:
        onward = room.centre[:2] - position[:2]
    return float(headings[(2 * view + ways @ onward / max(np.linalg.norm(onward), 1e-6)).argmax()])


def from_doorways(room: Room, points: Float[Array, "n d"]) -> Float[Array, "n"]:
    return cKDTree(room.doorways).query(points[:, :2])[0]
