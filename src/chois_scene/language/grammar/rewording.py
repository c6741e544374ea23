"""Turns of phrase that are a plain order with its words in another order."""

import re

from ..relations import RELATIONS
from ..tables import Cursor, Table
from .chatter import LEADS
from .refusals import ENDS
from .verbs import VERBS

_ANNOUNCED = re.compile(
    r"(?<!of )\b(?:these|the following)(?: (?:two|three|four|five))?(?: (?:things|items|objects))?"
    r"(?P<place> [^:.;,\n]+):\s(?P<list>[^:.!?]+)",
    re.IGNORECASE,
)
_NUDGES = Table("a [little|small|good|gentle|firm|hard] (push|shove|nudge|pull|tug|yank|turn|spin)")


def with_list_in_place(text: str) -> str:
    """ "Take these to the door: the box, the bag" as "Take the box and the bag to the door"."""

    def placed(found: re.Match[str]) -> str:
        items = [item.strip(" -*•\r") for item in re.split(r"[,\n]|\band\b", found["list"])]
        words = " ".join(items).casefold().split()
        more = any(table.match(words, at)[1] for table in (RELATIONS, VERBS, LEADS) for at in range(len(words)))
        return found[0] if more else " and ".join(filter(None, items)) + found["place"]

    return _ANNOUNCED.sub(placed, text)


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
