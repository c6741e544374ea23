"""Reads a verb's arguments: its list of objects, its places, and the adverbs among them."""

from dataclasses import replace

from ...core.steps import ACTIONS
from ..lexicon import Cursor, Lexicon, ParseError
from ..nouns import PORTABLE, SURFACES, is_known, is_plural, is_thing
from ..relations import PICKERS, RELATIONS
from .durations import read_duration
from .fillers import CONNECTIVES, REASONS, SMALL_TALK
from .noun_phrases import read_noun_phrase
from .place_phrases import read_place, read_source
from .refusals import unexpected
from .subjects import AGENTS
from .syntax import PACES, Clause, NounPhrase, PlacePhrase
from .verbs import COPULAS, GERUNDS, IN_PLACE, PARTICIPLES, PRESENTS, VERBS
from .vocabulary import ADVERBS, ENDS, PARTICLES, THERE, TOWARDS, UNSUPPORTED

_LISTING = Lexicon("and [also|then], as well as, (along|together) with, plus")
_OF_THE_PERSON = ("faces", "looks")
_UNTIL = ("until", "till")
_THING_OPENERS = Lexicon("both, each, round (table|stool|rug|chair|mirror|window), back (door|wall|window)")
_CLAUSE_OPENERS = (CONNECTIVES, REASONS, SMALL_TALK, GERUNDS, PARTICIPLES, PRESENTS, UNSUPPORTED)


def read_things(cursor: Cursor, clause: Clause) -> None:
    correlative = "and" in map(cursor.peek, range(3, 6)) and not is_plural(cursor.peek(2))
    cursor.at += cursor.peek() == "both" and cursor.peek(1) == "the" and correlative
    joined, placed = False, len(clause.places)
    while True:
        clause.things.append(_with_load(cursor, read_noun_phrase(cursor)))
        _read_source(cursor, clause)
        if len(clause.places) > placed or not _list_goes_on(cursor):
            break
        joined = cursor.peek(-1) != ","
    first, last = clause.things[0], clause.things[-1]
    if len(clause.things) == 2 and not joined and first.determiner:
        if not last.noun.endswith(" one") or last.determiner != "the":
            raise ParseError(f"{str(last)!r} may be a second object or a correction; join two objects with 'and'")
        clause.things = [replace(first, noun=last.noun.removesuffix("one") + first.noun).modified_by([*last.modifiers])]


def _with_load(cursor: Cursor, thing: NounPhrase) -> NounPhrase:
    """Reads "the table with the lamp on it" as the table closest to a lamp."""
    start = cursor.at
    if thing.head in SURFACES and not thing.modifiers and cursor.skip("with") and cursor.peek() in ("the", "a"):
        load = read_noun_phrase(cursor, 1)
        if cursor.skip("on") and cursor.skip("it"):
            return thing.modified_by([PlacePhrase("closest", "closest to", (load,), "modifier")])
    cursor.at = start
    return thing


def _list_goes_on(cursor: Cursor) -> bool:
    """Whether another object follows in a list, and not a new clause. If so, reads up to it."""
    start = cursor.at
    listed = cursor.skip(",") | bool(cursor.take(_LISTING))
    word = cursor.peek()
    opens_clause = cursor.sees_any(*_CLAUSE_OPENERS) and (not is_known(word) or cursor.peek(1) in ("it", "them", "the"))
    opens_clause &= not (cursor.sees(GERUNDS) in IN_PLACE and is_thing(cursor.peek(1)))  # a compound noun
    opens_clause |= word == "can" and cursor.peek(1) == "you"
    if not listed or word in (*ENDS, "but") or opens_clause or cursor.sees_any(VERBS, RELATIONS, PARTICLES):
        cursor.at = start
        return False
    if word not in ("all", "both") and not is_known(word) and cursor.peek(1) in ("it", "them", "the"):
        raise unexpected(cursor, "an action")
    return True


def _read_source(cursor: Cursor, clause: Clause) -> bool:
    if clause.verb == "walk" and not clause.origin and cursor.peek() == "from" and cursor.peek(1) != "there":
        cursor.next()
        clause.origin = read_noun_phrase(cursor)
        return True
    if clause.action == "stand" and not (clause.things or clause.origin) and cursor.sees(PICKERS) == "source":
        cursor.take(PICKERS)
        clause.origin = read_noun_phrase(cursor)
        return True
    start = cursor.at
    if not clause.things or not (source := read_source(cursor, clause.things[-1])):
        return False
    leads_on = not clause.places and _read_onward(cursor, clause)
    if cursor.words[start] == "away" and not leads_on and (clause.places or not _moves_it_next(cursor)):
        cursor.at = start
        raise unexpected(cursor)
    thing = clause.things[-1]
    if thing.modifiers:
        raise ParseError(f"two places say which {thing.noun!r} is meant; keep one of them")
    if not thing.is_pronoun:  # which one "it" is, is known already
        clause.things[-1] = thing.modified_by([source])
    if leads_on and all(one.head in PORTABLE for one in clause.things):  # "the cup and the vase from the desk to"
        clause.things = [one if one.modifiers else one.modified_by([source]) for one in clause.things]
    return True


def _read_onward(cursor: Cursor, clause: Clause) -> bool:
    """The destination that follows a source: "off the chair and onto the table"."""
    start = cursor.at
    joined = cursor.skip("and")
    place = None if cursor.sees(VERBS) else read_place(cursor)
    if place and (joined or place.role == "goal"):
        clause.places.append(replace(place, role="goal"))
        return True
    cursor.at = start
    return False


def _moves_it_next(cursor: Cursor) -> bool:
    verb = cursor.sees(VERBS, 1) or cursor.sees(PRESENTS, 1)
    return cursor.peek() == "and" and verb not in ("", "turn") and cursor.peek(2) in ("it", "them")


def _read_facing(cursor: Cursor, clause: Clause) -> bool:
    """Which way a thing ends up, set apart from where: "by the desk, facing the tv"."""
    start = cursor.at
    if clause.places and clause.things and cursor.skip(",", "and") and not cursor.sees(VERBS):
        place = read_place(cursor)
        if (
            place
            and place.relation == "facing"
            and cursor.peek() in ENDS
            and cursor.words[start + 1] not in _OF_THE_PERSON
        ):
            if len(clause.places) == 1 and place.words == "facing" and clause.verb not in ("turn", "find", "grab"):
                clause.places[0] = replace(clause.places[0], role="goal")
            clause.places.append(place)
            return True
    cursor.at = start
    return False


def read_places(cursor: Cursor, clause: Clause, before_things: bool = False) -> None:
    """Places, and the small words among them."""
    while not (clause.verb in ("", "get") and cursor.peek() == "to" and cursor.sees(COPULAS)):
        start = cursor.at
        if _read_seconds(cursor, clause):
            continue
        if _read_source(cursor, clause) or (not before_things and _read_after_pause(cursor, clause)):
            continue
        if _read_facing(cursor, clause) or (clause.passive and cursor.take(AGENTS)):
            continue
        if place := read_place(cursor):
            clause.places.append(_in_place_of_heading(clause, place) if cursor.words[start] in _UNTIL else place)
        elif there := cursor.take(THERE):
            clause.there = there
        elif before_things and cursor.sees(_THING_OPENERS):
            return
        elif adverb := cursor.take(ADVERBS):
            if cursor.peek(-1) == "together" and clause.things and not clause.has_several:
                if clause.word.startswith(("put", "get", "got")):
                    raise ParseError("'together' asks to assemble an object, and objects can only be moved")
                clause.together = True
            note_adverb(clause, adverb)
        elif not cursor.take(PARTICLES):
            return
        elif cursor.peek(-1) == "out" and clause.places and clause.things:
            raise ParseError(
                f"{str(clause.places[-1])!r} seems to be where the object starts; say where it goes, with 'to'"
            )
        elif not before_things and cursor.peek() in ("the", "a"):  # "around the table"
            cursor.at = start
            raise unexpected(cursor, "a place")
        elif clause.action:
            clause.directed |= cursor.peek(-1) not in ACTIONS[clause.action].verbs.replace(",", " ").split()


def _read_seconds(cursor: Cursor, clause: Clause) -> bool:
    action = ACTIONS.get(clause.action)
    if not action or not (action.has_duration or action.lasts) or clause.seconds is not None:
        return False
    clause.seconds = read_duration(cursor)
    return clause.seconds is not None


def _in_place_of_heading(clause: Clause, end: PlacePhrase) -> PlacePhrase:
    """In "toward the wall until it touches the bed", the wall gives only the way to go."""
    heads = bool(clause.places) and clause.places[-1].words in TOWARDS - {"to", "at"}
    if not heads or clause.verb == "turn" or end.relation == "facing":
        return end
    heading = clause.places.pop()
    return replace(end, things=heading.things) if end.things[0].noun == "it" else end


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


def note_adverb(clause: Clause, adverb: str) -> None:
    clause.set_speed(PACES.get(adverb))
    clause.also |= adverb == "also"
    if adverb in ("first", "last") and (clause.order, adverb) != ("earlier", "first"):
        if clause.order in ("before", "after"):
            raise ParseError("words such as 'first' and 'after' contradict each other; list the steps in order")
        clause.order = adverb
