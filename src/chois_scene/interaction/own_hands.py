"""A timeline's contacts for a body from a file: the skin of its own palms just touches, and its fingers' stays out."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.body import Body
from ..body.hand_fit import HandSkin, hand_skin_of
from ..core.contacts import Contact
from ..core.timeline import Timeline
from ..geometry.transforms import Z, rigid
from .cleanup import grips_of

ALONG_M = 0.0, -0.01, 0.01, -0.02, 0.02, -0.03, -0.04
"""The moves along the fingers that are tried, since a short palm may miss an edge that a long one lies on."""
UNEVEN_M = 0.006
"""A palm that slides is to keep its distance to within this."""
PASSES, SETTLED_M = 3, 0.002
"""The fingers close anew after each move, and that changes the skin at their roots."""


def with_own_hands(timeline: Timeline, body: Body) -> Timeline:
    def key(contact: Contact) -> tuple[object, ...]:
        return contact.effector, contact.target, *contact.position

    def as_fitted(contact: Contact) -> Contact:
        own = fitted.get(key(contact), contact)
        return replace(contact, position=own.position, flexions=own.flexions)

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
        """Moved along its fingers as little as gives the palm something to lie on at every stage of its grip."""
        tried = []
        for moved in (self._closed(_moved(contact, along_m * contact.fingers)) for along_m in ALONG_M):
            rooms_m = self._rooms_m(moved)
            tried.append((np.ptp(rooms_m) if np.isfinite(rooms_m).all() else np.inf, moved))
            if tried[-1][0] < UNEVEN_M:
                break
        return min(tried, key=lambda one: one[0])[1]

    def _closed(self, contact: Contact) -> Contact:
        contact, timeline = replace(contact, flexions=None), self._timeline
        (grip,) = grips_of([contact], timeline.entities, self._hand.skeleton, timeline.handlings)
        stages = self._stages(replace(contact, flexions=grip.flexions))
        return replace(contact, flexions=np.array([self._hand.opened(own, self._shape, at) for own, at in stages]))

    def _rooms_m(self, contact: Contact) -> Float[Array, "stages"]:
        return np.array([self._hand.room_m(own, self._shape, at) for own, at in self._stages(contact)])

    def _stages(self, contact: Contact) -> list[tuple[Float[Array, "row joint"], Float[Array, "4 4"]]]:
        """The fingers' flexion at each, and the wrist's pose on the shape."""
        assert contact.flexions is not None
        wrist = contact.target_from_wrist(self._hand.skeleton)
        slid_m = np.linspace(0, self._grasp.slide_m, len(contact.flexions))
        return [(own, rigid(np.eye(3), -by_m * Z) @ wrist) for own, by_m in zip(contact.flexions, slid_m)]


def _moved(contact: Contact, by: Float[Array, "3"]) -> Contact:
    return replace(contact, position=contact.position + by)
