"""Closes a scan's holes: in the floor, under each object, and in table tops that are dark, shiny or of glass."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float, UInt8
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation, binary_fill_holes, distance_transform_edt, label
from scipy.spatial import cKDTree
from trimesh import PointCloud, Trimesh

from ...geometry.parts import Part, vertices_of
from ...geometry.sampling import surface_points
from ..colours import vertex_colours
from ..labels import WALLS
from ..levels import floor_under
from ..scene import Instance
from .clusters import outside
from .strays import is_loose

FLOOR_PATCH = "floor_patch"
CELL_M = 0.04
GAP_M = 0.3
"""Gaps that a disc of this radius does not fit in are closed, and so is whatever they then enclose."""
ON_FLOOR_M, STANDING_M, STAIRWELL_M = 0.1, 1.0, 2.0
"""What is this near a floor's height lies on it; up to this height marks the storey's extent; down to this, stairs."""
SUNK_M = 0.002
"""A patch lies this far under the surface that it overlaps, so that the two do not flicker."""
RESTING_M, RIM_M, LEAST_RIM_POINTS = 0.06, 0.1, 10
COLOUR_SAMPLE, COLOUR_CELL_M = 50_000, 0.1
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])
"""The corners of a cell's two triangles."""
TABLES = {"table", "nightstand"}
TOP_HEIGHTS_M = (0.25, 1.25)
LAYER_M, COVER_CELL_M = 0.02, 0.08
LEAST_COVER = 0.5
"""The top is the highest layer that covers this share of what the fullest layer covers."""
FLAT_M, SCATTER_M = 0.012, 0.04
"""A point within the first of the top's height is on it. A cloud's points up to the second above it are noise."""
LEAST_HOLE_CELLS = 6


@dataclass(frozen=True)
class _PatchGrid:
    corner: Float[Array, "2"]
    shape: tuple[int, ...]

    @classmethod
    def over(cls, bounds: Float[Array, "n d"], margin_m: float) -> "_PatchGrid":
        low, high = bounds[:, :2].min(axis=0) - margin_m, bounds[:, :2].max(axis=0) + margin_m
        return cls(low, tuple(((high - low) / CELL_M).astype(int) + 1))

    def mask(self, groups: Iterable[Float[Array, "n 3"]], low: float, high: float) -> Bool[Array, "x y"]:
        mask = np.zeros(self.shape, bool)
        for points in groups:
            between = points[(points[:, 2] >= low) & (points[:, 2] <= high), :2]
            mask[tuple(((between - self.corner) / CELL_M).astype(int).T)] = True
        return mask

    def centres(self, mask: Bool[Array, "x y"]) -> Float[Array, "n 2"]:
        return self.corner + CELL_M * (np.argwhere(mask) + 0.5)

    def patch(self, mask: Bool[Array, "x y"], height: float, like: list[Instance]) -> Part:
        """Points or squares, as the instances that it continues have, in the colours of their nearest vertices."""
        if like[0].scanned:
            points = np.insert(self.centres(mask), 2, height, axis=1)
            return PointCloud(points, _nearest_colours(points, like))
        shape = (self.shape[0] + 1, self.shape[1] + 1)
        corners = np.ravel_multi_index(tuple((np.argwhere(mask)[:, None] + SQUARE).T), shape).T
        used, faces = np.unique(corners, return_inverse=True)
        plan = self.corner + CELL_M * np.column_stack(np.unravel_index(used, shape))
        points = np.insert(plan, 2, height - SUNK_M, axis=1)
        return Trimesh(points, faces.reshape(-1, 3), vertex_colors=_nearest_colours(points, like), process=False)


def with_patches(instances: list[Instance], floors: list[float]) -> list[Instance]:
    """The instances are level, and `floors` are the storeys' heights. Each storey gains a patch for its floor."""
    points = {instance: _points(instance) for instance in instances}
    tops = _top_patches(points)
    patched = [replace(one, parts=(*one.parts, *tops[one])) if one in tops else one for one in instances]
    for storey, height in enumerate(floors):
        if patch := _floor_patch(points, height):
            name = f"{FLOOR_PATCH}_{storey}" if storey else FLOOR_PATCH
            patched.append(Instance(name, "floor", patch, derived=True))
    return patched


def _points(instance: Instance) -> Float[Array, "n 3"]:
    """In each cell of a floor. Of anything else only the outline matters, and a scan's own vertices give that."""
    return surface_points(instance.parts, CELL_M if instance.kind == "floor" else 2.5 * CELL_M, thinned=False)


def _floor_patch(points: dict[Instance, Array], height: float) -> tuple[Part, ...]:
    grid = _PatchGrid.over(np.concatenate([instance.bounds for instance in points]), 2 * GAP_M)
    floors = [instance for instance in points if instance.kind == "floor"]
    seen = grid.mask((points[one] for one in floors), height - ON_FLOOR_M, height + ON_FLOOR_M)
    things = [points[one] for one in points if one.kind not in ("floor", "ceiling")]
    standing = grid.mask(things, height - ON_FLOOR_M, height + STANDING_M)
    inside = binary_fill_holes(_without_gaps(seen | standing))
    stairs = grid.mask((points[one] for one in points if one.kind == "stair"), height - STAIRWELL_M, height - GAP_M)
    holes = label(inside & ~seen & ~binary_dilation(standing, iterations=2))[0]
    stairwell = np.isin(holes, holes[stairs & (holes > 0)])
    missing = inside & ~seen
    if not floors[0].scanned:  # a mesh also has holes smaller than a cell, at each leg
        feet = grid.mask(things, height - ON_FLOOR_M, height + ON_FLOOR_M)
        missing = inside & binary_dilation(missing | feet, iterations=3)
    missing &= ~binary_dilation(stairwell, iterations=2)
    return (grid.patch(missing, height, floors),) if missing.any() else ()


def _without_gaps(mask: Bool[Array, "x y"]) -> Bool[Array, "x y"]:
    return distance_transform_edt(distance_transform_edt(~mask) * CELL_M <= GAP_M) * CELL_M > GAP_M


def _top_patches(points: dict[Instance, Array]) -> dict[Instance, list[Part]]:
    """For each table, shelf or rug, the patches under the objects on it."""
    supports = [one for one in points if one.kind not in WALLS | {"floor", "ceiling"} and not one.fixed]
    low, high = np.array([one.bounds for one in supports]).reshape(-1, 2, 3).swapaxes(0, 1)
    patches: dict[Instance, list[Part]] = {}
    for thing in filter(is_loose, points):
        base = np.append(thing.bounds[:, :2].mean(axis=0), thing.bounds[0, 2])
        slack = [0, 0, RESTING_M]
        for k in np.flatnonzero(((low - slack <= base) & (base <= high + slack)).all(axis=1)):
            support = supports[k]
            if support.kind == "rug" or support.bounds[0, 2] < base[2] - RESTING_M:
                for patch in _top_patch(points[thing], support, points[support]):
                    patches.setdefault(support, []).append(patch)
    return patches


def _top_patch(thing: Float[Array, "n 3"], support: Instance, points: Float[Array, "m 3"]) -> tuple[Part, ...]:
    """A patch of the object's base, if the support's surface lies round it."""
    base = thing[:, 2].min()
    foot, level = thing[thing[:, 2] <= base + RESTING_M], points[np.abs(points[:, 2] - base) <= RESTING_M]
    rim = level[outside(foot, level) <= RIM_M]
    if len(rim) < LEAST_RIM_POINTS:
        return ()
    grid = _PatchGrid.over(foot, CELL_M)
    centres = grid.centres(np.ones(grid.shape, bool))
    under = (outside(foot, centres) <= CELL_M) & (outside(rim, centres) <= -CELL_M / 2)
    height = float(np.percentile(rim[:, 2], 50 if support.scanned else 75))
    return (grid.patch(under.reshape(grid.shape), height, [support]),) if under.any() else ()


def _nearest_colours(points: Float[Array, "n 3"], instances: list[Instance]) -> UInt8[Array, "n 3"]:
    parts = [part for instance in instances for part in instance.parts]
    vertices, colours = vertices_of(parts), np.concatenate([vertex_colours(p) for p in parts])
    step = len(vertices) // COLOUR_SAMPLE + 1
    blocks = np.floor((points[:, :2] - points[:, :2].min(axis=0)) / COLOUR_CELL_M) @ [1, 2**20]
    _, firsts, which = np.unique(blocks, return_index=True, return_inverse=True)
    return colours[::step][cKDTree(vertices[::step], balanced_tree=False).query(points[firsts], eps=1)[1]][which]


def top_height(points: Float[Array, "n 3"], floor: float) -> float | None:
    points = points[(points[:, 2] > floor + TOP_HEIGHTS_M[0]) & (points[:, 2] < floor + TOP_HEIGHTS_M[1])]
    if not len(points):
        return None
    cells = ((points[:, :2] - points[:, :2].min(axis=0)) / COVER_CELL_M).astype(int)
    columns = np.unique(cells @ [cells[:, 1].max() + 1, 1], return_inverse=True)[1]
    layers = ((points[:, 2] - floor) / LAYER_M).astype(int)
    filled = np.zeros((layers.max() + 3, columns.max() + 1), bool)
    filled[layers, columns] = True
    cover = (filled[:-2] | filled[1:-1] | filled[2:]).sum(axis=1)
    lowest = np.flatnonzero(cover >= LEAST_COVER * cover.max())[-1] - 1
    near = (layers >= lowest) & (layers <= lowest + 3)
    heights, columns = points[near, 2], columns[near]
    highest = np.full(columns.max() + 1, -np.inf)
    np.maximum.at(highest, columns, heights)
    return float(np.median(heights[heights > highest[columns] - FLAT_M]))


def with_whole_top(table: Instance, floors: list[float]) -> Instance:
    """Any other instance, and a table whose top is whole and flat, comes back as it is."""
    if table.kind not in TABLES:
        return table
    points = surface_points(table.parts, CELL_M / 2, thinned=False)
    height = top_height(points, float(floor_under(floors, table.bounds[0, 2])))
    if height is None:
        return table
    if table.scanned:
        table = replace(table, parts=tuple(_flattened(part, height) for part in table.parts))  # type: ignore[arg-type]
    grid = _PatchGrid.over(table.bounds, 2 * GAP_M)
    seen = grid.mask([points], height - FLAT_M, height + SCATTER_M)
    rim = grid.mask([points], height - SCATTER_M, height + SCATTER_M)
    missing = binary_fill_holes(_without_gaps(rim)) & ~seen
    if (missing & ~binary_dilation(seen)).sum() < LEAST_HOLE_CELLS and not table.scanned:
        return table
    return replace(table, parts=(*table.parts, grid.patch(missing, height, [table]))) if missing.any() else table


def _flattened(cloud: PointCloud, height: float) -> PointCloud:
    points = np.array(cloud.vertices)
    points[(points[:, 2] > height) & (points[:, 2] < height + SCATTER_M), 2] = height
    return PointCloud(points, cloud.colors)
