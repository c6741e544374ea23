"""Reads a Replica `mesh_semantic.ply`: quads or triangles with an instance id each, z up and not quite level."""

from pathlib import Path

import numpy as np

from ...errors import InputError
from ..labels import UNLABELLED
from ..scene import Scene
from . import ply
from .options import ReaderOptions
from .scanned_meshes import ObjectClass, ScannedMesh, scene_of_mesh
from .semantics import INFO, semantics_beside

MESH = "mesh_semantic.ply"
OBJECT_ID = "object_id"


def read_replica(path: Path, content: ply.Ply, options: ReaderOptions) -> Scene:
    assert content.faces is not None
    vertices, semantics = ply.positions(path, content.vertices), semantics_beside(path)
    if semantics is None:
        raise InputError(f"{path} needs its class names, which belong in {path.with_name(INFO)}.")
    faces, owners = ply.triangles(path, content)
    mesh = ScannedMesh(vertices, ply.colours(content.vertices), faces, np.asarray(content.faces[OBJECT_ID])[owners])
    classes = {
        object_id: ObjectClass(semantics.names.get(class_id, UNLABELLED), str(class_id))
        for object_id, class_id in semantics.classes.items()
    }
    return scene_of_mesh(path, mesh, classes, options)
