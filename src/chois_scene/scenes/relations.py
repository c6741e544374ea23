"""Whether a relation holds between a placed object and its landmark. Lengths are in metres."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..motion.shape import thin
from .labels import WALLS
from .scene import Instance, Scene

NEAR_M = 0.5
RESTING_M = 0.03
WALL_HEIGHTS = (0.3, 1.9)
"""A wall counts between these heights, so that neither a doorway's sill nor its lintel does."""


def wall_between(
    scene: Scene, landmark: Instance, starts: Float[Array, "n d"], ends: Float[Array, "n d"]
) -> Bool[Array, "n"]:
    """Whether a wall stands between each start and its end, which lies on the landmark."""
    starts, ends = starts[:, :2], ends[:, :2]
    low, high = np.minimum(starts, ends).min(axis=0) - 0.1, np.maximum(starts, ends).max(axis=0) + 0.1
    walls = [instance.points for instance in scene.storey if instance.kind in WALLS and instance is not landmark]
    points = np.concatenate([np.zeros((0, 3)), *walls])
    points = points[((points > [*low, WALL_HEIGHTS[0]]) & (points < [*high, WALL_HEIGHTS[1]])).all(axis=1)]
    if not len(points):
        return np.zeros(len(starts), bool)
    lengths = np.linalg.norm(ends - starts, axis=1).clip(1e-6)
    shares = np.linspace(0, 1, 40) * (1 - 0.05 / lengths).clip(0)[:, None]  # a landmark may touch its wall
    line = starts[:, None] + shares[..., None] * (ends - starts)[:, None]
    reach = 0.03 if scene.scanned else 0.018
    tree = cKDTree(thin(points * [1, 1, 0], 0.01)[:, :2])
    return np.isfinite(tree.query(line, distance_upper_bound=reach)[0]).any(axis=1)


def is_near(scene: Scene, points: Float[Array, "n 3"], landmark: Instance) -> bool:
    """At most 0.5 m from the landmark, surface to surface, on the same side of any wall."""
    points = thin(points, 0.025)
    gaps, nearest = landmark.tree.query(points, distance_upper_bound=NEAR_M)
    best = gaps.argmin(keepdims=True)
    return (
        bool(gaps.min() <= NEAR_M)
        and not wall_between(scene, landmark, points[best], landmark.points[nearest[best]])[0]
    )


def is_on(scene: Scene, points: Float[Array, "n 3"], landmark: Instance) -> bool:
    """Resting on the landmark, with the centre over it."""
    top = landmark.points[np.abs(landmark.points[:, 2] - points[:, 2].min()) < RESTING_M]
    return bool(np.linalg.norm(top[:, :2] - points[:, :2].mean(axis=0), axis=1).min(initial=np.inf) < 0.06)


RELATIONS: dict[str, Callable[[Scene, Array, Instance], bool]] = {"near": is_near, "on": is_on}
