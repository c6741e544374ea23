"""Skips reasons ("so I can read") and small talk ("we have guests coming"), unless they may hide a command."""

from ..lexicon import Cursor, Lexicon, ParseError
from ..nouns import FURNITURE, ROOMS, is_thing, singular_of
from ..relations import RELATIONS
from .fillers import CONNECTIVES, REASONS, SMALL_TALK
from .lists import CAVEATS
from .subjects import PERSONS
from .verbs import GERUNDS, IN_PLACE, INTRANSITIVE, PARTICIPLES, VERB_FORMS, VERBS
from .vocabulary import UNSUPPORTED

_OPENINGS = Lexicon(
    "(tidy|clean) up, get ready, (make|free up) [some|more] (room|space), (rearrange|redecorate), "
    "(i|we) (have|had|just|just moved in|got|was|were|will be|are going to have), "
    "(i|we) (need|want) (more|some|a bit more|a little more) (room|space|light)"
)
"""These are small talk only before the first command. Later they may be a command, or take one back."""
_BEING = Lexicon("is, are, was, were, looks, feels, will be, arrive, arrives, starts")
_ENDS = ("", ",", ";", ".", "then", "so", "before", "after")
_SECOND_THOUGHTS = {"if", "unless", "but", "except", "or", "instead", "joking", "kidding", "mind", "only", "when"}
_DOUBTS = Lexicon(
    "joke, mistake, mistaken, idea, other, enough, unnecessary, optional, cancelled, canceled, banned, prohibited, "
    "fine, ok, okay, again, needed, wanted, required, to be, too (far|close), (the|my|our) way, "
    "nobody, none, backwards, should, must, may, might, also, (is|are) (next|first|last), (there|here) too, "
    "(need|needs|want|wants|like|have) (the|my|our|that|this|it|them), (to|at) (the|my)"
)


def skip_small_talk(cursor: Cursor, opening: bool) -> bool:
    """Tells whether any was skipped. `opening` is true before the first command."""
    start, lead = cursor.at, max(cursor.span(CONNECTIVES), 1)
    if cursor.span(REASONS) >= lead:
        _skip_reason(cursor)
        return True
    if cursor.span(SMALL_TALK) >= lead:
        cursor.take(SMALL_TALK)
    elif opening and cursor.span(_OPENINGS) >= lead:
        cursor.take(_OPENINGS)
    elif not (opening and _opens_a_statement(cursor)):
        return False
    while not _ends(cursor):
        if _may_matter(cursor):
            cursor.at = start
            return False
        cursor.next()
    if cursor.words[start] in ("tidy", "clean", "rearrange") and _is_a_step(cursor, start):
        cursor.at = start
        return False
    return True


def _is_a_step(cursor: Cursor, start: int) -> bool:
    """Whether the words are one of several things to do, and no heading: "tidy up, then sit down"."""
    link = {cursor.peek(), cursor.peek(1)} & {"and", "then", "before", "after"}
    return bool(link) or "and" in cursor.words[start : cursor.at]


def _opens_a_statement(cursor: Cursor) -> bool:
    """Whether a subject and a form of "to be" follow: "my parents are", "dinner is"."""
    lengths = (1, 2, 3) if cursor.peek() in ("the", "my", "our", "this", "some") else (1,)
    subjects = ([*map(cursor.peek, range(length))] for length in lengths if cursor.sees(_BEING, length))
    return not cursor.sees(CONNECTIVES) and any(set(words).isdisjoint((*_ENDS, "and")) for words in subjects)


def _ends(cursor: Cursor) -> bool:
    return cursor.peek() in _ENDS or (cursor.peek(), cursor.peek(1)) == ("and", "then")


def _may_matter(cursor: Cursor) -> bool:
    """Whether the next word may be of a move, a thing, a place, a negation, a condition or a correction."""
    word = cursor.peek()
    verbs = {cursor.sees(form) for form in VERB_FORMS} - {"", "approach", *INTRANSITIVE}
    acts = verbs - {"get"} or (verbs and cursor.peek(1) in ("the", "a", "my", "it", "them"))
    named = is_thing(word) and word not in ROOMS and cursor.peek(-1) in ("the", "my", "our", "that", "this")
    return bool(
        (acts and cursor.peek(-1) not in ("the", "this", "my", "our"))
        or named
        or singular_of(word) in FURNITURE
        or (word not in ("to", "at") and cursor.sees(RELATIONS))
        or (word != "in" and cursor.sees(UNSUPPORTED))
        or (word not in ("time", "one") and cursor.sees(CAVEATS))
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
        word, moves = cursor.peek(), set(map(cursor.sees, (VERBS, GERUNDS, PARTICIPLES))) - {"", *IN_PLACE}
        if (
            word in _SECOND_THOUGHTS
            or (of_the_person and cursor.sees(VERBS) in ("carry", "put", "push", "pull", "move"))
            or (moves and cursor.peek(-1) in ("and", "you"))
            or (
                word == "and"
                and (cursor.sees(CONNECTIVES, 1) or cursor.peek(1) in ("the", "a") or is_thing(cursor.peek(1)))
            )
        ):
            raise ParseError(f"it is unclear where the reason {cursor.since(start)!r} ends; put a full stop after it")
        cursor.next()
