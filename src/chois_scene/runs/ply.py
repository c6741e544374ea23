"""A moved object as a PLY file."""

from trimesh import PointCloud, Trimesh

from ..render.surfaces import surface_of
from ..scenes.colours import vertex_colours
from ..scenes.scene import Instance


def object_ply(instance: Instance) -> bytes:
    """In the object's own frame, with a colour at each vertex. What was scanned stays a cloud of points."""
    parts = instance.own_parts()
    if instance.scanned:
        return PointCloud(parts[0].vertices, vertex_colours(parts[0])).export(file_type="ply")
    surface = surface_of(parts)
    return Trimesh(surface.vertices, surface.faces, vertex_colors=surface.colours, process=False).export(
        file_type="ply"
    )
