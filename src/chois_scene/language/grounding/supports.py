"""Where everyday words put a thing: a cup "to the table" goes on it, and so does a book "in the bookcase"."""

from dataclasses import replace

from ...core.steps import Step
from ...scenes.labels import kind_of, label_of
from ...scenes.movable import on_floor
from ...scenes.scene import Instance, Scene
from ..phrases import Loose, describe
from .matching import ground

TOPS = {"table", "counter", "bed", "sofa", "chest", "cabinet", "nightstand", "bench", "stand", "unit"}
"""The kinds that things are put on."""
KEPT_HIGH_M, TINY_M = 0.75, 0.3
"""The longest side of what belongs on furniture if it stands on some now, and of what does anyway."""


def onto_supports(step: Step, scene: Scene) -> Step:
    """With the relation `on` where that is what is meant."""
    if not step.object or step.action not in ("carry", "move") or not step.landmarks:
        return step
    noun = describe(step.landmarks[0]).noun
    shelved = kind_of(label_of(noun)) == "shelf"
    if step.relation == "in" and shelved:
        return replace(step, relation="on")
    if not (isinstance(step.relation, Loose) and step.relation == "near"):
        return step
    bears = shelved or all(one.kind in TOPS for one in ground(noun, scene)[0])
    small = all(_belongs_on_furniture(one, scene) for one in ground(describe(step.object).noun, scene)[0])
    return replace(step, relation=Loose("on")) if bears and small else step


def _belongs_on_furniture(thing: Instance, scene: Scene) -> bool:
    return bool(thing.extent.max() <= (TINY_M if on_floor(scene, thing) else KEPT_HIGH_M))
