"""A scene's working storey as one surface, open to the sky."""

import numpy as np
from trimesh import PointCloud

from ..scenes.colours import vertex_colours
from ..scenes.furniture import block
from ..scenes.labels import FLOORS, WALLS
from ..scenes.scene import Instance, Part, Scene
from .raycast import Surface
from .surfaces import surface_of

HEAD_ROOM_M = 2.0
"""Scanned points above this, and instances that begin above it, are left out."""
POINT_SIZE_M = 0.04
SCAN_FLOOR, SCAN_WALL = (222, 216, 204), (228, 224, 216)


def scenery_of(scene: Scene, without: Instance | None = None) -> Surface:
    shown = [
        one for one in scene.storey if one is not without and one.kind != "ceiling" and one.bounds[0, 2] < HEAD_ROOM_M
    ]
    parts = [_calmed(part, one) if isinstance(part, PointCloud) else part for one in shown for part in one.parts]
    if scene.scanned:  # something to stand on where the scanner saw no floor
        x, y = np.concatenate([one.bounds[:, :2] for one in shown]).T
        parts.append(block((x.min(), x.max()), (y.min(), y.max()), (-0.1, -0.004), (236, 232, 224)))
    return surface_of(parts, scenery=True, point_size_m=POINT_SIZE_M)


def _calmed(cloud: PointCloud, instance: Instance) -> Part:
    """A scan's colours are loud labels, and its floor's scatter would hide the feet."""
    points, colours = np.array(cloud.vertices), 0.5 * vertex_colours(cloud) + 100
    if instance.kind in FLOORS:
        points[:, 2], colours[:] = -POINT_SIZE_M / 2, SCAN_FLOOR
    elif instance.kind in WALLS:
        colours[:] = SCAN_WALL
    low = points[:, 2] <= HEAD_ROOM_M
    return PointCloud(points[low], colours[low].astype(np.uint8))
