"""Finds which way is up in a modelled scene, and its scale, from how its things stand and how large they are."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...errors import InputError
from ...geometry.parts import LEVEL, area_vectors, triangles_of
from ..axes import UNITS_M
from ..catalogue import Usual, usual_for
from ..labels import kind_of, label_of, may_be_structure, singular
from .gltf.document import GLTF_SUFFIXES
from .model_file import Node, size_of
from .names import engine_label
from .nodes import conventional_up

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
SCALES = np.exp(np.arange(-9.5, 5, 0.01))
"""The metres for each unit that are tried, 1% apart."""
LEAST_CORRECTION = 1.15
SAME_UNIT = 1.08
"""An estimate this near to a real unit is taken to be that unit."""
MOST_PER_CLASS = 5
FITS = 0.08
"""A size fits a class if its height misses the usual ones by less than this log ratio, and its sides by twice that."""
SIDES_SPREAD = 0.12
"""Added to the spread of a class's length and depth, since a turned thing has a larger box."""
ANY_SIDE = (0.01, 100.0)
WALLS = Usual("walls", np.array([ANY_SIDE[0], ANY_SIDE[0], 2.2]), np.array([ANY_SIDE[1], ANY_SIDE[1], 3.1]), 0.0)
DOORS = Usual("door", np.array([0.45, ANY_SIDE[0], 1.95]), np.array([3.0, 1.0, 2.25]), 0.0)
"""Widths and frames vary too much to tell, and heights hardly at all."""
FURNITURE = Usual("furniture", np.array([0.35, 0.15, 0.45]), np.array([1.6, 0.9, 1.3]), 0.0)
"""The median of the things that stand on a floor, whatever they are."""
WEIGHTS = {"door": 3.0, "walls": 2.0}
LEAST_AGREEING, MAJORITY = 2, 3.0
"""A correction needs this many classes that fit only with it, outweighing by this much those that fit only without."""
UNRELIABLE = {"box", "rug", "window", "stair", "railing", "curtain", "book", "picture", "mirror"}
"""Kinds that come in any size."""


def find_up(path: Path, nodes: list[Node], trusts_format: bool) -> str:
    """`y` or `z`: the axis that the named floors face along, or else the one that things stand along.

    If it `trusts_format`, a file whose format is y up by convention is z up only on strong evidence.
    """
    floors = triangles_of(part for node in nodes if _kind(node) == "floor" for part in node.parts)
    facing = np.abs(area_vectors(floors)).sum(axis=0)
    for name, axis in AXES.items():
        if facing[axis] > 2 * (facing.sum() - facing[axis]):
            return name
    standing = [len(_standing_things(nodes, axis)) for axis in AXES.values()]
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
    size, things = np.roll(size_of(nodes), 2 - axis), _standing_things(nodes, axis)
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
    y, z = (_bulk(_standing_things(nodes, axis, PLACED_BY_EYE)) / _bulk(things) for axis in AXES.values())
    return bool(z > y + CLEAR_SHARE or (z >= y and size[1] > SQUAT * size[2]))


def _bulk(things: Float[Array, "things 2 3"]) -> float:
    """Large things tell more than small ones, and pictures and rugs little."""
    return float(np.cbrt(np.ptp(things, axis=1).prod(axis=1)).sum()) + 1e-12


def _standing_things(nodes: list[Node], axis: int, within: float = SAME_HEIGHT) -> Float[Array, "things 2 3"]:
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


@dataclass(frozen=True)
class _SizeEvidence:
    """The things of one kind, and the classes that they may be."""

    kind: str
    sizes: Float[Array, "things 3"]
    classes: tuple[Usual, ...]

    @property
    def weight(self) -> float:
        return WEIGHTS.get(self.kind, 1.0)

    def cost(self, scales: Float[Array, "scales"]) -> Float[Array, "scales"]:
        """The negative log likelihood of each scale, with heavy tails, so that one odd thing does not decide."""
        logs, costs = np.log(self.sizes)[:, None] + np.log(scales)[:, None], []
        for usual in self.classes:
            spread = np.hypot(np.log(usual.most / usual.least) / 4, [SIDES_SPREAD, SIDES_SPREAD, 0.02])
            costs.append(np.log1p(((logs - np.log(usual.size)) / spread) ** 2 / 4).sum(axis=-1))
        return self.weight * np.min(costs, axis=0).mean(axis=0)

    def fits(self, scale: float) -> Bool[Array, ""]:
        sizes = scale * self.sizes
        misses = [np.abs(np.log(sizes / sizes.clip(usual.least, usual.most))) for usual in self.classes]
        return (np.array(misses) < FITS * np.array([2, 2, 1])).all(axis=-1).any(axis=0).mean() >= 0.5


def life_size_scale(nodes: list[Node], up: str, assumed: float | None) -> float | None:
    """The metres for each of the file's units, if `assumed` is clearly wrong. With no `assumed`, if it is clear."""
    evidence = _evidence(nodes, "xyz".index(up[-1]))
    fitted = [assumed is not None and bool(one.fits(assumed)) for one in evidence]
    if fitted.count(False) < LEAST_AGREEING:
        return None
    scales = SCALES[::10]
    scales = SCALES[np.abs(np.log(SCALES / _likeliest(evidence, scales))) < 0.2]
    scale = _likeliest(evidence, scales)
    units = [metres for metres in (*UNITS_M.values(), 0.1) if abs(np.log(scale / metres)) < np.log(SAME_UNIT)]
    scale = units[0] if units else float(f"{scale:.3g}")
    if assumed and abs(np.log(scale / assumed)) < np.log(LEAST_CORRECTION):
        return None
    gained = [one.weight for one, before in zip(evidence, fitted) if not before and one.fits(scale)]
    lost = [one.weight for one, before in zip(evidence, fitted) if before and not one.fits(scale)]
    return scale if len(gained) >= LEAST_AGREEING and sum(gained) > MAJORITY * sum(lost) else None


def rescaling_note(scale: float, assumed: float | None) -> str:
    unit = next((name for name, metres in UNITS_M.items() if metres == scale), f"{scale:g}")
    was = next((name for name, metres in UNITS_M.items() if metres == (assumed or 1.0)), f"{assumed}")
    factor = scale / (assumed or 1.0)
    return (
        f"By its doors, walls and furniture the scene is {1 / factor:.3g} times life size, so it is scaled by "
        f"{factor:.3g}, as with --unit {unit}. To keep its size, give --unit {was}."
    )


def _likeliest(evidence: list[_SizeEvidence], scales: Float[Array, "scales"]) -> float:
    return float(scales[np.sum([one.cost(scales) for one in evidence], axis=0).argmin()])


def _evidence(nodes: list[Node], axis: int) -> list[_SizeEvidence]:
    things, walls = defaultdict[str, list[Array]](list), []
    for node in nodes:
        if name := next((name for name in reversed(node.lineage) if _is_known(name)), None):
            things[name].append(node.bounds)
        elif any(kind_of(engine_label(name)) == "wall" for name in node.lineage):
            walls.append(node.bounds)
    sizes = defaultdict[tuple[Usual, ...], list[Array]](list)
    for name, boxes in things.items():
        label = engine_label(name)
        sizes[(DOORS,) if kind_of(label) == "door" else usual_for(label)].append(_size(np.concatenate(boxes), axis))
    evidence = [
        _SizeEvidence(kind_of(classes[0].label), np.array(own[:: 1 + len(own) // (MOST_PER_CLASS + 1)]), classes)
        for classes, own in sizes.items()
    ]
    whole = _size(np.concatenate([node.bounds for node in nodes]), axis)
    heights = [_size(box, axis)[2] for box in walls] or [whole[2]]
    standing = np.array([_size(box, axis) for box in _standing_things(nodes, axis)]).reshape(-1, 3)
    standing = standing[standing[:, 2] < 0.8 * np.median(heights)]
    if walls or len(standing):  # with no walls named, the scene's height is theirs only if most things are lower
        evidence.append(_SizeEvidence("walls", np.array([[*whole[:2], np.median(heights)]]), (WALLS,)))
    if len(standing) >= 3 and len(sizes) < LEAST_AGREEING:
        evidence.append(_SizeEvidence("furniture", np.median(standing, axis=0, keepdims=True), (FURNITURE,)))
    return evidence


def _is_known(name: str) -> bool:
    """Whether a name is that of one thing of a class with a usual size."""
    label = engine_label(name)
    last = label.split()[-1]
    return bool(usual_for(label)) and kind_of(label) not in UNRELIABLE and singular(last) == last


def _size(corners: Float[Array, "n 3"], axis: int) -> Float[Array, "3"]:
    """Length, depth and height."""
    sides = np.ptp(corners, axis=0).clip(1e-9)
    return np.array([*sorted(np.delete(sides, axis), reverse=True), sides[axis]])
