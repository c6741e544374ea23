"""Instances as one surface for the ray caster, with their textures and with the id of each face's instance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from PIL import Image
from trimesh import Trimesh
from trimesh.util import append_faces

from ..geometry.parts import Part, area_of
from ..rendering.raycast import Surface
from ..rendering.surfaces import surface_of
from ..scenes.colours import texture_of, tint_of, vertex_colours

FINEST_TEXEL_M = 0.003
"""About a pixel, across a room. A finer texture is shrunk to this, or it would shimmer."""
POINT_SIZE_M = 0.025
WHITE = np.full((1, 1, 3), 255, np.uint8)


@dataclass(frozen=True)
class TexturedSurface(Surface):
    """A point's colour is its texel times its vertices' colour. What has no texture has one white texel."""

    ids: Int[Array, "faces"] = field(kw_only=True)
    uv: Float[Array, "vertices 2"] = field(kw_only=True)
    textures: Int[Array, "faces 3"] = field(kw_only=True)
    """Each face's first texel, and its texture's width and height."""
    texels: UInt8[Array, "texels 3"] = field(kw_only=True)

    @classmethod
    def of(cls, parts_by_id: Mapping[int, Sequence[Part]]) -> "TexturedSurface":
        ids, parts = zip(*((number, part) for number, own in parts_by_id.items() for part in own))
        vertices, faces, colours, uv = zip(*map(_triangles, parts))
        pictures = {id(None): WHITE} | _shrunk_textures(parts)
        firsts = dict(zip(pictures, np.cumsum([0, *(one.size // 3 for one in pictures.values())])))
        keys = [id(texture_of(part)) for part in parts]
        textures, counts = [(firsts[key], *pictures[key].shape[1::-1]) for key in keys], list(map(len, faces))
        return cls(
            *append_faces(vertices, faces),
            np.concatenate(colours),
            ids=np.repeat(ids, counts).astype(np.uint16),
            uv=np.nan_to_num(np.concatenate(uv)).astype(np.float32),
            textures=np.repeat(np.array(textures, np.int32), counts, axis=0),
            texels=np.concatenate([one.reshape(-1, 3) for one in pictures.values()]),
        )

    def sample(self, faces: Int[Array, "n"], weights: Float[Array, "n 3"]) -> tuple[Array, Array]:
        colours, normals = super().sample(faces, weights)
        if len(self.texels) > 1:
            u, v = np.einsum("nc,nck->kn", weights, self.uv.take(self.faces.take(faces, axis=0), axis=0))
            first, width, height = self.textures.take(faces, axis=0).T
            column, row = ((at - np.floor(at)) * np.float32(0.99999) for at in (u, -v))  # v starts at the bottom
            texel = first + (row * height).astype(np.int32) * width + (column * width).astype(np.int32)
            colours *= self.texels.take(texel, axis=0) * np.float32(1 / 255)
        return colours, normals


def _triangles(part: Part) -> tuple[Array, Array, Array, Array]:
    """Vertices, faces, the vertices' colours and their texture coordinates."""
    if not isinstance(part, Trimesh):
        cubes = surface_of([part], POINT_SIZE_M)
        return cubes.vertices, cubes.faces, cubes.colours, np.zeros((len(cubes.vertices), 2))
    if texture_of(part) is None:
        return part.vertices, part.faces, vertex_colours(part), np.zeros((len(part.vertices), 2))
    tint = tint_of(part)
    colours = np.full((len(part.vertices), 3), 255 if tint is None else 255 * tint).astype(np.uint8)
    return part.vertices, part.faces, colours, part.visual.uv  # type: ignore[union-attr]


def _shrunk_textures(parts: Sequence[Part]) -> dict[int, UInt8[Array, "rows columns 3"]]:
    """By the identity of each picture, as fine as the part that stretches it most needs it."""
    pictures, sides_m = {}, dict[int, float]()
    for part in parts:
        if isinstance(part, Trimesh) and (picture := texture_of(part)):
            uv = np.nan_to_num(part.visual.uv) @ np.eye(2, 3)  # type: ignore[union-attr]
            side_m = np.sqrt(part.area / max(area_of(uv[part.faces]).sum(), 1e-9))
            pictures[id(picture)], sides_m[id(picture)] = picture, max(sides_m.get(id(picture), 0.0), side_m)
    shrunk = {}
    for key, picture in pictures.items():
        scale = min(sides_m[key] / FINEST_TEXEL_M / np.sqrt(picture.width * picture.height), 1.0)
        size = int(np.ceil(scale * picture.width)) or 1, int(np.ceil(scale * picture.height)) or 1
        shrunk[key] = np.asarray(picture.convert("RGB").resize(size, Image.Resampling.BOX))
    return shrunk
