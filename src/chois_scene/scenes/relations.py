"""Whether a relation holds between a placed object and its landmarks. Lengths are in metres."""

from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..geometry.hulls import beyond_hull
from ..geometry.shape import thin
from ..geometry.transforms import wrap
from .caches import weak_cache
from .fronts import Facade, facade_of
from .interiors import is_inside
from .labels import WALLS
from .rooms import Room
from .scene import Instance, Scene
from .support import SECTORS

NEAR_M, BESIDE_M, BETWEEN_M = 0.5, 1.0, 0.3
RESTING_M = 0.03
FACING_DEG = 15.0
SIDES = {"in_front_of": 0, "right_of": 1, "behind": 2, "left_of": 3}
"""In quarter turns anticlockwise from the landmark's front. Left and right are those of someone who faces it."""
WALL_HEIGHTS = (0.3, 1.9)
"""A wall counts between these heights, so that neither a doorway's sill nor its lintel does."""


def holds(
    scene: Scene, relation: str, points: Float[Array, "n 3"], front: float, landmarks: Sequence[Instance]
) -> bool:
    """For an object whose surface is at `points`. `front` is its direction, and matters only to `facing`."""
    centre, landmark = points.mean(axis=0), landmarks[0]
    if relation in SIDES:
        ahead, aside = side_of(scene, landmark, relation).beyond(centre)
        return bool(ahead > max(aside, 0)) and is_near(scene, points, landmark, BESIDE_M)
    if relation == "in":
        if isinstance(landmark, Room):
            return bool(landmark.contains(centre))
        return is_inside(scene, points, landmark) or is_in(points, landmark)
    if relation == "between":
        return bool(from_middle_half(centre, landmarks) <= BETWEEN_M)
    if relation == "facing":
        return bool(abs(wrap(bearing(centre, landmark) - front)) <= np.radians(FACING_DEG))
    return TESTS[relation](scene, points, landmark)


def is_near(scene: Scene, points: Float[Array, "n 3"], landmark: Instance, within_m: float = NEAR_M) -> bool:
    """Surface to surface, on the same side of any wall."""
    points = thin(points, 0.04)
    gaps, nearest = landmark.cloud.nearest(points, within_m)
    best = [gaps.argmin()]
    if gaps.min() > within_m:
        return False
    return not wall_between(scene, landmark, points[best], landmark.points[nearest[best]])[0]


def is_on(scene: Scene, points: Float[Array, "n 3"], landmark: Instance) -> bool:
    """Resting on the landmark, with the centre over it, or across its open top."""
    bottom, centre = points[:, 2].min(), points[:, :2].mean(axis=0)
    surface = landmark.points[np.abs(landmark.points[:, 2] - bottom) < RESTING_M]
    if _covers(surface, points):
        return True
    borne = surface[np.linalg.norm(surface[:, :2] - centre, axis=1) < np.ptp(points[:, :2], axis=0).max() / 2 + 0.02]
    return bool(len(borne) and landmark.bounds[1, 2] < bottom + RESTING_M and beyond_hull(centre, borne).max() < 0)


def is_in(points: Float[Array, "n 3"], container: Instance) -> bool:
    """With its bottom below the container's rim and above its foot, and a wall in every direction."""
    bottom, centre = points[:, 2].min(), points[:, :2].mean(axis=0)
    heights = container.points[:, 2] - bottom
    x, y = (container.points[(heights > RESTING_M / 2) & (heights < 3 * RESTING_M), :2] - centre).T
    walls = np.unique(np.floor(np.arctan2(y, x) / (2 * np.pi) * SECTORS) % SECTORS)
    return bool(len(walls) == SECTORS and bottom > container.bounds[0, 2] - RESTING_M)


def is_under(scene: Scene, points: Float[Array, "n 3"], landmark: Instance) -> bool:
    """With the centre beneath the landmark."""
    return _covers(landmark.points[landmark.points[:, 2] > points[:, 2].mean()], points, 0.04)


TESTS: dict[str, Callable[[Scene, Array, Instance], bool]] = {"near": is_near, "on": is_on, "under": is_under}
"""For the relations that rest only on the object's surface and one landmark."""


def _covers(surface: Float[Array, "m 3"], points: Float[Array, "n 3"], within_m: float = 0.06) -> bool:
    return bool(np.linalg.norm(surface[:, :2] - points[:, :2].mean(axis=0), axis=1).min(initial=np.inf) < within_m)


def side_of(scene: Scene, landmark: Instance, relation: str) -> Facade:
    return facade_of(scene, landmark).turned(SIDES[relation])


def middle_half(landmarks: Sequence[Instance]) -> Float[Array, "n 2"]:
    """Points along the middle half of the line between two landmarks' centres."""
    first, second = (landmark.bounds[:, :2].mean(axis=0) for landmark in landmarks)
    return first + np.linspace(0.25, 0.75, 2 + int(np.linalg.norm(second - first) / 0.04))[:, None] * (second - first)


def from_middle_half(centres: Float[Array, "*batch n"], landmarks: Sequence[Instance]) -> Float[Array, "*batch"]:
    return cKDTree(middle_half(landmarks)).query(centres[..., :2])[0]


def bearing(centres: Float[Array, "*batch n"], landmark: Instance) -> Float[Array, "*batch"]:
    way = landmark.bounds[:, :2].mean(axis=0) - centres[..., :2]
    return np.arctan2(way[..., 1], way[..., 0])


def wall_between(
    scene: Scene, landmark: Instance | None, starts: Float[Array, "n d"], ends: Float[Array, "n d"]
) -> Bool[Array, "n"]:
    """Whether a wall stands between each start and its end, which lies on the landmark."""
    starts, ends = starts[:, :2], ends[:, :2]
    low = np.append(np.minimum(starts, ends).min(axis=0, initial=np.inf) - 0.1, WALL_HEIGHTS[0])
    high = np.append(np.maximum(starts, ends).max(axis=0, initial=-np.inf) + 0.1, WALL_HEIGHTS[1])
    walls = [one for one in scene.storey if one.kind in WALLS and one is not landmark]
    walls = [one for one in walls if (one.bounds[0] < high).all() and (one.bounds[1] > low).all()]
    points = _inside(walls, low, high)
    if not len(points):
        return np.zeros(len(starts), bool)
    lengths = np.linalg.norm(ends - starts, axis=1).clip(1e-6)
    count = 2 + int(lengths.max() / 0.015)
    shares = np.linspace(0, 1, count) * (1 - 0.05 / lengths).clip(0)[:, None]  # a landmark may touch its wall
    cell = 0.04 if scene.scanned else 0.025
    solid = np.zeros(((high - low)[:2] / cell).astype(int) + 1, bool)
    solid[tuple(((points - low[:2]) / cell).astype(int).T)] = True
    x, y = (((starts[:, k, None] + shares * (ends - starts)[:, k, None] - low[k]) / cell).astype(int) for k in (0, 1))
    return solid.take(x * solid.shape[1] + y).any(axis=1)


def _inside(walls: list[Instance], low: Array, high: Array) -> Float[Array, "n 2"]:
    inside = [np.zeros((2, 0))]
    for plan in map(_wall_plan, walls):
        x, y = plan
        inside.append(plan.compress((x > low[0]) & (x < high[0]) & (y > low[1]) & (y < high[1]), axis=1))
    return np.concatenate(inside, axis=1).T


@weak_cache()
def _wall_plan(wall: Instance) -> Float[Array, "2 n"]:
    """Its points between `WALL_HEIGHTS`, seen from above."""
    heights = wall.points[:, 2]
    return wall.points.T[:2].compress((heights > WALL_HEIGHTS[0]) & (heights < WALL_HEIGHTS[1]), axis=1)
