"""Tells water and panes of glass by their names, materials and shapes, so that neither is taken for floor or air."""

from dataclasses import replace

from ...geometry.parts import area_of, is_level, triangles_of
from ..labels import label_of
from ..scene import Instance
from .names import CLASSES

WATERS = {"water", "pool", "pond", "lake", "river", "stream", "sea", "ocean", "lagoon", "canal"}
GLASS = {"glass", "pane", "glazing"}
LEAST_WATER_M2, LEVEL_SHARE = 0.5, 0.5
"""Water has a level top of this area, which fills this share of its outline. The rim of a basin does not."""
PANE_M = (0.6, 0.15, 1.0)
"""The least length, the most depth and the least height of a pane."""


def with_water_and_glass(instances: list[Instance]) -> list[Instance]:
    return [_water(one) if _is_water(one) else _pane(one) if _is_pane(one) else one for one in instances]


def _water(instance: Instance) -> Instance:
    return replace(instance, label=instance.label if instance.kind in WATERS else "water", liquid=True)


def _pane(instance: Instance) -> Instance:
    return replace(instance, label="glass wall")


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
