"""The moments of one hold. Unlike waypoints, they fall on any frame."""

from itertools import pairwise
from typing import NamedTuple


class Events(NamedTuple):
    """Frames. A hold that is not let go has the last frame for `lower` and all after it.

    One that an earlier step began has 0 for `in_transit` and all before it.
    """

    reach: int
    """The hands start towards the object."""
    arrive: int
    """The person stands at it."""
    touch: int
    lift_off: int
    """The object starts to move."""
    set_off: int
    """So does the person."""
    in_transit: int
    """The object has its place before them."""
    lower: int
    """It starts to leave that place."""
    halt: int
    set_down: int
    release: int
    leave: int
    """The person may walk again."""
    hands_free: int
    end: int
    """At a waypoint."""

    @property
    def in_hand(self) -> bool:
        """Whether the object is held from the first frame."""
        return self.in_transit == 0

    def delayed(self, frames: int) -> "Events":
        return Events(*(frame + frames for frame in self))

    @property
    def disorder(self) -> tuple[str, str] | None:
        """Two events that are the wrong way round, if any are. The hands and the feet each keep their own order."""
        hands = "reach touch lift_off in_transit lower set_down release hands_free end"
        feet = "arrive touch lift_off set_off halt set_down release leave end"
        pairs = (pair for order in (hands, feet) for pair in pairwise(order.split()))
        return next(((first, then) for first, then in pairs if getattr(self, first) > getattr(self, then)), None)
