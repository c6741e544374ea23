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
from scipy.spatial import cKDTree
from trimesh import PointCloud

from ..geometry.shape import thin
from ..geometry.transforms import X, transform, turn_xy
from .flights import levels_of
from .labels import WALLS
from .room_division import divide, numbered
from .room_grid import Mask, RoomGrid, storey_plan
from .room_naming import BY_WALL_M, Named, name_areas
from .room_words import ANY_ROOM, room_kind
from .scene import FLUSH_M, Instance, RoomMark, Scene

IN_ITS_WALL_M = 0.3
"""A door, a window or a wall belongs to each room whose floor comes this near to it."""
FROM_DOORWAY_M = 3.5
"""Only so much of a large room is searched."""
WELL_INSIDE_M = 0.9
"""A place is best with this much floor between it and every doorway."""
LOOKS_AHEAD_M = 2.0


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
    for room in _find_rooms(
        own, scene.storey_heights, marks, scene.scanned or scene.uneven, scene.reader, tuple(levels_of(scene))
    ):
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
    instances: tuple[Instance, ...],
    heights: tuple[float, ...],
    marks: tuple[tuple, ...],
    scanned: bool,
    reader: int,
    levels: tuple[float, ...],
) -> tuple[Room, ...]:
    rooms, storeys = [], np.searchsorted(heights[1:], [z + 4 * FLUSH_M for *_, z in marks])
    for number, height in enumerate(heights):
        storey = storey_plan(instances, height, scanned, levels)
        if storey is None or not storey.floor.any():
            continue
        here = [RoomMark(name, np.array(at)) for (name, *at), own in zip(marks, storeys) if own == number]
        named = sorted(name_areas(storey, divide(storey), here, reader), key=lambda one: -np.count_nonzero(one.area))
        indoors = numbered(storey.grid, [one.area for one in named]) > 0
        rooms += [_room(one, storey.grid, indoors, number, height) for one in named]
    return tuple(replace(room, name=name) for room, name in zip(rooms, _own_names([room.name for room in rooms])))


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


def entered_part(room: Room) -> Float[Array, "n 2"]:
    """Points of the floor that are near a doorway, and so far inside that whoever stands beside one is in the room."""
    points = thin(room.points[:, :2], 0.15)
    gaps, depths = from_doorways(room, points), room.depth_m(points)
    wanted = (gaps >= min(WELL_INSIDE_M, gaps.max() / 2)) & (depths >= min(0.25, depths.max()))
    if len(room.doorways):
        wanted &= gaps <= FROM_DOORWAY_M
    return points[wanted] if wanted.any() else points


def place_costs(room: Room, positions: Float[Array, "n d"], radius_m: float) -> Float[Array, "n"]:
    """In seconds of detour. They are least where a thing is wholly in the room and clear of its doorways."""
    overhang = (radius_m - room.depth_m(positions)).clip(0)
    return 10 * overhang + 15 * (WELL_INSIDE_M + radius_m - from_doorways(room, positions)).clip(0)


def heading_into(room: Room, position: Float[Array, "d"]) -> float:
    """On from the nearest doorway, but not at a wall close by."""
    headings = np.radians(np.arange(0, 360, 15))
    ways = turn_xy(X[:2], headings)
    ahead = position[:2] + np.linspace(0, LOOKS_AHEAD_M, 21)[:, None, None] * ways
    view = np.logical_and.accumulate(room.contains(ahead)).mean(axis=0)
    if len(room.doorways):
        onward = position[:2] - room.doorways[np.linalg.norm(room.doorways - position[:2], axis=1).argmin()]
    else:
        onward = room.centre[:2] - position[:2]
    return float(headings[(2 * view + ways @ onward / max(np.linalg.norm(onward), 1e-6)).argmax()])


def from_doorways(room: Room, points: Float[Array, "n d"]) -> Float[Array, "n"]:
    return cKDTree(room.doorways).query(points[:, :2])[0]
