"""What a decoder makes of a file: plain values, which can be passed between processes.

Decoders import little else, so that their process starts quickly.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..limits import check_count


class Material(NamedTuple):
    name: str | None = None
    rgb: tuple[float, ...] = (0.6, 0.6, 0.6)
    opacity: float = 1.0
    transmission: float = 0.0
    texture: str | bytes | None = None
    """An image file's name as the scene's file has it, or its contents."""
    uv_matrix: Float[Array, "2 3"] | None = None


class Polygons(NamedTuple):
    vertices: Float[Array, "n 3"]
    corners: Int[Array, "corners"]
    """The vertices of each polygon, one polygon after another."""
    sizes: Int[Array, "polygons"]
    uv: Float[Array, "corners 2"] | None = None
    slots: Int[Array, "polygons"] | None = None
    """Which of its placement's materials each polygon has."""


class DecodedNode(NamedTuple):
    name: str
    parent: int | None
    """An earlier placement."""
    matrix: Float[Array, "4 4"]
    """To the file's frame."""
    meshes: list[tuple[Polygons, list[Material]]]


@dataclass
class DecodedScene:
    source: str
    up: str | None = None
    scale: float | None = None
    srgb: bool = False
    """Whether its colours are as a screen shows them, and not in linear light."""
    placements: list[DecodedNode] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _vertices: int = 0
    _faces: int = 0
    _depths: list[int] = field(default_factory=list)

    def place(self, name: str, parent: int | None, matrix: Float[Array, "4 4"]) -> int:
        self._depths.append(1 if parent is None else self._depths[parent] + 1)
        check_count(self.source, self._depths[-1], "levels of nodes")
        check_count(self.source, len(self._depths), "nodes")
        self.placements.append(DecodedNode(name, parent, np.asarray(matrix, float), []))
        return len(self.placements) - 1

    def count(self, vertices: int, triangles: int) -> None:
        """To be called for each use of a mesh, and before it is decoded if its size is known by then."""
        self._vertices, self._faces = self._vertices + vertices, self._faces + triangles
        check_count(self.source, self._vertices, "vertices")
        check_count(self.source, self._faces, "faces")
