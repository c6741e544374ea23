"""The person in a film. Handing triangles to Embree is most of a frame's cost, so it gets only those that count."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.sparse import csr_array

from ..body.body import Body
from ..body.skin import skin_of, stacked
from .atlas import Atlas
from .camera import Camera
from .compositing import PROBE_SPACING_M
from .raycast import MovingSurface, Surface
from .shading import SOFT_LIGHT

MERGED_PX, MOST_MERGED_M = 2.0, 0.012
"""Vertices that are nearer to each other than both of these become one."""


@dataclass(frozen=True)
class SkinnedMesh:
    camera: Camera
    to_vertices: csr_array
    """A `Skin`'s shares. For one frame at a time, a sparse product is the quicker."""
    to_normals: csr_array
    faces: Int[Array, "faces 3"]
    colours: Float[Array, "vertices 3"]
    probes: Int[Array, "n"]
    atlas: Atlas | None
    two_sided: bool
    """A character's skirt or hair may be a single sheet, which is also seen from behind."""

    @classmethod
    def of(cls, body: Body, camera: Camera) -> "SkinnedMesh":
        cells = np.rint(body.vertices / min(MERGED_PX / camera.px_per_m, MOST_MERGED_M))
        _, groups, sizes = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
        mean = csr_array((1 / sizes[groups], (groups, np.arange(len(groups)))))
        skin, faces = skin_of(body, np.arange(len(groups))), groups[body.faces]
        kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        atlas = Atlas.of(body.textures, body.vertices, body.faces, 1 / camera.px_per_m)
        return cls(
            camera,
            to_vertices=(mean @ csr_array(skin.shares)).astype(np.float32),
            to_normals=(mean @ csr_array(skin.normals)).astype(np.float32),
            faces=faces[kept],
            colours=(mean @ body.colours).astype(np.float32),
            probes=np.unique(np.rint(mean @ body.vertices / PROBE_SPACING_M), axis=0, return_index=True)[1],
            atlas=atlas and atlas.of_faces(kept),
            two_sided=bool(body.textures),
        )

    def posed(self, joints: Float[Array, "52 3"], global_rotations: Float[Array, "52 3 3"]) -> MovingSurface:
        turns = stacked(global_rotations)
        vertices = self.to_vertices @ np.vstack([turns, joints], dtype=np.float32)
        faces = self.faces if self.two_sided else self.faces[self._facing(vertices)]
        surface = Surface(vertices, faces, self.colours, normals=self.to_normals @ turns, atlas=self.atlas)
        return MovingSurface(surface, np.eye(4), vertices[self.probes])

    def _facing(self, vertices: Float[Array, "vertices 3"]) -> Bool[Array, "faces"]:
        """The camera or the sun."""
        a, b, c = vertices.take(self.faces.T, axis=0)
        outward = np.cross(b - a, c - a)
        sunlit = outward @ SOFT_LIGHT.sun(self.camera).eye > 0
        return sunlit | (np.einsum("nk,nk->n", outward, self.camera.eye - a) > 0)
