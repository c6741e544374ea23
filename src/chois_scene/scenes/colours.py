"""Colours and materials. glTF stores colours in linear light; pictures, textures and people use sRGB."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Float, UInt8
from numpy import ndarray as Array
from PIL.Image import Image
from trimesh import PointCloud, Trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

GAMMA = 2.2
GREY = (190, 190, 190)
CLEAREST = 0.2
"""The alpha that stands for a material which transmits all light, so that a pane can still be seen."""


def linear_from_srgb(colours: UInt8[Array, "... 3"]) -> Float[Array, "... 3"]:
    return (colours / 255.0) ** GAMMA


def vertex_colours(part: Trimesh | PointCloud) -> UInt8[Array, "vertices 3"]:
    """The sRGB colour at each vertex, from whatever the part has: a texture, a plain material or vertex colours."""
    visual, colours = part.visual, np.array(GREY)
    if texture_of(part):
        colours = texture_colours(part, visual.uv)  # type: ignore[union-attr]
    elif (tint := tint_of(part)) is not None:
        colours = 255 * tint
    elif visual is not None and visual.kind in ("vertex", "face"):
        colours = np.asarray(visual.vertex_colors)[:, :3]  # type: ignore[union-attr]
    return np.broadcast_to(colours if colours.size else GREY, (len(part.vertices), 3)).astype(np.uint8)


def texture_of(part: Trimesh | PointCloud) -> Image | None:
    """The picture of a part's base colour, if it has one and says where it goes."""
    mapped = getattr(part.visual, "uv", None) is not None
    return getattr(getattr(part.visual, "material", None), "baseColorTexture", None) if mapped else None


def texture_colours(part: Trimesh | PointCloud, uv: Float[Array, "n 2"]) -> UInt8[Array, "n 3"]:
    """The sRGB colours of a textured part at texture coordinates, which repeat, and start at the bottom left."""
    texture, tint = texture_of(part), tint_of(part)
    assert texture is not None
    column, row = ((np.nan_to_num(uv) * [1, -1] % 1) * texture.size).astype(int).T
    colours = np.asarray(texture.convert("RGB"))[row % texture.height, column % texture.width]
    return colours if tint is None else (colours * tint).astype(np.uint8)


def tint_of(part: Trimesh | PointCloud) -> Float[Array, "3"] | None:
    """The material's base colour in sRGB, from 0 to 1."""
    factor = getattr(getattr(part.visual, "material", None), "baseColorFactor", None)
    return None if factor is None else (factor[:3] / 255) ** (1 / GAMMA)


def matte(name: str | None, linear_rgb: Iterable[float], alpha: float, texture: Image | None) -> PBRMaterial:
    """As glTF has it: an alpha under 1 blends. A texture replaces the colour, as it does in modelling programs."""
    factor = np.nan_to_num([*([1.0] * 3 if texture else linear_rgb), alpha], nan=1.0).clip(0, 1)
    return PBRMaterial(
        name=name,
        baseColorFactor=factor,
        baseColorTexture=texture,
        alphaMode="BLEND" if factor[3] < 1 else None,
        metallicFactor=0.0,
        roughnessFactor=0.8,
    )


def alpha_of(opacity: float, transmission: float) -> float:
    return opacity * max(1 - transmission, CLEAREST)


def painted(mesh: Trimesh, colour: tuple[int, int, int]) -> Trimesh:
    mesh.visual = TextureVisuals(material=matte(None, linear_from_srgb(np.array(colour)), 1.0, None))
    return mesh
