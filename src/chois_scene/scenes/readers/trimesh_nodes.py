"""A file's nodes as trimesh reads them. It is given only the buffers, materials and textures in the file's folder."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh import PointCloud, Trimesh
from trimesh.resolvers import FilePathResolver

from ...geometry.parts import Part, placed, with_faces
from .data_folder import DataFolder
from .model_file import Node
from .mtl import make_matte


class FolderResolver(FilePathResolver):
    def __init__(self, folder: DataFolder, in_memory: Mapping[str, bytes] | None = None) -> None:
        super().__init__(str(folder.anchor))
        self._folder, self._in_memory = folder, in_memory or {}

    def get(self, name: str) -> bytes:
        return self._in_memory[name] if name in self._in_memory else self._folder.read(name)


def trimesh_nodes(
    source: Path | BytesIO,
    kind: str,
    resolver: FolderResolver,
    obj_lineages: Sequence[tuple[str, ...]] = (),
    **options: Any,
) -> list[Node]:
    """`kind` is the format's suffix without its dot. An OBJ's objects are called by their numbers in `obj_lineages`."""
    loaded = trimesh.load_scene(source, kind, resolver, process=False, **options)
    make_matte(loaded)
    parts: dict[tuple[str, ...], list[Part]] = {}
    frames = {}
    for node in loaded.graph.nodes_geometry:
        matrix, key = loaded.graph[node]
        part = loaded.geometry[key]
        if isinstance(part, Trimesh) and len(part.faces):
            part = with_faces(part, np.ones(len(part.faces), bool))  # primitives often share one list of vertices
        elif not isinstance(part, PointCloud) or not len(part.vertices):
            continue
        lineage = _lineage(node, loaded.graph.transforms.parents)
        if obj_lineages:
            lineage = obj_lineages[int(lineage[0].partition("_")[0])]
        elif loaded.geometry[key].metadata.get("from_gltf_primitive") and len(lineage) > 1:
            lineage = lineage[1:]  # trimesh makes a child of each primitive of a mesh that has several
        parts.setdefault(lineage, []).append(placed(part, matrix))
        above = (matrix if obj_lineages else loaded.graph[name][0] for name in lineage[1:])
        frames[lineage] = np.array([matrix, *above])
    return [Node(lineage, tuple(group), frames[lineage]) for lineage, group in sorted(parts.items())]


def _lineage(node: str, parents: dict[str, str]) -> tuple[str, ...]:
    """Without the root."""
    lineage = {node: None}
    while parents.get(node) in parents and parents[node] not in lineage:
        node = parents[node]
        lineage[node] = None
    return tuple(map(str, lineage))
