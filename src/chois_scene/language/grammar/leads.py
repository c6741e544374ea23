"""Reads what stands between two clauses: marks, words of order, politeness, reasons and remarks."""

from itertools import takewhile

from ..nouns import FURNITURE, is_thing
from ..relations import RELATIONS
from ..tables import Cursor, Unclear
from .chatter import LEADS
from .clause import PACES, Clause
from .frames import PERSONS, skip_frame
from .mentions import read_mention
from .refusals import ENDS, unexpected
from .remarks import skip_remark
from .verbs import GERUNDS, IDIOMS, NOTICES, PRESENTS, SAME, VERBS
from .vocabulary import UNSUPPORTED

_JOINS = ("", ",", "and", "but", "then", ";", ".")
"""From the tightest to the loosest."""
_AGREEING = ({"first", "earlier"}, {"first", "before"})
_STATING = {"is", "are", "has", "have", "they", "we"}
_CORRECTIONS = {"actually", "sorry"}


def read_lead(cursor: Cursor, earlier: list[Clause]) -> Clause:
    """Reads up to the next clause, and begins it. What turns out to trail the last one is given to that."""
    clause, start, dangling = Clause("" if earlier else "."), cursor.at, False
    while not clause.mood:
        word = cursor.peek()
        if word in ("", ".", ";", "and", "then") and earlier:
            _give_back(clause, earlier, whole=word in ("", "."))
        rival = max(map(cursor.span, (RELATIONS, SAME, NOTICES, IDIOMS, VERBS)))
        at = cursor.at
        if clause.order not in ("before", "after") and skip_remark(cursor, opening=not earlier):
            clause.aside = next((one for one in cursor.words[at : cursor.at] if one in FURNITURE), clause.aside)
            dangling = False
        elif skip_frame(cursor, any(one.narrated for one in earlier) if earlier else _is_a_verb(cursor, 1)):
            clause.narrated = True
        elif cursor.span(LEADS) > rival or (word == "by" and cursor.sees(GERUNDS, 1)):
            note_lead(cursor, clause)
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
        raise Unclear(f"something is missing after {cursor.since(start)!r}")
    if earlier and cursor.peek() and (doubt := _CORRECTIONS.intersection(cursor.words[start : cursor.at])):
        raise Unclear(f"{min(doubt)!r} may take back what came before; give only the orders that stand")
    return clause


def _is_a_verb(cursor: Cursor, ahead: int) -> bool:
    return bool(cursor.sees(VERBS, ahead)) and not is_thing(cursor.peek(ahead))


def note_lead(cursor: Cursor, clause: Clause) -> None:
    start = cursor.at
    lead = cursor.take(LEADS)
    if lead in ("before", "after") and cursor.words[start] == "do":
        clause.join = "but" if clause.join == "and" else clause.join  # which ties it to the clause before
    elif lead in ("before", "after") and cursor.peek(-1) == lead and cursor.peek() not in ENDS:
        lead = _order_meant(cursor, clause, lead)
    clause.follows |= cursor.since(start) == "followed by"
    if cursor.peek(-1) in ("hey", "hi", "hello") and cursor.peek(1) == "," and not is_thing(cursor.peek()):
        cursor.at += not cursor.sees(UNSUPPORTED) and not cursor.sees(LEADS)  # whoever is greeted
    if lead in ("then", "after") and cursor.peek(-1) in ("done", "finished") and cursor.skip("with"):
        read_mention(cursor)  # "when you are done with the box"
        lead = "then"
    if lead in ("before", "after") and cursor.peek() in ENDS:  # "and after, walk to the door"
        lead = "earlier" if lead == "before" and cursor.peek() else "then" if lead == "after" else lead
    if lead in ("then", "last"):
        clause.join, clause.apart = max(clause.join, "then", key=_JOINS.index), True
    if lead in ("before", "after", "first", "earlier", "last"):
        if clause.order not in ("", "finally", lead) and {clause.order, lead} not in _AGREEING:
            raise Unclear("its words of order contradict each other")
        clause.order = "finally" if lead == "last" else lead
    clause.inflected |= lead in ("inflects", "before", "after") or cursor.peek(-1) == "by"
    clause.also |= lead == "also"
    clause.mood = lead if lead in ("wish", "ensure", "cause") else ""
    clause.set_speed(PACES.get(lead))
    if lead == "manner" and cursor.sees(LEADS) not in PACES and cursor.peek() not in ENDS:
        raise unexpected(cursor)


def _order_meant(cursor: Cursor, clause: Clause, word: str) -> str:
    """With no subject and no "-ing" to follow, "after" may be "afterwards", and "before" may be "beforehand"."""
    cursor.at += cursor.peek() == "it" and _is_a_verb(cursor, 1)  # "and after it go to the door"
    sentence = list(takewhile(lambda one: one != ".", cursor.words[cursor.at :]))
    if clause.join == "." and (word == "before" or "," in sentence):  # "after go to the bed, push it"
        return word
    gerund = cursor.sees(GERUNDS) or cursor.sees(GERUNDS, cursor.span(LEADS))  # "after first moving it"
    if gerund or cursor.sees(PERSONS) or (cursor.peek() == "to" and _is_a_verb(cursor, 1)):
        return word
    orders = cursor.peek() == "from" or any(map(cursor.sees, (VERBS, PRESENTS, RELATIONS, LEADS)))
    if not orders and _STATING.intersection(takewhile(lambda one: one not in ENDS, sentence)):
        return word
    if orders and word == "after" and clause.join not in ("", "but"):
        return "then"
    if orders and word == "before" and clause.join == "but":
        return "earlier"
    raise Unclear(f"{word!r} may put either step first; say '{word} that' or '{word} you'")


def _give_back(lead: Clause, earlier: list[Clause], whole: bool) -> None:
    """Hands "slowly" or "before that" to the last clause, as no other has followed them."""
    if lead.speed and (whole or lead.join in ("", ",")):
        if lead.join == "." and sum(bool(one.places) for one in earlier) > 1:
            raise Unclear("it does not say which moves are to be slow or quick")
        earlier[-1].set_speed(lead.speed)
        lead.speed = None
    if lead.order in ("first", "earlier") and (whole or not lead.join):
        if lead.join or earlier[-1].order:
            raise Unclear("it does not say what comes first")
        earlier[-1].order, lead.order = lead.order, ""
