"""From a glTF file to a trimesh scene."""

import io
import json
from collections.abc import Collection
from pathlib import Path

import trimesh

from ..data_folder import DataFolder
from ..resolver import FolderResolver
from .compression import expand_draco, expand_meshopt
from .deformation import deform
from .document import GltfDocument
from .header import GEOMETRY_EXTENSIONS, check_claims, check_extensions
from .hierarchy import expand_instances, hide, name_after_meshes
from .primitives import blend_transmission, drop_undrawn, make_plain


def load_gltf(
    path: Path, folder: DataFolder, refines: bool, kept_names: Collection[str]
) -> tuple[trimesh.Scene, tuple[str, ...]]:
    """With the names of the hidden nodes. Unless `refines`, a file that the first release read is read as it did."""
    document = GltfDocument(path, folder)
    check_claims(document)
    if not refines and GEOMETRY_EXTENSIONS.isdisjoint(document.header.get("extensionsUsed", ())):
        return trimesh.load_scene(path, path.suffix.lower()[1:], FolderResolver(folder), process=False), ()
    check_extensions(document)
    hidden = hide(document)
    drop_undrawn(document)
    expand_meshopt(document)
    expand_draco(document)
    check_claims(document)  # a Draco stream may hold more than was claimed for it
    name_after_meshes(document, kept_names)
    expand_instances(document)
    deform(document)
    make_plain(document)
    blend_transmission(document)
    return _loaded(document, folder), hidden


def _loaded(document: GltfDocument, folder: DataFolder) -> trimesh.Scene:
    used = {view["buffer"] for view in document["bufferViews"]}
    buffers = {f"\0{k}": document.buffer(k) if k in used else b"" for k in range(len(document["buffers"]))}
    for view in document["bufferViews"]:
        document.bytes_of(view)  # trimesh would only fail an assertion on a short buffer
    header = {key: value for key, value in document.header.items() if value != []}
    text = json.dumps(header | {"buffers": [{"uri": name} for name in buffers]})
    return trimesh.load_scene(io.BytesIO(text.encode()), "gltf", FolderResolver(folder, buffers), process=False)
