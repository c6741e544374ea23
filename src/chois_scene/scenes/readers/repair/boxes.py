"""Sorts a cloud's points into the objects whose boxes `info_semantic.json` gives. The two need not quite agree."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ....geometry.transforms import transform
from ...labels import label_of
from ..clusters import groups_of
from ..strays import SCRAP_POINTS
from .cloud import DROPPED, LEAST_POINTS, SPARE, SegmentedCloud
from .splitting import has_usual_size

REACH_M, INSIDE_M = 0.2, 0.04
"""A box takes points of its own class up to the first distance, and other classes' strays up to the second."""
LEAST_AGREEMENT = 0.6
"""Unless this share of the furniture's points is near a box of its class, the boxes are of another frame or scan."""
STEPS_M = (0.08, 0.04, 0.02)
NEIGHBOURS_M = 1.2
"""A scan drifts, so a box is moved to fit the points together with the boxes this near it."""
SAMPLE = 60
_SHIFTS = np.array(sorted(product((-1, 0, 1), repeat=3), key=np.count_nonzero))[:7]


class Box(NamedTuple):
    class_id: int
    centre: Float[Array, "3"]
    axes: Float[Array, "3 3"]
    """As columns."""
    half_sides: Float[Array, "3"]

    def distance(self, points: Float[Array, "*batch 3"]) -> Float[Array, "*batch"]:
        """How far each point is past the side that it is farthest past; negative inside."""
        past = np.abs((points - self.centre) @ self.axes) - self.half_sides
        return np.maximum(np.maximum(past[..., 0], past[..., 1]), past[..., 2])


def transformed_boxes(boxes: Sequence[Box], matrix: Float[Array, "4 4"]) -> list[Box]:
    """The matrix may scale, by the same along each axis."""
    if not boxes:
        return []
    (classes, centres, axes, halves), scale = map(np.array, zip(*boxes)), np.linalg.norm(matrix[:3, 0])
    return list(map(Box, classes.tolist(), transform(matrix, centres), matrix[:3, :3] @ axes / scale, scale * halves))


def sort_into_boxes(cloud: SegmentedCloud, boxes: Sequence[Box], kept: set[int]) -> None:
    """The boxes are in the cloud's frame. Furniture with no box is label noise, and becomes spare unless `kept`."""
    furniture = {k for k, name in cloud.class_names.items() if has_usual_size(label_of(name))}
    every, boxes = boxes, [box for box in boxes if box.class_id in furniture]
    chosen = np.isin(cloud.classes, [*furniture]) & (cloud.owners != DROPPED) & ~np.isin(cloud.owners, [*cloud.whole])
    members = np.flatnonzero(chosen)
    of_class = {int(cloud.classes[members[k[0]]]): members[k] for k in groups_of(cloud.classes[members])}
    near = [_within(box, cloud.points, of_class.get(box.class_id, members[:0]), REACH_M) for box in boxes]
    if not boxes or len(np.unique(np.concatenate(near))) <= LEAST_AGREEMENT * len(members):
        return
    boxes = _fitted(boxes, [cloud.points[own[:: len(own) // SAMPLE + 1]] for own in near])
    _dissolve_scraps(cloud, every, kept)
    before, found = cloud.owners.copy(), _nearest_boxes(boxes, cloud.points, near)
    cloud.owners[members[(found[members] >= 0) | ~np.isin(before[members], [*kept])]] = SPARE
    spare = np.flatnonzero((cloud.owners == SPARE) & (found < 0))
    for number in np.argsort([-box.half_sides.prod() for box in boxes]):  # a chair's box lies in its table's
        found[_within(boxes[number], cloud.points, spare, INSIDE_M)] = number
    boxed = np.flatnonzero(found >= 0)
    for own in sorted((boxed[k] for k in groups_of(found[boxed])), key=len, reverse=True):
        class_id = boxes[found[own[0]]].class_id
        heirs = (k for k, _ in Counter(before[own].tolist()).most_common() if k >= 0 and k not in cloud.whole)
        if (heir := next((k for k in heirs if cloud.class_of(k) == class_id), None)) is not None:
            cloud.owners[own] = heir
            cloud.whole.add(heir)
        elif len(own) >= LEAST_POINTS:
            cloud.whole.add(cloud.add(class_id, own))


def _dissolve_scraps(cloud: SegmentedCloud, boxes: Sequence[Box], kept: set[int]) -> None:
    """A scrap of any class, with no box of that class at it, is a wrong label on something else."""
    classes, centres, _, halves = map(np.array, zip(*boxes))
    radii = np.linalg.norm(halves, axis=1)
    for number, own in cloud.members().items():
        if len(own) < SCRAP_POINTS and number not in kept | cloud.whole:
            middle, class_id = np.median(cloud.points[own], axis=0), cloud.class_of(number)
            near = (classes == class_id) & (np.linalg.norm(centres - middle, axis=1) <= radii + 2 * REACH_M)
            if all(boxes[k].distance(middle) > REACH_M for k in np.flatnonzero(near).tolist()):
                cloud.owners[own] = SPARE


def _within(box: Box, points: Float[Array, "n 3"], among: Int[Array, "m"], reach_m: float) -> Int[Array, "k"]:
    among = among[np.abs(points[among, 0] - box.centre[0]) <= np.linalg.norm(box.half_sides) + reach_m]
    return among[box.distance(points[among]) <= reach_m]


def _nearest_boxes(boxes: Sequence[Box], points: Array, near: list[Array]) -> Int[Array, "n"]:
    """For each point, the box that it is nearest to or deepest in, of those that have it among their `near`; or -1."""
    found, least = np.full(len(points), -1), np.full(len(points), np.inf)
    for number, (box, own) in enumerate(zip(boxes, near)):
        distances = box.distance(points[own])
        won = distances < least[own]
        found[own[won]], least[own[won]] = number, distances[won]
    return found


def _fitted(boxes: Sequence[Box], samples: list[Float[Array, "n 3"]]) -> list[Box]:
    """Each box shifted so that the points round it lie as little as can be outside the nearest box of their class."""
    centres, seen = np.array([box.centre for box in boxes]), np.array([len(own) > 0 for own in samples])
    near = np.linalg.norm(centres[:, None] - centres, axis=2) <= NEIGHBOURS_M
    groups = [tuple(np.flatnonzero(row & seen).tolist()) if own else () for row, own in zip(near, seen)]
    shifts = {ks: _best_shift([boxes[k] for k in ks], [samples[k] for k in ks]) for ks in set(groups) if ks}
    return [box._replace(centre=box.centre + shifts[group]) if group else box for box, group in zip(boxes, groups)]


def _best_shift(boxes: list[Box], samples: list[Float[Array, "n 3"]]) -> Float[Array, "3"]:
    classes, centres, axes, halves = map(np.array, zip(*boxes))
    of_point, of_box = np.nonzero(classes.repeat([len(own) for own in samples])[:, None] == classes)
    local = np.einsum("pi,pij->jp", np.concatenate(samples)[of_point] - centres[of_box], axes[of_box])
    firsts, halves, shift = np.flatnonzero(np.diff(of_point, prepend=-1)), halves[of_box].T, np.zeros(3)
    for step in np.repeat(STEPS_M, 2):
        tried = shift + step * _SHIFTS
        past = (np.abs(local - (tried @ axes).transpose(1, 2, 0).take(of_box, axis=2)) - halves).max(axis=1)
        shift = tried[np.minimum.reduceat(past, firsts, axis=1).clip(0, REACH_M / 2).sum(axis=1).argmin()]
    return shift
