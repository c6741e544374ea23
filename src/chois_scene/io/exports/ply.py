"""A moved object as a PLY file."""

import numpy as np
from trimesh import PointCloud, Trimesh
from trimesh.exchange.ply import export_ply
from trimesh.util import append_faces

from ...scenes.colours import vertex_colours
from ...scenes.scene import Instance


def object_ply(instance: Instance) -> bytes:
    """In the object's own frame, with a colour at each vertex. What was scanned as points stays a cloud."""
    parts = [part for part in instance.own_parts() if instance.scanned or isinstance(part, Trimesh)]
    vertices, colours = [part.vertices for part in parts], np.concatenate([vertex_colours(part) for part in parts])
    if instance.scanned:
        return export_ply(PointCloud(np.concatenate(vertices), colours))
    faces = [part.faces for part in parts if isinstance(part, Trimesh)]
    return export_ply(Trimesh(*append_faces(vertices, faces), vertex_colors=colours, process=False))
