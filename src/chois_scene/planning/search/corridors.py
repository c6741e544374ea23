"""The part of the floor that a search needs: round a point's path, from the floor plan or from a navmesh."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ...scenes.relations import wall_between
from ...scenes.scene import Instance, Scene
from ...scenes.space import Space
from ..blocked import Blocked, HowFar
from ..navmesh.pathfinders import Pathfinder
from .floorplan import FloorPlan
from .person import USUAL, Person

BESIDE_M = 1.0
"""A person who handles something, or sets an object down by it, stands about this near or nearer."""
ROUND_ENDS_M = 1.3


def floor_plan(scene: Scene, person: Person = USUAL) -> FloorPlan:
    """Of the whole storey, with everything where it stands."""
    return _floor_plan(scene, person)


@lru_cache(maxsize=4)
def _floor_plan(scene: Scene, person: Person) -> FloorPlan:
    return FloorPlan(Space.of(scene), person)


@dataclass(frozen=True)
class Stop:
    """One end of a way."""

    points: Float[Array, "n 2"]
    plan: FloorPlan
    cells: Bool[Array, "x y"]
    """Those of the plan in which one stands beside it."""

    @cached_property
    def walk_m(self) -> Float[Array, "x y"]:
        """How far each cell is from those."""
        return self.plan.distances(self.cells)

    @classmethod
    def beside(
        cls,
        scene: Scene,
        points: Float[Array, "n 2"],
        own: Instance | None = None,
        within_m: float = BESIDE_M,
        person: Person = USUAL,
    ) -> "Stop":
        """`own` is the instance that the points lie on, which may itself be a wall."""
        plan = floor_plan(scene, person)
        (x0, x1), (y0, y1) = plan.cells(np.array([points.min(axis=0) - within_m, points.max(axis=0) + within_m]))
        sources = np.zeros_like(plan.free)
        sources[x0 : x1 + 1, y0 : y1 + 1] = plan.free[x0 : x1 + 1, y0 : y1 + 1]
        spots = plan.centres(sources)
        gaps, nearest = cKDTree(points).query(spots, distance_upper_bound=within_m)
        near = np.isfinite(gaps)
        near[near] = ~wall_between(scene, own, spots[near], points[nearest[near]])
        sources[sources] = near
        return cls(points, plan, sources)


def corridor(
    plan: FloorPlan, first: Stop, last: Stop, detour_m: float, pathfinder: Pathfinder | None
) -> Bool[Array, "x y"]:
    """Cells of the floor plan that a way of at most `detour_m` more than the shortest may use. Raises `Blocked`."""
    through = first.walk_m + last.walk_m
    if not np.isfinite(through.min()):
        raise Blocked(
            HowFar.ON_THE_WAY, "no way there is wide enough to walk", plan.tightest_between(first.points, last.points)
        )
    if pathfinder is None:
        chosen = through <= through.min() + detour_m
    else:
        path = pathfinder(*(_entrance(plan, *pair) for pair in ((first, last), (last, first))))
        if path is None:
            raise Blocked(HowFar.ON_THE_WAY, "the navmesh has no way there; `--planner grid` may find one")
        chosen = plan.around(path, 0.4 + detour_m / 4)
    ends = np.minimum(first.walk_m, last.walk_m) <= ROUND_ENDS_M - BESIDE_M + detour_m / 4
    return chosen | ends


def _entrance(plan: FloorPlan, stop: Stop, other: Stop) -> Float[Array, "2"]:
    """Where to stand beside a stop: in the open, and on the side towards the other."""
    cost = np.where(stop.cells, other.walk_m + 10 * (0.4 - plan.room).clip(0), np.inf)
    return plan.centres(cost == cost.min())[0]
