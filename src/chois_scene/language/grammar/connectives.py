"""Reads what stands between two clauses: punctuation, "and", "then", "after that", politeness, small talk."""

from itertools import takewhile

from ..lexicon import Cursor, ParseError
from ..nouns import FURNITURE, is_thing
from ..relations import RELATIONS
from .fillers import CONNECTIVES
from .noun_phrases import read_noun_phrase
from .refusals import unexpected
from .small_talk import skip_small_talk
from .subjects import PERSONS, skip_subject
from .syntax import PACES, Clause
from .verbs import GERUNDS, IDIOMS, PRESENTATIVES, PRESENTS, SAME, VERBS
from .vocabulary import ENDS, UNSUPPORTED

_JOINS = ("", ",", "and", "but", "then", ";", ".")
"""From the tightest to the loosest."""
_AGREEING = ({"first", "earlier"}, {"first", "before"})
_STATING = {"is", "are", "has", "have", "they", "we"}
_CORRECTIONS = {"actually", "sorry"}


def read_connectives(cursor: Cursor, earlier: list[Clause]) -> Clause:
    """Reads up to the next clause, and returns it with only its link to the `earlier` ones filled in."""
    clause, start, dangling = Clause("" if earlier else "."), cursor.at, False
    while not clause.mood:
        word = cursor.peek()
        if word in ("", ".", ";", "and", "then") and earlier:
            _attach_trailing(clause, earlier, whole=word in ("", "."))
        rival = max(map(cursor.span, (RELATIONS, SAME, PRESENTATIVES, IDIOMS, VERBS)))
        at = cursor.at
        if clause.order not in ("before", "after") and skip_small_talk(cursor, opening=not earlier):
            clause.named_in_reason = next(
                (one for one in cursor.words[at : cursor.at] if one in FURNITURE), clause.named_in_reason
            )
            dangling = False
        elif skip_subject(cursor, any(one.narrated for one in earlier) if earlier else _is_a_verb(cursor, 1)):
            clause.narrated = True
        elif cursor.span(CONNECTIVES) > rival or (word == "by" and cursor.sees(GERUNDS, 1)):
            read_connective(cursor, clause)
            dangling &= word in ("then", "after")
        elif word and word in _JOINS:
            loosened = "then" if word == "and" and clause.join == "," else word
            clause.join = max(clause.join, loosened, key=_JOINS.index)
            clause.apart |= word in ("then", ".")
            dangling |= cursor.next() in ("and", "but") or (word == "," and cursor.peek() == "then")
        elif word in ("go", "come") and cursor.sees(VERBS, 1) and cursor.peek(1) not in ("face", "go"):
            cursor.next()
        elif word == "to" and at > start and cursor.peek(-1) not in (",", ";", ".") and _is_a_verb(cursor, 1):
            cursor.next()  # "can you to push it, and then to go"
        else:
            break
    if not cursor.peek() and (dangling or clause.order in ("before", "after")):
        raise ParseError(f"a step is missing after {cursor.since(start)!r}; add it, or leave those words out")
    if earlier and cursor.peek() and (doubt := _CORRECTIONS.intersection(cursor.words[start : cursor.at])):
        raise ParseError(f"{min(doubt)!r} may take back what came before; give only the steps that you want done")
    return clause


def _is_a_verb(cursor: Cursor, ahead: int) -> bool:
    return bool(cursor.sees(VERBS, ahead)) and not is_thing(cursor.peek(ahead))


def read_connective(cursor: Cursor, clause: Clause) -> None:
    start = cursor.at
    meaning = cursor.take(CONNECTIVES)
    if meaning in ("before", "after") and cursor.words[start] == "do":
        clause.join = "but" if clause.join == "and" else clause.join  # which ties it to the clause before
    elif meaning in ("before", "after") and cursor.peek(-1) == meaning and cursor.peek() not in ENDS:
        meaning = _order_meant(cursor, clause, meaning)
    clause.follows |= cursor.since(start) == "followed by"
    if cursor.peek(-1) in ("hey", "hi", "hello") and cursor.peek(1) == "," and not is_thing(cursor.peek()):
        cursor.at += not cursor.sees(UNSUPPORTED) and not cursor.sees(CONNECTIVES)  # whoever is greeted
    if meaning in ("then", "after") and cursor.peek(-1) in ("done", "finished") and cursor.skip("with"):
        read_noun_phrase(cursor)  # "when you are done with the box"
        meaning = "then"
    if meaning in ("before", "after") and cursor.peek() in ENDS:  # "and after, walk to the door"
        meaning = "earlier" if meaning == "before" and cursor.peek() else "then" if meaning == "after" else meaning
    if meaning in ("then", "last"):
        clause.join, clause.apart = max(clause.join, "then", key=_JOINS.index), True
    if meaning in ("before", "after", "first", "earlier", "last"):
        if clause.order not in ("", "finally", meaning) and {clause.order, meaning} not in _AGREEING:
            raise ParseError("words such as 'first' and 'after' contradict each other; list the steps in order")
        clause.order = "finally" if meaning == "last" else meaning
    clause.inflected |= meaning in ("inflects", "before", "after") or cursor.peek(-1) == "by"
    clause.also |= meaning == "also"
    clause.mood = meaning if meaning in ("wish", "ensure", "cause") else ""
    clause.set_speed(PACES.get(meaning))
    if meaning == "manner" and cursor.sees(CONNECTIVES) not in PACES and cursor.peek() not in ENDS:
        raise unexpected(cursor)


def _order_meant(cursor: Cursor, clause: Clause, word: str) -> str:
    """With no subject and no "-ing" to follow, "after" may be "afterwards", and "before" may be "beforehand"."""
    cursor.at += cursor.peek() == "it" and _is_a_verb(cursor, 1)  # "and after it go to the door"
    sentence = list(takewhile(lambda one: one != ".", cursor.words[cursor.at :]))
    if clause.join == "." and (word == "before" or "," in sentence):  # "after go to the bed, push it"
        return word
    gerund = cursor.sees(GERUNDS) or cursor.sees(GERUNDS, cursor.span(CONNECTIVES))  # "after first moving it"
    if gerund or cursor.sees(PERSONS) or (cursor.peek() == "to" and _is_a_verb(cursor, 1)):
        return word
    commands = cursor.peek() == "from" or cursor.sees_any(VERBS, PRESENTS, RELATIONS, CONNECTIVES)
    if not commands and _STATING.intersection(takewhile(lambda one: one not in ENDS, sentence)):
        return word
    if commands and word == "after" and clause.join not in ("", "but"):
        return "then"
    if commands and word == "before" and clause.join == "but":
        return "earlier"
    raise ParseError(f"{word!r} may put either step first; say '{word} that' or '{word} you'")


def _attach_trailing(pending: Clause, earlier: list[Clause], whole: bool) -> None:
    """Moves a trailing "slowly" or "before that" to the last clause, as no other clause follows it."""
    if pending.speed and (whole or pending.join in ("", ",")):
        if pending.join == "." and sum(bool(one.places) for one in earlier) > 1:
            raise ParseError("it is unclear which moves are slow or quick; put the pace next to each one's verb")
        earlier[-1].set_speed(pending.speed)
        pending.speed = None
    if pending.order in ("first", "earlier") and (whole or not pending.join):
        if pending.join or earlier[-1].order:
            raise ParseError("it is unclear which step comes first; list the steps in order, with 'then'")
        earlier[-1].order, pending.order = pending.order, ""
