"""Colours. glTF stores them in linear light; pictures, textures and people use sRGB."""

import numpy as np
from jaxtyping import Float, UInt8
from numpy import ndarray as Array
from trimesh import PointCloud, Trimesh

GAMMA = 2.2
GREY = (190, 190, 190)


def linear_from_srgb(colours: UInt8[Array, "... 3"]) -> Float[Array, "... 3"]:
    return (colours / 255.0) ** GAMMA


def vertex_colours(part: Trimesh | PointCloud) -> UInt8[Array, "vertices 3"]:
    """The sRGB colour at each vertex, from whatever the part has: a texture, a plain material or vertex colours."""
    visual = part.visual
    material = getattr(visual, "material", None)
    factor = getattr(material, "baseColorFactor", None)
    colours: Array = np.array(GREY)
    if factor is not None and getattr(material, "baseColorTexture", None) is None:
        colours = 255 * (factor[:3] / 255) ** (1 / GAMMA)
    elif material is not None:
        colours = np.asarray(visual.to_color().vertex_colors)[..., :3]  # type: ignore[union-attr]
    elif visual is not None and visual.kind is not None:
        colours = np.asarray(visual.vertex_colors)[:, :3]  # type: ignore[union-attr]
    return np.broadcast_to(colours if colours.size else GREY, (len(part.vertices), 3)).astype(np.uint8)
