"""Gives a cloud's stray points to the objects that they lie on, so that a moved object leaves no ghost behind."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh import PointCloud

from ..labels import FIXED, FLOORS, UNLABELLED, WALLS
from ..scene import Instance
from .outlines import Outline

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
    """The instances are level, and `floors` are the storeys' heights. Meshes are left as they are."""
    if not all(instance.scanned for instance in instances):
        return instances
    clouds = [part for instance in instances for part in instance.parts]
    points, colours = (np.concatenate([getattr(part, name) for part in clouds]) for name in ("vertices", "colors"))
    sizes = [sum(len(part.vertices) for part in instance.parts) for instance in instances]
    owners, own = np.repeat(np.arange(len(instances)), sizes), np.split(points, np.cumsum(sizes)[:-1])
    strays = np.flatnonzero(np.concatenate([_may_stray(*pair, floors) for pair in zip(instances, own)]))
    tree, nearest = cKDTree(points[strays]), np.full(len(points), np.inf)
    for number, instance in enumerate(instances):
        if is_loose(instance):
            around = tree.query_ball_point(instance.bounds.mean(axis=0), np.linalg.norm(instance.size) / 2 + UNDER_M)
            near = strays[around]
            distances = _distances(points[near], own[number], floors)
            won = distances < nearest[near]
            owners[near[won]], nearest[near[won]] = number, distances[won]
    groups = np.split(owners.argsort(kind="stable"), np.bincount(owners, minlength=len(instances)).cumsum()[:-1])
    return [replace(one, parts=(PointCloud(points[k], colours[k]),)) for one, k in zip(instances, groups) if len(k)]


def _may_stray(instance: Instance, points: Float[Array, "n 3"], floors: list[float]) -> Bool[Array, "n"]:
    if instance.kind in FLOORS:
        return _off_floor(points, floors)
    scrap = instance.kind in WALLS | {"ceiling"} and len(points) < SCRAP_POINTS
    return np.full(len(points), scrap or instance.label == UNLABELLED)


def _off_floor(points: Float[Array, "n 3"], floors: list[float]) -> Bool[Array, "n"]:
    return np.abs(points[:, 2:] - floors).min(axis=1) > SCATTER_M


def _distances(strays: Float[Array, "n 3"], points: Float[Array, "m 3"], floors: list[float]) -> Float[Array, "n"]:
    """From each stray to an object's points; infinite for those that are not the object's."""
    distances = cKDTree(points).query(strays, distance_upper_bound=UNDER_M)[0]
    bottom, top = points[:, 2].min(), points[:, 2].max()
    floor = max((height for height in floors if height <= bottom + SCATTER_M), default=bottom)
    lowest = floor + SCATTER_M / 2 if bottom - floor < UNDER_M else bottom  # thin legs are often labelled wrongly
    inside = (Outline.of(points).distance(strays) <= 0) & (strays[:, 2] >= lowest) & (strays[:, 2] <= top)
    return np.where(inside | ((distances <= TOUCH_M) & (strays[:, 2] >= min(lowest, bottom))), distances, np.inf)
