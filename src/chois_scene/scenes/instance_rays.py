"""Rays against some of a scene's instances, with no new acceleration structure for each choice of them.

Building one takes as long as casting millions of rays. So there is one for the storey as it was loaded, which rules out
most rays, and one for each instance that the others may meet.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from trimesh import Trimesh

from ..geometry.rays import Triangles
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
            return self._cut_by_each(starts, moves, True)
        loaded, is_loaded = self._loaded
        hit = loaded.cut(starts, moves)
        hit[hit] = self._cut_by_each(starts[hit], moves[hit], is_loaded)
        return hit if is_loaded.all() else hit | self._cut_by_each(starts, moves, ~is_loaded)

    def drop_m(self, points: Float[Array, "n 3"]) -> float:
        """How far the points can go straight down until the first meets something."""
        low, high, down = points.min(axis=0), points.max(axis=0), np.tile([0.0, 0.0, -1.0], (len(points), 1))
        below = np.flatnonzero(self._meeting(np.append(low[:2], -np.inf), high)).tolist()
        return min((float(_triangles(self._instances[k]).cast(points, down)[0].min()) for k in below), default=np.inf)

    def _cut_by_each(self, starts: Array, moves: Array, chosen: Bool[Array, "instances"] | bool) -> Bool[Array, "rays"]:
        hit, ends = np.zeros(len(starts), bool), np.array([starts.T, (starts + moves).T])  # NumPy is slow on short rows
        lows, highs = ends.min(axis=0), ends.max(axis=0)
        near = self._meeting(lows.min(axis=1, initial=np.inf), highs.max(axis=1, initial=-np.inf))
        for k in np.flatnonzero(near & chosen).tolist():
            low, high = self._bounds[k, :, :, None]
            if len(rows := np.flatnonzero(((lows <= high) & (highs >= low)).all(axis=0))):
                hit[rows] |= _triangles(self._instances[k]).cut(starts[rows], moves[rows])
        return hit

    @cached_property
    def _bounds(self) -> Float[Array, "instances 2 3"]:
        bounds = np.reshape([one.bounds for one in self._instances], (-1, 2, 3))
        return (bounds + [[-ROUNDING_M], [ROUNDING_M]]).astype(np.float32)

    def _meeting(self, low: Float[Array, "3"], high: Float[Array, "3"]) -> Bool[Array, "instances"]:
        return np.all((self._bounds[:, 0] <= high) & (self._bounds[:, 1] >= low), axis=1)

    @cached_property
    def _loaded(self) -> tuple[Triangles, Bool[Array, "instances"]]:
        """The storey's triangles, and which of the instances are among them."""
        storey = frozenset(one for one in (self._scene.first or self._scene).storey if not one.added)
        return _all_triangles(storey), np.array([one in storey for one in self._instances], bool)


def _triangles_of(instances: Iterable[Instance]) -> Triangles:
    parts = (part for one in instances for part in one.parts)
    return Triangles([(part.vertices, part.faces) for part in parts if isinstance(part, Trimesh)])


_all_triangles = lru_cache(maxsize=2)(_triangles_of)


@weak_cache()
def _triangles(instance: Instance) -> Triangles:
    return _triangles_of([instance])
