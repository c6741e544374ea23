"""All of a rigged file's meshes as one, in its rest pose, with its colours, textures and bone weights."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from trimesh.util import append_faces

from ..geometry.textures import Texture
from ..geometry.transforms import transform
from ..scenes.readers.gltf.document import TRIANGLES, GltfDocument
from ..scenes.readers.gltf.hierarchy import walk, world_matrices
from ..scenes.readers.gltf.primitives import joint_matrices, skinned
from .materials import Materials


@dataclass(frozen=True)
class RiggedMesh:
    vertices: Float[Array, "vertices 3"]
    faces: Int[Array, "faces 3"]
    colours: UInt8[Array, "vertices 3"]
    weights: Float[Array, "vertices 52"]
    textures: tuple[Texture, ...]


def rigged_mesh(document: GltfDocument, joint_of: Int[Array, "nodes"], joints: int) -> RiggedMesh:
    """`joint_of` says which joint each node follows. A mesh with no skin follows its own node's."""
    worlds, materials, pieces = world_matrices(document), Materials(document), []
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
            faces = faces[materials.shown(one)[faces].any(axis=1)]
            used, own = np.unique(faces, return_inverse=True)
            look = materials.colours(one)[used], materials.texture(one, faces)
            pieces.append((vertices[used], own.reshape(-1, 3), weights[used], *look))
    every_vertices, every_faces, every_weights, colours, textures = zip(*(one for one in pieces if len(one[1])))
    weights = np.concatenate(every_weights)
    shares = weights / weights.sum(axis=1, keepdims=True)
    return RiggedMesh(*append_faces(every_vertices, every_faces), np.concatenate(colours), shares, textures)
