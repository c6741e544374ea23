"""Reads Replica's files.

`mesh_semantic.ply` has quads or triangles with an instance id each, z up and not quite level. `info_semantic.json`
names its classes, or those of any labelled cloud.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ...errors import InputError
from ..labels import UNLABELLED
from ..scene import Scene
from . import ply
from .limits import refusing
from .options import ReaderOptions
from .repair.boxes import Box
from .scanned_meshes import ObjectClass, scene_of_mesh

INFO = "info_semantic.json"
MESH = "mesh_semantic.ply"
OBJECT_ID = "object_id"


@dataclass(frozen=True)
class Semantics:
    names: dict[int, str]
    """By class id."""
    classes: dict[int, int]
    """The class id of each object id."""
    boxes: list[Box]


def semantics_beside(scan: Path) -> Semantics | None:
    path = next((place for place in (scan.parent / INFO, scan.parent / "habitat" / INFO) if place.is_file()), None)
    if path is None:
        return None
    with refusing(f"{path} does not list `classes` with an `id` and a `name` each", OSError):
        info = json.loads(path.read_bytes())
        names = {int(entry["id"]): str(entry["name"]) for entry in info["classes"]}
        listed = {int(entry["id"]): int(entry["class_id"]) for entry in info.get("objects", ())}
        return Semantics(names, listed | dict(enumerate(map(int, info.get("id_to_label", ())))), _boxes(info))


def _boxes(info: dict[str, Any]) -> list[Box]:
    """Replica gives a box's centre along the box's own axes, and its rotation as x, y, z, w. Boxes are only a help."""
    try:
        listed = [(one["class_id"], one["oriented_bbox"]) for one in info["objects"] if "oriented_bbox" in one]
        poses = [box["orientation"] for _, box in listed]
        axes = Rotation.from_quat([pose["rotation"] for pose in poses]).as_matrix()
        centres, sides = (np.array([box["abb"][key] for _, box in listed], float) for key in ("center", "sizes"))
        centres = np.einsum("bij,bj->bi", axes, centres) + [pose.get("translation", [0, 0, 0]) for pose in poses]
        return list(map(Box, (int(number) for number, _ in listed), centres, axes, sides.reshape(centres.shape) / 2))
    except (KeyError, TypeError, ValueError):
        return []


def read_replica(path: Path, content: ply.Ply, options: ReaderOptions) -> Scene:
    assert content.faces is not None
    vertices, semantics = ply.positions(path, content.vertices), semantics_beside(path)
    if semantics is None:
        raise InputError(f"{path} needs its class names, which belong in {path.with_name(INFO)}.")
    faces, owners = ply.triangles(path, content)
    object_ids = np.asarray(content.faces[OBJECT_ID])[owners]
    classes = {
        object_id: ObjectClass(semantics.names.get(class_id, UNLABELLED), str(class_id))
        for object_id, class_id in semantics.classes.items()
    }
    return scene_of_mesh(path, vertices, ply.colours(content.vertices), faces, object_ids, classes, options)
