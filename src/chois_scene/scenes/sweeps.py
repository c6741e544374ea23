"""Whether a moving object passes through anything. Rays are cast only for the parts that come near something."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..geometry.transforms import lengths, transform
from .obstacles import Obstacles

CELL_M, FRAMES_AT_ONCE = 0.1, 10
"""Points are grouped in cubes of this side, and moves in runs of so many."""
UNSEEN_M = 0.03
"""A surface may be this much nearer than the nearest of its points."""
FEW_RAYS = 20_000
MayTouch = Callable[[Float[Array, "frames cubes 3"], Float[Array, "frames cubes"]], Bool[Array, "frames cubes"]]
"""From places and distances. It is false only where no point of what stands on the floor is that near."""


def swept_through(
    obstacles: Obstacles, poses: Float[Array, "frames 4 4"], points: Float[Array, "n 3"], may_touch: MayTouch | None
) -> Bool[Array, "frames-1"]:
    """As `Obstacles.crossed`, for the tracks of an object's points."""
    poses, points = poses.astype(np.float32), points.astype(np.float32)  # as the rays are
    if not may_touch or len(poses) * len(points) < FEW_RAYS or obstacles.has_other_floors:
        return obstacles.crossed(transform(poses, points))
    cells = (points - points.min(axis=0)) // CELL_M
    _, firsts, cube = np.unique(cells @ [1e6, 1e3, 1], return_index=True, return_inverse=True)
    middles = transform(poses, points.min(axis=0) + CELL_M * (cells[firsts] + 0.5))
    moves = np.diff(middles, axis=0)
    near = may_touch(middles[:-1] + moves / 2, CELL_M * np.sqrt(3) / 2 + UNSEEN_M + lengths(moves) / 2)
    near |= (middles[:-1, :, 2] < CELL_M) & (moves[..., 2] > 0.005)  # it may be coming up out of the floor
    found = np.zeros(len(near), bool)
    for first in range(0, len(near), FRAMES_AT_ONCE):
        if (own := np.any(near[first : first + FRAMES_AT_ONCE], axis=0)[cube]).any():
            tracks = transform(poses[first : first + FRAMES_AT_ONCE + 1], points[own])
            found[first : first + FRAMES_AT_ONCE] = obstacles.crossed(tracks)
    return found
