"""A moved object as a PLY file."""

import numpy as np
from trimesh import PointCloud, Trimesh
from trimesh.exchange.ply import export_ply

from ...render.surfaces import plain_surface
from ...scenes.colours import vertex_colours
from ...scenes.scene import Instance


def object_ply(instance: Instance) -> bytes:
    """In the object's own frame, with a colour at each vertex. What was scanned as points stays a cloud."""
    parts = instance.own_parts()
    if instance.scanned:
        colours = np.concatenate([vertex_colours(part) for part in parts])
        return export_ply(PointCloud(np.concatenate([part.vertices for part in parts]), colours))
    surface = plain_surface([part for part in parts if isinstance(part, Trimesh)])
    return export_ply(Trimesh(surface.vertices, surface.faces, vertex_colors=surface.colours, process=False))
