"""Whole glTF documents: opened with their data at hand, joined, and written as one binary file."""

import json
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from ....scenes.readers.data_folder import DataFolder
from ....scenes.readers.gltf.compression import expand_draco, expand_meshopt
from ....scenes.readers.gltf.document import (
    CHUNK_START,
    DRACO,
    GLB_START,
    INSTANCING,
    MESHOPT,
    GltfDocument,
    Json,
)
from ....scenes.readers.gltf.hierarchy import expand_instances, name_after_meshes, plain_names

EXPANDED = {DRACO, INSTANCING, *MESHOPT}
REFERENCES = {
    "accessors": {"bufferView": "bufferViews"},
    "images": {"bufferView": "bufferViews"},
    "textures": {"source": "images", "sampler": "samplers"},
    "samplers": {},
    "materials": {"index": "textures"},
    "meshes": {"attributes": "accessors", "indices": "accessors", "material": "materials"},
    "skins": {"joints": "nodes", "skeleton": "nodes", "inverseBindMatrices": "accessors"},
    "nodes": {"children": "nodes", "mesh": "meshes", "skin": "skins"},
    "animations": {"node": "nodes", "input": "accessors", "output": "accessors"},
}
"""In each list of the files that `gltf.py` writes, the keys whose numbers count in another list."""
SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}


def opened(path: Path) -> GltfDocument:
    """Uncompressed, with a node for each GPU instance, and with the images that lie beside it taken in."""
    document = GltfDocument(path, folder := DataFolder(path))
    for expand in (expand_meshopt, expand_draco, expand_instances):
        expand(document)
    for view in document["bufferViews"]:
        view.pop("extensions", None)
    for key in ("extensionsUsed", "extensionsRequired"):
        document.header[key] = [name for name in document.header.get(key, ()) if name not in EXPANDED]
    for image in document["images"]:
        if not image.get("uri", "data:").startswith("data:"):
            with suppress(FileNotFoundError):  # the reader has warned of it
                data = folder.read(image["uri"])
                kind = next((kind for start, kind in SIGNATURES.items() if data.startswith(start)), "image/png")
                image.update(bufferView=document.append("bufferViews", document.add_buffer(data)), mimeType=kind)
                del image["uri"]
    return document


def reader_names(document: GltfDocument, kept_names: Iterable[str]) -> list[str]:
    """What the scene's reader calls each node."""
    own, document.header["nodes"] = document["nodes"], deepcopy(document["nodes"])
    name_after_meshes(document, set(kept_names))
    names, document.header["nodes"] = plain_names(document), own
    return names


def appended(document: GltfDocument, glb: bytes) -> list[int]:
    """Adds all of a file that `gltf.py` wrote, with its animation first. Returns its top nodes, in no scene yet."""
    end = GLB_START.size + GLB_START.unpack_from(glb)[3]
    other, offsets = json.loads(glb[GLB_START.size : end]), {kind: len(document[kind]) for kind in REFERENCES}
    offsets["bufferViews"], buffer = len(document["bufferViews"]), document.add_buffer(glb[end + CHUNK_START.size :])
    document["bufferViews"].extend(view | {"buffer": buffer["buffer"]} for view in other["bufferViews"])
    for kind, keys in REFERENCES.items():
        entries = [_renumbered(one, {key: offsets[to] for key, to in keys.items()}) for one in other.get(kind, ())]
        document.header[kind] = entries + document[kind] if kind == "animations" else document[kind] + entries
    return [offsets["nodes"] + number for number in other["scenes"][0]["nodes"]]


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
    header = {key: value for key, value in document.header.items() if value != []}
    header["nodes"] = [{key: value for key, value in node.items() if value != []} for node in header["nodes"]]
    text = json.dumps(header | {"buffers": [{"byteLength": len(blob)}]}, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    length = GLB_START.size + len(text) + CHUNK_START.size + len(blob)
    return GLB_START.pack(b"glTF", 2, length, len(text), b"JSON") + text + CHUNK_START.pack(len(blob), b"BIN\0") + blob
