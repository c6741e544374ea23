"""From a scanned mesh with an object id on each face to a scene. Replica, ScanNet and HM3D all come this way."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from trimesh import Trimesh

from ...geometry.parts import area_of, triangles_of
from ..labels import UNLABELLED, label_of
from ..scene import Instance, Scene
from .clusters import groups_of
from .limits import check_extent, check_surface
from .options import ReaderOptions
from .repair.meshes import repaired_mesh
from .scans import scan_unit, settled

NO_OBJECT = 0
"""The id of the faces that nobody has labelled."""


class ObjectClass(NamedTuple):
    name: str
    source_id: str


def scene_of_mesh(
    path: Path,
    vertices: Float[Array, "vertices 3"],
    colours: UInt8[Array, "vertices 4"],
    faces: Int[Array, "faces 3"],
    object_ids: Int[Array, "faces"],
    classes: Mapping[int, ObjectClass],
    options: ReaderOptions,
    warnings: Sequence[str] = (),
) -> Scene:
    """In the file's frame and units. `classes` is by object id. Objects are named by class and id, as `chair_12`."""
    scale, notes = scan_unit(vertices, options)
    vertices = vertices if scale == 1 else scale * vertices
    check_extent(str(path), vertices)
    instances = [
        _instance(int(object_ids[k[0]]), _mesh(vertices, colours, faces[k]), classes) for k in groups_of(object_ids)
    ]
    check_surface(str(path), sum(area_of(triangles_of(instance.parts)).sum() for instance in instances))
    return settled(path, instances, scale, options, [*notes, *warnings], partial(repaired_mesh, instances))


def _mesh(vertices: Float[Array, "n 3"], colours: UInt8[Array, "n 4"], faces: Int[Array, "faces 3"]) -> Trimesh:
    corners, places = faces.ravel(), np.empty(len(vertices), np.int32)  # only the used part is ever touched
    places[corners] = np.arange(len(corners))
    used = corners[places[corners] == np.arange(len(corners))]  # each once, with no sorting
    places[used] = np.arange(len(used))
    return Trimesh(vertices[used], places[faces], vertex_colors=colours[used], process=False)


def _instance(object_id: int, mesh: Trimesh, classes: Mapping[int, ObjectClass]) -> Instance:
    name, source_id = classes.get(object_id, ObjectClass(UNLABELLED, "-1"))
    leftover = object_id <= NO_OBJECT and name == UNLABELLED
    return Instance(f"{name}_{object_id}", label_of(name), (mesh,), source_id, fixed=leftover)
