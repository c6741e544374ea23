"""A glTF file in memory: its JSON, its buffers, and its accessors as arrays."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray as Array

from ....errors import InputError
from ....geometry.parts import box_of
from ..data_folder import DataFolder

Json = dict[str, Any]
GLTF_SUFFIXES = (".glb", ".gltf")
GLB_START, CHUNK_START = struct.Struct("<4sIII4s"), struct.Struct("<I4s")
"""Magic, version, the file's length, the first chunk's length and its type; a later chunk's length and type."""
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
UNSIGNED_BYTE, UNSIGNED_INT, FLOAT = 5121, 5125, 5126
POINTS, TRIANGLES, STRIP, FAN = 0, 4, 5, 6
DRACO, INSTANCING, VISIBILITY = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing", "KHR_node_visibility"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def item_bytes(accessor: Json) -> int:
    return np.dtype(COMPONENTS[accessor["componentType"]]).itemsize * WIDTHS[accessor["type"]]


class GltfDocument:
    def __init__(self, path: Path, folder: DataFolder) -> None:
        self.path, self._folder = path, folder
        self._binary = path.suffix.lower() in (".glb", ".vrm")
        text = _json_chunk(path) if self._binary else path.read_bytes()
        self._chunks_from = GLB_START.size + len(text)
        self.header: Json = json.loads(text)
        self._buffers: dict[int, bytes] = {}

    @classmethod
    def of_glb(cls, glb: bytes) -> "GltfDocument":
        """Of a binary file that the product has just written, with all its data in one buffer."""
        document, end = cls.__new__(cls), GLB_START.size + GLB_START.unpack_from(glb)[3]
        document.header, document._buffers = json.loads(glb[GLB_START.size : end]), {0: glb[end + CHUNK_START.size :]}
        return document

    def __getitem__(self, kind: str) -> list[Json]:
        """One of the top-level lists, such as `nodes`."""
        return self.header.setdefault(kind, [])

    @property
    def roots(self) -> list[int]:
        """The top nodes of the default scene."""
        scenes = self.header.get("scenes")
        return scenes[self.header.get("scene", 0)].setdefault("nodes", []) if scenes else []

    def append(self, kind: str, entry: Json) -> int:
        self[kind].append(entry)
        return len(self[kind]) - 1

    def has_data(self, buffer: int) -> bool:
        """Not so for the stand-in that meshopt leaves for the decoded data."""
        return buffer in self._buffers or "uri" in self["buffers"][buffer] or (self._binary and buffer == 0)

    def buffer(self, number: int) -> bytes:
        if not self.has_data(number):
            return b""
        if number not in self._buffers:
            uri = self["buffers"][number].get("uri")
            if uri is None:
                self._buffers[number] = self._binary_chunk()
            elif "base64," in uri:
                self._buffers[number] = base64.b64decode(uri.partition("base64,")[2])
            else:
                self._buffers[number] = self._folder.read(uri)
        return self._buffers[number]

    def bytes_of(self, view: Json) -> memoryview:
        start = view.get("byteOffset", 0)
        data = memoryview(self.buffer(view["buffer"]))[start : start + view["byteLength"]]
        if len(data) != view["byteLength"]:
            raise ValueError("a buffer is shorter than its header says")
        return data

    def stored(self, number: int) -> Array:
        """An accessor's rows as they are stored, with its sparse ones put in."""
        accessor = self["accessors"][number]
        shape, component = (accessor["count"], WIDTHS[accessor["type"]]), accessor["componentType"]
        rows = self._rows(accessor, shape, component)
        if sparse := accessor.get("sparse"):
            indices = self._rows(sparse["indices"], (sparse["count"], 1), sparse["indices"]["componentType"])
            rows = rows.copy()
            rows[indices[:, 0]] = self._rows(sparse["values"], (sparse["count"], shape[1]), component)
        return rows

    def values(self, number: int) -> Array:
        """An accessor's rows as the numbers that they stand for."""
        rows = self.stored(number)
        if self["accessors"][number].get("normalized") and rows.dtype.kind != "f":
            return np.maximum(rows / np.iinfo(rows.dtype).max, -1.0)
        return rows.astype(float)

    def add_buffer(self, data: bytes) -> Json:
        """Returns a view of all of it."""
        number = self.append("buffers", {"byteLength": len(data)})
        self._buffers[number] = data
        return {"buffer": number, "byteOffset": 0, "byteLength": len(data)}

    def add_accessor(self, rows: Array, component: int = FLOAT, normalized: bool = False, bounded: bool = False) -> int:
        """Positions and times must be `bounded`: glTF wants their least and greatest values."""
        rows = np.asarray(rows, COMPONENTS[component])
        shape = "MAT" if rows.ndim == 3 else "VEC"
        kind = "SCALAR" if rows.ndim == 1 or rows.shape[1] == 1 else f"{shape}{rows.shape[1]}"
        view = self.append("bufferViews", self.add_buffer(rows.tobytes()))
        layout = {"componentType": component, "count": len(rows), "type": kind, "normalized": normalized}
        if bounded:
            layout["min"], layout["max"] = box_of(rows.reshape(len(rows), -1)).tolist()
        return self.append("accessors", {"bufferView": view, **layout})

    def _rows(self, place: Json, shape: tuple[int, int], component: int) -> Array:
        dtype = np.dtype(COMPONENTS[component])
        if "bufferView" not in place:
            return np.zeros(shape, dtype)
        view = self["bufferViews"][place["bufferView"]]
        strides = view.get("byteStride") or shape[1] * dtype.itemsize, dtype.itemsize
        return np.ndarray(shape, dtype, self.bytes_of(view), place.get("byteOffset", 0), strides)

    def _binary_chunk(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self._chunks_from)
            while len(start := file.read(CHUNK_START.size)) == CHUNK_START.size:
                length, kind = CHUNK_START.unpack(start)
                data = file.read(min(length, self.path.stat().st_size))
                if kind == b"BIN\0":
                    return data
        return b""


def _json_chunk(path: Path) -> bytes:
    with path.open("rb") as file:
        magic, _, length, chunk, _ = GLB_START.unpack(file.read(GLB_START.size).ljust(GLB_START.size, b"\xff"))
        if magic != b"glTF":
            raise InputError(f"{path} is not a binary glTF file, whatever its name says. Give it its true suffix.")
        if max(length, chunk) > path.stat().st_size:
            raise InputError(f"{path} is cut off: it is shorter than its header says. Export or download it again.")
        return file.read(chunk)
