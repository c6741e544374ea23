"""Why the words at hand are refused."""

from ..tables import Cursor, Unclear
from .vocabulary import UNSUPPORTED

ENDS = ("", ",", ";", ".", "and", "then")


def unexpected(cursor: Cursor, wanted: str = "") -> Unclear:
    """The refusal for the words at the cursor, with the best reason that the rest of their clause gives."""
    start = cursor.at
    while cursor.peek() not in ENDS and cursor.at < start + 8:
        at = cursor.at
        if reason := cursor.take(UNSUPPORTED):
            if at == start or cursor.since(at) not in ("in", "left"):
                return Unclear(f"{cursor.since(at)!r} {reason}")
        else:
            cursor.next()
    if cursor.at == start:
        return Unclear(f"{wanted or 'something'} is missing after {cursor.since(max(0, start - 4))!r}")
    return Unclear(f"{cursor.since(start)!r} is not understood" + (f" as {wanted}" if wanted else ""))
