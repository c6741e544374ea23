"""All of a rigged file's meshes as one, in its rest pose, with a colour and bone weights at each vertex."""

import base64
import io
from dataclasses import dataclass
from functools import cache

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from PIL import Image
from trimesh.util import append_faces

from ..geometry.transforms import transform
from ..scenes.colours import GAMMA
from ..scenes.readers.gltf.document import TRIANGLES, GltfDocument, Json
from ..scenes.readers.gltf.hierarchy import walk, world_matrices
from ..scenes.readers.gltf.primitives import base_uv, joint_matrices, skinned

LEAST_ALPHA = 0.3
"""Faces that are clearer than this, such as the edges of hair cards, are left out."""


@dataclass(frozen=True)
class RiggedMesh:
    vertices: Float[Array, "vertices 3"]
    faces: Int[Array, "faces 3"]
    colours: UInt8[Array, "vertices 3"]
    weights: Float[Array, "vertices 52"]


def rigged_mesh(document: GltfDocument, joint_of: Int[Array, "nodes"], joints: int) -> RiggedMesh:
    """`joint_of` says which joint each node follows. A mesh with no skin follows its own node's."""
    worlds, pieces = world_matrices(document), []

    @cache
    def picture(texture: int) -> Array:
        image = document["images"][document["textures"][texture]["source"]]
        view = image.get("bufferView")
        data = (
            base64.b64decode(image["uri"].partition(",")[2])
            if view is None
            else document.bytes_of(document["bufferViews"][view])
        )
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))

    for _, number in walk(document, document.roots):
        node = document["nodes"][number]
        for one in document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            if one.get("mode", TRIANGLES) != TRIANGLES or "POSITION" not in one["attributes"]:
                continue
            attributes, vertices = one["attributes"], document.values(one["attributes"]["POSITION"])
            weights, rows = np.zeros((len(vertices), joints)), np.arange(len(vertices))
            if "skin" in node and "JOINTS_0" in attributes:
                skin = document["skins"][node["skin"]]
                vertices = skinned(document, attributes, joint_matrices(document, skin, worlds), vertices)
                for key in (key for key in attributes if key.startswith("JOINTS_")):
                    bones = joint_of[skin["joints"]].take(document.stored(attributes[key]), mode="clip")
                    np.add.at(weights, (rows[:, None], bones), document.values(attributes[f"WEIGHTS_{key[7:]}"]))
            else:
                vertices = transform(worlds[number], vertices)
            weights[~weights.any(axis=1), joint_of[number]] = 1.0
            faces = (document.stored(one["indices"]).astype(int) if "indices" in one else rows).reshape(-1, 3)
            material = document["materials"][one["material"]] if "material" in one else {}
            colours = _factors(document, one, material)
            if (texture := material.get("pbrMetallicRoughness", {}).get("baseColorTexture")) and (
                uv := base_uv(document, one)
            ) is not None:
                texels = picture(texture["index"])
                column, row = (uv % 1 * texels.shape[1::-1]).astype(int).T
                colours = colours * texels[row % len(texels), column % texels.shape[1]] / 255
            if material.get("alphaMode", "OPAQUE") != "OPAQUE":
                faces = faces[colours[faces, 3].max(axis=1) > LEAST_ALPHA]
            used, faces = np.unique(faces, return_inverse=True)
            pieces.append((vertices[used], faces.reshape(-1, 3), colours[used, :3], weights[used]))
    every_vertices, every_faces, every_colours, every_weights = zip(*pieces)
    colours, weights = np.concatenate(every_colours), np.concatenate(every_weights)
    shares = weights / weights.sum(axis=1, keepdims=True)
    return RiggedMesh(*append_faces(every_vertices, every_faces), (255 * colours).round().astype(np.uint8), shares)


def _factors(document: GltfDocument, primitive: Json, material: Json) -> Float[Array, "vertices 4"]:
    """The material's base colour times the vertices' own, in sRGB from 0 to 1."""
    attributes, factor = (
        primitive["attributes"],
        material.get("pbrMetallicRoughness", {}).get("baseColorFactor", [1.0] * 4),
    )
    linear = np.tile(np.array(factor, float), (document["accessors"][attributes["POSITION"]]["count"], 1))
    if "COLOR_0" in attributes:
        own = document.values(attributes["COLOR_0"])
        linear[:, : own.shape[1]] *= own
    return linear.clip(0, 1) ** np.array([1 / GAMMA] * 3 + [1.0])
