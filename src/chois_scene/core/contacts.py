"""A contact: a part of the body that is meant to touch something, where, and for how long."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from jaxtyping import Float
from numpy import ndarray as Array

from ..body.skeleton import OUTWARD, Skeleton
from ..geometry.transforms import frame, rigid

OUTLASTS_FRAMES = 60
"""A contact that a timeline neither begins nor ends is taken to go on this long beyond it."""


class Effector(IntEnum):
    """The palms' values index pairs of joints, such as `WRISTS`."""

    LEFT_PALM = 0
    RIGHT_PALM = 1
    PELVIS = 2


PALMS = Effector.LEFT_PALM, Effector.RIGHT_PALM


@dataclass(frozen=True)
class Contact:
    """The clean-up solves it by inverse kinematics, and guidance lets the effector touch its target meanwhile."""

    effector: Effector
    target: str
    """An entity's name. The three vectors are in that entity's frame."""
    position: Float[Array, "3"]
    normal: Float[Array, "3"]
    """The way that the effector faces: into the target."""
    fingers: Float[Array, "3"]
    first: int
    last: int
    reach_frames: int = 0
    """How long the effector takes to get there, before `first`. Zero if it is there already."""
    withdraw_frames: int = 0
    """How long it takes to leave, after `last`. Zero if it stays."""
    flexions: Float[Array, "stages finger joint"] | None = None
    """As in `Grip`, once they are fitted to a hand's own skin. No plan stores them."""

    def target_from_wrist(self, skeleton: Skeleton) -> Float[Array, "4 4"]:
        """In the rest pose the fingers point outwards and the palms face down."""
        rotation = frame(self.fingers * OUTWARD[self.effector], -self.normal)
        return rigid(rotation, self.position - rotation @ skeleton.palms[self.effector])

    def delayed(self, frames: int) -> "Contact":
        return replace(self, first=self.first + frames, last=self.last + frames)


def merged(contacts: Iterable[Contact]) -> list[Contact]:
    """In order of time, with a contact that several segments hand on to each other made one."""
    whole = list[Contact]()
    for contact in sorted(contacts, key=lambda one: (one.effector, one.first)):
        if whole and _continues(whole[-1], contact):
            whole[-1] = replace(whole[-1], last=contact.last, withdraw_frames=contact.withdraw_frames)
        else:
            whole.append(contact)
    return sorted(map(_outlasting, whole), key=lambda one: one.first)


def _continues(earlier: Contact, later: Contact) -> bool:
    same = (earlier.effector, earlier.target) == (later.effector, later.target)
    return same and not earlier.withdraw_frames and later.first <= earlier.last


def _outlasting(contact: Contact) -> Contact:
    first = contact.first if contact.reach_frames else contact.first - OUTLASTS_FRAMES
    return replace(
        contact, first=first, last=contact.last if contact.withdraw_frames else contact.last + OUTLASTS_FRAMES
    )
