"""Finds which way is up in a modelled scene, and its unit, from how its things stand."""

from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...errors import InputError
from ...geometry.parts import LEVEL, area_vectors, triangles_of
from ..axes import UNITS_M
from ..labels import kind_of, label_of, may_be_structure
from .model_file import size_of
from .nodes import GLTF_SUFFIXES, Node, conventional_up

AXES = {"y": 1, "z": 2}
SPANNING = 0.8
"""A node that spans this share of the scene along two axes is part of the building, not a thing in it."""
SAME_HEIGHT, PLACED_BY_EYE = 0.005, 0.025
"""As a share of the scene's shortest side, since the unit is not yet known."""
CLEAR_BITS, MOST_AREA_BITS = 0.5, 2.0
"""Evidence is in doublings. An axis wins by the first, and area alone counts for at most the second."""
CLEAR_SHARE, SQUAT = 0.25, 1.4
"""Strong evidence: this much more of the furniture stands along one axis, or the scene is this much lower along it."""
LEAST_SIDE_M, HEIGHTS_M = 1.5, (0.3, 40.0)
THING_M = (0.4, 4.0)
"""The longest side of a typical thing that stands on a floor."""
ROOM_IN_THINGS = 2.5
"""With nothing in a room, its height is taken for this many typical things."""


def find_up(path: Path, nodes: list[Node], trusts_format: bool) -> str:
    """`y` or `z`: the axis that the named floors face along, or else the one that things stand along.

    If it `trusts_format`, a file whose format is y up by convention is z up only on strong evidence.
    """
    floors = triangles_of(part for node in nodes if _kind(node) == "floor" for part in node.parts)
    facing = np.abs(area_vectors(floors)).sum(axis=0)
    for name, axis in AXES.items():
        if facing[axis] > 2 * (facing.sum() - facing[axis]):
            return name
    standing = [len(standing_things(nodes, axis)) for axis in AXES.values()]
    areas = _largest_planes(nodes) + 1e-12
    bits = 2 * np.log2(max(standing[0], 1) / max(standing[1], 1))
    bits += np.log2(areas[0] / areas[1]).clip(-MOST_AREA_BITS, MOST_AREA_BITS)
    if bits <= -CLEAR_BITS and trusts_format and conventional_up(path) == "y" and not _plainly_z_up(nodes, areas):
        return "y"
    if abs(bits) >= CLEAR_BITS:
        return "y" if bits > 0 else "z"
    if path.suffix.lower() in GLTF_SUFFIXES or areas.max() < 1e-9:
        return "y"  # as glTF prescribes; with no plane at all, the lack of a floor is the better complaint
    raise InputError(f"{path} could be y up or z up: its geometry does not tell. Give --up y or --up z.")


def find_unit(nodes: list[Node], up: str) -> str | None:
    """`m`, `cm` or `mm`: the one that makes rooms and furniture life-size. None if that is in doubt."""
    axis = "xyz".index(up[-1])
    size, things = np.roll(size_of(nodes), 2 - axis), standing_things(nodes, axis)
    typical = float(np.median(np.ptp(things, axis=1).max(axis=1))) if len(things) else size[2] / ROOM_IN_THINGS
    possible = [unit for unit in ("m", "cm", "mm") if _could_be_rooms(size * UNITS_M[unit], flat=unit == "m")]
    likely = [unit for unit in possible if THING_M[0] <= typical * UNITS_M[unit] < THING_M[1]]
    return (likely or ["m"])[0] if likely or possible in ([], ["m"]) else None


def _could_be_rooms(size_m: Float[Array, "3"], flat: bool) -> bool:
    return bool(size_m[:2].max() >= LEAST_SIDE_M and (flat or size_m[2] >= HEIGHTS_M[0]) and size_m[2] <= HEIGHTS_M[1])


def _kind(node: Node) -> str:
    return kind_of(label_of(node.name))


def _things(nodes: list[Node]) -> Float[Array, "things 2 3"]:
    bounds = np.array([node.bounds for node in nodes])
    return bounds[(np.ptp(bounds, axis=1) >= SPANNING * size_of(nodes)).sum(axis=1) < 2]


def _plainly_z_up(nodes: list[Node], areas: Float[Array, "2"]) -> bool:
    """Furniture that lines a back wall also begins at one z, so that alone does not overrule a format's convention."""
    size, things = size_of(nodes), _things(nodes)
    if not len(things) or areas[1] > 2**MOST_AREA_BITS * areas[0]:
        return True
    y, z = (_bulk(standing_things(nodes, axis, PLACED_BY_EYE)) / _bulk(things) for axis in AXES.values())
    return bool(z > y + CLEAR_SHARE or (z >= y and size[1] > SQUAT * size[2]))


def _bulk(things: Float[Array, "things 2 3"]) -> float:
    """Large things tell more than small ones, and pictures and rugs little."""
    return float(np.cbrt(np.ptp(things, axis=1).prod(axis=1)).sum()) + 1e-12


def standing_things(nodes: list[Node], axis: int, within: float = SAME_HEIGHT) -> Float[Array, "things 2 3"]:
    """The bounds of the largest set of things that begin at one height along the axis."""
    things = _things(nodes)
    things = things[things[:, 0, axis].argsort()]
    ends = np.searchsorted(things[:, 0, axis], things[:, 0, axis] + within * size_of(nodes).min(), "right")
    first = (ends - np.arange(len(ends))).argmax() if len(ends) else 0
    return things[first : ends[first]] if len(ends) else things


def _largest_planes(nodes: list[Node]) -> Float[Array, "2"]:
    """For each of the axes, the most area in one plane across it, among the nodes that could hold a floor."""
    candidates = [node for node in nodes if may_be_structure(_kind(node))]
    triangles = triangles_of(part for node in candidates for part in node.parts)
    vectors, step = np.abs(area_vectors(triangles)), SAME_HEIGHT * size_of(nodes).max() / 10 + 1e-12
    largest = []
    for axis in AXES.values():
        across = vectors[:, axis] > LEVEL * np.linalg.norm(vectors, axis=1)
        planes = np.unique(np.rint(triangles[across, 0, axis] / step), return_inverse=True)[1]
        largest.append(np.bincount(planes, vectors[across, axis]).max(initial=0))
    return np.array(largest)
