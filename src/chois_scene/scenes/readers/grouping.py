"""Which nodes make one object: those under one small group, or touching parts such as `Lamp_Base` and `Lamp_Shade`."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import count

import numpy as np

from .. import labels
from ..labels import KINDS, is_generic, kind_of, singular
from ..scene import Instance
from .clusters import grouped
from .model_file import Node, size_of

Labeller = Callable[[str], str]
LARGEST_GROUP_M, LARGEST_UNKNOWN_M = 3.5, 2.4
"""A group that is larger than this is a room or a layer, whatever it is called."""
TOUCH_M = 0.05
STRUCTURE = {"floor", "wall", "ceiling"}
STANDALONE = STRUCTURE | {"chair", "stool", "table", "lamp", "bin", "plant", "sofa", "bed", "nightstand", "rug"}
"""Kinds that are never a part of something else."""
COLLECTIONS = {"furniture", "prop", "room", "scene", "root", "collection", "layer", "decor", "set", "interior", "stuff"}
_PARTS = "arm|armrest|back|backrest|base|body|bulb|cable|cover|cushion|drawer|feet|foot|frame|handle|knob|leg|lid|part"
PART_WORDS = {*_PARTS.split("|"), "pole", "seat", "shade", "stem", "top", "wheel", "tabletop", "apron", "slat", "rail"}
_PART_NAME = re.compile(
    rf"(.*?[^\W_])(?:[\W_]+|(?<=[a-z\d])(?=[A-Z]))(?i:(?:{_PARTS}|pole|seat|shade|stem|top|wheel)s?)(?:[\W_\d].*)?"
)


def instances_of(nodes: list[Node], label_of: Labeller, any_length: Collection[str] = ()) -> list[Instance]:
    """The nodes must be in metres. A group of a kind in `any_length` may be one thing however long it is."""
    owners, names = _by_ancestor(nodes, label_of, any_length), {name for node in nodes for name in node.lineage}
    owners |= _by_stem([node for node in nodes if node not in owners], names, label_of)
    members = grouped(nodes, lambda node: owners.get(node, node.name))
    parts = {name: tuple(part for node in group for part in node.parts) for name, group in members.items()}
    fronts = _fronts([node for node in nodes if node not in owners])
    pivots = {name: frame for node in nodes for name, frame in zip(node.lineage, node.frames)}
    above = {name: node.lineage[depth + 1 :] for node in nodes for depth, name in enumerate(node.lineage)}
    above = {owner: node.lineage[1:] for node, owner in owners.items()} | above
    return [
        Instance(name, label_of(name), own, name, front=fronts.get(name), pivot=pivots.get(name), groups=above[name])
        for name, own in sorted(parts.items())
    ]


def _fronts(nodes: list[Node]) -> dict[str, float]:
    """The directions of level fronts. Where all are the same, the turns were baked into the meshes and say nothing."""
    level = [node for node in nodes if abs(node.front[2]) < 0.1 * np.linalg.norm(node.front)]
    fronts = {node.name: float(np.arctan2(node.front[1], node.front[0])) for node in level}
    return fronts if len({round(front, 2) for front in fronts.values()}) > 2 else {}


def _by_ancestor(nodes: list[Node], label_of: Labeller, any_length: Collection[str]) -> dict[Node, str]:
    below: dict[tuple[int, str], list[Node]] = defaultdict(list)
    for node in nodes:
        for depth, name in enumerate(reversed(node.lineage)):
            below[depth, name].append(node)
    owners: dict[Node, str] = {}
    for (_, name), group in sorted(below.items(), key=lambda item: item[0]):  # the outermost group wins
        has_mesh = any(node.name == name for node in group)
        read = label_of if len(group) > 1 else labels.label_of  # a lone mesh keeps the name that users know it by
        members = [node for node in group if node not in owners and _belongs(node, name, has_mesh, read)]
        if any(node.name != name for node in members) and _is_one_object(name, members, read, any_length):
            owners |= dict.fromkeys(members, name)
    return owners


def _belongs(node: Node, ancestor: str, has_mesh: bool, label_of: Labeller) -> bool:
    """Whether a node may be a part of an ancestor. A mesh's children may only stand on it, so they need a reason."""
    own = label_of(ancestor)
    for name in node.lineage[: node.lineage.index(ancestor)]:
        label = label_of(name)
        kind, part = kind_of(label), _PART_NAME.fullmatch(f"{ancestor}_{name}")
        if is_generic(label) or (part and part[1] == ancestor) or f"{label} ".startswith(f"{own} "):
            continue
        if has_mesh or is_generic(own) or kind in (STANDALONE if kind_of(own) in KINDS else KINDS) - {kind_of(own)}:
            return False
    return True


def _is_one_object(name: str, members: list[Node], label_of: Labeller, any_length: Collection[str]) -> bool:
    label = label_of(name)
    kind, last = kind_of(label), label.split()[-1]
    largest = np.inf if kind in any_length else LARGEST_GROUP_M if kind in KINDS else LARGEST_UNKNOWN_M
    if kind in STRUCTURE | COLLECTIONS or size_of(members).max() > largest:
        return False
    several = singular(last) != last and all(label_of(node.name).endswith(singular(last)) for node in members)
    return not several and len(_touching(members)) == 1


def _by_stem(nodes: list[Node], taken: set[str], label_of: Labeller) -> dict[Node, str]:
    stems = grouped(nodes, lambda node: part[1] if (part := _PART_NAME.fullmatch(node.name)) else node.name)
    owners: dict[Node, str] = {}
    for stem, group in stems.items():
        is_structure = kind_of(label_of(stem)) in STRUCTURE
        for members in _touching(group):
            if len(members) > 1 and not is_structure and size_of(members).max() < LARGEST_GROUP_M:
                names = (f"{stem}.{number:03}" if number else stem for number in count())
                name = next(one for one in names if one not in taken or any(one == node.name for node in members))
                taken.add(name)
                owners |= dict.fromkeys(members, name)
    return owners


def _touching(nodes: list[Node]) -> list[list[Node]]:
    """The sets of nodes whose bounding boxes hang together."""
    low, high = np.array([node.bounds for node in nodes]).swapaxes(0, 1)
    free, sets = np.ones(len(nodes), bool), []
    while free.any():
        reached = [int(free.argmax())]
        free[reached] = False
        for k in reached:
            near = free & ((low <= high[k] + TOUCH_M) & (high >= low[k] - TOUCH_M)).all(axis=1)
            reached += np.flatnonzero(near).tolist()
            free &= ~near
        sets.append([nodes[k] for k in reached])
    return sets
