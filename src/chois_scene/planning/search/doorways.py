"""Whether the walls alone keep an object from its goal. Then no grasp is worth trying, and no clutter worth moving."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import label
from scipy.spatial import ConvexHull, cKDTree

from ...geometry.shape import Shape
from ...scenes.goals import GoalRegion
from ...scenes.grid import CELL_M, short_distance_to
from ...scenes.labels import WALLS
from ...scenes.relations import wall_between
from ...scenes.scene import Instance, Scene
from ...scenes.space import Space
from ..blocked import Blocked, HowFar
from .corridors import Stop, floor_plan
from .floorplan import STRIDE
from .footprints import resting_object

TOO_WIDE = "it is wider than a doorway on the way, however it is turned, and is not tipped on its side"
NARROW_M = 0.25
"""An object with a smaller half width goes wherever a person does."""
LOW_AND_HIGH = (0.3, 0.7), (1.5, 1.9)
"""Nothing is lifted over what stands at both of these heights."""
FARTHEST_GOAL_M = 2.0
"""From a region's focus to the side of an object in it."""


def check_doorways(scene: Scene, thing: Instance, regions: Sequence[GoalRegion]) -> None:
    """Raises `Blocked` if the widest disc inside the object's outline gets to none of the regions."""
    if (half_width_m := _half_width_m(thing.shape)) < NARROW_M:
        return
    plan, space = floor_plan(scene), Space.of(scene).passable
    fixed = [one.points for one in scene.storey if one.kind in {*WALLS, "door"} and not one.joint]
    points = np.concatenate([np.zeros((0, 3)), *fixed])
    low, high = (
        space.grid.mask(points[(points[:, 2] > bottom) & (points[:, 2] < top)]) for bottom, top in LOW_AND_HIGH
    )
    room_m = short_distance_to((low & high) | ~space.floor, half_width_m, STRIDE)
    parts = label(room_m > half_width_m - 2 * CELL_M, np.ones((3, 3)))[0]
    own = parts[plan.around(thing.position[None], thing.shape.radius_m, joined=False)]
    if not (reached := np.isin(parts, own[own > 0])).any():
        return
    spots = plan.centres(reached)[::7]
    for region in regions:
        within_m = thing.shape.radius_m + region.near_m + FARTHEST_GOAL_M
        gaps_m, nearest = cKDTree(region.focus[:, :2]).query(spots, distance_upper_bound=within_m)
        near, landmark = np.isfinite(gaps_m), next(iter(region.landmarks), None)
        if not wall_between(scene, landmark, spots[near], region.focus[nearest[near]]).all():
            return
    left_m = Stop.beside(scene, regions[0].focus, next(iter(regions[0].landmarks), None)).walk_m[reached]
    raise Blocked(HowFar.ON_THE_WAY, TOO_WIDE, plan.centres(reached)[left_m.argmin()], walled_off=True)


def _half_width_m(shape: Shape) -> float:
    def inside_m(outline: Float[Array, "n 2"]) -> float:
        sides = ConvexHull(outline, qhull_options="QJ").equations
        return float(-(sides @ [*outline.mean(axis=0), 1]).max())

    return max((inside_m(one.centres) for one in resting_object(shape).layers if len(one.centres) > 3), default=0.0)
