"""Reads who does a step, where two people work together: "two people", "with a friend", "to a friend, who".

Like the choice of hands, these words are cut out first, and then given to the clause that they stood in or before.
"""

from collections.abc import Sequence

from ..lexicon import Cursor, Lexicon, ParseError
from ..nouns import is_thing
from ..relations import RELATIONS
from .durations import read_amount
from .subjects import LOOKS, PEOPLE, PERSONS
from .syntax import Clause
from .verbs import GERUNDS, PARTICIPLES, PRESENTS, VERBS
from .vocabulary import ADVERBS, ENDS

_KNOWN = "friend|partner|colleague|neighbour|neighbor|roommate|flatmate|housemate|guest|visitor|companion|wife|husband"
_OWN = "a|an|the|my|your|his|her|their|another"
_SECOND = "another|the other|a second|the second"
_ELSE = f"(someone|somebody) else, ({_OWN}) ({_KNOWN}), ({_SECOND}) [{LOOKS}] ({PEOPLE}|{_KNOWN})"
_THE_OTHER = Lexicon(_ELSE)
_ANYONE = Lexicon(f"{_ELSE}, ({_OWN}) [{LOOKS}] ({PEOPLE}), someone, somebody, him, her")
_THE_FIRST = Lexicon(f"the first ({PEOPLE}), you")
_SEVERAL = "people|persons|men|women|guys|friends|movers|workers|adults|characters|humans|avatars|helpers"
_BOTH = Lexicon(
    f"[the] (two|2) [{LOOKS}] ({_SEVERAL}), (a pair|a couple) of ({_SEVERAL}), both ({_SEVERAL}), "
    "(the two|two|both) of (you|them), (you|they) (two|both)"
)
_MORE = Lexicon(f"(three|four|five|six|3|4|5|6|several|some|many) [{LOOKS}] ({_SEVERAL})")
_WITH = Lexicon("[together] with [the] (help|aid) (of|from), [together] with, helped by")
_HELPED = Lexicon(f"with [some] help, as a (pair|team), (by|with) (two|2) ({_SEVERAL})")
_GIVING = Lexicon(
    hand="hand, give, pass, offer, bring",
    hands="hands, gives, passes, offers, brings",
    handing="handing, giving, passing, offering, bringing",
)
_OPENERS = ("", ",", ";", ".", "and", "then", "first", "now", "finally", "next")
_ASKING = ("have", "let", "make", "animate", "show", "of", "where", "which", "want", "get", "ask", "me")
_THINGS_BEGIN = ("the", "a", "an", "this", "that", "my", "your", "his", "her", "it")
_AFTER_A_PERSON = ("who", "in", "into", "as", "with", "past", "via", "round", "around", "taking", "over", "back")
SOMEONE = "someone"
"""It stands for a subject that is cut out, so that the verb may still be inflected."""
Marks = list[tuple[str, int]]
"""`together`, or a subject (`both`, `other` or `first`), each with its position among the remaining tokens."""


def without_partners(words: list[str]) -> tuple[list[str], Marks, list[int]]:
    """Also where each position among the words now is. A hand-over is left as "hand over", with its object."""
    cursor, rest, marks, places = Cursor(words), list[str](), Marks(), list[int]()
    while cursor.peek():
        places += [len(rest)] * (cursor.at + 1 - len(places))
        start, opens = cursor.at, not rest or rest[-1] in (*_OPENERS, *_ASKING)
        if opens and (subject := _read_subject(cursor, two=bool(marks))):
            marks.append((subject, len(rest)))
            rest += [SOMEONE, *(["is"] if cursor.skip("are") else [])]
        elif _read_helper(cursor, opens):
            _check_no_third(words[start : cursor.at], two=bool(marks))
            marks.append(("together", len(rest) - (not opens)))
            cursor.at += opens and cursor.peek() == ","
        elif giving := _read_handover(cursor, two=bool(marks)):
            marks.append(("together", len(rest)))
            rest += giving
            if (
                giving[2:]
                and cursor.peek() not in ENDS
                and (cursor.sees(RELATIONS) or cursor.peek() == "in")
                and not read_amount(Cursor(words[cursor.at + 1 :]))
            ):
                raise ParseError(
                    "where the other person is cannot be said; 'walk to' there first, and then hand it over"
                )
            places += [len(rest)] * (cursor.at + 1 - len(places))
            if _read_who(cursor):
                marks.append(("other", len(rest) + 1))
                rest += ["then", SOMEONE]
        else:
            rest.append(cursor.next())
    return rest, marks, places + [len(rest)] * (len(words) + 1 - len(places))


def _read_subject(cursor: Cursor, two: bool) -> str:
    """`two` says whether a second person has come in already."""
    start, subject = cursor.at, ""
    if cursor.take(_MORE):
        raise ParseError(f"{cursor.since(start)!r} are too many: at most two people work together")
    if cursor.take(_BOTH) or (
        (cursor.take(PERSONS) or cursor.skip("you")) and cursor.skip("and") and cursor.take(_ANYONE)
    ):
        subject = "both"
    elif two:
        cursor.at = start
        subject = "other" if cursor.take(_THE_OTHER) else "first" if cursor.take(_THE_FIRST) else ""
    if not subject or (subject != "both" and not _verb_follows(cursor)):
        cursor.at, subject = start, ""
    return subject


def _verb_follows(cursor: Cursor) -> bool:
    return cursor.peek() in ("then", "should", "will", "is") or cursor.sees_any(VERBS, PRESENTS, _GIVING)


def _read_helper(cursor: Cursor, opens: bool) -> bool:
    """As in "with a friend" and, before a verb, "help a friend"."""
    start = cursor.at
    if cursor.take(_WITH) and _read_person(cursor, _ANYONE):
        return True
    cursor.at = start
    if opens and cursor.skip("help") and cursor.take(_ANYONE) and cursor.sees(VERBS, int(cursor.peek() == "to")):
        cursor.skip("to")
        return True
    cursor.at = start
    return bool(cursor.take(_HELPED)) or (opens and cursor.peek(1) != "with" and cursor.skip("together"))


def _read_person(cursor: Cursor, people: Lexicon) -> bool:
    """But not the start of a thing's name, as in "the user manual" and "her old desk"."""
    if not cursor.take(people) or is_thing(cursor.peek()):
        return False
    return cursor.peek() in (*ENDS, *_AFTER_A_PERSON) or cursor.sees_any(RELATIONS, ADVERBS, VERBS, PRESENTS)


def _read_handover(cursor: Cursor, two: bool) -> list[str]:
    """Reads "pass the cup to a friend" or "give a friend the cup", and returns "hand over the cup"."""
    start, verb = cursor.at, cursor.take(_GIVING)
    brings = cursor.peek(-1).startswith("bring")
    people = _THE_OTHER if brings else _ANYONE  # a robot that something is brought to may be a thing of the scene
    cursor.skip("over")
    first = cursor.at
    if verb and cursor.take(people) and cursor.peek() in _THINGS_BEGIN[:-1]:
        _check_no_third(cursor.words[first : cursor.at], two)
        return [verb, "over"]
    cursor.at = first
    while verb and cursor.peek() not in ("", ".", ";", "then", ",") and not _is_another_verb(cursor, first):
        end = cursor.at
        back = cursor.peek() == "back" and cursor.peek(1) in ENDS and not brings
        cursor.skip("over", "on", "back")
        if end > first and (back or (cursor.skip("to") and _read_person(cursor, people))):
            _check_no_third(cursor.words[end : cursor.at], two)
            return [verb, "over", *cursor.words[first:end]]
        cursor.at = end + 1
    cursor.at = start
    return []


def _check_no_third(said: Sequence[str], two: bool) -> None:
    if two and {"another", "else"} & set(said):
        raise ParseError(f"{' '.join(said)!r} would be a third person; at most two work together")


def _is_another_verb(cursor: Cursor, first: int) -> bool:
    opens = cursor.at == first or cursor.peek(-1) == "and"
    return opens and (cursor.peek() == "and" or cursor.sees_any(VERBS, PRESENTS, GERUNDS, PARTICIPLES, _GIVING))


def _read_who(cursor: Cursor) -> bool:
    ahead = int(cursor.peek() == ",")
    if cursor.peek(ahead) != "who":
        return False
    cursor.at += ahead + 1
    return True


def assign_partners(marks: Marks, words: list[str], clauses: Sequence[tuple[range, Clause]]) -> None:
    """A subject holds for the clauses after it too, until one has its own or is a plain command."""
    subjects = dict[int, str]()
    for mark, at in marks:
        number = next((k for k, (span, _) in enumerate(clauses) if at < span.stop), len(clauses) - 1)
        for clause in (one for span, one in clauses if span == clauses[number][0]):
            clause.together |= mark == "together"
        if mark != "together":
            subjects[number] = mark
    doer, two = "first", False
    for number, (span, clause) in enumerate(clauses):
        they = doer == "both" and "they" in words[clauses[number - 1][0].stop : span.start]
        if two and clause.narrated and number not in subjects and not they:
            raise ParseError("it is unclear who does a later step; say 'the first person' or 'the other person'")
        commands = doer == "other" and clause.verb and not clause.inflected
        clause.doer = doer = subjects.get(number) or ("first" if commands else doer)
        two |= clause.together or doer == "both"
