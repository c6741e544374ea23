"""Generated stairs: straight, with a quarter landing, with winders, or with a half landing."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from trimesh import PointCloud, Trimesh

from .colours import painted
from .furniture import OAK

Rectangle = tuple[tuple[float, float], tuple[float, float]]
"""From and to, along x and along y."""
SHAPES = ("straight", "quarter", "winding", "half")
WELL_M, UNDER_TREAD_M = 0.1, 0.3


@dataclass(frozen=True)
class Staircase:
    """It stands in the corner of x < 0 and y > 0, and its top is left towards +y."""

    treads: list[Float[Array, "corners 2"]]
    rise_m: float
    opening: Rectangle
    """Of the floor above."""
    exit_m: tuple[float, float]
    """The range of x over which it meets that floor."""

    @property
    def parts(self) -> list[Trimesh]:
        heights = self.rise_m * np.arange(1, len(self.treads) + 1)
        return [_prism(tread, max(top - UNDER_TREAD_M, 0.0), top) for tread, top in zip(self.treads, heights)]


def staircase(shape: str, height_m: float, risers: int, going_m: float, width_m: float) -> Staircase:
    side = -width_m, 0.0
    if shape == "straight":
        below, start = list[Array](), 1.3
    elif shape == "half":
        first = (-2 * width_m - WELL_M, -width_m - WELL_M)
        below = [_box(first, (width_m + k * going_m, width_m + (k + 1) * going_m)) for k in range(risers // 2 - 1)]
        below, start = [*below[::-1], _box((first[0], 0.0), (0.0, width_m))], width_m
    else:
        below, start = [_box((-width_m - going_m, -width_m), (0.0, width_m))], width_m
        fan = width_m * np.array([[-1, 1], [-1, 0], [-0.42, 0], [0, 0], [0, 0.42], [0, 1]])
        below += [fan[[0, 1, 2]], fan[[0, 2, 3, 4]], fan[[0, 4, 5]]] if shape == "winding" else [fan[[0, 1, 3, 5]]]
    edges = start + going_m * np.arange(risers - len(below))
    treads = [*below, *(_box(side, (near, near + going_m)) for near in edges[:-1])]
    (left, near), far = np.concatenate(treads).min(axis=0), float(edges[-1])
    return Staircase(treads, height_m / risers, ((left, 0.0), (near, far)), side)


def _box(x: tuple[float, float], y: tuple[float, float]) -> Float[Array, "4 2"]:
    return np.array([(a, b) for a in x for b in y])


def _prism(corners: Float[Array, "n 2"], bottom: float, top: float) -> Trimesh:
    return painted(PointCloud(np.vstack([np.insert(corners, 2, z, axis=1) for z in (bottom, top)])).convex_hull, OAK)
