"""A scene as a language model is shown it, and the test of that model's steps against it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.steps import Step
from ..core.world import Addition
from ..errors import ImpossibleError
from ..language.grounding.matching import ground
from ..language.grounding.mentions import into_rooms
from ..language.grounding.referents import check_supported
from ..language.grounding.storeys import level_meant, without_storey
from ..language.grounding.supports import onto_supports
from ..language.phrases import describe
from ..language.prompts import Inventory, InventoryItem
from ..planning.storeys import grounded_on_any_floor, spans_floors
from ..scenes.additions import build, with_free_names
from ..scenes.labels import kind_of, singular
from ..scenes.movable import on_floor, why_never_moved
from ..scenes.rooms import rooms_holding
from ..scenes.scene import Instance, Scene
from ..scenes.support import supports_in

MOST_CLASSES, MOST_LISTED, LONGEST_NAME = 120, 60, 80
SHELL = {"wall", "floor", "ceiling"}
"""Kinds that are counted, but listed only if the instruction mentions them."""


@dataclass(frozen=True)
class LlmScene:
    load: Callable[[], Scene]
    additions: Sequence[Addition]

    @cached_property
    def _added(self) -> dict[str, Addition]:
        return {addition.name: addition for addition in with_free_names(self.additions, self.load())}

    @cached_property
    def _scene(self) -> Scene:
        """With the additions at the origin, since their places depend on the steps."""
        scene = self.load()
        return replace(scene, instances=(*scene.instances, *map(build, self._added.values())))

    def inventory(self, instruction: str) -> Inventory:
        """It lists the working storey, what the instruction mentions first, and counts the others too."""
        storey = self._scene.storey
        said, turns, rank = f" {_words(instruction)} ", Counter[str](), {}
        kinds = {kind_of(word) for word in said.split()}
        for one in storey:
            named = _words(one.name) != _words(one.label) and f" {_words(one.name)} " in said
            mentioned = one.kind in kinds or f" {_words(one.label)} " in said
            if named or mentioned or one.kind not in SHELL:
                turns[one.label] += 1
                rank[one] = not (named or one.added), not mentioned, turns[one.label]
        ranked = sorted(rank, key=rank.__getitem__)
        listed = [one for one in ranked if _is_short(one)][:MOST_LISTED]
        everywhere = list(self._scene.instances) if self._scene.storey_heights[1:] else storey
        counts = Counter(one.label for one in everywhere)
        labels = [
            label for label in dict.fromkeys(one.label for one in ranked + everywhere) if len(label) <= LONGEST_NAME
        ]
        classes = {label: counts[label] for label in labels[:MOST_CLASSES]}
        rooms = tuple(room.name for room in self._scene.rooms)
        things = tuple(map(self._thing, listed))
        return Inventory(classes, things, classes == counts, rooms[:MOST_LISTED])

    def check(self, step: Step) -> None:
        """Only what no earlier step can change: the planner judges places, loads and which one a phrase picks."""
        if spans_floors(step, self._scene):
            phrases = [one for one in (step.object, *step.landmarks) if one]
            if any(without_storey(one)[1] or level_meant(one, self._scene, (), 0.0) for one in phrases):
                grounded_on_any_floor(step, self._scene)
                return
        step = into_rooms(onto_supports(step, self._scene), self._scene)
        check_supported(step)
        for phrase in step.landmarks:
            self._meant(phrase)
        if step.object is None:
            return
        meant = self._meant(step.object)
        if all(why_never_moved(self._scene, one) for one in meant):
            raise ImpossibleError(f"{meant[0].name!r} cannot be moved: {why_never_moved(self._scene, meant[0])}.")

    def _meant(self, phrase: str) -> list[Instance]:
        return [one for group in ground(describe(phrase).noun, self._scene) for one in group]

    def _thing(self, instance: Instance) -> InventoryItem:
        centre: tuple[float, ...] | None = _rounded(instance.bounds.mean(axis=0))
        if addition := self._added.get(instance.name):
            centre = addition.at and _rounded([*addition.at[:2], instance.size[2] / 2])
        support = None if on_floor(self._scene, instance) else supports_in(self._scene).of(instance)
        below = support.instance if support and support.relation != "against" else None
        on = below.name if below and below.name not in self._added and _is_short(below) else None
        movable = not why_never_moved(self._scene, instance)
        rooms = [] if instance.name in self._added else rooms_holding(self._scene, instance)
        room = rooms[0].name if len(rooms) == 1 else None
        return InventoryItem(instance.name, instance.label, movable, centre, _rounded(instance.size), on, room)


def _words(text: str) -> str:
    return " ".join(map(singular, re.findall(r"[^\W\d_]+|\d+", text.casefold())))


def _is_short(instance: Instance) -> bool:
    return max(len(instance.name), len(instance.label)) <= LONGEST_NAME


def _rounded(metres: Sequence[float] | np.ndarray) -> tuple[float, ...]:
    return tuple(round(float(length), 1) + 0.0 for length in metres)
