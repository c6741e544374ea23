"""Reads a clause that opens with its object and not its verb: "the box goes on the table", "box on table"."""

from ...core.steps import ACTIONS
from ..lexicon import Cursor, ParseError
from ..nouns import ADJECTIVES, OTHER_VERBS, is_known
from ..relations import RELATIONS
from .arguments import note_adverb, read_places
from .fillers import COMPLAINTS
from .refusals import unexpected
from .syntax import PACES, Clause
from .tokens import Arrow
from .verbs import COPULAS, GERUNDS, INTRANSITIVE, PARTICIPLES
from .vocabulary import ADVERBS

_MID_VERB_ADVERBS = ("first", "then", "now", "also", "both", "all", "each")


def read_predicate(cursor: Cursor, clause: Clause) -> bool:
    """What follows the things of a clause that did not open with its verb: "should be pushed to the wall"."""
    start = cursor.at
    cursor.at += cursor.peek() == "all" and bool(cursor.sees(COPULAS, 1))
    copula = cursor.take(COPULAS)
    if copula == "bound" and cursor.sees(RELATIONS) != "facing":
        copula, cursor.at = "", start
    while cursor.sees(ADVERBS) in PACES or (copula and cursor.peek() in _MID_VERB_ADVERBS):
        clause.set_speed(PACES.get(cursor.take(ADVERBS) or cursor.next()))
    if "first" in cursor.words[start : cursor.at]:
        note_adverb(clause, "first")
    verb = ""
    if not cursor.sees(RELATIONS) and cursor.peek() != "left":
        verb = cursor.take(PARTICIPLES) or (cursor.take(GERUNDS) if copula == "wanted" else "")
    past = cursor.words[start : start + 1] in (["was"], ["were"]) and clause.mood != "ensure"
    if verb in (*INTRANSITIVE, "approach", "hurry", "find") or (verb and past):
        cursor.at = start
        raise unexpected(cursor)
    if not copula and not verb:
        return False
    clause.things[-1] = clause.things[-1].modified_by(clause.places)
    clause.places, clause.there, clause.verb = [], "", verb or "move"
    clause.passive = clause.inflected = bool(verb)
    if copula == "stated" and not verb and clause.mood != "ensure":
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


def check_verbless(cursor: Cursor, clause: Clause, start: int) -> None:
    """Refuses a clause with no verb unless its first words are plainly an object: "switch on the lamp" is not."""
    thing, faces = clause.things[0], bool(clause.places) and clause.places[-1].relation == "facing"
    if clause.mood == "cause" and not faces:
        cursor.at = start - 1
        raise unexpected(cursor, "an action")
    if clause.mood:
        moves_too = len(clause.places) > 1 and clause.places[-1].words == "facing"
        clause.verb = "turn" if faces and not moves_too else "move"
    words = thing.noun.split()
    pointed = any(isinstance(word, Arrow) for word in cursor.words[start : start + len(words) + 1])
    alone = clause.join == "." and not (clause.mood or clause.verb or pointed)
    if thing.determiner == "a" or (thing.determiner == "the" and alone and clause.places):
        if not is_known(words[-1]) and words[-1] != "one":  # "have a chat on the sofa", "the key to the door"
            raise ParseError(
                f"{thing.noun!r} is not known as an object; if it is one, start with a verb such as 'move'"
            )
    elif not (thing.determiner or thing.count > 1 or thing.is_pronoun or pointed):
        known = all(is_known(word) or word == "of" or len(word) == 1 for word in words)
        if words[0] in ACTIONS and ACTIONS[words[0]].hands_over:
            raise ParseError(f"{words[0]!r} needs a person, as in 'give the cup to a friend'")
        if words[0] in OTHER_VERBS or not known or words[-1] in ADJECTIVES:
            raise ParseError(f"{words[0]!r} is not a known action; the actions are {', '.join(ACTIONS)}")
