"""A hierarchy of boxes round points in Morton order. It is built in one sort, and is quickest for tracks of queries."""

import numpy as np
from jaxtyping import Float, Int, Int32
from numpy import ndarray as Array

from .compiled import helper, kernel

LEAF_POINTS = 16
AXIS_BITS, INDEX_BITS = 12, 27
"""A point's key is its cell's Morton code, and then its index."""
MOST_DEPTH = 3 * AXIS_BITS + INDEX_BITS + 2


class PointTree:
    def __init__(self, points: Float[Array, "n 3"]) -> None:
        if len(points) >> INDEX_BITS:
            raise ValueError(f"{len(points)} points are too many for one tree.")
        keys = np.sort(_keys(points))
        self._order = keys & (1 << INDEX_BITS) - 1
        self._points = points.take(self._order, axis=0)
        self._nodes = _nodes(keys)
        self._boxes = _boxes(self._points, self._nodes)

    def nearest(
        self, tracks: Float[Array, "frames n 3"], within_m: Float[Array, "frames n"], any_will_do: bool = False
    ) -> tuple[Float[Array, "frames n"], Int[Array, "frames n"]]:
        """The distance and the point's index. Where none is within that query's limit: infinity, and zero."""
        return _nearest(self._points, self._order, self._nodes, self._boxes, tracks, within_m, any_will_do)

    def around(self, place: Float[Array, "3"], within_m: float) -> Int[Array, "m"]:
        """The indices of all points that near."""
        return self._order.take(_around(self._points, self._nodes, self._boxes, place, within_m))


@kernel
def _keys(points: Float[Array, "n 3"]) -> Int[Array, "n"]:
    low, size, keys = np.empty(3), 1e-9, np.empty(len(points), np.int64)
    for axis in range(3):
        least, most = np.inf, -np.inf
        for k in range(len(points)):
            least, most = min(least, points[k, axis]), max(most, points[k, axis])
        low[axis], size = least, max(size, most - least)
    last = (1 << AXIS_BITS) - 1
    for k in range(len(points)):
        code = 0
        for axis in range(3):
            bits = int((points[k, axis] - low[axis]) * (last / size)) & last
            bits = (bits | bits << 16) & 0xFF0000FF
            bits = (bits | bits << 8) & 0xF00F00F00F
            bits = (bits | bits << 4) & 0xC30C30C30C3
            code = code << 1 | (bits | bits << 2) & 0x249249249249
        keys[k] = code << INDEX_BITS | k
    return keys


@kernel
def _nodes(keys: Int[Array, "n"]) -> Int32[Array, "nodes 3"]:
    """Each node's first point, the point after its last, and the first of its two children, or 0 for a leaf."""
    nodes, node, count = np.empty((2 * len(keys) + 1, 3), np.int32), 0, 1
    nodes[0, 0], nodes[0, 1] = 0, len(keys)
    while node < count:
        first, stop, nodes[node, 2] = nodes[node, 0], nodes[node, 1], 0
        if stop - first > LEAF_POINTS:
            low, high = first, stop - 1
            while high - low > 1:  # to where the highest bit changes
                middle = (low + high) // 2
                if keys[first] ^ keys[middle] < keys[stop - 1] ^ keys[middle]:
                    low = middle
                else:
                    high = middle
            nodes[count, 0], nodes[count, 1], nodes[count + 1, 0], nodes[count + 1, 1] = first, high, high, stop
            nodes[node, 2], count = count, count + 2
        node += 1
    return nodes[:count].copy()


@kernel
def _boxes(points: Float[Array, "n 3"], nodes: Int32[Array, "nodes 3"]) -> Float[Array, "nodes 6"]:
    boxes = np.empty((len(nodes), 6))
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, 2]
        for axis in range(3):
            low, high = np.inf, -np.inf
            if child:
                low = min(boxes[child, axis], boxes[child + 1, axis])
                high = max(boxes[child, 3 + axis], boxes[child + 1, 3 + axis])
            else:
                for k in range(nodes[node, 0], nodes[node, 1]):
                    low, high = min(low, points[k, axis]), max(high, points[k, axis])
            boxes[node, axis], boxes[node, 3 + axis] = low, high
    return boxes


@helper
def _squared_to_box(boxes: Array, node: int, x: float, y: float, z: float) -> float:
    dx = max(max(boxes[node, 0] - x, x - boxes[node, 3]), 0.0)
    dy = max(max(boxes[node, 1] - y, y - boxes[node, 4]), 0.0)
    dz = max(max(boxes[node, 2] - z, z - boxes[node, 5]), 0.0)
    return dx * dx + dy * dy + dz * dz


@helper
def _squared_to(points: Array, k: int, x: float, y: float, z: float) -> float:
    return (points[k, 0] - x) ** 2 + (points[k, 1] - y) ** 2 + (points[k, 2] - z) ** 2


@kernel
def _nearest(
    points: Float[Array, "points 3"],
    order: Int[Array, "points"],
    nodes: Int32[Array, "nodes 3"],
    boxes: Float[Array, "nodes 6"],
    tracks: Float[Array, "frames n 3"],
    within_m: Float[Array, "frames n"],
    any_will_do: bool,
) -> tuple[Float[Array, "frames n"], Int[Array, "frames n"]]:
    """A search that finds nothing shows a ball to be empty, in which the track needs no other.

    One that finds a point gives the next its first guess.
    """
    gaps, which = np.empty(within_m.shape), np.empty(within_m.shape, np.int64)
    waiting, waiting_squared = np.empty(MOST_DEPTH, np.int64), np.empty(MOST_DEPTH)
    for track in range(tracks.shape[1]):
        ball_x, ball_y, ball_z, empty_m, guess = 0.0, 0.0, 0.0, 0.0, -1
        for frame in range(len(tracks)):
            x, y, z = tracks[frame, track, 0], tracks[frame, track, 1], tracks[frame, track, 2]
            if not abs(x + y + z) < np.inf:
                raise ValueError("A query is not a finite point.")
            limit, gaps[frame, track], which[frame, track] = within_m[frame, track], np.inf, 0
            strayed = (x - ball_x) ** 2 + (y - ball_y) ** 2 + (z - ball_z) ** 2
            if not limit > 0 or (limit < empty_m and strayed < (empty_m - limit) ** 2):
                continue
            best, found, passed_over, count = limit * limit, -1, np.inf, 1
            if guess >= 0 and _squared_to(points, guess, x, y, z) < best:
                best, found = _squared_to(points, guess, x, y, z), guess
            waiting[0], waiting_squared[0] = 0, 0.0
            while count and not (any_will_do and found >= 0):
                count -= 1
                node, squared = waiting[count], waiting_squared[count]
                while squared < best and nodes[node, 2]:
                    child = nodes[node, 2]
                    one, other = _squared_to_box(boxes, child, x, y, z), _squared_to_box(boxes, child + 1, x, y, z)
                    node, squared = child + (other < one), min(one, other)
                    waiting[count], waiting_squared[count] = 2 * child + 1 - node, max(one, other)
                    count += 1
                if not squared < best:
                    passed_over = min(passed_over, squared)
                    continue
                for k in range(nodes[node, 0], nodes[node, 1]):
                    squared = _squared_to(points, k, x, y, z)
                    passed_over = min(passed_over, squared)
                    if squared < best:
                        best, found = squared, k
            if found >= 0:
                gaps[frame, track], which[frame, track], guess = np.sqrt(best), order[found], found
            else:
                ball_x, ball_y, ball_z, empty_m = x, y, z, np.sqrt(passed_over)
    return gaps, which


@kernel
def _around(
    points: Float[Array, "points 3"],
    nodes: Int32[Array, "nodes 3"],
    boxes: Float[Array, "nodes 6"],
    place: Float[Array, "3"],
    within_m: float,
) -> Int[Array, "m"]:
    inside, waiting = np.empty(len(points) + 1, np.int64), np.empty(MOST_DEPTH, np.int64)
    x, y, z, found, count, waiting[0] = place[0], place[1], place[2], 0, 1, 0
    while count:
        count -= 1
        node = waiting[count]
        if not _squared_to_box(boxes, node, x, y, z) <= within_m**2:
            continue
        if nodes[node, 2]:
            waiting[count], waiting[count + 1], count = nodes[node, 2] + 1, nodes[node, 2], count + 2
            continue
        for k in range(nodes[node, 0], nodes[node, 1]):
            inside[found] = k
            found += _squared_to(points, k, x, y, z) <= within_m**2
    return inside[:found]
