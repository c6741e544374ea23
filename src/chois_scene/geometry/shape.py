"""An object as the planner and the model know it: points about 1 cm apart over its surface."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.spatial import ConvexHull

from .cloud import Cloud
from .compiled import kernel
from .hulls import hull_corners
from .transforms import turn_xy

SPACING_M = 0.01
CONTOUR_DIRECTIONS = 64
GOLDEN_HASH = 0x61C8864680B583EB


def thin(points: Float[Array, "n d"], spacing_m: float) -> Float[Array, "m d"]:
    """The first point in each occupied cube, or square, of side `spacing_m`."""
    keys, rows = _cells_in_turn(points, spacing_m)
    order = keys.argsort()  # three times as fast as the stable sort in `np.unique`
    return points.take(_least_of_each(keys, rows, order), axis=0)


@kernel
def _cells_in_turn(points: Float[Array, "n d"], spacing_m: float) -> tuple[Int[Array, "m"], Int[Array, "m"]]:
    """The points' cells and rows. Most points whose cell has come up already are left out, to spare the sort."""
    keys, rows = np.zeros(len(points), np.int64), np.empty(len(points), np.int64)
    for axis in range(points.shape[1]):
        low, high = np.inf, -np.inf
        for k in range(len(points)):
            low, high = min(low, points[k, axis]), max(high, points[k, axis])
        cells = int((high - low) / spacing_m) + 1
        for k in range(len(points)):
            keys[k] = keys[k] * cells + int((points[k, axis] - low) / spacing_m)
    slots = 2**8 if len(points) < 2**12 else 2**15
    seen, count = np.zeros(slots, np.int64), 0
    for k in range(len(points)):
        key, slot = keys[k], keys[k] * GOLDEN_HASH >> 40 & slots - 1
        keys[count], rows[count] = key, k
        count += seen[slot] != ~key
        seen[slot] = ~key
    return keys[:count], rows[:count]


@kernel
def _least_of_each(keys: Int[Array, "n"], rows: Int[Array, "n"], order: Int[Array, "n"]) -> Int[Array, "m"]:
    least, count = np.empty(len(keys), np.int64), 0
    for k in range(len(order)):
        if k and keys[order[k]] == keys[order[k - 1]]:
            least[count - 1] = min(least[count - 1], rows[order[k]])
        else:
            least[count], count = rows[order[k]], count + 1
    return least[:count]


def tightest_rectangle(points: Float[Array, "n 3"]) -> tuple[float, bool]:
    """The direction of a side of the smallest rectangle round the points from above, and whether any would do."""
    plan = thin(points[:, :2], SPACING_M / 2)
    outline, angles = hull_corners(plan), np.radians(np.arange(90))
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
