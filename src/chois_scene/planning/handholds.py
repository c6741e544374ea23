"""Grasps on small things: one hand from above or the side, on a handle, rim or body, or two on opposite sides."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import minimum_filter
from scipy.spatial.distance import cdist

from ..body.skeleton import OUTWARD, SIDES
from ..core.balance import GRAVITY_M_S2
from ..core.closures import Closures
from ..core.grasps import HAND_CARRY, Grasp
from ..core.load_bearing import LEAFY, Burden, bearing, firm_up_to
from ..geometry.cloud import surface_tree
from ..geometry.shape import Shape, thin
from ..geometry.transforms import X, Y, Z, about, lengths, turn_xy
from ..scenes.mass import LIFTED_KG


@dataclass(frozen=True)
class HandholdRules:
    """Lengths are in metres, for someone of the usual height. Costs are as in `GraspRules`."""

    one_hand_kg: float = 2.0
    one_hand_m2: float = 0.06
    """Up to this mass and this cross-section, a person uses one hand unless told otherwise."""
    most_kg: tuple[float, float] = (5.0, LIFTED_KG)
    most_m: tuple[float, float, float] = (1.1, 0.7, 0.55)
    """Beyond the mass for one hand and for two, or these sides, it is moved only as furniture is."""
    twist_nm: tuple[float, float] = (1.3, 3.5)
    """The torque that a pinch keeps level, and a fist."""
    wrapped_within: float = 0.075
    """How far from the middle of a body a hand may wrap it."""
    in_fingers: tuple[float, float] = (0.025, 0.035)
    """How far beyond the palm a thing's middle best lies, from the side and from above."""
    cell: float = 0.012
    palm_gap: float = 0.038
    """Fingertips may hold a thing with the palm this far off."""
    over_support: tuple[float, float] = (0.052, 0.036)
    """The least height of a palm above what the thing stands on: on its side, and face down."""
    curls: float = 0.05
    """And face down, for the fingers to curl round a flat thing."""
    narrowest_for_two: float = 0.12
    steep: float = 1.15
    steep_cost: float = 0.3
    """Fingers point down by the first, in radians, to get into a container."""
    looked_at: int = 70
    rides: tuple[float, float, float] = (0.31, 0.19, 1.02)
    """Where one palm carries: ahead, to its own side and up. The elbow then hangs, bent at about a right angle."""
    hangs: tuple[float, float, float] = (0.2, 0.26, 0.84)
    """And where it does with its fingers steep."""
    highest_ride: float = 1.17
    body_room: tuple[tuple[float, ...], tuple[float, ...]] = (0.5, 0.68, 0.85, 1.25, 1.4), (0.4, 0.33, 0.22, 0.22, 0.28)
    """Heights, and how far ahead of the pelvis a thing stays there."""
    body_half_width: float = 0.24


RULES = HandholdRules()
MOST_POINTS, MOST_EFFORT, TABLE_M = 1500, 0.85, 0.8


def is_small(burden: Burden, sides: Float[Array, "3"]) -> bool:
    return burden.mass_kg <= RULES.most_kg[1] and bool((np.sort(sides)[::-1] <= RULES.most_m).all())


def suits_one_hand(burden: Burden, sides: Float[Array, "3"]) -> bool:
    return burden.mass_kg <= RULES.one_hand_kg and bool(np.sort(sides)[:2].prod() <= RULES.one_hand_m2)


@lru_cache(maxsize=256)  # a step is planned several times over when there is clutter
def handholds(
    burden: Burden, hands: str, size: float, heading: float, supports_m: tuple[float, float]
) -> list[tuple[float, Grasp]]:
    """From one side, least awkward first, for a thing that is taken from one height and set down at another."""
    if burden.mass_kg > RULES.most_kg[hands == "both"]:
        return []
    shape, found = burden.shape, []
    points = turn_xy(_sparse(shape), -heading)
    heights = (np.array(supports_m) + min(shape.rest_height_m, 0.8)) / size
    slope = float(np.interp([*heights, RULES.rides[2]], (0.2, 0.75, 1.15, 1.8), (1.0, 0.45, 0.0, -0.7)).mean())
    options = (
        _two_hands(burden, points, size, slope) if hands == "both" else _one_hand(burden, points, hands, size, slope)
    )
    for cost, vectors in options:
        palms, normals, fingers = turn_xy(vectors, heading)
        rows = slice(2 if hands == "both" else 1)
        effort = bearing(burden, palms[rows], normals[rows], fingers[rows]).effort
        if effort < MOST_EFFORT and (transit := _ride(points, vectors, hands, size, supports_m)) is not None:
            hold = HAND_CARRY.taken(hands, size)
            grasp = Grasp(hold, heading, palms, normals, fingers, transit[:2], transit, 0.0, clearing=np.zeros((2, 2)))
            found.append((cost + 0.3 * effort, grasp))
    return sorted(found, key=lambda pair: pair[0])


def carried_by(burden: Burden, vectors: Float[Array, "3 2 3"], before: Grasp) -> Grasp | None:
    """The hand of the grasp `before`, with these palms, normals and fingers instead, and the fingers ahead."""
    heading, hold = float(np.arctan2(vectors[2, 0, 1], vectors[2, 0, 0])), before.hold
    points, (palms, normals, fingers) = turn_xy(_sparse(burden.shape), -heading), vectors
    transit = _ride(points, turn_xy(vectors, -heading), hold.hands, hold.size, (TABLE_M, TABLE_M))
    if transit is None or bearing(burden, palms[:1], normals[:1], fingers[:1]).effort >= MOST_EFFORT:
        return None
    return replace(before, heading=heading, palms=palms, normals=normals, fingers=fingers, transit=transit)


@lru_cache(maxsize=16)
def _sparse(shape: Shape) -> Float[Array, "n 3"]:
    return thin(shape.points, 0.01 * min(np.sqrt(max(len(shape.points) / MOST_POINTS, 1.0)), 1.6))


def _places(points: Array, axes: Float[Array, "3 3"], size: float) -> Float[Array, "n 3"]:
    """Where a palm with these axes (fingers, thumb, normal) first meets the surface with its forearm clear of it."""
    local, cell = points @ axes.T, size * RULES.cell
    low = local[:, :2].min(axis=0) - 3 * cell
    cells = ((local[:, :2] - low) / cell).astype(int)
    front = np.full(cells.max(axis=0) + 4, 9.0)
    np.minimum.at(front, tuple(cells.T), local[:, 2])
    palm = minimum_filter(front, size=(9, 7), mode="constant", cval=9.0)
    forearm = np.full_like(palm, 9.0)
    forearm[4:] = np.minimum.accumulate(palm, axis=0)[:-4]
    where = np.argwhere((palm < 9.0) & (forearm > palm - 0.008))
    return np.column_stack([low + (where + 0.5) * cell, palm[tuple(where.T)]]) @ axes


def _side_axes(out: float, slope: float) -> Float[Array, "3 3"]:
    """The thumb is up, and the palm faces inwards."""
    return np.array([X, Z, -out * Y]) @ about(Y, slope).T


def _usable(burden: Burden, points: Array, palms: Array, lowest_m: float) -> Array:
    """Above the support, and not on leaves."""
    highest = firm_up_to(burden.shape) if burden.kind in LEAFY else np.inf
    return (palms[:, 2] >= points[:, 2].min() + lowest_m - 1e-6) & (palms[:, 2] <= highest)


def _one_hand(burden: Burden, points: Array, side: str, size: float, slope: float) -> Iterator[tuple[float, Array]]:
    out, base, top = OUTWARD[SIDES.index(side)], points[:, 2].min(), points[:, 2].max()
    from_above = np.array([X, -out * Y, -Z]) @ about(Y, np.clip(0.6 * slope, -0.1, 0.3)).T
    ways = [(0, _side_axes(out, 0.8 * slope), 0.0), (1, from_above, 0.0)]
    ways += [(0, _side_axes(out, RULES.steep), RULES.steep_cost)] if slope > 0.0 else []
    tree = surface_tree(points)
    for above, axes, extra in ways:
        meets, lowest_m = _places(points, axes, size), size * RULES.over_support[above]
        palms = meets + np.outer((base + lowest_m - meets[:, 2]).clip(0), above * Z)
        keep = _usable(burden, points, palms, lowest_m + (1 - above) * 0.055 * max(-axes[0, 2], 0.0))
        meets, palms = meets[keep], palms[keep]
        spread = np.unique((meets / (1.7 * RULES.cell)).round(), axis=0, return_index=True)[1]
        spread = spread[:: 1 + len(spread) // (4 * RULES.looked_at)]
        meets, palms = meets[spread], palms[spread]
        local, places = (points @ axes.T / size).astype(np.float32), (meets @ axes.T / size).astype(np.float32)
        closes = Closures.of(local - places[:, None])
        lever_m = lengths(palms[:, :2] + RULES.in_fingers[above] * X[:2])
        wrap = closes.wrap & (closes.slender | (lever_m < RULES.wrapped_within))  # and not a mere corner
        fist = wrap | (closes.span & bool(above))
        palms[:, 2] = palms[:, 2].clip(
            np.minimum(base + size * RULES.curls * above * fist, top + 0.85 * RULES.palm_gap)
        )
        gaps = tree.query(palms)[0]
        twist = burden.mass_kg * GRAVITY_M_S2 * lever_m / np.where(fist, RULES.twist_nm[1], RULES.twist_nm[0])
        handle = (
            closes.slender & (palms[:, 2] > base + size * RULES.curls + 0.002) & (lever_m > 0.1) & (top - base < 0.3)
        )
        kinds = [handle, wrap, fist, closes.rim & (not above), closes.edge & closes.shallow, closes.wrap]
        cost = np.select(kinds, [-0.45, 0.0, 0.15, 0.2, 0.25, 0.3], np.inf) + 0.3 * twist + 0.8 * lever_m + 3 * gaps
        best_z = top - 0.12 if top - base > 0.5 else 0.0  # a long thing hangs from the hand
        best_z = (base + firm_up_to(burden.shape)) / 2 if burden.kind in LEAFY else best_z
        cost += above * 2 * min(top - base, 0.15) * ~handle + (1 - above) * np.abs(palms[:, 2] - best_z)
        cost += above * np.abs(palms[:, 1]) + 5 * palms[:, 0].clip(0)  # the thing continues the arm
        cost[(twist > 1) | (gaps > RULES.palm_gap)] = np.inf
        for k in _best_apart(cost, palms):
            yield extra + float(cost[k]), np.repeat(np.array([palms[k], axes[2], axes[0]])[:, None], 2, axis=1)


def _two_hands(burden: Burden, points: Array, size: float, slope: float) -> Iterator[tuple[float, Array]]:
    axes = np.array([_side_axes(out, 0.8 * slope) for out in OUTWARD])
    left, right = (_places(points, own, size) for own in axes)
    left = left[_usable(burden, points, left, size * RULES.over_support[0] + 0.05 * max(slope, 0.0))]
    left = left[np.argsort(np.abs(left[:, 0] + 0.03) + 0.3 * np.abs(left[:, 2]))][: 4 * RULES.looked_at]
    if not len(left) or not len(right):
        return
    apart = cdist(left[:, ::2], right[:, ::2])
    palms = np.stack([left, right[apart.argmin(axis=1)]], axis=1)
    gaps = surface_tree(points).query(palms)[0].max(axis=1)
    width = palms[:, 0, 1] - palms[:, 1, 1]
    cost = 0.1 + 2 * np.abs(left[:, 0] + 0.03) + 0.6 * np.abs(left[:, 2]) + 6 * gaps + (width - 0.35).clip(0)
    cost[(apart.min(axis=1) > RULES.cell) | (gaps > 0.7 * RULES.palm_gap) | (width < RULES.narrowest_for_two)] = np.inf
    for k in _best_apart(cost, left):
        yield float(cost[k]), np.array([palms[k], axes[:, 2], axes[:, 0]])


def _best_apart(cost: Float[Array, "n"], palms: Float[Array, "n 3"]) -> Iterator[int]:
    """The best place, and the best that is well away from it."""
    for _ in range(2):
        if np.isfinite(cost).any():
            best = int(cost.argmin())
            yield best
            cost = np.where(lengths(palms - palms[best]) > 0.04, cost, np.inf)


def _ride(points: Array, vectors: Array, hands: str, size: float, supports_m: tuple[float, float]) -> Array | None:
    """The thing's place in transit: clear of the body, and if the arm allows above the tables that it goes between."""
    steep, grip = vectors[2, 0, 2] < 0.01 - np.sin(RULES.steep), vectors[0].mean(axis=0)
    ahead, aside, up = size * np.array(RULES.hangs if steep else RULES.rides)
    tables = [height for height in supports_m if height < up - 0.15 * steep]
    up = np.clip(max(tables, default=0.0) + 0.1 + grip[2] - points[:, 2].min(), up, size * RULES.highest_ride)
    out = 0.0 if hands == "both" else OUTWARD[SIDES.index(hands)]
    for wider in (0.0, 0.06, 0.12):
        origin = np.array([ahead, out * (aside + wider), up]) - grip
        there = points + origin
        room = size * np.interp(there[:, 2] / size, *RULES.body_room) - there[:, 0]
        farther = room[np.abs(there[:, 1]) < size * RULES.body_half_width].max(initial=0.0)
        if farther < size * (0.08 if out and wider < 0.1 else 0.2):
            return origin + farther * X
    return None
