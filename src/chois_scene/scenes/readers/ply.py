"""Reads PLY files with all their properties, which trimesh and Open3D drop. The header's claims are checked first."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from plyfile import PlyData, PlyListProperty, PlyParseError, PlyProperty

from ...errors import InputError
from ..colours import GREY
from .limits import check_count, check_finite, check_rows, cut_off, refusing

HEADER_BYTES = 100_000
CORNER_LISTS = ("vertex_indices", "vertex_index")


@dataclass(frozen=True)
class Ply:
    vertices: Array
    """A record of named properties for each vertex."""
    faces: Array | None


@dataclass(frozen=True)
class PlyElement:
    name: str
    count: int
    properties: list[list[str]]
    """The words after `property`: a type and a name, or `list`, two types and a name."""

    @property
    def lists(self) -> list[list[str]]:
        return [words for words in self.properties if words[0] == "list"]


@dataclass(frozen=True)
class PlyHeader:
    elements: list[PlyElement]
    """Those that have rows."""
    size: int
    """In bytes."""
    text: bool
    corners: int | None = None
    """How many every face of a binary file has, if they all agree. Such faces read 200 times as fast."""


def read_ply(path: Path) -> Ply:
    header = read_header(path)
    with refusing(f"{path} is not a readable PLY file: it is cut off or damaged", PlyParseError):
        if header.text and [(element.name, element.lists) for element in header.elements] == [("vertex", [])]:
            content = _read_text_cloud(path, header)
        else:
            lengths = {"face": dict.fromkeys(CORNER_LISTS, header.corners)} if header.corners else {}
            data = PlyData.read(path, known_list_len=lengths)
            content = Ply(data["vertex"].data, data["face"].data if "face" in data and data["face"].count else None)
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


def _read_text_cloud(path: Path, header: PlyHeader) -> Ply:
    """Ten times as fast as plyfile, which reads text a value at a time."""
    element = header.elements[0]
    with path.open("rb") as file:
        file.seek(header.size)
        columns = [(name, PlyProperty(name, kind).dtype()) for kind, name in element.properties]
        return Ply(np.loadtxt(file, columns, max_rows=element.count, ndmin=1), None)


def read_header(path: Path) -> PlyHeader:
    """Refuses a file that cannot hold what it claims."""
    with path.open("rb") as file:
        start = file.read(HEADER_BYTES)
    if not (header := re.match(rb"ply\s.*?end_header[ \t]*(?:\r\n|\n|\r)", start, re.DOTALL)):
        what = "is cut off in its header" if start.startswith(b"ply") else "is not a PLY file, whatever its name says"
        raise InputError(f"{path} {what}. Export it again, or give it its true suffix.")
    with refusing(f"{path} is not a readable PLY file: its header is damaged"):
        elements = _elements(path, header[0].decode("ascii", "replace"))
        if re.search(rb"format\s+ascii", header[0]):
            check_rows(path, header.end(), sum(element.count for element in elements))
            return PlyHeader(elements, header.end(), text=True)
        order = ">" if b"binary_big_endian" in header[0] else "<"
        return PlyHeader(elements, header.end(), False, _check_binary(path, elements, header.end(), order))


def _elements(path: Path, header: str) -> list[PlyElement]:
    elements = []
    for name, count, block in re.findall(r"(?ms)^element +(\S+) +(\S+)(.*?)(?=^element|^end_header)", header):
        if int(count) < 0:
            raise ValueError(f"{count} rows")
        check_count(str(path), int(count), "faces" if name == "face" else "vertices")
        elements.append(
            PlyElement(name, int(count), [line.split() for line in re.findall(r"(?m)^property +(.*)", block)])
        )
    return [element for element in elements if element.count]


def _check_binary(path: Path, elements: list[PlyElement], offset: int, order: str) -> int | None:
    corners = None
    for element in elements:
        row = sum(map(_least_bytes, element.properties))
        if len(element.lists) == 1 and (words := element.lists[0])[-1] in CORNER_LISTS:
            before = sum(map(_least_bytes, element.properties[: element.properties.index(words)]))
            length, item = map(np.dtype, PlyListProperty("list", *words[1:3]).list_dtype(order))
            corners = _common_length(path, offset + before, element.count, row, length, item.itemsize)
            row += (corners or 3) * item.itemsize
        offset += element.count * row
        if offset > path.stat().st_size:
            raise cut_off(path, f"{element.count:,} {element.name} rows")
    return corners


def _least_bytes(words: list[str]) -> int:
    """Of a binary property; of a list, only its length."""
    return np.dtype(PlyProperty("value", words[1] if words[0] == "list" else words[0]).dtype()).itemsize


def _common_length(path: Path, start: int, count: int, row: int, length: np.dtype, item_bytes: int) -> int | None:
    """The length of every list that the file holds, or None if they differ."""
    body = np.memmap(path, np.uint8, "r")[start:]
    if len(body) < length.itemsize:
        return None
    first = int(body[: length.itemsize].view(length)[0])
    stride = row + max(first, 0) * item_bytes
    held = min(count, (len(body) - length.itemsize) // stride + 1)
    return first if (np.ndarray((held,), length, body, strides=(stride,)) == first).all() else None
