"""Points spread over surfaces."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from trimesh import PointCloud, Trimesh

from .compiled import kernel
from .shape import thin


def surface_points(
    parts: Sequence[Trimesh | PointCloud], spacing_m: float, thinned: bool = True
) -> Float[Array, "n 3"]:
    """Points about `spacing_m` apart on every mesh, with no gaps and no randomness. A cloud gives its own points."""
    points = [np.asarray(part.vertices) for part in parts]
    points += [_on_triangles(_coarse(part, spacing_m), 0.75 * spacing_m) for part in parts if isinstance(part, Trimesh)]
    return thin(np.concatenate(points), spacing_m) if thinned else np.concatenate(points)


def triangle_points(triangles: Float[Array, "faces 3 3"], spacing_m: float) -> Float[Array, "n 3"]:
    """The corners, and points at most `spacing_m` apart between them."""
    return np.concatenate([triangles.reshape(-1, 3), _on_triangles(triangles, spacing_m)])


def _coarse(mesh: Trimesh, spacing_m: float) -> Float[Array, "faces 3 3"]:
    """The triangles that need points besides their corners. Most of a scan's do not."""
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    a, b, c = (vertices.take(corners, axis=0) for corners in faces.T)
    longest = np.max([np.einsum("fk,fk->f", edge, edge) for edge in (b - a, c - b, a - c)], axis=0)
    return vertices[faces[longest > (0.75 * spacing_m) ** 2]]


def _on_triangles(triangles: Float[Array, "faces 3 3"], spacing_m: float) -> Float[Array, "n 3"]:
    """Rows of points parallel to each triangle's longest edge, so that a sliver is covered as well as a slab."""
    lengths = np.linalg.norm(np.roll(triangles, -1, axis=1) - triangles, axis=2)
    order = (lengths.argmax(axis=1)[:, None] + np.arange(3)) % 3
    a, b, apex = np.take_along_axis(np.asarray(triangles), order[..., None], axis=1).swapaxes(0, 1)
    base = lengths.max(axis=1)
    height = np.linalg.norm(np.cross(b - a, apex - a), axis=1) / base.clip(1e-9)
    return _in_rows(a, b, apex, base, np.where(base > spacing_m, np.ceil(height / spacing_m), 0), spacing_m)


@kernel
def _in_rows(
    a: Float[Array, "faces 3"],
    b: Float[Array, "faces 3"],
    apex: Float[Array, "faces 3"],
    base: Float[Array, "faces"],
    rows: Int[Array, "faces"],
    spacing_m: float,
) -> Float[Array, "n 3"]:
    """Objects' frames in stored runs rest on these very roundings, since many points lie on a cell's edge."""
    count = 0
    for face in range(len(rows)):
        for row in range(rows[face]):
            count += int(np.ceil(base[face] * (1 - row / rows[face]) / spacing_m))
    points, count = np.empty((count, 3)), 0
    for face in range(len(rows)):
        for row in range(rows[face]):
            rise = row / rows[face]
            parts = int(np.ceil(base[face] * (1 - rise) / spacing_m))
            for part in range(parts):
                for axis in range(3):
                    on_base = a[face, axis] + part / parts * (b[face, axis] - a[face, axis])
                    points[count, axis] = on_base * (1 - rise) + apex[face, axis] * rise
                count += 1
    return points
