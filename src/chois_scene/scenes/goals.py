"""Where a step may end: a relation to landmarks, a goal that the user gave, or both."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.collision import standing_column
from ..core.motion import Motion
from ..core.steps import USUAL_HEIGHT_M, Step
from ..geometry.shape import thin
from ..geometry.transforms import X, from_stance, placed, transform, wrap
from .fronts import facade_of
from .interiors import doors_of
from .relations import NEAR_M, SIDES, holds, is_near, middle_half, side_of
from .rooms import Room, entered_part
from .scene import Instance, Scene

GOAL_WITHIN_M, GOAL_WITHIN_DEG = 0.1, 5.0
Point = tuple[float, float]


@dataclass(frozen=True)
class Goal:
    """Where an object is to end, or the person on a walk."""

    point: Point
    height: float | None = None
    """Of the object's origin. It only chooses among the supports at the point, or on a walk among the floors."""
    yaw: float | None = None
    """In radians; on a walk, the heading."""

    def raised(self, by_m: float) -> "Goal":
        return self if self.height is None else replace(self, height=self.height + by_m)


@dataclass(frozen=True)
class GoalRegion:
    """The poses of the `object`, or without one of the person, that satisfy a step."""

    scene: Scene
    object: Instance | None
    relation: str | None
    landmarks: tuple[Instance, ...]
    goal: Goal | None = None
    near_m: float = NEAR_M
    """How far `near` reaches. It is wider only in a search for the nearest place there is."""

    @classmethod
    def named(cls, scene: Scene, step: Step, goal: Goal | None = None) -> "GoalRegion":
        """For a step whose phrases have become instance names."""
        landmarks = tuple(scene[name] for name in step.landmarks)
        return cls(scene, scene[step.object] if step.object else None, step.relation, landmarks, goal)

    @property
    def point(self) -> Point | None:
        return self.goal.point if self.goal else None

    @property
    def yaw(self) -> float | None:
        return self.goal.yaw if self.goal else None

    @property
    def room(self) -> Room | None:
        """The one to end in."""
        return next((one for one in self.landmarks if isinstance(one, Room) and self.relation == "in"), None)

    @property
    def container(self) -> Instance | None:
        """The thing to end in."""
        return self.landmarks[0] if self.relation == "in" and not self.room else None

    @property
    def cupboard(self) -> Instance | None:
        """The container, if it is reached from the front through a door, as a fridge is too."""
        return self.container if self.container and doors_of(self.scene, self.container) else None

    @property
    def turns(self) -> bool:
        """Whether turning the object where it stands could be enough."""
        return self.relation == "facing" or self.yaw is not None

    @property
    def front(self) -> float:
        """The direction of the object's front in its own frame, where that matters."""
        if not (self.object and self.relation == "facing"):
            return 0.0
        return facade_of(self.scene, self.object).front - float(self.object.pose[3])

    @property
    def fronts(self) -> dict[str, float]:
        """The fronts that the relation rests on."""
        judged = self.landmarks if self.relation in SIDES else [self.object] if self.relation == "facing" else []
        return {one.name: facade_of(self.scene, one).front for one in judged if one}

    def contains(self, pose: Float[Array, "n"]) -> bool:
        """The upright object's x, y, z and yaw, or the person's x and y."""
        if self.object:
            return self._holds(placed(self.object.shape.points, pose), pose[3])
        column = standing_column(USUAL_HEIGHT_M)
        return self._holds(column.points + [*pose[:2], column.rest_height_m + self.scene.terrain.height(pose)], 0.0)

    def contains_end_of(self, motion: Motion) -> bool:
        if not self.object:
            return self.contains(motion.poses.pelvis[-1])
        last = motion.tracks[self.object.name][-1]
        return self._holds(transform(last, self.object.shape.points), np.arctan2(last[1, 0], last[0, 0]))

    def _holds(self, points: Float[Array, "n 3"], yaw: float) -> bool:
        """By the object with its surface at `points`, turned by `yaw` from how it first stood."""
        if self.point and np.linalg.norm(points[:, :2].mean(axis=0) - self.point) > GOAL_WITHIN_M:
            return False
        if self.object and self.yaw is not None and abs(wrap(yaw - self.yaw)) > np.radians(GOAL_WITHIN_DEG):
            return False
        if self.relation == "near":
            return is_near(self.scene, points, self.landmarks[0], self.near_m)
        return not self.relation or holds(self.scene, self.relation, points, self.front + yaw, self.landmarks)

    @cached_property
    def focus(self) -> Float[Array, "n 2"]:
        """Points on the plan that the person will end up beside."""
        if self.point:
            return np.array([self.point])
        if self.room:
            return entered_part(self.room)
        if self.relation == "between":
            return middle_half(self.landmarks)
        if self.relation in SIDES:
            side = side_of(self.scene, self.landmarks[0], self.relation)
            across = np.outer(np.linspace(-1, 1, 9), [0, side.half_size[1]])
            return from_stance(side.stance, across + side.half_size[0] * X[:2])
        instance = self.object if self.object and self.relation == "facing" else self.landmarks[0]
        return thin(instance.points[:, :2], 0.05)
