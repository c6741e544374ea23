"""Gives a scanned mesh's unlabelled faces to the things that they belong to, and drops those that float."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter
from scipy.spatial import cKDTree
from trimesh import Trimesh

from ....geometry.cloud import surface_tree
from ....geometry.parts import area_of, triangles_of, vertices_of, with_faces
from ...labels import BUILDING, UNLABELLED
from ...scene import Instance
from ..clusters import connected_faces, outline_of, outside
from ..strays import is_loose, nearest_owners
from .cloud import DROPPED, SPARE

SEAM_M, WELD_M, SEARCH_CELL_M = 0.03, 0.001, 0.1
"""Vertices of two instances meet within the first, and those of one mesh are the same within the second."""
SOLE_SHARE = 0.9
"""A patch belongs to a thing that has this share of its seam."""
FLOATING_M2 = 0.1
"""A smaller patch that meets nothing is noise."""


def repaired_mesh(
    instances: list[Instance], levelling: Float[Array, "4 4"], floors: list[float], as_given: set[str]
) -> list[Instance]:
    instances = [instance.transformed(levelling) for instance in instances]
    unlabelled = [one for one in instances if one.label == UNLABELLED and one.name not in as_given]
    things = [one for one in instances if one not in unlabelled]
    parts = {one: list(one.parts) for one in instances}
    for instance in unlabelled:
        (mesh,) = instance.parts
        assert isinstance(mesh, Trimesh)
        if instance.fixed:
            owners = _face_owners(mesh, things, floors)
        else:  # it has an id of its own
            owners = np.full(len(mesh.faces), _thing_completed_by(instance, things))
        if (owners != SPARE).any():
            parts[instance] = []
            for owner in np.unique(owners[owners != DROPPED]):
                parts[instance if owner == SPARE else things[owner]].append(with_faces(mesh, owners == owner))
    return [one if own == [*one.parts] else replace(one, parts=tuple(own)) for one, own in parts.items() if own]


def _face_owners(mesh: Trimesh, things: list[Instance], floors: list[float]) -> Int[Array, "faces"]:
    """A patch goes whole to a thing that is all it meets, or all but the building if it lies under or over that thing.

    Of the other patches, each face goes to the loose thing that it is on.
    """
    vertices, faces, triangles = np.asarray(mesh.vertices), np.asarray(mesh.faces), triangles_of([mesh])
    met, areas, owners = _things_met(vertices, things), area_of(triangles), np.full(len(faces), SPARE)
    furniture = np.array([one.kind not in BUILDING for one in things])
    for patch in connected_faces(vertices, faces, WELD_M):
        seam = met[faces[patch]]
        counts = np.bincount(seam[seam != SPARE])
        if not len(counts):
            owners[patch] = DROPPED if areas[patch].sum() < FLOATING_M2 else SPARE
            continue
        best = int((counts * furniture[: len(counts)]).argmax())
        if furniture[best] and counts[best]:
            sole = counts[best] >= SOLE_SHARE * counts.sum()
            legs = counts[best] == counts @ furniture[: len(counts)] and _is_within(triangles[patch], things[best])
            owners[patch] = best if sole or legs else SPARE
    rest = np.flatnonzero(owners == SPARE)
    loose = {number: vertices_of(one.parts) for number, one in enumerate(things) if is_loose(one)}
    owners[rest] = nearest_owners(triangles[rest].mean(axis=1), loose, floors)
    return owners


def _is_within(triangles: Float[Array, "faces 3 3"], thing: Instance) -> bool:
    """Seen from above."""
    return bool(outside(vertices_of(thing.parts), triangles.reshape(-1, 3)).max() <= 2 * SEAM_M)


def _things_met(vertices: Float[Array, "n 3"], things: list[Instance]) -> Int[Array, "n"]:
    """For each vertex, the thing that has one at about the same place."""
    low = vertices.min(axis=0) - 2 * SEARCH_CELL_M
    shape = ((vertices.max(axis=0) - low) / SEARCH_CELL_M).astype(int) + 3

    def cells(points: Array) -> Array:
        return np.ravel_multi_index(tuple(((points - low) / SEARCH_CELL_M).astype(int).T), shape, "clip")

    around: Bool[Array, "x y z"] = np.zeros(shape, bool)
    around.put(cells(vertices), True)
    around = maximum_filter(around, 3)
    near = [own[around.take(cells(own))] for own in (vertices_of(one.parts) for one in things)]
    owners = np.append(np.repeat(np.arange(len(things)), [len(own) for own in near]), SPARE)
    return owners[surface_tree(np.concatenate(near)).query(vertices, distance_upper_bound=SEAM_M)[1]]


def _thing_completed_by(piece: Instance, things: list[Instance]) -> int:
    """The loose thing that a piece touches and has the outline of, as the top of a box has; or `SPARE`."""
    for number, thing in enumerate(things):
        if np.abs(thing.bounds - piece.bounds)[:, :2].max() <= 2 * SEAM_M and is_loose(thing):
            own, other = vertices_of(piece.parts), vertices_of(thing.parts)
            alike = np.abs(outline_of(own) - outline_of(other)).max() <= SEAM_M
            if alike and np.isfinite(cKDTree(other).query(own, distance_upper_bound=WELD_M)[0]).any():
                return number
    return SPARE
