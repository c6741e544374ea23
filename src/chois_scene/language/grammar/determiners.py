"""Reads the words before a name that say which, and how many."""

from ..nouns import NUMBERS, is_plural
from ..tables import Cursor, Table, Unclear

_DETERMINERS = Table(
    the="the, this, that, these, those, my, our, your, (the|that) same",
    a="a, an, some, any, [any] one of (the|my|those|these), one",
    another="another, (a second|a third|a different|one more), another [one] of the",
    other="[the|that|my] other, the remaining",
    all="(all|each) [of] [the|my|those|these|our], every [single], all [the] (two|three|four|five|six)",
    two="both [of] [the|my|those|these], a (couple|pair) [of]",
)


def read_determiner(cursor: Cursor) -> tuple[str, int]:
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
        raise Unclear(f"{cursor.peek(-1)!r} does not say how many")
    return determiner, 1
