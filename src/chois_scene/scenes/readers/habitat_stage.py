"""The floor, ceiling and walls of a Habitat scene: cut from its unlabelled stage, or else outlined by its navmesh."""

from collections.abc import Iterable, Sequence

import numpy as np
from jaxtyping import Bool, Float, Shaped
from numpy import ndarray as Array
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull
from trimesh import Trimesh

from ...errors import InputError
from ...geometry.parts import LEVEL, vertices_of, with_faces
from ..colours import painted
from ..grid import CELL_M, Grid, closed, distance_to
from ..levels import LEAST_FLOOR_M2
from ..scene import Instance
from .navmesh import FLOATS_WITHIN_M, Navmesh

FLOOR_WITHIN_M, FLOOR_THICKNESS_M = 0.3, 0.04
"""The floor is looked for this near to the stage's zero, and takes in what is level and this near to it."""
CEILING_ABOVE_M = 2.0
FLOOR_COLOUR = (205, 190, 168)
STANDS_BELOW_M = 0.15
"""Whatever reaches lower than this stands on the floor."""
APRON_M = 0.05
"""The floor reaches this far past furniture that stands at its edge."""
EDGE_STEPS = 32
"""A polygon that climbs a stair is cut off to this share of an edge."""


def floor_height(source: str, meshes: Sequence[Trimesh]) -> float:
    """Of the upward surface that covers most near z = 0."""
    heights = np.concatenate([mesh.triangles_center[:, 2] for mesh in meshes])
    areas = np.concatenate([mesh.area_faces * (mesh.face_normals[:, 2] > LEVEL) for mesh in meshes])
    areas[np.abs(heights) > FLOOR_WITHIN_M] = 0
    if areas.sum() < LEAST_FLOOR_M2:
        raise InputError(
            f"The stage of {source} has no floor: no level surface of {LEAST_FLOOR_M2:.0f} m2 near y = 0. "
            "Check `up` and `scale` in the stage's config."
        )
    return float(np.quantile(heights, 0.5, weights=areas, method="inverted_cdf"))


def split_stage(meshes: Sequence[Trimesh], template: str) -> list[Instance]:
    """From meshes in the world frame. All that is neither floor nor ceiling counts as wall, stairs included."""
    parts: dict[str, list[Trimesh]] = {}
    for mesh in meshes:
        labels = _face_labels(mesh)
        for label in np.unique(labels):
            parts.setdefault(str(label), []).append(with_faces(mesh, labels == label))
    return [Instance(label, label, tuple(group), template, fixed=True) for label, group in sorted(parts.items())]


def _face_labels(mesh: Trimesh) -> Shaped[Array, "faces"]:
    level, heights = np.abs(mesh.face_normals[:, 2]) > LEVEL, mesh.triangles_center[:, 2]
    is_floor, is_ceiling = level & (heights < FLOOR_THICKNESS_M), level & (heights > CEILING_ABOVE_M)
    return np.select([is_floor, is_ceiling], ["floor", "ceiling"], "wall")


def floor_from(navmeshes: Sequence[Navmesh], furniture: Sequence[Instance]) -> Trimesh:
    """The navmeshes, grown by their radius, with the furniture's holes filled. Holes that walls left stay open."""
    standing = [one for one in furniture if one.bounds[0, 2] < STANDS_BELOW_M]
    radius_m = max(navmesh.radius_m for navmesh in navmeshes)
    corners = [navmesh.corners.reshape(-1, 3) for navmesh in navmeshes] + [one.bounds for one in standing]
    plan, margin_m = np.concatenate(corners)[:, :2], 2 * radius_m + 2 * APRON_M
    x, y = np.ceil((np.ptp(plan, axis=0) + 2 * margin_m) / CELL_M).astype(int) + 1
    grid = Grid(plan.min(axis=0) - margin_m, (int(x), int(y)))

    to_furniture = distance_to(_filled(grid, map(_footprint, standing)))
    floor = to_furniture < APRON_M
    for navmesh in navmeshes:
        floor |= distance_to(_filled(grid, _level_outlines(navmesh))) <= navmesh.radius_m
    return painted(_mesh_of(grid, floor | _gaps(floor, to_furniture, radius_m)), FLOOR_COLOUR)


def _gaps(floor: Bool[Array, "x y"], to_furniture: Float[Array, "x y"], radius_m: float) -> Bool[Array, "x y"]:
    """Those among furniture that the navmesh's body does not fit in. A gap that leads away from it is a wall."""
    gaps = ndimage.label(closed(floor, radius_m) & ~floor)[0]
    return (gaps > 0) & ~np.isin(gaps, gaps[to_furniture > radius_m])


def _footprint(instance: Instance) -> Float[Array, "n 2"]:
    points = vertices_of(instance.parts)[:, :2]
    return points[ConvexHull(points, qhull_options="QJ").vertices]


def _level_outlines(navmesh: Navmesh) -> Iterable[Float[Array, "n 3"]]:
    steps = np.linspace(0, 1, EDGE_STEPS, endpoint=False)[:, None]
    for corners, edges in zip(navmesh.corners, navmesh.edges):
        outline = (corners[:, None] + steps * edges[:, None]).reshape(-1, 3)
        yield outline[outline[:, 2] < FLOATS_WITHIN_M]


def _filled(grid: Grid, outlines: Iterable[Float[Array, "n d"]]) -> Bool[Array, "x y"]:
    picture = Image.new("1", grid.shape)
    for outline in outlines:
        if len(outline) > 1:
            ImageDraw.Draw(picture).polygon(np.column_stack(grid.cells(outline)).ravel().tolist(), fill=1)
    return np.array(picture).T


def _mesh_of(grid: Grid, mask: Bool[Array, "x y"]) -> Trimesh:
    """An upward rectangle at z = 0 for each run of cells."""
    steps = np.diff(mask.astype(np.int8), axis=1, prepend=0, append=0)
    (x, first), (_, past) = np.nonzero(steps > 0), np.nonzero(steps < 0)
    cells = np.array([[x, first], [x + 1, first], [x + 1, past], [x, past]]).transpose(2, 0, 1).reshape(-1, 2)
    faces = 4 * np.arange(len(x))[:, None, None] + [[0, 1, 2], [0, 2, 3]]
    return Trimesh(np.pad(grid.centres(cells - 0.5), ((0, 0), (0, 1))), faces.reshape(-1, 3), process=False)
