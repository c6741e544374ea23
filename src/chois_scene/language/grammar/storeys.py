"""Rewrites "upstairs" and "downstairs" as words of a noun phrase: "to the upstairs bedroom", or "to the upstairs"."""

from ..lexicon import Cursor, Lexicon, ParseError
from ..relations import RELATIONS

_STAIRS = "(stairs|staircase|stairway|steps)"
_STOREYS = Lexicon(
    upstairs=f"[back] upstairs, [back] up the {_STAIRS}, up stairs, (to|on) the (upper|top) (floor|storey), "
    "up to the (upper|top) (floor|storey)",
    downstairs=f"[back] downstairs, [back] down the {_STAIRS}, down stairs, (to|on) the (lower|ground) (floor|storey), "
    "down to the (lower|ground) (floor|storey)",
)
_GOING = Lexicon(
    upstairs=f"climb [up] the {_STAIRS}, climb upstairs, (take|use) the {_STAIRS} up",
    downstairs=f"(descend|climb down) the {_STAIRS}, climb downstairs, (take|use) the {_STAIRS} down",
)
_EITHER_WAY = Lexicon(f"(take|use) the {_STAIRS}")
_DETERMINERS = ("the", "a", "an", "my", "our", "your", "that", "this", "another")
_TO = ("to", "into", "onto")
_BRINGING = ("carry", "take", "bring", "move", "get", "put", "push", "pull", "drag", "haul", "lug", "fetch")
_BREAKS = (",", ";", ".", "and", "then")


def with_storeys_as_nouns(words: list[str]) -> list[str]:
    cursor, plain = Cursor(words), list[str]()
    while cursor.peek():
        if cursor.sees(_EITHER_WAY) and not cursor.sees(_GOING):
            cursor.take(_EITHER_WAY)
            if cursor.peek() not in ("upstairs", "downstairs"):
                raise ParseError("say which way to take the stairs, as in 'go upstairs'")
            plain.append("go")
        if going := cursor.take(_GOING):
            plain.append("go")
        if not (storey := going or cursor.take(_STOREYS)):
            plain.append(cursor.next())
        elif plain and plain[-1] in _DETERMINERS:
            plain.append(storey)
        elif (length := _opens_a_place(cursor)) and not _owner(plain):
            plain += [*(cursor.next() for _ in range(length)), storey]
        elif at := _owner(plain):
            plain = [*plain[:at], storey, *plain[at : len(plain) - (plain[-1] == "from")]]
        else:
            plain += ["the", storey] if plain[-1:] == ["to"] else ["to", "the", storey]
    return plain


def _opens_a_place(cursor: Cursor) -> int:
    """The length of words such as "to the" or "next to a", if they come next."""
    length = max(cursor.span(RELATIONS), cursor.peek() in (*_TO, "in"))
    return length + 1 if length and cursor.peek(length) in _DETERMINERS else 0


def _owner(words: list[str]) -> int:
    """Where the noun phrase begins that a following "upstairs" describes. Zero if that is a destination instead."""
    start = max((at + 1 for at, word in enumerate(words) if word in _BREAKS), default=0)
    articles = [at + 1 for at in range(start, len(words)) if words[at] in _DETERMINERS]
    if not articles:
        return 0
    clause, before = words[start:], words[articles[-1] - 2]
    if words[-1] == "from":
        return articles[-1]
    verb = next((word for word in clause if word in _BRINGING), None)
    is_destination = before in _TO or (verb == "put" and len(articles) + ("it" in clause) > 1)
    return articles[-1] if is_destination or not verb else 0
