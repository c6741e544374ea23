"""Completes the frames of sitting, lying, standing up and looking, whose landmark is often left unsaid."""

from dataclasses import replace

from ...core.steps import ACTIONS
from ..lexicon import ParseError
from ..nouns import SEATS, TABLES
from .frames import SemanticFrame
from .syntax import Clause, NounPhrase, PlacePhrase
from .verbs import POSTURES
from .vocabulary import TOWARDS

_OUTWARD = ("out", "outside")


def own_place(clause: Clause, place: PlacePhrase | None, last: SemanticFrame | None) -> PlacePhrase | None:
    """The place of an action that takes only some relations, with one of those."""
    relations = ACTIONS[clause.verb].relations
    if not place:
        if clause.word in _OUTWARD:
            return PlacePhrase("facing", "at", (NounPhrase("window", "the"),), "goal")
        if None not in relations:
            raise ParseError(f"{clause.word!r} needs a thing, as in '{clause.verb} at the window'")
        place = _unsaid_place(last)
        return place if place and place.relation in relations else None
    if place.relation == "in" and clause.verb in POSTURES:  # "in the armchair"
        return replace(place, relation="on")
    if place.words in TOWARDS and "facing" in relations:
        return replace(place, relation="facing")
    if place.relation not in relations:
        raise ParseError(f"the person cannot {clause.verb} {str(place)!r}; say just '{relations[0]}' something")
    return place


def _unsaid_place(last: SemanticFrame | None) -> PlacePhrase | None:
    """After "bring a chair" or "go to the sofa", to "sit down" is to sit on that."""
    if not last or last.action == "look":
        return None
    last = last.walk or last
    reached = last.place.things if last.place and last.place.relation != "in" and not last.things else ()
    for thing in (*last.things[-1:], *reached):
        if thing.head in SEATS and thing.determiner != "all":
            return PlacePhrase("on", "on", (thing,), "goal")
    return last.place if reached and reached[0].head in TABLES else None


def draws_out_seat(last: SemanticFrame, frame: SemanticFrame) -> bool:
    """In "pull out a chair and sit down", the pull is part of the sitting. If it is, gives the frame that seat."""
    if frame.action != "sit" or last.action != "pull" or last.place or len(last.things) != 1 or not frame.place:
        return False
    seat, place = last.things[0], frame.place
    if seat.head not in SEATS or (place.relation == "on" and place.things[0].head != seat.head):
        return False
    if place.relation == "on" or str(seat) != "chair":
        tables = [place] if place.relation == "near" else []
        if not tables and (seat.determiner, str(seat)) == ("a", "chair"):  # any other would need no pulling out
            tables = [PlacePhrase("near", "at", (NounPhrase("table", "the"),))]
        frame.place = PlacePhrase("on", "on", (seat.modified_by(tables),), "goal")
    frame.clause.join, frame.clause.order = last.clause.join, last.clause.order
    return True


def is_resting(frames: list[SemanticFrame]) -> bool:
    """Whether these leave the person sitting or lying."""
    return next((one.action in POSTURES for one in reversed(frames) if one.action not in ("wait", "look")), False)


def check_risen_from(seat: NounPhrase, frames: list[SemanticFrame]) -> None:
    """For "get up from the sofa", an earlier step must have put the person there."""
    rests = [frame.place for frame in frames if frame.action in POSTURES]
    named = rests and rests[-1] and rests[-1].relation == "on" and rests[-1].things[0].head
    if not rests or (named and not seat.is_pronoun and seat.head != named):
        raise ParseError(f"no earlier step puts the person on {str(seat)!r}; add one, or say just 'get up'")
