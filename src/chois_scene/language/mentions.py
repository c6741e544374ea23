"""Reads the words for things and for places."""

from dataclasses import dataclass, replace

from . import nouns
from .nouns import NEVER_IN_A_NAME, NUMBERS, head_of, is_known, is_plural, is_thing
from .tables import Cursor, Table, Unclear
from .tokens import Verbatim
from .vocabulary import (
    ADVERBS,
    ARRIVALS,
    DEGREES,
    GERUNDS,
    LINKS,
    PARTICIPLES,
    PARTICLES,
    PICKERS,
    REASONS,
    RELATIONS,
    RELATIVES,
    RESULTS,
    THERE,
    UNSUPPORTED,
    VERBS,
)

LONGEST_NAME, MOST_PICKS = 6, 3
ENDS = ("", ",", ";", ".", "and", "then")
_DETERMINERS = Table(
    the="the, this, that, these, those, my, our, your, (the|that) same",
    a="a, an, some, any, [any] one of (the|my|those|these), one",
    another="another, (a second|a third|a different|one more), another [one] of the",
    other="[the|that|my] other, the remaining",
    all="(all|each) [of] [the|my|those|these|our], every [single], all [the] (two|three|four|five|six)",
    two="both [of] [the|my|those|these], a (couple|pair) [of]",
)
_PRONOUNS = Table(
    it="it, (that|this|the same) (one|thing), that, this",
    them="them [both|all], (both|all|each) of them, those, these, both, the two [of them]",
)
_OWN_SIDES = Table(left_of="left [side|hand side]", right_of="right [side|hand side]")
_CANS = ("trash", "garbage", "rubbish", "waste", "watering", "recycling", "paint", "tin")


@dataclass(frozen=True, eq=False)
class Mention:
    """Two mentions are of one thing only if they are the same object."""

    noun: str
    """"it" or "them" for a pronoun. It ends in "one" where the kind is left to an earlier mention."""
    determiner: str = ""
    """`the`, `a`, `another`, `other`, `all` or none."""
    count: int = 1
    picks: tuple["Place", ...] = ()

    @property
    def head(self) -> str:
        return head_of(self.noun)

    @property
    def is_pronoun(self) -> bool:
        return self.noun in ("it", "them")

    def picked(self, places: "list[Place]") -> "Mention":
        if places and (self.is_pronoun or len(self.picks) + len(places) > MOST_PICKS):
            raise Unclear(f"{str(places[0])!r} does not help to tell which {self.noun!r} is meant")
        return replace(self, picks=(*self.picks, *places)) if places else self

    def __str__(self) -> str:
        quantifier = [self.determiner] if self.determiner in ("another", "other", "all") else []
        return " ".join([*quantifier, self.noun, *map(str, self.picks)])


@dataclass(frozen=True)
class Place:
    relation: str
    words: str
    """Those that say the relation."""
    things: tuple[Mention, ...]
    role: str = ""
    """`goal` or `pick` if its words show that it is where a thing goes, or where one is."""

    def __str__(self) -> str:
        things = (f"the {one}" if one.determiner in ("the", "other") else str(one) for one in self.things)
        return f"{self.words} {' and '.join(things)}"


def unexpected(cursor: Cursor, wanted: str = "") -> Unclear:
    """The refusal for the words at the cursor, with the best reason that the rest of their clause gives."""
    start = cursor.at
    while cursor.peek() not in ENDS[:4] and cursor.at < start + 8:
        at = cursor.at
        if reason := cursor.take(UNSUPPORTED):
            if at == start or cursor.since(at) not in ("in", "left"):
                return Unclear(f"{cursor.since(at)!r} {reason}")
        else:
            cursor.next()
    if cursor.at == start:
        return Unclear(f"{wanted or 'something'} is missing after {cursor.since(max(0, start - 3))!r}")
    return Unclear(f"{cursor.since(start)!r} is not understood" + (f" as {wanted}" if wanted else ""))


def read_mention(cursor: Cursor, depth: int = 0) -> Mention:
    """A thing, with whatever can only be meant to say which one."""
    start = cursor.at
    if (pronoun := cursor.take(_PRONOUNS)) and (pronoun == cursor.peek(-1) or not _starts_a_thing(cursor)):
        return Mention(pronoun)
    cursor.at = start
    determiner, count = cursor.take(_DETERMINERS), 1
    number = NUMBERS.get(cursor.peek()) or (
        int(cursor.peek()) if cursor.peek().isdecimal() and len(cursor.peek()) < 4 else 0
    )
    if determiner == "two":
        determiner, count = "the", 2
    elif number > 1:
        count = number
        cursor.next()
        if cursor.skip("of"):
            cursor.take(_DETERMINERS)
    elif determiner == "a" and cursor.peek(-1) in ("some", "any") and is_plural(cursor.peek()):
        raise Unclear(f"{cursor.peek(-1)!r} does not say how many")
    one_of = " of " in cursor.since(start) and determiner in ("a", "another")
    noun = _read_noun(cursor, determined=cursor.at > start)
    if not noun and (determiner in ("another", "other") or cursor.since(start) == "one"):
        noun = "one"
    if not noun or noun in nouns.VAGUE or noun.endswith("'s") or noun.replace(".", "").isdecimal():
        cursor.at = start
        raise unexpected(cursor, "a thing")
    if count > 1 and not is_plural(noun) and noun != "shelves":
        raise Unclear(f"{cursor.since(start)!r} does not say how many things are meant")
    mention = Mention(singular_noun(noun) if one_of else noun, determiner, count)
    return mention.picked(_read_pick(cursor, mention, depth))


def singular_noun(noun: str) -> str:
    kind, of, rest = noun.partition(" of ")
    return nouns.singular_of(kind) + of + rest


def _starts_a_thing(cursor: Cursor) -> bool:
    return cursor.peek() in ("the", "of", "other", "same", *NUMBERS) or (
        _is_in_name(cursor, [], True) and not cursor.sees(PARTICIPLES) and not cursor.sees(VERBS)
    )


def _read_noun(cursor: Cursor, determined: bool) -> str:
    words: list[str] = []
    while True:
        word, after = cursor.peek(), cursor.peek(1)
        if words and word in ("number", "no", "nr") and (after.isdecimal() or after in NUMBERS):
            cursor.next()
        elif (
            word in ("one", "ones")
            and determined
            and not any(map(is_thing, words))
            and after not in ("hand", "by" * (cursor.peek(2) == "one"))
        ):
            return " ".join([*words, cursor.next()])
        elif words and word in NUMBERS and not cursor.sees(ADVERBS) and not cursor.sees(UNSUPPORTED):
            words.append(str(NUMBERS[cursor.next()]))
        elif (
            words
            and word in ("of", "with")
            and words[-1] not in nouns.VAGUE
            and after not in NEVER_IN_A_NAME
            and (word == "of" or after in ("drawers", "wheels", "arms", "cushion", "shelves"))
        ):
            words += [cursor.next(), cursor.next()]
        elif _is_in_name(cursor, words, determined):
            words.append(cursor.next())
        else:
            return " ".join(words)
        if len(words) > LONGEST_NAME:
            raise Unclear(f"{' '.join(words)!r} is too long for the name of a thing")


def _is_in_name(cursor: Cursor, words: list[str], determined: bool) -> bool:
    word, after = cursor.peek(), cursor.peek(1)
    opens = determined and not words
    goes_on = is_known(after) and after not in nouns.VAGUE and not cursor.sees(RELATIONS, 1)
    if word == "can":
        return opens or (bool(words) and words[-1] in _CANS) or not cursor.sees(LINKS)
    if word in ("left", "right", "back", "round", "front", "first", "last", "next", "far", "outside", "throw", "slow"):
        return (
            (is_thing(after) and not cursor.sees(RELATIONS) and (opens or word in ("back", "round", "front")))
            or (word == "round" and goes_on)
            or (opens and word in ("left", "right") and not cursor.sees(RELATIONS))
        )
    if word in nouns.NEAREST:
        return not words and after != "to"
    if not any(map(str.isalnum, word)) or word in NEVER_IN_A_NAME or ("/" in word and word.replace("/", "").isalpha()):
        return False
    if any(map(cursor.sees, (RELATIONS, UNSUPPORTED, ADVERBS, PARTICLES, LINKS))):
        return False
    if word.endswith("ly") and not (is_thing(word) or (not words and goes_on)):
        return False
    if cursor.sees(VERBS):  # "the step stool" and "the tv stand", but not "the sofa set box on table"
        return opens or (is_thing(word) and not (words and (goes_on or after in ("it", "them", "the"))))
    if words and cursor.sees(RELATIVES):
        return is_thing(after)
    if any(map(is_thing, words)) and not is_known(word):
        named = isinstance(word, Verbatim) or len(word) == 1
        return named and not cursor.sees(PARTICIPLES) and not cursor.sees(GERUNDS)
    return not (words and cursor.sees(PARTICIPLES) and not goes_on)


def _read_pick(cursor: Cursor, mention: Mention, depth: int) -> list[Place]:
    start = cursor.at
    if depth >= MOST_PICKS:
        return []
    paused = cursor.skip(",")
    apposed = paused and cursor.peek() == "the" and cursor.peek(1) == "one"
    cursor.at += 2 * apposed
    marked = bool(cursor.take(RELATIVES)) or apposed or (mention.noun == "one" and mention.determiner == "the")
    if marked:
        cursor.skip("right", "just", "over")
    at = cursor.at
    place = None
    if cursor.sees(PICKERS) in ("closest", "farthest"):
        relation = cursor.take(PICKERS)
        place = Place(relation, cursor.since(at), (read_mention(cursor, depth + 1),), "pick")
    elif (marked and cursor.peek() not in ("to", "onto")) or (marked and cursor.span(RELATIONS) > 2):
        place = _read_relation(cursor, "pick", depth + 1) or _read_room(cursor)
    if not place:
        cursor.at = start
    return [place] if place else []


def read_source(cursor: Cursor, thing: Mention) -> Place | None:
    """Where a thing is to be taken from."""
    start = cursor.at
    if cursor.sees(PICKERS) != "source" or cursor.peek(1) == "there":
        return None
    cursor.take(PICKERS)
    on_it = cursor.since(start) not in ("from", "out from")
    if place := _read_relation(cursor, "pick", 1):  # "from under the bed"
        return place
    source = read_mention(cursor, 1)
    on_it = on_it or (source.head in nouns.SURFACES and thing.head not in nouns.STANDING)
    return Place("on", "on", (source,), "pick") if on_it else Place("source", "from", (source,), "pick")


def _read_room(cursor: Cursor) -> Place | None:
    start = cursor.at
    if cursor.skip("in") and cursor.peek() == "the" and {cursor.peek(1), cursor.peek(2)} & nouns.ROOMS:
        room = read_mention(cursor, MOST_PICKS)
        if room.head in nouns.ROOMS:
            return Place("in", "in", (room,), "room")
    cursor.at = start
    return None


def read_place(cursor: Cursor) -> Place | None:
    """A relation with its landmarks. Where these go unsaid, as in "put it on top", they are "it"."""
    start, role = cursor.at, ""
    if cursor.take(ARRIVALS):
        return Place("near", "near", (read_mention(cursor),), "goal")
    if cursor.sees(REASONS) and cursor.span(REASONS) > cursor.span(RELATIONS):
        return None
    if cursor.span(RESULTS) > cursor.span(RELATIONS) and cursor.take(RESULTS):
        role = "goal"
    while True:
        at = cursor.at
        if cursor.take(DEGREES) and cursor.peek() not in ("closer", "nearer"):
            cursor.at = at
        if cursor.span(PARTICLES) > cursor.span(RELATIONS):
            role = "goal" if cursor.take(PARTICLES) == "moving" else role
        elif cursor.sees(THERE) and cursor.span(THERE) == 1 and role:  # "over there by the sofa"
            cursor.next()
        elif (
            (length := cursor.span(RELATIONS))
            and cursor.peek(length - 1) == "to"
            and cursor.peek() in ("to", "up")
            and length < 3
            and _starts_a_place(cursor, length)
        ):
            cursor.at, role = cursor.at + length, "goal"  # "to beside the sofa"
        else:
            break
    place = (
        None if cursor.span(THERE) > cursor.span(RELATIONS) else _read_relation(cursor, role, 0) or _read_room(cursor)
    )
    if not place:
        cursor.at = start
    return place


def _starts_a_place(cursor: Cursor, ahead: int) -> bool:
    particle = cursor.sees(PARTICLES, ahead) == "still"
    return bool(cursor.sees(RELATIONS, ahead + particle) or cursor.sees(RELATIONS, ahead))


def _read_relation(cursor: Cursor, role: str, depth: int) -> Place | None:
    start = cursor.at
    relation = cursor.take(RELATIONS)
    words = cursor.since(start)
    if not relation or (words == "by" and cursor.sees(GERUNDS) and not is_thing(cursor.peek(1))):
        cursor.at = start
        return None
    if not role and (
        words in ("to", "up to", "on to")
        or words.startswith(("onto", "toward", "closer", "nearer", "up ", "to face", "to the top"))
    ):
        role = "goal"
    if words in ("to", "on", "at") and (owner := _read_owner(cursor)):
        side = cursor.take(_OWN_SIDES)
        return Place(side, side.replace("_", " "), (owner,), role)
    if cursor.peek() in ENDS and words.split()[-1] in (
        "top",
        "under",
        "underneath",
        "beneath",
        "behind",
        "front",
        "nearby",
        "between",
        "alongside",
    ):
        return Place(relation, words, (Mention("them" if relation == "between" else "it"),), role)
    things = [read_mention(cursor, depth)]
    if relation == "between":
        things = _read_pair(cursor, things[0], depth)
    elif things[0].count > 1 or things[0].determiner == "all":
        raise Unclear(f"{cursor.since(start)!r} is more than one place")
    return Place(relation, words, tuple(things), role)


def _read_owner(cursor: Cursor) -> Mention | None:
    """Of a side: "its left", "the sofa's right"."""
    for length in range(1, 4):
        word = cursor.peek(length - 1)
        if (word == "its" or word.endswith("'s")) and cursor.sees(_OWN_SIDES, length):
            inner = Cursor([*map(cursor.peek, range(length - 1)), "it" if word == "its" else word[:-2]])
            owner = read_mention(inner)
            if not inner.peek():
                cursor.at += length
                return owner
    return None


def _read_pair(cursor: Cursor, first: Mention, depth: int) -> list[Mention]:
    start = cursor.at
    several = first.noun == "them" or is_plural(first.noun) or first.noun.endswith("shelves")
    if (
        first.count == 1
        and first.noun != "them"
        and cursor.skip("and")
        and not cursor.sees(VERBS)
        and cursor.peek() != "then"
    ):
        second = read_mention(cursor, depth)
        if not (several and cursor.sees(RELATIONS)):  # "between the chairs and the box on the table"
            return [first, second]
    cursor.at = start
    if not several or first.count > 2:
        raise Unclear("'between' needs two landmarks")
    return [first] if first.noun == "them" else [replace(first, count=1)] * 2
