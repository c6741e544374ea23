"""Reads any mesh file into its nodes, in the file's own frame and units. Nothing outside its folder is opened."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ..scene import READER
from .data_folder import DataFolder
from .formats.blend import decode_blend
from .formats.building import model_file_of
from .formats.roomplan import read_roomplan
from .gltf.document import GLTF_SUFFIXES
from .gltf.loading import read_gltf
from .isolation import decode_apart, require
from .limits import OBJ_BYTES, check_file, check_finite, cut_off
from .model_file import ModelFile
from .obj import read_obj
from .ply import read_header
from .trimesh_nodes import FolderResolver, trimesh_nodes

DECODERS = {
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), ("USD", "pxr", "usd:decode_usd")),
    ".fbx": ("FBX", "ufbx", "fbx:decode_fbx"),
    ".dae": ("COLLADA", "collada", "dae:decode_dae"),
}
"""The format's name, the module that it needs, and the function that decodes it."""
MODEL_SUFFIXES = (*GLTF_SUFFIXES, ".obj", *DECODERS, ".blend", ".json")
"""The files that are always modelled scenes. A PLY may be a scan."""
TAIL_BYTES = 4096


def conventional_up(path: Path) -> str:
    return "y" if path.suffix.lower() in MODEL_SUFFIXES and path.suffix.lower() not in (".dae", ".blend") else "z"


def read_nodes(path: Path, reader: int = READER, kept_names: Collection[str] = ()) -> ModelFile:
    """With a warning for each material file or texture that is not there.

    A node that reader 1 calls by one of `kept_names` keeps that name, so that `--ignore` and `--labels` find it.
    """
    check_file(path)
    folder = DataFolder(path)
    try:
        file = _read(path, folder, reader > 1, kept_names)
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
    if not file.nodes:
        raise InputError(f"{path} has no meshes.")
    for node in file.nodes:
        check_finite(f"{path} (node {node.name!r})", node.bounds)
    missing = [f"{problem}, so plain colours are used." for problem in folder.problems]
    return replace(file, warnings=[*file.warnings, *missing])


def _read(path: Path, folder: DataFolder, refines: bool, kept_names: Collection[str]) -> ModelFile:
    suffix = path.suffix.lower()
    if suffix in GLTF_SUFFIXES:
        return read_gltf(path, folder, refines, kept_names)
    if suffix == ".obj":
        return read_obj(path, folder, refines, kept_names)
    if suffix == ".json":
        return read_roomplan(path, folder)
    if suffix == ".blend":
        return model_file_of(decode_blend(path, folder), folder)
    if suffix in DECODERS and (refines or suffix != ".dae"):  # reader 1 left an added COLLADA object to trimesh
        name, module, decoder = DECODERS[suffix]
        require(f"{path}, which is {name},", module)
        if suffix in (".dae", ".usda"):
            _check_text(path, b">" if suffix == ".dae" else b"})")
        return model_file_of(decode_apart(path, f"formats.{decoder}", folder.anchor), folder)
    if suffix == ".ply":
        read_header(path)
    return ModelFile(trimesh_nodes(path, suffix[1:], FolderResolver(folder)), [])


def _check_text(path: Path, closers: bytes) -> None:
    """A parser would take long to reach the end of a large file, and find only there that it is cut off."""
    check_file(path, OBJ_BYTES)
    with path.open("rb") as file:
        file.seek(-min(TAIL_BYTES, path.stat().st_size), os.SEEK_END)
        lines = [line.strip(b" \t\0") for line in file.read().splitlines()]
    last = next((line for line in reversed(lines) if line and not line.startswith(b"#")), b"")
    if last[-1:] not in closers:
        raise cut_off(path, "last element")
