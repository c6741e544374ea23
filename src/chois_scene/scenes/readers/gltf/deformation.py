"""Bakes default morph weights and skins into the vertices of the nodes that have them."""

from copy import deepcopy

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..limits import check_count
from .document import GltfDocument, Json
from .hierarchy import world_matrices

UNMOVED = 1e-5
"""A mesh that moves by less than this share of its size is at rest, and keeps its very vertices."""


def deform(document: GltfDocument) -> None:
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
                joints = np.linalg.pinv(worlds[number]) @ _joints(document, document["skins"][node["skin"]], worlds)
                vertices = _skinned(document, attributes, joints, vertices)  # a skin overrides its node's transform
            if len(rest) and not np.abs(vertices - rest).max() <= UNMOVED * np.ptp(rest, axis=0).max():
                attributes["POSITION"] = document.add_accessor(vertices)
        node["mesh"] = document.append("meshes", mesh)


def _joints(document: GltfDocument, skin: Json, worlds: Float[Array, "nodes 4 4"]) -> Float[Array, "joints 4 4"]:
    joints = worlds[skin["joints"]]
    if "inverseBindMatrices" not in skin:
        return joints
    return joints @ document.values(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)[: len(joints)]


def _skinned(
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
