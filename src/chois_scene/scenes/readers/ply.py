"""Reads PLY files with all their properties, which trimesh and Open3D drop."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from plyfile import PlyData, PlyParseError, PlyProperty

from ...errors import InputError
from ..colours import GREY
from .limits import check_finite
from .ply_header import CORNER_LISTS, PlyHeader, read_header


@dataclass(frozen=True)
class Ply:
    vertices: Array
    """A record of named properties for each vertex."""
    faces: Array | None


def read_ply(path: Path) -> Ply:
    header = read_header(path)
    try:
        content = _read_text_cloud(path, header) if header.is_text_cloud else _read_any(path, header)
    except (PlyParseError, KeyError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is not a readable PLY file: it is cut off or damaged ({error}).") from error
    if missing := sorted({*"xyz"} - {*(content.vertices.dtype.names or ())}):
        raise InputError(f"{path} is not a mesh or a point cloud: its vertices lack {', '.join(missing)}.")
    if not len(content.vertices):
        raise InputError(f"{path} has no points.")
    return content


def positions(path: Path, vertices: Array) -> Float[Array, "n 3"]:
    points = np.column_stack([vertices[axis] for axis in "xyz"])
    check_finite(str(path), points)
    return points.astype(float)


def colours(vertices: Array) -> UInt8[Array, "n 4"]:
    values = np.tile(np.array([*GREY, 255], np.uint8), (len(vertices), 1))
    for channels in (("red", "green", "blue"), ("r", "g", "b")):
        if {*channels} <= {*(vertices.dtype.names or ())}:
            given = np.nan_to_num(np.column_stack([vertices[channel] for channel in channels]))
            values[:, :3] = given * 255 if given.dtype.kind == "f" and given.max() <= 1 else given.clip(0, 255)
    return values


def triangles(path: Path, ply: Ply) -> tuple[Int[Array, "triangles 3"], Int[Array, "triangles"]]:
    """The faces cut into fans, and the face that each triangle is of."""
    assert ply.faces is not None
    name = next((name for name in CORNER_LISTS if name in (ply.faces.dtype.names or ())), None)
    if name is None:
        raise InputError(f"{path} is not a readable PLY mesh: its faces lack {CORNER_LISTS[0]}.")
    lists = ply.faces[name]
    sizes = np.full(len(lists), lists.shape[1]) if lists.ndim == 2 else np.fromiter(map(len, lists), int)
    fans, owners = [np.zeros((0, 3), np.int32)], [np.zeros(0, int)]
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        rows = np.flatnonzero(sizes == size)
        polygons = np.asarray(lists if lists.ndim == 2 else np.stack(list(lists[rows])), np.int32)
        fans += [polygons[:, [0, k, k + 1]] for k in range(1, size - 1)]
        owners += [rows] * max(size - 2, 0)
    faces = np.concatenate(fans)
    if not len(faces) or faces.min() < 0 or faces.max() >= len(ply.vertices):
        raise InputError(f"{path} is damaged: its faces name vertices that do not exist. Export it again.")
    return faces, np.concatenate(owners)


def _read_any(path: Path, header: PlyHeader) -> Ply:
    lengths = {"face": dict.fromkeys(CORNER_LISTS, header.corners)} if header.corners else {}
    data = PlyData.read(path, known_list_len=lengths)
    return Ply(data["vertex"].data, data["face"].data if "face" in data and data["face"].count else None)


def _read_text_cloud(path: Path, header: PlyHeader) -> Ply:
    """Ten times as fast as plyfile, which reads text a value at a time."""
    element = header.elements[0]
    with path.open("rb") as file:
        file.seek(header.size)
        columns = [(name, PlyProperty(name, kind).dtype()) for kind, name in element.properties]
        return Ply(np.loadtxt(file, columns, max_rows=element.count, ndmin=1), None)
