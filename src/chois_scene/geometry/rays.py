"""Rays against triangles, on Embree."""

from collections.abc import Sequence

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array


class Triangles:
    def __init__(self, meshes: Sequence[tuple[Float[Array, "vertices 3"], Int[Array, "faces 3"]]]) -> None:
        self._scene = EmbreeScene()
        for vertices, faces in meshes:
            TriangleMesh(self._scene, np.asarray(vertices, np.float32), np.asarray(faces, np.int32))

    def cast(self, origins: Float[Array, "rays 3"], directions: Float[Array, "rays 3"]) -> tuple[Array, Array, Array]:
        """For each ray: the distance to its first hit (infinite for none), the face, and barycentric weights."""
        hits = self._scene.run(_single(origins), _single(directions), output=1)
        weights = np.stack([1 - hits["u"] - hits["v"], hits["u"], hits["v"]], axis=1)
        return np.where(hits["geomID"] >= 0, hits["tfar"], np.inf), hits["primID"], weights

    def cut(self, starts: Float[Array, "rays 3"], moves: Float[Array, "rays 3"]) -> Bool[Array, "rays"]:
        """Whether anything is in the way of each move."""
        whole = np.ones(len(starts), np.float32)
        return self._scene.run(_single(starts), _single(moves), dists=whole, query="OCCLUDED") >= 0


def _single(vectors: Float[Array, "rays 3"]) -> Float[Array, "rays 3"]:
    return np.require(vectors, np.float32, ["C", "W"])
