"""Reads place phrases: where an object goes ("over to the sofa"), and where it comes from ("off the chair")."""

from ..lexicon import Cursor, Lexicon
from ..nouns import STANDING, SURFACES
from ..relations import PICKERS, RELATIONS
from .fillers import REASONS
from .noun_phrases import read_inside, read_noun_phrase, read_relation
from .syntax import NounPhrase, PlacePhrase
from .vocabulary import ARRIVALS, DEGREES, PARTICLES, RESULTS, THERE

MOST_PARTICLES = 6
"""Before one preposition. They are read again from each one if no preposition follows, so must be few."""
_REDUNDANT_TO = Lexicon("[up] to")
"""Before another preposition: "to beside the sofa"."""


def read_source(cursor: Cursor, thing: NounPhrase) -> PlacePhrase | None:
    """Where a thing is to be taken from."""
    start = cursor.at
    if cursor.peek() == "away" and cursor.peek(1) == "from":
        cursor.at += 2
        return PlacePhrase("source", "from", (read_noun_phrase(cursor, 1),), "modifier")
    if cursor.sees(PICKERS) != "source" or cursor.span(PARTICLES) > cursor.span(PICKERS) or cursor.peek(1) == "there":
        return None
    cursor.take(PICKERS)
    on_it = cursor.since(start) not in ("from", "out from", "out of")
    if place := read_relation(cursor, "modifier", 1):  # "from under the bed"
        return place
    source = read_noun_phrase(cursor, 1)
    if on_it or (source.head in SURFACES and thing.head not in STANDING):
        return PlacePhrase("on", "on", (source,), "modifier")
    return PlacePhrase("source", "from", (source,), "modifier")


def read_place(cursor: Cursor) -> PlacePhrase | None:
    """A relation with its landmarks. Where these go unsaid, as in "put it on top", they are "it"."""
    start = cursor.at
    if cursor.take(ARRIVALS):
        return PlacePhrase("near", "near", (read_noun_phrase(cursor),), "goal")
    if cursor.span(REASONS) > cursor.span(RELATIONS):
        return None
    role = "goal" if _read_particles(cursor) else ""
    if cursor.span(THERE) <= cursor.span(RELATIONS) and (
        place := read_relation(cursor, role, 0) or read_inside(cursor, role)
    ):
        return place
    cursor.at = start
    return None


def _read_particles(cursor: Cursor) -> bool:
    """Passes the words that lead up to a relation, and tells whether they speak of movement: "so it is", "over"."""
    moving = cursor.span(RESULTS) > cursor.span(RELATIONS) and bool(cursor.take(RESULTS))
    for _ in range(MOST_PARTICLES):
        length = cursor.span(_REDUNDANT_TO)
        if cursor.sees(DEGREES) and cursor.peek(cursor.span(DEGREES)) in ("closer", "nearer"):
            cursor.take(DEGREES)
        elif cursor.span(PARTICLES) > cursor.span(RELATIONS):
            moving |= cursor.take(PARTICLES) == "moving"
        elif length and length == cursor.span(RELATIONS) and _starts_a_place(cursor, length):
            moving = bool(cursor.take(_REDUNDANT_TO))
        elif not (moving and cursor.skip("here", "there")):
            break
    return moving


def _starts_a_place(cursor: Cursor, ahead: int) -> bool:
    particle = cursor.sees(PARTICLES, ahead) == "still"
    return bool(cursor.sees(RELATIONS, ahead + particle) or cursor.sees(RELATIONS, ahead))
