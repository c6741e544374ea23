"""What the `open3d` extra adds: more formats of cloud, and a surface over a cloud's points to draw."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh import PointCloud, Trimesh

from ..errors import InputError
from ..geometry.shape import thin
from .colours import vertex_colours
from .readers.limits import check_count, check_rows, refusing

SUFFIXES = (".pcd", ".pts", ".xyz", ".xyzn", ".xyzrgb")
INSTALL = "pip install '.[open3d]' in the chois-scene checkout (on Debian and Ubuntu also: apt install libusb-1.0-0)"
HEADER_BYTES = 4096
SPACING_M = 0.025
"""A denser cloud is thinned to this before it gets a surface."""
BALLS = (1.5, 3.0)
"""The radii of the balls that are rolled over the points, in the points' spacings."""
LEAST_POINTS, NEIGHBOURS = 40, 16
LOOKOUT = np.array([0.3, 0.2, 0.4])
"""Normals turn towards a point this far from the centre, in the cloud's lengths: off the plane of any floor or wall."""


def read_records(path: Path) -> Array:
    """The named properties of each point, as a PLY's vertices have them."""
    claimed, organised = _claims(path)
    open3d, problem = _imported()
    if open3d is None:
        raise InputError(f"{path} needs Open3D to be read ({problem}). Run {INSTALL}, or convert the file to .ply.")
    with refusing(f"{path} is not a readable point cloud: it is cut off or damaged", RuntimeError, MemoryError):
        with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):  # it warns on stdout
            cloud = open3d.t.io.read_point_cloud(str(path), format=path.suffix.lower()[1:])
        columns = {name: values.numpy() for name, values in cloud.point.items()}
    points = columns.pop("positions", np.zeros((0, 3)))
    if len(points) < max(claimed, 1):
        raise InputError(f"{path} is not a readable point cloud: it is cut off, damaged or of another format.")
    named = dict(zip("xyz", points.T)) | dict(zip(("red", "green", "blue"), columns.pop("colors", np.zeros((0, 0))).T))
    named |= {name: values.ravel() for name, values in columns.items() if values.size == len(points)}
    records = np.rec.fromarrays(list(named.values()), [(name, values.dtype) for name, values in named.items()])
    return records[~np.isnan(points).all(axis=1)] if organised else records  # a depth picture's empty pixels


def surface_over(cloud: PointCloud) -> Trimesh | None:
    """A mesh through the cloud's points, by ball pivoting. None without Open3D, or for too few points."""
    open3d = _imported()[0]
    if open3d is None or len(cloud.vertices) < LEAST_POINTS:
        return None
    points = thin(np.asarray(cloud.vertices), SPACING_M)
    if len(points) < LEAST_POINTS:
        return None
    spacing = max(float(np.median(cKDTree(points).query(points, 3)[0][:, 2])), SPACING_M)
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        thinned = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
        thinned.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(NEIGHBOURS))
        thinned.orient_normals_towards_camera_location(points.mean(axis=0) + np.ptp(points, axis=0).max() * LOOKOUT)
        radii = open3d.utility.DoubleVector([spacing * radius for radius in BALLS])
        faces = np.array(open3d.geometry.TriangleMesh.create_from_point_cloud_ball_pivoting(thinned, radii).triangles)
    colours = vertex_colours(cloud)[cKDTree(cloud.vertices).query(points)[1]]
    return Trimesh(points, faces, vertex_colors=colours, process=False) if len(faces) else None


@cache
def _imported() -> tuple[Any, str]:
    """The module, or why there is none."""
    try:
        import open3d
    except (ImportError, OSError) as error:
        return None, str(error)
    return open3d, ""


def _claims(path: Path) -> tuple[int, bool]:
    """How many points the header promises, and whether they are the pixels of a picture."""
    with path.open("rb") as file:
        start = file.read(HEADER_BYTES)
    fields = {name: int(value) for name, value in re.findall(rb"(?m)^(WIDTH|HEIGHT|POINTS)\s+(\d+)", start)}
    first = re.match(rb"\s*(\d+)\s*\n", start) if path.suffix.lower() == ".pts" else None
    claimed = int(first[1]) if first else fields.get(b"POINTS", 0)
    check_count(str(path), max(claimed, fields.get(b"WIDTH", 0) * fields.get(b"HEIGHT", 1)), "vertices")
    if text := first or re.search(rb"(?m)^DATA\s+ascii\s*?\n", start):
        check_rows(path, text.end(), claimed)  # Open3D would fill the missing rows with whatever is in memory
    return claimed, fields.get(b"HEIGHT", 1) > 1
