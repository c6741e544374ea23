"""Which floor a phrase means: "the bed upstairs", or a bed that only another storey has."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ...core.steps import Name
from ...errors import InputError
from ...geometry.transforms import Z
from ...scenes.flights import level_under, levels_of
from ...scenes.rooms import Room
from ...scenes.scene import Instance, Scene
from ..phrases import Common
from .mentions import Mention, candidates, recalled_phrase

WAYS = {"upstairs": 1, "downstairs": -1}
ANY_PLACE = Common("room")
"""What "upstairs" alone is taken for, once there."""


def without_storey(phrase: str) -> tuple[str, int]:
    """The rest of a phrase, and 1 if it says "upstairs", -1 if "downstairs", or else 0."""
    words = [] if isinstance(phrase, Name) else phrase.split()
    if not (way := next((WAYS[word] for word in words if word in WAYS), 0)):
        return phrase, 0
    return Common(" ".join(word for word in words if word not in WAYS)) or ANY_PLACE, way


def storey_at(scene: Scene, level: float) -> int:
    return int(np.abs(np.subtract(scene.storey_heights, level)).argmin())


def level_meant(phrase: str, scene: Scene, earlier: Sequence[Mention], seen_from: float) -> float:
    """Of the floors that have such a thing, the nearest to the level that it is `seen_from`. Raises `InputError`."""
    rest, way = without_storey(phrase)
    own, storeys = storey_at(scene, seen_from), {level: storey_at(scene, level) for level in levels_of(scene)}
    levels = sorted(storeys, key=lambda level: (abs(storeys[level] - own), abs(level - seen_from)))
    if way:
        beyond = [level for level in levels if way * (storeys[level] - own) > 0]
        if not beyond and (len(scene.storey_heights) == 1 or rest is ANY_PLACE):
            raise InputError(f"The scene has no storey {'above' if way > 0 else 'below'} the one that this starts on.")
        levels = beyond or [level for level in levels if storeys[level] == own]
    if rest is ANY_PLACE:
        return scene.storey_heights[storeys[levels[0]]]
    for level in levels:
        there = scene.on_level(scene.level_m + level)
        with suppress(InputError):
            found = candidates(rest if way else recalled_phrase(rest, there, earlier), there)[0]
            if any(abs(level_under(there, _foot(one))) < 0.01 for one in found):
                return level
    if way:
        raise InputError(f"There is no {rest!r} {'upstairs' if way > 0 else 'downstairs'}.")
    return seen_from


def _foot(thing: Instance) -> np.ndarray:
    return (
        thing.centre + Z if isinstance(thing, Room) else np.append(thing.bounds[:, :2].mean(axis=0), thing.bounds[0, 2])
    )
