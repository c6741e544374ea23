"""A timeline's contacts for a body from a file: the skin of its own palms just touches, and its fingers' stays out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.body import Body
from ..body.hand_fit import HandSkin, hand_skin_of
from ..core.contacts import Contact
from ..core.timeline import Timeline
from ..geometry.transforms import Z, about, rigid, unit
from .cleanup import grips_of

TILTS = 0.1, 0.2, 0.3
"""The turns that are tried, which lift the wrist, since a thick heel of the hand may keep the palm off."""
ALONG_M = -0.01, 0.01, -0.02, 0.02, -0.03, -0.04
"""The moves along the fingers that are tried, since a short palm may miss an edge that a long one lies on."""
CLOSE_M = 0.005
"""Nothing more is tried for a palm that is this near."""
PASSES, SETTLED_M = 3, 0.002
"""The fingers close anew after each move, and that changes the skin at their roots."""


def with_own_hands(timeline: Timeline, body: Body) -> Timeline:
    def key(contact: Contact) -> tuple[object, ...]:
        return contact.effector, contact.target, *contact.position

    def as_fitted(contact: Contact) -> Contact:
        own = fitted.get(key(contact), contact)
        return replace(contact, position=own.position, normal=own.normal, fingers=own.fingers, flexions=own.flexions)

    hands = [(one, hand_skin_of(body, one.effector)) for one in timeline.contacts]
    fitted = {key(one): _Fitting(one, timeline, hand).contact() for one, hand in hands if hand}
    segments = (replace(one, contacts=tuple(map(as_fitted, one.contacts))) for one in timeline.segments)
    return replace(timeline, segments=tuple(segments))


class _Fitting:
    def __init__(self, contact: Contact, timeline: Timeline, hand: HandSkin) -> None:
        self._planned, self._timeline, self._hand = contact, timeline, hand
        self._shape = timeline.entities[contact.target].shape
        holds = {(one.entity, one.contact.first): one.grasp for one in timeline.handlings}
        self._grasp = holds[contact.target, contact.first]

    def contact(self) -> Contact:
        """A small thing is held by the fingers, so there the palm only draws back."""
        contact = self._closed(self._planned) if self._grasp.is_small else self._on_the_shape(self._planned)
        for number in range(1, PASSES + 1):
            room_m = self._rooms_m(contact).min()
            may_approach = np.isfinite(room_m) and not self._grasp.is_small
            by_m = room_m if may_approach else min(room_m, 0.0)
            contact = _moved(contact, by_m * contact.normal)
            if abs(by_m) < SETTLED_M or number == PASSES:
                break
            contact = self._closed(contact)
        return contact

    def _on_the_shape(self, contact: Contact) -> Contact:
        """Tilted and moved along its fingers as far as lets the palm lie on the shape at every stage of its grip."""
        return self._best(self._best(self._closed(contact), _tilted, TILTS), _along, ALONG_M)

    def _best(self, contact: Contact, change: Callable[[Contact, float], Contact], amounts: Sequence[float]) -> Contact:
        least_m, best = self._gap_m(contact), contact
        for amount in amounts:
            if least_m < CLOSE_M:
                break
            if (gap_m := self._gap_m(tried := self._closed(change(contact, amount)))) < least_m:
                least_m, best = gap_m, tried
        return best

    def _gap_m(self, contact: Contact) -> float:
        """The palm's at its worst stage, once the hand has gone as far as it can."""
        rooms_m = self._rooms_m(contact)
        return float(rooms_m[:, 0].max() - rooms_m.min()) if np.isfinite(rooms_m).any() else np.inf

    def _closed(self, contact: Contact) -> Contact:
        contact, timeline = replace(contact, flexions=None), self._timeline
        (grip,) = grips_of([contact], timeline.entities, self._hand.skeleton, timeline.handlings)
        stages = self._stages(replace(contact, flexions=grip.flexions))
        return replace(contact, flexions=np.array([self._hand.opened(own, self._shape, at) for own, at in stages]))

    def _rooms_m(self, contact: Contact) -> Float[Array, "stages palm_heel"]:
        return np.array([self._hand.room_m(own, self._shape, at) for own, at in self._stages(contact)])

    def _stages(self, contact: Contact) -> list[tuple[Float[Array, "row joint"], Float[Array, "4 4"]]]:
        """The fingers' flexion at each, and the wrist's pose on the shape."""
        assert contact.flexions is not None
        wrist = contact.target_from_wrist(self._hand.skeleton)
        slid_m = np.linspace(0, self._grasp.slide_m, len(contact.flexions))
        return [(own, rigid(np.eye(3), -by_m * Z) @ wrist) for own, by_m in zip(contact.flexions, slid_m)]


def _tilted(contact: Contact, angle: float) -> Contact:
    turn = about(unit(np.cross(contact.fingers, contact.normal)), angle)
    return replace(contact, normal=turn @ contact.normal, fingers=turn @ contact.fingers)


def _along(contact: Contact, by_m: float) -> Contact:
    return _moved(contact, by_m * contact.fingers)


def _moved(contact: Contact, by: Float[Array, "3"]) -> Contact:
    return replace(contact, position=contact.position + by)
