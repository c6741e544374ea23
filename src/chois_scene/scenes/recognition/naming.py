"""The last stage of reading a scene: things whose names mean nothing get the classes that they look like."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...geometry.transforms import unit
from ..catalogue import CATALOGUE, ELEVATIONS_M, usual_for
from ..labels import KINDS, UNLABELLED, WALLS, is_generic, kind_of
from ..readers.options import ReaderOptions
from ..scene import Instance, Scene
from .encoder import Encoder, chosen_encoder
from .views import VIEWS, Views

SMALLEST_M, LARGEST_M = 0.08, 5.0
"""What is smaller is too small to matter, and what is larger is a part of the building."""
BESIDE_M, FITS = 0.5, 0.2
"""A thing is beside another within the first, and has a class's size if it misses that by under the second."""
CLASSES = tuple(usual for usual in CATALOGUE.values() if usual.phrases)
_MAY_HANG = {"tv", "mirror", "window", "radiator", "sink", "toilet", "curtain", "pipe", "speaker", "railing"}
_MAY_HANG |= {usual.label for usual in CLASSES if usual.place in ("wall", "high", "ceiling")}
OTHERS = (
    *("toy", "tool", "person", "animal", "vehicle", "piece of food", "piece of clothing", "towel", "sculpture"),
    *("electronic device", "kitchen utensil", "exercise machine", "light switch", "ladder", "umbrella", "candle"),
    *("plain block", "plain cylinder", "flat board", "ball"),
)
"""What looks most like one of these stays unnamed."""
CAPTION = "a 3d model of a {}."
SHARPNESS = 117.0
"""SigLIP's own factor from a cosine to a log likelihood."""
SIZE_WEIGHT, ELEVATION_WEIGHT, MOST_COST = 8.0, 8.0, 14.0
"""The cost of missing a class's size by a log ratio of 1, and its elevation by 1 m. Past the last it is not tried."""
OTHER_COST = 4.0
"""Of the things that have no class, and so no usual size."""
MISPLACED_COST = 5.0
"""Of hanging, for a class that stands, and of being set into a wall, for any class but these."""
IN_WALLS = {"door", "window"}
RESTING_M, LINTEL_M = 0.15, 0.08
"""A thing hangs if nothing is within the first under it. It is in a wall if that is within the second of its top."""
THINNEST_M, SIZE_SLACK = 0.02, 2 / SIZE_WEIGHT
SURE = 4.0
"""No more views are drawn once the best class leads by this much."""


def guesses_for(scene: Scene, options: ReaderOptions) -> dict[str, str]:
    """Classes by the names of instances."""
    encoder, guesses = chosen_encoder(), {}
    for thing in scene.instances:
        sized = SMALLEST_M <= thing.size.max() <= LARGEST_M and not (thing.fixed or thing.derived)
        if sized and not options.labels(thing) and _is_unnamed(thing, encoder):
            guesses[thing.name] = _guess(scene, thing, encoder)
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


def _guess(scene: Scene, thing: Instance, encoder: Encoder) -> str | None:
    """None if it looks like no class."""
    elevation = float(thing.bounds[0, 2] - scene.storey_heights[scene.storey_of(thing)])
    hanging = MISPLACED_COST if elevation > RESTING_M and not _has_something_under(scene, thing) else 0.0
    walled = MISPLACED_COST if _is_under_lintel(scene, thing) else 0.0
    costs = _costs(thing.extent, elevation)
    costs[[one.label not in _MAY_HANG for one in CLASSES]] += hanging
    costs[[kind_of(one.label) not in IN_WALLS for one in CLASSES]] += walled
    options = [(one.label, phrase, cost) for one, cost in zip(CLASSES, costs) for phrase in one.phrases]
    labels, phrases, own_costs = zip(
        *(option for option in options if option[2] < MOST_COST),
        *((None, phrase, OTHER_COST + hanging + walled) for phrase in OTHERS),
    )
    captions = np.array([encoder.caption(CAPTION.format(phrase)) for phrase in phrases])
    views, seen = Views(thing.parts), []
    for number in range(len(VIEWS)):
        seen.append(encoder.picture(views, number))
        scores = SHARPNESS * captions @ unit(np.mean(seen, axis=0)) - own_costs
        best = labels[scores.argmax()]
        if scores.max() - scores[[label != best for label in labels]].max(initial=-np.inf) >= SURE:
            break
    return best


def _costs(size: Float[Array, "3"], elevation_m: float) -> Float[Array, "classes"]:
    misfits = np.array([one.misfit(size.clip(THINNEST_M)) for one in CLASSES])
    lowest, highest = np.transpose([ELEVATIONS_M[one.place] for one in CLASSES])
    off_level = np.abs(elevation_m - np.clip(elevation_m, lowest, highest))
    # A size that fits says more for a class whose sizes vary little.
    spreads = np.log([np.log(one.most / one.least) + SIZE_SLACK for one in CLASSES]).sum(axis=1)
    return SIZE_WEIGHT * misfits + ELEVATION_WEIGHT * off_level + spreads - spreads.mean()


def _is_under_lintel(scene: Scene, thing: Instance) -> bool:
    """What only hangs on a wall has that wall half its depth from the middle of its top."""
    top, reach = np.append(thing.bounds[:, :2].mean(axis=0), thing.bounds[1, 2]), min(LINTEL_M, thing.extent[1] / 3)
    walls = [one for one in scene.instances if one.kind == "wall"]
    near = [one for one in walls if (one.bounds[0] <= top + reach).all() and (top - reach <= one.bounds[1]).all()]
    return any(wall.cloud.touches(top, reach) for wall in near)


def _has_something_under(scene: Scene, thing: Instance) -> bool:
    base = np.append(thing.bounds[:, :2].mean(axis=0), thing.bounds[0, 2])
    others = [one for one in scene.instances if one.kind not in WALLS | {"ceiling"} and one.bounds[0, 2] < base[2]]
    return any((one.bounds[0] <= base).all() and (base <= one.bounds[1] + RESTING_M / 2).all() for one in others)
