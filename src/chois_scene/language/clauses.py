"""Reads words as clauses."""

from dataclasses import replace

from .clause import PACES, Clause
from .leads import note_lead, read_lead
from .mentions import ENDS, Place, read_mention, read_place, read_source, unexpected
from .nouns import OTHER_VERBS, is_known, is_plural
from .tables import Cursor, Table, Unclear
from .vocabulary import (
    ADVERBS,
    COMPLAINTS,
    GERUNDS,
    IDIOMS,
    LEADS,
    LINKS,
    NOTICES,
    PARTICIPLES,
    PARTICLES,
    PRESENTS,
    REASONS,
    RELATIONS,
    REMARKS,
    SAME,
    THERE,
    UNSUPPORTED,
    VERBS,
)

_LISTING = Table("and [also|then], as well as, (along|together) with, plus")
_THING_OPENERS = Table("both, each, round (table|stool|rug|chair|mirror|window), back (door|wall|window)")
_GOING = ("move", "moves", "moving", "get", "gets", "getting", "return", "returns", "returning")
_POSTURES = ("sit", "stand", "rest", "lay", "perch", "leave")
_CLAUSE_OPENERS = (LEADS, REASONS, REMARKS, GERUNDS, PARTICIPLES, PRESENTS, UNSUPPORTED)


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
        _read_places(cursor, clause)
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
        _read_places(cursor, clause, before_things=True)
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
        _read_things(cursor, clause)
        if said == "leave" and clause.join != "." and not clause.things[0].is_pronoun:
            raise Unclear("'leave' may mean not to move it; say 'put', or say nothing of it")
        _read_places(cursor, clause)
        if clause.verb in ("", "get") and not _read_predicate(cursor, clause):
            _settle_verbless(cursor, clause, start)


def _moves_oneself(verb: str, clause: Clause) -> bool:
    towards = any(place.words in ("to", "toward", "towards", "up to", "closer to") for place in clause.places[:1])
    return verb in ("stand", "stands", "standing") or (towards and verb in _GOING)


def _read_things(cursor: Cursor, clause: Clause) -> None:
    correlative = "and" in map(cursor.peek, range(3, 6)) and not is_plural(cursor.peek(2))
    cursor.at += cursor.peek() == "both" and cursor.peek(1) == "the" and correlative
    joined = False
    while True:
        clause.things.append(read_mention(cursor))
        _read_source(cursor, clause)
        if not _list_goes_on(cursor):
            break
        joined = cursor.peek(-1) != ","
    first, last = clause.things[0], clause.things[-1]
    if len(clause.things) == 2 and not joined and first.determiner:
        if not last.noun.endswith(" one") or last.determiner != "the":
            raise Unclear(f"{str(last)!r} may be a second thing or correct the first; join two things with 'and'")
        clause.things = [replace(first, noun=last.noun.removesuffix("one") + first.noun).picked([*last.picks])]


def _list_goes_on(cursor: Cursor) -> bool:
    """If so, reads up to its next thing."""
    start = cursor.at
    listed = cursor.skip(",") | bool(cursor.take(_LISTING))
    word = cursor.peek()
    opens_clause = any(map(cursor.sees, _CLAUSE_OPENERS)) and not is_known(word)
    if not listed or word in (*ENDS, "but") or opens_clause or any(map(cursor.sees, (VERBS, RELATIONS, PARTICLES))):
        cursor.at = start
        return False
    if word not in ("all", "both") and not is_known(word) and cursor.peek(1) in ("it", "them", "the"):
        raise unexpected(cursor, "a way of moving an object")
    return True


def _read_source(cursor: Cursor, clause: Clause) -> bool:
    if not clause.things or not (source := read_source(cursor, clause.things[-1])):
        return False
    thing = clause.things[-1]
    if thing.picks:
        raise Unclear(f"{str(thing)!r} is picked out twice")
    if not thing.is_pronoun:  # which one "it" is, is known already
        clause.things[-1] = thing.picked([source])
    return True


def _read_places(cursor: Cursor, clause: Clause, before_things: bool = False) -> None:
    """Places, and the small words among them."""
    while not (clause.verb in ("", "get") and cursor.peek() == "to" and cursor.sees(LINKS)):
        start = cursor.at
        if _read_source(cursor, clause) or (not before_things and _read_after_pause(cursor, clause)):
            continue
        if place := read_place(cursor):
            clause.places.append(place)
        elif there := cursor.take(THERE):
            clause.there = there
        elif before_things and cursor.sees(_THING_OPENERS):
            return
        elif adverb := cursor.take(ADVERBS):
            _note_adverb(clause, adverb)
        elif not cursor.take(PARTICLES):
            return
        elif not before_things and cursor.peek() in ("the", "a"):  # "around the table"
            cursor.at = start
            raise unexpected(cursor, "a place")


def _read_after_pause(cursor: Cursor, clause: Clause) -> bool:
    """A comma does not end a clause that still waits for its destination: "carry the box, slowly, to the desk"."""
    start = cursor.at
    if not any(place.role == "goal" for place in clause.places) and cursor.skip(","):
        pace = cursor.take(ADVERBS) if cursor.sees(ADVERBS) in PACES else ""
        cursor.skip(",")
        place = None if cursor.sees(VERBS) else read_place(cursor)
        if place and (not clause.places or (place.role == "goal" and clause.verb)):
            clause.places.append(place)
            clause.set_speed(PACES.get(pace))
            return True
    cursor.at = start
    return False


def _note_adverb(clause: Clause, adverb: str) -> None:
    clause.set_speed(PACES.get(adverb))
    clause.also |= adverb == "also"
    if adverb in ("first", "last") and (clause.order, adverb) != ("earlier", "first"):
        if clause.order in ("before", "after"):
            raise Unclear("its words of order contradict each other")
        clause.order = adverb


def _read_predicate(cursor: Cursor, clause: Clause) -> bool:
    """What follows the things of a clause that did not open with its verb: "should be pushed to the wall"."""
    start = cursor.at
    link = cursor.take(LINKS)
    if link == "bound" and cursor.sees(RELATIONS) != "facing":
        link, cursor.at = "", start
    while cursor.sees(ADVERBS) in PACES:
        clause.set_speed(PACES[cursor.take(ADVERBS)])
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
    _read_places(cursor, clause)
    if clause.verb == "move" and not verb and clause.places and "face" in clause.places[0].words.split():
        clause.verb = "turn"
    while verb and cursor.peek() in ("and", ",") and cursor.sees(PARTICIPLES, 1) and not clause.places:
        cursor.next()  # "picked up and carried to the table"
        clause.verb = cursor.take(PARTICIPLES)
        _read_places(cursor, clause)
    return True


def _settle_verbless(cursor: Cursor, clause: Clause, start: int) -> None:
    """With no verb and no article, only a known word shows that a clause starts with a thing: "box on table"."""
    thing, faces = clause.things[0], bool(clause.places) and clause.places[-1].relation == "facing"
    if clause.mood == "cause" and not faces:
        cursor.at = start - 1
        raise unexpected(cursor, "a way of moving an object")
    if clause.mood:
        clause.verb = "turn" if faces else "move"
    if clause.verb or thing.determiner or thing.count > 1 or thing.is_pronoun:
        return
    words = thing.noun.split()
    terse = len(words) == 1 and any(not place.things[0].determiner for place in clause.places[:1])
    known = all(is_known(word) or word == "of" or len(word) == 1 for word in words)
    if words[0] in OTHER_VERBS or not (terse or known):
        raise Unclear(f"{words[0]!r} is not a way of moving an object, as carry, put, push, pull, move and turn are")
