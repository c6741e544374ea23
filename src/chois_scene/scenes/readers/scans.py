"""What scanned meshes and clouds share: they are not quite level, and have holes wherever the scanner saw nothing."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import InputError
from ...geometry.sampling import surface_points
from ...geometry.shape import thin
from ...geometry.transforms import Z, from_rotvec, rigid, transform, unit
from ..axes import UNITS_M, Z_UP_FROM_Y_UP, reading_notes, recentring, upright
from ..levels import LEAST_FLOOR_M2, STOREYS_APART_M, find_levels, is_underside
from ..scene import Instance, Scene
from .options import ReaderOptions
from .patches import with_patches, with_whole_top
from .strays import with_strays

FLOOR_SCATTER_M = (0.3, 0.3, 0.15, 0.15, 0.08, 0.05, 0.05)
"""The floor plane is fitted again and again, each time to the points within this distance of the last."""
ON_FLOOR_M = 0.04
SAMPLE, SAMPLE_SPACING_M, AREA_CELL_M = 100_000, 0.06, 0.2
LEAST_STOREY_SHARE = 0.1
HIGHEST_M = 20.0
"""A scan whose shortest side would be longer than this is not in metres."""
USUAL_SECTION_M2 = 20.0
"""A home's height times its length, which tells centimetres from millimetres."""
Repair = Callable[[Float[Array, "4 4"], list[float], set[str]], list[Instance]]
"""Gives the instances, levelled by a matrix and repaired. It also takes the floors' heights, and names to keep."""


def scan_unit(points: Float[Array, "n 3"], options: ReaderOptions) -> tuple[float, list[str]]:
    """Metres for each of the file's units, and a warning if they were found not to be metres."""
    if options.scale:
        return options.scale, []
    sides = np.ptp(np.percentile(sample(points), [1, 99], axis=0), axis=0)
    found, section = "m", sides.min() * sides.max()
    if sides.min() > HIGHEST_M:
        found = min(("cm", "mm"), key=lambda name: abs(np.log(section * UNITS_M[name] ** 2 / USUAL_SECTION_M2)))
    return UNITS_M[found], reading_notes(None, found)


def settled(
    path: Path, instances: list[Instance], scale: float, options: ReaderOptions, warnings: list[str], repair: Repair
) -> Scene:
    """The scene of instances that are in metres along the file's own axes: levelled, repaired, and with no holes."""
    # The repair comes before the user's edits, since they name what it makes. But they may say what the floor is.
    edited = replace(options, done=set()).edited(instances) if options.refines else options.edited(instances)
    floor = _floor_points(path, edited)
    up = options.up or _up(floor, edited)
    shift, far = recentring(transform(upright(up), floor)) if options.refines else (np.eye(4), [])
    upright_from_metres = shift @ upright(up)
    level_from_metres = level(transform(upright_from_metres, floor)) @ upright_from_metres
    heights = _storey_heights(path, transform(level_from_metres, floor))
    if options.refines:
        repaired = options.edited(repair(level_from_metres, heights, {*options.rows, *options.ignored}))
        instances = [with_whole_top(instance, heights) for instance in repaired]
    else:
        instances = with_strays([instance.transformed(level_from_metres) for instance in edited], heights)
    return Scene(
        str(path),
        tuple(with_patches(instances, heights)),
        level_from_metres @ upright("z", scale),
        scene_from_navmesh=np.linalg.inv(upright(up, scale)) @ Z_UP_FROM_Y_UP,
        storey_heights=tuple(heights),
        uneven=True,
        warnings=(*warnings, *reading_notes(None if options.up or up == "z" else up, None), *far),
    )


def level(floor: Float[Array, "n 3"]) -> Float[Array, "4 4"]:
    """The transform that lays the floor points' main plane on z = 0."""
    design = np.column_stack([floor[:, :2], np.ones(len(floor))])
    layers, sizes = np.unique(np.rint(floor[:, 2] / FLOOR_SCATTER_M[0]), return_counts=True)
    plane = np.array([0, 0, FLOOR_SCATTER_M[0] * layers[sizes.argmax()]])
    for scatter in FLOOR_SCATTER_M:
        near = np.abs(design @ plane - floor[:, 2]) < scatter
        plane = np.linalg.lstsq(design[near], floor[near, 2])[0] if near.any() else plane
    up = unit(np.array([-plane[0], -plane[1], 1.0]))
    rotation = from_rotvec(unit(np.cross(up, Z)) * np.arccos(up[2]))
    return rigid(rotation, -(rotation @ (plane[2] * Z))[2] * Z)


def sample(points: Float[Array, "n 3"]) -> Float[Array, "m 3"]:
    return np.asarray(points[:: len(points) // SAMPLE + 1])


def _floor_points(path: Path, instances: list[Instance]) -> Float[Array, "n 3"]:
    floors = [instance for instance in instances if instance.kind == "floor"]
    if not floors:
        raise InputError(f"{path} has no floor: too little of it is of the class 'floor'. Label one with --labels.")
    parts = [part for instance in floors for part in instance.parts]
    if floors[0].scanned:  # thinning would give a cloud's scatter as much weight as its middle
        return sample(np.concatenate([part.vertices for part in parts]))
    return sample(surface_points(parts, SAMPLE_SPACING_M))


def _up(floor: Float[Array, "n 3"], instances: list[Instance]) -> str:
    """The axis along which the floor is thinnest, towards the side that the rest of the scan is on."""
    layers = [np.unique(np.rint(values / FLOOR_SCATTER_M[0]), return_counts=True)[1] for values in floor.T]
    axis = int(np.argmax([np.square(sizes).sum() for sizes in layers]))
    rest = np.concatenate([part.vertices[::10, axis] for instance in instances for part in instance.parts])
    below, above = (np.percentile(rest, [1, 99]) - np.percentile(floor[:, axis], [1, 99])) * [-1, 1]
    return ("-" if below > above + FLOOR_SCATTER_M[0] else "") + "xyz"[axis]


def _storey_heights(path: Path, floor: Float[Array, "n 3"]) -> list[float]:
    """Of two floors that are too close to be storeys, such as a room and a landing, the larger counts."""
    area = len(thin(floor * [1, 1, AREA_CELL_M / STOREYS_APART_M], AREA_CELL_M)) * AREA_CELL_M**2
    levels = find_levels(floor[:, 2], np.full(len(floor), area / len(floor)), ON_FLOOR_M, LEAST_FLOOR_M2)
    tops = sorted((one for one in levels if not is_underside(one, levels)), key=lambda one: -one.area)
    if not tops:
        raise InputError(
            f"{path} has no floor: less than {LEAST_FLOOR_M2:.0f} m2 of the class 'floor' is level. "
            "Check its labels, or give --up and --unit."
        )
    heights: list[float] = []
    for height, area in tops:
        if area >= LEAST_STOREY_SHARE * tops[0].area and all(abs(height - h) >= STOREYS_APART_M for h in heights):
            for _ in range(3):  # towards the middle of the scatter
                height = float(np.median(floor[np.abs(floor[:, 2] - height) <= 1.5 * ON_FLOOR_M, 2]))
            heights.append(height)
    return sorted(heights)
