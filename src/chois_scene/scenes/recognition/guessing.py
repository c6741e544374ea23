"""What a thing is, from its pictures, its size and where it is."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...geometry.transforms import unit
from ..labels import WALLS, kind_of
from ..scene import Instance, Scene
from .classes import CLASSES, OTHERS
from .encoder import Encoder
from .views import VIEWS, Views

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


def guess(scene: Scene, thing: Instance, encoder: Encoder) -> str | None:
    """None if it looks like no class."""
    elevation = float(thing.bounds[0, 2] - scene.storey_heights[scene.storey_of(thing)])
    hanging = MISPLACED_COST * (elevation > RESTING_M and not _has_something_under(scene, thing))
    walled = MISPLACED_COST * _is_under_lintel(scene, thing)
    misplaced = [hanging * (not one.may_hang) + walled * (kind_of(one.usual.label) not in IN_WALLS) for one in CLASSES]
    costs = _costs(thing.extent, elevation) + misplaced
    options = [(one.usual.label, phrase, cost) for one, cost in zip(CLASSES, costs) for phrase in one.phrases]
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
    misfits = np.array([one.usual.misfit(size.clip(THINNEST_M)) for one in CLASSES])
    lowest, highest = np.transpose([one.elevation_m for one in CLASSES])
    off_level = np.abs(elevation_m - np.clip(elevation_m, lowest, highest))
    # A size that fits says more for a class whose sizes vary little.
    spreads = np.log([np.log(one.usual.most / one.usual.least) + SIZE_SLACK for one in CLASSES]).sum(axis=1)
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
