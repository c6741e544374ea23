"""Reasons ("so I can read") and remarks ("we have guests coming"), which are passed over if they hide no order."""

from ..nouns import FURNITURE, ROOMS, is_thing, singular_of
from ..relations import RELATIONS
from ..tables import Cursor, Table, Unclear
from .chatter import LEADS, REASONS, REMARKS
from .frames import PERSONS
from .headings import WARNINGS
from .verbs import GERUNDS, PARTICIPLES, PRESENTS, VERBS
from .vocabulary import UNSUPPORTED

_OPENINGS = Table(
    "(tidy|clean) up, get ready, (make|free up) [some|more] (room|space), (rearrange|redecorate), "
    "(i|we) (have|had|just|just moved in|got|was|were|will be|are going to have), "
    "(i|we) (need|want) (more|some|a bit more|a little more) (room|space|light)"
)
"""These set the scene only before the first order. Later they may be an order, or take one back."""
_BEING = Table("is, are, was, were, looks, feels, will be, arrive, arrives, starts")
_ENDS = ("", ",", ";", ".", "then", "so", "before", "after")
_SECOND_THOUGHTS = {"if", "unless", "but", "except", "or", "instead", "joking", "kidding", "mind", "only", "when"}
_DOUBTS = Table(
    "joke, mistake, mistaken, idea, other, enough, unnecessary, optional, cancelled, canceled, banned, prohibited, "
    "fine, ok, okay, again, needed, wanted, required, to be, too (far|close), (the|my|our) way, "
    "nobody, none, backwards, should, must, may, might, also, (is|are) (next|first|last), (there|here) too, "
    "(need|needs|want|wants|like|have) (the|my|our|that|this|it|them), (to|at) (the|my)"
)


def skip_remark(cursor: Cursor, opening: bool) -> bool:
    """It is `opening` if no order has come yet."""
    start, lead = cursor.at, max(cursor.span(LEADS), 1)
    if cursor.span(REASONS) >= lead:
        _skip_reason(cursor)
        return True
    if cursor.span(REMARKS) >= lead:
        cursor.take(REMARKS)
    elif opening and cursor.span(_OPENINGS) >= lead:
        cursor.take(_OPENINGS)
    elif not (opening and _opens_a_statement(cursor)):
        return False
    while not _ends(cursor):
        if _may_matter(cursor):
            cursor.at = start
            return False
        cursor.next()
    return True


def _opens_a_statement(cursor: Cursor) -> bool:
    """As "my parents are" and "dinner is" do."""
    lengths = (1, 2, 3) if cursor.peek() in ("the", "my", "our", "this", "some") else (1,)
    subjects = ([*map(cursor.peek, range(length))] for length in lengths if cursor.sees(_BEING, length))
    return not cursor.sees(LEADS) and any(set(words).isdisjoint((*_ENDS, "and")) for words in subjects)


def _ends(cursor: Cursor) -> bool:
    return cursor.peek() in _ENDS or (cursor.peek(), cursor.peek(1)) == ("and", "then")


def _may_matter(cursor: Cursor) -> bool:
    """Whether the next word may be of a move, a thing, a place, a negation, a condition or a correction."""
    word = cursor.peek()
    verbs = {cursor.sees(form) for form in (VERBS, GERUNDS, PARTICIPLES, PRESENTS)} - {"", "walk", "approach"}
    acts = verbs - {"get"} or (verbs and cursor.peek(1) in ("the", "a", "my", "it", "them"))
    named = is_thing(word) and word not in ROOMS and cursor.peek(-1) in ("the", "my", "our", "that", "this")
    return bool(
        (acts and cursor.peek(-1) not in ("the", "this", "my", "our"))
        or named
        or singular_of(word) in FURNITURE
        or (word not in ("to", "at") and cursor.sees(RELATIONS))
        or (word != "in" and cursor.sees(UNSUPPORTED))
        or (word not in ("time", "one") and cursor.sees(WARNINGS))
        or word in _SECOND_THOUGHTS
        or cursor.sees(_DOUBTS)
        or cursor.sees(PERSONS)
        or word in ("goes", "belongs", "you")
    )


def _skip_reason(cursor: Cursor) -> None:
    start = cursor.at
    cursor.take(REASONS)
    of_the_person = bool({"you", "he", "she", "order"} & set(cursor.words[start : cursor.at]))
    while not _ends(cursor):
        word, moves = cursor.peek(), any(map(cursor.sees, (VERBS, GERUNDS, PARTICIPLES)))
        if (
            word in _SECOND_THOUGHTS
            or (of_the_person and cursor.sees(VERBS) in ("carry", "put", "push", "pull", "move"))
            or (moves and cursor.peek(-1) in ("and", "you"))
            or (word == "and" and (cursor.sees(LEADS, 1) or cursor.peek(1) in ("the", "a") or is_thing(cursor.peek(1))))
        ):
            raise Unclear(f"it is not clear where the reason {cursor.since(start)!r} ends; put a full stop after it")
        cursor.next()
