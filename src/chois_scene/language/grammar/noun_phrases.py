"""Reads noun phrases ("the two chairs that are by the door"), and the relations that they nest with."""

from contextlib import suppress
from dataclasses import replace

from ..lexicon import Cursor, Lexicon, ParseError
from ..nouns import (
    ABSTRACT,
    NEAREST,
    NUMBERS,
    OTHER_VERBS,
    QUALITIES,
    ROOMS,
    VAGUE,
    head_of,
    is_plural,
    is_thing,
    singular_noun,
)
from ..relations import INTO, PICKERS, RELATIONS
from .names import is_in_name, read_name
from .refusals import unexpected
from .syntax import MOST_MODIFIERS, NameWord, NounPhrase, PlacePhrase
from .verbs import GERUNDS, PARTICIPLES, VERBS
from .vocabulary import ENDS, ENDS_OF_THINGS, PARTICLES, RELATIVES

_PRONOUNS = Lexicon(
    it="it, (that|this|the same) (one|thing), that, this",
    them="them [both|all], (both|all|each) of them, those, these, both, the two [of them]",
)
_OWN_SIDES = Lexicon(left_of="left [side|hand side]", right_of="right [side|hand side]", near="side")
_GOAL_PREPOSITIONS = Lexicon("to, up (to|against), on to, onto, toward, towards, closer, nearer")
"""A relation that starts so is where a thing goes, though one that starts "to the left" need not be."""
_ALONE = ("top", "under", "underneath", "beneath", "behind", "front", "nearby", "between", "alongside")
"""A relation that ends so may leave its landmark unsaid."""
_BEING = Lexicon("(is|are) [standing|sitting|located], stands, sits")
_OTHER_SIDE = Lexicon(left_of="(on|to) the left [side]", right_of="(on|to) the right [side]")
_DETERMINERS = Lexicon(
    the="the, this, that, these, those, my, our, your, (the|that) same",
    a="a, an, some, any, [any] one of (the|my|those|these), one",
    another="another, (a second|a third|a different|one more), another [one] of the",
    other="[the|that|my] other, the remaining",
    all="(all|each) [of] [the|my|those|these|our], every [single], all [the] (two|three|four|five|six)",
    two="both [of] [the|my|those|these], a (couple|pair) [of]",
)


def read_noun_phrase(cursor: Cursor, depth: int = 0) -> NounPhrase:
    """Reads a pronoun, or a determiner and a name with any modifier that cannot be a destination."""
    start = cursor.at
    if (pronoun := cursor.take(_PRONOUNS)) and (pronoun == cursor.peek(-1) or not _starts_a_thing(cursor)):
        return NounPhrase(pronoun)
    cursor.at = start
    if cursor.skip("whichever", "whatever"):
        return _read_whichever(cursor, depth)
    determiner, count = _read_determiner(cursor)
    one_of = " of " in cursor.since(start) and determiner in ("a", "another")
    noun = read_name(cursor, determined=cursor.at > start)
    if noun.removesuffix(" one") in QUALITIES and cursor.skip("of"):  # "the smaller of the two tables"
        _read_determiner(cursor)
        noun = f"{noun.removesuffix(' one')} {singular_noun(read_name(cursor, determined=True)) or 'one'}"
    if not noun and (determiner in ("another", "other") or cursor.since(start) == "one"):
        noun = "one"
    to_do = cursor.words[start - 1] == "to" and not determiner and noun in OTHER_VERBS and not is_thing(noun)
    abstract = noun.rpartition(" ")[2] in ABSTRACT and not isinstance(cursor.peek(-1), NameWord)
    if not noun or to_do or abstract or noun in VAGUE or noun.endswith("'s") or noun.replace(".", "").isdecimal():
        cursor.at = start
        raise unexpected(cursor, "the name of an object")
    if count > 1 and not is_plural(noun) and noun != "shelves":
        raise ParseError(f"{cursor.since(start)!r} has a number but no plural; write it like 'two chairs'")
    mention = NounPhrase(singular_noun(noun) if one_of else noun, determiner, count)
    return mention.modified_by(_read_modifier(cursor, mention, depth))


def _read_whichever(cursor: Cursor, depth: int) -> NounPhrase:
    """Understood only with what settles the choice: "whichever chair is closest to the tv"."""
    start = cursor.at - 1
    mention = NounPhrase(read_name(cursor, determined=True), "the")
    if mention.noun and cursor.skip("is"):
        cursor.skip("the")
        if cursor.peek() in QUALITIES and (cursor.peek() not in NEAREST or cursor.peek(1) not in ("to", "the")):
            return replace(mention, noun=f"{cursor.next()} {mention.noun}")
        if modifiers := _read_modifier(cursor, mention, depth, marked=True):
            return mention.modified_by(modifiers)
    cursor.at = start
    raise unexpected(cursor)


def _starts_a_thing(cursor: Cursor) -> bool:
    """After "that" or "both", which may also stand alone."""
    named = is_in_name(cursor, [], determined=True) and not cursor.sees(PARTICIPLES) and not cursor.sees(VERBS)
    return named or cursor.peek() in ("the", "of", "other", "same", *NUMBERS) or is_thing(cursor.peek())


def _read_modifier(cursor: Cursor, mention: NounPhrase, depth: int, marked: bool = False) -> list[PlacePhrase]:
    start = cursor.at
    if depth >= MOST_MODIFIERS:
        return []
    paused = cursor.skip(",")
    apposed = paused and cursor.peek() == "the" and cursor.peek(1) == "one"
    cursor.at += 2 if apposed else 0
    marked |= bool(cursor.take(RELATIVES)) or apposed or (mention.noun == "one" and mention.determiner == "the")
    if marked:
        cursor.at += cursor.peek() == "the" and bool(cursor.sees(PICKERS, 1))
        cursor.skip("right", "just", "over")
    at = cursor.at
    place = None
    if cursor.sees(PICKERS) in ("closest", "farthest"):
        relation = cursor.take(PICKERS)
        place = PlacePhrase(relation, cursor.since(at), (read_noun_phrase(cursor, depth + 1),), "modifier")
    elif (
        marked
        and cursor.peek() != "into"
        and (not cursor.sees(_GOAL_PREPOSITIONS) or cursor.sees(RELATIONS) in ("left_of", "right_of"))
    ):
        place = read_relation(cursor, "modifier", depth + 1) or read_inside(cursor)
    if not place:
        cursor.at = start
    return [place] if place else []


def read_inside(cursor: Cursor, role: str = "") -> PlacePhrase | None:
    """Words such as "in the hall", "into bedroom 2" and "in the basket"."""
    start = cursor.at
    if cursor.take(INTO) and (cursor.peek() == "it" or any(is_thing(head_of(cursor.peek(k))) for k in range(4))):
        arriving = role == "goal" or cursor.peek(-1) in ("into", "to")
        with suppress(ParseError):
            one = read_noun_phrase(cursor, MOST_MODIFIERS - 1)
            room = one.is_room or one.head in ROOMS
            if (room or is_thing(one.head) or one.noun == "it") and one.count == 1 and one.determiner != "all":
                role = "goal" if arriving else "room" if room else ""
                return PlacePhrase("in", "into" if arriving else "in", (one,), role)
    cursor.at = start
    return None


def read_relation(cursor: Cursor, role: str, depth: int) -> PlacePhrase | None:
    start = cursor.at
    if not role and cursor.span(_OTHER_SIDE) > cursor.span(RELATIONS) and _ends_a_side(cursor):
        return PlacePhrase(cursor.take(_OTHER_SIDE), cursor.since(start), (NounPhrase("it"),), "side")
    arriving = cursor.sees(_GOAL_PREPOSITIONS)
    relation = cursor.take(RELATIONS)
    words = cursor.since(start)
    if not relation or (words == "by" and cursor.sees(GERUNDS) and not is_thing(cursor.peek(1))):
        cursor.at = start
        return None
    if arriving and not role and relation not in ("left_of", "right_of"):
        role = "goal"
    if words in ("to", "on", "at") and (owner := _read_owner(cursor)):
        if (side := cursor.take(_OWN_SIDES)) == "near" and words == "on":
            raise ParseError(
                "an object cannot be laid on its side, only moved upright; say 'next to' for a place beside it"
            )
        return PlacePhrase(side, side.replace("_", " "), (owner,), role)
    if cursor.peek() in ENDS and words.endswith(_ALONE):
        return PlacePhrase(relation, words, (NounPhrase("them" if relation == "between" else "it"),), role)
    if relation in ("on", "under", "behind") and cursor.skip("there"):
        return PlacePhrase(relation, words, (NounPhrase("there"),), role)
    where = relation == "near" and cursor.skip("where")
    things = [read_noun_phrase(cursor, depth)]
    if where and not cursor.take(_BEING):
        raise ParseError(f"{cursor.since(start)!r} must end in 'is', as only an object's present place is known")
    if relation == "between":
        things = _read_pair(cursor, things[0], depth)
    elif things[0].count > 1 or things[0].determiner == "all":
        raise ParseError(f"{cursor.since(start)!r} is more than one place; name one landmark, or say 'between'")
    if words.endswith(ENDS_OF_THINGS) and things[0].head in ROOMS:
        raise ParseError(f"{cursor.since(start)!r} is a part of a room, so cannot be a destination; name an object")
    if words == "to" and things[0].noun in ("floor", "ground"):
        relation = "on"
    return PlacePhrase(relation, words, tuple(things), role, where)


def _ends_a_side(cursor: Cursor) -> bool:
    length = cursor.span(_OTHER_SIDE)
    return cursor.peek(length) in ENDS or any(cursor.sees(lexicon, length) for lexicon in (RELATIONS, PARTICLES))


def _read_owner(cursor: Cursor) -> NounPhrase | None:
    """Reads the possessor of a side: "its left", "the sofa's right"."""
    for length in range(1, 4):
        word = cursor.peek(length - 1)
        if (word == "its" or word.endswith("'s")) and cursor.sees(_OWN_SIDES, length):
            inner = Cursor([*map(cursor.peek, range(length - 1)), "it" if word == "its" else word[:-2]])
            owner = read_noun_phrase(inner)
            if not inner.peek():
                cursor.at += length
                return owner
    return None


def _read_pair(cursor: Cursor, first: NounPhrase, depth: int) -> list[NounPhrase]:
    start = cursor.at
    several = first.noun == "them" or is_plural(first.noun) or first.noun.endswith("shelves")
    if (
        first.count == 1
        and first.noun != "them"
        and cursor.skip("and")
        and not cursor.sees(VERBS)
        and cursor.peek() != "then"
    ):
        second = read_noun_phrase(cursor, depth)
        if not (several and cursor.sees(RELATIONS)):  # "between the chairs and the box on the table"
            return [first, second]
    cursor.at = start
    if not several or first.count > 2:
        raise ParseError("'between' needs two landmarks, as in 'between the bed and the desk'")
    return [first] if first.noun == "them" else [replace(first, count=1)] * 2


def _read_determiner(cursor: Cursor) -> tuple[str, int]:
    """The kind of determiner, and how many things it counts."""
    determiner, word = cursor.take(_DETERMINERS), cursor.peek()
    number = int(word) if word.isdecimal() and len(word) < 3 else NUMBERS.get(word, 0)
    if determiner == "two":
        return "the", 2
    if number > 1:
        cursor.next()
        if cursor.skip("of"):
            cursor.take(_DETERMINERS)
        return determiner, number
    if cursor.peek(-1) in ("some", "any") and is_plural(word):
        raise ParseError(f"{cursor.peek(-1)!r} does not say how many; give a number, or say 'all'")
    return determiner, 1
