"""Reads words as clauses: each a verb, things and places, and how it is joined to the one before."""

from dataclasses import dataclass, field

from ..motion.steps import QUICKLY, SLOWLY
from .mentions import ENDS, Mention, Place, read_mention, read_place, read_source, unexpected
from .nouns import FURNITURE, OTHER_VERBS, is_known, singular_of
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

_SPEEDS = {"slowly": SLOWLY, "quickly": QUICKLY}
_JOINS = ("", ",", "and", "but", "then", ";", ".")
"""From the tightest to the loosest."""
_LISTING = Table(", ".join(["and [also|then]", "as well as", "(along|together) with", "plus"]))
_POSTURES = ("sit", "stand", "rest", "lay", "perch", "leave")
_AGREEING = ({"first", "earlier"}, {"first", "before"})
_SECOND_THOUGHTS = {"if", "unless", "but", "except", "or", "instead", "joking", "kidding", "mind", "only", "when"}


@dataclass
class Clause:
    """Filled in as its words are read."""

    join: str = "."
    """The loosest of the marks and words that part it from the clause before."""
    order: str = ""
    """`before` or `after` if it opens with such a word; `first`, `earlier`, `last`, or `finally`."""
    mood: str = ""
    """`wish`, `ensure` or `cause` after "I want", "make sure" or "make"; `state` if it only says where a thing is."""
    verb: str = ""
    """Its kind of verb, `same` for "do the same with", or none."""
    inflected: bool = False
    things: list[Mention] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    there: str = ""
    also: bool = False
    speed: float | None = None

    def set_speed(self, speed: float | None) -> None:
        if speed and self.speed not in (None, speed):
            raise Unclear("it asks for one move to be both slow and quick")
        self.speed = speed or self.speed


def read_clauses(words: list[str]) -> list[Clause]:
    cursor, clauses = Cursor(words), list[Clause]()
    while True:
        clause = _read_lead(cursor, clauses)
        if not cursor.peek() and not clause.mood:
            return clauses
        runs_on = not clause.join and not clause.order
        start = cursor.at
        _read_body(cursor, clause, bool(clauses) and clauses[-1].inflected and clause.join != ".")
        if runs_on and not (clause.verb and clause.things) and not (clause.verb == "walk" and clause.places):
            cursor.at = start
            raise unexpected(cursor)
        clauses.append(clause)


def _read_lead(cursor: Cursor, earlier: list[Clause]) -> Clause:
    """Reads up to the next clause. What turns out to trail the last one is given to that."""
    clause, start, dangling = Clause("" if earlier else "."), cursor.at, ""
    while not clause.mood:
        word, at = cursor.peek(), cursor.at
        if word in ("", ".", ";", "and", "then") and earlier:
            _give_back(clause, earlier, whole=word in ("", "."))
        if _skip_remark(cursor):
            dangling = ""
        elif cursor.span(LEADS) > max(map(cursor.span, (RELATIONS, SAME, NOTICES, IDIOMS, VERBS))) or (
            word == "by" and cursor.sees(GERUNDS, 1)
        ):
            _note_lead(cursor, clause)
            dangling = dangling and ("" if clause.speed or cursor.peek(-1) != "then" else dangling)
        elif word and word in _JOINS:
            loosened = "then" if word == "and" and clause.join == "," else word
            clause.join = max(clause.join, loosened, key=_JOINS.index)
            dangling = (
                cursor.next() if word in ("and", "but") or (word == "," and cursor.peek(1) == "then") else dangling
            )
            cursor.at = at + 1
        elif word in ("go", "come") and cursor.sees(VERBS, 1) and cursor.peek(1) not in ("face", "go"):
            cursor.next()
        else:
            break
    if not cursor.peek() and (dangling or clause.order in ("before", "after")):
        raise Unclear(f"something is missing after {cursor.since(start)!r}")
    return clause


def _note_lead(cursor: Cursor, clause: Clause) -> None:
    lead = cursor.take(LEADS)
    if lead in ("before", "after") and cursor.peek() in ENDS:  # "and after, walk to the door"
        lead = "earlier" if lead == "before" and cursor.peek() else "then" if lead == "after" else lead
    if lead in ("then", "last"):
        clause.join = max(clause.join, "then", key=_JOINS.index)
    if lead in ("before", "after", "first", "earlier", "last"):
        if clause.order not in ("", "finally", lead) and {clause.order, lead} not in _AGREEING:
            raise Unclear("its words of order contradict each other")
        clause.order = "finally" if lead == "last" else lead
    clause.inflected |= lead in ("inflects", "before", "after") or cursor.peek(-1) == "by"
    clause.also |= lead == "also"
    clause.mood = lead if lead in ("wish", "ensure", "cause") else ""
    clause.set_speed(_SPEEDS.get(lead))
    if lead == "manner" and cursor.sees(LEADS) not in _SPEEDS and cursor.peek() not in ENDS:
        raise unexpected(cursor)


def _give_back(lead: Clause, earlier: list[Clause], whole: bool) -> None:
    """Hands "slowly" or "before that" to the last clause, as no other has followed them."""
    if lead.speed and (whole or lead.join in ("", ",")):
        if lead.join == "." and sum(bool(one.places) for one in earlier) > 1:
            raise Unclear("it does not say which moves are to be slow or quick")
        earlier[-1].set_speed(lead.speed)
        lead.speed = None
    if lead.order in ("first", "earlier") and (whole or not lead.join):
        if lead.join or earlier[-1].order:
            raise Unclear("it does not say what comes first")
        earlier[-1].order, lead.order = lead.order, ""


def _skip_remark(cursor: Cursor) -> bool:
    """Passes a reason ("so I can read") or a remark ("it is dark in here"), if it cannot hide an order."""
    start = cursor.at
    reason = cursor.span(REASONS) >= cursor.span(LEADS) and cursor.take(REASONS)
    if not reason and not (cursor.span(REMARKS) >= cursor.span(LEADS) and cursor.take(REMARKS)):
        return False
    while cursor.peek() not in ("", ",", ";", ".", "then", "so", "before", "after") and not (
        cursor.peek() == "and" and cursor.peek(1) == "then"
    ):
        moves = cursor.sees(VERBS) or cursor.sees(GERUNDS) or cursor.sees(PARTICIPLES)
        if reason:
            orders = (
                (moves and cursor.peek(-1) in ("and", "you"))
                or (cursor.peek() == "and" and cursor.sees(LEADS, 1))
                or (cursor.peek() == "and" and cursor.peek(1) in ("the", "a"))
            )
        else:
            orders = (
                moves
                or singular_of(cursor.peek()) in FURNITURE
                or (cursor.sees(RELATIONS) in ("near", "on") and cursor.peek() != "to")
            )
        if orders or cursor.peek() in _SECOND_THOUGHTS:
            if reason:
                raise Unclear(
                    f"it is not clear where the reason {cursor.since(start)!r} ends; put a full stop after it"
                )
            cursor.at = start
            return False
        cursor.next()
    return True


def _read_body(cursor: Cursor, clause: Clause, after_inflected: bool) -> None:
    fronted = []
    if not clause.mood and not cursor.sees(VERBS) and (place := read_place(cursor)):
        start = cursor.at
        cursor.skip(",")
        while cursor.sees(LEADS) in ("chatter", *_SPEEDS):
            _note_lead(cursor, clause)
        if (
            (
                cursor.sees(VERBS)
                and not (clause.join == "then" and cursor.peek(-1) == "," and cursor.peek(1) in ("it", "them"))
            )
            or cursor.peek() in ("goes", "belongs")
            or cursor.sees(LEADS) == "wish"
        ):
            fronted = [Place(place.relation, place.words, place.things, "goal")]
            if cursor.skip("goes", "belongs") or (cursor.sees(LEADS) == "wish" and cursor.take(LEADS)):
                clause.mood = "wish"
        else:  # "and then to the bed"
            cursor.at = start
            clause.places.append(place)
            _read_places(cursor, clause)
            return
    if cursor.sees(IDIOMS):
        raise unexpected(cursor, "a way of moving an object")
    inflections = (GERUNDS, PARTICIPLES, PRESENTS) if clause.inflected or after_inflected else ()
    clause.inflected = False
    if not clause.mood:
        if cursor.take(SAME):
            clause.verb = "same"
        elif cursor.take(NOTICES):
            clause.verb = "find"
        else:
            table = max((VERBS, *inflections), key=cursor.span)
            clause.verb, clause.inflected = cursor.take(table), table is not VERBS
    if clause.verb in ("hurry", "approach"):
        clause.set_speed(QUICKLY if clause.verb == "hurry" else None)
        if clause.verb == "approach":
            clause.places.append(Place("near", "to", (read_mention(cursor),), "goal"))
        clause.verb = "walk"
    _read_arguments(cursor, clause)
    if fronted and (clause.places or clause.verb in ("pick", "find")):
        raise Unclear(f"{str(fronted[0])!r} may be where a thing is, or where it goes")
    clause.places += fronted


def _read_arguments(cursor: Cursor, clause: Clause) -> None:
    said = cursor.peek(-1)
    if clause.verb:
        _read_places(cursor, clause, before_things=True)
    if clause.verb == "walk":
        if not clause.places and not clause.there and cursor.peek() not in ENDS and not cursor.sees(UNSUPPORTED):
            raise Unclear("a walk takes only a place; to take something along, say 'carry'")
    elif clause.verb and (clause.places or clause.there or cursor.peek() in ENDS):
        if said in _POSTURES and not (said == "stand" and clause.places and clause.places[0].relation != "on"):
            raise Unclear(f"{said!r} with no thing is something that the person would do, who can only walk")
        if _moves_oneself(said, clause):
            clause.verb = "walk" if said.startswith(("stand", "return")) else "go"
    else:
        start = cursor.at
        _read_things(cursor, clause)
        _read_places(cursor, clause)
        if clause.verb in ("", "get"):
            _read_predicate(cursor, clause, start)


def _moves_oneself(verb: str, clause: Clause) -> bool:
    towards = any(place.words in ("to", "toward", "towards", "up to", "closer to") for place in clause.places[:1])
    return verb in ("stand", "stands", "standing") or (towards and verb.startswith(("move", "moving", "get", "return")))


def _read_things(cursor: Cursor, clause: Clause) -> None:
    both = (
        cursor.peek() == "both"
        and cursor.peek(1) == "the"
        and "and" in map(cursor.peek, range(3, 6))
        and not cursor.peek(2).endswith("s")
    )
    cursor.at += both
    while True:
        thing = read_mention(cursor)
        clause.things.append(thing)
        _read_source(cursor, clause)
        start = cursor.at
        listed = cursor.skip(",") | bool(cursor.take(_LISTING))
        opens_clause = any(
            map(
                cursor.sees,
                (VERBS, LEADS, RELATIONS, PARTICLES, REASONS, REMARKS, GERUNDS, PARTICIPLES, PRESENTS, UNSUPPORTED),
            )
        )
        if (
            not listed
            or cursor.peek() in (*ENDS, "but")
            or (
                (opens_clause and not is_known(cursor.peek()))
                or cursor.sees(VERBS)
                or cursor.sees(RELATIONS)
                or cursor.sees(PARTICLES)
            )
        ):
            cursor.at = start
            break
        if (
            cursor.peek() not in ("the", "a")
            and not is_known(cursor.peek())
            and cursor.peek(1) in ("it", "them", "the")
        ):
            raise unexpected(cursor, "a way of moving an object")
        closed = cursor.peek(-1) != ","
    if len(clause.things) == 2 and not closed and clause.things[0].determiner:
        raise Unclear(
            f"{str(clause.things[1])!r} may be a second thing or correct the first; join two things with 'and'"
        )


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
    while True:
        start = cursor.at
        stated = clause.verb in ("", "get") and cursor.span(LINKS) > 1 and cursor.peek() == "to"
        if stated:
            return
        if _read_source(cursor, clause):
            continue
        if cursor.peek() == "," and not before_things and not any(place.role == "goal" for place in clause.places):
            cursor.next()  # "the chair, please, to the desk"
            place = read_place(cursor) if not cursor.sees(VERBS) else None
            if place and (
                not clause.places or (place.role == "goal" and cursor.peek(-1 - cursor.at + start) and clause.verb)
            ):
                clause.places.append(place)
                continue
            cursor.at = start
        if place := read_place(cursor):
            clause.places.append(place)
        elif there := cursor.take(THERE):
            clause.there = there
        elif cursor.peek() == "round" and before_things and is_known(cursor.peek(1)):
            return
        elif cursor.sees(ADVERBS) and not (before_things and cursor.peek() in ("both", "each")):
            adverb = cursor.take(ADVERBS)
            clause.set_speed(_SPEEDS.get(adverb))
            clause.also |= adverb == "also"
            if adverb in ("first", "last") and not (adverb == "first" and clause.order == "earlier"):
                if clause.order in ("before", "after"):
                    raise Unclear("its words of order contradict each other")
                clause.order = adverb
        elif not cursor.take(PARTICLES):
            return
        elif not before_things and cursor.peek() in ("the", "a"):  # "around the table"
            cursor.at = start
            raise unexpected(cursor, "a place")


def _read_predicate(cursor: Cursor, clause: Clause, start: int) -> None:
    """What follows the things of a clause that did not open with its verb: "should be pushed to the wall"."""
    at = cursor.at
    link = cursor.take(LINKS)
    if link == "bound" and cursor.sees(RELATIONS) != "facing":
        link, cursor.at = "", at
    while cursor.sees(ADVERBS) in _SPEEDS:
        clause.set_speed(_SPEEDS[cursor.take(ADVERBS)])
    verb = (
        ""
        if cursor.sees(RELATIONS) or cursor.peek() == "left"
        else cursor.take(PARTICIPLES) or (cursor.take(GERUNDS) if link == "wanted" else "")
    )
    if verb in ("walk", "approach", "hurry", "find") or (
        verb and cursor.since(at).startswith(("was", "were")) and clause.mood != "ensure"
    ):
        cursor.at = at
        raise unexpected(cursor)
    if link or verb:
        clause.things[-1] = clause.things[-1].picked(clause.places)
        clause.places, clause.there = [], ""
        only_says = link == "stated" and not verb and clause.mood != "ensure"
        if only_says:
            clause.mood = "state"
            cursor.take(COMPLAINTS)
        clause.verb = verb or ("find" if only_says else "move")
        _read_places(cursor, clause)
        if clause.verb == "move" and not verb and clause.places and "face" in clause.places[0].words.split():
            clause.verb = "turn"
        while verb and cursor.peek() in ("and", ",") and (further := cursor.sees(PARTICIPLES, 1)) and not clause.places:
            cursor.next()  # "picked up and carried to the table"
            cursor.take(PARTICIPLES)
            clause.verb = further
            _read_places(cursor, clause)
    elif clause.mood:
        faces = bool(clause.places) and clause.places[-1].relation == "facing"
        if clause.mood == "cause" and not faces:
            cursor.at = start - 1
            raise unexpected(cursor, "a way of moving an object")
        clause.verb = "turn" if faces else "move"
    elif not clause.verb:
        _check_verbless(cursor, clause, start)


def _check_verbless(cursor: Cursor, clause: Clause, start: int) -> None:
    """With no verb and no article, only a known word shows that a clause starts with a thing: "box on table"."""
    thing = clause.things[0]
    words = thing.noun.split()
    if thing.determiner or thing.count > 1 or thing.is_pronoun:
        return
    terse = len(words) == 1 and any(not place.things[0].determiner for place in clause.places[:1])
    if words[0] in OTHER_VERBS or not (
        terse or all(is_known(word) or word == "of" or len(word) == 1 for word in words)
    ):
        raise Unclear(f"{words[0]!r} is not a way of moving an object, as carry, put, push, pull, move and turn are")
