"""Holds (carry, push, pull), and the grasp that takes one on an object. The bundled model knows only these holds."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body.kinematics import Poses
from ..body.skeleton import OUTWARD, SIDES, WRISTS
from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import to_stance, turn_xy
from .contacts import PALMS, Contact


@dataclass(frozen=True)
class Gait:
    """Cruising speeds in m/s, and the turn rate in degrees per second."""

    forward: float
    backward: float
    sideways: float
    turn_rate: float
    backs_up: bool = False
    """Whether the usual way to go is backwards."""
    terrain: Terrain = FLAT
    """Steps and sills on it slow the pace."""

    def seconds(self, ahead_m: Array, left_m: Array, turn: Array) -> Array:
        """How long small moves take, given in the mover's own frame."""
        along = np.maximum(ahead_m / self.forward, ahead_m / -self.backward)
        return np.sqrt(along**2 + (left_m / self.sideways) ** 2 + (turn / (self.turn_rate * np.pi / 180)) ** 2)


@dataclass(frozen=True)
class Hold:
    """One manner of moving an object, with the object ahead. Lengths are in metres."""

    name: str
    gait: Gait
    grip_heights: tuple[float, float]
    """The lowest and highest that the palms may be when taking hold or letting go."""
    best_grip_height: float
    leg_room: float
    """How far ahead of the pelvis the object stays at shin height while walking."""
    tilt_deg: float
    """How far the object's top leans in transit: towards the person, or away from one who pushes."""
    largest_side: float
    carry_height: float | None = None
    """The palms' height in transit; None if the object stays on the floor."""
    grip_below_top: float = 0.3
    """Where a lifted object is best held, as a share of its height."""
    hands: str = "both"
    """Or `left`, or `right`."""
    size: float = 1.0
    """The person's height, as a share of the bundled body's."""
    belly_m: float = 0.0
    """How much farther ahead their trunk reaches than that body's would."""

    def taken(self, hands: str, size: float, belly_m: float = 0.0) -> "Hold":
        """A hold of the table, as someone of that size takes it with those hands."""
        return replace(
            self,
            grip_heights=(self.grip_heights[0], size * self.grip_heights[1]),
            best_grip_height=size * self.best_grip_height,
            leg_room=size * self.leg_room,
            carry_height=self.carry_height and size * self.carry_height,
            hands=hands,
            size=size,
            belly_m=size * belly_m,
        )

    @property
    def lifts(self) -> bool:
        return self.carry_height is not None


WALK = Gait(forward=1.0, backward=0.45, sideways=0.35, turn_rate=90)
HOLDS = {
    hold.name: hold
    for hold in (
        Hold("carry", Gait(0.8, 0.58, 0.52, 120), (0.12, 1.4), 0.88, 0.36, 10.0, 1.0, carry_height=1.05),
        Hold("push", Gait(0.78, 0.52, 0.5, 98), (0.25, 1.25), 1.08, 0.44, 1.0, 1.7),
        Hold("pull", Gait(0.4, 0.6, 0.3, 62, backs_up=True), (0.25, 1.25), 1.14, 0.39, 10.0, 1.7),
    )
}
LOW_CARRY = replace(HOLDS["carry"], carry_height=0.78, grip_below_top=0.15)
"""For where there is no room to lift an object to the usual height, as for a chair at its table."""
HIGH_CARRY = replace(HOLDS["carry"], grip_below_top=0.58)
"""Held lower down, an object rides higher, and clears a table."""
RAISED_CARRY = replace(HIGH_CARRY, carry_height=1.2)
"""Held at the chest, a chair passes over a bed."""
HAND_CARRY = replace(HOLDS["carry"], gait=Gait(0.92, 0.45, 0.35, 95), grip_heights=(0.0, 1.9), tilt_deg=0.0)
"""For a small thing, which stays level and hardly slows the walk."""
FARTHEST_GRIP_M = 0.74
"""How far ahead of the pelvis the palms may go, leaning."""
LONGEST_SLIDE_M = 0.15
"""The most that `Grasp.slide_m` may be."""
UPRIGHT_WITHIN_M = 0.25
"""An object comes to its full tilt only this far from where it rests."""


@dataclass(frozen=True)
class Grasp:
    """How a hold is taken on one object. Hands are (left, right), and vectors are in the object's frame.

    With one hand, both rows describe that hand.
    """

    hold: Hold
    heading: float
    """The direction that the person faces."""
    palms: Float[Array, "2 3"]
    normals: Float[Array, "2 3"]
    """The way that each palm faces: into the object."""
    fingers: Float[Array, "2 3"]
    stand_off: Float[Array, "2"]
    """The object's position in the person's frame (x ahead, y left) when it is taken up or set down."""
    transit: Float[Array, "3"]
    """The object's position in the person's frame on the way, before its tilt."""
    tilt: float
    slide_m: float = 0.0
    """How far the palms slide down a lifted object, once it is off its support, to get the fingers under an edge."""
    clearing: Float[Array, "2 2"] | None = None
    """For a small thing, where it is taken and where it is set down: its lift and its draw, as in `clearing.py`."""

    @property
    def used(self) -> Bool[Array, "2"]:
        return np.array([self.hold.hands in (side, "both") for side in SIDES])

    @property
    def is_small(self) -> bool:
        """Whether it is on a small thing, which stays level and keeps to its way in and out."""
        return self.clearing is not None

    def contacts(self, entity: str, first: int, last: int, reach: int = 0, withdraw: int = 0) -> tuple[Contact, ...]:
        """One for each hand that it uses."""
        return tuple(
            Contact(
                hand, entity, self.palms[hand], self.normals[hand], self.fingers[hand], first, last, reach, withdraw
            )
            for hand in PALMS
            if self.used[hand]
        )

    @property
    def spare_reach_m(self) -> float:
        """How much farther away than `stand_off` the object can still be held."""
        ahead = self.stand_off[0] + self.as_faced(self.palms)[:, 0].mean()
        return max(float(self.hold.size * FARTHEST_GRIP_M - ahead), 0.0)

    def as_faced(self, points: Float[Array, "... 3"]) -> Float[Array, "... 3"]:
        """Object-frame vectors in the person's axes."""
        return turn_xy(points, -self.heading)


def grasp_of(poses: Poses, object_pose: Float[Array, "4 4"], used: Bool[Array, "2"], hold: Hold) -> Grasp:
    """The grasp that the first frame shows."""
    turn, position, stance = object_pose[:3, :3], object_pose[:3, 3], poses.stances[0]
    rows = [0, 1] if used.all() else [int(used.argmax())] * 2
    hands, place = (turn.T @ poses.global_rotations[0, WRISTS])[rows], to_stance(stance, position)
    return Grasp(
        hold=replace(hold, hands="both" if used.all() else SIDES[rows[0]]),
        heading=float(stance[2] - np.arctan2(turn[1, 0], turn[0, 0])),
        palms=(poses.palms[0, rows] - position) @ turn,
        normals=-hands[..., 1],
        fingers=hands[..., 0] * OUTWARD[rows, None],
        stand_off=place[:2],
        transit=place,
        tilt=0.0,
    )


def tilt_pivot(hold: Hold, faced_points: Float[Array, "n 3"], faced_palms: Float[Array, "2 3"]) -> Float[Array, "3"]:
    """What a held object tilts about, in the person's axes: the grip if lifted, else its nearest edge on the floor."""
    if hold.lifts:
        return faced_palms.mean(axis=0)
    base = faced_points[faced_points[:, 2] < faced_points[:, 2].min() + 0.003]
    return base[base[:, 0].argmin()]


def tilted(faced_points: Float[Array, "n 3"], pivot: Float[Array, "3"], tilt: float) -> Float[Array, "n 3"]:
    cos, sin = np.cos(tilt), np.sin(tilt)
    turn = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    return (turn @ faced_points.mT).mT + (pivot - turn @ pivot)
