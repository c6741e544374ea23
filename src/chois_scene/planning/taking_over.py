"""The grasp with which a thing is taken out of another person's hands: from the far side, and clear of those."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..core.grasps import Grasp
from ..core.load_bearing import Burden, bearing
from ..core.steps import sides_for
from ..geometry.transforms import X, Z, lengths, turn_xy
from .handholds import MOST_EFFORT, RULES, handholds, suits_one_hand

HAND_OUTLINE_M = np.array([(-0.07, -0.02), (-0.03, -0.015), (0.02, -0.012), (0.06, 0.0), (0.085, 0.025), (0.09, 0.055)])
"""From the middle of a palm, along the fingers and the way that it faces: from the wrist to the curled fingertips."""
HAND_WIDTHS_M = -0.032, 0.0, 0.032
HANDS_APART_M, CROWDED_COST = 0.025, 40.0
"""A grasp costs the second for each metre that it comes nearer than the first to the other person's hands."""
ASKEW, ASKEW_COST = 0.4, 0.1
"""The one who takes it may face it from so many radians aside."""
BACK_M, UP_M = (0.0, 0.04, 0.08, 0.12, 0.16), (0.0, 0.03, -0.03, 0.06, -0.06, 0.09, -0.09)
"""How far palms may be moved along the sides that they lie on, to make room."""
CHEST_M, HIGH_COST = 1.25, 4.0
"""And it costs the second for each metre that the hand must go above the first."""
SHEER_M, COUNTER_M = 0.007, 0.9


def taking_grasps(burden: Burden, given: Grasp, extent: Float[Array, "3"], bottom_m: float) -> list[Grasp]:
    """Best first, on a thing that is held out by the grasp `given`, with its bottom at that height."""
    usual, found = ("one", "both") if suits_one_hand(burden, extent) else ("both", "one"), []
    for (rank, asked), turn in product(enumerate(usual), (0.0, ASKEW, -ASKEW)):
        heading = given.heading + np.pi + turn
        for side, hands in enumerate(sides_for(asked)):
            for cost, grasp in handholds(burden, hands, given.hold.size, heading, (round(bottom_m, 2), COUNTER_M)):
                cost += 0.5 * rank + 0.05 * side + ASKEW_COST * bool(turn)
                palm_m = bottom_m + burden.shape.rest_height_m + grasp.palms[:, 2].mean()
                cost += HIGH_COST * max(palm_m / given.hold.size - CHEST_M, 0.0)
                for moved_m, one in _moved_along(burden, grasp):
                    found.append((cost + moved_m + CROWDED_COST * max(HANDS_APART_M - hand_gap_m(one, given), 0), one))
    return [grasp for _, grasp in sorted(found, key=lambda pair: pair[0])]


def hand_gap_m(first: Grasp, second: Grasp) -> float:
    """Between the middles of the nearest parts of two people's hands, on one thing."""
    return float(lengths(_hand_points(first)[:, None] - _hand_points(second)).min())


def _hand_points(grasp: Grasp) -> Float[Array, "n 3"]:
    local = np.array([(along, across, facing) for along, facing in HAND_OUTLINE_M for across in HAND_WIDTHS_M])
    axes = np.stack([grasp.fingers, np.cross(grasp.normals, grasp.fingers), grasp.normals], axis=1)
    return (grasp.palms[:, None] + grasp.hold.size * local @ axes)[grasp.used].reshape(-1, 3)


def _moved_along(burden: Burden, grasp: Grasp) -> Iterator[tuple[float, Grasp]]:
    """The grasp itself, and with its palms elsewhere on sides that are as sheer. One hand only goes up or down."""
    yield 0.0, grasp
    if abs(grasp.normals[0, 2]) > 0.5:
        return
    shape, used = burden.shape, grasp.used
    lowest = grasp.hold.size * RULES.over_support[0] - shape.rest_height_m

    def gaps_m(palms: Array) -> Array:
        return shape.cloud.distances(palms[:, None] + np.outer([-0.02, 0, 0.02], Z))

    for back_m, up_m in list(product(BACK_M if used.all() else BACK_M[:1], UP_M))[1:]:
        palms = grasp.palms + turn_xy(-back_m * X, grasp.heading) + up_m * Z
        sheer = palms[:, 2].min() >= lowest and np.abs(gaps_m(palms) - gaps_m(grasp.palms)).max() < SHEER_M
        if sheer and bearing(burden, palms[used], grasp.normals[used], grasp.fingers[used]).effort < MOST_EFFORT:
            yield back_m + abs(up_m), replace(grasp, palms=palms, transit=grasp.transit - up_m * Z)
