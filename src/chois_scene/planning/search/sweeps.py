"""Whether a moving object passes through anything. Rays are cast only for the parts that come near something."""

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...geometry.transforms import lengths, transform
from .workspace import Workspace

CELL_M, FRAMES_AT_ONCE = 0.1, 10
"""Points are grouped in cubes of this side, and moves in runs of so many."""
UNSEEN_M = 0.05
"""A surface may be this much nearer than the plan of its points says."""
FEW_RAYS = 60_000


def swept_through(
    workspace: Workspace, poses: Float[Array, "frames 4 4"], points: Float[Array, "n 3"]
) -> Bool[Array, "frames-1"]:
    """As `Obstacles.crossed`, for the tracks of an object's points."""
    crossed, space = workspace.obstacles.crossed, workspace.space
    if len(poses) * len(points) < FEW_RAYS or workspace.scene.terrain.leads_to_m:
        return crossed(transform(poses, points))
    cells = (points - points.min(axis=0)) // CELL_M
    _, firsts, cube = np.unique(cells @ [1e6, 1e3, 1], return_index=True, return_inverse=True)
    middles = transform(poses, points.min(axis=0) + CELL_M * (cells[firsts] + 0.5))
    within_m = CELL_M * np.sqrt(3) / 2 + UNSEEN_M + lengths(np.diff(middles, axis=0))
    room_m = space.clearance((0.0, float(np.ceil(2 * (middles[..., 2].max() + 2 * CELL_M)) / 2)))
    near = room_m[space.grid.cells(middles[:-1])] < within_m
    near |= np.abs(np.diff(middles[..., 2], axis=0)) > 0.005  # the plan does not show the floor
    found = np.zeros(len(near), bool)
    for first in range(0, len(near), FRAMES_AT_ONCE):
        if (own := near[first : first + FRAMES_AT_ONCE].any(axis=0)[cube]).any():
            tracks = transform(poses[first : first + FRAMES_AT_ONCE + 1], points[own])
            found[first : first + FRAMES_AT_ONCE] = crossed(tracks)
    return found
