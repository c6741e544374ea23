"""How much of their strength the hands need to bear a load. The planner ranks grasps by it, and the checks limit it.

A hand lies flat, hooks an edge or wraps a thin part, as the surface under it allows. The load is the object's weight
or its friction on the floor. It acts at the object's origin, which is taken for its centre of mass.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.compiled import kernel
from ..geometry.shape import Shape
from ..geometry.transforms import Z, lengths, unit
from .balance import GRAVITY_M_S2
from .closures import Closures

LEAFY = frozenset({"plant", "flower"})
"""The classes of which only the pot and a bare stem are firm."""


@dataclass(frozen=True)
class Strength:
    """Of one hand of an ordinary adult. These are estimates, not measurements."""

    skin_friction: float = 0.7
    floor_friction: float = 0.4
    jolt: float = 1.3
    """What a carried thing weighs as a step lands, as a multiple of its weight."""
    push_n: float = 200.0
    rest_n: float = 50.0
    """How hard a palm presses down or sideways with no body weight behind it, and no other hand opposite."""
    squeeze_n: tuple[float, float] = (150.0, 80.0)
    squeeze_widths_m: tuple[float, float] = (0.4, 0.75)
    """Opposed palms squeeze less, the farther apart they are."""
    fingers_n: float = 250.0
    """What hooked or wrapped fingers hold."""
    twist_nm: tuple[float, float, float] = (4.0, 15.0, 15.0)
    """The torque that a hand resists, by `Purchase`."""
    pinch: tuple[float, float] = (60.0, 2.5)
    """The force in N and the torque in N m that a thumb and the fingers opposite bear."""
    wire_n: float = 60.0
    leaves_n: float = 30.0
    """What a wire bears, and a handful of leaves and twigs, however they are held."""


@dataclass(frozen=True)
class HandSize:
    """In metres, from the middle of the palm."""

    half_width: float = 0.02
    cups: float = 0.025
    """What falls away from the palm's plane by more than this is an edge."""
    gap: float = 0.025
    """Fingers fit through an opening of this width."""
    heel_hooks: float = 0.065
    fingers_hook: float = 0.09
    """An edge catches the hand if it is within the first behind or beside it, or the second along the fingers."""
    wraps: float = 0.09
    wire: float = 0.005
    """The widths up to which a part is wrapped, and is a wire."""


STRENGTH, HAND = Strength(), HandSize()
SLICE_M, NECK, FLARE, HIGHEST_POT = 0.02, 0.6, 1.3, 0.45
"""A pot ends where the plant narrows or widens by these factors, and at the latest at this share of its height."""
_COS, _SIN = (turn(np.arange(8) * np.pi / 4)[:, None] for turn in (np.cos, np.sin))


class Purchase(IntEnum):
    FLAT = 0
    HOOKED = 1
    WRAPPED = 2


@dataclass(frozen=True)
class Burden:
    """An object as a load."""

    shape: Shape
    mass_kg: float
    kind: str = ""
    centre: tuple[float, ...] = (0.0, 0.0, 0.0)
    """Where the weight acts, if that is not the origin, as for someone who bears one end."""


@dataclass(frozen=True)
class Bearing:
    effort: float
    """The share of their strength that the hands use. Over 1, the grasp fails."""
    purchases: tuple[Purchase, ...]


def bearing(
    burden: Burden,
    palms: Float[Array, "hands 3"],
    normals: Float[Array, "hands 3"],
    fingers: Float[Array, "hands 3"],
    way: Float[Array, "3"] | None = None,
    up: Float[Array, "3"] = Z,
) -> Bearing:
    """Of one hand or two, which lift the object or else slide it the given `way`. Vectors are in the object's frame."""
    shape, force, given = burden.shape, up if way is None else way, palms
    places = shape.cloud.nearest(palms)[1].tolist()
    palms = shape.points[places]
    squeeze_n = 0.0
    if len(palms) == 2 and normals[0] @ normals[1] < -0.5:
        apart_m = np.linalg.norm(palms[0] - palms[1])
        squeeze_n = float(np.interp(apart_m, STRENGTH.squeeze_widths_m, STRENGTH.squeeze_n))
    purchases, forces_n, twists_nm = [], [], []
    for place, facing, along in zip(places, normals, fingers):
        normal, purchase, is_wire = _hand_on(shape, place, *(tuple(one.tolist()) for one in (facing, along, force)))
        flat_n = _flat_n(normal, along, way, up, squeeze_n)
        on_leaves = burden.kind in LEAFY and shape.points[place, 2] > firm_up_to(shape)
        part_n = STRENGTH.leaves_n if on_leaves else STRENGTH.wire_n if is_wire else np.inf
        purchases.append(purchase)
        forces_n.append(min(max(flat_n, STRENGTH.fingers_n if purchase else 0.0), part_n))
        twists_nm.append(STRENGTH.twist_nm[purchase] * min(part_n / STRENGTH.fingers_n, 1.0))
    weight_n, most_n = burden.mass_kg * GRAVITY_M_S2, max(sum(forces_n), 1.0)
    if way is not None:  # the floor takes any torque
        return Bearing(STRENGTH.floor_friction * weight_n / most_n, tuple(purchases))
    loads = weight_n * np.array([STRENGTH.jolt, _lever_m(palms - burden.centre, up)])
    effort = float(np.hypot(*loads / [most_n, sum(twists_nm)]))
    if len(palms) == 1 and (pinching := float(np.hypot(*loads / STRENGTH.pinch))) < min(effort, 1.5):
        effort = pinching if _pinches(burden, given[0], normals[0], fingers[0]) else effort
    return Bearing(effort, tuple(purchases))


def _pinches(burden: Burden, palm: Array, normal: Array, fingers: Array) -> bool:
    """Whether a thumb, of either hand, can oppose the fingers there."""
    if burden.kind in LEAFY and palm[2] > firm_up_to(burden.shape):
        return False
    local = (burden.shape.points - palm) @ np.column_stack([fingers, np.cross(normal, fingers), normal])
    under = local[(np.abs(local[:, :2]) < (0.054, 0.042)).all(axis=1) & (local[:, 2] > -HAND.cups), 2]
    if not len(under):
        return False
    local[:, 2] -= under.min()
    sizes = np.array([[size, side * size, size] for size in (0.87, 1.0, 1.13) for side in (1, -1)])
    return bool(Closures.of(local / sizes[:, None]).any.any())


def _lever_m(palms: Float[Array, "hands 3"], up: Array) -> float:
    """Seen from above, how far the centre of mass is from the one palm, or from the stretch between the two."""
    first, last = (palms - np.outer(palms @ up, up))[[0, -1]]
    span = last - first
    return float(np.linalg.norm(first + np.clip(-first @ span / max(span @ span, 1e-9), 0, 1) * span))


@lru_cache(maxsize=2048)
def _hand_on(
    shape: Shape, place: int, facing: tuple[float, ...], fingers: tuple[float, ...], force: tuple[float, ...]
) -> tuple[Float[Array, "3"], Purchase, bool]:
    """For a palm at one of the shape's points: the way that it faces, its purchase, and whether it is on a wire.

    It faces into the surface, where that is flat and the palm roughly faces it.
    """
    (near, flat, is_wire), normal = _patch(shape, place), np.array(facing)
    if flat is not None and abs(cosine := flat @ normal) > 0.5:
        normal = flat * np.sign(cosine)
    return normal, _purchase(near, normal, np.array(fingers), np.array(force)), is_wire


@lru_cache(maxsize=512)
def _patch(shape: Shape, place: int) -> tuple[Float[Array, "n 3"], Float[Array, "3"] | None, bool]:
    """The points round one, from there; their normal, if they lie flat; and whether they are of a wire."""
    near = shape.cloud.around(shape.points[place], HAND.fingers_hook + HAND.half_width) - shape.points[place]
    close = near.compress(lengths(near) < HAND.heel_hooks, axis=0)
    (spreads, wider), (axes, _) = np.linalg.eigh([_covariance(close), _covariance(near)])
    return near, axes[:, 0] if spreads[0] < 0.02 * spreads[1] else None, 2 * max(wider[1], 0.0) ** 0.5 < HAND.wire


def _covariance(points: Float[Array, "n 3"]) -> Float[Array, "3 3"]:
    """Several times as fast as `np.cov`, of which a search for grasps would make thousands of calls."""
    mean = np.ones(len(points)) @ points / len(points)
    return points.T @ points / len(points) - np.outer(mean, mean)


def _purchase(near: Float[Array, "n 3"], normal: Array, fingers: Array, force: Array) -> Purchase:
    """By how far the surface under the hand goes on: in eight directions round the palm, and against the force."""
    fingers, against = unit(fingers - (fingers @ normal) * normal), (force @ normal) * normal - force
    x, y, z = normal
    across = np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]])  # `vectors @ across` is the normal crossed with each
    around = _COS * fingers + _SIN * (fingers @ across)
    ways = np.concatenate([around, unit(against)[None]])
    extents = _extents(near, normal, ways, ways @ across, HAND.cups, HAND.half_width, HAND.gap)
    if (extents[:4] + extents[4:8]).min() < HAND.wraps:
        return Purchase.WRAPPED
    reach = np.interp(ways[-1] @ fingers, (0, 1), (HAND.heel_hooks, HAND.fingers_hook))
    return Purchase.HOOKED if np.linalg.norm(against) > 0.5 and extents[-1] < reach else Purchase.FLAT


@kernel
def _extents(
    near: Float[Array, "n 3"],
    normal: Float[Array, "3"],
    ways: Float[Array, "ways 3"],
    asides: Float[Array, "ways 3"],
    cups_m: float,
    half_width_m: float,
    gap_m: float,
) -> Float[Array, "ways"]:
    """How far the points under a palm go on each way, in a strip of its width, until the first gap."""
    extents, along = np.empty(len(ways)), np.empty(len(near))
    for way in range(len(ways)):
        count, reached, farthest = 0, -1.0, 0.0
        for k in range(len(near)):
            x, y, z = near[k, 0], near[k, 1], near[k, 2]
            along[count] = x * ways[way, 0] + y * ways[way, 1] + z * ways[way, 2]
            in_line = abs(x * asides[way, 0] + y * asides[way, 1] + z * asides[way, 2]) < half_width_m
            count += in_line & (x * normal[0] + y * normal[1] + z * normal[2] < cups_m)
        while farthest > reached:
            reached = farthest
            for k in range(count):
                farthest = max(farthest, along[k] if along[k] - reached <= gap_m else 0.0)
        extents[way] = farthest
    return extents


def _flat_n(normal: Array, fingers: Array, way: Array | None, up: Array, squeeze_n: float) -> float:
    """What a palm gives by pressure and friction alone. Pressing down on what slides adds to its friction."""
    square = float(normal @ (up if way is None else way))
    across = np.sqrt(max(1 - square**2, 0.0))
    if across < STRENGTH.skin_friction * square:  # within the cone of friction
        return STRENGTH.push_n
    gain = square + STRENGTH.skin_friction * across
    if squeeze_n or way is None:
        return max(gain * squeeze_n, 0.0)
    braced = normal @ up > 0.5 or (normal @ up < -0.5 and fingers @ way > 0.5) or square > 0.5
    return max(gain + STRENGTH.floor_friction * (normal @ up), 0.0) * (STRENGTH.push_n if braced else STRENGTH.rest_n)


@lru_cache(maxsize=32)
def firm_up_to(plant: Shape) -> float:
    """The z at which the leaves begin: the top of the pot, or of a bare stem that stands in it."""
    slices = ((plant.points[:, 2] + plant.rest_height_m) / SLICE_M).astype(int)
    plans = (plant.points[slices == k, :2] for k in range(slices.max() + 1))
    widths = np.array([np.ptp(plan, axis=0).max() if len(plan) else 0.0 for plan in plans])
    top = min(3, len(widths))  # a foot or a saucer says nothing of the pot
    while top < HIGHEST_POT * len(widths) and NECK * widths[top - 1] < widths[top] < FLARE * widths[top - 2]:
        top += 1
    while top < len(widths) and widths[top] < HAND.wraps:
        top += 1
    return top * SLICE_M - plant.rest_height_m
