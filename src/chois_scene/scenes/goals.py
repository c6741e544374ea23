"""What a step is to achieve, once its phrases have become instances."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.shape import thin
from ..geometry.transforms import X, from_stance, wrap
from ..planning.config import Goal, Point
from ..planning.room_targets import entered_part
from .fronts import facade_of
from .relations import SIDES, holds, middle_half, side_of
from .rooms import Room
from .scene import Instance, Scene

GOAL_WITHIN_M, GOAL_WITHIN_DEG = 0.1, 5.0


@dataclass(frozen=True)
class GoalRegion:
    """A relation to landmarks, a goal, or both."""

    scene: Scene
    object: Instance | None
    relation: str | None
    landmarks: tuple[Instance, ...]
    goal: Goal | None = None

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

    def is_met(self, points: Float[Array, "n 3"], yaw: float = 0.0) -> bool:
        """By the object with its surface at `points`, turned by `yaw` from how it first stood."""
        if self.point and np.linalg.norm(points[:, :2].mean(axis=0) - self.point) > GOAL_WITHIN_M:
            return False
        if self.object and self.yaw is not None and abs(wrap(yaw - self.yaw)) > np.radians(GOAL_WITHIN_DEG):
            return False
        return not self.relation or holds(self.scene, self.relation, points, self.front + yaw, self.landmarks)

    @property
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
