"""Where a hand takes a door or a drawer: at what stands out of its face, or else where a handle would be."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import grey_closing, grey_opening, label

from ..geometry.parts import box_of
from ..geometry.transforms import X, turn_xy
from .links import joint_of, own_front
from .scene import Instance, Moved

CELL_M, WIDEST_CELLS = 0.015, 7
"""A handle is narrower than so many cells, one way or the other."""
PROUD_M = 0.007
"""It stands out by at least this."""
HANDY_M, FROM_EDGE_M, FROM_END_M = 1.05, 0.07, 0.05
"""The height at which a hand takes a door, and how far it keeps from the leaf's edge and from the end of a bar."""


@dataclass(frozen=True)
class Handle:
    """In its link's own frame."""

    position: Float[Array, "3"]
    """On its outermost surface."""
    facing: float
    """The direction of the face that it stands on."""
    proud_m: float
    """How far it stands out. Zero if the model has none, so that this is only where one would be."""
    upright: bool
    """Whether it is a bar that runs up and down, as opposed to a lever, a level bar or a knob."""


def handles_of(link: Instance, floor_m: float = 0.0) -> list[Handle]:
    """One for each face that a person can get at. `floor_m` is the height of the ground before it."""
    return _handles(link.first if isinstance(link, Moved) else link, floor_m)


@lru_cache(maxsize=32)
def _handles(link: Instance, floor_m: float) -> list[Handle]:
    handy_m = floor_m + HANDY_M - link.position[2]
    faces = own_front(link) + np.pi * np.arange(1 if joint_of(link).parent else 2)
    return [found_handle(link.shape.points, face, handy_m) or _usual_place(link, face, handy_m) for face in faces]


def found_handle(points: Float[Array, "n 3"], facing: float, handy_m: float) -> Handle | None:
    """What stands out most from the face's depth map, by a top-hat transform. `handy_m` is the best z on a long bar."""
    faced = turn_xy(points, -facing)
    low, high = box_of(faced)
    cells = ((faced - low)[:, 1:] / CELL_M).astype(int)
    depth = np.full(cells.max(axis=0) + 1, low[0])
    np.maximum.at(depth, tuple(cells.T), faced[:, 0])
    depth = grey_closing(depth, 3)  # the points leave some cells empty
    proud = depth - grey_opening(depth, WIDEST_CELLS, mode="constant", cval=float(np.median(depth)))
    groups, count = label(proud > PROUD_M, np.ones((3, 3)))
    best, most = None, 0.0
    for number in range(1, count + 1):
        mask = groups == number
        own = faced[mask[tuple(cells.T)] & (faced[:, 0] > depth[mask].max() - PROUD_M / 2)]
        if not len(own):
            continue
        box = box_of(own)
        _, width_m, height_m = box[1] - box[0]
        middle, spans = box.mean(axis=0), (box[1] - box[0])[1:] > 0.9 * (high - low)[1:]
        middle[2] = np.clip(
            handy_m, *np.sort([min(box[0, 2] + FROM_END_M, middle[2]), max(box[1, 2] - FROM_END_M, middle[2])])
        )
        rank = proud[mask].max() / (1 + 2 * abs(middle[2] - handy_m))
        if not spans.any() and min(width_m, height_m) < WIDEST_CELLS * CELL_M and rank > most:
            middle[0], most = box[1, 0], rank
            best = Handle(turn_xy(middle, facing), facing, float(proud[mask].max()), bool(height_m > 2 * width_m))
    return best


def _usual_place(link: Instance, facing: float, handy_m: float) -> Handle:
    """By a door's free edge, or in the middle of a drawer's front."""
    joint, faced = joint_of(link), turn_xy(link.shape.points, -facing)
    low, high = box_of(faced)
    behind = turn_xy(joint.axis if joint.slides else joint.origin - link.position, -facing)[1]
    edge = low[1] + FROM_EDGE_M if behind > 0 else high[1] - FROM_EDGE_M
    inset_m = min(FROM_EDGE_M, (high[2] - low[2]) / 2)
    place = np.array(
        [(low + high)[1] / 2 if link.kind == "drawer" else edge, np.clip(handy_m, low[2] + inset_m, high[2] - inset_m)]
    )
    apart = np.linalg.norm(faced[:, 1:] - place, axis=1)
    depth = faced[apart < apart.min() + 2 * CELL_M, 0].max()
    return Handle(turn_xy(np.append(0.0, place) + depth * X, facing), facing, 0.0, link.kind != "drawer")
