"""Generated houses: two storeys of an apartment's plan, beside a hall with stairs. Doorways have doors or sills."""

import os
import re
from pathlib import Path

import numpy as np

from ..geometry.transforms import Z, rigid, turn_xy
from .apartment import (
    DOOR_M,
    EAST,
    NORTH,
    SOUTH,
    WALL_HEIGHT_M,
    WALL_M,
    WEST,
    Builder,
    Opening,
    bedroom,
    kitchen,
    living_room,
)
from .door_leaves import hung_leaf
from .furniture import OAK, WHITE, Sizes, block
from .scene import Scene
from .staircases import SHAPES, Staircase, staircase

GENERATED = re.compile(r"(apartment|house)(?::(\d{1,18}))?")
"""The name of a generated scene, and its seed."""
SLAB_M, HALL_M, RAIL_M = 0.1, 3.4, 0.95
FRAME_M = 0.025
WOOD, TILES, HALL_FLOOR = (214, 184, 144), (204, 208, 206), (188, 172, 150)


def generated_name(source: str, folder: Path = Path()) -> re.Match[str] | None:
    """A scan's folder may well be called `house`, and then that is meant."""
    found = GENERATED.fullmatch(source.strip().lower())
    return None if found and found[1] == "house" and os.path.lexists(folder / source) else found


def generate_house(seed: int | None = None) -> Scene:
    """The default house, or with a seed one of other proportions, stairs, doors and furniture, perhaps mirrored."""
    size = Sizes(None if seed is None else np.random.default_rng([seed, 2]))
    home, upper_m = Builder(size), WALL_HEIGHT_M + SLAB_M
    width, front, back = size(7.2, 6.9, 8.2), size(5.0, 4.9, 5.4), size(3.6, 3.5, 4.0)
    split, risers = size(3.5, 3.3, width - 3.6), int(size(15, 13, 17))
    going_m = 0.63 - 2 * upper_m / risers
    stairs = staircase(SHAPES[int(size(0, 0, len(SHAPES)))], upper_m, risers, going_m, size(1.0, 0.9, 1.1))
    corner = width + WALL_M + HALL_M

    _storey(home, width, front, back, split, 0)
    home.floor((width + WALL_M, corner + WALL_M), (-WALL_M, front + back + WALL_M), HALL_FLOOR)
    home.add("stairs", stairs.parts, (corner, 0))
    living_room(home, width, front)
    kitchen(home, split, front + WALL_M, front + back)
    _study(home, split + WALL_M, width, front + back)
    downstairs = len(home.instances)

    _storey(home, width, front, back, split, 1)
    _gallery(home, stairs, width + WALL_M, corner, front + back)
    _sitting_room(home, width)
    bedroom(home, split + WALL_M, width, front + WALL_M, front + back)
    home.against_wall("bed", (0, front + back - 1.2), EAST)
    home.against_wall("nightstand", (0, front + 0.8), EAST)
    up = rigid(np.eye(3), upper_m * Z)
    instances = [*home.instances[:downstairs], *(one.transformed(up) for one in home.instances[downstairs:])]
    if size(0, 0, 1) > 0.5:
        instances = [one.transformed(rigid(np.diag([-1.0, 1, 1]), np.array([corner, 0, 0]))) for one in instances]
    return Scene("house" if seed is None else f"house:{seed}", tuple(instances), storey_heights=(0.0, upper_m))


def _storey(home: Builder, width: float, front: float, back: float, split: float, number: int) -> None:
    """The floors of its three rooms, all walls, and what is in the doorways."""
    depth, whole = front + back, width + HALL_M + 3 * WALL_M
    home.floor((-WALL_M, width + WALL_M), (-WALL_M, front + WALL_M), WOOD)
    home.floor((-WALL_M, split), (front + WALL_M, depth + WALL_M), WOOD if number else TILES)
    home.floor((split, width + WALL_M), (front + WALL_M, depth + WALL_M), WOOD)
    home.wall((-WALL_M, 0), EAST, whole, Opening("window", 2.3, 1.6), Opening("window", width - 2.2, 1.4))
    home.wall((whole - 2 * WALL_M, 0), NORTH, depth, Opening("window", depth - 1.2, 1.2))
    home.wall(
        (whole - WALL_M, depth), WEST, whole, *(Opening("window", whole - x, 1.3) for x in (split / 2, width - 1.8))
    )
    home.wall((0, depth), SOUTH, depth, Opening("window", back + front / 2, 1.5))
    home.wall((split, front + WALL_M), NORTH, back - WALL_M)
    doorways = split - 0.62, split + 0.75
    home.wall((0, front + WALL_M), EAST, width, *(Opening("door", x) for x in doorways))
    home.wall((width, 0), NORTH, depth, Opening("door", front - 0.9))
    for usual, x in enumerate(doorways, number):
        _doorway(home, np.array([x, front + WALL_M / 2]), EAST, usual % 2)
    _doorway(home, np.array([width + WALL_M / 2, front - 0.9]), NORTH, 2)


def _doorway(home: Builder, middle: np.ndarray, direction: float, usual: int) -> None:
    """A shut door of either hand and either swing, a sill, or nothing. `direction` is the wall's."""
    kind, half_m = int(home.size(usual, 0, 2.6)), DOOR_M / 2 - FRAME_M
    if kind == 0:
        hand, swing = (1 if home.size(1, -1, 1) > 0 else -1 for _ in range(2))
        hinge, latch = (
            middle + turn_xy(np.array([end, swing * WALL_M / 2]), np.radians(direction))
            for end in (-hand * half_m, hand * half_m)
        )
        home.instances.append(hung_leaf(home.numbered("door_leaf"), tuple(hinge), tuple(latch), hand == swing))
    elif kind == 1:
        deep_m = home.size(0.12, 0.1, 0.22) / 2
        sill = block((-half_m, half_m), (-deep_m, deep_m), (0, home.size(0.1, 0.05, 0.2)), OAK)
        home.add("sill", [sill], tuple(middle), direction)


def _gallery(home: Builder, stairs: Staircase, left: float, right: float, depth: float) -> None:
    """The hall's upper floor, with a railing round the stairwell."""
    (well, _), (near, far) = stairs.opening
    well, way_out = right + well, right + stairs.exit_m[0]
    slabs = [((left, well), (-WALL_M, far)), ((left, right + WALL_M), (far, depth + WALL_M))]
    rails = [((well - 0.04, well), (near, far))]
    if near > 0:
        slabs.append(((well, right + WALL_M), (-WALL_M, near)))
        rails.append(((well, right), (near - 0.04, near)))
    if way_out > well + 0.01:
        rails.append(((well - 0.04, way_out), (far, far + 0.04)))
    home.add("floor", [block(x, y, (-SLAB_M, 0), HALL_FLOOR) for x, y in slabs])
    home.add("railing", [block(x, y, (0, RAIL_M), WHITE) for x, y in rails])


def _study(home: Builder, left: float, right: float, far: float) -> None:
    home.against_wall("table", (right - 1.0, far), SOUTH)
    home.against_wall("shelf", (right, far - 2.2), WEST)
    home.piece("stool", (left + 0.5, far - 0.6))


def _sitting_room(home: Builder, width: float) -> None:
    home.against_wall("sofa", (1.6, 0), NORTH)
    home.against_wall("sideboard", (0, 2.8), EAST)
    home.piece("box", (width - home.size(1.2, 0.8, 2.0), home.size(0.8, 0.6, 1.6)), NORTH)
    home.piece("chair", (home.size(3.8, 3.4, 4.4), 0.9), NORTH)
