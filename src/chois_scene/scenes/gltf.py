"""Reads a glTF whose nodes are named for what they are. glTF is in metres, y up."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import trimesh
from trimesh import PointCloud, Trimesh

from ..errors import InputError
from ..motion.rotations import X, about, rigid
from .labels import KINDS, kind_of, label_of
from .limits import check_extent, check_surface
from .scene import Instance, Part, Scene

Z_UP_FROM_Y_UP = rigid(about(X, np.pi / 2).round(), np.zeros(3))
LARGEST_GROUP_M = 3.5
"""A group of nodes that is larger than this is a room or a layer, whatever it is called."""
LEAST_FLOOR_M2 = 2.0


def read_gltf(path: Path) -> Scene:
    parts = _parts_by_instance(path)
    if not parts:
        raise InputError(f"{path} has no meshes.")
    everything = [part for group in parts.values() for part in group]
    check_extent(str(path), np.concatenate([part.vertices for part in everything]))
    check_surface(str(path), sum(part.area for part in everything if isinstance(part, Trimesh)))
    instances = [Instance(name, label_of(name), tuple(group), name) for name, group in sorted(parts.items())]
    drop = rigid(np.eye(3), np.array([0, 0, -_floor_height(path, instances)]))
    for part in everything:
        part.apply_transform(drop)
    return Scene(str(path), tuple(instances), drop @ Z_UP_FROM_Y_UP)


def _parts_by_instance(path: Path) -> dict[str, list[Part]]:
    try:
        loaded = trimesh.load_scene(path, process=False)
        placed = {node: loaded.graph[node] for node in loaded.graph.nodes_geometry}
        parts = {
            str(node): loaded.geometry[key].copy().apply_transform(Z_UP_FROM_Y_UP @ matrix)
            for node, (matrix, key) in placed.items()
            if isinstance(loaded.geometry[key], Trimesh | PointCloud) and len(loaded.geometry[key].vertices)
        }
        for part in parts.values():
            getattr(part, "triangles", None)  # fails here if a face names a vertex that does not exist
    except Exception as error:  # trimesh reports a damaged file with whatever error its parser meets
        raise InputError(f"{path} is not a readable glTF file ({type(error).__name__}: {error}).") from error

    parents = loaded.graph.transforms.parents
    lineages = {node: _lineage(node, parents) for node in parts}
    corners = defaultdict(list)
    for node, lineage in lineages.items():
        for ancestor in lineage:
            corners[ancestor].append(parts[node].bounds)
    grouped = defaultdict(list)
    for node, lineage in lineages.items():
        # trimesh makes a child of each primitive of a mesh that has several.
        own = lineage[1] if parts[node].metadata.get("from_gltf_primitive") else node
        pieces = [name for name in lineage[1:] if name not in parts and _is_piece(name, np.concatenate(corners[name]))]
        grouped[pieces[-1] if pieces else own].append(parts[node])
    return grouped


def _lineage(node: str, parents: dict) -> list[str]:
    """The node and its ancestors, nearest first, without the root."""
    lineage = [node]
    while parents.get(lineage[-1]) in parents and parents[lineage[-1]] not in lineage:
        lineage.append(parents[lineage[-1]])
    return lineage


def _is_piece(name: str, corners: np.ndarray) -> bool:
    """Whether a group node is one piece of furniture made of several meshes."""
    return kind_of(label_of(name)) in KINDS - {"floor", "wall"} and np.ptp(corners, axis=0).max() < LARGEST_GROUP_M


def _floor_height(path: Path, instances: list[Instance]) -> float:
    """The top of the lowest large level surface: among the nodes named as floors, if there are any."""
    floors = [instance for instance in instances if instance.kind == "floor"] or instances
    meshes = [part for instance in floors for part in instance.parts if isinstance(part, Trimesh)]
    level = [
        np.column_stack([m.triangles_center[:, 2], m.area_faces])[abs(m.face_normals[:, 2]) > 0.99] for m in meshes
    ]
    heights, areas = np.concatenate([np.zeros((0, 2)), *level]).T
    levels, which = np.unique(heights.round(3), return_inverse=True)
    areas = np.bincount(which, areas)
    if areas.max(initial=0) < LEAST_FLOOR_M2:
        raise InputError(f"{path} has no floor: no level surface of {LEAST_FLOOR_M2:.0f} m2. Is it in metres, y up?")
    large = levels[areas > 0.25 * areas.max()]
    return float(large[large < large[0] + 0.35].max())  # the top of a slab, not its underside
