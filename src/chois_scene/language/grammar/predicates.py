"""Reads the rest of a clause that opens with its things."""

from ..nouns import ADJECTIVES, OTHER_VERBS, is_known
from ..relations import RELATIONS
from ..tables import Cursor, Unclear
from .arguments import note_adverb, read_places
from .chatter import COMPLAINTS
from .clause import PACES, Clause
from .refusals import unexpected
from .tokens import Arrow
from .verbs import GERUNDS, LINKS, PARTICIPLES
from .vocabulary import ADVERBS

_AMID_A_VERB = ("first", "then", "now", "also", "both", "all", "each")


def read_predicate(cursor: Cursor, clause: Clause) -> bool:
    """What follows the things of a clause that did not open with its verb: "should be pushed to the wall"."""
    start = cursor.at
    cursor.at += cursor.peek() == "all" and bool(cursor.sees(LINKS, 1))
    link = cursor.take(LINKS)
    if link == "bound" and cursor.sees(RELATIONS) != "facing":
        link, cursor.at = "", start
    while cursor.sees(ADVERBS) in PACES or (link and cursor.peek() in _AMID_A_VERB):
        clause.set_speed(PACES.get(cursor.take(ADVERBS) or cursor.next()))
    if "first" in cursor.words[start : cursor.at]:
        note_adverb(clause, "first")
    verb = ""
    if not cursor.sees(RELATIONS) and cursor.peek() != "left":
        verb = cursor.take(PARTICIPLES) or (cursor.take(GERUNDS) if link == "wanted" else "")
    past = cursor.words[start : start + 1] in (["was"], ["were"]) and clause.mood != "ensure"
    if verb in ("walk", "approach", "hurry", "find") or (verb and past):
        cursor.at = start
        raise unexpected(cursor)
    if not link and not verb:
        return False
    clause.things[-1] = clause.things[-1].picked(clause.places)
    clause.places, clause.there, clause.verb = [], "", verb or "move"
    clause.passive = clause.inflected = bool(verb)
    if link == "stated" and not verb and clause.mood != "ensure":
        clause.mood, clause.verb = "state", "find"
        cursor.take(COMPLAINTS)
    read_places(cursor, clause)
    if clause.verb == "move" and not verb and clause.places and clause.places[0].relation == "facing":
        clause.verb = "turn"
    while verb and cursor.peek() in ("and", ",") and cursor.sees(PARTICIPLES, 1) and not clause.places:
        cursor.next()  # "picked up and carried to the table"
        clause.verb = cursor.take(PARTICIPLES)
        read_places(cursor, clause)
    return True


def settle_verbless(cursor: Cursor, clause: Clause, start: int) -> None:
    """With no verb and no article, only an arrow or a word that is no verb shows that a thing opens the clause."""
    thing, faces = clause.things[0], bool(clause.places) and clause.places[-1].relation == "facing"
    if clause.mood == "cause" and not faces:
        cursor.at = start - 1
        raise unexpected(cursor, "a way of moving an object")
    if clause.mood:
        moves_too = len(clause.places) > 1 and clause.places[-1].words == "facing"
        clause.verb = "turn" if faces and not moves_too else "move"
    words = thing.noun.split()
    pointed = any(isinstance(word, Arrow) for word in cursor.words[start : start + len(words) + 1])
    alone = clause.join == "." and not (clause.mood or clause.verb or pointed)
    if thing.determiner == "a" or (thing.determiner == "the" and alone and clause.places):
        if not is_known(words[-1]) and words[-1] != "one":  # "have a chat on the sofa", "the key to the door"
            raise Unclear(f"{thing.noun!r} may be no thing to move; if it is one, say 'move'")
    elif not (thing.determiner or thing.count > 1 or thing.is_pronoun or pointed):
        known = all(is_known(word) or word == "of" or len(word) == 1 for word in words)
        if words[0] in OTHER_VERBS or not known or words[-1] in ADJECTIVES:
            raise Unclear(
                f"{words[0]!r} is not a way of moving an object, as carry, put, push, pull, move and turn are"
            )
