"""Reads how long a whole instruction is to take: "in 40 seconds in all", "do it all in a minute"."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.steps import ACTIONS, Step
from ..lexicon import Cursor, Lexicon, ParseError
from .durations import read_amount
from .vocabulary import ENDS

_WHOLE = "(it all|all of it|all that|all this|everything|the whole thing)"
_BEFORE = Lexicon(
    f"[and] [do|doing] {_WHOLE} in, [and] all in, [and] {_WHOLE} (takes|taking|should take|must take), "
    "[and] (in|take|taking) a total of"
)
_TAKING = Lexicon("[and] (in|take|taking)")
_AFTER = Lexicon("in all, in total, total, altogether, overall, all told")


def without_total(words: list[str]) -> tuple[list[str], float | None]:
    """The remaining tokens, and the seconds."""
    cursor, rest, totals = Cursor(words), list[str](), set[float]()
    while cursor.peek():
        start, opens = cursor.at, not rest or rest[-1] in ENDS
        if seconds := _read(cursor, opens):
            totals.add(seconds)
            if opens:
                cursor.skip(",", ".", ";")
        else:
            cursor.at = start
            rest.append(cursor.next())
    if len(totals) > 1:
        raise ParseError("the whole is given two durations; keep one")
    return rest, next(iter(totals), None)


def _read(cursor: Cursor, opens: bool) -> float | None:
    start = cursor.at
    is_whole = (opens or cursor.peek() != "all") and cursor.take(_BEFORE)  # not "carry them all in 20 seconds"
    cursor.at = cursor.at if is_whole else start
    seconds = read_amount(cursor) if is_whole or cursor.take(_TAKING) else None
    return seconds if seconds and (cursor.take(_AFTER) or is_whole) and cursor.peek() in ENDS else None


def taking(steps: Sequence[Step], seconds: float) -> list[Step]:
    """Steps that take so long between them. Raises `ParseError`."""
    first, *rest = steps
    if any(one.speed for one in steps) or first.total_seconds or (first.is_timed and not rest):
        raise ParseError("a duration sets the pace of all its steps; leave out the other words about time")
    if any(one.person or one.partner is not None for one in steps):
        raise ParseError("a duration of several steps is for one person")
    if rest or ACTIONS[first.action].has_duration:
        first = replace(first, total_seconds=seconds, total_steps=len(steps))
    else:
        first = replace(first, seconds=seconds)
    if flaw := first.flaw_in_direction:
        raise ParseError(flaw)
    return [first, *rest]
