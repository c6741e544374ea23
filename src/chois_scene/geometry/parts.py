"""A part is one mesh with one material, or one cloud of points. Parts are never changed, so they share materials."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from trimesh import PointCloud, Trimesh
from trimesh.visual import ColorVisuals, TextureVisuals

Part = Trimesh | PointCloud
LEVEL = 0.99
"""A face is level if its unit normal has more height than this."""


def placed(part: Part, matrix: Float[Array, "4 4"]) -> Part:
    """The part under any affine transform. trimesh's own copy would duplicate every texture."""
    vertices = np.asarray(part.vertices) @ matrix[:3, :3].T + matrix[:3, 3]
    if isinstance(part, PointCloud):
        return PointCloud(vertices, part.colors if len(part.colors) else None)
    faces = part.faces[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else part.faces
    return Trimesh(vertices, faces, visual=_visual(part, slice(None), slice(None)), process=False)


def with_faces(mesh: Trimesh, kept: Bool[Array, "faces"]) -> Trimesh:
    """Some faces of a mesh, with only the vertices that they use."""
    faces, used = np.asarray(mesh.faces)[kept], np.zeros(len(mesh.vertices), bool)
    used[faces] = True
    if kept.all() and used.all():
        return mesh
    return Trimesh(mesh.vertices[used], (np.cumsum(used) - 1)[faces], visual=_visual(mesh, used, kept), process=False)


def box_of(points: Float[Array, "n d"]) -> Float[Array, "2 d"]:
    axes = np.ascontiguousarray(points.T)  # NumPy reduces rows far faster than columns
    return np.array([axes.min(axis=1), axes.max(axis=1)])


def bounds_of(parts: Iterable[Part]) -> Float[Array, "2 3"]:
    return box_of(np.concatenate([box_of(part.vertices) for part in parts]))


def vertices_of(parts: Iterable[Part]) -> Float[Array, "n 3"]:
    return np.concatenate([np.asarray(part.vertices) for part in parts])


def triangles_of(parts: Iterable[Part]) -> Float[Array, "faces 3 3"]:
    meshes = [np.asarray(part.vertices).take(part.faces, axis=0) for part in parts if isinstance(part, Trimesh)]
    return np.concatenate([np.zeros((0, 3, 3)), *meshes])


def area_vectors(triangles: Float[Array, "faces 3 3"]) -> Float[Array, "faces 3"]:
    """Each triangle's normal, as long as its area."""
    first, second, third = triangles.transpose(1, 2, 0)
    (a, b, c), (d, e, f) = second - first, third - first
    return np.array([b * f - c * e, c * d - a * f, a * e - b * d]).T / 2  # a third of the time of `np.cross`


def area_of(triangles: Float[Array, "faces 3 3"]) -> Float[Array, "faces"]:
    return np.linalg.norm(area_vectors(triangles), axis=1)


def is_level(triangles: Float[Array, "faces 3 3"], least: float = LEVEL) -> Bool[Array, "faces"]:
    vectors = area_vectors(triangles)
    return np.abs(vectors[:, 2]) > least * np.linalg.norm(vectors, axis=1)


def _visual(mesh: Trimesh, vertices: Array | slice, faces: Array | slice) -> ColorVisuals | TextureVisuals:
    visual = mesh.visual
    if isinstance(visual, TextureVisuals):
        copy = TextureVisuals(material=visual.material)
        for name, values in visual.vertex_attributes.data.items():
            copy.vertex_attributes[name] = values[vertices]
        return copy
    if visual is not None and visual.kind == "vertex":
        return ColorVisuals(vertex_colors=visual.vertex_colors[vertices])
    if visual is not None and visual.kind == "face":
        return ColorVisuals(face_colors=visual.face_colors[faces])
    return ColorVisuals()
