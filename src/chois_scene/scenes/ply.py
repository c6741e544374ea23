"""Reads PLY files with all their properties. The header's claims are checked before any memory is set aside."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from plyfile import PlyData, PlyListProperty, PlyParseError, PlyProperty

from ..errors import InputError
from .colours import GREY
from .limits import check_count, check_finite

HEADER_BYTES = 100_000
CORNER_LISTS = ("vertex_indices", "vertex_index")


@dataclass(frozen=True)
class Ply:
    vertices: Array
    """A record of named properties for each vertex."""
    faces: Array | None


def read_ply(path: Path) -> Ply:
    corners = check_ply(path)
    try:
        data = PlyData.read(path, known_list_len={"face": dict.fromkeys(CORNER_LISTS, corners)} if corners else {})
        vertices = data["vertex"].data
    except (PlyParseError, KeyError, ValueError, OSError, OverflowError) as error:
        raise InputError(f"{path} is not a readable PLY file: it is cut off or damaged ({error}).") from error
    if missing := sorted({*"xyz"} - {*vertices.dtype.names}):
        raise InputError(f"{path} is not a mesh or a point cloud: its vertices lack {', '.join(missing)}.")
    if not len(vertices):
        raise InputError(f"{path} has no points.")
    return Ply(vertices, data["face"].data if "face" in data and data["face"].count else None)


def check_ply(path: Path) -> int | None:
    """Refuses a file that cannot hold what it claims. Returns the corners of a binary file's faces, if all agree."""
    with path.open("rb") as file:
        header = re.match(rb"ply\s.*?end_header[ \t]*(?:\r\n|\n|\r)", start := file.read(HEADER_BYTES), re.DOTALL)
    if not header:
        what = "is cut off in its header" if start.startswith(b"ply") else "is not a PLY file, whatever its name says"
        raise InputError(f"{path} {what}. Export it again, or give it its true suffix.")
    try:
        return _check_body(path, header[0].decode("ascii", "replace"), header.end())
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a readable PLY file: its header is damaged ({error}).") from error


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


def _check_body(path: Path, header: str, offset: int) -> int | None:
    binary, corners = "format ascii" not in header, None
    for name, claimed, block in re.findall(r"(?ms)^element +(\S+) +(\S+)(.*?)(?=^element|^end_header)", header):
        count, properties = int(claimed), [line.split() for line in re.findall(r"(?m)^property +(.*)", block)]
        check_count(str(path), count, "faces" if name == "face" else "vertices")
        lists = [words for words in properties if words[0] == "list"]
        row = sum(map(_least_bytes, properties)) if binary else len(properties)
        if binary and count and len(lists) == 1 and lists[0][-1] in CORNER_LISTS:
            before = sum(map(_least_bytes, properties[: properties.index(lists[0])]))
            order = ">" if "big_endian" in header else "<"
            length, item = map(np.dtype, PlyListProperty("list", *lists[0][1:3]).list_dtype(order))
            corners = _common_length(path, offset + before, count, row, length, item.itemsize)
            row += (corners or 0) * item.itemsize
        offset += count * row
        if offset > path.stat().st_size:
            raise InputError(
                f"{path} is not a readable PLY file: it is cut off before the end of its {count:,} {name} rows. "
                "Export or download it again."
            )
    return corners


def _least_bytes(words: list[str]) -> int:
    """Of a binary property; of a list, only its length."""
    return np.dtype(PlyProperty("value", words[1] if words[0] == "list" else words[0]).dtype()).itemsize


def _common_length(path: Path, start: int, count: int, row: int, length: np.dtype, item_bytes: int) -> int | None:
    """The length of every list that the file holds, or None if they differ. Such lists read 200 times as fast."""
    body = np.memmap(path, np.uint8, "r")[start:]
    if len(body) < length.itemsize:
        return None
    first = int(body[: length.itemsize].view(length)[0])
    stride = row + max(first, 0) * item_bytes
    held = min(count, (len(body) - length.itemsize) // stride + 1)
    return first if (np.ndarray((held,), length, body, strides=(stride,)) == first).all() else None
