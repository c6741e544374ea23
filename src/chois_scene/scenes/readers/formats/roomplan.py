"""Reads the JSON of Apple's RoomPlan: walls as rectangles, floors as outlines, and furniture as boxes."""

import json
import re
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import ConvexHull

from ....errors import InputError
from ....geometry.transforms import transform
from ...labels import kind_of
from ...scene import RoomMark
from ..data_folder import DataFolder
from ..limits import check_count, checked_bytes
from ..model_file import ModelFile
from .building import model_file_of
from .decoded import DecodedScene, Material, Polygons

Json = dict[str, Any]
MOST_BYTES = 50_000_000
LISTS = ("walls", "doors", "windows", "openings", "floors", "objects")
THICK_M, IN_WALL_M, JAMB_M = 0.02, 0.15, 0.03
"""Surfaces have no thickness, and get the first. A door or window is in a wall if it is within the second of it."""
NAMES = {
    "storage": "cabinet",
    "StorageType shelf": "shelf",
    "TableType coffee": "coffee table",
    "TableType dining": "dining table",
    "ChairType stool": "stool",
    "ChairType swivel": "office chair",
    "washerDryer": "washing machine",
}
"""By attribute or by category. Any other category is its own name."""
PLASTER, WOOD = Material("plaster", (0.8, 0.78, 0.72)), Material("wood", (0.42, 0.28, 0.16))
FLOORING, GLASS = Material("flooring", (0.55, 0.47, 0.36)), Material("glass", (0.6, 0.75, 0.85), 0.3)
Cuboid = Float[Array, "2 3"]
BOARD_M, SEAT_M, SOFA_BACK_M = 0.04, 0.45, 0.2
_SIDES = np.array([0, 1, 3, 2, 4, 6, 7, 5, 0, 4, 5, 1, 2, 3, 7, 6, 0, 2, 6, 4, 1, 5, 7, 3])


def read_roomplan(path: Path, folder: DataFolder) -> ModelFile:
    room = json.loads(checked_bytes(path, MOST_BYTES))
    if not isinstance(room, dict) or not isinstance(room.get("walls"), list):
        raise InputError(f"{path} is not a RoomPlan scan, since it lists no `walls`. Encode a CapturedRoom as JSON.")
    listed = {name: room.get(name) or [] for name in LISTS}
    check_count(str(path), sum(map(len, listed.values())), "RoomPlan elements")
    decoded = DecodedScene(str(path), "y", 1.0)

    def add(name: str, matrix: Array, mesh: Polygons, look: Material) -> None:
        decoded.count(len(mesh.vertices), 2 * len(mesh.sizes))
        decoded.placements[decoded.place(name.capitalize(), None, matrix)].meshes.append((mesh, [look]))

    holes = np.array([_corners(one) for name in ("doors", "windows", "openings") for one in listed[name]])
    for wall in listed["walls"]:
        add("wall", _matrix(wall), _polygons_of(_wall(path, wall, holes.reshape(-1, 4, 3))), PLASTER)
    for door in listed["doors"]:
        add("door", _matrix(door), _polygons_of(_door(door)), WOOD)
    for window in listed["windows"]:
        add("window", _matrix(window), _polygons_of([_slab(window)]), GLASS)
    for outline in map(_outline, listed["floors"]) if listed["floors"] else [_hull(listed["walls"])]:
        add("floor", np.eye(4), _facing_up(outline), FLOORING)
    for thing in listed["objects"]:
        name = _name(thing)
        add(name, _matrix(thing), _polygons_of(_furniture_shape(name, np.array(thing["dimensions"], float))), WOOD)
    if any(wall.get("curve") for wall in listed["walls"]):
        decoded.warnings.append(f"{path.name} has curved walls, which are read as straight.")
    sections = [one for one in room.get("sections") or () if one["label"] != "unidentified"]
    marks = tuple(RoomMark(_words(one["label"]), np.array(one["center"], float)) for one in sections)
    return replace(model_file_of(decoded, folder), room_marks=marks)


def _words(camel_case: str) -> str:
    return re.sub("(?=[A-Z])", " ", camel_case).lower()


def _name(thing: Json) -> str:
    category = next(iter(thing["category"])) if isinstance(thing["category"], dict) else thing["category"]
    keys = [*(f"{key} {value}" for key, value in dict(thing.get("attributes") or {}).items()), category]
    return next((NAMES[key] for key in keys if key in NAMES), _words(category))


def _matrix(element: Json) -> Float[Array, "4 4"]:
    return np.array(element["transform"], float).reshape(4, 4).T


def _slab(surface: Json) -> Cuboid:
    half = np.array([*surface["dimensions"][:2], THICK_M], float) / 2
    return np.array([-half, half])


def _corners(surface: Json) -> Float[Array, "4 3"]:
    signs = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    return transform(_matrix(surface), signs * _slab(surface)[1])


def _outline(floor: Json) -> Float[Array, "n 3"]:
    corners = floor.get("polygonCorners")
    return transform(_matrix(floor), np.array(corners, float)) if corners else _corners(floor)


def _hull(walls: list[Json]) -> Float[Array, "n 3"]:
    """The floor of a scan from iOS 16, which has none."""
    corners = np.concatenate([_corners(wall) for wall in walls])
    corners[:, 1] = np.median(corners[::4, 1])
    return corners[ConvexHull(corners[:, [0, 2]]).vertices]


def _facing_up(outline: Float[Array, "n 3"]) -> Polygons:
    order, upwards = np.arange(len(outline)), np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)[1] > 0
    return Polygons(outline, order if upwards else order[::-1], np.array([len(outline)]))


def _wall(path: Path, wall: Json, holes: Float[Array, "holes 4 3"]) -> list[Cuboid]:
    """The rectangles that are left between its doors, windows and openings."""
    low, high = _slab(wall)
    own = transform(np.linalg.inv(_matrix(wall)), holes.reshape(-1, 3)).reshape(holes.shape)
    own = own[(np.abs(own[..., 2]) <= IN_WALL_M).all(axis=1), :, :2].clip(low[:2], high[:2])
    own = own[(np.ptp(own, axis=1) > JAMB_M).all(axis=1)]
    check_count(str(path), len(own), "openings in one wall")
    starts, ends = own.min(axis=1), own.max(axis=1)
    xs, ys = (np.unique([low[k], high[k], *starts[:, k], *ends[:, k]]) for k in (0, 1))
    cells = np.array([np.transpose([x, y, (low[2], high[2])]) for x, y in product(pairwise(xs), pairwise(ys))])
    middles = cells.reshape(-1, 2, 3).mean(axis=1)[:, None, :2]
    return list(cells[~((middles > starts) & (middles < ends)).all(axis=2).any(axis=1)])


def _door(door: Json) -> list[Cuboid]:
    """A leaf if it is shut, and only a frame if it is open."""
    slab = _slab(door)
    if not (isinstance(door["category"], dict) and door["category"].get("door", {}).get("isOpen")):
        return [slab]
    (left, bottom, back), (right, top, front) = slab
    sides = [(left - JAMB_M, bottom, left), (right, bottom, right + JAMB_M), (left, top - JAMB_M, right)]
    return [np.array([[x0, y0, 2 * back], [x1, top, 2 * front]]) for x0, y0, x1 in sides]


def _furniture_shape(label: str, size: Float[Array, "3"]) -> list[Cuboid]:
    """A plain shape within its box, so that a chair can stand under a table. Centred, y up, its front towards +z."""
    (x, y, z), kind = size / 2, kind_of(label)
    seat = min(SEAT_M - y, 0.2 * y)

    def cuboid(*sides: tuple[float, float]) -> Cuboid:
        return np.array(sides).T

    def on_legs(top: float) -> list[Cuboid]:
        across, along = ([(-half, BOARD_M - half), (half - BOARD_M, half)] for half in (x, z))
        legs = [cuboid(one, (-y, top - BOARD_M), other) for one, other in product(across, along)]
        return [cuboid((-x, x), (top - BOARD_M, top), (-z, z)), *legs]

    if size.min() > 3 * BOARD_M:
        if kind in ("table", "stool"):
            return on_legs(y)
        if kind == "chair":
            return [*on_legs(seat), cuboid((-x, x), (seat, y), (-z, BOARD_M - z))]
        if kind == "sofa":
            return [cuboid((-x, x), (-y, seat), (-z, z)), cuboid((-x, x), (seat, y), (-z, min(SOFA_BACK_M - z, 0)))]
    return [cuboid((-x, x), (-y, y), (-z, z))]


def _polygons_of(cuboids: list[Cuboid]) -> Polygons:
    vertices = np.array([list(product(*cuboid.T)) for cuboid in cuboids]).reshape(-1, 3)
    return Polygons(vertices, (8 * np.arange(len(cuboids))[:, None] + _SIDES).ravel(), np.full(6 * len(cuboids), 4))
