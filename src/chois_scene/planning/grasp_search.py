"""Where to put the hands on an object, from its geometry alone: opposed faces, a pole, or the near edge."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter, minimum_filter

from ..body.posture import HEAD_RADIUS_M, Posture
from ..body.skeleton import OUTWARD, SIDES
from ..core.grasps import FARTHEST_GRIP_M, Grasp, Hold, tilt_pivot, tilted
from ..geometry.shape import Shape, tightest_rectangle
from ..geometry.transforms import X, Y, Z, turn_xy, unit


@dataclass(frozen=True)
class GraspRules:
    """Lengths in metres."""

    cell: float = 0.02
    widest: float = 0.74
    """The greatest distance between opposed palms."""
    pole_width: float = 0.09
    """Anything thinner is held with one hand above the other."""
    stagger: float = 0.05
    edge_spread: float = 0.15
    one_hand_aside: float = 0.13
    """How far to its own side a single hand works."""
    one_hand_lifts_m3: float = 0.32
    """The largest box round what one hand lifts: a chair, or a floor lamp."""
    grips_apart: float = 0.07
    grips_tried: int = 14
    nearest_grip: float = 0.32
    toe_room: float = 0.34
    """From the pelvis to an object that is being picked up: room for toes, and for knees that bend."""
    head_room: float = 0.04
    least_lift: float = 0.085
    tilt_sweep: float = 0.1
    """A tall object tilts less, so that no part of it moves farther than this; twice as far if it is pulled."""
    far_edge_rise: float = 0.085
    """The most that a pulled object's far edge leaves the floor."""
    front_heights: tuple[float, ...] = (0.5, 0.68, 0.85, 1.25, 1.4)
    front_room: tuple[float, ...] = (0.31, 0.2, 0.2, 0.26)
    """How far ahead of the pelvis thighs, belly, chest and head need to be clear; the shins' room is the hold's."""


RULES = GraspRules()


@dataclass(frozen=True)
class _Grip:
    """Two palms in the person's axes."""

    palms: Float[Array, "2 3"]
    normals: Float[Array, "2 3"]
    cost: float


def approach_headings(shape: Shape) -> Float[Array, "n"]:
    """Headings square to the sides of the object's tightest rectangle, and the diagonals too if it is round."""
    angle, is_round = tightest_rectangle(shape.points)
    count = 8 if is_round else 4
    return angle + np.arange(count) * 2 * np.pi / count


@lru_cache(maxsize=32)
def find_grasps(
    shape: Shape, hold: Hold, support_heights: tuple[float, float] = (0.0, 0.0), askew: bool = False
) -> list[tuple[float, Grasp]]:
    """The best grasp from each side that offers one, with its awkwardness, least awkward first.

    `support_heights` are those of the surfaces that the object is taken from and set on.
    With `askew`, the headings are those between the usual ones, for where there is no room to stand square.
    """
    headings = approach_headings(shape)
    if askew:
        headings = np.delete(headings[0] + np.arange(16) * np.pi / 8, slice(None, None, 16 // len(headings)))
    found = [grasp_from(shape, hold, heading, support_heights) for heading in headings]
    return sorted((pair for pair in found if pair is not None), key=lambda pair: pair[0])


def grasp_from(
    shape: Shape, hold: Hold, heading: float, support_heights: tuple[float, float]
) -> tuple[float, Grasp] | None:
    points = turn_xy(shape.points, -heading)
    if np.ptp(points[:, :2], axis=0).max() > hold.largest_side:
        return None
    low = hold.grip_heights[0] - min(support_heights) - shape.rest_height_m
    high = hold.grip_heights[1] - max(support_heights) - shape.rest_height_m
    if hold.hands == "both":
        grips = [*_opposed(points, hold, low, high), *([] if hold.lifts else _on_edge(points, hold, low, high))]
    elif hold.lifts and np.ptp(points, axis=0).prod() > RULES.one_hand_lifts_m3:
        return None
    else:
        grips = [*_opposed(points, hold, low, high), *_from_above(points, hold, low, high)]
    for grip in sorted(grips, key=lambda grip: grip.cost):
        for tilt in _tilts(points, hold, grip):
            if grasp := _place(shape, points, hold, heading, grip, tilt):
                return grip.cost + 0.5 * grasp.transit[0], grasp
    return None


def _tilts(points: Array, hold: Hold, grip: _Grip) -> list[float]:
    """In radians, the best first. What is pulled tilts less where it would otherwise be out of reach."""
    reach = np.abs(points - tilt_pivot(hold, points, grip.palms)).max(axis=0)
    usual, swept = np.radians(hold.tilt_deg), RULES.tilt_sweep / reach[2]
    if not hold.gait.backs_up:
        return [min(usual, swept)]
    most = min(usual, 2 * swept, RULES.far_edge_rise / reach[0])
    return [most, most / 2]


def _extremes(points: Array, axes: tuple[int, int], values: Array) -> tuple[Array, Array]:
    """The greatest of `values` in each cell of a grid over two axes, and the index of the point that has it."""
    plane = points[:, axes]
    cells = ((plane - plane.min(axis=0)) / RULES.cell).astype(int)
    order = np.argsort(values)
    which = np.full(cells.max(axis=0) + 1, -1)
    which[tuple(cells[order].T)] = order
    return np.where(which >= 0, values[which], -9.0), which


def _opposed(points: Array, hold: Hold, low: float, high: float) -> Iterator[_Grip]:
    """Palms on the object's left and right, where nothing wider is in the way of hand or forearm.

    One hand takes only what it can close round.
    """
    free: Array = np.ones((), bool)
    sides = []
    for out in OUTWARD:
        reach, which = _extremes(points, (0, 2), out * points[:, 1])
        on_the_way = np.maximum.accumulate(maximum_filter(reach, size=(1, 7)), axis=0)
        free = free & (which >= 0) & (maximum_filter(reach, size=5) < reach + 0.012) & (on_the_way < reach + 0.04)
        sides.append(which)
    left, right = points[sides[0][free]], points[sides[1][free]]
    middle, width = (left + right) / 2, left[:, 1] - right[:, 1]
    base, top, near = points[:, 2].min(), points[:, 2].max(), points[:, 0].min()
    best_height = min(base + hold.best_grip_height, top - (hold.grip_below_top * (top - base) if hold.lifts else 0.05))
    cost = np.abs(middle[:, 2] - best_height) + 2 * np.abs(middle[:, 1]) + 2 * (width - 0.5).clip(0)
    cost += 0.6 * np.abs(middle[:, 0] - near - 0.06) + (0.9 * np.abs(middle[:, 0] + 0.03) if hold.lifts else 0.1)
    depth = np.broadcast_to((sides[0] >= 0).sum(axis=0) * RULES.cell, free.shape)[free]
    on_pole = np.maximum(width, depth) < RULES.pole_width
    cost += 0.15 * (width < RULES.pole_width) - 0.35 * on_pole  # a pole is a handle; a board's edge is a poor one
    if hold.hands == "both":  # one hand goes above the other, and must not meet a shade or a seat there
        cost += 0.3 * (on_pole & ~minimum_filter(free, size=(1, 1 + 2 * math.ceil(RULES.stagger / RULES.cell)))[free])
    usable = (width < RULES.widest) & (middle[:, 2] >= low) & (middle[:, 2] <= high)
    usable &= on_pole | (hold.hands == "both")
    ranked = np.flatnonzero(usable)[np.argsort(cost[usable])]
    firsts = np.unique(middle[ranked][:, [0, 2]] // RULES.grips_apart, axis=0, return_index=True)[1]
    for k in ranked[np.sort(firsts)][: RULES.grips_tried]:
        palms = np.array([[middle[k, 0], side[k, 1], middle[k, 2]] for side in (left, right)])
        if on_pole[k] and hold.hands == "both":
            wanted = palms + RULES.stagger * OUTWARD[:, None] * Z
            palms = points[np.linalg.norm(points[:, None] - wanted, axis=2).argmin(axis=0)]
        rows = [0, 1] if hold.hands == "both" else [SIDES.index(hold.hands)] * 2
        yield _Grip(palms[rows], -OUTWARD[rows, None] * Y, float(cost[k]))


def _tops(points: Array, low: float, high: float) -> Float[Array, "n 3"]:
    """Where a palm can lie face down, with nothing higher between it and the person."""
    height, which = _extremes(points, (0, 1), points[:, 2])
    on_the_way = np.maximum.accumulate(maximum_filter(height, size=5), axis=0)
    return points[which[(which >= 0) & (on_the_way < height + 0.012) & (height >= low) & (height <= high)]]


def _from_above(points: Array, hold: Hold, low: float, high: float) -> Iterator[_Grip]:
    """One palm down on the middle of the near edge. To lift, that must be a rail or a rim that fingers close round."""
    tops = _tops(points, low, high)
    tops = tops[np.abs(tops[:, 1]) < 2 * RULES.cell]
    if not len(tops):
        return
    best_height = min(points[:, 2].min() + hold.best_grip_height, points[:, 2].max())
    cost = np.abs(tops[:, 0] - points[:, 0].min() - 0.03) + np.abs(tops[:, 2] - best_height) + np.abs(tops[:, 1])
    palm = tops[cost.argmin()]
    beyond = palm + (RULES.pole_width - RULES.cell) * X - RULES.cell * Z
    if not hold.lifts or np.linalg.norm(points - beyond, axis=1).min() > 1.5 * RULES.cell:
        yield _Grip(np.stack([palm, palm]), np.stack([-Z, -Z]), float(cost.min()) + 0.12)


def _on_edge(points: Array, hold: Hold, low: float, high: float) -> Iterator[_Grip]:
    """Palms down on top, just past the near edge."""
    tops = _tops(points, low, high)
    if not len(tops):
        return
    best_height = min(points[:, 2].min() + hold.best_grip_height, points[:, 2].max())
    spread = min(RULES.edge_spread, 0.3 * np.ptp(points[:, 1]))
    miss = np.abs(tops[:, None, 1] - spread * OUTWARD)
    cost = 3 * miss + np.abs(tops[:, :1] - points[:, 0].min() - 0.05) + np.abs(tops[:, 2:] - best_height)
    palms = tops[cost.argmin(axis=0)]
    if palms[0, 1] - palms[1, 1] > 0.14 and np.abs(palms[0] - palms[1])[[0, 2]].max() < 0.05:
        yield _Grip(palms, np.stack([-Z, -Z]), float(cost.min(axis=0).mean()) + (0.3 if hold.gait.backs_up else 0.12))


def _place(shape: Shape, points: Array, hold: Hold, heading: float, grip: _Grip, tilt: float) -> Grasp | None:
    """The grasp with the object as near as the body allows, if the hands then still reach."""
    centre, size = grip.palms.mean(axis=0), hold.size
    if hold.hands != "both":  # from here on, the point before the middle of the body
        centre[1] -= size * RULES.one_hand_aside * OUTWARD[SIDES.index(hold.hands)]
    grip_height = centre[2] + shape.rest_height_m
    lift = 0.0 if hold.carry_height is None else max(hold.carry_height - grip_height, RULES.least_lift)
    pivot = tilt_pivot(hold, points, grip.palms)

    ahead = points[np.abs(points[:, 1] - centre[1]) < 0.3]
    swept = np.concatenate([ahead, tilted(ahead, pivot, tilt)])
    heights = swept[:, 2] + shape.rest_height_m + lift
    room = np.interp(heights / size, RULES.front_heights, (hold.leg_room, *size * np.array(RULES.front_room)))
    distance = max((room - swept[:, 0]).max(), size * RULES.nearest_grip - centre[0])
    stand_off = max(distance, size * RULES.toe_room - ahead[:, 0].min()) if hold.lifts else distance
    if stand_off + centre[0] > size * FARTHEST_GRIP_M:
        return None
    head = Posture.reaching(stand_off + centre[0], grip_height, size).head - [stand_off, shape.rest_height_m]
    if np.linalg.norm(ahead - [head[0], centre[1], head[1]], axis=1).min() < HEAD_RADIUS_M + RULES.head_room:
        return None

    # Fingers continue the forearm: between its slope when taking hold and its slope on the way.
    slope = np.interp(np.array([grip_height, grip_height + lift]) / size, [0.3, 0.75, 1.15], [1.05, 0.7, 0.0]).mean()
    forearm = np.cos(slope) * X - np.sin(slope) * Z
    fingers = unit(forearm - (grip.normals @ forearm)[:, None] * grip.normals)
    return Grasp(
        hold=hold,
        heading=float(heading),
        palms=turn_xy(grip.palms, heading),
        normals=turn_xy(grip.normals, heading),
        fingers=turn_xy(fingers, heading),
        stand_off=np.array([stand_off, -centre[1]]),
        transit=np.array([distance, -centre[1], shape.rest_height_m + lift]),
        tilt=float(tilt),
    )
