"""Makes nodes with triangles and materials of what a decoder found."""

from contextlib import suppress
from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image
from trimesh import Trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from ....errors import InputError
from ....geometry.parts import placed
from ...colours import alpha_of, linear_from_srgb, matte
from ..clusters import groups_of
from ..data_folder import DataFolder
from ..model_file import ModelFile, Node, UniqueNames
from ..polygons import triangulate
from .decoded import DecodedScene, Material, Polygons


def model_file_of(decoded: DecodedScene, folder: DataFolder) -> ModelFile:
    @cache
    def image(texture: str | bytes) -> Image.Image | None:
        with suppress(FileNotFoundError):  # the folder keeps the reason
            data = folder.read(texture) if isinstance(texture, str) else texture
            try:
                (picture := Image.open(BytesIO(data))).load()
                return picture
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
                name = texture if isinstance(texture, str) else f"A texture in {folder.anchor.name}"
                folder.problems[f"{name} is not a readable image"] = None
        return None

    @cache
    def material(name: str | None, rgb: tuple[float, ...], alpha: float, texture: str | bytes | None) -> PBRMaterial:
        linear = linear_from_srgb(255 * np.array(rgb)) if decoded.srgb else rgb
        return matte(name, linear, alpha, image(texture) if texture else None)

    def painted(mesh: Polygons, corners: np.ndarray, look: Material) -> Trimesh:
        alpha = alpha_of(look.opacity, look.transmission)
        return _painted(mesh, corners, look, material(look.name, look.rgb, alpha, look.texture))

    placements, unique = decoded.placements, UniqueNames()
    order = sorted(range(len(placements)), key=lambda k: not placements[k].meshes)  # a mesh has first call on its name
    names = {k: unique.take(placements[k].name or str(k)) for k in order}
    chains: list[list[int]] = []
    nodes, front = [], (0.0, -1.0, 0.0) if decoded.up == "z" else (0.0, 0.0, 1.0)
    for number, placement in enumerate(placements):
        chains.append([number, *([] if placement.parent is None else chains[placement.parent])])
        parts = [
            placed(painted(mesh, corners, look), placement.matrix)
            for mesh, materials in placement.meshes
            for corners, look in _by_material(f"{decoded.source} (node {names[number]!r})", mesh, materials)
        ]
        if parts:
            frames = np.array([placements[k].matrix for k in chains[-1]])
            nodes.append(Node(tuple(names[k] for k in chains[-1]), tuple(parts), frames, front))
    return ModelFile(sorted(nodes, key=lambda node: node.lineage), decoded.warnings, decoded.up, decoded.scale)


def _by_material(source: str, mesh: Polygons, materials: list[Material]) -> list[tuple[np.ndarray, Material]]:
    """Triangles as numbers of corners."""
    known = (mesh.corners >= 0) & (mesh.corners < len(mesh.vertices))
    if not known.all() or mesh.sizes.sum() != len(mesh.corners) or (mesh.sizes < 0).any():
        raise InputError(f"{source} has faces that do not match its vertices. Export it again.")
    faces, owners = triangulate(source, mesh.vertices[mesh.corners], mesh.sizes)
    slots = np.zeros(len(faces), int) if mesh.slots is None else mesh.slots[owners]
    return [
        (faces[k], materials[slots[k[0]]] if slots[k[0]] < len(materials) else Material()) for k in groups_of(slots)
    ]


def _painted(mesh: Polygons, corners: np.ndarray, look: Material, material: PBRMaterial) -> Trimesh:
    """A vertex is repeated wherever its corners differ in their texture coordinates."""
    corners, uv = corners.ravel(), mesh.uv if material.baseColorTexture else None
    keys = mesh.corners[corners, None] if uv is None else np.column_stack([mesh.corners[corners], uv[corners]])
    _, firsts, faces = np.unique(keys.ravel() if uv is None else keys, True, True, axis=None if uv is None else 0)
    if uv is not None:
        uv = uv[corners[firsts]]
        uv = uv if look.uv_matrix is None else uv @ look.uv_matrix[:, :2].T + look.uv_matrix[:, 2]
    visual = TextureVisuals(uv=uv, material=material)
    return Trimesh(mesh.vertices[mesh.corners[corners[firsts]]], faces.reshape(-1, 3), visual=visual, process=False)
