"""Things to draw, as surfaces for the ray caster."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import trimesh
from jaxtyping import Float
from numpy import ndarray as Array
from trimesh import PointCloud, Trimesh

from ..motion.body import Body
from ..motion.kinematics import Poses
from ..motion.rotations import transform
from ..scenes.colours import vertex_colours
from .raycast import Surface


def surface_of(parts: Sequence[Trimesh | PointCloud], scenery: bool = False, point_size_m: float = 0.04) -> Surface:
    """All the parts as one surface. The points of a cloud become cubes."""
    pieces = [
        _cubes(part, point_size_m)
        if isinstance(part, PointCloud)
        else (part.vertices, part.faces, vertex_colours(part))
        for part in parts
    ]
    vertices, faces, colours = zip(*pieces)
    firsts = np.cumsum([0, *map(len, vertices)])
    faces = tuple(part + first for part, first in zip(faces, firsts))
    return Surface(np.concatenate(vertices), np.concatenate(faces), np.concatenate(colours), scenery=scenery)


def moved(surface: Surface, pose: Float[Array, "4 4"]) -> Surface:
    return replace(surface, vertices=transform(pose, surface.vertices))


def person_at(body: Body, poses: Poses, frame: int) -> Surface:
    return Surface(body.skin(poses.joints[frame], poses.global_rotations[frame]), body.faces, body.colours, smooth=True)


def _cubes(cloud: PointCloud, side_m: float) -> tuple[Array, Array, Array]:
    cube = trimesh.creation.box([side_m] * 3)
    vertices = (np.asarray(cloud.vertices)[:, None] + cube.vertices).reshape(-1, 3)
    faces = (np.arange(len(cloud.vertices))[:, None, None] * 8 + cube.faces).reshape(-1, 3)
    return vertices, faces, np.repeat(vertex_colours(cloud), 8, axis=0)
