"""A clause: a verb, things and places, and how it is joined to the one before."""

from dataclasses import dataclass, field

from ...core.steps import QUICKLY, SLOWLY
from ..nouns import is_plural
from ..tables import Unclear
from .parts import Mention, Place

PACES = {"slowly": SLOWLY, "quickly": QUICKLY}


@dataclass
class Clause:
    """Filled in as its words are read."""

    join: str = "."
    """The loosest of the marks and words that part it from the clause before."""
    apart: bool = False
    """Whether "then" or a full stop parts it from that clause, and not only ", and"."""
    order: str = ""
    """`before` or `after` if it opens with such a word; `first`, `earlier`, `last`, or `finally`."""
    mood: str = ""
    """`wish`, `ensure` or `cause` after "I want", "make sure" or "make"; `state` if it only says where a thing is."""
    verb: str = ""
    """Its kind of verb, `same` for "do the same with", or none."""
    word: str = ""
    """The last word of that verb, as it was typed."""
    narrated: bool = False
    """Whether it says who does it, after which any verb may be inflected."""
    inflected: bool = False
    """Whether its verb is not in the plain form, which lets the next one follow suit."""
    passive: bool = False
    down: bool = False
    """Whether it says so, as in "set it down"."""
    back: bool = False
    things: list[Mention] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    origin: Mention | None = None
    """Where a walk starts."""
    aside: str = ""
    """A piece of furniture named in a reason just before it."""
    there: str = ""
    follows: bool = False
    """Whether it opens with "followed by"."""
    also: bool = False
    speed: float | None = None
    hands: str | None = None

    @property
    def has_several(self) -> bool:
        return len(self.things) > 1 or any(
            one.count > 1 or one.determiner == "all" or one.noun == "them" or is_plural(one.noun) for one in self.things
        )

    def set_speed(self, speed: float | None) -> None:
        if speed and self.speed not in (None, speed):
            raise Unclear("it asks for one move to be both slow and quick")
        self.speed = speed or self.speed

    def set_hands(self, hands: str | None) -> None:
        asked = {self.hands, hands} - {None}
        asked -= {"one"} if asked & {"left", "right"} else set()
        if len(asked) > 1:
            raise Unclear("it asks for one move to be made with different hands")
        self.hands = next(iter(asked), None)
