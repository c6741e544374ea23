"""Turns of phrase that are a plain order with its words in another order."""

from ..tables import Cursor, Table
from .refusals import ENDS

_NUDGES = Table("a [little|small|good|gentle|firm|hard] (push|shove|nudge|pull|tug|yank|turn|spin)")


def with_plain_verbs(words: list[str]) -> list[str]:
    """ "Give the box a push" as "push the box"."""
    cursor, plain, given = Cursor(words), list[str](), None
    while word := cursor.peek():
        if given is not None and cursor.take(_NUDGES):
            plain[given], given = cursor.peek(-1), None
        else:
            given = len(plain) if word == "give" else None if word in ENDS else given
            plain.append(cursor.next())
    return plain
