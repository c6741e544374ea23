"""Reads a Replica semantic point cloud: a PLY with a class id for each point, in metres, z up, not quite level."""

import json
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from plyfile import PlyData, PlyParseError
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from trimesh import PointCloud

from ..errors import InputError
from ..motion.rotations import Z, from_rotvec, rigid, transform, unit
from .colours import GREY
from .labels import UNLABELLED, label_of
from .limits import check_extent
from .scene import Instance, Scene

CLUSTER_CELL_M = 0.05
CLUSTER_GAP_CELLS = 2.3
"""Points of one class that are nearer than this belong to one instance."""
LEAST_POINTS = 40
"""A smaller cluster is label noise: it stays an obstacle, but cannot be named."""
FLOOR_SCATTER_M = (0.3, 0.15, 0.08, 0.05, 0.05)
"""The floor plane is fitted again and again, each time to the points within this distance of the last."""


def read_semantic_cloud(path: Path) -> Scene:
    points, colours, class_ids = _read_points(path)
    names = _class_names(path)
    floor = points[np.isin(class_ids, [number for number, name in names.items() if name == "floor"])]
    if len(floor) < LEAST_POINTS:
        raise InputError(f"{path} has no floor: only {len(floor)} of its points are of the class 'floor'.")
    world_from_scene = level(floor)
    points = transform(world_from_scene, points)

    instances, spare = [], np.ones(len(points), bool)
    for class_id in sorted(names.keys() & set(np.unique(class_ids))):
        members = np.flatnonzero(class_ids == class_id)
        for number, cluster in enumerate(clusters(points[members])):
            cloud = PointCloud(points[members[cluster]], colours[members[cluster]])
            instances.append(
                Instance(f"{names[class_id]}_{number}", label_of(names[class_id]), (cloud,), str(class_id))
            )
            spare[members[cluster]] = False
    if spare.any():
        instances.append(Instance(UNLABELLED, UNLABELLED, (PointCloud(points[spare], colours[spare]),)))
    return Scene(str(path), tuple(instances), world_from_scene)


def level(floor: Float[Array, "n 3"]) -> Float[Array, "4 4"]:
    """The transform that lays the floor points' main plane on z = 0."""
    design = np.column_stack([floor[:, :2], np.ones(len(floor))])
    plane = np.array([0, 0, np.percentile(floor[:, 2], 25, method="nearest")])
    for scatter in FLOOR_SCATTER_M:
        near = np.abs(design @ plane - floor[:, 2]) < scatter
        plane = np.linalg.lstsq(design[near], floor[near, 2])[0] if near.any() else plane
    up = unit(np.array([-plane[0], -plane[1], 1.0]))
    rotation = from_rotvec(unit(np.cross(up, Z)) * np.arccos(up[2]))
    return rigid(rotation, -(rotation @ (plane[2] * Z))[2] * Z)


def clusters(points: Float[Array, "n 3"]) -> list[Int[Array, "members"]]:
    """The indices of each group of points that hang together, largest first."""
    cells, cell_of = np.unique(np.floor(points / CLUSTER_CELL_M), axis=0, return_inverse=True)
    pairs = cKDTree(cells).query_pairs(CLUSTER_GAP_CELLS, output_type="ndarray")
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(len(cells), len(cells)))
    group = connected_components(links, directed=False)[1][cell_of.ravel()]
    sizes = np.bincount(group)
    return [np.flatnonzero(group == k) for k in np.argsort(-sizes, kind="stable") if sizes[k] >= LEAST_POINTS]


def _read_points(path: Path) -> tuple[Array, Array, Array]:
    try:
        rows = PlyData.read(path)["vertex"].data
    except (PlyParseError, KeyError, ValueError, OSError, MemoryError) as error:
        raise InputError(f"{path} is not a readable PLY point cloud ({type(error).__name__}: {error}).") from error
    columns = set(rows.dtype.names)
    if missing := sorted({"x", "y", "z", "class_id"} - columns):
        raise InputError(f"{path} is not a semantic point cloud: its vertices lack {', '.join(missing)}.")
    points = np.column_stack([rows[axis] for axis in "xyz"]).astype(float)
    colours = np.tile([*GREY, 255], (len(rows), 1)).astype(np.uint8)
    if columns >= {"red", "green", "blue"}:
        colours[:, :3] = np.column_stack([rows[channel] for channel in ("red", "green", "blue")])
    seen = points.any(axis=1)  # scanners put the pixels that had no depth at the origin
    if not seen.any():
        raise InputError(f"{path} has no points.")
    check_extent(str(path), points[seen])
    return points[seen], colours[seen], np.asarray(rows["class_id"])[seen]


def _class_names(cloud: Path) -> dict[int, str]:
    places = [cloud.parent / "habitat" / "info_semantic.json", cloud.parent / "info_semantic.json"]
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise InputError(f"{cloud} needs its class names, which belong in {places[0]}.")
    try:
        return {int(entry["id"]): str(entry["name"]) for entry in json.loads(path.read_bytes())["classes"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} does not list `classes` with an `id` and a `name` each ({error}).") from error
