"""All of a mesh's textures in one array, for the ray caster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array
from PIL import Image

from ..geometry.parts import area_of
from ..geometry.textures import Texture

FINEST_TEXEL_M = 0.003
"""About a pixel, across a room. A finer texture is shrunk to this, or it would shimmer."""
WHITE = np.full((1, 1, 4), 255, np.uint8)


@dataclass(frozen=True, eq=False)
class Atlas:
    texels: UInt8[Array, "texels 4"]
    pictures: Int[Array, "faces 3"]
    """Each face's first texel, and its picture's width and height."""
    uv: Float[Array, "faces 3 2"]
    has_holes: bool

    @classmethod
    def of(
        cls,
        textures: Sequence[Texture],
        vertices: Float[Array, "vertices 3"],
        faces: Int[Array, "faces 3"],
        texel_m: float = FINEST_TEXEL_M,
    ) -> "Atlas | None":
        """None if there is no picture."""
        counts = [len(one.uv) for one in textures]
        shrunk = _shrunk(textures, vertices, np.split(faces, np.cumsum(counts)[:-1]), texel_m)
        if not shrunk:
            return None
        shrunk[id(None)] = WHITE
        firsts = dict(zip(shrunk, np.cumsum([0, *(one.size // 4 for one in shrunk.values())])))
        pictures = [(firsts[id(one.picture)], *shrunk[id(one.picture)].shape[1::-1]) for one in textures]
        return cls(
            np.concatenate([one.reshape(-1, 4) for one in shrunk.values()]),
            np.repeat(np.array(pictures, np.int32), counts, axis=0),
            np.nan_to_num(np.concatenate([one.uv for one in textures], dtype=np.float32)),
            any(one.is_cut_out for one in textures),
        )

    def of_faces(self, kept: Bool[Array, "faces"]) -> "Atlas":
        return replace(self, pictures=self.pictures[kept], uv=self.uv[kept])

    def at(self, faces: Int[Array, "n"], weights: Float[Array, "n 3"]) -> UInt8[Array, "n 4"]:
        u, v = np.einsum("nc,nck->kn", weights, self.uv.take(faces, axis=0))
        first, width, height = self.pictures.take(faces, axis=0).T
        column, row = ((at - np.floor(at)) * np.float32(0.99999) for at in (u, -v))
        texel = first + (row * height).astype(np.int32) * width + (column * width).astype(np.int32)
        return self.texels.take(texel, axis=0)


def _shrunk(
    textures: Sequence[Texture], vertices: Float[Array, "vertices 3"], faces: Sequence[Array], texel_m: float
) -> dict[int, UInt8[Array, "rows columns 4"]]:
    """By the identity of each picture, as fine as the texture that stretches it most needs it."""
    pictures, sides_m = {}, dict[int, float]()
    for one, own in zip(textures, faces):
        if one.picture:
            key, covered = id(one.picture), area_of(np.nan_to_num(one.uv) @ np.eye(2, 3)).sum()
            side_m = np.sqrt(area_of(vertices[own]).sum() / max(covered, 1e-9))
            pictures[key], sides_m[key] = (one.picture, one.is_cut_out), max(sides_m.get(key, 0.0), side_m)
    shrunk = {}
    for key, (picture, is_cut_out) in pictures.items():
        scale = min(sides_m[key] / texel_m / np.sqrt(picture.width * picture.height), 1.0)
        size = int(np.ceil(scale * picture.width)) or 1, int(np.ceil(scale * picture.height)) or 1
        small = picture.convert("RGBA" if is_cut_out else "RGB").resize(size, Image.Resampling.BOX)
        shrunk[key] = np.asarray(small.convert("RGBA"))
    return shrunk
