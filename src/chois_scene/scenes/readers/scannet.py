"""Reads a ScanNet scan: a mesh, a file that gives each vertex a segment, and one that groups segments into objects."""

import json
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from jaxtyping import Int
from numpy import ndarray as Array

from ...errors import InputError
from ..scene import Scene
from . import ply
from .limits import check_file, refusing
from .options import ReaderOptions
from .scanned_meshes import NO_OBJECT, ObjectClass, scene_of_mesh

MESH_SUFFIX = "_vh_clean_2.ply"
SEGMENTS_SUFFIX, OBJECTS_SUFFIX = "_vh_clean_2.0.010000.segs.json", ".aggregation.json"
JSON_BYTES = 20_000_000


def has_scannet_labels(path: Path) -> bool:
    """Whether this is a ScanNet mesh with either of its label files. The scans of the test set have neither."""
    suffixes = (SEGMENTS_SUFFIX, OBJECTS_SUFFIX)
    return path.name.endswith(MESH_SUFFIX) and any(_beside(path, suffix).is_file() for suffix in suffixes)


def read_scannet(path: Path, options: ReaderOptions) -> Scene:
    """Objects are numbered from 1, as in ScanNet's own scripts: the `objectId` 4 of the class chair is `chair_5`."""
    classes, object_of_segment = _objects(_beside(path, OBJECTS_SUFFIX))
    segments, content = _segments(_beside(path, SEGMENTS_SUFFIX)), ply.read_ply(path)
    if content.faces is None:
        raise InputError(f"{path} has no faces, and a ScanNet scan is a mesh. Download it again.")
    if len(segments) != len(content.vertices):
        raise InputError(
            f"{_beside(path, SEGMENTS_SUFFIX)} has segments for {len(segments):,} vertices, and {path.name} has "
            f"{len(content.vertices):,}. Download both again."
        )
    distinct, which = np.unique(segments, return_inverse=True)
    vertex_ids = np.array([object_of_segment.get(segment, NO_OBJECT) for segment in distinct.tolist()])[which]
    faces = ply.triangles(path, content)[0]
    first, second, third = vertex_ids[faces].T
    face_ids = np.where(second == third, second, first)  # that of two corners, if any two agree
    vertices, colours = ply.positions(path, content.vertices), ply.colours(content.vertices)
    return scene_of_mesh(path, vertices, colours, faces, face_ids, classes, options)


def _beside(mesh: Path, suffix: str) -> Path:
    return mesh.with_name(mesh.name.removesuffix(MESH_SUFFIX) + suffix)


def _objects(path: Path) -> tuple[dict[int, ObjectClass], dict[int, int]]:
    """The class of each object, and the object of each segment."""
    with _listing(path, "`segGroups` with an `objectId`, a `label` and `segments` each"):
        groups = {int(np.int32(group["objectId"] + 1)): group for group in json.loads(path.read_bytes())["segGroups"]}
        classes = {k: ObjectClass("-".join(group["label"].split()), str(k - 1)) for k, group in groups.items()}
        return classes, {int(segment): k for k, group in groups.items() for segment in group["segments"]}


def _segments(path: Path) -> Int[Array, "vertices"]:
    with _listing(path, "`segIndices`, with a number for each vertex"):
        return np.fromiter(json.loads(path.read_bytes())["segIndices"], np.int64)


def _listing(path: Path, expected: str) -> AbstractContextManager[None]:
    if not path.is_file():
        raise InputError(f"{path} does not exist, and the scan's labels need it. Download it into that folder.")
    check_file(path, JSON_BYTES)
    return refusing(f"{path} is cut off, or does not list {expected}", advice="Download it again.")
