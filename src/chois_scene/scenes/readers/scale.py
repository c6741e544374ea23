"""Judges from doors, walls and known furniture whether a modelled scene is life size."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..axes import UNITS_M
from ..catalogue import Usual, usual_for
from ..labels import kind_of, singular
from .names import engine_label
from .nodes import Node
from .orientation import standing_things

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
    standing = np.array([_size(box, axis) for box in standing_things(nodes, axis)]).reshape(-1, 3)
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
