"""A joint: the one way in which a door or a drawer can move. Its links stay upright."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.transforms import turn_xy, unit, wrap


@dataclass(frozen=True, eq=False)
class Joint:
    """In the world frame. Its value is 0 where the link is shut and grows as it opens, in radians or in metres."""

    slides: bool
    """Whether it is prismatic, and not revolute."""
    origin: Float[Array, "3"]
    """A point of a hinge's line."""
    axis: Float[Array, "3"]
    """The level way that it slides open; or up or down, so that it opens by a right-handed turn."""
    limit: float
    value: float = 0.0
    """As the scene's file has it."""
    parent: str | None = None
    """The piece of furniture that the link belongs to. A door in a doorway has none."""

    def transformed(self, matrix: Float[Array, "4 4"]) -> "Joint":
        """Under a transform that keeps lengths. A mirror reverses a turn."""
        turn = matrix[:3, :3]
        axis = unit(turn @ self.axis) * (1.0 if self.slides else np.sign(np.linalg.det(turn)))
        return replace(self, origin=turn @ self.origin + matrix[:3, 3], axis=axis)

    def poses(self, rest: Float[Array, "4"], changes: Float[Array, "n"]) -> Float[Array, "n 4"]:
        """The x, y, z and yaw of a link that was at `rest`, after each change in the joint's value."""
        if self.slides:
            return rest + np.outer(changes, np.append(self.axis, 0.0))
        turns = np.sign(self.axis[2]) * changes
        arm = rest[:3] - self.origin
        return np.column_stack([rest[:3] + (turn_xy(arm, turns) - arm), rest[3] + turns])

    def change(self, before: Float[Array, "4"], after: Float[Array, "4"]) -> float:
        """The inverse of `poses`."""
        if self.slides:
            return float((after - before)[:3] @ self.axis)
        return float(np.sign(self.axis[2]) * wrap(after[3] - before[3]))
