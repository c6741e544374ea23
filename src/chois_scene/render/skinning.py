"""The person in a film. Handing triangles to Embree is most of a frame's cost, so it gets only those that count."""

from dataclasses import dataclass

import numpy as np
import trimesh
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.sparse import csr_array

from ..body.body import Body
from ..geometry.transforms import rigid, rotate
from .camera import Camera
from .compositing import PROBE_SPACING_M
from .raycast import MovingSurface, Surface
from .shading import SOFT_LIGHT

MERGED_PX, MOST_MERGED_M = 2.0, 0.012
"""Vertices that are nearer to each other than both of these become one."""


@dataclass(frozen=True)
class SkinnedMesh:
    camera: Camera
    rest_joints: Float[Array, "52 3"]
    to_vertices: csr_array
    """Linear blend skinning as one product with the bones' stacked matrices."""
    to_normals: csr_array
    faces: Int[Array, "faces 3"]
    colours: Float[Array, "vertices 3"]
    probes: Int[Array, "n"]

    @classmethod
    def of(cls, body: Body, camera: Camera) -> "SkinnedMesh":
        cells = np.rint(body.vertices / min(MERGED_PX / camera.px_per_m, MOST_MERGED_M))
        _, groups, sizes = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
        mean = csr_array((1 / sizes[groups], (groups, np.arange(len(groups)))))
        normals, faces = trimesh.Trimesh(body.vertices, body.faces, process=False).vertex_normals, groups[body.faces]
        return cls(
            camera,
            body.skeleton.rest_joints,
            to_vertices=(mean @ _skinning(body, body.vertices, 1)).astype(np.float32),
            to_normals=(mean @ _skinning(body, normals, 0)).astype(np.float32),
            faces=faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)],
            colours=(mean @ body.colours).astype(np.float32),
            probes=np.unique(np.rint(mean @ body.vertices / PROBE_SPACING_M), axis=0, return_index=True)[1],
        )

    def posed(self, joints: Float[Array, "52 3"], global_rotations: Float[Array, "52 3 3"]) -> MovingSurface:
        bones = rigid(global_rotations, joints - rotate(global_rotations, self.rest_joints))
        stacked = bones[:, :3].mT.reshape(-1, 3).astype(np.float32)
        vertices = self.to_vertices @ stacked
        a, b, c = vertices.take(self.faces.T, axis=0)
        outward = np.cross(b - a, c - a)
        sunlit = outward @ SOFT_LIGHT.sun(self.camera).eye > 0
        facing = sunlit | (np.einsum("nk,nk->n", outward, self.camera.eye - a) > 0)
        surface = Surface(vertices, self.faces[facing], self.colours, normals=self.to_normals @ stacked)
        return MovingSurface(surface, np.eye(4), vertices[self.probes])


def _skinning(body: Body, vectors: Float[Array, "vertices 3"], shift: float) -> csr_array:
    values = body.weights[..., None] * np.insert(vectors, 3, shift, axis=1)[:, None]
    rows, columns = np.broadcast_arrays(
        np.arange(len(vectors))[:, None, None], 4 * body.bones[..., None] + np.arange(4)
    )
    return csr_array((values.ravel(), (rows.ravel(), columns.ravel())), (len(vectors), 4 * len(body.skeleton.offsets)))
