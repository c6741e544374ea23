"""A moved object as a PLY file."""

from trimesh import PointCloud, Trimesh
from trimesh.exchange.ply import export_ply

from ..render.surfaces import surface_of
from ..scenes.colours import vertex_colours
from ..scenes.scene import Instance


def object_ply(instance: Instance) -> bytes:
    """In the object's own frame, with a colour at each vertex. What was scanned stays a cloud of points."""
    parts = instance.own_parts()
    if instance.scanned:
        return export_ply(PointCloud(parts[0].vertices, vertex_colours(parts[0])))
    surface = surface_of(parts)
    return export_ply(Trimesh(surface.vertices, surface.faces, vertex_colors=surface.colours, process=False))
