"""Random holds on small things, for demonstrations: from the floor to overhead, off shelves and into baskets."""

from dataclasses import replace

import numpy as np
from numpy import ndarray as Array

from ..body.reaching import reach_m
from ..body.skeleton import OUTWARD, SIDES
from ..core.grasps import Grasp
from ..core.load_bearing import Burden
from ..core.timeline import Entity
from ..geometry.sampling import surface_points
from ..geometry.shape import SPACING_M, Shape
from ..planning.handholds import handholds
from ..scenes.furniture import Sizes
from ..scenes.household import SMALL_THINGS

KINDS = {"cup": 4, "bottle": 3, "bowl": 3, "plate": 2, "pan": 2, "basket": 1, "box": 4, "book": 3, "folder": 2}
KINDS |= {"remote": 3, "umbrella": 1}
SUPPORTS = {(0.0, 0.0): 0.1, (0.1, 0.35): 0.13, (0.35, 0.65): 0.22, (0.65, 1.0): 0.27, (1.0, 1.4): 0.14}
SUPPORTS |= {(1.4, 1.8): 0.14}
"""Ranges of height, with their shares."""
SHELF_SHARE, CONTAINER_SHARE = 0.45, 0.1
STRETCH_SHARE, STRETCH_M = 0.15, 0.12
"""How often the reach is within so much of the farthest."""
STEEP_Z, STEEP_SHARE = -0.85, 0.3
"""Fingers that point down so far mostly go into a container."""


def random_small_thing(rng: np.random.Generator, name: str, size: float) -> tuple[Entity, Grasp, Array] | None:
    """With its grasp, and where it rests before the person at each end. None if it offers no grasp, or is too high."""
    kind = str(rng.choice(list(KINDS), p=np.array(list(KINDS.values())) / sum(KINDS.values())))
    shape = Shape.centred(surface_points(SMALL_THINGS[kind](Sizes(rng)), 1.2 * SPACING_M))
    both = kind in ("box", "basket") or (kind == "bowl" and shape.radius_m > 0.13)
    mass_kg = 0.1 + (8.0 if both else 1.5) * rng.random() ** 2
    ranges = np.array(list(SUPPORTS))[rng.choice(len(SUPPORTS), 2, p=list(SUPPORTS.values()))]
    first, last = size * rng.uniform(*ranges.T) * (kind != "umbrella")
    heading = rng.integers(4) * np.pi / 2 if kind in ("box", "book", "folder") else rng.uniform(0, 2 * np.pi)
    hands = "both" if both else str(rng.choice(SIDES, p=[0.4, 0.6]))
    if not (found := handholds(Burden(shape, mass_kg, kind), hands, size, heading, (first, last))):
        return None
    steep = [one for one in found if one[1].fingers[0, 2] < STEEP_Z]
    found = steep if steep and rng.random() < STEEP_SHARE else found
    grasp = found[min(rng.geometric(0.7), len(found)) - 1][1]
    ends = [_random_end(rng, shape, grasp, support_m) for support_m in (first, last)]
    if ends[0] is None or ends[1] is None:
        return None
    rests, clearing = np.split(np.array(ends), [3], axis=1)
    entity = Entity(name, kind if rng.random() < 0.7 else "object", shape, mass_kg)
    return entity, replace(grasp, stand_off=rests[0, :2], clearing=clearing), rests


def _random_end(rng: np.random.Generator, shape: Shape, grasp: Grasp, support_m: float) -> Array | None:
    """Its origin before the person, and then its lift and draw."""
    size, palm, height_m = grasp.hold.size, grasp.as_faced(grasp.palms).mean(axis=0), support_m + shape.rest_height_m
    lift_m = rng.uniform(0.012, 0.07)
    if support_m < 1.05 * size and rng.random() < (0.5 if grasp.fingers[0, 2] < STEEP_Z else CONTAINER_SHARE):
        lift_m = rng.uniform(0.1, 0.35)
    riding_m = grasp.transit[0] + palm[0]
    reaches = np.array([reach_m(height_m + palm[2] + up, size, grasp.hold.hands == "both") for up in (0.0, lift_m)])
    nearest, farthest = max(reaches[0, 0], riding_m), reaches[:, 1].min()
    if farthest < nearest:
        return None
    nearest = max(nearest, farthest - STRETCH_M) if rng.random() < STRETCH_SHARE else nearest
    ahead_m, out = rng.uniform(nearest, farthest), OUTWARD @ grasp.used
    on_shelf = support_m > 0 and (support_m > size or rng.random() < SHELF_SHARE)
    draw_m = (ahead_m - max(riding_m, 0.28 * size)) * (
        rng.uniform(0.5, 1.0) if on_shelf else rng.uniform(0, 0.3) * (support_m > 0)
    )
    aside_m = size * (0.15 * out + rng.normal(0, 0.08 if out else 0.025))
    return np.array([ahead_m - palm[0], aside_m - palm[1], height_m, lift_m, draw_m])
