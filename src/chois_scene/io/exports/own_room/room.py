"""The user's own glTF room, with its moved nodes animated and the people and added objects put in."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ....geometry.transforms import rigid, transform
from ....scenes.readers.gltf.document import GLTF_SUFFIXES, GltfDocument
from ....scenes.readers.gltf.hierarchy import name_after_meshes, path_to, plain_names, world_matrices
from ....scenes.readers.gltf.whole import opened
from ....scenes.scene import PERSON, Instance, Moved, Scene
from ...runs.stored import Tracks
from ..file_frames import FileFrame
from ..gltf_files import ANIMATION, add_tracks, appended, glb_bytes, rotations_of
from .carriers import carrier_of
from .ownership import own_nodes

ROOM_NODE = "scene"
"""It holds the file's top nodes, if their frame is not the export's."""


def in_own_room(
    scene: Scene, tracks: Tracks, frame: FileFrame, rest: Callable[[Sequence[Instance]], bytes]
) -> bytes | None:
    """`rest` writes the people with some instances. None if there is no such file, or the scene is not made of it."""
    path = Path(scene.source)
    if path.suffix.lower() not in GLTF_SUFFIXES or scene.uneven or not _is_unchanged(path, scene):
        return None
    if any(isinstance(one, Moved) for one in scene.instances) or not (document := opened(path)).roots:
        return None
    _as_it_was_read(document, scene)
    carriers = {}
    for name, poses in zip(tracks.object_names.tolist(), tracks.object_poses.swapaxes(0, 1)):
        if not scene[name].added:
            if (own := own_nodes(document, scene[name], scene.world_from_scene)) is None:
                return None
            carriers[carrier_of(document, name, own)] = poses @ rigid(np.eye(3), -scene[name].position)

    worlds = scene.world_from_scene @ world_matrices(document)
    above = {number: path_to(document, number)[:-1] for number in carriers}
    parents = {number: worlds[line[-1]] if line else scene.world_from_scene for number, line in above.items()}
    _reframe(document, frame.file_from_world @ scene.world_from_scene)
    tops = appended(document, rest([one for one in scene.instances if one.added]))
    times = document["animations"][0]["samplers"][0]["input"]
    for number, moves in carriers.items():
        local = np.linalg.solve(parents[number], moves @ worlds[number])
        own_tracks = {"translation": local[:, :3, 3], "rotation": rotations_of(document["nodes"][number], local)}
        add_tracks(document, number, times, own_tracks, rests=False)
    _free_names(document, tops)
    document.roots.extend(tops)
    _mark_the_rest(document, scene, frame)
    return glb_bytes(document)


def _as_it_was_read(document: GltfDocument, scene: Scene) -> None:
    """Without the meshes that the reader left out, and with the names that the run needs set free."""
    renamed = next((one.name for one in scene.instances if PERSON in one.members), f"{PERSON}_node")
    for node, name in zip(document["nodes"], _reader_names(document, scene.left_out)):
        for key in ("mesh", "skin", "weights") if name in scene.left_out else ():
            node.pop(key, None)
        node.update({"name": renamed} if name == PERSON else {})
    for animation in (one for one in document["animations"] if one.get("name") == ANIMATION):
        animation["name"] = f"earlier {ANIMATION}"


def _mark_the_rest(document: GltfDocument, scene: Scene, frame: FileFrame) -> None:
    """Every instance has a node of its name. For one that stays, and that the reader joined or split, it is empty."""
    names = {node.get("name") for node in document["nodes"]}
    for one in (one for one in scene.instances if one.name not in names):
        base = transform(frame.file_from_world, np.append(one.bounds[:, :2].mean(axis=0), one.bounds[0, 2]))
        document.roots.append(document.append("nodes", {"name": one.name, "translation": base.ravel().tolist()}))


def _is_unchanged(path: Path, scene: Scene) -> bool:
    """A scene that was loaded in Python may have outlived its file."""
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == scene.sha256


def _reframe(document: GltfDocument, export_from_file: Float[Array, "4 4"]) -> None:
    if not np.allclose(export_from_file, np.eye(4), atol=1e-6):
        node = {"name": ROOM_NODE, "matrix": export_from_file.T.ravel().tolist(), "children": document.roots.copy()}
        document.roots[:] = [document.append("nodes", node)]


def _reader_names(document: GltfDocument, kept_names: Iterable[str]) -> list[str]:
    """What the scene's reader calls each node."""
    own, document.header["nodes"] = document["nodes"], deepcopy(document["nodes"])
    name_after_meshes(document, set(kept_names))
    names, document.header["nodes"] = plain_names(document), own
    return names


def _free_names(document: GltfDocument, tops: list[int]) -> None:
    """Programs find the people and what was added by name, so the room gives way."""
    names = {document["nodes"][number]["name"] for number in tops}
    for node in (node for node in document["nodes"][: min(tops)] if node.get("name") in names):
        node["name"] += "_node"
