"""Makes a scanned cloud fit to plan in: each thing whole, on its own, and standing on something."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh import PointCloud

from ....geometry.transforms import transform
from ...labels import BUILDING, FLOORS, SEATS, WALLS
from ...levels import floor_under
from ...scene import Instance
from ..strays import SCATTER_M, SCRAP_POINTS, UNDER_M, nearest_owners
from .boxes import Box, sort_into_boxes, transformed_boxes
from .cloud import DROPPED, LEAST_POINTS, SPARE, SegmentedCloud
from .noise import noise_m, smoothed, stray_and_thin_points
from .splitting import join_fragments, split_touching
from .tangles import part_seats, trim_seats, untangle_seats

WARP_M = 0.2
"""A scanned floor may rise this far above its plane."""
FOOT_M, FLAT_M = 0.05, 0.05
"""A point is floor if nothing of its thing is within the first from above, and it is lower than the second."""
LID_M, LEG_SPACING_M = 0.03, 0.03
_DIAGONALS = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])


def repaired_cloud(
    cloud: SegmentedCloud, boxes: Sequence[Box], levelling: Float[Array, "4 4"], floors: list[float], as_given: set[str]
) -> list[Instance]:
    cloud = replace(cloud, points=transform(levelling, cloud.points))
    kept = {number for number, one in enumerate(cloud.things) if one.name in as_given}
    stray, thin = stray_and_thin_points(cloud.points)
    cloud.owners[stray] = DROPPED
    floor = cloud.are_of({"floor"})
    noise = noise_m(cloud.points[floor & ~stray])
    in_the_way = np.flatnonzero(~(stray | floor | cloud.are_of({"ceiling"})))
    cloud.points[in_the_way] = smoothed(cloud.points[in_the_way], cloud.classes[in_the_way], noise)
    _clear_floor(cloud, floors)
    sort_into_boxes(cloud, transformed_boxes(boxes, levelling), kept)
    split_touching(cloud)
    join_fragments(cloud, kept)
    untangle_seats(cloud, floors)
    _adopt_spare_points(cloud, floors, kept, thin)
    cloud.owners[thin & (cloud.owners == SPARE)] = DROPPED  # as are the trails that fly off the edges in a depth image
    trim_seats(cloud, floors)
    part_seats(cloud)
    return [_with_legs(one, floors) for one in cloud.instances()]


def _clear_floor(cloud: SegmentedCloud, floors: list[float]) -> None:
    """Furniture's labels bleed onto the floor round it, which would join it to its neighbours and move with it."""
    low = cloud.points[:, 2] - floor_under(floors, cloud.points[:, 2]) < SCATTER_M
    floor = next((number for number, one in enumerate(cloud.things) if one.kind == "floor"), None)
    if floor is None:
        return
    for number, own in cloud.members().items():
        feet, body = own[low[own]], own[~low[own]]
        if cloud.things[number].kind not in BUILDING and len(body) >= LEAST_POINTS and len(feet):
            gaps = cKDTree(cloud.points[body, :2]).query(cloud.points[feet, :2], distance_upper_bound=FOOT_M)[0]
            bled = feet[np.isinf(gaps) & (cloud.points[feet, 2] < floor_under(floors, cloud.points[feet, 2]) + FLAT_M)]
            cloud.owners[bled], cloud.classes[bled] = floor, cloud.class_of(floor)


def _adopt_spare_points(cloud: SegmentedCloud, floors: list[float], kept: set[int], thin: Bool[Array, "n"]) -> None:
    """Labels bleed: a chair's legs are often called floor, and its back wall. What is left near the floor is floor."""
    heights, members = cloud.points[:, 2] - floor_under(floors, cloud.points[:, 2]), cloud.members()
    doubtful, things, floor_ids = [np.flatnonzero(cloud.owners == SPARE)], {}, []
    for number, own in members.items():
        kind = cloud.things[number].kind
        if kind in FLOORS:
            doubtful.append(own[np.abs(heights[own]) > SCATTER_M])
            if kind == "floor":
                floor_ids.append(number)
        elif len(own) < (SCRAP_POINTS if kind in WALLS | {"ceiling"} else LEAST_POINTS // 2) and number not in kept:
            doubtful.append(own)
        elif kind not in BUILDING:
            things[number] = cloud.points[own]
    strays = np.concatenate(doubtful)
    found = nearest_owners(cloud.points[strays], things, floors, LID_M)
    classes = np.array([cloud.class_of(number) for number in range(len(cloud.things))] + [0])
    noise = thin[strays] & (cloud.owners[strays] == SPARE) & (cloud.classes[strays] != classes[found])
    taken = (found >= 0) & ~noise
    cloud.owners[strays[taken]] = found[taken]
    lying = (cloud.owners == SPARE) & (np.abs(heights) < WARP_M) & cloud.are_of(FLOORS)
    if floor_ids:
        cloud.owners[lying] = floor_ids[0]


def _with_legs(thing: Instance, floors: list[float]) -> Instance:
    """A seat whose thin legs the scanner missed gets them, down from the corners of what is lowest."""
    bottom = thing.bounds[0, 2] if thing.kind in SEATS else np.inf
    floor = float(floor_under(floors, bottom))
    if not SCATTER_M < bottom - floor < UNDER_M:
        return thing
    (part,) = thing.parts
    assert isinstance(part, PointCloud)
    points: Float[Array, "n 3"] = np.asarray(part.vertices)
    lowest = np.flatnonzero(points[:, 2] < bottom + 2 * SCATTER_M)
    corners = np.unique(lowest[(points[lowest, :2] @ _DIAGONALS).argmax(axis=0)])
    legs = [(k, z) for k in corners for z in np.arange(floor, points[k, 2], LEG_SPACING_M)]
    sources, heights = np.array([k for k, _ in legs]), [z for _, z in legs]
    added = PointCloud(np.column_stack([points[sources, :2], heights]), part.colors[sources])
    return replace(thing, parts=(part, added))
