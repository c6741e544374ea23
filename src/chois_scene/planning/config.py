"""What is settled about a step besides its words."""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from .navmesh.pathfinders import Pathfinder
from .search.inflation import ObstacleInflation
from .search.person import USUAL, Person

Point = tuple[float, float]


@dataclass(frozen=True)
class Goal:
    """Where an object is to end, or the person on a walk."""

    point: Point
    height: float | None = None
    """Of the object's origin. It only chooses among the supports at the point."""
    yaw: float | None = None
    """In radians; on a walk, the heading."""


@dataclass(frozen=True)
class PlannerConfig:
    start: tuple[float, ...] | None = None
    """x, y, and perhaps a heading in radians."""
    goal: Goal | None = None
    pathfinder: Pathfinder | None = None
    via: tuple[Point, ...] = ()
    """What the object passes over, or the person on a walk, in this order."""
    speed: float = 1.0
    hands: str | None = None
    person: Person = USUAL
    kept_clear: Float[Array, "discs 3"] = field(default_factory=lambda: np.zeros((0, 3)))
    """x, y and radius of discs in which the object's centre may not end, for the sake of later steps."""
    inflation: ObstacleInflation | None = None
    """Only for a step that is planned again."""
    quick: bool = False
    """Whether to give up after the first, quick search."""
    as_a_point: bool = False
    """Whether to plan as the paper does."""
