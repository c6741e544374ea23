"""What a PLY file claims about itself, checked before any memory is set aside for it."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from plyfile import PlyListProperty, PlyProperty

from ...errors import InputError
from .limits import check_count, check_rows, cut_off

HEADER_BYTES = 100_000
CORNER_LISTS = ("vertex_indices", "vertex_index")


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

    @property
    def is_text_cloud(self) -> bool:
        return self.text and [(element.name, element.lists) for element in self.elements] == [("vertex", [])]


def read_header(path: Path) -> PlyHeader:
    """Refuses a file that cannot hold what it claims."""
    with path.open("rb") as file:
        start = file.read(HEADER_BYTES)
    if not (header := re.match(rb"ply\s.*?end_header[ \t]*(?:\r\n|\n|\r)", start, re.DOTALL)):
        what = "is cut off in its header" if start.startswith(b"ply") else "is not a PLY file, whatever its name says"
        raise InputError(f"{path} {what}. Export it again, or give it its true suffix.")
    try:
        elements = _elements(path, header[0].decode("ascii", "replace"))
        if re.search(rb"format\s+ascii", header[0]):
            check_rows(path, header.end(), sum(element.count for element in elements))
            return PlyHeader(elements, header.end(), text=True)
        order = ">" if b"binary_big_endian" in header[0] else "<"
        return PlyHeader(elements, header.end(), False, _check_binary(path, elements, header.end(), order))
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"{path} is not a readable PLY file: its header is damaged ({error}).") from error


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
