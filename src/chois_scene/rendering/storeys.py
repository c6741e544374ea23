"""Which storey a picture shows: the one that the person is on."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.skeleton import TOES
from ..scenes.flights import levels_of
from ..scenes.labels import KINDS, is_generic
from ..scenes.levels import STOREYS_APART_M
from ..scenes.scene import FLUSH_M, STOREY_HEIGHT_M, Instance, Scene

ARRIVING_M = 0.7
"""On stairs, the upper storey is shown while the feet are within this of its floor."""
STAIRS = ("stair", "step", "tread", "ramp")


def floors_shown(scene: Scene, joints: Float[Array, "frames joints 3"]) -> Float[Array, "frames"]:
    """The world z of a storey's floor for each frame."""
    heights = np.round(np.add(scene.storey_heights, scene.level_m), 4)
    return heights[np.searchsorted(heights[1:], joints[:, TOES, 2].min(axis=1) + ARRIVING_M)]


def is_on_storey(points: Float[Array, "n 3"]) -> bool:
    """Whether a person or thing is on the storey whose floor is at z = 0."""
    return bool(-0.5 < points[:, 2].mean() < STOREY_HEIGHT_M)


def is_stair(instance: Instance) -> bool:
    """Whether it may be, by its name."""
    return instance.kind in STAIRS or (is_generic(instance.label) and instance.kind not in KINDS)


def instances_shown(scene: Scene) -> list[Instance]:
    """The working storey's, with any sunken room, and with the stairs that come up to it."""
    whole = scene.in_world
    sunken = min(level for level in np.add(levels_of(whole), -scene.level_m) if level > -STOREYS_APART_M / 2)
    below = scene.storey_heights[max(scene.storey_number - 1, 0)]

    def is_shown(one: Instance) -> bool:
        if one.on_storey or one.bounds[0, 2] > 0:
            return one.on_storey
        leads_up = below < 0 and one.bounds[1, 2] > below + FLUSH_M and is_stair(one)
        return bool(leads_up or (sunken < -FLUSH_M and one.bounds[1, 2] > sunken - FLUSH_M))

    return list(filter(is_shown, scene.instances))
