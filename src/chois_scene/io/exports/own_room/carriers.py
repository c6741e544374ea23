"""For each moved instance, one node under its name that carries all of it and nothing else.

It is the user's own node where it can be. A node that changes parents keeps its place, under copies of the old ones.
"""

from collections.abc import Collection

import numpy as np

from ....scenes.readers.gltf.document import GltfDocument
from ....scenes.readers.gltf.hierarchy import local_matrix, path_to, walk, world_matrices

PLACEMENT = ("matrix", "translation", "rotation", "scale")


def carrier_of(document: GltfDocument, name: str, own: Collection[int]) -> int:
    """`own` are the nodes that have its meshes. Lights, cameras and empties below them go along."""
    nodes, paths = document["nodes"], [path_to(document, number) for number in own]
    worlds, common = world_matrices(document), [k for k in paths[0] if all(k in path for path in paths)]

    def turns_below(number: int) -> bool:  # a turn under an uneven scale is a shear, which a node cannot have
        squares = worlds[number, :3, :3].T @ worlds[number, :3, :3]
        return np.allclose(squares / squares[0, 0], np.eye(3), atol=1e-5)

    def is_bare(path: list[int]) -> bool:
        return all(k in own or "mesh" not in nodes[k] for k in path)

    for depth, number in enumerate(common):
        free = not depth or turns_below(common[depth - 1])
        if nodes[number].get("name") == name and free and all(is_bare(path[depth:]) for path in paths):
            carrier = number
            break
    else:
        above = common[: min((depth for depth, k in enumerate(common) if k in own), default=len(common))]
        parent = next((k for k in reversed(above) if turns_below(k)), None)
        for node in (node for node in nodes if node.get("name") == name):
            node["name"] = f"{name}_node"
        carrier = _add_child(document, parent, {"name": name})
        for path in (path for path in paths if len(path) == 1 or path[-2] not in own):
            _move(document, path[-1], parent, carrier)
    _leave_behind(document, carrier, own)
    return carrier


def _leave_behind(document: GltfDocument, carrier: int, own: Collection[int]) -> None:
    """Other things below the carrier, such as a vase that is the child of its table."""
    *_, parent, _ = None, *path_to(document, carrier)
    trees = {number: [k for _, k in walk(document, [number])] for _, number in walk(document, [carrier])}
    leading = {number for number, tree in trees.items() if any(k in own for k in tree)}
    for above, number in list(walk(document, [carrier])):
        if above in leading and number not in leading and any("mesh" in document["nodes"][k] for k in trees[number]):
            _move(document, number, parent, parent)


def _move(document: GltfDocument, number: int, ancestor: int | None, to: int | None) -> None:
    """Under `to`, which at rest is where the node's `ancestor` is. None is the scene."""
    path = path_to(document, number)
    _children(document, path[-2] if len(path) > 1 else None).remove(number)
    for node in (document["nodes"][k] for k in path[0 if ancestor is None else path.index(ancestor) + 1 : -1]):
        if not np.array_equal(local_matrix(node), np.eye(4)):
            to = _add_child(document, to, {key: node[key] for key in PLACEMENT if key in node})
    _children(document, to).append(number)


def _add_child(document: GltfDocument, parent: int | None, node: dict[str, object]) -> int:
    _children(document, parent).append(number := document.append("nodes", node))
    return number


def _children(document: GltfDocument, parent: int | None) -> list[int]:
    return document.roots if parent is None else document["nodes"][parent].setdefault("children", [])
