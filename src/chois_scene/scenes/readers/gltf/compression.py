"""Replaces meshopt's and Draco's streams with plain buffers. A file's own uncompressed copy is used if it has one."""

from ..isolation import decode_apart, require
from .document import FLOAT, GltfDocument, Json
from .header import DRACO, MESHOPT, TRIANGLES

UNSIGNED_INT = 5125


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
    decoded = decode_apart(document.path, "gltf.decoders:decode_meshopt", str(document.path), streams)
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
    decoded = dict(zip(claims, decode_apart(document.path, "gltf.decoders:decode_draco", str(document.path), streams)))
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
