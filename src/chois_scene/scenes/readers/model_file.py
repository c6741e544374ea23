"""What every reader of a mesh file returns: its nodes, in the file's own frame and units."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...geometry.parts import Part, bounds_of, placed
from ..scene import RoomMark


@dataclass(frozen=True, eq=False)
class Node:
    lineage: tuple[str, ...]
    """The node's name, then its ancestors', nearest first."""
    parts: tuple[Part, ...]
    frames: Float[Array, "lineage 4 4"]
    """Where each of those has its origin and axes."""
    own_front: tuple[float, float, float] = (0.0, 0.0, 1.0)
    """The front in the node's own frame: +z as glTF defines it, or -y for a node that was modelled z up."""

    @property
    def front(self) -> Float[Array, "3"]:
        return self.frames[0, :3, :3] @ self.own_front

    @property
    def name(self) -> str:
        return self.lineage[0]

    @cached_property
    def bounds(self) -> Float[Array, "2 3"]:
        return bounds_of(self.parts)

    def transformed(self, matrix: Float[Array, "4 4"]) -> "Node":
        return replace(self, parts=tuple(placed(part, matrix) for part in self.parts), frames=matrix @ self.frames)


def size_of(nodes: Iterable[Node]) -> Float[Array, "3"]:
    """The sides of the box round them all."""
    return np.ptp(np.concatenate([node.bounds for node in nodes]), axis=0)


@dataclass(frozen=True)
class ModelFile:
    """What a mesh file holds, in its own frame and units."""

    nodes: list[Node]
    """Those that have geometry, by name."""
    warnings: list[str]
    up: str | None = None
    scale: float | None = None
    """The up axis and the metres for each unit, where the file states them. glTF's convention is no statement."""
    room_marks: tuple[RoomMark, ...] = ()
    hidden: tuple[str, ...] = ()
    """The names of glTF nodes that are left out because the file hides them. `--ignore` may still name them."""


class UniqueNames:
    """Numbers a repeated name as Blender does: `Chair`, `Chair.001`."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken, self._repeats = set(taken), Counter[str]()

    def take(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            self._repeats[stem] += 1
            name = f"{stem}.{self._repeats[stem]:03}"
        self._taken.add(name)
        return name
