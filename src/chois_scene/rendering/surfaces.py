"""Things to draw, as surfaces for the ray caster."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import trimesh
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import ConvexHull, cKDTree
from trimesh import Trimesh

from ..body.body import BODIES_KEPT, Body
from ..body.kinematics import Poses
from ..geometry.parts import Part, area_vectors
from ..geometry.shape import thin
from ..geometry.transforms import transform, unit
from ..scenes.colours import texture_colours, texture_of, vertex_colours
from ..scenes.open3d_extra import surface_over
from .atlas import Atlas
from .raycast import Surface

ColouredMesh = tuple[Array, Array, Array]
"""Vertices, faces, and a colour for each vertex."""
TEXEL_M, MOST_TEXELS = 0.04, 400_000
"""A film's scenery is cut and capped without its textures, so textured faces are cut into triangles this long,
or longer if too many."""


def surface_of(parts: Sequence[Part], point_size_m: float = 0.04) -> Surface:
    """All the parts as one surface. A cloud gets a surface if Open3D is there, and its other points become cubes."""
    textured_m2 = sum(part.area for part in parts if isinstance(part, Trimesh) and texture_of(part))
    texel_m = max(TEXEL_M, np.sqrt(8 * textured_m2 / MOST_TEXELS))
    vertices, faces, colours = zip(*(piece for part in parts for piece in _pieces(part, point_size_m, texel_m)))
    return Surface(*trimesh.util.append_faces(vertices, faces), np.concatenate(colours))


def moved(surface: Surface, pose: Float[Array, "4 4"]) -> Surface:
    return replace(surface, vertices=transform(pose, surface.vertices))


@lru_cache(maxsize=BODIES_KEPT)
def atlas_of(body: Body) -> Atlas | None:
    return Atlas.of(body.textures, body.vertices, body.faces)


def person_at(body: Body, poses: Poses, frame: int) -> Surface:
    vertices = body.skin(poses.joints[frame], poses.global_rotations[frame])
    facing = unit(area_vectors(vertices[body.faces]) * 1e6).repeat(3, axis=0)
    normals = np.column_stack([np.bincount(body.faces.ravel(), axis, len(vertices)) for axis in facing.T])
    return Surface(vertices, body.faces, body.colours, unit(normals).astype(np.float32), atlas=atlas_of(body))


def hull_round(points: Float[Array, "n 3"], margin_m: float) -> Surface:
    """A coarse stand-in for what lies round some points, to test lines of sight against."""
    spread = (points[:, None] + margin_m * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
    return Surface(spread, ConvexHull(spread).simplices, np.zeros(spread.shape, np.uint8))


def _pieces(part: Part, point_size_m: float, texel_m: float) -> Iterator[ColouredMesh]:
    if isinstance(part, Trimesh):
        yield _texels(part, texel_m) if texture_of(part) else _plain(part)
        return
    points = thin(np.asarray(part.vertices), point_size_m / 2)
    if (mesh := surface_over(part)) is not None:
        yield _plain(mesh)
        points = points[cKDTree(mesh.vertices[np.unique(mesh.faces)]).query(points)[0] > point_size_m / 2]
    yield _cubes(points, vertex_colours(part)[cKDTree(part.vertices).query(points)[1]], point_size_m)


def _plain(mesh: Trimesh) -> ColouredMesh:
    return mesh.vertices, mesh.faces, vertex_colours(mesh)


def _cubes(points: Float[Array, "n 3"], colours: Array, side_m: float) -> ColouredMesh:
    cube = trimesh.creation.box([side_m] * 3)
    faces = (np.arange(len(points))[:, None, None] * 8 + cube.faces).reshape(-1, 3)
    return (points[:, None] + cube.vertices).reshape(-1, 3), faces, np.repeat(colours, 8, axis=0)


def _texels(mesh: Trimesh, side_m: float) -> ColouredMesh:
    """Each face is halved across its longest edge until it is small, and takes the colour at its centre."""
    done: list[Array] = []
    waiting = np.hstack([mesh.vertices, mesh.visual.uv])[mesh.faces]  # type: ignore[union-attr]
    while len(waiting):
        lengths = np.linalg.norm((np.roll(waiting, -1, axis=1) - waiting)[..., :3], axis=2)
        long = (lengths.max(axis=1) > side_m) & (sum(map(len, done)) + len(waiting) < 2 * MOST_TEXELS)
        done.append(waiting[~long])
        order = (lengths[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, apex = np.take_along_axis(waiting[long], order[..., None], axis=1).swapaxes(0, 1)
        waiting = np.concatenate(
            [np.stack(corners, axis=1) for corners in ((a, (a + b) / 2, apex), ((a + b) / 2, b, apex))]
        )
    corners = np.concatenate(done)
    colours = np.repeat(texture_colours(mesh, corners[..., 3:].mean(axis=1)), 3, axis=0)
    return corners[..., :3].reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), colours
