"""Recognises floors, walls and ceilings by their shape, and takes apart a shell that is all three in one mesh."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from trimesh import Trimesh

from ...geometry.parts import area_of, is_level, triangles_of, with_faces
from ..labels import may_be_structure
from ..levels import LEAST_FLOOR_M2
from ..scene import Instance
from .floors import ON_LEVEL_M, is_broad, no_floor
from .options import ReaderOptions

OVERHEAD_M, WALL_HEIGHT_M = 1.9, 2.2
SLOPING = 0.3
"""A face whose normal has more height than this, overhead, is ceiling."""
LOWEST_SHELL_M, RUG_M, BELOW_FLOOR_M = 0.3, 0.04, 0.06
ROOM_M2, WHOLE_FLOOR_M2 = 3.0, 6.0
"""The floor or ceiling of a shell as high as a wall, and of a lower one, which could otherwise be a bed."""
LEAST_TILE_M2, LEAST_WALL_M2 = 0.2, 2.0


def with_structure(
    path: Path, instances: list[Instance], floors: list[float], options: ReaderOptions
) -> list[Instance]:
    """The instances, with those that are part of the building labelled so. `floors` are the storeys' heights."""
    for least_m2 in ((ROOM_M2, WHOLE_FLOOR_M2), (LEAST_FLOOR_M2, LEAST_FLOOR_M2)):  # with no other floor, it is no bed
        found = _labelled(instances, np.array(floors), options, least_m2)
        if any(instance.kind == "floor" for instance in found):
            return found
    raise no_floor(path, instances)  # the level surface was only a rug


def _labelled(
    instances: list[Instance], heights: Float[Array, "storeys"], options: ReaderOptions, least_m2: tuple[float, float]
) -> list[Instance]:
    found = []
    for instance in instances:
        if instance.scanned or instance.liquid or not may_be_structure(instance.kind):
            found.append(instance)
        elif _is_shell(instance, heights, least_m2):
            found += _taken_apart(instance, heights, {one.name for one in instances})
        else:
            label = (
                None if instance.kind in ("floor", "wall") or options.labels(instance) else _label(instance, heights)
            )
            found.append(replace(instance, label=label) if label else instance)
    return found


def _label(instance: Instance, floors: Float[Array, "storeys"]) -> str | None:
    triangles = triangles_of(instance.parts)
    level, areas = is_level(triangles), area_of(triangles)
    bottom, top = instance.bounds[:, 2]
    if (np.abs(top - floors + BELOW_FLOOR_M / 2) <= RUG_M + BELOW_FLOOR_M / 2).any() and (
        areas[level].sum() >= LEAST_TILE_M2
    ):
        floor = floors[np.abs(top - floors).argmin()]
        return "rug" if top > floor + 0.002 and bottom > floor - 0.002 else "floor"
    floor = floors[_storeys(np.array(bottom + LOWEST_SHELL_M), floors)]
    if bottom >= floor + OVERHEAD_M:
        return "ceiling" if areas[level].sum() >= LEAST_FLOOR_M2 and is_broad(triangles) else None
    tall = top >= floor + WALL_HEIGHT_M and bottom <= floor + LOWEST_SHELL_M
    return "wall" if tall and areas[~level].sum() >= LEAST_WALL_M2 and not _is_deep(triangles) else None


def _is_deep(triangles: Float[Array, "faces 3 3"]) -> bool:
    """Whether it is about as deep as a wardrobe, which is half of what makes a surface broad."""
    return is_broad(1.5 * triangles)


def _is_shell(instance: Instance, floors: Float[Array, "storeys"], least_m2: tuple[float, float]) -> bool:
    bottom, top = instance.bounds[:, 2]
    floor = floors[_storeys(np.array(bottom + LOWEST_SHELL_M), floors)]
    least = least_m2[0] if top >= floor + WALL_HEIGHT_M else least_m2[1]
    if instance.size[:2].prod() < least or bottom > floor + LOWEST_SHELL_M or top < floor + LOWEST_SHELL_M:
        return False
    triangles = triangles_of(instance.parts)
    roles = _roles(triangles, floors)
    surfaces = (triangles[roles == role] for role in np.unique(roles[roles >= 0]))
    return bool((roles < 0).any()) and any(area_of(faces).sum() >= least and is_broad(faces) for faces in surfaces)


def _taken_apart(shell: Instance, floors: Float[Array, "storeys"], taken: set[str]) -> list[Instance]:
    """The walls keep the shell's name. Floors and ceilings above the lowest storey's carry their storey's number."""
    roles = {part: _roles(triangles_of([part]), floors) for part in shell.parts if isinstance(part, Trimesh)}
    pieces = []
    for role in np.unique(np.concatenate(list(roles.values()))):
        parts = tuple(with_faces(part, faces == role) for part, faces in roles.items() if (faces == role).any())
        storey, label = role // 2, ("floor", "ceiling")[role % 2]
        name = f"{shell.name}_{label}{f'_{storey}' if storey else ''}"
        while name in taken:
            name += "_"
        piece = replace(shell, name=name, label=label, parts=parts, derived=True, members=())
        pieces.append(piece if role >= 0 else replace(shell, label="wall", parts=parts))
    return pieces


def _roles(triangles: Float[Array, "faces 3 3"], floors: Float[Array, "storeys"]) -> Int[Array, "faces"]:
    """For each face: -1 for a wall, or twice its storey's number for a floor, or one more for a ceiling."""
    lowest = triangles[..., 2].min(axis=1)
    storeys = _storeys(lowest + ON_LEVEL_M, floors)
    above = lowest - floors[storeys]
    floor = is_level(triangles) & (np.abs(above) <= ON_LEVEL_M)
    return np.select([floor, is_level(triangles, SLOPING) & (above >= OVERHEAD_M)], [2 * storeys, 2 * storeys + 1], -1)


def _storeys(heights: Array, floors: Float[Array, "storeys"]) -> Array:
    return np.maximum(np.searchsorted(floors, heights, "right") - 1, 0)
