"""What every attempt at one step shares: the surroundings, and where the object and the person are."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation

from ...core.plan import Leg
from ...geometry.shape import Shape
from ...geometry.transforms import placed
from ...scenes.obstacles import Obstacles
from ...scenes.scene import Instance, Scene
from ...scenes.space import Space
from ..config import PlannerConfig
from .corridors import floor_plan
from .floorplan import FloorPlan
from .person import Person

MARGIN_M = 1.1
"""The space reaches this far beyond where the person may stand, for what they hold."""
CLOSE_UP_M = 1.4
VACATED_CELLS = 22
"""A corridor grows this far into the floor that the object stood on."""


@dataclass(frozen=True)
class Surroundings:
    """A part of the scene, without the object."""

    scene: Scene
    plan: FloorPlan
    obstacles: Obstacles
    walkable: Bool[Array, "x y"]
    """Where the person may walk with empty hands."""
    corridor: Bool[Array, "x y"]
    """Where they may go with the object."""

    @classmethod
    def of(
        cls, scene: Scene, without: Instance | None, config: PlannerConfig, walk: Array, way: Array
    ) -> "Surroundings":
        """`walk` and `way` are cells of the whole floor plan, on which the object still stands."""
        whole = floor_plan(scene, config.person)
        spots = whole.centres(walk | way)
        low, high = spots.min(axis=0) - MARGIN_M, spots.max(axis=0) + MARGIN_M
        space = Space.of(scene).cropped(low, high, without)
        plan = FloorPlan(config.inflation.narrowed(space) if config.inflation else space, config.person)
        inside = [one for one in scene.storey if ((one.bounds[0, :2] < high) & (one.bounds[1, :2] > low)).all()]
        cells = whole.cells(plan.centres(np.ones_like(plan.free)))
        walk, way, was_free = (mask[cells].reshape(plan.free.shape) for mask in (walk, way, whole.free))
        way = binary_dilation(way, iterations=VACATED_CELLS, mask=plan.free & ~was_free)
        return cls(scene, plan, Obstacles(scene, without, inside), (walk | way) & plan.free, way & plan.free)

    @classmethod
    def whole(cls, scene: Scene, without: Instance, person: Person) -> "Surroundings":
        plan = FloorPlan(Space.of(scene, without), person)
        return cls(scene, plan, Obstacles(scene, without), plan.free, plan.free)

    @property
    def space(self) -> Space:
        return self.plan.space


@dataclass(frozen=True)
class Setting:
    around: Surroundings
    shape: Shape
    pose: Float[Array, "4"]
    """The object's position and yaw."""
    config: PlannerConfig
    thorough: bool = False
    """Whether to try awkward grasps too."""

    @cached_property
    def plan_before(self) -> FloorPlan:
        """With the object where it is."""
        return self.around.plan.with_points(placed(self.shape.points, self.pose))

    @cached_property
    def close_up(self) -> Space:
        """Just round the object, where distance fields are cheap."""
        reach = self.shape.radius_m + CLOSE_UP_M
        return self.around.space.cropped(self.pose[:2] - reach, self.pose[:2] + reach, None)

    def after(self, leg: Leg) -> "Setting":
        config = replace(self.config, start=tuple(leg.waypoints.person[-1]))
        return replace(self, pose=leg.waypoints.object[-1], config=config)

    def direct(self) -> "Setting":
        """With no points to pass on the way."""
        return replace(self, config=replace(self.config, via=())) if self.config.via else self
