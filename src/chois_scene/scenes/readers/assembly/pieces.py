"""The pieces that things are made of: whole instances, or connected parts of a mesh that holds several things."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ....geometry.parts import box_of, is_level, triangles_of
from ....geometry.sampling import triangle_points
from ....geometry.shape import tightest_rectangle
from ....geometry.transforms import turn_xy
from ...catalogue import usual_for
from ...labels import BUILT_IN, is_generic, kind_of, singular
from ...levels import floor_under
from ...scene import Instance
from ..clusters import connected_faces
from ..grouping import PART_WORDS
from ..names import CLASSES, engine_label
from ..structure import WALL_HEIGHT_M

TOUCH_M = 0.02
"""Pieces touch if they share a cell of this size in either of two staggered grids: surely within half of it."""
ON_FLOOR_M = 0.05
STICK_M, PANEL_M = 0.16, 0.065
"""The most depth of a leg or a pole, and of a board."""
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
Neighbours = dict["MeshPiece", Counter["MeshPiece"]]


@dataclass(frozen=True, eq=False)
class MeshPiece:
    source: Instance
    triangles: Float[Array, "faces 3 3"]
    floors: Float[Array, "storeys"]
    faces: Int[Array, "faces"] | None = None
    """Among those of all the source's parts. None for the whole."""

    @cached_property
    def named(self) -> bool:
        """Whether its source is of a known class."""
        return bool(usual_for(self.source.label)) and not is_generic(self.source.label)

    @cached_property
    def bounds(self) -> Float[Array, "2 3"]:
        return box_of(self.triangles.reshape(-1, 3))

    @property
    def bottom(self) -> float:
        return float(self.bounds[0, 2])

    @property
    def top(self) -> float:
        return float(self.bounds[1, 2])

    @cached_property
    def floor(self) -> float:
        """The height of its storey's floor."""
        return float(floor_under(self.floors, self.bottom))

    @property
    def on_floor(self) -> bool:
        return self.bottom < self.floor + ON_FLOOR_M

    @cached_property
    def yaw(self) -> float:
        return tightest_rectangle(self.triangles.reshape(-1, 3))[0]

    def aligned(self, points: Float[Array, "n 3"]) -> Float[Array, "n 2"]:
        """Along the sides of its tightest rectangle."""
        return turn_xy(points[:, :2], -self.yaw)

    @cached_property
    def rectangle(self) -> Float[Array, "2 2"]:
        return box_of(self.aligned(self.triangles.reshape(-1, 3)))

    def covers(self, points: Float[Array, "n 3"], margin: float) -> Bool[Array, "n"]:
        """Seen from above."""
        plan = self.aligned(points)
        return np.all((plan >= self.rectangle[0] - margin) & (plan <= self.rectangle[1] + margin), axis=1)

    @cached_property
    def extent(self) -> Float[Array, "3"]:
        """Length, depth and height."""
        return np.array([*sorted(self.rectangle[1] - self.rectangle[0], reverse=True), self.top - self.bottom])

    @property
    def is_stick(self) -> bool:
        return bool(self.extent[0] <= STICK_M and self.extent[2] >= 3 * self.extent[0])

    @property
    def topples(self) -> bool:
        """Whether it is an upright stick or board, which is part of something else or leans on it."""
        return self.is_stick or bool(self.extent[1] <= PANEL_M and self.extent[2] >= 0.25)

    @cached_property
    def points(self) -> Float[Array, "n 3"]:
        return triangle_points(self.triangles, 0.75 * TOUCH_M)


def boxes_touching(pieces: list[MeshPiece], within: float = TOUCH_M) -> Int[Array, "pairs 2"]:
    low, high = np.array([piece.bounds for piece in pieces]).reshape(-1, 2, 3).swapaxes(0, 1)
    order, pairs = low[:, 0].argsort(), [np.zeros((0, 2), int)]
    for place, (one, end) in enumerate(zip(order, np.searchsorted(low[order, 0], high[order, 0] + within, "right"))):
        others = order[place + 1 : end]
        others = others[((low[others] <= high[one] + within) & (high[others] >= low[one] - within)).all(axis=1)]
        pairs.append(np.column_stack([np.full(len(others), one), others]))
    return np.concatenate(pairs)


def contacts(pieces: list[MeshPiece]) -> Neighbours:
    """For each piece whose surface touches others, how many cells it shares with each."""
    if not pieces:
        return {}
    shared: Neighbours = defaultdict(Counter)
    points = np.concatenate([piece.points for piece in pieces])
    owners = np.repeat(np.arange(len(pieces)), [len(piece.points) for piece in pieces])
    points = (points - points.min(axis=0)) / TOUCH_M
    for stagger in (0.23, 0.73):  # not 0, since modelled faces lie at round numbers
        cells = (points + stagger).astype(np.int64)
        keys = np.unique(np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1) * len(pieces) + owners)
        cell, owner = np.divmod(keys, len(pieces))
        crowded = np.flatnonzero(np.append(cell[1:] == cell[:-1], False) | np.append(False, cell[1:] == cell[:-1]))
        sharers = np.split(owner[crowded], np.flatnonzero(np.diff(cell[crowded])) + 1)
        for together, times in Counter(tuple(some.tolist()) for some in sharers).items():
            for first, second in permutations(together, 2):
                shared[pieces[first]][pieces[second]] += times
    return dict(shared)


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
    connected = connected_faces(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3), WELD_M)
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
