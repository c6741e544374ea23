"""From what a user gives as `--scene` to a scene."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path

import numpy as np

from ..errors import InputError, NewerFormatError
from ..geometry.transforms import Z, rigid
from ..paths import PathLike, user_path
from . import open3d_extra
from .apartment import BARE_FLOOR, bare_floor, generate_apartment
from .axes import checked_up, metres_per
from .house import generate_house, generated_name
from .readers import hm3d, scannet
from .readers.clouds import is_labelled, read_cloud
from .readers.habitat_dataset import SCENE_SUFFIX
from .readers.limits import check_file
from .readers.model_file import UniqueNames
from .readers.models import read_model
from .readers.navmesh import navmeshes_beside
from .readers.nodes import MODEL_SUFFIXES
from .readers.options import ReaderOptions
from .readers.ply import read_ply
from .readers.replica import MESH, OBJECT_ID, read_replica
from .readers.replica_cad import read_replica_cad
from .readers.table import read_table
from .recognition.naming import guesses_for, with_guesses
from .scene import PERSON, READER, Scene

_CHOICES = (
    "Give a model (.glb, .gltf, .obj, .usd, .usdz, .fbx, .dae, .blend), a RoomPlan .json, "
    "a Replica, ScanNet or HM3D scan, a point cloud (.ply; with Open3D also "
    f"{', '.join(open3d_extra.SUFFIXES)}), a ReplicaCAD .scene_instance.json, "
    "`apartment`, `apartment:SEED` or `house:SEED`."
)


def load_scene(
    source: PathLike = "apartment",
    *,
    storey: int = 0,
    up: str | None = None,
    unit: str | None = None,
    labels: PathLike | None = None,
    ignore: str | Sequence[str] = (),
    recognise: bool | Mapping[str, str] = False,
    reader: int = READER,
) -> Scene:
    """A scene from a file or a Replica folder, or a generated one for `apartment`, `apartment:SEED` and `house:SEED`.

    `storey` counts from 0, the lowest; its floor comes to lie at z = 0. `up` (`y`, `z`, ...) and `unit` (`m`, `cm`,
    ...) are found from the geometry unless given. `labels` is a table as `scene --export labels.csv` writes it, and
    `ignore` names nodes or instances to leave out. With `recognise`, unnamed things are named by their look; it
    may also be the guesses of an earlier reading, as classes by name, and then needs no model.
    `reader` is what a stored plan or run has as `options.reader`; those that have none were read with 1.
    """
    if reader not in range(1, READER + 1):
        fault = NewerFormatError if isinstance(reader, int) and reader > READER else InputError
        raise fault(f"The scene was read by reader {reader!r}; this release has 1 to {READER}. Upgrade.")
    table = None if labels is None else user_path(labels)
    options = ReaderOptions(
        up=None if up is None else checked_up(up),
        scale=None if unit is None else metres_per(unit),
        ignored=(ignore,) if isinstance(ignore, str) else tuple(ignore),
        table=table,
        rows=read_table(table) if table else {},
        reader=reader,
    )
    if isinstance(source, str) and (built_in := generated_name(source)):
        _refuse_frame(source, options)
        generate = generate_house if built_in[1] == "house" else generate_apartment
        scene = generate(None if built_in[2] is None else int(built_in[2]))
    elif source == BARE_FLOOR and not os.path.lexists(source):
        scene = bare_floor()
    else:
        scene = _read_file(source, options)
    ignored = ignore if isinstance(ignore, str) else list(options.ignored)
    given = {"up": up, "unit": unit, "labels": table and str(table.absolute()), "ignore": ignored}
    read_with = {name: value for name, value in given.items() if value}
    scene = replace(scene, instances=tuple(options.edited(scene.instances)), reader=reader, read_with=read_with)
    options.check_names()
    if (options.ignored or options.rows) and not any(instance.kind == "floor" for instance in scene.instances):
        raise InputError(f"The scene {scene.source} has no floor after --ignore and --labels. Keep one.")
    scene = _on_storey(_without_person_name(scene) if options.refines else scene, storey)
    if not recognise:
        return scene
    return with_guesses(scene, recognise if isinstance(recognise, Mapping) else guesses_for(scene, options), options)


def _refuse_frame(source: PathLike, options: ReaderOptions) -> None:
    if options.up or options.scale:
        raise InputError(f"The axes and unit of {source} are fixed. Leave out --up and --unit.")


def _read_file(source: PathLike, options: ReaderOptions) -> Scene:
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
        _refuse_frame(path, options)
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


def _without_person_name(scene: Scene) -> Scene:
    """An instance that has the body's name is numbered, as Blender would number it."""
    taken = {instance.name for instance in scene.instances}
    if PERSON not in taken:
        return scene
    name = UniqueNames(taken).take(PERSON)
    renamed = replace(scene[PERSON], name=name, members=scene[PERSON].members or (PERSON,))
    warning = f"The scene's {PERSON!r} is called {name!r}, since {PERSON!r} is the name of the animated body."
    instances = tuple(renamed if one.name == PERSON else one for one in scene.instances)
    return replace(scene, instances=instances, warnings=(*scene.warnings, warning))


def _on_storey(scene: Scene, number: int) -> Scene:
    """The scene moved up or down, so that the storey's floor lies at z = 0."""
    heights = np.array(scene.storey_heights)
    if not isinstance(number, Integral) or not 0 <= number < len(heights):
        choices = ", ".join(f"{k} (floor at {height - heights[0]:.2f} m)" for k, height in enumerate(heights))
        raise InputError(f"The scene {scene.source} has no storey {number!r}. It has: {choices}.")
    drop = rigid(np.eye(3), -heights[number] * Z)
    return replace(
        scene,
        instances=tuple(one.transformed(drop) for one in scene.instances) if heights[number] else scene.instances,
        world_from_scene=drop @ scene.world_from_scene,
        storey_heights=tuple((heights - heights[number]).tolist()),
        storey_number=int(number),
    )
