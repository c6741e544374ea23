"""The cubes that any triangle may touch. They rule out most short rays for a tenth of the cost of casting them."""

import numpy as np
from jaxtyping import Bool, Float, Float32, Int
from numpy import ndarray as Array

from .compiled import helper, kernel
from .rays import Meshes, as_one_mesh

FINEST_M, MOST_VOXELS = 0.06, 2**22
ROUNDING_M = 1e-3
MOST_LOOKS = 27
"""A ray whose box has more voxels than this is sooner cast."""


class TriangleVoxels:
    def __init__(self, meshes: Meshes) -> None:
        vertices, faces = as_one_mesh(meshes or [(np.zeros((1, 3)), np.zeros((0, 3), int))])
        low, high = np.array([(axis.min(), axis.max()) for axis in vertices.T]).T
        self._side_m = max(FINEST_M, float(np.cbrt(np.prod(high - low + 1) / MOST_VOXELS)))
        self._low = low - self._side_m / 2  # so that a floor is not in two layers
        shape = ((high - self._low) / self._side_m).astype(int) + 1
        self._taken = _touched((vertices - self._low) / self._side_m, faces, ROUNDING_M / self._side_m, *shape)

    def may_cut(self, starts: Float[Array, "rays 3"], moves: Float[Array, "rays 3"]) -> Int[Array, "n"]:
        """The rays that may meet a triangle."""
        return _may_cut(self._taken, self._low, self._side_m, starts, moves)


@helper
def _span(low: float, high: float, size: int) -> tuple[int, int]:
    """The voxels along one axis, as for `range`. What is beyond the grid counts as at its edge."""
    return int(min(low, size - 1)) if low > 0 else 0, 1 + (int(min(high, size - 1)) if high > 0 else 0)


@kernel
def _touched(
    vertices: Float[Array, "vertices 3"],
    faces: Int[Array, "faces 3"],
    margin: float,
    width: int,
    depth: int,
    height: int,
) -> Bool[Array, "x y z"]:
    """The voxels that meet both a triangle's box and its plane. All is measured in voxels."""
    taken = np.zeros((width, depth, height), np.bool_)
    for face in range(len(faces)):
        a, b, c = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        x0, x1 = _span(min(a[0], b[0], c[0]) - margin, max(a[0], b[0], c[0]) + margin, width)
        y0, y1 = _span(min(a[1], b[1], c[1]) - margin, max(a[1], b[1], c[1]) + margin, depth)
        z0, z1 = _span(min(a[2], b[2], c[2]) - margin, max(a[2], b[2], c[2]) + margin, height)
        nx = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
        ny = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
        nz = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        reach = (0.5 + margin) * (abs(nx) + abs(ny) + abs(nz)) + 1e-9
        rise = nz if abs(nz) > 1e-15 else 1e-15  # an upright plane then meets all of a column or none
        for x in range(x0, x1):
            for y in range(y0, y1):
                middle = a[2] - 0.5 - (nx * (x + 0.5 - a[0]) + ny * (y + 0.5 - a[1])) / rise
                low, high = max(middle - reach / abs(rise), z0), min(middle + reach / abs(rise), z1 - 1)
                if low <= high:
                    for z in range(int(np.ceil(low)), int(high) + 1):
                        taken[x, y, z] = True
    return taken


@kernel
def _may_cut(
    taken: Bool[Array, "x y z"],
    low: Float[Array, "3"],
    side_m: float,
    starts: Float32[Array, "rays 3"],
    moves: Float32[Array, "rays 3"],
) -> Int[Array, "n"]:
    rays, count, scale = np.empty(len(starts), np.int64), 0, 1 / side_m
    for ray in range(len(starts)):
        u, v, w = (
            (starts[ray, 0] - low[0]) * scale,
            (starts[ray, 1] - low[1]) * scale,
            (starts[ray, 2] - low[2]) * scale,
        )
        du, dv, dw = moves[ray, 0] * scale, moves[ray, 1] * scale, moves[ray, 2] * scale
        x0, x1 = _span(u + min(du, 0.0), u + max(du, 0.0), taken.shape[0])
        y0, y1 = _span(v + min(dv, 0.0), v + max(dv, 0.0), taken.shape[1])
        z0, z1 = _span(w + min(dw, 0.0), w + max(dw, 0.0), taken.shape[2])
        near = (x1 - x0) * (y1 - y0) * (z1 - z0) > MOST_LOOKS
        for x in range(x0, x0 if near else x1):
            for y in range(y0, y1):
                for z in range(z0, z1):
                    near |= taken[x, y, z]
        rays[count] = ray
        count += near
    return rays[:count]
