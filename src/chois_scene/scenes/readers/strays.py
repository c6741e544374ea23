"""Gives a cloud's stray points to the objects that they lie on, so that a moved object leaves no ghost behind."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh import PointCloud

from ..labels import FIXED, FLOORS, UNLABELLED, WALLS
from ..scene import Instance
from .clusters import groups_of, outside

LARGEST_M = 2.0
TOUCH_M, UNDER_M = 0.06, 0.45
"""A stray belongs to an object if it is within the first of it, or inside its outline and within the second."""
SCATTER_M = 0.08
"""Points of a floor that are higher than this lie on something else."""
SCRAP_POINTS = 300
"""A wall with fewer points may be a wall's label that has bled onto what stands before it."""


def is_loose(instance: Instance) -> bool:
    """Whether it might be moved."""
    return not (instance.fixed or instance.kind in FIXED | {UNLABELLED}) and instance.size.max() <= LARGEST_M


def with_strays(instances: list[Instance], floors: list[float]) -> list[Instance]:
    """Reader 1's only repair. The instances are level, and `floors` are the storeys' heights. Meshes stay."""
    if not all(instance.scanned for instance in instances):
        return instances
    clouds = [part for instance in instances for part in instance.parts]
    points, colours = (np.concatenate([getattr(part, name) for part in clouds]) for name in ("vertices", "colors"))
    sizes = [sum(len(part.vertices) for part in instance.parts) for instance in instances]
    owners, own = np.repeat(np.arange(len(instances)), sizes), np.split(points, np.cumsum(sizes)[:-1])
    strays = np.flatnonzero(np.concatenate([_may_stray(*pair, floors) for pair in zip(instances, own)]))
    found = nearest_owners(points[strays], {k: own[k] for k, one in enumerate(instances) if is_loose(one)}, floors)
    owners[strays[found >= 0]] = found[found >= 0]
    return [replace(instances[owners[k[0]]], parts=(PointCloud(points[k], colours[k]),)) for k in groups_of(owners)]


def nearest_owners(
    strays: Float[Array, "n 3"], things: Mapping[int, Array], floors: list[float], lid_m: float = 0.0
) -> Int[Array, "n"]:
    """For each stray, the key of the nearest thing whose points it is among, or at most `lid_m` over; or -1."""
    tree, nearest, owners = cKDTree(strays), np.full(len(strays), np.inf), np.full(len(strays), -1)
    for number, points in things.items():
        low, high = points.min(axis=0), points.max(axis=0)
        near = np.array(tree.query_ball_point((low + high) / 2, np.linalg.norm(high - low) / 2 + UNDER_M), int)
        if len(near):
            distances = _distances(strays[near], points, floors, lid_m)
            won = distances < nearest[near]
            owners[near[won]], nearest[near[won]] = number, distances[won]
    return owners


def _may_stray(instance: Instance, points: Float[Array, "n 3"], floors: list[float]) -> Bool[Array, "n"]:
    if instance.kind in FLOORS:
        return np.abs(points[:, 2:] - floors).min(axis=1) > SCATTER_M
    scrap = instance.kind in WALLS | {"ceiling"} and len(points) < SCRAP_POINTS
    return np.full(len(points), scrap or instance.label == UNLABELLED)


def _distances(
    strays: Float[Array, "n 3"], points: Float[Array, "m 3"], floors: list[float], lid_m: float
) -> Float[Array, "n"]:
    """From each stray to an object's points; infinite for those that are not the object's."""
    distances = cKDTree(points).query(strays, distance_upper_bound=UNDER_M)[0]
    bottom, top = points[:, 2].min(), points[:, 2].max() + lid_m
    floor = max((height for height in floors if height <= bottom + SCATTER_M), default=bottom)
    lowest = floor + SCATTER_M / 2 if bottom - floor < UNDER_M else bottom  # thin legs are often labelled wrongly
    inside = (outside(points, strays) <= 0) & (strays[:, 2] >= lowest) & (strays[:, 2] <= top)
    return np.where(inside | ((distances <= TOUCH_M) & (strays[:, 2] >= min(lowest, bottom))), distances, np.inf)
