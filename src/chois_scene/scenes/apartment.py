"""Generated apartments: a living room, with doors to a kitchen and a bedroom behind it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from trimesh import Trimesh

from ..geometry.transforms import Z, about, rigid
from .furniture import FURNITURE, WHITE, Colour, Sizes, block
from .labels import label_of
from .scene import Instance, Scene

BARE_FLOOR, BARE_FLOOR_M = "bare-floor", 10.0
WALL_M, WALL_HEIGHT_M = 0.1, 2.5
DOOR_M, DOOR_HEIGHT_M = 0.92, 2.05
SILL_M, WINDOW_TOP_M = 0.95, 2.1
PLASTER, GLASS = (226, 220, 208), (188, 214, 228)
EAST, NORTH, WEST, SOUTH = 0.0, 90.0, 180.0, 270.0


@dataclass(frozen=True)
class Opening:
    kind: str
    centre: float
    width: float = DOOR_M


class Builder:
    """Collects instances, and numbers those that share a name."""

    def __init__(self, size: Sizes) -> None:
        self.size = size
        self.instances: list[Instance] = []
        self._counts: Counter[str] = Counter()

    def numbered(self, name: str) -> str:
        self._counts[name] += 1
        return name if self._counts[name] == 1 else f"{name}_{self._counts[name]}"

    def add(self, name: str, parts: list[Trimesh], at: tuple[float, ...] = (0, 0, 0), facing: float = EAST) -> Instance:
        unique = self.numbered(name)
        pose = rigid(about(Z, np.radians(facing)), np.array([*at, 0.0][:3]))
        self.instances.append(Instance(unique, label_of(name), tuple(part.apply_transform(pose) for part in parts)))
        return self.instances[-1]

    def piece(self, name: str, at: tuple[float, ...], facing: float = EAST) -> Instance:
        return self.add(name, FURNITURE[name](self.size), at, facing)

    def against_wall(self, name: str, at: tuple[float, float], facing: float) -> Instance:
        """A piece with its back at the point `at` of a wall's face."""
        parts = FURNITURE[name](self.size)
        forward = 0.02 - min(part.bounds[0, 0] for part in parts)
        return self.add(name, [part.apply_translation([forward, 0, 0]) for part in parts], at, facing)

    def floor(self, x: tuple[float, float], y: tuple[float, float], colour: Colour) -> None:
        self.add("floor", [block(x, y, (-0.1, 0), colour)])

    def wall(self, start: tuple[float, float], facing: float, length: float, *openings: Opening) -> None:
        """A wall that runs from `start` towards `facing`, with its thickness on the right."""
        across, parts, done = (-WALL_M, 0.0), [], 0.0
        for opening in sorted(openings, key=lambda opening: opening.centre):
            span = (opening.centre - opening.width / 2, opening.centre + opening.width / 2)
            bottom, top = (0.0, DOOR_HEIGHT_M) if opening.kind == "door" else (SILL_M, WINDOW_TOP_M)
            parts += [block((done, span[0]), across, (0, WALL_HEIGHT_M), PLASTER)]
            parts += [block(span, across, z, PLASTER) for z in ((0, bottom), (top, WALL_HEIGHT_M)) if z[1] > z[0]]
            self.add(opening.kind, _frame(span, bottom, top), start, facing)
            done = span[1]
        self.add("wall", [*parts, block((done, length), across, (0, WALL_HEIGHT_M), PLASTER)], start, facing)


def _frame(span: tuple[float, float], bottom: float, top: float) -> list[Trimesh]:
    across = (-WALL_M - 0.012, 0.012)
    parts = [block((x - 0.025, x + 0.025), across, (bottom, top - 0.025), WHITE) for x in span]
    parts.append(block((span[0] - 0.025, span[1] + 0.025), across, (top - 0.025, top + 0.025), WHITE))
    if bottom:
        parts.append(block(span, across, (bottom - 0.02, bottom + 0.02), WHITE))
        parts.append(block(span, (-0.06, -0.05), (bottom, top), GLASS))
    return parts


def bare_floor() -> Scene:
    side = -BARE_FLOOR_M / 2, BARE_FLOOR_M / 2
    return Scene(BARE_FLOOR, (Instance("floor", "floor", (block(side, side, (-0.1, 0), (205, 195, 180)),)),))


def generate_apartment(seed: int | None = None) -> Scene:
    """The default apartment, or with a seed one of other proportions and furniture, perhaps mirrored."""
    size = Sizes(None if seed is None else np.random.default_rng(seed))
    home = Builder(size)
    width, front, back = size(7.2, 6.9, 8.2), size(4.4, 4.2, 5.2), size(3.6, 3.5, 4.0)
    split = size(3.5, 3.3, width - 3.6)
    _shell(home, width, front, back, split)
    living_room(home, width, front)
    kitchen(home, split, front + WALL_M, front + back)
    bedroom(home, split + WALL_M, width, front + WALL_M, front + back)
    instances = home.instances
    if size(0, 0, 1) > 0.5:
        mirror = rigid(np.diag([-1.0, 1, 1]), np.array([width, 0, 0]))
        instances = [instance.transformed(mirror) for instance in instances]
    return Scene("apartment" if seed is None else f"apartment:{seed}", tuple(instances))


def _shell(home: Builder, width: float, front: float, back: float, split: float) -> None:
    depth = front + back
    home.floor((-WALL_M, width + WALL_M), (-WALL_M, front + WALL_M), (214, 184, 144))
    home.floor((-WALL_M, split), (front + WALL_M, depth + WALL_M), (204, 208, 206))
    home.floor((split, width + WALL_M), (front + WALL_M, depth + WALL_M), (198, 186, 170))
    home.wall((-WALL_M, 0), EAST, width + 2 * WALL_M, Opening("window", 2.3, 1.6), Opening("window", width - 2.2, 1.4))
    home.wall((width, 0), NORTH, depth, Opening("door", front - 0.8))
    windows = Opening("window", (width - split) / 2, 1.3), Opening("window", width - split / 2, 1.3)
    home.wall((width + WALL_M, depth), WEST, width + 2 * WALL_M, *windows)
    home.wall((0, depth), SOUTH, depth, Opening("window", back + front / 2, 1.5))
    home.wall((0, front + WALL_M), EAST, width, Opening("door", split - 0.62), Opening("door", split + 0.75))
    home.wall((split, front + WALL_M), NORTH, back - WALL_M)


def living_room(home: Builder, width: float, depth: float) -> None:
    size = home.size
    sofa = home.against_wall("sofa", (1.25, 0), NORTH)
    home.add("rug", [block((0.3, 2.3), (1.05, 2.75), (0, 0.008), (168, 150, 140))])
    home.piece("coffee_table", (1.25, 1.85, 0.008), NORTH)
    sideboard = home.against_wall("sideboard", (1.25, depth), SOUTH)
    home.piece("tv", (*sideboard.bounds.mean(axis=0)[:2], sideboard.bounds[1, 2]), SOUTH)
    home.piece("lamp", (sofa.bounds[1, 0] + size(0.42, 0.36, 0.6), size(0.45, 0.35, 0.7)))
    home.against_wall("shelf", (width, size(1.6, 1.3, 2.1)), WEST)
    home.piece("plant", (width - 0.4, 0.38))
    home.piece("box", (width - size(1.7, 1.4, 1.9), depth - size(0.42, 0.42, 0.8)), SOUTH)


def kitchen(home: Builder, width: float, near: float, far: float) -> None:
    home.against_wall("fridge", (0.36, far), SOUTH)
    home.against_wall("counter", (1.9, far), SOUTH)
    table = home.against_wall("table", (0.95, near), NORTH)
    for x in (0.55, 1.3):
        home.add("chair", FURNITURE["chair"](Sizes()), (x, table.bounds[1, 1] + 0.2), SOUTH)
    home.piece("bin", (width - 0.36, far - 1.05))


def bedroom(home: Builder, left: float, right: float, near: float, far: float) -> None:
    bed = home.against_wall("bed", (right, far - 1.45), WEST)
    home.against_wall("nightstand", (right, bed.bounds[1, 1] + 0.28), WEST)
    home.against_wall("wardrobe", (right - 0.85, near), NORTH)
    home.piece("stool", (left + 0.4, far - 0.45))
