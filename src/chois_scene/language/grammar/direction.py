"""Reads how a step is to be done: how long it takes, which way it goes, where it pauses, and how heavy its load is.

Like the choice of hands, these words are cut out first, and then given to the clause that they stood in or beside.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from ...core.steps import MOMENT_S, MOST_SEED
from ..lexicon import Cursor, Lexicon, ParseError
from .durations import read_amount, read_duration
from .hands import clause_meant
from .noun_phrases import read_noun_phrase
from .syntax import PACES, Clause, Direction, NameWord
from .tokens import tokenise
from .totals import without_total
from .verbs import VERB_FORMS, VERBS
from .vocabulary import ENDS

_GOING = "[by] [going|walking|passing]"
_ROUND = "(round|around) [to|on]"
_WAYS = Lexicon(
    past=f"{_GOING} past, via, by way of, passing [by], (going|walking) by",
    round=f"{_GOING} (round|around)",
    other_side=f"{_GOING} {_ROUND} the (other|far|opposite) side of",
)
_ANOTHER_WAY = Lexicon(f"[and] [go|going] {_ROUND} the other (side|way), [and] (go|going) the other way [round|around]")
_ACROSS = Lexicon("to the (other|far|opposite) side of")
_WALKS = ("go", "goes", "walk", "walks", "walking")
_AS_IF = "as (if|though) (it|they) (were|was|is|are) [very|really|quite]"
_MASSES = Lexicon(heavy=f"{_AS_IF} heavy", light=f"{_AS_IF} (light|weightless)")
_PAUSING = Lexicon("(pausing|stopping|with a pause|with a stop)")
_HURRY = Lexicon(quickly="[and] (hurry|rush)", slowly="[and] dawdle")
_WHILE_SO = Lexicon(quickly="hurrying, rushing", slowly="dawdling")
_DAWDLES = {"dawdle": "walk", "dawdles": "walks"}
_ARTICLES = ("the", "a", "an", "my", "that", "this")
Marks = list[tuple[Direction, int]]


def without_direction(words: list[str]) -> tuple[list[str], Marks, list[int]]:
    """The remaining tokens, each direction with its position among them, and where each old position now is."""
    cursor, rest, marks, places = Cursor(words), list[str](), Marks(), list[int]()
    while cursor.peek():
        places += [len(rest)] * (cursor.at + 1 - len(places))
        start, opens = cursor.at, not rest or rest[-1] in ENDS
        direction, left = _read(cursor, opens)
        if not direction:
            cursor.at = start
            rest.append(cursor.next())
            continue
        rest += left
        if cursor.peek() == "," and opens:
            cursor.next()
            if rest[-1:] == [","] and cursor.peek() in ("to", "onto", "into", "on"):
                rest.pop()  # "carry the box, as if it were heavy, to the table"
        elif opens and cursor.peek() == "and" and (not rest or rest[-1] != ","):
            cursor.next()  # "hurry and carry it"
        elif rest[-1:] == ["and"] and cursor.peek() in ENDS:
            rest.pop()  # "via the hall and past the sofa"
        marks.append((direction, len(rest)))
    return rest, marks, places + [len(rest)] * (len(words) + 1 - len(places))


def _read(cursor: Cursor, opens: bool) -> tuple[Direction | None, list[str]]:
    """A direction, and any words that take its place."""
    start, before = cursor.at, cursor.peek(-1)
    if mass := cursor.take(_MASSES):
        return Direction(mass=mass), []
    if cursor.peek() == "with" and cursor.peek(1) == "seed" and cursor.peek(2).isdecimal():
        cursor.at += 3
        if len(cursor.peek(-1)) > len(str(MOST_SEED)) or int(cursor.peek(-1)) > MOST_SEED:
            raise ParseError(f"a step's seed is at most {MOST_SEED}")
        return Direction(seed=int(cursor.peek(-1))), []
    if cursor.take(_PAUSING):
        return _read_pause(cursor), []
    for lexicon in (_HURRY, _WHILE_SO) if len(cursor.words) > 2 and before != "then" else ():
        if (opens or lexicon is _WHILE_SO or cursor.peek() == "and") and (pace := cursor.take(lexicon)):
            if cursor.peek() in ENDS:
                return Direction(speed=PACES[pace]), []
            cursor.at = start
    if cursor.peek() in _DAWDLES:
        return Direction(speed=PACES["slowly"]), [_DAWDLES[cursor.next()]]
    if seconds := _read_time(cursor, opens):
        return Direction(seconds=seconds), []
    cursor.at = start
    return _read_way(cursor, before in _WALKS)


def _read_time(cursor: Cursor, opens: bool) -> float | None:
    word = cursor.next()
    if word not in ("in", "taking", "take", "takes") or not (seconds := read_amount(cursor)):
        return None
    onward = cursor.peek() == "to" and (word == "in" or cursor.sees(VERBS, 1))
    if cursor.peek(-1) == "second" and not (onward or cursor.peek() in ENDS):  # "a second chair"
        return None
    if word == "in" and opens and cursor.peek() not in ("", ".") and cursor.sees(VERBS, int(cursor.peek() == ",")):
        raise ParseError(f"'in {seconds:g} seconds' may be a wait or how long it takes; say 'wait', or put it last")
    cursor.at += word != "in" and cursor.peek() == "to" and bool(cursor.sees(VERBS, 1))
    return seconds


def _read_pause(cursor: Cursor) -> Direction:
    seconds = read_duration(cursor)
    if not cursor.skip("by", "at", "near", "beside", "in"):
        raise ParseError("a pause on the way needs a place, as in 'pausing by the sofa'")
    place = read_noun_phrase(cursor)
    return Direction(pauses=((place, seconds or read_duration(cursor) or MOMENT_S),))


def _read_way(cursor: Cursor, walks: bool) -> tuple[Direction | None, list[str]]:
    start = cursor.at
    if cursor.peek() in ("round", "around") and not walks and _follows_a_verb(cursor):  # "turn around the chair"
        return None, []
    if cursor.take(_ANOTHER_WAY) and cursor.peek() in ENDS:
        return Direction(passing=(("other_side", None),)), []
    cursor.at = start
    by = walks and cursor.skip("by")
    way = "past" if by else "other_side" if walks and cursor.take(_ACROSS) else cursor.take(_WAYS)
    if not way or not (cursor.peek() in _ARTICLES or isinstance(cursor.peek(), NameWord)):
        return None, []
    first, landmark = cursor.at, read_noun_phrase(cursor)
    if by and cursor.peek() not in ("to", "into"):  # "go by the door" ends there
        return None, []
    if landmark.is_pronoun or landmark.count > 1:
        raise ParseError(f"{cursor.since(start)!r} does not name one thing to pass; name it")
    ends_there = walks and way == "other_side" and cursor.peek() in ENDS
    return Direction(passing=((way, landmark),)), ["to", *cursor.words[first : cursor.at]] if ends_there else []


def _follows_a_verb(cursor: Cursor) -> bool:
    verbs = {form.match(cursor.words, cursor.at - 1)[0] for form in VERB_FORMS} - {"", "walk", "hurry"}
    return bool(verbs) and cursor.peek(-2) not in _ARTICLES


def read_alone(text: str) -> tuple[Direction, float | None]:
    """Words that are all direction, and any duration of the whole that they give. Raises `ParseError`."""
    words, total_s = without_total(tokenise(text))
    rest, marks, _ = without_direction([*words, "."])
    if stray := [word for word in rest if word not in ENDS]:
        raise ParseError(f"{' '.join(stray)!r} is not a direction")
    return reduce(Direction.joined, (one for one, _ in marks), Direction()), total_s


def assign_direction(direction: Direction, at: int, words: list[str], clauses: Sequence[tuple[range, Clause]]) -> None:
    if not (meant := clause_meant(at, words, clauses)):
        whole = ", or add 'in all' if it is for the whole" if direction.seconds else ""
        raise ParseError(f"it is unclear which step a direction is for; put it next to that step's verb{whole}")
    clause = next(one for span, one in clauses if span == meant)
    if clause.has_several and any(way == "round" for way, _ in direction.passing):
        raise ParseError("a way round is for one thing; give each thing a step of its own")
    clause.set_speed(direction.speed)
    clause.direction = clause.direction.joined(replace(direction, speed=None))
