"""What a scene holds, and the scene as a map, a glTF file or a table of labels to fill in."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.joints import Joint
from ..errors import InputError
from ..io.destination import check_free, files_staged
from ..io.exports.gltf import scene_glb
from ..options import checked_seed
from ..paths import user_path
from ..planning.furnishing import furnishings
from ..rendering.maps import draw_map, draw_numbered_map
from ..scenes.additions import parse_addition
from ..scenes.mass import mass_kg
from ..scenes.movable import why_fixed
from ..scenes.readers.table import numbers_of, table_csv
from ..scenes.rooms import Room, rooms_holding
from ..scenes.scene import Instance, Scene
from .llm_scene import SHELL


def survey(scene: Scene, add: Sequence[str], seed: int, export: Path | None, overwrite: bool) -> dict[str, Any]:
    """The scene's inventory. With `export`, that file is written too, and beside a table its numbered map."""
    paths = _paths(user_path(export), overwrite) if export else []
    additions, rng = [parse_addition(text) for text in add], np.random.default_rng(checked_seed(seed))
    scene = next(furnishings(scene, additions, rng))[0]
    if paths:
        with files_staged(paths[0], overwrite) as (staged, _):
            _export(scene, staged)
    return {
        "scene": scene.source,
        "storeys": [round(height, 2) + 0.0 for height in scene.storey_heights],
        "storey": scene.storey_number,
        "classes": dict(sorted(Counter(instance.label for instance in scene.instances).items())),
        "instances": [_describe(scene, instance) for instance in scene.instances],
        "rooms": [_describe_room(room) for room in scene.rooms],
        "warnings": list(scene.warnings),
        "written": [str(path) for path in paths],
    }


def _paths(export: Path, overwrite: bool) -> list[Path]:
    """The files to write. None is written unless all can be."""
    if export.suffix.lower() not in (".png", ".glb", ".csv"):
        raise InputError(
            f"Cannot export {export}: end its name in .png for a map, .glb for the scene, or .csv for its labels."
        )
    paths = [export, export.with_suffix(".png")] if export.suffix.lower() == ".csv" else [export]
    for path in paths:
        check_free(path, overwrite)
    return paths


def _export(scene: Scene, path: Path) -> None:
    if path.suffix.lower() == ".csv":
        drawn = {name: number for name, number in numbers_of(scene).items() if scene[name].kind != "ceiling"}
        path.write_bytes(table_csv(scene))
        draw_numbered_map(scene, drawn).save(path.with_suffix(".png"))
    elif path.suffix.lower() == ".glb":
        path.write_bytes(scene_glb(scene))
    else:
        draw_map(scene).save(path)


def _describe(scene: Scene, instance: Instance) -> dict[str, Any]:
    storey = scene.storey_of(instance)
    there = scene if instance.on_storey else scene.on_level(scene.storey_heights[storey])
    reason = why_fixed(there, there[instance.name]) if there[instance.name].on_storey else "it is out of reach"
    return {
        "name": instance.name,
        "class": instance.label,
        "storey": storey,
        "centre": (instance.bounds.mean(axis=0).round(3) + 0.0).tolist(),
        "size": instance.size.round(3).tolist(),
        "mass_kg": mass_kg(instance),
        "rooms": [] if instance.kind in SHELL else [room.name for room in rooms_holding(scene, instance)],
        "movable": reason is None,
        "why_fixed": reason,
    } | ({"joint": _describe_joint(instance.joint)} if instance.joint else {})


def _describe_joint(joint: Joint) -> dict[str, Any]:
    """Its values are in degrees or metres from shut."""
    value, limit = (np.array([joint.value, joint.limit]) * (1 if joint.slides else np.degrees(1))).round(3).tolist()
    line = {name: (getattr(joint, name).round(3) + 0.0).tolist() for name in ("origin", "axis")}
    kind = "prismatic" if joint.slides else "revolute"
    return {"type": kind, **line, "value": value, "limit": limit, "parent": joint.parent}


def _describe_room(room: Room) -> dict[str, Any]:
    return {
        "name": room.name,
        "class": room.kind,
        "storey": room.storey,
        "area_m2": round(room.area_m2, 1),
        "centre": (room.centre.round(2) + 0.0).tolist(),
        "named_by": room.named_by,
    }
