"""A grasp on one side of a box, a table or a bin is a grasp on each side that is like it."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.grasps import Grasp
from ..geometry.shape import SPACING_M, Shape
from ..geometry.transforms import turn_xy

FOLDS = 16, 8, 4, 2
ALIKE_M = 1.2 * SPACING_M, 0.55 * SPACING_M
"""How far a turned shape's points may be from its own, at most and on average. Its points are so far apart anyway."""


@dataclass(frozen=True)
class Symmetry:
    folds: int
    """How many times the shape looks the same in a whole turn about the `axis`."""
    axis: Float[Array, "3"]

    @classmethod
    def of(cls, shape: Shape, side_direction: float) -> "Symmetry":
        square = turn_xy(shape.contours, -side_direction)
        axis = turn_xy((square.min(axis=0) + square.max(axis=0)) / 2 * [1, 1, 0], side_direction)

        def is_alike(points: Array, folds: int) -> bool:
            turned = axis + turn_xy(points - axis, 2 * np.pi / folds)
            gaps_m = shape.cloud.distances(turned, ALIKE_M[0])
            return bool(gaps_m.mean() < ALIKE_M[1])

        few, many = shape.probes[::20], np.vstack([shape.probes, shape.contours[::4]])
        return cls(next((folds for folds in FOLDS if is_alike(few, folds) and is_alike(many, folds)), 1), axis)

    def turned(self, grasp: Grasp, heading: float) -> Grasp:
        """The same grasp, from a side that is like its own."""
        angle, shift = heading - grasp.heading, grasp.as_faced(self.axis) - turn_xy(self.axis, -heading)
        return replace(
            grasp,
            heading=heading,
            palms=self.axis + turn_xy(grasp.palms - self.axis, angle),
            normals=turn_xy(grasp.normals, angle),
            fingers=turn_xy(grasp.fingers, angle),
            stand_off=grasp.stand_off + shift[:2],
            transit=grasp.transit + shift,
        )
