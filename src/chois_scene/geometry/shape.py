"""An object as the planner and the model know it: points about 1 cm apart over its surface."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import ConvexHull

from .cloud import Cloud
from .transforms import turn_xy

SPACING_M = 0.01
CONTOUR_DIRECTIONS = 64


def thin(points: Float[Array, "n d"], spacing_m: float) -> Float[Array, "m d"]:
    """The first point in each occupied cube, or square, of side `spacing_m`."""
    keys = np.zeros(len(points), np.int64)
    for axis in points.T:
        cells = ((axis - axis.min()) / spacing_m).astype(np.int64)
        keys = keys * (cells.max() + 1) + cells
    if keys.min() >= 0 and (count := int(keys.max()) + 1) < 4 * len(
        keys
    ):  # as for a wall or a floor, which then need no sorting
        firsts = np.full(count, len(keys))
        np.minimum.at(firsts, keys, np.arange(len(keys)))
        return points.take(firsts[firsts < len(keys)], axis=0)
    order = keys.argsort()  # three times as fast as the stable sort in `np.unique`
    return points.take(np.minimum.reduceat(order, np.flatnonzero(np.diff(keys[order], prepend=-1))), axis=0)


def tightest_rectangle(points: Float[Array, "n 3"]) -> tuple[float, bool]:
    """The direction of a side of the smallest rectangle round the points from above, and whether any would do."""
    plan = thin(points[:, :2], SPACING_M / 2)
    outline = plan[ConvexHull(plan, qhull_options="QJ").vertices] if len(plan) > 3 else plan
    angles = np.radians(np.arange(90))
    areas = np.ptp(turn_xy(outline[None], -angles[:, None]), axis=1).prod(axis=1)
    return float(angles[areas.argmin()]), bool(areas.max() < 1.15 * areas.min())


@dataclass(frozen=True, eq=False)
class Shape:
    """Surface points in the object's own frame: the origin is their mean, and the axes are the world's at rest."""

    points: Float[Array, "n 3"]

    @classmethod
    def centred(cls, points: Float[Array, "n 3"]) -> "Shape":
        return cls(points - points.mean(axis=0))

    @cached_property
    def cloud(self) -> Cloud:
        return Cloud(self.points)

    @cached_property
    def coarse(self) -> Cloud:
        """Good enough for the distance from a limb's middle, and quicker."""
        return Cloud(thin(self.points, 2 * SPACING_M))

    @cached_property
    def middle(self) -> Float[Array, "3"]:
        return self.points.mean(axis=0)

    @cached_property
    def corners(self) -> Float[Array, "m 3"]:
        """Of the coarse points, among which are the lowest in any pose."""
        points = self.coarse.points
        return points[ConvexHull(points).vertices] if np.linalg.matrix_rank(points - points[0], 1e-6) == 3 else points

    @cached_property
    def rest_height_m(self) -> float:
        """The origin's height above whatever the object stands on."""
        return float(-self.points[:, 2].min())

    @cached_property
    def radius_m(self) -> float:
        """How far it reaches from its origin, seen from above."""
        return float(np.linalg.norm(self.points[:, :2], axis=1).max())

    @property
    def height_m(self) -> float:
        return float(np.ptp(self.points[:, 2]))

    @cached_property
    def underside(self) -> Float[Array, "m 3"]:
        """The points that the object stands on."""
        return self.points[self.points[:, 2] < 0.003 - self.rest_height_m]

    @cached_property
    def probes(self) -> Float[Array, "m 3"]:
        """Points to test against a scene. The underside is left out, since it may touch what it stands on."""
        return thin(self.points[self.points[:, 2] >= min(0.01 - self.rest_height_m, 0.0)], 0.04)

    @cached_property
    def contours(self) -> Float[Array, "m 3"]:
        """The corners of each centimetre's convex outline from above, which are all that a footprint needs."""
        points = self.points[self.points[:, 2].argsort()]
        firsts = np.flatnonzero(np.diff(points[:, 2] // SPACING_M, prepend=-np.inf))
        directions = turn_xy(np.array([1.0, 0.0]), np.linspace(0, 2 * np.pi, CONTOUR_DIRECTIONS, endpoint=False))
        layers = np.split(points[:, :2], firsts[1:])
        corners = [first + (directions @ layer.T).argmax(axis=1) for first, layer in zip(firsts, layers)]
        return points[np.unique(np.concatenate([*corners, [0, len(points) - 1]]))]

    def lowest(self, poses: Float[Array, "frames 4 4"]) -> Float[Array, "frames"]:
        """The z of its lowest point, in poses that are roughly upright."""
        return (poses[:, 2, :3] @ self.underside.T).min(axis=1) + poses[:, 2, 3]

    def sample(self, count: int) -> Float[Array, "count 3"]:
        return self.points[np.random.default_rng(0).integers(len(self.points), size=count)]
