"""What rests on, in or against what. Scenes are arranged by eye, so a thing may hover over its support or sink in."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from .labels import FLOORS, WALLS
from .scene import Instance, Scene

HOVER_M, SUNK_M = 0.1, 0.12
"""How far a thing may be above its support, and below its surface."""
BASE_M = 0.03
"""A thing's base is what lies this near to its lowest point."""
UNDER_M = 0.06
"""A support comes this near to the middle of a base, seen from above."""
LEVEL_M = 0.003
"""Things whose bottoms differ by less stand side by side."""
TOUCH_M = 0.04
SECTORS = 12
"""A container has a wall in each of this many directions from what is in it. The legs of a table do not."""
TOPPLES = 0.2
"""A thing on the floor leans if its middle is beyond its base by this share of its height."""


@dataclass(frozen=True)
class Support:
    relation: str
    """`on`, `in`, or `against` for what leans on it or hangs from it."""
    instance: Instance


class Supports:
    """The support of each instance on the working storey, found when it is first asked for."""

    def __init__(self, scene: Scene) -> None:
        self._instances = [one for one in scene.storey if one.kind != "floor" and not one.liquid]
        self._bounds = np.array([one.bounds for one in self._instances]).reshape(-1, 2, 3)
        self._floor_m, self.of = scene.step_over_m, cache(self._find)

    def loads(self, instance: Instance) -> list[tuple[Instance, str]]:
        """What would fall or be left behind if the instance were moved, each with its relation to it."""
        near = [one for one in self._near(instance.bounds, HOVER_M) if one is not instance and not one.derived]
        supports = [(one, self.of(one)) for one in near if one.kind not in WALLS | {"ceiling"}]
        return [(one, support.relation) for one, support in supports if support and support.instance is instance]

    def _near(self, box: Float[Array, "2 3"], within_m: float) -> list[Instance]:
        low, high = self._bounds[:, 0], self._bounds[:, 1]
        near = ((low <= box[1] + within_m) & (high >= box[0] - within_m)).all(axis=1)
        return [self._instances[index] for index in np.flatnonzero(near)]

    def _find(self, instance: Instance) -> Support | None:
        """None for what stands on the floor by itself, and for what floats."""
        others = [one for one in self._near(instance.bounds, HOVER_M) if one is not instance]
        bottom = instance.bounds[0, 2]
        if not others or (instance.kind in FLOORS and bottom < self._floor_m):
            return None
        base = instance.points[instance.points[:, 2] <= bottom + BASE_M]
        things = [one for one in others if one.kind not in WALLS | {"ceiling"}]
        if containers := [one for one in things if _contains(one, instance, base)]:
            return Support("in", min(containers, key=lambda one: one.size.prod()))
        if bottom < self._floor_m and not _topples(instance, base):
            return None
        if bottom >= self._floor_m:
            gaps = {one: _gap(instance, base, one) for one in things if one.bounds[0, 2] < bottom - LEVEL_M}
            gaps = {one: gap for one, gap in gaps.items() if np.isfinite(gap) and self._could_bear(one, instance)}
            if gaps:
                return Support("on", min(gaps, key=gaps.__getitem__))
        touched = [one for one in others if one.kind not in FLOORS and _touches(instance, one)]
        touched = [one for one in touched if one.kind in WALLS | {"ceiling"} or one.bounds[0, 2] < bottom + BASE_M]
        return (
            Support("against", max(touched, key=lambda one: (one.kind in WALLS, one.size.max()))) if touched else None
        )

    def _could_bear(self, lower: Instance, upper: Instance) -> bool:
        """What hangs and is slimmer than its load is no shelf, but part of a bracket, as behind or under a screen."""
        slim = lower.extent[0] < upper.extent[0] / 2 or lower.bounds[1, 2] > upper.bounds[:, 2].mean()
        if lower.scanned or lower.bounds[0, 2] < self._floor_m or not (slim and lower.extent[1] < upper.extent[1]):
            return True
        return bool((support := self.of(lower)) and support.relation != "against")


@lru_cache(maxsize=4)
def supports_in(scene: Scene) -> Supports:
    return Supports(scene)


def _gap(upper: Instance, base: Float[Array, "n 3"], lower: Instance) -> float:
    """Between the upper's bottom and the surface under the middle of its base. Infinite if there is none in reach."""
    bottom, middle = upper.bounds[0, 2], (base[:, :2].min(axis=0) + base[:, :2].max(axis=0)) / 2
    if (middle < lower.bounds[0, :2] - UNDER_M).any() or (middle > lower.bounds[1, :2] + UNDER_M).any():
        return np.inf
    points = lower.points[np.abs(lower.points[:, 0] - middle[0]) < UNDER_M]
    heights = points[np.abs(points[:, 1] - middle[1]) < UNDER_M, 2] - bottom
    highest = max(BASE_M, min(SUNK_M, upper.size[2] / 2))
    within = heights[(heights >= -HOVER_M) & (heights <= highest)]
    passes_by = ((heights > highest) & (heights < highest + BASE_M)).any()  # an upright face beside a thin thing
    return float(np.abs(within).min()) if len(within) and not (passes_by and upper.size[:2].min() < UNDER_M) else np.inf


def _contains(outer: Instance, inner: Instance, base: Float[Array, "n 3"]) -> bool:
    low, high = base.min(axis=0), base.max(axis=0)
    rim = min(inner.bounds[1, 2], outer.bounds[1, 2])
    inside = (low[:2] > outer.bounds[0, :2]).all() and (high[:2] < outer.bounds[1, :2]).all()
    if not inside or low[2] < outer.bounds[0, 2] - BASE_M or rim - low[2] <= min(SUNK_M, inner.size[2] / 2):
        return False
    points = outer.points[np.abs(outer.points[:, 2] - (low[2] + rim) / 2) < BASE_M / 2]
    x, y = (points[:, :2] - (low + high)[:2] / 2).T
    return len(np.unique(np.floor(np.arctan2(y, x) / (2 * np.pi) * SECTORS) % SECTORS)) == SECTORS


def _topples(instance: Instance, base: Float[Array, "n 3"]) -> bool:
    middle = instance.points[:, :2].mean(axis=0)
    beyond = np.linalg.norm(middle - middle.clip(base[:, :2].min(axis=0), base[:, :2].max(axis=0)))
    return bool(not instance.scanned and beyond > max(BASE_M, TOPPLES * instance.size[2] / 2))


def _touches(instance: Instance, other: Instance) -> bool:
    low, high = instance.bounds[0] - TOUCH_M, instance.bounds[1] + TOUCH_M
    points = other.points[((other.points >= low) & (other.points <= high)).all(axis=1)]
    return bool(len(points) and instance.cloud.touches(points, TOUCH_M).any())
