"""Reads any mesh file into its nodes, in the file's own frame and units. Nothing outside its folder is opened."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from trimesh import PointCloud, Trimesh

from ...errors import InputError
from ...geometry.parts import Part, placed, with_faces
from ..scene import READER
from .data_folder import DataFolder
from .formats.reading import SUFFIXES, read_format
from .gltf.loading import load_gltf
from .limits import check_file, check_finite
from .model_file import ModelFile, Node
from .mtl import make_matte
from .obj import load_obj
from .ply_header import read_header
from .resolver import FolderResolver

GLTF_SUFFIXES = (".glb", ".gltf")
MODEL_SUFFIXES = (*GLTF_SUFFIXES, ".obj", *SUFFIXES)
"""The files that are always modelled scenes. A PLY may be a scan."""


def conventional_up(path: Path) -> str:
    return "y" if path.suffix.lower() in MODEL_SUFFIXES and path.suffix.lower() not in (".dae", ".blend") else "z"


def read_nodes(path: Path, reader: int = READER, kept_names: Collection[str] = ()) -> ModelFile:
    """With a warning for each material file or texture that is not there.

    A node that reader 1 calls by one of `kept_names` keeps that name, so that `--ignore` and `--labels` find it.
    """
    check_file(path)
    folder = DataFolder(path)
    with _explained(path, folder):
        file = _read(path, folder, reader > 1, kept_names)
    if not file.nodes:
        raise InputError(f"{path} has no meshes.")
    for node in file.nodes:
        check_finite(f"{path} (node {node.name!r})", node.bounds)
    missing = [f"{problem}, so plain colours are used." for problem in folder.problems]
    return replace(file, warnings=[*file.warnings, *missing])


@contextmanager
def _explained(path: Path, folder: DataFolder) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # libraries report a damaged file with whatever error their parser meets
        detail = error if type(error) is RuntimeError else f"{type(error).__name__}: {error}"
        cause = f"it is cut off, damaged or of another format ({detail})"
        if str(error) in folder.problems:
            cause = f"{error}. Put that file beside it, or export a .glb"
        elif isinstance(error, ImportError):
            cause = f"trimesh needs another package for this format ({error})"
        raise InputError(f"{path} is not a readable {path.suffix.lower()} file: {cause}.") from error


def _read(path: Path, folder: DataFolder, refines: bool, kept_names: Collection[str]) -> ModelFile:
    suffix = path.suffix.lower()
    if suffix in GLTF_SUFFIXES:
        loaded, hidden = load_gltf(path, folder, refines, kept_names)
        return ModelFile(_nodes(loaded, []), [], hidden=hidden)
    if suffix == ".obj":
        loaded, lineages, scale = load_obj(path, folder, refines, kept_names)
        return ModelFile(_nodes(loaded, lineages), [], scale=scale)
    if suffix in SUFFIXES and (refines or suffix != ".dae"):  # reader 1 left an added COLLADA object to trimesh
        return read_format(path, folder)
    if suffix == ".ply":
        read_header(path)
    return ModelFile(_nodes(trimesh.load_scene(path, suffix[1:], FolderResolver(folder), process=False), []), [])


def _nodes(loaded: trimesh.Scene, obj_lineages: list[tuple[str, ...]]) -> list[Node]:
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
