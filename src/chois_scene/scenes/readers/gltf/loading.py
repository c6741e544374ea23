"""Reads a glTF file. What it claims about itself is checked before any of its geometry is read."""

import io
import json
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ....errors import InputError
from ..data_folder import DataFolder
from ..limits import check_count
from ..model_file import ModelFile, Node
from ..trimesh_nodes import FolderResolver, trimesh_nodes
from .compression import expand_draco, expand_meshopt
from .document import DRACO, FAN, INSTANCING, MESHOPT, STRIP, VISIBILITY, GltfDocument, Json, item_bytes
from .hierarchy import expand_instances, hide, instance_count, name_after_meshes
from .primitives import blend_transmission, deform, drop_undrawn, make_plain

GEOMETRY_EXTENSIONS = {DRACO, *MESHOPT, "KHR_mesh_quantization", INSTANCING}
"""These change what the geometry is."""
_HARMLESS = (
    *(f"{vendor}_{topic}_" for vendor in ("KHR", "EXT") for topic in ("materials", "texture", "lights", "animation")),
    *(
        "ADOBE_materials_",
        "MSFT_texture_",
        "MSFT_packing_",
        "MSFT_lod",
        "GOOGLE_texture_",
        "KHR_techniques_",
        "KHR_xmp",
    ),
    *("KHR_node_hoverability", "KHR_node_selectability", "KHR_interactivity", "KHR_audio", VISIBILITY),
)
"""How the names of extensions begin that change only how things look or behave, or that are read."""


def read_gltf(path: Path, folder: DataFolder, refines: bool, kept_names: Collection[str]) -> ModelFile:
    """Unless `refines`, a file that the first release read is read as it did."""
    document = GltfDocument(path, folder)
    _check_claims(document)
    if not refines and GEOMETRY_EXTENSIONS.isdisjoint(document.header.get("extensionsUsed", ())):
        return ModelFile(trimesh_nodes(path, path.suffix.lower()[1:], FolderResolver(folder)), [])
    _check_extensions(document)
    hidden = hide(document)
    drop_undrawn(document)
    expand_meshopt(document)
    expand_draco(document)
    _check_claims(document)  # a Draco stream may hold more than was claimed for it
    name_after_meshes(document, kept_names)
    expand_instances(document)
    deform(document)
    make_plain(document)
    blend_transmission(document)
    return ModelFile(_nodes(document, folder), [], hidden=hidden)


def _nodes(document: GltfDocument, folder: DataFolder) -> list[Node]:
    used = {view["buffer"] for view in document["bufferViews"]}
    buffers = {f"\0{k}": document.buffer(k) if k in used else b"" for k in range(len(document["buffers"]))}
    for view in document["bufferViews"]:
        document.bytes_of(view)  # trimesh would only fail an assertion on a short buffer
    header = {key: value for key, value in document.header.items() if value != []}
    text = json.dumps(header | {"buffers": [{"uri": name} for name in buffers]})
    return trimesh_nodes(io.BytesIO(text.encode()), "gltf", FolderResolver(folder, buffers))


def _check_extensions(document: GltfDocument) -> None:
    required = document.header.get("extensionsRequired", ())
    if unknown := [name for name in required if name not in GEOMETRY_EXTENSIONS and not name.startswith(_HARMLESS)]:
        raise InputError(
            f"{document.path} requires the extension {', '.join(unknown)}, which cannot be read. "
            "Export it with that turned off."
        )


def _check_claims(document: GltfDocument) -> None:
    source, nodes, accessors = str(document.path), document["nodes"], document["accessors"]
    copies = [instance_count(document, node) for node in nodes]
    check_count(source, sum(copies), "nodes")
    children = Counter(child for node in nodes for child in node.get("children", ()))
    children.update(document.roots)
    if max(children.values(), default=1) > 1:
        raise InputError(f"{source} is damaged: its nodes do not form a tree. Export it again.")
    counts = [_counts(mesh, accessors) for mesh in document["meshes"]]
    drawn = [(count, *counts[node["mesh"]]) for node, count in zip(nodes, copies) if "mesh" in node]
    check_count(source, sum(count * vertices for count, vertices, _ in drawn), "vertices")
    check_count(source, sum(count * faces for count, _, faces in drawn), "faces")
    views = document["bufferViews"]
    made = [one for one in accessors if "bufferView" not in one or "sparse" in one]
    packed = [extension for view in views for name in MESHOPT if (extension := view.get("extensions", {}).get(name))]
    for size in (
        sum(max(one["count"], 0) * item_bytes(one) for one in made),
        sum(max(one["count"] * one["byteStride"], 0) for one in packed),
    ):
        check_count(source, size, "bytes of decoded data")


def _counts(mesh: Json, accessors: list[Json]) -> tuple[int, int]:
    """A mesh's vertices and triangles."""
    vertices = faces = 0
    for primitive in mesh["primitives"]:
        if (position := primitive["attributes"].get("POSITION")) is not None:
            corners = max(accessors[primitive.get("indices", position)]["count"], 0)
            vertices += max(accessors[position]["count"], 0)
            faces += corners if primitive.get("mode") in (STRIP, FAN) else corners // 3
    return vertices, faces
