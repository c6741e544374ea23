"""Which instances may be parts of a thing, and which may hold several things."""

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from trimesh.grouping import unique_rows

from ....geometry.parts import is_level, triangles_of
from ...catalogue import usual_for
from ...labels import BUILT_IN, is_generic, kind_of, singular
from ...scene import Instance
from ..clusters import components, groups_of
from ..grouping import PART_WORDS
from ..names import CLASSES, engine_label
from ..structure import WALL_HEIGHT_M
from .pieces import ON_FLOOR_M, MeshPiece

INCOMPLETE, OVERSIZED = 0.75, 1.5
"""A named thing this much lower than any of its class lacks a part, and one this much larger holds several."""
LEAST_LENGTH_M, LEAST_HEIGHT_M = 0.9, 0.15
"""Of a mesh that may hold several things."""
ANY_HEIGHT = {"plant", "flower", "vase", "box"}
TALLEST_PART_M = 2.0
"""What is taller is a wall, a staircase or a whole cupboard."""
WELD_M = 1e-4
MOST_COMPONENTS = 20_000
"""A mesh of more is a heap of loose triangles."""
WALL_CELL_M, IN_WALL = 0.05, 0.6
"""What has this share of its surface under or over the walls' faces is wall too, as the part below a window is."""


def is_part(instance: Instance) -> bool:
    """Whether its name or its height leaves room for it to be a part of something."""
    if instance.size[2] > TALLEST_PART_M:
        return False
    if is_generic(instance.label) or set(map(singular, instance.label.split())) <= PART_WORDS:
        return True
    if instance.kind in BUILT_IN | ANY_HEIGHT:
        return False
    if usual := usual_for(instance.label):
        return bool(instance.size[2] < INCOMPLETE * min(one.least[2] for one in usual))
    return singular(instance.label.split()[-1]) in PART_WORDS


def pieces_of(instance: Instance, floors: Float[Array, "storeys"], is_shell: bool) -> list[MeshPiece]:
    """The connected parts of a mesh that may hold several things, without those that are walls. Or none."""
    whole = MeshPiece(instance, np.array([instance.bounds[[0, 1, 1]]]), floors)
    if not (whole.on_floor and _may_hold_several(instance, is_shell)):
        return []
    triangles = triangles_of(instance.parts)
    connected = _components(triangles)
    if not 1 < len(connected) <= MOST_COMPONENTS:
        return []
    pieces = [MeshPiece(instance, triangles[faces], floors, faces) for faces in connected]
    if instance.kind == "wall":
        return _besides_walls(pieces)
    return pieces if sum(piece.on_floor for piece in pieces) > 1 else []


def _may_hold_several(instance: Instance, is_shell: bool) -> bool:
    if instance.size[:2].max() < LEAST_LENGTH_M or instance.size[2] < LEAST_HEIGHT_M:
        return False
    if instance.kind == "wall":
        return is_shell and kind_of(engine_label(instance.name)) != "wall"
    if instance.kind in BUILT_IN:
        return False
    if usual := usual_for(instance.label):
        most, last = np.max([one.most[:2] for one in usual], axis=0), instance.label.split()[-1]
        most = most if singular(last) != last else OVERSIZED * most
        return bool((np.sort(instance.size[:2]) > most[::-1]).any() and (instance.extent[:2] > most).any())
    return instance.kind not in CLASSES


def _components(triangles: Float[Array, "faces 3 3"]) -> list[Int[Array, "n"]]:
    """The faces of each connected part. Corners at one place are one, since exporters split them at every edge."""
    corners = triangles.reshape(-1, 3)
    welded = unique_rows(np.rint((corners - corners.min(axis=0)) / WELD_M).astype(np.int64))[1].reshape(-1, 3)
    return groups_of(components(welded.max() + 1, welded[:, :2].ravel(), welded[:, 1:].ravel())[welded[:, 0]])


def _besides_walls(pieces: list[MeshPiece]) -> list[MeshPiece]:
    """Walls are of full height or, in a room that is cut open above, as high as the longest upright piece."""
    upright = [piece for piece in pieces if piece.top > piece.floor + ON_FLOOR_M / 2]
    longest = max(
        upright, key=lambda piece: np.ptp(piece.bounds, axis=0)[:2].max() * (piece.top - piece.floor), default=None
    )
    if longest is None:
        return []
    walls = [one for one in upright if one.top >= one.floor + WALL_HEIGHT_M or abs(one.top - longest.top) < 0.01]
    others = [piece for piece in upright if piece not in walls]
    if not others:
        return []
    flattened = [
        MeshPiece(wall.source, wall.triangles[~is_level(wall.triangles, 0.3)] * [1, 1, 0], wall.floors)
        for wall in walls
    ]
    wall_cells = np.unique(np.concatenate([np.zeros(0, complex), *map(_cells, flattened)]))
    around = np.unique(wall_cells[:, None] + [0, 1, -1, 1j, -1j])
    return [piece for piece in others if piece.extent[1] > 0.5 or not _is_in_wall(piece, around)]


def _is_in_wall(piece: MeshPiece, wall_cells: Array) -> bool:
    return bool(piece.extent[0] > 0.3 and np.isin(_cells(piece), wall_cells).mean() > IN_WALL)


def _cells(piece: MeshPiece) -> Array:
    return np.rint(piece.points[:, :2] / WALL_CELL_M) @ np.array([1, 1j])
