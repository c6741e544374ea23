"""Reads a length of time: "for 3 seconds", "2s", "half a minute", "a moment"."""

import re

from ...core.steps import MOMENT_S
from ..lexicon import Cursor, Lexicon
from ..nouns import NUMBERS, is_known

_LEAD_IN = Lexicon("[for] [about|around|roughly|exactly|another]")
_VAGUE = Lexicon("a [little|short|brief] (moment|bit|while), a few (seconds|moments), briefly")
_TEENS = ("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_COUNTS = {
    **NUMBERS,
    **dict(zip(_TEENS, range(11, 20))),
    **dict(zip(_TENS, range(20, 100, 10))),
    **{"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "a couple of": 2},
}
_UNITS_S = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "hour": 3600}
_AMOUNT = re.compile(
    rf"(?:and )?(?:(?P<digits>\d+(?:\.\d+)?) ?|(?:(?P<tens>{'|'.join(_TENS)})[ -])?(?P<count>{'|'.join(_COUNTS)}) )"
    rf"(?:more )?(?P<unit>{'|'.join(_UNITS_S)})s?(?= |$)"
)


def read_duration(cursor: Cursor) -> float | None:
    """In seconds, or None if no duration follows."""
    start = cursor.at
    cursor.take(_LEAD_IN)
    if cursor.take(_VAGUE):
        return MOMENT_S
    if (seconds := read_amount(cursor)) is None:
        cursor.at = start
    return seconds


def read_amount(cursor: Cursor) -> float | None:
    """A duration in numbers."""
    amounts = []
    while found := _AMOUNT.match(" ".join(cursor.words[cursor.at :])):  # "1 minute and 30 seconds"
        if found[0] == "a second" and is_known(cursor.peek(2)):  # "a second chair"
            break
        count = float(found["digits"] or _COUNTS.get(found["tens"], 0) + _COUNTS[found["count"]])
        amounts.append(count * _UNITS_S[found["unit"]])
        cursor.at += len(found[0].split())
    return sum(amounts) if amounts else None
