"""Instances as one surface for the ray caster, with their textures and with the id of each face's instance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Int
from numpy import ndarray as Array
from trimesh import Trimesh
from trimesh.util import append_faces

from ..geometry.parts import Part
from ..geometry.textures import Texture
from ..rendering.atlas import Atlas
from ..rendering.raycast import Surface
from ..rendering.surfaces import surface_of
from ..scenes.colours import texture_of, tint_of, vertex_colours

POINT_SIZE_M = 0.025


@dataclass(frozen=True)
class TexturedSurface(Surface):
    ids: Int[Array, "faces"] = field(kw_only=True)

    @classmethod
    def of(cls, parts_by_id: Mapping[int, Sequence[Part]]) -> "TexturedSurface":
        ids, parts = zip(*((number, part) for number, own in parts_by_id.items() for part in own))
        vertices, faces, colours, textures = zip(*map(_triangles, parts))
        mesh, of_faces = append_faces(vertices, faces), np.repeat(ids, list(map(len, faces))).astype(np.uint16)
        return cls(*mesh, np.concatenate(colours), atlas=Atlas.of(textures, *mesh), ids=of_faces)


def _triangles(part: Part) -> tuple[Array, Array, Array, Texture]:
    """Vertices, faces, the vertices' colours and the faces' texture."""
    if not isinstance(part, Trimesh):
        cubes = surface_of([part], POINT_SIZE_M)
        return cubes.vertices, cubes.faces, cubes.colours, Texture.plain(len(cubes.faces))
    if (picture := texture_of(part)) is None:
        return part.vertices, part.faces, vertex_colours(part), Texture.plain(len(part.faces))
    tint = tint_of(part)
    colours = np.full((len(part.vertices), 3), 255 if tint is None else 255 * tint).astype(np.uint8)
    return part.vertices, part.faces, colours, Texture(part.visual.uv[part.faces], picture)  # type: ignore[union-attr]
