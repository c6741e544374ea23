"""What a glTF file claims about itself, checked before any of its geometry is read."""

from collections import Counter

from ....errors import InputError
from ..limits import check_count
from .document import GltfDocument, Json, item_bytes

DRACO, INSTANCING, VISIBILITY = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing", "KHR_node_visibility"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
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
POINTS, TRIANGLES, STRIP, FAN = 0, 4, 5, 6


def check_extensions(document: GltfDocument) -> None:
    required = document.header.get("extensionsRequired", ())
    if unknown := [name for name in required if name not in GEOMETRY_EXTENSIONS and not name.startswith(_HARMLESS)]:
        raise InputError(
            f"{document.path} requires the extension {', '.join(unknown)}, which cannot be read. "
            "Export it with that turned off."
        )


def check_claims(document: GltfDocument) -> None:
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


def instance_count(document: GltfDocument, node: Json) -> int:
    attributes = node.get("extensions", {}).get(INSTANCING, {}).get("attributes", {})
    return max([1, *(document["accessors"][k]["count"] for k in attributes.values())])


def _counts(mesh: Json, accessors: list[Json]) -> tuple[int, int]:
    """A mesh's vertices and triangles."""
    vertices = faces = 0
    for primitive in mesh["primitives"]:
        if (position := primitive["attributes"].get("POSITION")) is not None:
            corners = max(accessors[primitive.get("indices", position)]["count"], 0)
            vertices += max(accessors[position]["count"], 0)
            faces += corners if primitive.get("mode") in (STRIP, FAN) else corners // 3
    return vertices, faces
