"""A picture on some faces of a mesh."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float, UInt8
from numpy import ndarray as Array

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, eq=False)
class Texture:
    """A mesh has these in the order of its faces. A point's colour is its texel times its vertices' colour."""

    uv: Float[Array, "faces 3 2"]
    """Of each corner. It repeats, and starts at the picture's bottom left."""
    picture: "Image | None" = None
    """None is white."""
    is_cut_out: bool = False
    """Whether there is no surface where the picture's alpha is under a half, as round the strands of a hair card."""

    @classmethod
    def plain(cls, faces: int) -> "Texture":
        return cls(np.broadcast_to(np.float32(0), (faces, 3, 2)))

    def at_corners(self) -> UInt8[Array, "faces 3 3"]:
        texels = np.asarray(self.picture.convert("RGB")) if self.picture else np.full((1, 1, 3), 255, np.uint8)
        column, row = np.moveaxis((self.uv * [1, -1] % 1 * texels.shape[1::-1]).astype(int), -1, 0)
        return texels[row % len(texels), column % texels.shape[1]]
