"""Reads words as clauses."""

from dataclasses import replace

from ..tables import Cursor, Table, Unclear
from .arguments import read_places, read_things
from .chatter import LEADS
from .clause import PACES, Clause
from .leads import note_lead, read_lead
from .mentions import read_mention
from .parts import Place
from .places import read_place
from .predicates import read_predicate, settle_verbless
from .refusals import ENDS, unexpected
from .verbs import GERUNDS, IDIOMS, NOTICES, PARTICIPLES, PRESENTS, SAME, VERBS
from .vocabulary import UNSUPPORTED

_GOING = ("move", "moves", "moving", "get", "gets", "getting", "return", "returns", "returning")
_POSTURES = ("sit", "stand", "rest", "lay", "perch", "leave")


def read_clauses(words: list[str]) -> list[Clause]:
    cursor, clauses = Cursor(words), list[Clause]()
    while True:
        clause = read_lead(cursor, clauses)
        if not cursor.peek() and not clause.mood:
            return clauses
        runs_on = not clause.join and not clause.order
        start = cursor.at
        _read_body(cursor, clause, bool(clauses) and clauses[-1].inflected and clause.join != ".")
        if runs_on and not (clause.verb and clause.things) and not (clause.verb == "walk" and clause.places):
            cursor.at = start
            raise unexpected(cursor)
        clauses.append(clause)


def _read_body(cursor: Cursor, clause: Clause, after_inflected: bool) -> None:
    fronted = None if clause.mood or cursor.sees(VERBS) else read_place(cursor)
    if fronted and not _verb_follows(cursor, clause):  # "and then to the bed"
        clause.places.append(fronted)
        read_places(cursor, clause)
        return
    if cursor.sees(IDIOMS):
        raise unexpected(cursor, "a way of moving an object")
    inflected, clause.inflected = clause.inflected or after_inflected, False
    if not clause.mood:
        _read_verb(cursor, clause, (GERUNDS, PARTICIPLES, PRESENTS) if inflected else ())
    _read_arguments(cursor, clause)
    if fronted and (clause.places or clause.verb in ("pick", "find")):
        raise Unclear(f"{str(fronted)!r} may be where a thing is, or where it goes")
    if fronted:
        clause.places.append(replace(fronted, role="goal"))


def _verb_follows(cursor: Cursor, clause: Clause) -> bool:
    """After a place that opens a clause. If so, reads up to the verb."""
    start = cursor.at
    paused = cursor.skip(",")
    while cursor.sees(LEADS) in ("chatter", *PACES):
        note_lead(cursor, clause)
    if cursor.skip("goes", "belongs") or (cursor.sees(LEADS) == "wish" and cursor.take(LEADS)):
        clause.mood = "wish"
        return True
    if cursor.sees(VERBS) and not (paused and clause.join == "then" and cursor.peek(1) in ("it", "them")):
        return True
    cursor.at = start
    return False


def _read_verb(cursor: Cursor, clause: Clause, inflections: tuple[Table, ...]) -> None:
    if cursor.take(SAME):
        clause.verb = "same"
    elif cursor.take(NOTICES):
        clause.verb = "find"
    else:
        table = max((VERBS, *inflections), key=cursor.span)
        clause.verb, clause.inflected = cursor.take(table), table is not VERBS
    if clause.verb == "hurry":
        clause.set_speed(PACES["quickly"])
    if clause.verb == "approach":
        clause.places.append(Place("near", "to", (read_mention(cursor),), "goal"))
    if clause.verb in ("hurry", "approach"):
        clause.verb = "walk"


def _read_arguments(cursor: Cursor, clause: Clause) -> None:
    said = cursor.peek(-1)
    if clause.verb:
        cursor.at += clause.join == "." and cursor.peek() == ","  # "push: chair to desk"
        read_places(cursor, clause, before_things=True)
    if clause.verb == "walk":
        if not clause.places and not clause.there and cursor.peek() not in ENDS and not cursor.sees(UNSUPPORTED):
            raise Unclear("a walk takes only a place; to take something along, say 'carry'")
    elif clause.verb and (clause.places or clause.there or cursor.peek() in ENDS):
        if said in _POSTURES and not (said == "stand" and clause.places and clause.places[0].relation != "on"):
            raise Unclear(f"{said!r} has no thing, and walking is all that the person can do alone")
        if _moves_oneself(said, clause):
            clause.verb = "walk" if said.startswith(("stand", "return")) else "go"
    else:
        start = cursor.at
        read_things(cursor, clause)
        if said == "leave" and clause.join != "." and not clause.things[0].is_pronoun:
            raise Unclear("'leave' may mean not to move it; say 'put', or say nothing of it")
        read_places(cursor, clause)
        if clause.verb in ("", "get") and not read_predicate(cursor, clause):
            settle_verbless(cursor, clause, start)


def _moves_oneself(verb: str, clause: Clause) -> bool:
    towards = any(place.words in ("to", "toward", "towards", "up to", "closer to") for place in clause.places[:1])
    return verb in ("stand", "stands", "standing") or (towards and verb in _GOING)
