"""Clauses that only go on with a move."""

from ..nouns import SURFACES
from ..tables import Unclear
from .deed import Deed
from .vocabulary import TOWARDS

_MANNERS = {"carry", "push", "pull"}
"""The kinds of verb that say how a thing travels. "Put" and "take" go with any."""


def absorbs(last: Deed, deed: Deed) -> bool:
    """Makes a deed part of the last one, if it only goes on with it."""
    verb = deed.verbs[-1]
    if not last.things or deed.gapped or (last.place and deed.clause.order in ("after", "first", "earlier")):
        return False
    if verb == "walk":
        if last.place or not {"pick", "take", "get"} & set(last.verbs):
            return False
        last.place, last.in_hand = deed.place, True
        _take_manner(last, deed)
        return True
    if deed.things != last.things or (last.place and not _ends_the_move(last, deed)):
        return False
    if len(_MANNERS.intersection([*last.verbs, verb])) > 1:
        return False
    faces = deed.place is not None and deed.place.relation == "facing"
    if (last.action == "turn" and not faces) or (verb == "turn" and last.action in ("push", "pull")):
        return False
    if last.in_hand and deed.clause.there and last.place and last.place.things[0].head in SURFACES:
        raise Unclear(f"'there' may be on or beside {str(last.place.things[0])!r}")
    last.verbs.append(verb)
    last.place, last.in_hand = deed.place or last.place, False
    _take_manner(last, deed)
    if last.clause.order == "after" and last.clause.join in (".", "then"):
        last.clause.order = "after" if deed.clause.join == "and" else ""  # "after picking up the box, put it ..."
    elif deed.clause.order in ("first", "last") and not last.clause.order:
        last.clause.order = deed.clause.order
    return True


def _take_manner(last: Deed, deed: Deed) -> None:
    last.clause.set_speed(deed.clause.speed)
    last.clause.set_hands(deed.clause.hands)


def _ends_the_move(last: Deed, deed: Deed) -> bool:
    assert last.place
    if not deed.place:  # "and put it down", "by pushing it"
        if deed.clause.back and not deed.clause.down:
            raise Unclear(f"'back' does not name a place for {str(deed.things[0])!r}; say what it goes near or on")
        manner = last.action == "move" and deed.action in ("push", "pull", "carry") and deed.clause.join in ("", ",")
        return deed.verbs == ["put"] or (manner and not deed.clause.there and deed.verbs != ["pick"])
    if list(map(str, deed.place.things)) != list(map(str, last.place.things)) or deed.action == "turn":
        return False
    manners, arrived = {last.action, deed.action} - {"move"}, last.place.relation == deed.place.relation
    if len(manners) > 1 and (deed.verbs != ["put"] or deed.place.relation == "on"):
        return False
    held = deed.verbs == ["put"] and (last.in_hand or "pick" in last.verbs or deed.clause.down)
    return arrived or (last.place.words in (*TOWARDS, "up to") and (held or not deed.clause.apart))
