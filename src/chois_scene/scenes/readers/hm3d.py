"""Reads an HM3D scan: `NAME.semantic.glb`, with a colour for each object, and their list in `NAME.semantic.txt`."""

import csv
from pathlib import Path

import numpy as np
from jaxtyping import Int, UInt8
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh import Trimesh
from trimesh.util import append_faces

from ...errors import InputError
from ..colours import GREY, texture_of
from ..labels import UNLABELLED
from ..scene import Scene
from .limits import check_file, refusing
from .nodes import read_nodes
from .options import ReaderOptions
from .scanned_meshes import NO_OBJECT, ObjectClass, scene_of_mesh

MESH_SUFFIX = ".semantic.glb"
LIST_BYTES = 2_000_000
TEXTURE_PIXELS, ALL_PIXELS = 8192**2, 256 * 2048**2
SAME_COLOUR = 2
"""A colour may be this many levels from its listed one, after rounding between linear light and sRGB."""
AGAIN = "Download it again."
ROW = '12,0AC81E,"chair",3'
UNLISTED_SHARE = 0.02
"""If more faces than this have a colour that is neither listed nor black, the user is told."""


def has_hm3d_labels(path: Path) -> bool:
    return path.name.lower().endswith(MESH_SUFFIX) and path.with_suffix(".txt").is_file()


def read_hm3d(path: Path, options: ReaderOptions) -> Scene:
    listing = path.with_suffix(".txt")
    classes, ids, palette = _objects(listing)
    nodes = [node for node in read_nodes(path).nodes if options.keeps(node.lineage)]
    meshes = [part for node in nodes for part in node.parts if isinstance(part, Trimesh)]
    if not meshes:
        raise InputError(f"{path} has no meshes, or none besides those that --ignore names.")
    colours = _face_colours(path, meshes)
    rows = _rows_of(colours, palette)
    if (rows == len(palette)).all():
        raise InputError(f"No face of {path} has a colour that {listing.name} lists. Are they of the same scan?")
    warnings = []
    if (unlisted := np.mean((rows == len(palette)) & colours.any(axis=1))) > UNLISTED_SHARE:
        warnings.append(f"{unlisted:.0%} of the faces have a colour that {listing.name} lacks. It may be cut off.")

    vertices, faces = append_faces([mesh.vertices for mesh in meshes], [mesh.faces for mesh in meshes])
    shades = np.full((len(vertices), 4), 255, np.uint8)
    shades[faces, :3] = ((np.vstack([palette, GREY]) + GREY) // 2)[rows, None]  # the labels' own colours are garish
    return scene_of_mesh(path, vertices, shades, faces, np.append(ids, NO_OBJECT)[rows], classes, options, warnings)


def _objects(path: Path) -> tuple[dict[int, ObjectClass], Int[Array, "objects"], Int[Array, "objects 3"]]:
    """The class of each object id, and each row's id and colour. After a heading, each line is like `ROW`."""
    check_file(path, LIST_BYTES)
    classes, ids, palette = {}, [], []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip() or (number == 1 and not line[0].isdigit()):
            continue
        with refusing(f"{path}, line {number} is cut off, or not of the form {ROW}", csv.Error, advice=AGAIN):
            object_id, colour, name, _region = next(csv.reader([line], skipinitialspace=True, strict=True))[:4]
            red, green, blue = bytes.fromhex(colour)
            ids.append(int(np.int32(object_id)))
        name = "-".join(name.split())
        classes[ids[-1]] = ObjectClass(UNLABELLED if name.lower() in ("", "unknown") else name, object_id)
        palette.append((red, green, blue))
    if not ids:
        raise InputError(f"{path} lists no objects. Download it again.")
    return classes, np.array(ids), np.array(palette)


def _face_colours(path: Path, meshes: list[Trimesh]) -> UInt8[Array, "faces 3"]:
    """The texel at each face's middle, without the material's tint; or else the colour of most of its corners."""
    textures = {id(texture): texture for mesh in meshes if (texture := texture_of(mesh))}
    pixels = [texture.width * texture.height for texture in textures.values()]
    if max(pixels, default=0) > TEXTURE_PIXELS or sum(pixels) > ALL_PIXELS:
        raise InputError(
            f"{path} has textures of {sum(pixels) / 1e6:,.0f} million pixels. The limits are {ALL_PIXELS / 1e6:,.0f} "
            f"million in all and {TEXTURE_PIXELS / 1e6:.0f} million each. Export it with smaller ones."
        )
    colours = [_corner_colours(mesh) for mesh in meshes]
    for texture in textures.values():
        with refusing(f"{path} has a texture that is cut off or damaged", OSError, SyntaxError, advice=AGAIN):
            texels = np.asarray(texture.convert("RGB"))
        for number, mesh in enumerate(meshes):
            if texture_of(mesh) is texture:
                uv = np.nan_to_num(np.asarray(mesh.visual.uv)[mesh.faces].mean(axis=1))  # type: ignore[union-attr]
                column, row = ((uv * [1, -1] % 1) * texture.size).astype(int).T
                colours[number] = texels[row % texture.height, column % texture.width]
        texture.close()  # decoded together they take gigabytes
    return np.concatenate(colours)


def _corner_colours(mesh: Trimesh) -> UInt8[Array, "faces 3"]:
    """Black where there are none. trimesh keeps them as an attribute if the mesh also has a material."""
    visual = mesh.visual
    colours = getattr(visual, "vertex_attributes", {}).get("color")
    if visual is not None and visual.kind == "vertex":
        colours = np.asarray(visual.vertex_colors)  # type: ignore[union-attr]
    if colours is None:
        return np.zeros((len(mesh.faces), 3), np.uint8)
    full = 1 if colours.dtype.kind == "f" else np.iinfo(colours.dtype).max
    first, second, third = np.rint(np.asarray(colours)[:, :3] * (255 / full)).astype(np.uint8)[mesh.faces.T]
    return np.where((second == third).all(axis=1, keepdims=True), second, first)


def _rows_of(colours: UInt8[Array, "faces 3"], palette: Int[Array, "objects 3"]) -> Int[Array, "faces"]:
    """Each face's row of the palette, or its length for none. glTF's vertex colours should be linear, but few are."""
    _, firsts, which = np.unique(colours @ [1 << 16, 1 << 8, 1], return_index=True, return_inverse=True)
    shares = palette / 255
    linear = 255 * np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    readings = [
        cKDTree(listed).query(colours[firsts], distance_upper_bound=SAME_COLOUR)[1] for listed in (palette, linear)
    ]
    rows = min(readings, key=lambda rows: np.sum(rows[which] == len(palette)))
    return np.where(colours[firsts].any(axis=1) | ~palette[rows % len(palette)].any(axis=1), rows, len(palette))[which]
