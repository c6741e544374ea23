"""Ellipsis: restores the verb or object that is left unsaid."""

from dataclasses import replace

from ..lexicon import ParseError
from ..nouns import BULKY, FITTED, LEGGED, PORTABLE, ROOMS, SURFACES, is_thing
from .frames import SemanticFrame
from .syntax import Clause, NounPhrase, PlacePhrase
from .verbs import INTRANSITIVE


def resolve_ellipsis(clause: Clause, last: SemanticFrame | None) -> bool:
    """Fills in a clause from the last frame. Tells whether it is gapped, that is, borrows the verb: "push the lamp to
    the sofa and the chair to the desk"."""
    unplaced = last is not None and bool(last.things) and (not last.place or last.in_hand)
    if clause.verb == "go":  # "move to the door"
        if last and last.things and not unplaced and not clause.places[0].things[0].determiner:
            raise ParseError(
                f"it is unclear who or what moves {str(clause.places[0])!r}; say 'walk', or name the object"
            )
        clause.verb = "move" if unplaced else "walk"
    if _turns_oneself(clause, last):
        clause.places = clause.places or [PlacePhrase("facing", "facing", tuple(clause.things), "goal")]
        clause.verb, clause.action, clause.things = "look", "look", []
    if clause.verb not in ("", "same"):
        if clause.verb not in INTRANSITIVE and not clause.things:
            if clause.verb == "turn" and not (last and last.clause.passive):
                raise ParseError(
                    f"{clause.word!r} needs an object, as in 'turn the chair'; a walk turns the person by itself"
                )
            goes_on = clause.verb in ("put", "grab") or (clause.inflected and last and last.clause.passive)
            if not last or not (unplaced or (goes_on and clause.join != ".")):
                raise ParseError("no object is named; say what to move, as in 'move the lamp near the shelf'")
            clause.things = [NounPhrase("them" if len(last.things) > 1 else "it")]
        return False
    if not last or (clause.join == "." and clause.verb != "same" and clause.things and not clause.also):
        if clause.verb or not clause.things:
            raise ParseError("an object or a destination is missing; give both, as in 'move the lamp to the sofa'")
        return False
    if not clause.things and not clause.places:
        raise ParseError("an object is missing; say what to do the same with")
    if not clause.things:  # "and then to the bed"
        if clause.join != "then" and last.things:
            raise ParseError(f"{str(clause.places[0])!r} is a second place for one move; say 'then' for a second move")
        if last.things:
            clause.things = [NounPhrase("them" if len(last.things) > 1 or last.things[0].determiner == "all" else "it")]
    elif not last.things:
        if clause.places or len(clause.things) > 1 or not last.place:
            return False
        clause.places, clause.things = [replace(last.place, things=tuple(clause.things))], []  # "then the window"
    elif unplaced:
        raise ParseError(f"{str(last.things[0])!r} has no destination; say where it goes before naming the next object")
    clause.also |= clause.verb == "same" or _shares_place(clause, last)
    clause.verb = last.verbs[-1]
    clause.speed = clause.speed or last.clause.speed
    clause.hands = clause.hands or last.clause.hands
    return True


def _turns_oneself(clause: Clause, last: SemanticFrame | None) -> bool:
    """As in "turn towards the door" and "face the window"."""
    if clause.verb != "turn" or (last and last.clause.passive) or (last and last.things and not last.place):
        return False
    if clause.things:
        return clause.word.startswith("fac") and not clause.places and len(clause.things) == 1
    return bool(clause.places) and not (last and last.things)


def _shares_place(clause: Clause, last: SemanticFrame) -> bool:
    """As in "put the bowl on the table, then the plate". In "then the shelf", the bowl may go on to there."""
    if not clause.apart or clause.places or not last.things or not last.place:
        return False
    goal = last.place.things[-1].head
    if clause.follows and all(_is_no_landmark(one.head, last.things[-1].head) for one in clause.things):
        return True
    small = PORTABLE | ({"lamp", "plant"} if last.place.relation == "on" else set())
    return goal in BULKY | SURFACES and all(
        one.head in {*small, last.things[-1].head} - {goal} for one in clause.things
    )


def _is_no_landmark(kind: str, moved: str) -> bool:
    """Whether it is too slight for one, or is furniture of a size with what was moved."""
    alike = {kind, moved} <= LEGGED and (kind in BULKY) == (moved in BULKY)
    return alike or (is_thing(kind) and kind not in (BULKY | SURFACES | FITTED | ROOMS) - {"plant"})
