"""A scene's working storey as one surface, open to the sky."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from trimesh import PointCloud, Trimesh

from ..geometry.parts import with_faces
from ..scenes.colours import painted, texture_of, vertex_colours
from ..scenes.furniture import block
from ..scenes.labels import FLOORS, WALLS
from ..scenes.readers.patches import SQUARE
from ..scenes.scene import FLUSH_M, Instance, Part, Scene
from .raycast import Clipping, Surface
from .storeys import instances_shown
from .surfaces import surface_of

HEAD_ROOM_M = 2.0
"""What a scan has above this, and instances that begin above it, are left out."""
POINT_SIZE_M, TILE_M = 0.04, 0.08
SCAN_FLOOR, SCAN_WALL = (222, 216, 204), (228, 224, 216)
FLOOR_SCATTER_M = 0.5
CUTAWAY = Clipping(above_m=0.06, before_target_m=1.1, shadow_m=1.0)
"""Scenery is cut away where it stands between the camera and its target, except for the floor."""


def is_drawn(instance: Instance) -> bool:
    return instance.kind != "ceiling" and instance.bounds[0, 2] < HEAD_ROOM_M


def drawn_height(scene: Scene) -> float:
    """Above it lies the next storey, or a scan's ceiling."""
    return HEAD_ROOM_M if scene.uneven else (*scene.storey_heights, np.inf)[scene.storey_number + 1] - FLUSH_M


def scenery_of(scene: Scene, without: Instance | None = None) -> Surface:
    (surface,) = scenery_if_any(scene, without)
    return surface


def scenery_if_any(scene: Scene, without: Instance | None = None) -> list[Surface]:
    """One surface, or none if all that the scene has is out of sight."""
    shown = [one for one in instances_shown(scene) if one is not without and is_drawn(one)]
    top = drawn_height(scene)
    parts = [
        _calmed(part, one) if isinstance(part, PointCloud) else below(part, top) for one in shown for part in one.parts
    ]
    if not (parts := [part for part in parts if len(part.vertices)]):
        return []
    if scene.scanned:  # something to stand on outside the scanned floor
        x, y = np.concatenate([one.bounds[:, :2] for one in shown]).T
        parts.append(block((x.min(), x.max()), (y.min(), y.max()), (-0.1, -0.004), (236, 232, 224)))
    textured = any(texture_of(part) for one in shown if one.kind in FLOORS for part in one.parts)
    return [replace(surface_of(parts, POINT_SIZE_M), clipping=CUTAWAY, has_textured_floor=textured)]


def below(mesh: Trimesh, top: float) -> Trimesh:
    """Without the faces that begin above a height."""
    low = mesh.vertices[:, 2][mesh.faces].min(axis=1) <= top
    return mesh if low.all() else with_faces(mesh, low)


def _calmed(cloud: PointCloud, instance: Instance) -> Part:
    """A scan's colours are loud labels, and its floor's scatter would hide the feet."""
    points, colours = np.array(cloud.vertices), 0.5 * vertex_colours(cloud) + 100
    shown = (points[:, 2] <= HEAD_ROOM_M) & (points[:, 2] >= -FLOOR_SCATTER_M)
    if instance.kind in FLOORS:
        return _tiles(points[shown & (points[:, 2] <= FLOOR_SCATTER_M)])
    if instance.kind in WALLS:
        colours[:] = SCAN_WALL
    return PointCloud(points[shown], colours[shown].astype(np.uint8))


def _tiles(points: Float[Array, "n 3"]) -> Trimesh:
    """A square on z = 0 for each cell that has a point."""
    cells = np.unique(np.floor(points[:, :2] / TILE_M), axis=0)
    vertices = np.insert(TILE_M * (cells[:, None] + SQUARE).reshape(-1, 2), 2, 0.0, axis=1)
    return painted(Trimesh(vertices, np.arange(len(vertices)).reshape(-1, 3), process=False), SCAN_FLOOR)
