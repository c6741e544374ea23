"""Finds a scene's file, and gives it to the reader of its kind."""

import hashlib
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...paths import PathLike, user_path
from .. import open3d_extra
from ..scene import Scene
from . import hm3d, scannet
from .clouds import is_labelled, read_cloud
from .habitat_dataset import SCENE_SUFFIX
from .limits import check_file
from .models import read_model
from .navmesh import navmeshes_beside
from .nodes import MODEL_SUFFIXES
from .options import ReaderOptions
from .ply import read_ply
from .replica import MESH, OBJECT_ID, read_replica
from .replica_cad import read_replica_cad

_CHOICES = (
    "Give a model (.glb, .gltf, .obj, .usd, .usdz, .fbx, .dae, .blend), a RoomPlan .json, "
    "a Replica, ScanNet or HM3D scan, a point cloud (.ply; with Open3D also "
    f"{', '.join(open3d_extra.SUFFIXES)}), a ReplicaCAD .scene_instance.json, "
    "`apartment`, `apartment:SEED` or `house:SEED`."
)


def read_scene_file(source: PathLike, options: ReaderOptions) -> Scene:
    try:
        path = scene_file(source)
        check_file(path)
        scene = _read(path, options)
        scene = replace(scene, navmesh=next(iter(navmeshes_beside(path)), None))
        with path.open("rb") as file:
            return replace(scene, sha256=hashlib.file_digest(file, "sha256").hexdigest())
    except OSError as error:
        raise InputError(f"Cannot read the scene {source}: {error.strerror or error}.") from error


def scene_file(source: PathLike) -> Path:
    """The file itself, or the mesh in a scan's folder. It is the one that `Scene.sha256` is of."""
    path = user_path(source)
    places = [path]
    if path.is_dir():
        named = [found for suffix in (scannet.MESH_SUFFIX, hm3d.MESH_SUFFIX) for found in path.glob(f"*{suffix}")]
        if len(named) > 1:
            raise InputError(f"The folder {path} holds {len(named)} scans. Give one of them, such as {min(named)}.")
        places = [path / "habitat" / MESH, path / MESH, *named]
    if found := next((place for place in places if place.is_file()), None):
        return found
    what = (
        f"is a folder with no {MESH} or habitat/{MESH}, and no ScanNet or HM3D mesh"
        if path.is_dir()
        else "does not exist"
    )
    raise InputError(f"The scene {str(source)!r} {what}. {_CHOICES}")


def _read(path: Path, options: ReaderOptions) -> Scene:
    suffix = path.suffix.lower()
    if path.name.lower().endswith(SCENE_SUFFIX):
        options.refuse_frame(path)
        return read_replica_cad(path, confined=options.refines, jointed=options.finds_joints)
    if options.refines and scannet.has_scannet_labels(path):
        return scannet.read_scannet(path, options)
    if options.refines and hm3d.has_hm3d_labels(path):
        return hm3d.read_hm3d(path, options)
    if suffix in MODEL_SUFFIXES:
        return read_model(path, options)
    if suffix in open3d_extra.SUFFIXES:
        return read_cloud(path, open3d_extra.read_records(path), options)
    if suffix != ".ply":
        raise InputError(f"The scene {path} is not of a known kind. {_CHOICES}")
    content = read_ply(path)
    if content.faces is not None and OBJECT_ID in (content.faces.dtype.names or ()):
        return read_replica(path, content, options)
    if content.faces is None or is_labelled(content.vertices):
        return read_cloud(path, content.vertices, options)
    return read_model(path, options)
