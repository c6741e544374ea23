"""Whether a moving object passes through anything. Rays are cast only for the parts that come near something."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float, Float32, Int
from numpy import ndarray as Array

from ..geometry.compiled import kernel
from ..geometry.transforms import lengths, transform
from .obstacles import Obstacles

CELL_M = 0.1
"""Points are grouped in cubes of this side."""
UNSEEN_M = 0.03
"""A surface may be this much nearer than the nearest of its points."""
FEW_RAYS = 20_000
MayTouch = Callable[[Float[Array, "frames cubes 3"], Float[Array, "frames cubes"]], Bool[Array, "frames cubes"]]
"""From places and distances. It is false only where no point of what stands on the floor is that near."""


def swept_through(
    obstacles: Obstacles, poses: Float[Array, "frames 4 4"], points: Float[Array, "n 3"], may_touch: MayTouch | None
) -> Bool[Array, "frames-1"]:
    """As `Obstacles.crossed`, for the tracks of an object's points."""
    if not may_touch or len(poses) * len(points) < FEW_RAYS or obstacles.has_other_floors:
        return obstacles.crossed(transform(poses, points))
    low = points.min(axis=0)
    cells = np.floor((points - low) / CELL_M)
    order = (keys := cells @ [1e6, 1e3, 1]).argsort()
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
    middles = transform(poses, low + CELL_M * (cells[order[firsts[:-1]]] + 0.5))
    moves = middles[1:] - middles[:-1]
    near = may_touch(middles[:-1] + moves / 2, CELL_M * np.sqrt(3) / 2 + UNSEEN_M + lengths(moves) / 2)
    near |= (middles[:-1, :, 2] < CELL_M) & (moves[..., 2] > 0.005)  # it may be coming up out of the floor
    frames, starts, moves = _rays(poses, points[order], firsts, near)
    return np.bincount(frames[obstacles.passes_through(starts, moves)], minlength=len(near)) > 0


@kernel
def _rays(
    poses: Float[Array, "frames 4 4"],
    points: Float[Array, "n 3"],
    firsts: Int[Array, "cubes+1"],
    near: Bool[Array, "frames-1 cubes"],
) -> tuple[Int[Array, "rays"], Float32[Array, "rays 3"], Float32[Array, "rays 3"]]:
    """The frame, start and move of each point of each cube that is near."""
    count = 0
    for frame in range(len(near)):
        for cube in range(near.shape[1]):
            count += near[frame, cube] * (firsts[cube + 1] - firsts[cube])
    frames, starts, moves = (
        np.empty(count, np.int64),
        np.empty((count, 3), np.float32),
        np.empty((count, 3), np.float32),
    )
    ray = 0
    for frame in range(len(near)):
        for cube in range(near.shape[1]):
            for k in range(firsts[cube], firsts[cube + 1] if near[frame, cube] else 0):
                for axis in range(3):
                    start, end = poses[frame, axis, 3], poses[frame + 1, axis, 3]
                    for own in range(3):
                        start += poses[frame, axis, own] * points[k, own]
                        end += poses[frame + 1, axis, own] * points[k, own]
                    starts[ray, axis], moves[ray, axis] = start, end - start
                frames[ray], ray = frame, ray + 1
    return frames, starts, moves
