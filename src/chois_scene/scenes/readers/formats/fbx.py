"""Decodes FBX, binary or ASCII, with ufbx. Runs in a process of its own."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import ufbx
from numpy import ndarray as Array

from ..isolation import counted
from .decoded import DecodedScene, Material, Polygons

AXES = ("x", "-x", "y", "-y", "z", "-z", None)
"""In the order of ufbx's `CoordinateAxis`."""
_HELD: list[Any] = []
"""ufbx 0.0.5 gives out the elements of its lists without counting the reference, so to drop one is to crash."""


def decode_fbx(path: Path) -> DecodedScene:
    scene = ufbx.load_file(
        str(path), ignore_animation=True, evaluate_skinning=True, use_blender_pbr_material=True, file_format=1
    )
    _HELD.append(scene)
    decoded = DecodedScene(str(path), AXES[scene.settings.axes.up], scene.settings.unit_meters)
    hidden = {
        node.typed_id for layer in _held(scene.display_layers) if not layer.visible for node in _held(layer.nodes)
    }
    numbers: dict[int, int | None] = {scene.root_node.typed_id: None}
    meshed = []
    for node in _held(scene.nodes):  # parents come first
        if node.parent and node.parent.typed_id in numbers and node.visible and node.typed_id not in hidden:
            number = decoded.place(node.name, numbers[node.parent.typed_id], _matrix(node.node_to_world))
            numbers[node.typed_id] = number
            if node.mesh and node.mesh.num_triangles:
                decoded.count(node.mesh.num_vertices, node.mesh.num_triangles)
                meshed.append((node, decoded.placements[number]))
    counted()
    meshes: dict[int, Polygons] = {}
    for node, placement in meshed:
        if node.mesh.typed_id not in meshes:
            meshes[node.mesh.typed_id] = _polygons(node.mesh)
        mesh = meshes[node.mesh.typed_id]
        own = _matrix(node.geometry_to_node) if node.mesh.skinned_is_local else np.linalg.pinv(placement.matrix)
        mesh = mesh._replace(vertices=mesh.vertices @ own[:3, :3].T + own[:3, 3])
        placement.meshes.append((mesh, [_material(material) for material in _held(node.materials)]))
    return decoded


def _held(elements: Any) -> list[Any]:
    _HELD.append(list(elements))
    return _HELD[-1]


def _matrix(columns: Any) -> Array:
    return np.vstack([np.array(columns).T, [0, 0, 0, 1]])


def _rows(items: Any, width: int, kind: type = float) -> Array:
    return np.fromiter(chain.from_iterable(items), kind).reshape(-1, width)


def _polygons(mesh: Any) -> Polygons:
    position, uv = mesh.skinned_position, mesh.vertex_uv
    return Polygons(
        _rows(position.values, 3),
        np.fromiter(position.indices, int),
        _rows(mesh.faces, 2, int)[:, 1],
        _rows(uv.values, 2).take(np.fromiter(uv.indices, int), 0, mode="clip") if uv.exists and uv.values else None,
        np.fromiter(mesh.face_material, int) if len(mesh.face_material) else None,
    )


def _material(material: Any) -> Material:
    pbr = material.pbr
    opacity = pbr.opacity.value_vec4[0] if pbr.opacity.has_value else 1.0
    # Phong materials have a transparency factor of 1 by default, which a black transparency colour cancels.
    tint = np.mean(pbr.transmission_color.value_vec4[:3]) if pbr.transmission_color.has_value else 1.0
    transmission = float(pbr.transmission_factor.value_vec4[0] * tint) if opacity == 1 else 0.0
    look = Material(material.name, tuple(pbr.base_color.value_vec4[:3]), opacity, transmission)
    if not (texture := pbr.base_color.texture) or not len(texture.file_textures):
        return look
    file = _held(texture.file_textures)[0]
    name = file.relative_filename or file.absolute_filename
    return look._replace(texture=bytes(file.content) or name, uv_matrix=_matrix(file.uv_to_texture)[:2, [0, 1, 3]])
