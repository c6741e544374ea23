"""The rooms of a scene. They are found when first asked for, as the scene stood before anything was added or moved."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation
from trimesh import PointCloud

from ..geometry.transforms import transform
from .labels import WALLS
from .room_division import divide, numbered
from .room_grid import Mask, RoomGrid, storey_plan
from .room_naming import BY_WALL_M, Named, name_areas
from .room_words import ANY_ROOM, room_kind
from .scene import FLUSH_M, Instance, RoomMark, Scene

IN_ITS_WALL_M = 0.3
"""A door, a window or a wall belongs to each room whose floor comes this near to it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Room(Instance):
    """A part of a storey's floor. It can be a step's landmark, but is not among the scene's instances."""

    storey: int
    grid: RoomGrid
    area: Mask
    doorways: Float[Array, "n 2"]
    """Points along the lines where it opens into other rooms."""
    named_by: str
    """`file`, `contents` or `shape`."""
    uses: tuple[str, ...]
    """Every kind of room that its furniture suggests: a bedroom with a sofa is also a living room."""

    @cached_property
    def kind(self) -> str:
        return room_kind(self.label) or ANY_ROOM

    @cached_property
    def points(self) -> Float[Array, "n 3"]:
        return np.asarray(self.parts[0].vertices)

    @property
    def area_m2(self) -> float:
        return self.grid.area_m2(self.area)

    @cached_property
    def _depth_m(self) -> Float[Array, "x y"]:
        return self.grid.distance_to(~self.area) - self.grid.distance_to(self.area)

    def depth_m(self, points: Float[Array, "*batch d"]) -> Float[Array, "*batch"]:
        """How far points are inside its outline, seen from above. It is negative outside."""
        return self._depth_m[self.grid.cells(points)]

    def contains(self, points: Float[Array, "*batch d"]) -> Bool[Array, "*batch"]:
        return self.area[self.grid.cells(points)]

    @cached_property
    def centre(self) -> Float[Array, "3"]:
        """A point near its middle that is well inside it, even if it is shaped like an L."""
        depth = self.depth_m(self.points)
        inner = self.points[depth >= depth.max() / 2]
        return inner[np.linalg.norm(inner - self.points.mean(axis=0), axis=1).argmin()]


def rooms_of(scene: Scene) -> tuple[Room, ...]:
    """Of every storey, from the lowest up, and on each from the largest down. No instance has the name of one."""
    own = tuple(one for one in (scene.first or scene).instances if not one.added)
    marks = tuple((mark.name, *transform(scene.world_from_scene, mark.position[None])[0]) for mark in scene.room_marks)
    rooms, taken = [], {one.name for one in scene.instances}
    for room in _find_rooms(own, scene.storey_heights, marks, scene.scanned or scene.uneven):
        while room.name in taken:
            room = replace(room, name=f"{room.name}_room")
        rooms.append(room)
    return tuple(rooms)


def rooms_holding(scene: Scene, thing: Instance) -> list[Room]:
    """The room that a thing's centre is in or just outside. A door, a window or a wall may be in several."""
    storey = scene.storey_number if thing.on_storey and thing.kind != "floor" else scene.storey_of(thing)
    rooms = [room for room in scene.rooms if room.storey == storey]
    if thing.kind in (*WALLS, "door"):
        return [room for room in rooms if room.depth_m(thing.points).max() >= -IN_ITS_WALL_M]
    depths = {room: float(room.depth_m(thing.bounds.mean(axis=0))) for room in rooms}
    return [room for room in sorted(depths, key=lambda room: -depths[room])[:1] if depths[room] >= -BY_WALL_M]


@lru_cache(maxsize=2)
def _find_rooms(
    instances: tuple[Instance, ...], heights: tuple[float, ...], marks: tuple[tuple, ...], scanned: bool
) -> tuple[Room, ...]:
    rooms = []
    for number, height in enumerate(heights):
        storey = storey_plan(instances, height, scanned)
        if storey is None or not storey.floor.any():
            continue
        here = [RoomMark(name, np.array(at)) for name, *at in marks if _storey_at(at[2], heights) == number]
        named = sorted(name_areas(storey, divide(storey), here), key=lambda one: -np.count_nonzero(one.area))
        indoors = numbered(storey.grid, [one.area for one in named]) > 0
        rooms += [_room(one, storey.grid, indoors, number, height) for one in named]
    return tuple(replace(room, name=name) for room, name in zip(rooms, _own_names([room.name for room in rooms])))


def _storey_at(z: float, heights: Sequence[float]) -> int:
    return max(0, int(np.searchsorted(heights, z + 4 * FLUSH_M)) - 1)


def _room(named: Named, grid: RoomGrid, every_room: Mask, storey: int, height: float) -> Room:
    floor = grid.places(np.argwhere(named.area))
    return Room(
        named.words.replace(" ", "_"),
        re.sub(r" \d+$", "", named.words),
        (PointCloud(np.column_stack([floor, np.full(len(floor), height)])),),
        fixed=True,
        storey=storey,
        grid=grid,
        area=named.area,
        doorways=grid.places(np.argwhere(named.area & binary_dilation(every_room & ~named.area))),
        named_by=named.named_by,
        uses=named.uses,
    )


def _own_names(names: Sequence[str]) -> Iterator[str]:
    """Rooms that share a name are all numbered, so that "bedroom" is never the name of one among several."""
    stems = [re.sub(r"_\d+$", "", name) for name in names]
    counts, alike = Counter(names), Counter(stems)
    kept = {name for name, stem in zip(names, stems) if counts[name] == 1 and (name != stem or alike[stem] == 1)}
    taken = set(kept)
    for name, stem in zip(names, stems):
        free = (f"{stem}_{k}" for k in range(1, len(names) + 2) if f"{stem}_{k}" not in taken)
        taken.add(own := name if name in kept else next(free))
        yield own
