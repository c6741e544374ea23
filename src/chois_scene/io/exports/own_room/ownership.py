"""Which of a file's triangles make an instance. The reader may have joined several nodes, or split one."""

from itertools import product

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ....geometry.parts import area_of, triangles_of
from ....geometry.transforms import transform
from ....scenes.readers.gltf.document import TRIANGLES, UNSIGNED_INT, GltfDocument, Json
from ....scenes.readers.gltf.hierarchy import walk, world_matrices
from ....scenes.scene import Instance

SAME_M = 2e-4
NEARLY_ALL = 0.98
"""Of the area. The reader drops some slivers."""


def own_nodes(document: GltfDocument, instance: Instance, world_from_file: Float[Array, "4 4"]) -> list[int] | None:
    """The nodes whose meshes are the instance. Its part of a larger mesh is first split off, as a child node.

    None if the file's triangles are not the instance's, as when a skin or morph targets shape them.
    """
    triangles, worlds = triangles_of(instance.parts), world_from_file @ world_matrices(document)
    tree, found, nodes = cKDTree(_signatures(triangles)), 0.0, []
    for _, number in list(walk(document, document.roots)):
        node = document["nodes"][number]
        if "mesh" not in node or "skin" in node:
            continue
        primitives = document["meshes"][node["mesh"]]["primitives"]
        if not any(_may_overlap(document, one, worlds[number], instance.bounds) for one in primitives):
            continue
        faces = [_faces(document, one) for one in primitives]
        placed = [_placed(document, one, worlds[number])[own] for one, own in zip(primitives, faces)]
        owned = [np.isfinite(tree.query(_signatures(own), distance_upper_bound=SAME_M)[0]) for own in placed]
        area, whole = (area_of(np.concatenate(own)).sum() for own in ([a[b] for a, b in zip(placed, owned)], placed))
        if area > 0:
            nodes.append(number if area >= NEARLY_ALL * whole else _split_off(document, node, faces, owned))
            found += area
    return nodes if nodes and found >= NEARLY_ALL * area_of(triangles).sum() else None


def _signatures(triangles: Float[Array, "n 3 3"]) -> Float[Array, "n 9"]:
    """The same in whatever order the corners come."""
    return np.hstack([triangles.mean(axis=1), triangles.min(axis=1), triangles.max(axis=1)])


def _may_overlap(document: GltfDocument, primitive: Json, world: Array, bounds: Float[Array, "2 3"]) -> bool:
    if "POSITION" not in primitive["attributes"]:
        return False
    accessor = document["accessors"][primitive["attributes"]["POSITION"]]
    if "min" not in accessor or "max" not in accessor or accessor.get("normalized"):
        return True
    corners = transform(world, np.array(list(product(*zip(accessor["min"], accessor["max"]))), float))
    return bool(np.all(corners.min(axis=0) < bounds[1] + SAME_M) and np.all(corners.max(axis=0) > bounds[0] - SAME_M))


def _placed(document: GltfDocument, primitive: Json, world: Float[Array, "4 4"]) -> Float[Array, "n 3"]:
    position = primitive["attributes"].get("POSITION")
    return np.zeros((0, 3)) if position is None else transform(world, document.values(position))


def _faces(document: GltfDocument, primitive: Json) -> Int[Array, "n 3"]:
    if primitive.get("mode", TRIANGLES) != TRIANGLES or "POSITION" not in primitive["attributes"]:
        return np.zeros((0, 3), int)
    count = document["accessors"][primitive["attributes"]["POSITION"]]["count"]
    corners = document.stored(primitive["indices"]).ravel() if "indices" in primitive else np.arange(count)
    return corners[: len(corners) // 3 * 3].reshape(-1, 3)


def _split_off(document: GltfDocument, node: Json, faces: list[Array], owned: list[Array]) -> int:
    """Both halves keep the mesh's vertices and materials."""
    mesh, halves = document["meshes"][node["mesh"]], []
    for side in (False, True):
        primitives = [
            one if chosen.all() else one | {"indices": document.add_accessor(own[chosen].ravel(), UNSIGNED_INT)}
            for one, own, chosen in zip(mesh["primitives"], faces, (flags == side for flags in owned))
            if chosen.any() or not (side or len(own))
        ]
        halves.append(document.append("meshes", mesh | {"primitives": primitives}))
    child = document.append("nodes", {"mesh": halves[1]})
    node.update(mesh=halves[0], children=[*node.get("children", ()), child])
    return child
