"""Makes each primitive plain: float positions, lists of triangles, and the base colour's texture coordinates first."""

import numpy as np

from ..materials import alpha_of
from .compression import UNSIGNED_INT
from .document import FLOAT, GltfDocument, Json
from .header import FAN, POINTS, STRIP, TRIANGLES
from .hierarchy import walk

UNSIGNED_BYTE = 5121


def drop_undrawn(document: GltfDocument) -> None:
    """Leaves out cameras, lines, primitives with no positions, and meshes that the default scene does not show."""
    nodes = document["nodes"]
    shown = {number for _, number in walk(document, document.roots)}
    for number, node in enumerate(nodes):
        node.pop("camera", None)  # trimesh would drop the node's mesh and its children
        if shown and number not in shown:
            node.pop("mesh", None)
    used = {node.get("mesh") for node in nodes}
    for number, mesh in enumerate(document["meshes"]):
        mesh["primitives"] = [one for one in mesh["primitives"] if _is_drawn(one) and (number in used or not shown)]


def make_plain(document: GltfDocument) -> None:
    used = {node.get("mesh") for node in document["nodes"]}
    converted: dict[tuple[int, str], int] = {}
    for number, mesh in enumerate(document["meshes"]):
        for primitive in mesh["primitives"] if number in used else ():
            _plain_attributes(document, primitive, converted)
            _plain_indices(document, primitive)


def blend_transmission(document: GltfDocument) -> None:
    """trimesh has no transmission, so glass gets an alpha. A transmission texture may cover only a part: it is left."""
    for material in document["materials"]:
        entry = material.get("extensions", {}).get("KHR_materials_transmission", {})
        if entry.get("transmissionFactor") and "transmissionTexture" not in entry:
            pbr = material.setdefault("pbrMetallicRoughness", {})
            *colour, opacity = pbr.get("baseColorFactor", [1.0] * 4)
            pbr["baseColorFactor"] = [*map(float, colour), alpha_of(opacity, entry["transmissionFactor"])]
            material["alphaMode"] = "BLEND"


def _is_drawn(primitive: Json) -> bool:
    return "POSITION" in primitive["attributes"] and primitive.get("mode", TRIANGLES) in (POINTS, TRIANGLES, STRIP, FAN)


def _plain_attributes(document: GltfDocument, primitive: Json, converted: dict[tuple[int, str], int]) -> None:
    old, (uv_set, transform) = primitive["attributes"], _mapping(document, primitive)
    sources = {"POSITION": "POSITION", "TEXCOORD_0": f"TEXCOORD_{uv_set}", "COLOR_0": "COLOR_0"}
    primitive["attributes"] = new = {name: old[source] for name, source in sources.items() if source in old}
    for name, number in new.items():
        accessor, change = document["accessors"][number], transform if name == "TEXCOORD_0" else {}
        plain = (FLOAT, UNSIGNED_BYTE) if name == "COLOR_0" else (FLOAT,)
        if accessor["componentType"] in plain and "sparse" not in accessor and not change:
            continue
        if (key := (number, str(change))) not in converted:
            rows = document.values(number)
            converted[key] = document.add_accessor(_transformed(rows, change) if change else rows)
        new[name] = converted[key]


def _mapping(document: GltfDocument, primitive: Json) -> tuple[int, Json]:
    """Which texture coordinates the base colour uses, and its KHR_texture_transform."""
    material = document["materials"][primitive["material"]] if "material" in primitive else {}
    specular = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
    texture = specular.get("diffuseTexture") or material.get("pbrMetallicRoughness", {}).get("baseColorTexture", {})
    transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
    return transform.get("texCoord", texture.get("texCoord", 0)), transform


def _transformed(uv: np.ndarray, transform: Json) -> np.ndarray:
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    return uv * transform.get("scale", 1) @ np.array([[cos, -sin], [sin, cos]]) + transform.get("offset", 0)


def _plain_indices(document: GltfDocument, primitive: Json) -> None:
    accessors, indexed = document["accessors"], "indices" in primitive
    if primitive.get("mode") == FAN:
        count = accessors[primitive["attributes"]["POSITION"]]["count"]
        rim = document.stored(primitive["indices"]).ravel() if indexed else np.arange(count)
        faces = np.column_stack([rim[1:-1], rim[2:], np.repeat(rim[:1], len(rim[2:]))])
        primitive.update(indices=document.add_accessor(faces.ravel(), UNSIGNED_INT), mode=TRIANGLES)
    elif indexed and "sparse" in accessors[primitive["indices"]]:
        primitive["indices"] = document.add_accessor(document.stored(primitive["indices"]), UNSIGNED_INT)
