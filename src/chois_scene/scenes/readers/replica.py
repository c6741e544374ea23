"""Reads a Replica `mesh_semantic.ply`: quads or triangles with an instance id each, z up and not quite level."""

from pathlib import Path

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from trimesh import Trimesh

from ...errors import InputError
from ..labels import UNLABELLED, label_of
from ..parts import area_of, triangles_of
from ..scene import Instance, Scene
from . import ply
from .clusters import groups_of
from .limits import check_extent, check_surface
from .options import Options
from .scans import scan_unit, settled
from .semantics import INFO, Semantics, semantics_beside

MESH = "mesh_semantic.ply"
OBJECT_ID = "object_id"


def read_replica(path: Path, content: ply.Ply, options: Options) -> Scene:
    assert content.faces is not None
    vertices = ply.positions(path, content.vertices)
    scale, warnings = scan_unit(vertices, options)
    vertices *= scale
    check_extent(str(path), vertices)
    semantics = semantics_beside(path)
    if semantics is None:
        raise InputError(f"{path} needs its class names, which belong in {path.with_name(INFO)}.")
    faces, owners = ply.triangles(path, content)
    ids, colours = np.asarray(content.faces[OBJECT_ID])[owners], ply.colours(content.vertices)
    instances = [_instance(int(ids[k[0]]), _mesh(vertices, colours, faces[k]), semantics) for k in groups_of(ids)]
    check_surface(str(path), sum(area_of(triangles_of(instance.parts)).sum() for instance in instances))
    return settled(path, instances, scale, options, warnings)


def _mesh(vertices: Float[Array, "n 3"], colours: UInt8[Array, "n 4"], faces: Int[Array, "faces 3"]) -> Trimesh:
    corners, places = faces.ravel(), np.empty(len(vertices), np.int32)  # only the used part is ever touched
    places[corners] = np.arange(len(corners))
    used = corners[places[corners] == np.arange(len(corners))]  # each once, with no sorting
    places[used] = np.arange(len(used))
    return Trimesh(vertices[used], places[faces], vertex_colors=colours[used], process=False)


def _instance(object_id: int, mesh: Trimesh, semantics: Semantics) -> Instance:
    """Id 0, when it has no class, is whatever belongs to no object."""
    class_id = semantics.classes.get(object_id, -1)
    name = semantics.names.get(class_id, UNLABELLED)
    leftover = object_id <= 0 and name == UNLABELLED
    return Instance(f"{name}_{object_id}", label_of(name), (mesh,), str(class_id), fixed=leftover)
