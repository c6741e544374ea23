"""What a clause leaves unsaid, and borrows from the one before."""

from dataclasses import replace

from ..nouns import BULKY, FITTED, LEGGED, PORTABLE, ROOMS, SURFACES, is_thing
from ..tables import Unclear
from .clause import Clause
from .deed import Deed
from .parts import Mention


def fill_gaps(clause: Clause, last: Deed | None) -> bool:
    """Gives a clause the verb or the things that it leaves unsaid. Tells whether it borrows the verb."""
    unplaced = last is not None and bool(last.things) and (not last.place or last.in_hand)
    if clause.verb == "go":  # "move to the door"
        if last and last.things and not unplaced and not clause.places[0].things[0].determiner:
            raise Unclear(f"it does not say who or what moves {str(clause.places[0])!r}")
        clause.verb = "move" if unplaced else "walk"
    if clause.verb not in ("", "same"):
        if clause.verb != "walk" and not clause.things:
            if clause.verb == "turn" and not (last and last.clause.passive):
                raise Unclear(f"{clause.word!r} does not name a thing to turn, and the person cannot be turned alone")
            goes_on = clause.verb in ("put", "pick") or (clause.inflected and last and last.clause.passive)
            if not last or not (unplaced or (goes_on and clause.join != ".")):
                raise Unclear("it does not name a thing to move")
            clause.things = [Mention("them" if len(last.things) > 1 else "it")]
        return False
    if not last or (clause.join == "." and clause.verb != "same" and clause.things and not clause.also):
        if clause.verb or not clause.things:
            raise Unclear("it does not name both a thing to move and a landmark")
        return False
    if not clause.things and not clause.places:
        raise Unclear("it does not say what to do the same with")
    if not clause.things:  # "and then to the bed"
        if clause.join != "then" and last.things:
            raise Unclear(f"{str(clause.places[0])!r} is a second place for one move; say 'then' for a second move")
        if last.things:
            clause.things = [Mention("them" if len(last.things) > 1 or last.things[0].determiner == "all" else "it")]
    elif not last.things:
        if clause.places or len(clause.things) > 1 or not last.place:
            return False
        clause.places, clause.things = [replace(last.place, things=tuple(clause.things))], []  # "then the window"
    elif unplaced:
        raise Unclear(f"it does not say where {str(last.things[0])!r} goes")
    clause.also |= clause.verb == "same" or _shares_place(clause, last)
    clause.verb = last.verbs[-1]
    clause.speed = clause.speed or last.clause.speed
    clause.hands = clause.hands or last.clause.hands
    return True


def _shares_place(clause: Clause, last: Deed) -> bool:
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
