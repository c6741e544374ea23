"""The last stage of reading a scene: things whose names mean nothing get the classes that they look like."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..catalogue import CATALOGUE, usual_for
from ..labels import KINDS, UNLABELLED, is_generic, kind_of
from ..readers.options import ReaderOptions
from ..scene import Instance, Scene
from .encoder import Encoder, chosen_encoder
from .guessing import guess

SMALLEST_M, LARGEST_M = 0.08, 5.0
"""What is smaller is too small to matter, and what is larger is a part of the building."""
BESIDE_M, FITS = 0.5, 0.2
"""A thing is beside another within the first, and has a class's size if it misses that by under the second."""


def guesses_for(scene: Scene, options: ReaderOptions) -> dict[str, str]:
    """Classes by the names of instances."""
    encoder, guesses = chosen_encoder(), {}
    for thing in scene.instances:
        sized = SMALLEST_M <= thing.size.max() <= LARGEST_M and not (thing.fixed or thing.derived)
        if sized and not options.labels(thing) and _is_unnamed(thing, encoder):
            guesses[thing.name] = guess(scene, thing, encoder)
    kinds = {one: kind_of(guesses.get(one.name) or one.label) for one in scene.instances}
    return {name: _by_use(scene[name], label, kinds) for name, label in guesses.items() if label}


def _by_use(thing: Instance, label: str, kinds: Mapping[Instance, str]) -> str:
    """Some classes look alike, and differ in their size and in what they stand beside."""
    gaps = {one: np.maximum(one.bounds[0] - thing.bounds[1], thing.bounds[0] - one.bounds[1]).max() for one in kinds}
    beside = {kinds[one] for one, gap in gaps.items() if gap <= BESIDE_M}
    others = {
        "nightstand": label in ("side table", "cabinet", "chest of drawers") and "bed" in beside,
        "stool": label == "side table" and "sofa" not in beside,
        "wardrobe": label == "cabinet" and "counter" not in beside,
    }
    return next((one for one, may in others.items() if may and CATALOGUE[one].misfit(thing.extent) < FITS), label)


def _is_unnamed(thing: Instance, encoder: Encoder) -> bool:
    """Such as `Cube.012`, `class7`, `EKTORP` or `Stuhl`. An English word is taken to say what a thing is."""
    if thing.kind in KINDS or usual_for(thing.label):
        return False
    words = [word for word in thing.label.split() if not is_generic(word) and word not in (UNLABELLED, "class")]
    return not any(map(encoder.is_english, words))


def with_guesses(scene: Scene, guesses: Mapping[str, str], options: ReaderOptions) -> Scene:
    """`guesses` are classes by the names of instances. What a table of labels says is kept."""
    named = (
        replace(one, label=guesses[one.name], guessed=True) if one.name in guesses and not options.labels(one) else one
        for one in scene.instances
    )
    return replace(scene, instances=tuple(named))
