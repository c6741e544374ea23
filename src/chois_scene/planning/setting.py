"""What every attempt to move one object shares, and how an attempt says that it failed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..motion.shape import Shape
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Instance, Scene
from ..scenes.space import Space
from .floorplan import FloorPlan


@dataclass(order=True)
class Blocked(Exception):
    """An attempt that failed. Of many, the one that got farthest explains most."""

    progress: int
    reason: str


@dataclass(frozen=True)
class Setting:
    scene: Scene
    object: Instance
    start: tuple[float, ...] | None
    """Where the user put the person: x, y, and perhaps a heading in radians."""

    @property
    def shape(self) -> Shape:
        return self.object.shape

    @property
    def start_pose(self) -> Float[Array, "4"]:
        return np.append(self.object.position, 0.0)

    @cached_property
    def space(self) -> Space:
        """Without the object."""
        return Space.of(self.scene, without=self.object)

    @cached_property
    def plan(self) -> FloorPlan:
        return FloorPlan(self.space)

    @cached_property
    def plan_before(self) -> FloorPlan:
        """With the object where it starts."""
        return FloorPlan(self.space.with_points(self.object.points))

    @cached_property
    def obstacles(self) -> Obstacles:
        return Obstacles(self.scene, without=self.object)
