"""A glTF file as a document that needs nothing beside it, to be changed and written again."""

from contextlib import suppress
from pathlib import Path

from ..data_folder import DataFolder
from .compression import expand_draco, expand_meshopt
from .document import DRACO, INSTANCING, MESHOPT, GltfDocument
from .hierarchy import expand_instances

EXPANDED = {DRACO, INSTANCING, *MESHOPT}
SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}


def opened(path: Path) -> GltfDocument:
    """Uncompressed, with a node for each GPU instance, and with the images that lie beside it taken in."""
    document = GltfDocument(path, folder := DataFolder(path))
    for expand in (expand_meshopt, expand_draco, expand_instances):
        expand(document)
    for view in document["bufferViews"]:
        view.pop("extensions", None)
    for key in ("extensionsUsed", "extensionsRequired"):
        document.header[key] = [name for name in document.header.get(key, ()) if name not in EXPANDED]
    for image in document["images"]:
        if not image.get("uri", "data:").startswith("data:"):
            with suppress(FileNotFoundError):  # the reader has warned of it
                data = folder.read(image["uri"])
                kind = next((kind for start, kind in SIGNATURES.items() if data.startswith(start)), "image/png")
                image.update(bufferView=document.append("bufferViews", document.add_buffer(data)), mimeType=kind)
                del image["uri"]
    return document
