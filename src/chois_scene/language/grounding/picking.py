"""Which of several like things is meant: the small one, the red one, the one by the door."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from PIL import Image
from trimesh import Trimesh

from ...core.steps import LEVELS
from ...geometry.shape import thin, tightest_rectangle
from ...geometry.transforms import lengths, turn_xy
from ...scenes.caches import weak_cache
from ...scenes.colours import vertex_colours
from ...scenes.fronts import facade_of
from ...scenes.interiors import keeps
from ...scenes.movable import on_floor
from ...scenes.relations import NEAR_M, holds, is_near
from ...scenes.rooms import Room, rooms_holding
from ...scenes.scene import Instance, Scene
from ..nouns import COLOURS, SIZES

Groups = list[list[Instance]]
"""From the closest match of a noun to the loosest."""

WITHIN_REASON_M = 2.0
"""A thing can be called near another up to this far off, if none of its kind is nearer."""
SAME_DISTANCE_M = 0.02
SAME_SIZE = 0.05
"""Sizes that differ by less than this share cannot be told apart."""
LEAST_COLOURED = 0.4
"""The share of its surface that must have a colour for a thing to be called by it."""
_HUES = {
    **{"red": (340, 375), "orange": (15, 45), "brown": (10, 50), "yellow": (42, 70), "green": (70, 175)},
    **{"blue": (175, 260), "purple": (255, 320), "pink": (300, 370)},
}
"""In degrees. They overlap, as people's words do."""


def by_quality(groups: Groups, quality: str) -> Groups:
    """A word of the scene's own labels wins. "Nearest" leaves all, since the planner tries the nearest first."""
    if labelled := where(groups, lambda one: quality in one.label.split()):
        return labelled
    if quality in COLOURS:
        return where(groups, lambda one: _coloured_share(one, quality) >= LEAST_COLOURED)
    if quality in SIZES:
        measure, sign = SIZES[quality]
        return _least(groups, lambda one: -sign * np.log(_size(one, measure) + 1e-6), SAME_SIZE)
    return groups


def by_place(groups: Groups, relation: str, landmarks: Sequence[list[Instance]], scene: Scene) -> Groups:
    """`landmarks` has the instances that each landmark may be. Any of them will do."""

    def others(one: Instance) -> list[Instance]:
        return [landmark for landmark in landmarks[0] if landmark is not one]

    def gap(one: Instance) -> float:
        return _gap_m(thin(one.points, 0.05), others(one))

    def near(within_m: float) -> Groups:
        return where(groups, lambda one: any(is_near(scene, one.points, mark, within_m) for mark in others(one)))

    rooms = [one for one in landmarks[0] if isinstance(one, Room)]
    if rooms and relation in ("in", "on", "source", "near"):
        within = where(
            groups, lambda one: not isinstance(one, Room) and not set(rooms).isdisjoint(rooms_holding(scene, one))
        )
        if within or relation != "near":
            return within
        relation = "closest"
    if relation in ("closest", "farthest"):
        rivals = where(groups[:1] if len(groups[0]) > 1 else groups, lambda one: bool(others(one)))
        return _least(rivals, gap if relation == "closest" else lambda one: -gap(one), SAME_DISTANCE_M)
    if relation in ("source", "in") and (
        found := where(groups, lambda one: any(keeps(scene, mark, one) for mark in others(one)))
    ):
        return found
    if relation == "source" and (found := by_place(groups, "on", landmarks, scene)):
        return found
    if relation in ("near", "source", "in"):
        return near(NEAR_M) or _least(near(WITHIN_REASON_M), gap, SAME_DISTANCE_M)
    return where(groups, lambda one: any(_is(one, relation, marks, scene) for marks in product(*landmarks)))


def _gap_m(points: np.ndarray, landmarks: Sequence[Instance]) -> float:
    """To the nearest. A tree is slow to answer from afar, so it is asked only where a landmark's box is near enough."""
    least_m, from_boxes = np.inf, [lengths(points - points.clip(*one.bounds)) for one in landmarks]
    for landmark, at_least_m in sorted(zip(landmarks, from_boxes), key=lambda pair: pair[1].min()):
        for rows in np.split(at_least_m.argsort(), [8]):
            gaps_m = landmark.cloud.distances(points[rows[at_least_m[rows] < least_m]], least_m)
            least_m = float(gaps_m.min(initial=least_m))
    return least_m


def by_level(groups: Groups, level: str, units: list[Instance]) -> Groups:
    """Of things on shelving units, those in that third of a unit's height."""

    def third(one: Instance) -> int:
        unit = min(units, key=lambda unit: float(np.linalg.norm(unit.bounds.mean(axis=0)[:2] - one.position[:2])))
        return int(np.clip(3 * (unit.bounds[1, 2] - one.bounds[0, 2]) / unit.size[2], 0, 2))

    return where(groups, lambda one: LEVELS[third(one)] == level)


def _is(one: Instance, relation: str, landmarks: tuple[Instance, ...], scene: Scene) -> bool:
    if len({one, *landmarks}) <= len(landmarks):
        return False
    if relation == "on" and landmarks[0].kind == "floor":
        return on_floor(scene, one)
    return holds(scene, relation, one.points, facade_of(scene, one).front if relation == "facing" else 0.0, landmarks)


def where(groups: Groups, test: Callable[[Instance], bool]) -> Groups:
    return [kept for group in groups if (kept := list(filter(test, group)))]


def _least(groups: Groups, measure: Callable[[Instance], float], tie: float) -> Groups:
    values = {one: measure(one) for group in groups for one in group}
    least = min(values.values(), default=0.0)
    return where(groups, lambda one: values[one] <= least + tie)


@weak_cache(3)
def _size(one: Instance, measure: str) -> float:
    """A length, which does not depend on how the thing is turned."""
    if isinstance(one, Room):
        return one.area_m2**0.5
    sides = np.ptp(turn_xy(one.points[:, :2], -tightest_rectangle(one.points)[0]), axis=0)
    return float({"height": one.size[2], "length": sides.max(), "bulk": np.cbrt(sides.prod() * one.size[2])}[measure])


def colours_of(one: Instance) -> list[str]:
    """Those that it can be called by, the best first."""
    shares = {colour: _coloured_share(one, colour) for colour in sorted(COLOURS)}
    return [colour for colour in sorted(shares, key=lambda colour: -shares[colour]) if shares[colour] >= LEAST_COLOURED]


def _coloured_share(one: Instance, colour: str) -> float:
    shares, weights = [], []
    for part in one.parts:
        hsv = np.asarray(Image.fromarray(vertex_colours(part)[None]).convert("HSV"))[0] / 255
        shares.append(_has_colour(colour, 360 * hsv[:, 0], hsv[:, 1], hsv[:, 2]).mean())
        weights.append(part.area if isinstance(part, Trimesh) else len(part.vertices))
    return float(np.dot(shares, weights) / max(sum(weights), 1e-9))


def _has_colour(colour: str, hue: np.ndarray, saturation: np.ndarray, value: np.ndarray) -> np.ndarray:
    if colour == "black":
        return value < 0.25
    if colour not in _HUES:
        return (saturation < 0.2) & (value > 0.8 if colour == "white" else (value >= 0.2) & (value < 0.85))
    start, end = _HUES[colour]
    shade = {"brown": value < 0.8, "orange": (value > 0.7) & (saturation > 0.55), "pink": value > 0.7}.get(colour, True)
    return ((hue - start) % 360 <= end - start) & (saturation >= 0.2) & (value >= 0.2) & shade
