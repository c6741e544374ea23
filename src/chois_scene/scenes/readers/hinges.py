"""A leaf's hinge: from a pivot in the file, or else from its handle and its frame."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ...core.joints import Joint
from ...geometry.parts import triangles_of
from ...geometry.sampling import surface_points
from ...geometry.transforms import X, Y, Z, lengths, turn_xy, unit, wrap
from ..handles import HANDY_M, found_handle
from ..scene import Instance

AT_EDGE_M = 0.08
"""A pivot is a hinge if it is this near to an upright edge of the leaf. A jamb is as near to a shut leaf's edge."""
AROUND_M, PITCH_M = 1.6, 0.02
JAMB_M, DEEPEST_M = 0.05, 0.4
"""A jamb is what lies within the first of a shut leaf's edge, and within the second of its plane."""
HANDLE_M = 0.02
"""A door's handle stands out by more than this, and a hinge's knuckle by less."""
FLUSH_M = 0.012
"""A leaf that is this much nearer to one face of its wall opens to that side."""
WIDEST_TURN, AJAR = np.radians(120), np.radians(3)


@dataclass(frozen=True)
class Slab:
    """The box of a leaf, without its handles."""

    along: float
    """The direction of its width."""
    box: Float[Array, "2 3"]
    """In axes that are turned by that."""

    @property
    def width_m(self) -> float:
        return float(self.box[1, 0] - self.box[0, 0])

    @property
    def middle(self) -> Float[Array, "3"]:
        return turn_xy(self.box.mean(axis=0), self.along)

    @property
    def edges(self) -> Float[Array, "2 2"]:
        """Where its two upright edges stand."""
        return turn_xy(np.column_stack([self.box[:, 0], [self.box[:, 1].mean()] * 2]), self.along)

    def holds(self, points: Float[Array, "n 3"], by_edge_m: float, by_face_m: float) -> bool:
        local, margin = turn_xy(points, -self.along), np.array([by_edge_m, by_face_m, by_edge_m])
        return bool(((local >= self.box[0] - margin) & (local <= self.box[1] + margin)).all())


def hung(leaf: Instance, slab: Slab, pivots: Float[Array, "n 3"], around: list[Instance]) -> Instance:
    """With its joint, given the origins of its nodes and the walls and frames. A leaf in no doorway gets none."""
    section, directions = _section(around, slab)
    if not len(section):
        return leaf
    walls, edges = cKDTree(section), slab.edges
    apart = lengths(pivots[:, None, :2] - edges)
    pivot = pivots[apart.min(axis=1).argmin(), :2] if apart.min(initial=np.inf) < AT_EDGE_M else None
    ends = [int(apart.min(axis=0).argmin())] if pivot is not None else _likelier_ends(leaf, slab, walls)
    for end in ends:
        x, y = edges[1 - end] - edges[end]
        standing = float(np.arctan2(y, x))
        shut = _shut_direction(edges[end], slab.width_m, [standing, *directions], walls)
        if shut is None:
            continue
        turned = float(wrap(standing - shut))
        side = np.sign(turned) if abs(turned) > AJAR else _swing(edges[end], standing, slab.width_m, section, pivot)
        on_face = edges[end] + side * turn_xy(Y[:2], standing) * (slab.box[1, 1] - slab.box[0, 1]) / 2
        origin = np.append(on_face if pivot is None else pivot, slab.box[0, 2])
        joint = Joint(False, origin, side * Z, max(WIDEST_TURN, abs(turned)), abs(turned))
        return replace(leaf, joint=joint, front=standing + side * np.pi / 2, fixed=True)
    return leaf


def _section(around: list[Instance], slab: Slab) -> tuple[Float[Array, "n 2"], list[float]]:
    """Points of a level cut through what is near, at a handle's height; and the directions of its longest lines."""
    middle, height_m = slab.middle[:2], slab.box[0, 2] + HANDY_M
    near = [one for one in around if lengths(middle - middle.clip(*one.bounds[:, :2])) < AROUND_M]
    corners = triangles_of(part for one in near for part in one.parts) - height_m * Z
    above = corners[..., 2] > 0
    corners, crossing = (
        own[above.any(axis=1) & ~above.all(axis=1)] for own in (corners, above != np.roll(above, -1, 1))
    )
    first, second = corners[crossing], np.roll(corners, -1, axis=1)[crossing]
    lines = (first + (second - first) * (first[:, 2:] / (first - second)[:, 2:]))[:, :2].reshape(-1, 2, 2)
    points, directions = [np.zeros((0, 2))], dict[float, int]()
    for start, end in lines:
        own = np.linspace(start, end, 2 + int(lengths(end - start) / PITCH_M))
        points.append(own[lengths(own - middle) < AROUND_M])
        direction = round(float(np.arctan2(*(end - start)[::-1]) % np.pi), 4)
        directions[direction] = directions.get(direction, 0) + len(points[-1]) - 2
    longest = sorted(directions, key=lambda direction: -directions[direction])[:6]
    return np.concatenate(points), [one + turn for one in longest for turn in (0.0, np.pi)]


def _likelier_ends(leaf: Instance, slab: Slab, walls: cKDTree) -> list[int]:
    """The edge away from the handle. With no handle, first that with more wall about it, as in a room's corner."""
    points = surface_points(leaf.parts, 0.01)
    for facing in slab.along + np.array([0.5, -0.5]) * np.pi:
        if handle := found_handle(points, facing, slab.box[0, 2] + HANDY_M):
            apart = lengths(slab.edges - handle.position[:2])
            if handle.proud_m > HANDLE_M and np.ptp(apart) > slab.width_m / 4:
                return [int(apart.argmax())]
    return np.argsort(-walls.query_ball_point(slab.edges, slab.width_m, return_length=True), kind="stable").tolist()


def _shut_direction(hinge: Array, width_m: float, directions: list[float], walls: cKDTree) -> float | None:
    """The first in which the leaf would span a gap, from jamb to jamb. Failing that, two leaves may meet in it."""
    if walls.query(hinge)[0] > 1.5 * AT_EDGE_M:
        return None
    for leaves in (1, 2):
        for direction in directions:
            line = hinge + np.outer(np.linspace(0.2, leaves - 0.2, 12 * leaves), width_m * turn_xy(X[:2], direction))
            latch = hinge + leaves * width_m * unit(line[0] - hinge)
            if walls.query(line)[0].min() > AT_EDGE_M and walls.query(latch)[0] < AT_EDGE_M:
                return direction
    return None


def _swing(hinge: Array, direction: float, width_m: float, section: Array, pivot: Array | None) -> float:
    """1 if a shut leaf opens anticlockwise, and else -1: by its pivot, its place in the wall, or the room for it."""
    local = turn_xy(section - hinge, -direction)
    if pivot is not None and abs(offset := turn_xy(pivot - hinge, -direction)[1]) > FLUSH_M:
        return float(np.sign(offset))
    beside = (np.abs(local[:, 1]) < DEEPEST_M) & (np.abs(local[:, 0] - width_m / 2) < width_m / 2 + JAMB_M)
    jambs = [local[beside & (side * (local[:, 0] - width_m / 2) > width_m / 2 - JAMB_M), 1] for side in (-1, 1)]
    jamb = min(filter(len, jambs), key=np.ptp, default=np.zeros(1))  # another wall may meet the deeper one
    if abs(offset := (jamb.min() + jamb.max()) / 2) > FLUSH_M:
        return -float(np.sign(offset))
    swept = local[(local[:, 0] > AT_EDGE_M) & (lengths(local) < width_m - AT_EDGE_M), 1]
    return -1.0 if (swept > 0).sum() > (swept < 0).sum() else 1.0
