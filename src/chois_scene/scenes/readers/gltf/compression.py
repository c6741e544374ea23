"""Replaces meshopt's and Draco's streams with plain buffers. A file's own uncompressed copy is used if it has one.

The `decode_` functions run in a process of their own.
"""

from typing import Any

import numpy as np
from numpy import ndarray as Array

from ....errors import InputError
from ..isolation import allow_seconds, decode_apart, require
from ..limits import check_count
from .document import DRACO, FLOAT, MESHOPT, TRIANGLES, UNSIGNED_INT, GltfDocument, Json

DRACO_S, DRACO_S_PER_FACE = 2.0, 3e-6
"""The CPU time allowed for a stream, by the faces that the glTF claims for it. Draco needs about a tenth of that."""


def expand_meshopt(document: GltfDocument) -> None:
    packed = [
        (view, view["extensions"].pop(name))
        for view in document["bufferViews"]
        for name in MESHOPT
        if name in view.get("extensions", {}) and _lacks_copy(document, view, name)
    ]
    if not packed:
        return
    require(f"{document.path}, which is compressed with meshopt,", "meshoptimizer")
    streams = [(bytes(document.bytes_of(entry)), entry) for _, entry in packed]
    decoded = decode_apart(document.path, "gltf.compression:decode_meshopt", str(document.path), streams)
    for (view, _), data in zip(packed, decoded):
        view.update(document.add_buffer(data))


def expand_draco(document: GltfDocument) -> None:
    accessors = document["accessors"]
    entries = [
        (primitive, primitive["extensions"].pop(DRACO))
        for mesh in document["meshes"]
        for primitive in mesh["primitives"]
        if DRACO in primitive.get("extensions", {})
    ]
    packed = [(one, entry) for one, entry in entries if "bufferView" not in accessors[one["attributes"]["POSITION"]]]
    if not packed:
        return
    require(f"{document.path}, which is compressed with Draco,", "DracoPy")
    claims = {
        entry["bufferView"]: accessors[one.get("indices", one["attributes"]["POSITION"])]["count"]
        for one, entry in packed
    }
    streams = [(bytes(document.bytes_of(document["bufferViews"][view])), count // 3) for view, count in claims.items()]
    decoded = dict(
        zip(claims, decode_apart(document.path, "gltf.compression:decode_draco", str(document.path), streams))
    )
    made: dict[tuple[int, int | None], int] = {}  # primitives may share a stream
    for primitive, entry in packed:
        view = entry["bufferView"]
        faces, attributes = decoded[view]
        for name, number in entry["attributes"].items():
            if (view, number) not in made:
                old, rows = accessors[primitive["attributes"][name]], attributes[number]
                component = FLOAT if rows.dtype.kind == "f" else old["componentType"]
                made[view, number] = document.add_accessor(rows, component, old.get("normalized", False))
            primitive["attributes"][name] = made[view, number]
        if faces is not None:
            if (view, None) not in made:
                made[view, None] = document.add_accessor(faces.ravel(), UNSIGNED_INT)
            primitive.update(indices=made[view, None], mode=TRIANGLES)


def _lacks_copy(document: GltfDocument, view: Json, extension: str) -> bool:
    return extension in document.header.get("extensionsRequired", ()) or not document.has_data(view["buffer"])


def decode_draco(source: str, streams: list[tuple[bytes, int]]) -> list[tuple[Array | None, dict[int, Array]]]:
    """For each stream and its claimed faces: the faces, unless it is a cloud, and the attributes by their ids."""
    import DracoPy

    decoded, total = [], 0
    for stream, claimed in streams:
        allow_seconds(DRACO_S + DRACO_S_PER_FACE * claimed)
        mesh = DracoPy.decode(stream)
        faces = np.asarray(mesh.faces, np.uint32) if hasattr(mesh, "faces") else None
        total += 0 if faces is None else len(faces)
        check_count(source, total, "faces")
        decoded.append((faces, {one["unique_id"]: np.asarray(one["data"]) for one in mesh.attributes}))
    return decoded


def decode_meshopt(source: str, streams: list[tuple[bytes, dict[str, Any]]]) -> list[bytes]:
    """For each stream and its extension's entry, the bytes of the buffer view."""
    import meshoptimizer as meshopt

    filters = {
        "NONE": lambda rows, count, stride: rows,
        "OCTAHEDRAL": meshopt.decode_filter_oct,
        "QUATERNION": meshopt.decode_filter_quat,
        "EXPONENTIAL": meshopt.decode_filter_exp,
    }
    indices = {"TRIANGLES": meshopt.decode_index_buffer, "INDICES": meshopt.decode_index_sequence}
    decoded = []
    for stream, entry in streams:
        count, stride, name = entry["count"], entry["byteStride"], entry.get("filter", "NONE")
        if name not in filters:
            raise InputError(f"{source} uses meshopt's {name} filter, which cannot be read. Export it without that.")
        if entry["mode"] == "ATTRIBUTES":
            rows = filters[name](meshopt.decode_vertex_buffer(count, stride, stream), count, stride)
        else:
            rows = indices[entry["mode"]](count, 4, stream).astype(f"<u{stride}")  # the library always returns 32 bits
        decoded.append(rows.tobytes())
    return decoded
