"""What a thing is by its name, as engines and asset stores write it: `SM_FloorLamp_A`, `Chair (2)(Clone)`."""

import re
from dataclasses import replace
from functools import cache
from math import inf

from ...geometry.parts import area_of, is_level, triangles_of
from ..catalogue import CATALOGUE, usual_for
from ..labels import KINDS, UNLABELLED, kind_of, label_of
from ..scene import Instance
from .grouping import STRUCTURE
from .model_file import Node

CLASSES = KINDS | {kind_of(label) for label in CATALOGUE}
FITS = 0.35
"""The most that a thing's size may miss its class's by, as `Usual.misfit` measures it."""
_TAGS = """
clone instance inst variant prefab pf bp grp msh mdl model static skm ism geom prop env copy default lowpoly highpoly
lp hp fbx glb gltf actor component xform
"""
"""What engines and exporters add to a name."""
_QUALITIES = """
red green blue yellow orange purple pink brown black white grey gray beige dark light wood wooden oak pine walnut metal
steel chrome plastic fabric leather marble stone brick concrete tile tiled glass small medium large big tall short long
low high wide narrow round square single double left right front back rear top bottom upper lower middle north south
east west inner outer interior exterior main new old modern classic vintage simple basic open closed broken clean dirty
kitchen bedroom bathroom living livingroom dining office hall hallway corridor room plane cube poly
"""
"""Words that follow a noun without becoming the head, as `Wood` does in `Chair_Wood`."""
_WHOLE_BY_PART = {"door": {"leaf", "panel", "hinge", "pivot"}, "window": {"pane", "frame", "sash"}}
_HELPER = re.compile(
    r"U(?:CX|BX|CP|SP)_.*|.*[-_ ](?i:colonly|convcolonly|collider|collision)[\W_\d]*|(?i:cutter|boolean)(?:[\W_\d].*)?"
)
_LEVEL_OF_DETAIL = re.compile(r"(?<![A-Z])(?i:lod)[ _]?(\d{1,2})(?!\d)")
WATERS = {"water", "pool", "pond", "lake", "river", "stream", "sea", "ocean", "lagoon", "canal"}
GLASS = {"glass", "pane", "glazing"}
LEAST_WATER_M2, LEVEL_SHARE = 0.5, 0.5
"""Water has a level top of this area, which fills this share of its outline. The rim of a basin does not."""
PANE_M = (0.6, 0.15, 1.0)
"""The least length, the most depth and the least height of a pane."""


def drawn_nodes(nodes: list[Node]) -> list[Node]:
    """Without an engine's collision meshes, a boolean's cutters, or all but the finest level of detail."""
    finest: dict[tuple[str, ...], int] = {}
    for thing, level in map(_detail, nodes):
        finest[thing] = min(level, finest.get(thing, level))
    kept = [node for node in nodes if finest[_detail(node)[0]] == _detail(node)[1]]
    return [node for node in kept if not _HELPER.fullmatch(node.name)] or kept


@cache
def engine_label(name: str) -> str:
    """A name's words without an engine's tags, and with the head noun last: `SM_Chair_Wood_B` is a wood chair."""
    words = label_of(re.sub(r"(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)).split()
    plain = label_of(name)
    if kind_of(plain) in CLASSES and not set(words) & set(_TAGS.split()):
        return plain
    words = [word for word in words if word not in _TAGS.split() and (len(word) > 1 or not word.isascii())]
    for end in range(len(words), 0, -1):
        head, rest = kind_of(" ".join(words[:end])), words[end:]
        if head in CLASSES:
            rest = [word for word in rest if word not in _WHOLE_BY_PART.get(head, ())]
            if set(rest) <= set(_QUALITIES.split()):
                return head if head in STRUCTURE and rest else " ".join([*rest, *words[:end]])
    return " ".join(words) or (plain if plain not in _TAGS.split() else UNLABELLED)


def by_head_noun(instance: Instance) -> Instance:
    """Where the last word is no class, or one of the wrong size, an earlier word that fits is the head noun.

    So `Chair_Eames` is a chair and `Lamp_Floor` a floor lamp, but `TV_Remote` is no TV.
    """
    words = instance.label.split()
    if len(words) < 2 or (instance.kind in CLASSES and instance.kind not in STRUCTURE and not _is_reversed(words)):
        return instance
    for end in range(len(words) - 1, 0, -1):
        label = " ".join([*words[end:], *words[:end]])
        if misfit(instance, label) <= FITS < misfit(instance):
            return replace(instance, label=label)
    return instance


def _is_reversed(words: list[str]) -> bool:
    return " ".join([words[-1], words[0]]) in {*CATALOGUE, "desk lamp", "desk chair"}


def misfit(instance: Instance, label: str | None = None) -> float:
    """By how much its size misses that of the class with its label, or another. Infinite for no known class."""
    return min((float(one.misfit(instance.extent)) for one in usual_for(label or instance.label)), default=inf)


def _detail(node: Node) -> tuple[tuple[str, ...], int]:
    """What a node is a level of detail of, and which. Exporters number repeated names, so numbers are left out."""
    for depth, name in enumerate(node.lineage):
        if found := _LEVEL_OF_DETAIL.search(name):
            return (label_of(name), *node.lineage[depth + 1 :]), int(found[1])
    return node.lineage, 0


def as_water_or_glass(instance: Instance) -> Instance:
    """Tells water and panes by their names, materials and shapes, so that neither is taken for floor or air."""
    if _is_water(instance):
        return replace(instance, label=instance.label if instance.kind in WATERS else "water", liquid=True)
    return replace(instance, label="glass wall") if _is_pane(instance) else instance


def _is_water(instance: Instance) -> bool:
    if not _is_of(instance, WATERS):
        return False
    triangles = triangles_of(instance.parts)
    top = is_level(triangles, 0.9) & (triangles[..., 2].min(axis=1) > instance.bounds[1, 2] - 0.1)
    return bool(area_of(triangles[top]).sum() >= max(LEAST_WATER_M2, LEVEL_SHARE * instance.extent[:2].prod()))


def _is_pane(instance: Instance) -> bool:
    if not _is_of(instance, GLASS):
        return False
    length, depth, height = instance.extent
    return bool(length >= PANE_M[0] and depth <= PANE_M[1] and height >= PANE_M[2])


def _is_of(instance: Instance, words: set[str]) -> bool:
    """By its head noun, its first word (`Water_Surface`) or its materials, unless it is of a known class."""
    if instance.kind in CLASSES - {"box"}:
        return False
    materials = [getattr(getattr(part.visual, "material", None), "name", None) or "" for part in instance.parts]
    first, *rest = instance.label.split()
    named = instance.kind in words or (first in words & {"water", "glass"} and bool(rest))
    return named or all(words & set(label_of(material).split()) for material in materials)
