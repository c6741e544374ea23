"""The grasps of two people who face each other across a load: under an edge at each end, or on its sides there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import minimum_filter

from ..body.posture import HEAD_RADIUS_M, Posture
from ..body.skeleton import OUTWARD
from ..core.grasps import HOLDS, Grasp
from ..core.load_bearing import Burden, Purchase, bearing
from ..core.sharing import borne_at, shares_of
from ..geometry.transforms import X, Z, turn_xy, unit
from ..scenes.mass import LIFTED_KG
from .grasp_search import RULES as ALONE
from .grasp_search import approach_headings, arm_depth_m, clears_head
from .grips import Aspect, PalmPair, grips_on


@dataclass(frozen=True)
class EndRules:
    """Lengths are in metres, for someone of the usual height. Costs are as in `GraspRules`."""

    end_depth: float = 0.3
    """Hands are within this of their end."""
    spread: tuple[float, float, float] = (0.07, 0.21, 0.33)
    """Of each hand from the middle of an edge: the least, the best and the most."""
    cell: float = 0.015
    finger_room: tuple[float, float] = (0.025, 0.06)
    """Fingers need a recess so deep and so high under an edge."""
    overhang: tuple[float, float] = (0.04, 0.24)
    """And nothing may jut out by more than the first, over so much above it."""
    cupped: float = 0.85
    """How far a palm under an edge is turned from upright towards face up, in radians."""
    lowest_edge: float = 0.17
    carry_height: float = 0.95
    """Of the palms. The arms are then nearly straight."""
    least_lift: float = 0.1
    leg_room: float = 0.39
    farthest_grip: float = 0.52
    """How far ahead of the pelvis the palms may be. The load is carried as far off as it is lifted."""
    across_cost: float = 0.4
    """For each metre that the two are nearer together than they would be at the ends of the longest side."""
    side_cost: float = 0.25
    """For palms on the sides, where they could be under the end."""
    heads_apart: float = 0.14
    """The least gap between the two heads, as they bend."""
    tried: int = 4


RULES = EndRules()
Pair = tuple[Grasp, Grasp]


@lru_cache(maxsize=16)
def end_grasps(burden: Burden, size: float, supports_m: tuple[float, float] = (0.0, 0.0)) -> list[Pair]:
    """The best from each pair of opposite sides, best first, for a load that goes from one height to another."""
    headings = approach_headings(burden.shape)
    found = (pair_along(burden, size, heading, supports_m) for heading in headings[: len(headings) // 2])
    return [pair for _, pair in sorted(filter(None, found), key=lambda one: one[0])]


def pair_along(
    burden: Burden, size: float, heading: float, supports_m: tuple[float, float]
) -> tuple[float, Pair] | None:
    """With its cost. The first of the two faces along `heading`."""
    shape, headings = burden.shape, (heading, heading + np.pi)
    faced = [turn_xy(shape.points, -one) for one in headings]
    across = RULES.across_cost * (2 * shape.radius_m - np.ptp(faced[0][:, 0]))
    options = product(*(_grips(points, size, supports_m) for points in faced))
    for grips in sorted(options, key=lambda pair: pair[0].cost + pair[1].cost):
        palms_m = np.mean([one.palms[:, 2] - one.slide_m for one in grips])
        height_m = max(size * RULES.carry_height - palms_m, shape.rest_height_m + max(supports_m) + RULES.least_lift)
        first, second = (_placed(burden, size, *end, height_m, supports_m) for end in zip(faced, headings, grips))
        if not (first and second and _heads_clear((first, second), shape.rest_height_m + min(supports_m))):
            continue
        if (strain := _strain(burden, (first, second))) is not None:
            return across + grips[0].cost + grips[1].cost + strain, (first, second)
    return None


def _grips(points: Float[Array, "n 3"], size: float, supports_m: tuple[float, float]) -> list[PalmPair]:
    """The few best of each kind, on the end that is nearest along x."""
    hold, near, base = HOLDS["carry"].taken("both", size), points[:, 0].min(), points[:, 2].min()
    low, high = base + hold.grip_heights[0] - min(supports_m), base + hold.grip_heights[1] - max(supports_m)
    end, middle = points[points[:, 0] < near + RULES.end_depth], (near + RULES.end_depth / 3) * X
    grips = grips_on(Aspect(end - middle), hold, low, high, True)
    opposed = [one for one in grips if one.normals[0] @ one.normals[1] < 0]
    on_sides = [replace(one, palms=one.palms + middle, cost=one.cost + RULES.side_cost) for one in opposed]
    kinds = [list(_under_edge(end, size, base + RULES.lowest_edge, high))]
    kinds += [[one for one in on_sides if one.curls_under == curls] for curls in (True, False)]
    return [grip for kind in kinds for grip in sorted(kind, key=lambda one: one.cost)[: RULES.tried]]


def _under_edge(points: Float[Array, "n 3"], size: float, low: float, high: float) -> Iterator[PalmPair]:
    """Two palms cupped under a lower edge of the end, such as a table's top or its apron. One pair for each height."""
    cells = ((points[:, 1:] - points[:, 1:].min(axis=0)) / RULES.cell).astype(int)
    fronts = np.full(cells.max(axis=0) + 1, 9.0)
    np.minimum.at(fronts, tuple(cells.T), points[:, 0])
    wide = minimum_filter(fronts, size=(7, 1))  # as a hand is

    def nearest_over(rows: range) -> Float[Array, "y z"]:
        padded, count = np.pad(wide, ((0, 0), (20, 20)), constant_values=9.0), wide.shape[1]
        return np.min([padded[:, 20 + row : 20 + row + count] for row in rows], axis=0)

    edges = nearest_over(range(-round(RULES.finger_room[1] / RULES.cell), 0)) > fronts + RULES.finger_room[0]
    edges &= nearest_over(range(round(RULES.overhang[1] / RULES.cell))) > fronts - RULES.overhang[0]
    on_edge = edges[tuple(cells.T)] & (points[:, 0] < fronts[tuple(cells.T)] + 0.004)
    on_edge &= (points[:, 2] >= low) & (points[:, 2] <= high)
    (least, best, most), normal = size * np.array(RULES.spread), np.cos(RULES.cupped) * X + np.sin(RULES.cupped) * Z
    for row in np.unique(cells[on_edge, 1]):
        places = points[on_edge & (np.abs(cells[:, 1] - row) <= 1)]
        costs = np.abs(places[:, 1:2] - best * OUTWARD) + 2 * (places[:, 2:] - places[:, 2].min())
        costs += places[:, :1] - points[:, 0].min()
        palms = places[costs.argmin(axis=0)]
        if np.all((palms[:, 1] * OUTWARD >= least) & (palms[:, 1] * OUTWARD <= most)):
            stoop = abs(palms[:, 2].mean() - min(points[:, 2].max(), low + 0.7 * size))
            uneven = 2 * abs(palms[:, 1].sum()) + 2 * np.ptp(palms[:, 0])
            yield PalmPair(palms, np.stack([normal, normal]), float(costs.min(axis=0).mean() + stoop + uneven))


def _placed(
    burden: Burden,
    size: float,
    points: Float[Array, "n 3"],
    heading: float,
    grip: PalmPair,
    height_m: float,
    supports_m: tuple[float, float],
) -> Grasp | None:
    """With the load as near as legs and head allow, and its origin carried at `height_m`, if the arms then clear it."""
    shape, centre = burden.shape, grip.palms.mean(axis=0)
    ahead = points[(np.abs(points[:, 1] - centre[1]) < 0.3) & (points[:, 0] < points[:, 0].min() + 0.8)]
    rooms = size * np.array([RULES.leg_room, *ALONE.front_room])
    room = np.interp((ahead[:, 2] + height_m) / size, ALONE.front_heights, rooms)
    nearest = max((room - ahead[:, 0]).max(), size * ALONE.toe_room - ahead[:, 0].min())
    slope = ALONE.curling_slope if grip.curls_under else 0.7
    forearm = np.cos(slope) * X - np.sin(slope) * Z
    fingers = unit(forearm - (grip.normals @ forearm)[:, None] * grip.normals)
    for distance in np.arange(nearest, size * RULES.farthest_grip - centre[0], 0.03):
        rests = [np.array([distance, -centre[1], shape.rest_height_m + one]) for one in set(supports_m)]
        if not all(clears_head(rest + ahead, rest + centre, size) for rest in rests):
            continue
        transit, hold = np.array([distance, -centre[1], height_m]), HOLDS["carry"].taken("both", size)
        palms, normals, along = turn_xy(np.array([grip.palms, grip.normals, fingers]), heading)
        grasp = Grasp(hold, float(heading), palms, normals, along, transit[:2], transit, 0.0, grip.slide_m)
        depths = [arm_depth_m(shape, grasp, rest, palms) for rest in rests]
        depths.append(arm_depth_m(shape, grasp, transit, palms - grip.slide_m * Z))
        if max(depths) <= ALONE.arm_costs[0][1]:
            return grasp
    return None


def _heads_clear(grasps: Pair, height_m: float) -> bool:
    """Of each other, with the load's origin at that height."""
    gap_m = -2 * HEAD_RADIUS_M
    for grasp in grasps:
        ahead_m, _, up_m = grasp.as_faced(grasp.palms).mean(axis=0) + [*grasp.stand_off, height_m]
        gap_m += grasp.stand_off[0] - Posture.reaching(ahead_m, up_m, grasp.hold.size).head[0]
    return gap_m >= RULES.heads_apart


def _strain(burden: Burden, grasps: Pair) -> float | None:
    """What the two grips' effort costs, or None if either person could not bear their share."""
    cost = 0.0
    for grasp, share_kg in zip(grasps, burden.mass_kg * shares_of(grasps)):
        own = replace(burden, mass_kg=share_kg, centre=borne_at(grasp))
        borne = bearing(own, grasp.palms - grasp.slide_m * Z, grasp.normals, grasp.fingers)
        if borne.effort > ALONE.most_effort or share_kg > LIFTED_KG:
            return None
        cost += ALONE.effort_cost * borne.effort + ALONE.flat_cost * (Purchase.FLAT in borne.purchases)
    return cost
