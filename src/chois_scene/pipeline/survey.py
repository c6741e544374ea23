"""What a scene holds, and the scene as a map or a glTF file."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..planning.adding import parse_addition
from ..planning.task import furnish
from ..render.maps import draw_map
from ..runs.destination import write_file
from ..runs.gltf import scene_glb
from ..scenes.movable import why_fixed
from ..scenes.scene import Instance, Scene
from .prepare import checked_seed

STOREYS_APART_M = 1.8


def survey(scene: Scene, add: Sequence[str], seed: int, export: Path | None, overwrite: bool) -> dict[str, Any]:
    """The scene's inventory. With `export`, that file is written too."""
    if export and export.suffix.lower() not in (".png", ".glb"):
        raise InputError(f"Cannot export {export}: end its name in .png for a map, or .glb for the scene.")
    additions, rng = [parse_addition(text) for text in add], np.random.default_rng(checked_seed(seed))
    scene = furnish(scene, additions, (), rng)[0]
    if export:
        write_file(
            export.expanduser(), scene_glb(scene) if export.suffix.lower() == ".glb" else _map_png(scene), overwrite
        )
    storeys = _storeys(scene)
    return {
        "scene": scene.source,
        "storeys": storeys,
        "classes": dict(sorted(Counter(instance.label for instance in scene.instances).items())),
        "instances": [_describe(scene, instance, storeys) for instance in scene.instances],
        "written": [str(export.expanduser())] if export else [],
    }


def _map_png(scene: Scene) -> bytes:
    file = io.BytesIO()
    draw_map(scene).save(file, "png")
    return file.getvalue()


def _storeys(scene: Scene) -> list[float]:
    """The height of each storey's floor, from the working one up."""
    heights = [0.0]
    for top in sorted(float(one.bounds[1, 2]) for one in scene.instances if one.kind == "floor"):
        if top > heights[-1] + STOREYS_APART_M:
            heights.append(round(top, 2))
    return heights


def _describe(scene: Scene, instance: Instance, storeys: list[float]) -> dict[str, Any]:
    reason = why_fixed(scene, instance) if instance.on_storey else "it is not on the lowest storey"
    return {
        "name": instance.name,
        "class": instance.label,
        "storey": max(0, int(np.searchsorted(storeys, instance.bounds[:, 2].mean() + 0.2)) - 1),
        "centre": (instance.bounds.mean(axis=0).round(3) + 0.0).tolist(),
        "size": instance.size.round(3).tolist(),
        "movable": reason is None,
        "why_fixed": reason,
    }
