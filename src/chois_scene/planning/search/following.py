"""Where a person stands while their hand goes with a door or a drawer: a shortest path, pose by pose."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...body.posture import Posture
from ...body.reaching import reach_m
from ...body.skeleton import OUTWARD
from ...core.grasps import WALK, Grasp
from ...geometry.shape import Shape, thin
from ...geometry.transforms import from_stance, lengths, placed, smooth, to_stance, turn_xy, wrap
from ...scenes.space import Space
from .footprints import Discs, Footprint, band_of
from .pacing import Stances
from .person import Person


@dataclass(frozen=True)
class FollowingRules:
    """Lengths in metres, for someone of the usual height. Costs are in seconds of detour."""

    poses: int = 9
    pitch: float = 0.06
    headings: int = 24
    kept: int = 350
    """Of the stances for each pose."""
    asides: tuple[float, float] = (-0.12, 0.5)
    """How far to its own side a palm may work."""
    shoulder_aside: float = 0.18
    high: tuple[float, float] = (1.05, 1.35)
    """The next two are for a palm at or below the first of these heights, and at or above the second."""
    nearest: tuple[float, float] = (0.3, 0.39)
    """From the shoulder to the palm, seen from above."""
    elbow: tuple[float, float] = (0.23, 0.4)
    """The forearm points away from a place this far beside the stance."""
    easy_reach: float = 0.44
    spare_reach: float = 0.1
    """Kept in hand, of the farthest reach that someone who stands still has."""
    wrist_deg: tuple[float, float] = (-35.0, 60.0)
    wrist_palm_down_deg: tuple[float, float] = (-28.0, 28.0)
    """How far the fingers may point outwards of the forearm."""
    reaches: tuple[float, ...] = (0.4, 0.55, 0.7)
    """A footprint is made for each of these distances to the palm, since the trunk leans."""
    toes: tuple[float, float] = (0.14, 0.09)
    comfort: float = 0.07
    """With less room to spare, a stance costs more."""
    give: float = 0.015
    low_handle: float = 0.6
    """Steps cost more below this, since the person is bent over."""


RULES = FollowingRules()
ARM_SHARES, ARM_RADII_M = np.array([0.3, 0.5, 0.68, 0.82]), (0.05, 0.045, 0.04, 0.025)
Costs = Callable[[Stances], Float[Array, "n"]]


@dataclass(frozen=True, eq=False)
class Sweep:
    """A link at evenly spaced values of its joint, in the space that it moves through."""

    space: Space
    """Without the link."""
    shape: Shape
    poses: Float[Array, "poses 4"]
    person: Person
    floor_m: float = 0.0

    @cached_property
    def spaces(self) -> list[Space]:
        points = thin(self.shape.points, 0.025)
        return [self.space.with_points(placed(points, pose)) for pose in self.poses]

    def followed(self, grasp: Grasp, first: Costs, last: Costs) -> tuple[float, Stances] | None:
        """The cost, and a stance for each pose. `first` and `last` price where it begins and ends."""
        layers = dict[int, tuple[Array, Array]]()
        ends = len(self.poses) - 1
        for k in (ends, 0, *range(1, ends)):  # the ends fail most often
            stances = self._in_reach(grasp, k)
            costs = self.costs(grasp, k, stances)
            stances, costs = stances[np.isfinite(costs)], costs[np.isfinite(costs)]
            if len(costs) and k in (0, ends):
                costs += (last if k else first)(stances)
            kept = np.argsort(costs, kind="stable")[: min(RULES.kept, np.isfinite(costs).sum())]
            if not len(kept):
                return None
            layers[k] = stances[kept], costs[kept]
        bent = 1 + 2 * (self._height_m(grasp) < RULES.low_handle * self.person.size)
        total, choices = layers[0][1], []
        for k in range(1, ends + 1):
            through = total[:, None] + bent * _step_costs(layers[k - 1][0], layers[k][0])
            choices.append(through.argmin(axis=0))
            total = through.min(axis=0) + layers[k][1]
        chosen = [int(total.argmin())]
        for choice in reversed(choices):
            chosen.append(int(choice[chosen[-1]]))
        path = np.array([layers[k][0][index] for k, index in enumerate(reversed(chosen))])
        path[:, 2] = np.unwrap(path[:, 2])
        for sigma in (1.5, 1.0, 0.6):
            if self.allows(grasp, smoothed := _smoothed(path, sigma)):
                return float(total.min()), smoothed
        return None

    def allows(self, grasp: Grasp, path: Stances) -> bool:
        """Whether the person can be at these stances, one for each pose, and at those half way between."""
        halves = (path[1:] + path[:-1]) / 2
        clear = all(self._slack(grasp, self.space, halves, self._palms(grasp)[1:]) > -2 * RULES.give)
        return clear and all(np.isfinite(self.costs(grasp, k, path[[k]], 1.0)[0]) for k in range(len(path)))

    def costs(self, grasp: Grasp, k: int, stances: Stances, lenience: float = 0.0) -> Float[Array, "n"]:
        """Of standing there at the kth pose. Infinite where the arm cannot, or something is in the way."""
        costs, palm = self._arm_costs(grasp, k, stances, lenience), self._palms(grasp)[k]
        if (able := np.isfinite(costs)).any():
            slack = self._slack(grasp, self.spaces[k], stances[able], palm)
            cramped = 0.6 * (1 - slack / RULES.comfort).clip(0) ** 2
            costs[able] += np.where(slack >= -lenience * RULES.give, cramped, np.inf)
        return costs

    def _palms(self, grasp: Grasp) -> Float[Array, "poses 2"]:
        return self.poses[:, :2] + turn_xy(grasp.palms[0, :2], self.poses[:, 3])

    def _height_m(self, grasp: Grasp) -> float:
        return float(self.poses[0, 2] + grasp.palms[0, 2] - self.floor_m)

    def _in_reach(self, grasp: Grasp, k: int) -> Stances:
        """On one grid for every pose, so that standing still is among the choices."""
        palms, facing = self._palms(grasp), grasp.heading + self.poses[0, 3]
        middle = np.rint(turn_xy(palms[k] - palms[0], -facing) / RULES.pitch)
        most = int(0.85 * self.person.size / RULES.pitch)
        cells = np.mgrid[-most : most + 1, -most : most + 1].reshape(2, -1).T
        positions = palms[0] + turn_xy((middle + cells[lengths(cells) <= most]) * RULES.pitch, facing)
        headings = facing + 2 * np.pi * np.arange(RULES.headings) / RULES.headings
        headings = headings[np.cos(headings - grasp.heading - self.poses[k, 3]) > -0.2]
        return np.column_stack([np.repeat(positions, len(headings), axis=0), np.tile(headings, len(positions))])

    def _arm_costs(self, grasp: Grasp, k: int, stances: Stances, lenience: float) -> Float[Array, "n"]:
        size, out, palm = self.person.size, OUTWARD @ grasp.used, np.tile(self._palms(grasp)[k], (len(stances), 1))
        ahead, aside = (to_stance(stances, palm) * [1, out] / size).T
        nearest, elbow = (
            np.interp(self._height_m(grasp) / size, RULES.high, one) for one in (RULES.nearest, RULES.elbow)
        )
        reach, forearm = np.hypot(ahead, aside - RULES.shoulder_aside), np.arctan2(aside - elbow, ahead + 0.03)
        bend = np.degrees(wrap(out * (grasp.heading + self.poses[k, 3] - stances[:, 2]) - forearm))
        least, most = np.array(RULES.wrist_palm_down_deg if grasp.normals[0, 2] < -0.65 else RULES.wrist_deg)
        farthest = reach_m(self._height_m(grasp), size, False)[1] / size - RULES.spare_reach
        farthest = max(farthest, 0.52) if farthest > 0.3 else farthest
        give_m, give_deg = 0.05 * lenience, 12 * lenience
        able = (reach >= nearest - give_m) & (reach <= farthest + give_m) & (ahead >= 0.2 - give_m)
        able &= (aside >= RULES.asides[0] - give_m) & (aside <= RULES.asides[1] + give_m)
        able &= (bend >= least - give_deg) & (bend <= most + give_deg)
        costs = 9 * (reach - RULES.easy_reach) ** 2 + 2.5 * (aside - RULES.shoulder_aside) ** 2
        return np.where(able, costs + 0.35 * ((2 * bend - least - most) / (most - least)) ** 2, np.inf)

    def _slack(self, grasp: Grasp, space: Space, stances: Stances, palms: Float[Array, "*n 2"]) -> Float[Array, "n"]:
        size, height_m = self.person.size, round(self._height_m(grasp), 2)
        local = to_stance(stances, np.broadcast_to(palms, (len(stances), 2)))
        which = np.abs(local[:, :1] / size - RULES.reaches).argmin(axis=1)
        slack = np.zeros(len(stances))
        for k in np.unique(which):
            own, pose = which == k, Posture.reaching(size * RULES.reaches[k], height_m, size)
            slack[own] = _footprint(self.person, grasp.hold.hands, k, height_m).slack(
                space, stances[own], RULES.comfort
            )
            shoulder = np.array([pose.shoulders[0], size * RULES.shoulder_aside * (OUTWARD @ grasp.used)])
            arm = from_stance(stances[own], shoulder + ARM_SHARES[:, None, None] * (local[own] - shoulder))
            for share, radius_m, *cells in zip(ARM_SHARES, ARM_RADII_M, *space.grid.cells(arm)):
                z = round(10 * (pose.shoulders[1] + min(1.25 * share, 1) * (height_m - pose.shoulders[1]))) / 10
                room = space.clearance_to(band_of(z - 0.08, z + 0.08), radius_m)[tuple(cells)] - radius_m
                slack[own] = np.minimum(slack[own], np.where(room < 0, room - RULES.give, np.inf))
        return slack


@lru_cache(maxsize=64)
def _footprint(person: Person, hands: str, reach: int, height_m: float) -> Footprint:
    """Of all but the working arm."""
    used: Bool[Array, "2"] = np.array([hands == "left", hands == "right"])
    palms = np.tile([person.size * RULES.reaches[reach], 0.0, height_m], (2, 1))
    trunk = Footprint(person.reaching(palms, used).layers[2:])
    toes = Discs(band_of(0.0, 0.2), person.size * np.column_stack([[RULES.toes[0]] * 2, 0.1 * OUTWARD]), RULES.toes[1])
    return person.holding(used) + trunk + Footprint((toes,))


def _step_costs(before: Stances, after: Stances) -> Float[Array, "n m"]:
    """The square spreads a move over the poses."""
    before, after = before.astype(np.float32)[:, None], after.astype(np.float32)
    x, y, cos, sin = (
        after[:, 0] - before[..., 0],
        after[:, 1] - before[..., 1],
        np.cos(before[..., 2]),
        np.sin(before[..., 2]),
    )
    seconds = WALK.seconds(cos * x + sin * y, cos * y - sin * x, wrap(after[:, 2] - before[..., 2]))
    return 0.6 * seconds + 2.5 * seconds**2


def _smoothed(path: Stances, sigma: float) -> Stances:
    """With the same ends."""
    mirrored = np.vstack([2 * path[0] - path[:0:-1], path, 2 * path[-1] - path[-2::-1]])
    return smooth(mirrored, sigma)[len(path) - 1 : 2 * len(path) - 1]
