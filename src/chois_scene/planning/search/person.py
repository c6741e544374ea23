"""The room that a person of some height and girth takes up: walking, standing, and with the hands on something.

Its discs are the girth of the body's collision spheres, set apart by as much as legs and arms swing.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...body.collision import AXIS_AHEAD_M, Girth, usual_girth
from ...body.posture import HEAD_RADIUS_M, Posture
from ...body.skeleton import OUTWARD
from ...core.steps import USUAL_HEIGHT_M
from ...geometry.transforms import Y
from ...scenes.occupied import Band
from .footprints import Discs, Footprint, band_of

LEGS = (0.0, 0.7)
"""This band, and every length below, is of someone of the usual height."""
HEAD_ROOM_M = 0.06
FOOT_M, FEET = 0.14, ((0.045, 0.09), (0.045, -0.09))
"""The radius and the middles of discs round the feet and legs of someone who steps sideways."""
WAIST, BELLY_SWAY = (0.85, 1.2), 0.35
"""The heights of a disc round a stout waist, and the share of the belly that is added for its sway in a sidestep."""
BOTH = np.ones(2, bool)
Sides = Bool[Array, "2"]


@dataclass(frozen=True)
class Person:
    height_m: float = USUAL_HEIGHT_M
    sidles: bool = False
    """Whether their legs need only the room that they take in a sidestep."""
    wider_m: float = 0.0
    """How much more than the usual body they take up at the hips, at the chest, and in front; at the usual height."""
    broader_m: float = 0.0
    belly_m: float = 0.0
    shins: float = 1.0
    """The height of their knees, as a share of the usual one for someone as tall."""

    @classmethod
    def of(cls, height_m: float, girth: Girth) -> "Person":
        """Someone slim needs the usual room, since their feet and hands go where the usual body's would."""
        more = (getattr(girth, part) - getattr(usual_girth(), part) for part in ("hips_m", "chest_m", "belly_m"))
        wider_m, broader_m, belly_m = (round(max(part, 0.0), 2) for part in more)
        return cls(height_m, wider_m=wider_m, broader_m=broader_m, belly_m=belly_m)

    @property
    def size(self) -> float:
        return self.height_m / USUAL_HEIGHT_M

    @property
    def sitting_size(self) -> float:
        """As `size`, for how high a seat is to them."""
        return self.size * self.shins

    @property
    def radius_m(self) -> float:
        return self.size * (FOOT_M if self.sidles else self._hips_m)

    @property
    def bands(self) -> list[Band]:
        """The heights of legs, trunk and head."""
        return [self._band(usual) for usual in _usual_bands()]

    @property
    def walking(self) -> Footprint:
        legs = self._part(LEGS, self._hips_m, (AXIS_AHEAD_M, 0.04), (AXIS_AHEAD_M, -0.04))
        return self._stepping(legs + self.swinging(BOTH) + self._head)

    @property
    def standing(self) -> Footprint:
        return self.holding(~BOTH)

    def holding(self, used: Sides) -> Footprint:
        """Without the arms that are `used`. Any other hangs still."""
        return _holding(self, *used.tolist())

    def _without_arms(self, used: Sides) -> Footprint:
        hips = self._part((0.0, 0.95), self._hips_m, (AXIS_AHEAD_M, 0.03), (AXIS_AHEAD_M, -0.03))
        chest = self._part((0.95, usual_girth().chin_height_m), 0.14 + self.broader_m, (0.02, 0.1), (0.02, -0.1))
        return self._stepping(hips + chest + self._head + self._arms(~used, 0.12))

    def swinging(self, sides: Sides) -> Footprint:
        return self._arms(sides, 0.15)

    def reaching(self, palms: Float[Array, "2 3"], used: Sides) -> Footprint:
        """The arms that are `used`, and the trunk bent as far as it takes to put the palms there."""
        middle, size = palms.mean(axis=0), self.size
        pose = Posture.reaching(middle[0], middle[2], size)

        def part(height: float, below: float, above: float, radius: float, centres: Array) -> Footprint:
            """Its heights are rounded to 5 cm: a posture is known no better."""
            low, high = (round(20 * end) / 20 for end in (height - size * below, height + size * above))
            return Footprint((Discs(band_of(low, high), centres, size * radius),))

        elbows = np.column_stack([np.full(2, pose.elbows[0]), size * 0.22 * OUTWARD])[used]
        arms = part(pose.elbows[1], 0.08, 0.15, 0.05, elbows)
        arms += part((pose.elbows[1] + middle[2]) / 2, 0.08, 0.08, 0.05, 0.45 * elbows + 0.55 * palms[used, :2])
        if pose.head[0] <= size * 0.12:
            return arms
        (head_x, head_z), (x, z), (hips_x, hips_z) = pose.head, pose.shoulders, pose.pelvis / size
        head = part(head_z, HEAD_RADIUS_M + 0.02, 0.17, HEAD_RADIUS_M, np.array([[head_x, 0.0]]))
        shoulders = part(z, 0.16, 0.12, 0.13, np.column_stack([[x, x], size * 0.11 * OUTWARD]))
        return (
            arms
            + head
            + shoulders
            + self._part(_usual_bands()[1] if hips_z > 0.8 else LEGS, 0.16 + self.wider_m, (hips_x - 0.02, 0.0))
        )

    def withdrawing(self, palms: Float[Array, "2 3"], used: Sides) -> Footprint:
        """The hands that are `used`, on their way between the palms' places and the sides. They swing outwards."""
        hanging = self.size * np.column_stack([np.full(2, 0.08), 0.25 * OUTWARD, np.full(2, 0.88)])
        layers = []
        for share, outwards_m in ((0.25, 0.06), (0.5, 0.08), (0.8, 0.05)):
            hands = palms + share * (hanging - palms) + outwards_m * OUTWARD[:, None] * Y
            height = round(10 * hands[:, 2].mean()) / 10
            layers.append(Discs(band_of(height - 0.1, height + 0.1), hands[used, :2], 0.05 * self.size))
        return Footprint(tuple(layers))

    def _stepping(self, body: Footprint) -> Footprint:
        """For someone who sidles, with the hips' discs only above the legs. Sideways, a belly takes room too."""
        if not self.sidles:
            return body
        top, hips_m = self.bands[0][1], self.size * self._hips_m
        layers = (replace(one, band=(top, one.band[1])) if one.radius_m == hips_m else one for one in body.layers)
        above = Footprint(tuple(one for one in layers if one.band[1] > one.band[0]))
        waist_m = usual_girth().belly_m + (self.belly_m + self.wider_m) / 2 + BELLY_SWAY * self.belly_m
        waist = [((self.belly_m - self.wider_m) / 2, 0.0)] if self.belly_m else []
        return above + self._part(LEGS, FOOT_M, *FEET) + self._part(WAIST, waist_m, *waist)

    @property
    def _hips_m(self) -> float:
        return usual_girth().hips_m + self.wider_m

    @property
    def _head(self) -> Footprint:
        return self._part(_usual_bands()[2], usual_girth().head_m, (AXIS_AHEAD_M, 0.0))

    def _arms(self, sides: Sides, radius_m: float) -> Footprint:
        return self._part(_usual_bands()[1], radius_m, *((0.02, (0.14 + self.wider_m) * out) for out in OUTWARD[sides]))

    def _band(self, usual: Band) -> Band:
        return band_of(self.size * usual[0], self.size * usual[1])

    def _part(self, band: Band, radius_m: float, *centres: tuple[float, float]) -> Footprint:
        layer = Discs(self._band(band), self.size * np.array(centres), self.size * radius_m)
        return Footprint((layer,) if centres else ())


USUAL = Person()


@lru_cache(maxsize=16)
def _holding(person: Person, *used: bool) -> Footprint:
    return person._without_arms(np.array(used))


def _usual_bands() -> tuple[Band, Band, Band]:
    chin_m = usual_girth().chin_height_m
    return LEGS, (LEGS[1], chin_m), (chin_m, USUAL_HEIGHT_M + HEAD_ROOM_M)
