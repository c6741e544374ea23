"""The syntax tree: a clause has a verb, noun phrases for its objects, and place phrases."""

from dataclasses import dataclass, field, replace
from typing import Any

from ...core.steps import QUICKLY, SLOWLY
from ...scenes.room_words import room_kind
from ..lexicon import ParseError
from ..nouns import head_of, is_plural

MOST_MODIFIERS = 3
PACES = {"slowly": SLOWLY, "quickly": QUICKLY}


class NameWord(str):
    """A word that was typed as part of a name: in quotes, or with a capital in the middle of a sentence."""


@dataclass(frozen=True, eq=False)
class NounPhrase:
    """The words for one thing: "the chair by the window". Compared by identity, so equal means the same referent."""

    noun: str
    """With its adjectives. `it` or `them` for a pronoun. It ends in `one` in "the big one"."""
    determiner: str = ""
    """`the`, `a`, `another`, `other`, `all` or none."""
    count: int = 1
    modifiers: tuple["PlacePhrase", ...] = ()
    """The places that say which one is meant."""

    @property
    def head(self) -> str:
        return head_of(self.noun)

    @property
    def is_room(self) -> bool:
        return room_kind(self.noun) is not None

    @property
    def is_pronoun(self) -> bool:
        return self.noun in ("it", "them")

    def modified_by(self, places: "list[PlacePhrase]") -> "NounPhrase":
        if places and (self.is_pronoun or len(self.modifiers) + len(places) > MOST_MODIFIERS):
            raise ParseError(f"{str(places[0])!r} cannot be used to tell which {self.noun!r} is meant; leave it out")
        return replace(self, modifiers=(*self.modifiers, *places)) if places else self

    def __str__(self) -> str:
        quantifier = [self.determiner] if self.determiner in ("another", "other", "all") else []
        return " ".join([*quantifier, self.noun, *map(str, self.modifiers)])


@dataclass(frozen=True)
class PlacePhrase:
    """A prepositional phrase: "next to the sofa"."""

    relation: str
    words: str
    """The preposition, as it was typed."""
    things: tuple[NounPhrase, ...]
    role: str = ""
    """What its wording shows it to be: a `goal` ("onto the bed"), a `modifier` ("that is on the bed"), a `room`
    ("in the hall": a modifier unless it is the only place), a `side` (a bare "on the right"), or none."""
    present: bool = False
    """Whether it was said as "where the sofa is"."""

    def __str__(self) -> str:
        things = (f"the {one}" if one.determiner in ("the", "other") else str(one) for one in self.things)
        return f"{self.words} {' and '.join(things)}"


def destination_near(landmark: NounPhrase) -> PlacePhrase:
    return PlacePhrase("near", "to", (landmark,), "goal")


@dataclass(frozen=True)
class Direction:
    """How a step is to be done, as in `Step`."""

    speed: float | None = None
    seconds: float | None = None
    mass: str | None = None
    seed: int | None = None
    passing: tuple[tuple[str, NounPhrase | None], ...] = ()
    pauses: tuple[tuple[NounPhrase, float], ...] = ()
    """Where, and for how many seconds."""

    def joined(self, other: "Direction") -> "Direction":
        both: dict[str, Any] = {"passing": self.passing + other.passing, "pauses": self.pauses + other.pauses}
        for name in ("speed", "seconds", "mass", "seed"):
            if len(said := {getattr(self, name), getattr(other, name)} - {None}) > 1:
                raise ParseError(f"one step is given its {name} twice; keep one")
            both[name] = next(iter(said), None)
        return Direction(**both)


@dataclass
class Clause:
    """One verb with its objects and places, and its link to the clause before. Filled in as its words are read."""

    join: str = "."
    """The strongest separator between it and the clause before: none, ",", "and", "but", "then", ";" or "."."""
    apart: bool = False
    """Whether "then" or a full stop separates it from that clause, and not only ", and"."""
    order: str = ""
    """`before` or `after` if it opens with such a word; `first`, `earlier`, `last`, or `finally`."""
    mood: str = ""
    """`wish`, `ensure` or `cause` after "I want", "make sure" or "make"; `state` if it only says where a thing is."""
    verb: str = ""
    """Its verb class in `VERBS`, `same` for "do the same with", or none."""
    action: str = ""
    """The action that lists that verb in `ACTIONS`, if any does. It differs from the class where two share a verb."""
    word: str = ""
    """The last word of that verb, as it was typed."""
    narrated: bool = False
    """Whether it says who does it, after which any verb may be inflected."""
    inflected: bool = False
    """Whether its verb is not in the plain form, which lets the next one follow suit."""
    passive: bool = False
    upright: bool = False
    """Whether its verb says to stand, as in "stand still"."""
    down: bool = False
    """Whether it holds the word "down", as "set it down" does. Likewise `back`."""
    back: bool = False
    directed: bool = False
    """Whether a particle gives a direction: "take it out", but not "pick it up", where it is part of the verb."""
    things: list[NounPhrase] = field(default_factory=list)
    places: list[PlacePhrase] = field(default_factory=list)
    origin: NounPhrase | None = None
    """Where a walk starts, or what the person gets up from."""
    named_in_reason: str = ""
    """A piece of furniture named in a reason just before it."""
    there: str = ""
    """`here` or `there`, if such a word stands for its destination."""
    follows: bool = False
    """Whether it opens with "followed by"."""
    also: bool = False
    speed: float | None = None
    hands: str | None = None
    seconds: float | None = None
    direction: Direction = Direction()
    doer: str = "first"
    """One of `DOERS`."""
    together: bool = False
    """Whether it is done with the other person."""

    @property
    def has_several(self) -> bool:
        return len(self.things) > 1 or any(
            one.count > 1 or one.determiner == "all" or one.noun == "them" or is_plural(one.noun) for one in self.things
        )

    def set_speed(self, speed: float | None) -> None:
        if speed and self.speed not in (None, speed):
            raise ParseError("one move is asked to be both slow and quick; choose one pace")
        self.speed = speed or self.speed

    def set_hands(self, hands: str | None) -> None:
        asked = {self.hands, hands} - {None}
        asked -= {"one"} if asked & {"left", "right"} else set()
        if len(asked) > 1:
            raise ParseError("one move is asked to be made with different hands; choose the same hands throughout")
        self.hands = next(iter(asked), None)
