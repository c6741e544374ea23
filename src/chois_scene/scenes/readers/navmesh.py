"""Reads a Habitat `.navmesh`: Detour's convex polygons, in metres, y up. Habitat itself is not needed."""

import struct
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ...geometry.transforms import transform
from .clusters import components
from .habitat_dataset import SCENE_SUFFIX, HabitatDataset, reading, scene_name
from .limits import check_extent, checked_bytes, refusing

LARGEST_BYTES, MOST_POLYGONS = 20_000_000, 20_000
WIDEST_RADIUS_M = 2.0
CORNERS = 6
BORDER = -1
FLOATS_WITHIN_M = 0.3
"""A navmesh lies within this height of the floor that it stands for: a little more than Habitat's cell height."""
LEAST_ISLAND_M2 = 1.0
"""A smaller island is a pocket between pieces of furniture, or the top of a low one."""

_SET = struct.Struct("<4sii28x")
"""Mark, version, number of tiles."""
_SETTINGS_BYTES = {1: 0, 2: 56}
_TILE = struct.Struct("<4xi4si16x8i4x3f28x")
"""Size, mark, version, the count of each of `_RECORD_BYTES`, and the body's height, radius and climb."""
_TILE_PREFIX_BYTES, _TILE_VERSION = 8, 7
_POLYGON = np.dtype(
    [("link", "<u4"), ("vertices", "<u2", 6), ("across", "<u2", 6), ("flags", "<u2"), ("count", "u1"), ("area", "u1")]
)
_RECORD_BYTES = (_POLYGON.itemsize, 12, 12, 12, 12, 4, 16, 36)
"""Polygons, vertices, links, detail meshes, detail vertices, detail triangles, BV nodes, off-mesh links."""
_WALKABLE, _OFF_MESH, _OTHER_TILE = 1, 0x40, 0x8000
_REPLICA_NAVMESH = "mesh_semantic.navmesh"


@dataclass(frozen=True, eq=False)
class Navmesh:
    """Walkable polygons. Areas and outlines are of the first two axes, so they are meant for a frame with z up."""

    corners: Float[Array, "polygons 6 3"]
    """Anticlockwise from above. A polygon with fewer corners repeats its first."""
    neighbours: Int[Array, "polygons 6"]
    """The polygon across the edge from each corner to the next, or `BORDER`."""
    radius_m: float
    """Of the body that it was built for: the mesh keeps this far from every obstacle."""

    def transformed(self, matrix: Float[Array, "4 4"]) -> "Navmesh":
        return replace(self, corners=transform(matrix, self.corners))

    def only(self, kept: Bool[Array, "polygons"]) -> "Navmesh":
        renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, BORDER), BORDER)
        return Navmesh(self.corners[kept], renumbered[self.neighbours[kept]], self.radius_m)

    @cached_property
    def edges(self) -> Float[Array, "polygons 6 3"]:
        """From each corner to the next."""
        return np.roll(self.corners, -1, axis=1) - self.corners

    @cached_property
    def areas(self) -> Float[Array, "polygons"]:
        return np.abs(np.cross(self.corners, self.edges)[..., 2].sum(axis=1)) / 2

    @cached_property
    def islands(self) -> Int[Array, "polygons"]:
        """A number that two polygons share if there is a way between them."""
        polygon, edge = np.nonzero(self.neighbours != BORDER)
        return components(len(self.corners), polygon, self.neighbours[polygon, edge])

    def on_floor(self) -> "Navmesh":
        """The part that stands for the floor at z = 0: no other storey, table top or pocket."""
        level = self.only(np.abs(self.corners[..., 2]).min(axis=1) < FLOATS_WITHIN_M)
        island_areas = np.bincount(level.islands, level.areas)
        return level.only(island_areas[level.islands] >= LEAST_ISLAND_M2)


def navmeshes_beside(scene_path: Path) -> list[Path]:
    """A scene's own navmesh, and after it that of its bare stage."""
    with reading(scene_path, "scene"):
        return [place for place in navmesh_places(scene_path) if place.is_file()]


def navmesh_places(scene_path: Path) -> list[Path]:
    """Where the navmesh of a scene's file may lie, best first."""
    if scene_path.name.lower().endswith(SCENE_SUFFIX):
        dataset = HabitatDataset.around(scene_path)
        listed = dataset.navmesh_places(scene_path) if dataset else []
        return list(dict.fromkeys([scene_path.with_name(f"{scene_name(scene_path)}.navmesh"), *listed]))
    replica = [scene_path.with_name(_REPLICA_NAVMESH), scene_path.parent / "habitat" / _REPLICA_NAVMESH]
    is_scan = scene_path.suffix.lower() not in {".glb", ".gltf", ".obj"}
    return list(dict.fromkeys([scene_path.with_suffix(".navmesh"), *(replica if is_scan else [])]))


def read_navmesh(path: Path) -> Navmesh:
    """The walkable polygons, in Habitat's frame."""
    advice = "Download it again, or save a new one from Habitat."
    with refusing(f"{path} is not a readable Habitat navmesh", OSError, advice=advice):
        navmesh = _walkable(*_tile(checked_bytes(path, LARGEST_BYTES)))
    check_extent(str(path), navmesh.corners.reshape(-1, 3))
    return navmesh


def _tile(data: bytes) -> tuple[Array, Array, float]:
    start = _tile_start(data)
    size, mark, version, *counts, _, radius_m, _ = _header(_TILE, data, start)
    if (mark, version) != (b"VAND", _TILE_VERSION):
        raise ValueError(f"its tile is not one of Detour's version {_TILE_VERSION}")
    if start + _TILE_PREFIX_BYTES + size > len(data):
        raise ValueError(f"it is cut off at {len(data)} of {start + _TILE_PREFIX_BYTES + size} bytes")
    needed = _TILE.size - _TILE_PREFIX_BYTES + sum(count * each for count, each in zip(counts, _RECORD_BYTES))
    if min(counts) < 0 or needed > size:
        raise ValueError(f"its header claims {sum(map(abs, counts))} items, which its {size} bytes cannot hold")
    if counts[0] > MOST_POLYGONS:
        raise ValueError(f"it has {counts[0]} polygons, and the limit is {MOST_POLYGONS}")
    if not 0 <= radius_m <= WIDEST_RADIUS_M:
        raise ValueError(f"its body radius is {radius_m:g} m, and the limit is {WIDEST_RADIUS_M:g} m")
    vertices = np.frombuffer(data, "<3f4", counts[1], start + _TILE.size)
    return vertices, np.frombuffer(data, _POLYGON, counts[0], start + _TILE.size + vertices.nbytes), radius_m


def _tile_start(data: bytes) -> int:
    if not data.startswith(b"TESM"):
        raise ValueError("it does not begin with the mark TESM, so it is some other kind of file")
    _, version, tiles = _header(_SET, data, 0)
    if version not in _SETTINGS_BYTES:
        raise ValueError(f"it is of version {version}, and only versions 1 and 2 are known")
    if tiles != 1:
        raise ValueError(f"its header claims {tiles} tiles, where Habitat builds one")
    return _SET.size + _SETTINGS_BYTES[version]


def _header(layout: struct.Struct, data: bytes, start: int) -> tuple:
    if len(data) < start + layout.size:
        raise ValueError(f"it is cut off in a header, at {len(data)} bytes")
    return layout.unpack_from(data, start)


def _walkable(vertices: Array, polygons: Array, radius_m: float) -> Navmesh:
    used = np.arange(CORNERS) < polygons["count"][:, None]
    indices = np.where(used, polygons["vertices"], polygons["vertices"][:, :1])
    neighbours = np.where(used & (polygons["across"] < _OTHER_TILE), polygons["across"].astype(int) - 1, BORDER)
    if (indices >= len(vertices)).any() or (neighbours >= len(polygons)).any():
        raise ValueError("a polygon names a vertex or a neighbour that does not exist")
    walkable = (polygons["flags"] & _WALKABLE > 0) & (polygons["area"] < _OFF_MESH)
    if not walkable.any():
        raise ValueError("it has no walkable polygon")
    if not np.isin(polygons["count"][walkable], range(3, CORNERS + 1)).all():
        raise ValueError(f"a polygon has fewer than 3 corners, or more than {CORNERS}")
    return Navmesh(vertices[indices].astype(float), neighbours, radius_m).only(walkable)
