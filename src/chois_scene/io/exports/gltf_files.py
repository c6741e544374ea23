"""Whole glTF documents, joined and written as one binary file."""

import json

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...geometry.transforms import to_quaternion_track
from ...scenes.readers.gltf.document import CHUNK_START, GLB_START, GltfDocument, Json
from ...scenes.readers.gltf.hierarchy import local_matrix
from .file_frames import turn_and_scale

ANIMATION = "interaction"
REFERENCES = {
    "accessors": {"bufferView": "bufferViews"},
    "images": {"bufferView": "bufferViews"},
    "textures": {"source": "images", "sampler": "samplers"},
    "samplers": {},
    "materials": {"index": "textures"},
    "meshes": {"attributes": "accessors", "targets": "accessors", "indices": "accessors", "material": "materials"},
    "skins": {"joints": "nodes", "skeleton": "nodes", "inverseBindMatrices": "accessors"},
    "nodes": {"children": "nodes", "mesh": "meshes", "skin": "skins"},
    "animations": {"node": "nodes", "input": "accessors", "output": "accessors"},
}
"""In each list of a file, the keys whose numbers count in another list. Cameras and lights are not provided for."""


def appended(document: GltfDocument, glb: bytes) -> list[int]:
    """Adds all of a file. Its one animation joins the run's, the first. Returns its top nodes, in no scene yet."""
    other, offsets = GltfDocument.of_glb(glb), {kind: len(document[kind]) for kind in (*REFERENCES, "bufferViews")}
    buffer = document.add_buffer(other.buffer(0))["buffer"]
    document["bufferViews"].extend(view | {"buffer": buffer} for view in other["bufferViews"])
    for kind, keys in REFERENCES.items():
        document[kind].extend(_renumbered(one, {key: offsets[to] for key, to in keys.items()}) for one in other[kind])
    for key in ("extensionsUsed", "extensionsRequired"):
        document.header[key] = list(dict.fromkeys(document[key] + other[key]))
    added = document["animations"].pop()
    if not document["animations"] or document["animations"][0].get("name") != ANIMATION:
        document["animations"].insert(0, {"name": ANIMATION})
    channels, samplers = (document["animations"][0].setdefault(key, []) for key in ("channels", "samplers"))
    channels += [_renumbered(one, {"sampler": len(samplers)}) for one in added["channels"]]
    samplers += added["samplers"]
    return [offsets["nodes"] + number for number in other.roots]


def add_times(document: GltfDocument, frames: int, fps: float) -> int:
    return document.add_accessor(np.arange(frames) / fps, bounded=True)


def add_tracks(document: GltfDocument, number: int, times: int, tracks: dict[str, Array], rests: bool) -> None:
    """To the first animation. With `rests`, the node is put at rest in its first frame's pose."""
    node, animation = document["nodes"][number], document["animations"][0]
    if "matrix" in node:  # which glTF does not animate
        turn, scale = turn_and_scale(np.reshape(matrix := node.pop("matrix"), (4, 4)).T[:3, :3])
        node.update(
            translation=matrix[12:15], rotation=to_quaternion_track(turn[None])[0].tolist(), scale=scale.tolist()
        )
    for key, track in tracks.items():
        node.update({key: track[0].tolist()} if rests else {})
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": number, "path": key}})
        animation["samplers"].append({"input": times, "output": document.add_accessor(track)})


def rotations_of(node: Json, local: Float[Array, "frames 4 4"]) -> Float[Array, "frames 4"]:
    """The quaternions with which the node, keeping its own scale and any mirror in it, has those matrices."""
    scale = np.array(node["scale"]) if "scale" in node else turn_and_scale(local_matrix(node)[:3, :3])[1]
    return to_quaternion_track(local[:, :3, :3] / scale)


def _renumbered(entry: Json, offsets: dict[str, int], offset: int = 0) -> Json:
    def changed(value: object, by: int) -> object:
        if isinstance(value, dict):
            return _renumbered(value, offsets, by)
        if isinstance(value, list):
            return [changed(one, by) for one in value]
        return value + by if type(value) is int else value

    return {key: changed(value, offsets.get(key, offset)) for key, value in entry.items()}


def glb_bytes(document: GltfDocument) -> bytes:
    blob = bytearray()
    for view in document["bufferViews"]:
        data = document.bytes_of(view)
        view.update(buffer=0, byteOffset=len(blob))
        blob += data
        blob += bytes(-len(blob) % 4)
    header = _without_empty_lists(document.header | {"nodes": list(map(_without_empty_lists, document["nodes"]))})
    text = json.dumps(header | {"buffers": [{"byteLength": len(blob)}]}, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    length = GLB_START.size + len(text) + CHUNK_START.size + len(blob)
    return GLB_START.pack(b"glTF", 2, length, len(text), b"JSON") + text + CHUNK_START.pack(len(blob), b"BIN\0") + blob


def _without_empty_lists(entry: Json) -> Json:
    """Which glTF does not allow."""
    return {key: value for key, value in entry.items() if value != []}
