"""Rays against triangles, on Embree: through `embreex`, or through `libigl` where that has no wheel."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import chain, repeat

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

Meshes = Sequence[tuple[Float[Array, "vertices 3"], Int[Array, "faces 3"]]]


def as_one_mesh(meshes: Meshes) -> tuple[Float[Array, "vertices 3"], Int[Array, "faces 3"]]:
    firsts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    faces = np.concatenate([faces + first for (_, faces), first in zip(meshes, firsts)])
    return np.concatenate([vertices for vertices, _ in meshes]), faces


class Triangles:
    def __init__(self, meshes: Meshes) -> None:
        self._caster = CASTER(meshes)

    def cast(self, origins: Float[Array, "rays 3"], directions: Float[Array, "rays 3"]) -> tuple[Array, Array, Array]:
        """For each ray: the distance to its first hit (infinite for none), the face, and barycentric weights."""
        distances, faces, u, v = self._caster.first_hits(_single(origins), _single(directions))
        return distances, faces, np.stack([1 - u - v, u, v], axis=1)

    def cut(self, starts: Float[Array, "rays 3"], moves: Float[Array, "rays 3"]) -> Bool[Array, "rays"]:
        """Whether anything is in the way of each move."""
        return self._caster.occluded(_single(starts), _single(moves))


class _Embreex:
    def __init__(self, meshes: Meshes) -> None:
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene

        self._scene = EmbreeScene()
        for vertices, faces in meshes:
            TriangleMesh(self._scene, np.asarray(vertices, np.float32), np.asarray(faces, np.int32))

    def first_hits(self, origins: Array, directions: Array) -> tuple[Array, Array, Array, Array]:
        hits = self._scene.run(origins, directions, output=1)
        return np.where(hits["geomID"] >= 0, hits["tfar"], np.inf), hits["primID"], hits["u"], hits["v"]

    def occluded(self, starts: Array, moves: Array) -> Array:
        return self._scene.run(starts, moves, dists=np.ones(len(starts), np.float32), query="OCCLUDED") >= 0


class _Libigl:
    """For Linux on ARM. It takes one ray at a call, which makes it several times slower."""

    def __init__(self, meshes: Meshes) -> None:
        from igl.embree import EmbreeIntersector

        self._intersector = EmbreeIntersector()
        self._own_faces = np.concatenate([*(np.arange(len(faces)) for _, faces in meshes), [-1]]).astype(np.int32)
        """Each face's number in its own mesh. The last is for a miss."""
        if len(self._own_faces) > 1:
            vertices, faces = as_one_mesh(meshes)
            self._intersector.init(np.asfortranarray(vertices, np.float32), np.asfortranarray(faces, np.int32), True)

    def first_hits(self, origins: Array, directions: Array, most: float = np.inf) -> tuple[Array, Array, Array, Array]:
        hits = np.tile([-1.0, 0.0, 0.0, 0.0], len(origins))
        if len(self._own_faces) > 1:
            found = map(self._intersector.intersectRay_first, origins, directions, repeat(0.0), repeat(most))
            hits = np.fromiter(chain.from_iterable(found), float, len(hits))
        faces, miss = hits[::4].astype(int), np.array([[np.inf], [0.0], [0.0]])
        distances, u, v = np.where(faces >= 0, hits.reshape(-1, 4).T[1:], miss).astype(np.float32)
        return distances, self._own_faces[faces], u, v

    def occluded(self, starts: Array, moves: Array) -> Array:
        return self.first_hits(starts, moves, 1.0)[1] >= 0


CASTER: type[_Embreex | _Libigl] = _Embreex if find_spec("embreex") else _Libigl


def _single(vectors: Float[Array, "rays 3"]) -> Float[Array, "rays 3"]:
    return np.require(vectors, np.float32, ["C", "W"])
