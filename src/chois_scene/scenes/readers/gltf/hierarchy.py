"""The nodes of a glTF file: which are shown, what they are called, where they are, and their instances."""

from collections.abc import Collection, Iterator

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from trimesh.transformations import quaternion_matrix
from trimesh.util import unique_name

from ...labels import is_generic, label_of
from ..model_file import UniqueNames
from .document import INSTANCING, VISIBILITY, GltfDocument, Json


def walk(document: GltfDocument, tops: list[int]) -> Iterator[tuple[int | None, int]]:
    """Each node at or below the given ones, with its parent, which comes before it."""
    queue: list[tuple[int | None, int]] = [(None, top) for top in tops]
    seen = set(tops)
    for parent, number in queue:  # grows as the tree is walked
        yield parent, number
        children = [child for child in document["nodes"][number].get("children", ()) if child not in seen]
        seen.update(children)
        queue += [(number, child) for child in children]


def path_to(document: GltfDocument, number: int) -> list[int]:
    """From its top node down to it."""
    parents, path = {child: parent for parent, child in walk(document, document.roots)}, [number]
    while (parent := parents[path[0]]) is not None:
        path.insert(0, parent)
    return path


def plain_names(document: GltfDocument) -> list[str]:
    """The nodes' names as trimesh makes them unique. A node with none is called by its number."""
    names: dict[str, None] = {}
    counts: dict[str | None, int] = {}
    for number, node in enumerate(document["nodes"]):
        names[unique_name(node.get("name", str(number)), names, counts=counts)] = None
    return list(names)


def hide(document: GltfDocument) -> tuple[str, ...]:
    """Takes the meshes from hidden nodes and from those below them, and returns all their names."""
    nodes = document["nodes"]
    tops = [
        k for k, node in enumerate(nodes) if not node.get("extensions", {}).get(VISIBILITY, {}).get("visible", True)
    ]
    hidden = [number for _, number in walk(document, tops)]
    for number in hidden:
        nodes[number].pop("mesh", None)
    names = plain_names(document) if hidden else []
    return tuple(names[number] for number in hidden)


def name_after_meshes(document: GltfDocument, kept_names: Collection[str]) -> None:
    """Gives each unnamed node its mesh's name, unless it is all there is below a node with a telling name."""
    nodes, meshes = document["nodes"], document["meshes"]
    unnamed = [k for k, node in enumerate(nodes) if not node.get("name") and "mesh" in node]
    if not unnamed:
        return
    names = plain_names(document)
    taken, counts = set(names), dict[str | None, int]()
    only_children = {node["children"][0] for node in nodes if len(node.get("children", ())) == 1 and _is_named(node)}
    for number in unnamed:
        name = meshes[nodes[number]["mesh"]].get("name")
        if name and number not in only_children and names[number] not in kept_names:
            names[number] = unique_name(name, taken, counts=counts)
            taken.add(names[number])
    for node, name in zip(nodes, names):
        node["name"] = name


def expand_instances(document: GltfDocument) -> None:
    """Puts a node for each GPU instance beside the node that lists them: `Chair.001`, `Chair.002`."""
    nodes = document["nodes"]
    if not any(INSTANCING in node.get("extensions", {}) for node in nodes):
        return
    names = plain_names(document)
    unique = UniqueNames(names)
    for parent, number in list(walk(document, document.roots)):
        node = nodes[number]
        if INSTANCING not in node.get("extensions", {}) or "mesh" not in node:
            continue
        attributes = node["extensions"][INSTANCING].get("attributes", {})
        rows = {key.lower(): document.values(k) for key, k in attributes.items() if not key.startswith("_")}
        shared: Json = {key: node.pop(key) for key in ("mesh", "weights") if key in node}
        siblings, base = document.roots if parent is None else nodes[parent]["children"], local_matrix(node)
        for k in range(instance_count(document, node)):
            matrix = base @ local_matrix({key: values[k] for key, values in rows.items()})
            name = unique.take(names[number])
            siblings.append(document.append("nodes", {"name": name, "matrix": matrix.T.ravel().tolist(), **shared}))
        del node["extensions"][INSTANCING]


def local_matrix(node: Json) -> Float[Array, "4 4"]:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    matrix = quaternion_matrix(np.roll(node.get("rotation", [0, 0, 0, 1]), 1))
    matrix[:3, :3] *= node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def world_matrices(document: GltfDocument) -> Float[Array, "nodes 4 4"]:
    nodes = document["nodes"]
    children = {child for node in nodes for child in node.get("children", ())}
    matrices = np.array([local_matrix(node) for node in nodes])
    for parent, number in walk(document, [k for k in range(len(nodes)) if k not in children]):
        if parent is not None:
            matrices[number] = matrices[parent] @ matrices[number]
    return matrices


def _is_named(node: Json) -> bool:
    return bool(node.get("name")) and not is_generic(label_of(node["name"]))


def instance_count(document: GltfDocument, node: Json) -> int:
    attributes = node.get("extensions", {}).get(INSTANCING, {}).get("attributes", {})
    return max([1, *(document["accessors"][k]["count"] for k in attributes.values())])
