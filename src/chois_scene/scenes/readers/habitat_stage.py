"""Cuts a Habitat stage, which is a building's bare shell with no labels, into floor, ceiling and wall."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Shaped
from numpy import ndarray as Array
from trimesh import Trimesh

from ...errors import InputError
from ...geometry.parts import LEVEL, with_faces
from ..levels import LEAST_FLOOR_M2
from ..scene import Instance

FLOOR_WITHIN_M, FLOOR_THICKNESS_M = 0.3, 0.04
"""The floor is looked for this near to the stage's zero, and takes in what is level and this near to it."""
CEILING_ABOVE_M = 2.0


def floor_height(source: str, meshes: Sequence[Trimesh]) -> float:
    """Of the upward surface that covers most near z = 0."""
    heights = np.concatenate([mesh.triangles_center[:, 2] for mesh in meshes])
    areas = np.concatenate([mesh.area_faces * (mesh.face_normals[:, 2] > LEVEL) for mesh in meshes])
    areas[np.abs(heights) > FLOOR_WITHIN_M] = 0
    if areas.sum() < LEAST_FLOOR_M2:
        raise InputError(
            f"The stage of {source} has no floor: no level surface of {LEAST_FLOOR_M2:.0f} m2 near y = 0. "
            "Check `up` and `scale` in the stage's config."
        )
    return float(np.quantile(heights, 0.5, weights=areas, method="inverted_cdf"))


def split_stage(meshes: Sequence[Trimesh], template: str) -> list[Instance]:
    """From meshes in the world frame. All that is neither floor nor ceiling counts as wall, stairs included."""
    parts: dict[str, list[Trimesh]] = {}
    for mesh in meshes:
        labels = _face_labels(mesh)
        for label in np.unique(labels):
            parts.setdefault(str(label), []).append(with_faces(mesh, labels == label))
    return [Instance(label, label, tuple(group), template, fixed=True) for label, group in sorted(parts.items())]


def _face_labels(mesh: Trimesh) -> Shaped[Array, "faces"]:
    level, heights = np.abs(mesh.face_normals[:, 2]) > LEVEL, mesh.triangles_center[:, 2]
    is_floor, is_ceiling = level & (heights < FLOOR_THICKNESS_M), level & (heights > CEILING_ABOVE_M)
    return np.select([is_floor, is_ceiling], ["floor", "ceiling"], "wall")
