"""A storey as a doll's house: a few layers that are each drawn in one piece, and that can say what a ray hits."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import trimesh
from jaxtyping import Float, UInt8
from numpy import ndarray as Array
from trimesh import PointCloud, Trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from ..geometry.parts import Part, with_faces
from ..geometry.rays import Triangles
from ..rendering.scenery import HEAD_ROOM_M, below, drawn_height
from ..rendering.storeys import instances_shown
from ..scenes.colours import linear_from_srgb, painted, texture_of, vertex_colours
from ..scenes.labels import FIXED, FLOORS, WALLS
from ..scenes.scene import Instance, Scene

CUT_M = 0.3
"""Walls that are switched off are cut at this height, so that the rooms can still be read."""
HUNG_M = 1.35
"""What begins above this goes with the walls."""
CUT_KINDS = WALLS | {"door", "curtain", "blinds", "pillar"}
SECTION = (70, 72, 80)
BLACK = 0.045
"""The least light that a surface gives back. Below this, viser's tone curve leaves furniture no shape."""
POINT_SIZE_M = 0.03
MATTE: dict[str, Any] = {"metallicFactor": 0.0, "roughnessFactor": 0.9, "doubleSided": True}
NamedPart = tuple[str, Part]
"""An instance's name, and one of its parts."""


@dataclass(frozen=True, eq=False)
class SceneLayer:
    pieces: Sequence[NamedPart]

    @cached_property
    def meshes(self) -> list[tuple[str, Trimesh]]:
        return [(name, part) for name, part in self.pieces if isinstance(part, Trimesh) and len(part.faces)]

    @cached_property
    def clouds(self) -> list[tuple[str, PointCloud]]:
        return [(name, part) for name, part in self.pieces if isinstance(part, PointCloud) and len(part.vertices)]

    @cached_property
    def triangles(self) -> Triangles:
        return Triangles([joined([mesh for _, mesh in self.meshes])] if self.meshes else [])

    def glb(self) -> bytes:
        """z up. All that has no texture is one mesh, since a browser pays for each."""
        plain = [mesh for _, mesh in self.meshes if not texture_of(mesh)]
        drawn = [_matte(mesh) for _, mesh in self.meshes if texture_of(mesh)]
        if plain:
            visual = TextureVisuals(material=PBRMaterial(**MATTE))
            colours = albedo(np.concatenate([vertex_colours(mesh) for mesh in plain]))
            visual.vertex_attributes["color"] = np.rint(255 * colours).astype(np.uint8)
            drawn.append(Trimesh(*joined(plain), visual=visual, process=False))
        return trimesh.exchange.gltf.export_glb(trimesh.Scene(drawn), include_normals=False)

    def points(self) -> tuple[Float[Array, "n 3"], UInt8[Array, "n 3"]]:
        """With their colours, which in a scan are loud labels and so are paled."""
        colours = np.concatenate([0.3 * vertex_colours(cloud) + 125 for _, cloud in self.clouds])
        return np.concatenate([cloud.vertices for _, cloud in self.clouds]), colours.astype(np.uint8)

    def hits(self, origin: Float[Array, "3"], direction: Float[Array, "3"]) -> Iterator[tuple[float, str]]:
        """Distances along a ray, each with the instance that is there. The nearest is among them."""
        (distance,), (face,), _ = self.triangles.cast(origin[None], direction[None])
        if np.isfinite(distance):
            ends = np.cumsum([len(mesh.faces) for _, mesh in self.meshes])
            yield float(distance), self.meshes[np.searchsorted(ends, face, side="right")][0]
        for name, cloud in self.clouds:
            along = (cloud.vertices - origin) @ direction
            aside = np.linalg.norm(cloud.vertices - origin - along[:, None] * direction, axis=1)
            if (near := (aside < POINT_SIZE_M) & (along > 0)).any():
                yield float(along[near].min()), name


def instances_by_layer(scene: Scene, moved: Collection[str], named: Collection[str]) -> dict[str, tuple[Instance, ...]]:
    """What is not moved, by layer. What is `named` is never hidden for hanging high."""
    layers: dict[str, list[Instance]] = {"floors": [], "fitted": [], "loose": [], "walls": []}
    for one in instances_shown(scene):
        bottom = -np.inf if one.name in named else one.bounds[0, 2]
        if one.name in moved or one.kind == "ceiling" or bottom >= HEAD_ROOM_M:
            continue
        if one.kind in FLOORS or one.bounds[1, 2] < scene.step_over_m:
            layers["floors"].append(one)
        elif one.kind in CUT_KINDS or bottom > HUNG_M:
            layers["walls"].append(one)
        else:
            layers["fitted" if one.kind in FIXED else "loose"].append(one)
    return {name: tuple(instances) for name, instances in layers.items()}


def whole(scene: Scene, instances: Sequence[Instance]) -> SceneLayer:
    """Without what belongs to the storey above, or to a scan's ceiling."""
    top = drawn_height(scene)
    return SceneLayer([(one.name, _under(part, top, one.kind in FLOORS)) for one in instances for part in one.parts])


def cut_low(instances: Sequence[Instance]) -> SceneLayer:
    low = [one for one in instances if one.bounds[0, 2] < CUT_M]
    return SceneLayer([(one.name, stub) for one in low for part in one.parts for stub in _stubs(part)])


def albedo(colours: UInt8[Array, "n 3"]) -> Float[Array, "n 3"]:
    """In linear light, from sRGB."""
    return BLACK + (1 - BLACK) * linear_from_srgb(colours)


def joined(meshes: Sequence[Trimesh]) -> tuple[Array, Array]:
    return trimesh.util.append_faces([mesh.vertices for mesh in meshes], [mesh.faces for mesh in meshes])


def _under(part: Part, top: float, is_floor: bool) -> Part:
    if isinstance(part, Trimesh):
        return below(part, top)
    low = part.vertices[:, 2] <= top
    if is_floor:  # flat, since its scatter would hide the feet; and dark, to set off the rest
        return PointCloud(part.vertices[low] * [1, 1, 0], np.zeros((low.sum(), 3), np.uint8))
    return PointCloud(part.vertices[low], vertex_colours(part)[low])


def _stubs(part: Part) -> Iterator[Part]:
    """What is left below the cut, and a lid: the underside, which has a gap wherever there is a door."""
    if isinstance(part, PointCloud):
        yield _under(part, CUT_M, False)
        return
    vertices, faces, _ = trimesh.intersections.slice_faces_plane(
        part.vertices, part.faces, np.array([0.0, 0.0, -1.0]), np.array([0.0, 0.0, CUT_M])
    )
    yield painted(Trimesh(vertices, faces, process=False), vertex_colours(part).mean(axis=0))
    heights = part.vertices[:, 2]
    underside = heights[part.faces].max(axis=1) < heights.min() + 1e-3
    if heights.min() < CUT_M < heights.max() and underside.any():
        lid = with_faces(part, underside)
        yield painted(
            Trimesh(lid.vertices * [1, 1, 0] + [0, 0, CUT_M + 0.003], lid.faces[:, ::-1], process=False), SECTION
        )


def _matte(mesh: Trimesh) -> Trimesh:
    """Metal would be black, since the page has nothing for it to reflect."""
    visual: Any = mesh.visual
    kept = {name: getattr(visual.material, name) for name in ("baseColorTexture", "baseColorFactor", "alphaMode")}
    matte = TextureVisuals(visual.uv, PBRMaterial(**kept, **MATTE))
    return Trimesh(mesh.vertices, mesh.faces, visual=matte, process=False)
