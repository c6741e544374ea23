"""Reads what stands between two clauses: marks, words of order, politeness, reasons and remarks."""

from ..nouns import FURNITURE, is_thing, singular_of
from ..relations import RELATIONS
from ..tables import Cursor, Unclear
from .chatter import LEADS, REASONS, REMARKS
from .clause import PACES, Clause
from .frames import skip_frame
from .mentions import read_mention
from .refusals import ENDS, unexpected
from .verbs import GERUNDS, IDIOMS, NOTICES, PARTICIPLES, SAME, VERBS
from .vocabulary import UNSUPPORTED

_JOINS = ("", ",", "and", "but", "then", ";", ".")
"""From the tightest to the loosest."""
_AGREEING = ({"first", "earlier"}, {"first", "before"})
_CORRECTIONS = {"actually", "sorry"}
_SECOND_THOUGHTS = {"if", "unless", "but", "except", "or", "instead", "joking", "kidding", "mind", "only", "when"}


def read_lead(cursor: Cursor, earlier: list[Clause]) -> Clause:
    """Reads up to the next clause, and begins it. What turns out to trail the last one is given to that."""
    clause, start, dangling = Clause("" if earlier else "."), cursor.at, False
    while not clause.mood:
        word = cursor.peek()
        if word in ("", ".", ";", "and", "then") and earlier:
            _give_back(clause, earlier, whole=word in ("", "."))
        rival = max(map(cursor.span, (RELATIONS, SAME, NOTICES, IDIOMS, VERBS)))
        at = cursor.at
        if _skip_remark(cursor):
            clause.aside = next((one for one in cursor.words[at : cursor.at] if one in FURNITURE), clause.aside)
            dangling = False
        elif skip_frame(cursor, any(one.narrated for one in earlier)):
            clause.narrated = True
        elif cursor.span(LEADS) > rival or (word == "by" and cursor.sees(GERUNDS, 1)):
            note_lead(cursor, clause)
            dangling &= word == "then"
        elif word and word in _JOINS:
            loosened = "then" if word == "and" and clause.join == "," else word
            clause.join = max(clause.join, loosened, key=_JOINS.index)
            clause.apart |= word in ("then", ".")
            dangling |= cursor.next() in ("and", "but") or (word == "," and cursor.peek() == "then")
        elif word in ("go", "come") and cursor.sees(VERBS, 1) and cursor.peek(1) not in ("face", "go"):
            cursor.next()
        else:
            break
    if not cursor.peek() and (dangling or clause.order in ("before", "after")):
        raise Unclear(f"something is missing after {cursor.since(start)!r}")
    if earlier and cursor.peek() and (doubt := _CORRECTIONS.intersection(cursor.words[start : cursor.at])):
        raise Unclear(f"{min(doubt)!r} may take back what came before; give only the orders that stand")
    return clause


def note_lead(cursor: Cursor, clause: Clause) -> None:
    lead = cursor.take(LEADS)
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


def _skip_remark(cursor: Cursor) -> bool:
    """Passes a reason ("so I can read") or a remark ("it is dark in here"), if it cannot hide an order."""
    start = cursor.at
    kind = next((one for one in (REASONS, REMARKS) if cursor.span(one) >= max(cursor.span(LEADS), 1)), None)
    if not kind:
        return False
    cursor.take(kind)
    of_the_person = bool({"you", "he", "she", "order"} & set(cursor.words[start : cursor.at]))
    while cursor.peek() not in ("", ",", ";", ".", "then", "so", "before", "after"):
        word, moves = cursor.peek(), any(map(cursor.sees, (VERBS, GERUNDS, PARTICIPLES)))
        if word == "and" and cursor.peek(1) == "then":
            break
        if kind is REMARKS:
            place = word != "to" and cursor.sees(RELATIONS) in ("near", "on")
            if moves or place or singular_of(word) in FURNITURE or word in _SECOND_THOUGHTS:
                cursor.at = start
                return False
        elif (
            word in _SECOND_THOUGHTS
            or (of_the_person and cursor.sees(VERBS) in ("carry", "put", "push", "pull", "move"))
            or (moves and cursor.peek(-1) in ("and", "you"))
            or (word == "and" and (cursor.sees(LEADS, 1) or cursor.peek(1) in ("the", "a") or is_thing(cursor.peek(1))))
        ):
            raise Unclear(f"it is not clear where the reason {cursor.since(start)!r} ends; put a full stop after it")
        cursor.next()
    return True
