"""Decodes COLLADA with pycollada. Runs in a process of its own."""

from functools import cache
from pathlib import Path
from typing import Any

import collada
import numpy as np
from collada.common import DaeBrokenRefError, DaeUnsupportedError

from ..isolation import counted
from .decoded import DecodedScene, Material, Polygons

AXES = {"X_UP": "x", "Y_UP": "y", "Z_UP": "z"}


class _TolerantCollada(collada.Collada):
    def _loadNodes(self) -> None:
        """pycollada drops a mesh whose material is missing, so such materials are unbound before it reads nodes."""
        for parent in self.xmlnode.iter(self.tag("technique_common")):
            for bound in parent.findall(self.tag("instance_material")):
                if bound.get("target", "").removeprefix("#") not in self.materials:
                    parent.remove(bound)
        super()._loadNodes()


def decode_dae(path: Path) -> DecodedScene:
    with path.open("rb") as file:
        document = _TolerantCollada(file, ignore=[DaeUnsupportedError, DaeBrokenRefError])
    decoded = DecodedScene(str(path), AXES.get(document.assetInfo.upaxis), document.assetInfo.unitmeter, srgb=True)
    if document.errors:
        decoded.warnings.append(f"Part of {path.name} cannot be read, and is left out: {document.errors[0].msg}.")
    scene = document.scene or next(iter(document.scenes), None)
    for node in scene.nodes if scene else ():
        _place(decoded, node, None)
    counted()
    return decoded


def _place(decoded: DecodedScene, node: Any, parent: int | None) -> None:
    if isinstance(node, collada.scene.NodeNode):
        _place(decoded, node.node, parent)
    elif isinstance(node, collada.scene.Node):
        matrix = node.matrix if parent is None else decoded.placements[parent].matrix @ node.matrix
        number = decoded.place(node.xmlnode.get("name") or node.id or "", parent, matrix)
        for child in node.children:
            _place(decoded, child, number)
    elif parent is not None and isinstance(node, collada.scene.GeometryNode | collada.scene.ControllerNode):
        geometry, bind = getattr(node, "geometry", None), None
        if geometry is None:  # a skin in its bind pose, or a morph's base
            geometry = getattr(node.controller, "geometry", None) or node.controller.source_geometry
            bind = getattr(node.controller, "bind_shape_matrix", None)
        materials = {bound.symbol: bound.target for bound in node.materials}
        for primitive in geometry.primitives:
            if len(primitive) and not isinstance(primitive, collada.lineset.LineSet):
                mesh = _polygons(primitive)
                decoded.count(len(mesh.vertices), len(mesh.corners) - 2 * len(mesh.sizes))
                if bind is not None:
                    mesh = mesh._replace(vertices=mesh.vertices @ bind[:3, :3].T + bind[:3, 3])
                decoded.placements[parent].meshes.append((mesh, [_material(materials.get(primitive.material))]))


@cache
def _polygons(primitive: Any) -> Polygons:
    """With only the vertices that it uses, since a geometry's primitives share one list."""
    used, corners = np.unique(primitive.vertex_index.ravel(), return_inverse=True)
    sizes = np.asarray(getattr(primitive, "vcounts", np.full(len(corners) // 3, 3)), int)
    uv = primitive.texcoordset[0][primitive.texcoord_indexset[0].ravel(), :2] if len(primitive.texcoordset) else None
    return Polygons(primitive.vertex[used].astype(float), corners, sizes, uv)


def _material(material: Any) -> Material:
    if material is None:
        return Material()
    effect = material.effect
    look = Material(material.name, opacity=_alpha(effect))
    if isinstance(effect.diffuse, collada.material.Map):
        return look._replace(texture=effect.diffuse.sampler.surface.image.path.removeprefix("file://"))
    colour = effect.diffuse or effect.emission
    return look._replace(rgb=tuple(colour[:3])) if colour else look


def _alpha(effect: Any) -> float:
    """Some exporters write 0 for opaque, against the specification. Nobody means a wholly invisible material."""
    if not isinstance(effect.transparent, tuple):
        return 1.0
    amount = 1.0 if effect.transparency is None else effect.transparency
    if effect.opaque_mode == collada.material.OPAQUE_MODE.RGB_ZERO:
        return float(1 - amount * np.mean(effect.transparent[:3])) or 1.0
    return float(amount * effect.transparent[-1]) or 1.0
