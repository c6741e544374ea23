"""Makes each primitive plain: posed float positions, lists of triangles, and the base colour's texture coordinates."""

from copy import deepcopy

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...colours import alpha_of
from ..limits import check_count
from .document import FAN, FLOAT, POINTS, STRIP, TRIANGLES, UNSIGNED_BYTE, UNSIGNED_INT, GltfDocument, Json
from .hierarchy import walk, world_matrices

UNMOVED = 1e-5
"""A mesh that moves by less than this share of its size is at rest, and keeps its very vertices."""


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


def base_uv(document: GltfDocument, primitive: Json) -> Float[Array, "vertices 2"] | None:
    """Where each vertex lies on the base colour's texture."""
    uv_set, change = _mapping(document, primitive)
    number = primitive["attributes"].get(f"TEXCOORD_{uv_set}")
    return None if number is None else _transformed(document.values(number), change)


def base_texture(material: Json) -> Json:
    """The base colour's texture info, which is empty if it has none."""
    specular = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
    return specular.get("diffuseTexture") or material.get("pbrMetallicRoughness", {}).get("baseColorTexture", {})


def _mapping(document: GltfDocument, primitive: Json) -> tuple[int, Json]:
    """Which texture coordinates the base colour uses, and its KHR_texture_transform."""
    texture = base_texture(document["materials"][primitive["material"]] if "material" in primitive else {})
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


def deform(document: GltfDocument) -> None:
    """Bakes default morph weights and skins into the vertices of the nodes that have them."""
    meshes, accessors = document["meshes"], document["accessors"]
    shaped: list[tuple[int, Json, list[float]]] = [
        (number, node, node.get("weights") or meshes[node["mesh"]].get("weights", []))
        for number, node in enumerate(document["nodes"])
        if "mesh" in node
    ]
    deformed = [(number, node, weights) for number, node, weights in shaped if any(weights) or "skin" in node]
    offsets = sum(
        accessors[primitive["attributes"]["POSITION"]]["count"] * np.count_nonzero(weights)
        for _, node, weights in deformed
        for primitive in meshes[node["mesh"]]["primitives"]
    )
    check_count(str(document.path), 12 * int(offsets), "bytes of decoded data")
    worlds = world_matrices(document) if any("skin" in node for _, node, _ in deformed) else np.zeros((0, 4, 4))
    for number, node, weights in deformed:
        mesh = deepcopy(meshes[node["mesh"]])
        for primitive in mesh["primitives"]:
            attributes = primitive["attributes"]
            vertices = rest = document.values(attributes["POSITION"])
            for weight, target in zip(weights, primitive.get("targets", ())):
                if weight and "POSITION" in target:
                    vertices = vertices + weight * document.values(target["POSITION"])
            if "skin" in node and "JOINTS_0" in attributes:
                joints = np.linalg.pinv(worlds[number]) @ joint_matrices(
                    document, document["skins"][node["skin"]], worlds
                )
                vertices = skinned(document, attributes, joints, vertices)  # a skin overrides its node's transform
            if len(rest) and not np.abs(vertices - rest).max() <= UNMOVED * np.ptp(rest, axis=0).max():
                attributes["POSITION"] = document.add_accessor(vertices)
        node["mesh"] = document.append("meshes", mesh)


def joint_matrices(document: GltfDocument, skin: Json, worlds: Float[Array, "nodes 4 4"]) -> Float[Array, "joints 4 4"]:
    joints = worlds[skin["joints"]]
    if "inverseBindMatrices" not in skin:
        return joints
    return joints @ document.values(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)[: len(joints)]


def skinned(
    document: GltfDocument, attributes: Json, joints: Float[Array, "joints 4 4"], vertices: Float[Array, "n 3"]
) -> Float[Array, "n 3"]:
    moved, total = np.zeros_like(vertices), np.zeros((len(vertices), 1))
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        numbers, weights = document.stored(attributes[name]), document.values(attributes[f"WEIGHTS_{name[7:]}"])
        for column, weight in zip(numbers.T, weights.T):
            matrices = joints[np.where(weight > 0, column, 0).astype(int), :3]
            moved += weight[:, None] * (np.einsum("nij,nj->ni", matrices[..., :3], vertices) + matrices[..., 3])
            total += weight[:, None]
    return np.divide(moved, total, out=vertices.copy(), where=total > 0)
