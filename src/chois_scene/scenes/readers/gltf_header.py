"""What a glTF file claims about itself, checked before any of its geometry is read."""

import json
import struct
from collections import Counter
from pathlib import Path
from typing import Any

from ...errors import InputError
from .limits import check_count

GLB_START = struct.Struct("<4sIII4s")
"""Magic, version, the file's length, the first chunk's length and its type."""
UNREAD_EXTENSIONS = {
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
}
"""These change what the geometry is, and trimesh would read it wrongly without a word."""


def check_gltf(path: Path) -> None:
    header = json.loads(_json_chunk(path) if path.suffix.lower() == ".glb" else path.read_bytes())
    if unread := sorted(UNREAD_EXTENSIONS & {*header.get("extensionsUsed", ())}):
        raise InputError(f"{path} uses {', '.join(unread)}, which cannot be read. Export it with that turned off.")
    nodes, accessors = header.get("nodes", []), header.get("accessors", [])
    check_count(str(path), len(nodes), "nodes")
    children = Counter(child for node in nodes for child in node.get("children", ()))
    children.update(root for scene in header.get("scenes", [])[:1] for root in scene.get("nodes", ()))
    if max(children.values(), default=1) > 1:
        raise InputError(f"{path} is damaged: its nodes do not form a tree. Export it again.")
    counts = [_counts(mesh, accessors) for mesh in header.get("meshes", [])]
    drawn = [counts[node["mesh"]] for node in nodes if "mesh" in node]
    check_count(str(path), sum(vertices for vertices, _ in drawn), "vertices")
    check_count(str(path), sum(faces for _, faces in drawn), "faces")
    check_count(str(path), sum(one["count"] for one in accessors if "bufferView" not in one), "vertices")


def _json_chunk(path: Path) -> bytes:
    with path.open("rb") as file:
        magic, _, length, chunk, _ = GLB_START.unpack(file.read(GLB_START.size).ljust(GLB_START.size, b"\xff"))
        if magic != b"glTF":
            raise InputError(f"{path} is not a binary glTF file, whatever its name says. Give it its true suffix.")
        if max(length, chunk) > path.stat().st_size:
            raise InputError(f"{path} is cut off: it is shorter than its header says. Export or download it again.")
        return file.read(chunk)


def _counts(mesh: dict[str, Any], accessors: list[dict[str, Any]]) -> tuple[int, int]:
    """A mesh's vertices and triangles."""
    positions = [primitive["attributes"]["POSITION"] for primitive in mesh["primitives"]]
    corners = [primitive.get("indices", own) for primitive, own in zip(mesh["primitives"], positions)]
    return sum(accessors[k]["count"] for k in positions), sum(accessors[k]["count"] for k in corners) // 3
