"""Rays against some of a scene's instances, with no new acceleration structure for each choice of them.

Building one takes as long as casting millions of rays. So voxels of the storey as it was loaded rule out most rays,
and there is a structure for each instance that the others may meet.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Bool, Float, Float32, Int
from numpy import ndarray as Array
from trimesh import Trimesh

from ..geometry.compiled import kernel
from ..geometry.rays import Meshes, Triangles
from ..geometry.voxels import TriangleVoxels
from .caches import weak_cache
from .scene import Instance, Scene

FEW_RAYS = 500
"""So few are cast straight at the instances near them."""
ROUNDING_M = 1e-4


class InstanceRays:
    def __init__(self, scene: Scene, instances: Sequence[Instance]) -> None:
        self._scene, self._instances = scene, instances

    def cut(self, starts: Float[Array, "rays 3"], moves: Float[Array, "rays 3"]) -> Bool[Array, "rays"]:
        """Whether any of the instances is in the way of each move."""
        starts, moves = (np.ascontiguousarray(one, np.float32) for one in (starts, moves))
        if len(starts) <= FEW_RAYS:
            return self._cut_by_each(starts, moves, np.ones(len(self._instances), bool))
        loaded, is_loaded = self._loaded
        hit, near = np.zeros(len(starts), bool), loaded.may_cut(starts, moves)
        hit[near] = self._cut_by_each(starts.take(near, axis=0), moves.take(near, axis=0), is_loaded)
        return hit if is_loaded.all() else hit | self._cut_by_each(starts, moves, ~is_loaded)

    def drop_m(self, points: Float[Array, "n 3"]) -> float:
        """How far the points can go straight down until the first meets something."""
        low, high, down = points.min(axis=0), points.max(axis=0), np.tile([0.0, 0.0, -1.0], (len(points), 1))
        low[2] = -np.inf
        below = np.flatnonzero(np.all((self._bounds[:, 0] <= high) & (self._bounds[:, 1] >= low), axis=1)).tolist()
        return min((float(_triangles(self._instances[k]).cast(points, down)[0].min()) for k in below), default=np.inf)

    def _cut_by_each(self, starts: Array, moves: Array, chosen: Bool[Array, "instances"]) -> Bool[Array, "rays"]:
        hit, (near, rays) = np.zeros(len(starts), bool), _near_boxes(starts, moves, self._bounds, chosen)
        for k, own in zip(near.tolist(), rays):
            rows = own.nonzero()[0]
            hit[rows] |= _triangles(self._instances[k]).cut(starts.take(rows, axis=0), moves.take(rows, axis=0))
        return hit

    @cached_property
    def _bounds(self) -> Float[Array, "instances 2 3"]:
        bounds = np.reshape([one.bounds for one in self._instances], (-1, 2, 3))
        return (bounds + [[-ROUNDING_M], [ROUNDING_M]]).astype(np.float32)

    @cached_property
    def _loaded(self) -> tuple[TriangleVoxels, Bool[Array, "instances"]]:
        """The storey's voxels, and which of the instances are among them."""
        storey = frozenset(one for one in (self._scene.first or self._scene).storey if not one.added)
        return _voxels(storey), np.array([one in storey for one in self._instances], bool)


@kernel
def _near_boxes(
    starts: Float32[Array, "rays 3"],
    moves: Float32[Array, "rays 3"],
    boxes: Float32[Array, "boxes 2 3"],
    chosen: Bool[Array, "boxes"],
) -> tuple[Int[Array, "n"], Bool[Array, "n rays"]]:
    """Those of the chosen boxes that meet the box round any ray, and for which rays they do."""
    lows, highs = np.empty((3, len(starts)), np.float32), np.empty((3, len(starts)), np.float32)
    may_meet, most = chosen.copy(), 0
    for axis in range(3):
        low, high = np.inf, -np.inf
        for ray in range(len(starts)):
            start, end = starts[ray, axis], starts[ray, axis] + moves[ray, axis]
            lows[axis, ray], highs[axis, ray] = min(start, end), max(start, end)
            low, high = min(low, lows[axis, ray]), max(high, highs[axis, ray])
        for box in range(len(boxes)):
            may_meet[box] &= boxes[box, 0, axis] <= high and boxes[box, 1, axis] >= low
            most += axis == 2 and may_meet[box]
    near, rays, count = np.empty(most, np.int64), np.empty((most, len(starts)), np.bool_), 0
    for box in range(len(boxes)):
        if may_meet[box]:
            near[count], own, met = box, rays[count], False
            for ray in range(len(starts)):
                meets = True
                for axis in range(3):
                    meets &= (lows[axis, ray] <= boxes[box, 1, axis]) & (highs[axis, ray] >= boxes[box, 0, axis])
                own[ray], met = meets, met | meets
            count += met
    return near[:count], rays[:count]


def _meshes_of(instances: Iterable[Instance]) -> Meshes:
    parts = (part for one in instances for part in one.parts)
    return [(part.vertices, part.faces) for part in parts if isinstance(part, Trimesh)]


@lru_cache(maxsize=2)
def _voxels(storey: frozenset[Instance]) -> TriangleVoxels:
    return TriangleVoxels(_meshes_of(storey))


@weak_cache()
def _triangles(instance: Instance) -> Triangles:
    return Triangles(_meshes_of([instance]))
