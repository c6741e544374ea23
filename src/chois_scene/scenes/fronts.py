"""Which way a piece of furniture faces. Files are often silent or wrong, so its shape and surroundings count too."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.shape import thin, tightest_rectangle
from ..geometry.transforms import X, from_stance, to_stance, turn_xy
from .caches import weak_cache
from .grid import CELL_M
from .scene import Instance, Scene
from .space import Space

BACKREST_OFFSET = 0.18
"""The top quarter is a backrest if its centre, seen from above, is off the middle by this share of the depth."""
LOWEST_BACKREST_M = 0.3
OUTLOOK_M = (0.0, 1.5)
"""The range over which a side's openness is measured."""
LEAST_OUTLOOK = 0.2
"""A stated front is believed unless it is this much less open than its back."""


@dataclass(frozen=True)
class Facade:
    stance: Float[Array, "3"]
    """The middle of the instance's rectangle on the floor, and the direction of its front."""
    half_size: Float[Array, "2"]
    """Half its depth and half its width."""

    @property
    def front(self) -> float:
        return float(self.stance[2])

    def turned(self, quarters: int) -> "Facade":
        """The side that is so many quarter turns anticlockwise from the front."""
        return Facade(self.stance + [0, 0, quarters * np.pi / 2], np.roll(self.half_size, quarters))

    def beyond(self, points: Float[Array, "*batch n"]) -> Float[Array, "*batch 2"]:
        """How far points are ahead of this side, and how far past either end of it."""
        local = to_stance(self.stance, points[..., :2])
        return np.stack([local[..., 0], np.abs(local[..., 1])], axis=-1) - self.half_size


@weak_cache(64)
def facade_of(scene: Scene, instance: Instance) -> Facade:
    """The side away from a backrest; or else the stated front, unless it is walled in; or else the most open side.

    It is judged before anything is moved, so that it stays the same side through an errand.
    """
    if scene.first:
        was = scene.first[instance.name]
        facade, (x, y, _, yaw) = facade_of(scene.first, was), instance.pose
        middle = from_stance(np.array([x, y, yaw]), facade.stance[:2] - was.position[:2])
        return Facade(np.append(middle, facade.front + yaw), facade.half_size)
    points = instance.points
    angle = tightest_rectangle(points)[0]
    square = turn_xy(points[:, :2], -angle)
    low, high = square.min(axis=0), square.max(axis=0)
    first = Facade(np.append(turn_xy((low + high) / 2, angle), angle), (high - low) / 2)
    sides = [first.turned(quarters) for quarters in range(4)]

    top = thin(points[points[:, 2] >= instance.bounds[1, 2] - instance.size[2] / 4] * [1, 1, 0], 0.04).mean(axis=0)
    behind = [-to_stance(side.stance, top)[0] / max(2 * side.half_size[0], 0.15) for side in sides]
    by_shape = instance.front is None or instance.kind in ("chair", "sofa")  # elsewhere an end panel may pass for one
    if by_shape and max(behind) > BACKREST_OFFSET and instance.size[2] > LOWEST_BACKREST_M:
        return sides[int(np.argmax(behind))]
    space = Space.of(scene, without=instance)
    blocked = space.occupied((instance.bounds[0, 2] + 0.05, instance.bounds[0, 2] + max(instance.size[2], 0.5)))
    outlooks = np.array([_outlook(space, blocked, side) for side in sides])
    if instance.front is not None:
        stated = int(np.cos([side.front - instance.front for side in sides]).argmax())
        if outlooks[stated] >= LEAST_OUTLOOK * outlooks[(stated + 2) % 4]:
            return sides[stated]
    return sides[int((outlooks * [side.half_size[1] for side in sides]).argmax())]


def _outlook(space: Space, blocked: Array, side: Facade) -> float:
    ahead = np.outer(side.half_size[0] + np.arange(*OUTLOOK_M, CELL_M / 2), X[:2])
    lines = ahead + np.outer(np.linspace(-0.7, 0.7, 5), [0, side.half_size[1]])[:, None]
    return float(np.logical_and.accumulate(~blocked[space.grid.cells(from_stance(side.stance, lines))], axis=1).mean())
