"""Splits tokens into clauses, and reads the verb and arguments of each."""

from dataclasses import replace

from ...core.steps import ACTIONS
from ..lexicon import Cursor, Lexicon, ParseError
from ..nouns import FITTED, SURFACES, is_thing
from .arguments import read_places, read_things
from .connectives import read_connective, read_connectives
from .direction import assign_direction, without_direction
from .fillers import CONNECTIVES, REASONS
from .hands import assign_hands, without_hands
from .implied import with_implied_clauses
from .noun_phrases import read_noun_phrase
from .openings import with_plain_openings
from .partners import assign_partners, without_partners
from .place_phrases import read_place
from .predicates import check_verbless, read_predicate
from .refusals import unexpected
from .syntax import PACES, Clause, PlacePhrase, destination_near
from .verbs import (
    ACTION_VERBS,
    GERUNDS,
    IDIOMS,
    IN_PLACE,
    INTRANSITIVE,
    PARTICIPLES,
    PRESENTATIVES,
    PRESENTS,
    SAME,
    VERBS,
)
from .vocabulary import ENDS, UNSUPPORTED

_ARTICLES = ("the", "a", "my")
_GOING = ("move", "moves", "moving", "get", "gets", "getting", "return", "returns", "returning")
_STANDING = ("stand", "stands", "standing")
_NEVER_ALONE = ("perch", "perches", "leave", "leaves")
_ACCOMPANIED = Lexicon(
    carry="with, [while] (carrying|holding)", push="[while] pushing", pull="[while] (pulling|dragging)"
)


def read_clauses(words: list[str]) -> list[Clause]:
    words, choices = without_hands(with_plain_openings(words))
    words, marks, places = without_partners(words)
    words, directions, later = without_direction(words)
    clauses = _clauses_with_spans(Cursor(words))
    if clauses:
        assign_partners([(mark, later[at]) for mark, at in marks], words, clauses)
    elif directions:
        raise ParseError("a direction needs its step, as in 'walk to the door, going round the other side'")
    for direction, at in directions:
        assign_direction(direction, at, words, clauses)
    for hands, at in choices if clauses else ():
        assign_hands(hands, later[places[at]], words, clauses)
    return [clause for _, clause in clauses]


def _clauses_with_spans(cursor: Cursor) -> list[tuple[range, Clause]]:
    """Each clause with the range of its own tokens, which leaves out the connectives before it."""
    clauses, spans = list[Clause](), list[range]()
    while True:
        clause = read_connectives(cursor, clauses)
        if not cursor.peek() and not clause.mood:
            return list(zip(spans, clauses))
        _skip_repeated_origin(cursor, clause, clauses)
        runs_on = not clause.join and not clause.order
        start = cursor.at
        narrated = any(one.narrated for one in (*clauses, clause))
        stray = unexpected(cursor) if runs_on and not cursor.sees_any(VERBS, GERUNDS, PRESENTS) else None
        cursor.at = start
        try:
            _read_body(cursor, clause, narrated or (bool(clauses) and clauses[-1].inflected and clause.join != "."))
        except ParseError as error:
            raise stray or error from None
        if runs_on and not (clause.verb and clause.things) and not (clause.verb in INTRANSITIVE and clause.places):
            cursor.at = start
            raise unexpected(cursor)
        clause.down, clause.back = (word in cursor.words[start : cursor.at] for word in ("down", "back"))
        clauses += with_implied_clauses(clause)
        spans += [range(start, cursor.at)] * (len(clauses) - len(spans))


def _skip_repeated_origin(cursor: Cursor, clause: Clause, earlier: list[Clause]) -> None:
    """Skips the second "from" phrase in "from the bed to the desk, then from the desk to the door"."""
    start = cursor.at
    if clause.join in (",", "and", "then") and earlier[-1].places and cursor.skip("from"):
        repeated = str(read_noun_phrase(cursor)) == str(earlier[-1].places[-1].things[0])
        if repeated and cursor.peek() in ("to", "onto", "back"):
            clause.join, clause.apart = "then", True
        else:
            cursor.at = start


def _read_body(cursor: Cursor, clause: Clause, after_inflected: bool) -> None:
    returns = cursor.peek() == "back" and clause.join == "and"
    clause.inflected |= cursor.sees(GERUNDS) == "start"  # "starting from the door, ..."
    looks = after_inflected and cursor.sees(PRESENTS) == "look"
    fronted = None if clause.mood or looks or cursor.sees(VERBS) else read_place(cursor)
    if fronted and not _verb_follows(cursor, clause):  # "and then to the bed"
        clause.join = "then" if returns else clause.join
        clause.places.append(fronted)
        read_places(cursor, clause)
        return
    if cursor.sees(IDIOMS):
        raise unexpected(cursor, "an action")
    inflected, clause.inflected = clause.inflected or after_inflected, False
    if not clause.mood:
        _read_verb(cursor, clause, (GERUNDS, PARTICIPLES, PRESENTS) if inflected else ())
    _read_arguments(cursor, clause)
    if fronted and (clause.places or clause.verb in ("", "grab", "find")):
        raise ParseError(f"{str(fronted)!r} may be where the object is, or where it goes; put it after the object")
    if fronted:
        clause.places.append(replace(fronted, role="goal"))


def _verb_follows(cursor: Cursor, clause: Clause) -> bool:
    """Whether a verb follows a fronted place: "on the table, put the box". If so, reads up to it."""
    start = cursor.at
    paused = cursor.skip(",")
    where = cursor.peek() == "is" and cursor.peek(1) == "where"
    cursor.at += 2 if where else 0
    while cursor.sees(CONNECTIVES) in ("filler", *PACES):
        read_connective(cursor, clause)
    if cursor.skip("goes", "belongs") or (cursor.sees(CONNECTIVES) == "wish" and cursor.take(CONNECTIVES)):
        clause.mood = "wish"
        return True
    if where and cursor.peek() in _ARTICLES:  # "under the bed is where the box goes"
        return True
    if cursor.sees(VERBS) and not (paused and clause.join == "then" and cursor.peek(1) in ("it", "them")):
        return True
    cursor.at = start
    return False


def _read_verb(cursor: Cursor, clause: Clause, inflections: tuple[Lexicon, ...]) -> None:
    if cursor.take(SAME):
        clause.verb = "same"
    elif cursor.take(PRESENTATIVES):
        clause.verb = "find"
    else:
        clause.upright = cursor.peek().startswith(("stand", "stood"))
        lexicon = max((VERBS, *inflections), key=cursor.span)
        clause.action = cursor.sees(ACTION_VERBS) if cursor.span(ACTION_VERBS) == cursor.span(lexicon) else ""
        clause.verb, clause.inflected = cursor.take(lexicon), lexicon is not VERBS
        clause.word = cursor.peek(-1) if clause.verb else ""
    if clause.verb == "hurry":
        clause.set_speed(PACES["quickly"])
    if clause.verb == "approach":
        enters, goal = cursor.peek(-1).startswith("enter"), read_noun_phrase(cursor)
        if enters and not goal.is_room:
            raise ParseError(f"only a room can be entered, and {str(goal)!r} is not known as one; say 'walk to'")
        clause.places.append(PlacePhrase("in", "into", (goal,), "goal") if enters else destination_near(goal))
    if clause.verb in ("hurry", "approach"):
        clause.verb = "walk"


def _read_arguments(cursor: Cursor, clause: Clause) -> None:
    said = cursor.peek(-1)
    if clause.verb == "start" and cursor.skip("from"):
        clause.places.append(destination_near(read_noun_phrase(cursor)))
    if clause.verb:
        if clause.join == "." and clause.verb not in IN_PLACE and clause.action not in INTRANSITIVE - {"walk"}:
            cursor.skip(",")  # "push: chair to desk"
        read_places(cursor, clause, before_things=True)
    if said in ("walk", "walks") and not clause.places and cursor.peek() in ("it", "them"):
        clause.verb = "move"
    if said == "go" and not clause.places and is_thing(cursor.peek()) and cursor.peek(1) in ENDS:
        clause.places.append(destination_near(read_noun_phrase(cursor)))
    if clause.verb == "walk":
        _read_load(cursor, clause)
        if not clause.places and not clause.there and cursor.peek() not in ENDS and not cursor.sees(UNSUPPORTED):
            if cursor.peek() not in ("the", "a", "it", "them"):
                raise unexpected(cursor, "a place")
            raise ParseError("a walk needs a place, as in 'walk to the door'; to take something along, say 'carry'")
    elif clause.verb in INTRANSITIVE or _is_used_intransitively(cursor, clause):
        _read_intransitive(cursor, clause)
    elif len(clause.places) == 1 and cursor.peek() in _ARTICLES and clause.verb in ("put", "carry", "push", "pull"):
        clause.places[0] = replace(clause.places[0], role="goal")  # "put on the shelf the vase"
        read_things(cursor, clause)
    elif clause.verb and (clause.places or clause.there or cursor.peek() in ENDS):
        beside = bool(clause.places) and clause.places[0].relation != "on"
        if said in _NEVER_ALONE or (said in _STANDING and not beside):
            raise ParseError(
                f"{said!r} with no object is not an action that the person can do; say 'walk to' a place, or name an "
                "object to put there"
            )
        if _moves_oneself(said, clause):
            clause.verb = "walk" if said.startswith(("stand", "return")) else "go"
    else:
        start = cursor.at
        read_things(cursor, clause)
        if said in ("leave", "leaves", "leaving") and clause.join != "." and not clause.things[0].is_pronoun:
            raise ParseError("'leave' may mean not to move it; say 'put', or say nothing of it")
        read_places(cursor, clause)
        if clause.verb in ("", "get") and not read_predicate(cursor, clause):
            check_verbless(cursor, clause, start)


def _is_used_intransitively(cursor: Cursor, clause: Clause) -> bool:
    """Whether a verb of moving stands with no object, and is also the verb of an action that has none."""
    if clause.action not in INTRANSITIVE or not _ends(cursor):
        return False
    action = ACTIONS[clause.action]
    return action.has_destination if clause.places else not action.needs_destination


def _ends(cursor: Cursor) -> bool:
    return cursor.peek() in ENDS or cursor.sees_any(CONNECTIVES, REASONS)


def _read_intransitive(cursor: Cursor, clause: Clause) -> None:
    clause.verb, action = clause.action, ACTIONS[clause.action]
    if action.relations and action.needs_destination and not clause.places and not _ends(cursor):  # "watch the tv"
        clause.places.append(PlacePhrase(str(action.relations[0]), "at", (read_noun_phrase(cursor),), "goal"))
        read_places(cursor, clause)
    if not _ends(cursor):
        timed = action.has_duration and clause.seconds is None and not action.relations
        raise unexpected(cursor, "a duration, such as '3 seconds'" if timed else "")


def _read_load(cursor: Cursor, clause: Clause) -> None:
    """Reads what is taken along, which turns a walk into a move: "walk to the window with the box"."""
    start, placed = cursor.at, len(clause.places)
    verb = cursor.take(_ACCOMPANIED)
    loose = cursor.peek(-1) == "with"
    if not verb or clause.origin or cursor.peek() not in ("the", "a", "an", "that", "this", "my", "it", "them"):
        cursor.at = start
        return
    read_things(cursor, clause)
    clause.verb = verb
    read_places(cursor, clause)
    load = clause.things[0]
    if (loose and not load.is_pronoun and (not is_thing(load.head) or (placed and load.head in FITTED))) or (
        placed and len(clause.places) > placed
    ):
        cursor.at = start
        raise unexpected(cursor)
    if loose and placed and not load.is_pronoun and (goal := clause.places[-1].things[-1]).head in SURFACES:
        raise ParseError(f"'with' may say which {goal.noun!r} is meant; to take {load.noun!r} along, say 'carry'")


def _moves_oneself(verb: str, clause: Clause) -> bool:
    towards = any(place.words in ("to", "toward", "towards", "up to", "closer to") for place in clause.places[:1])
    return verb in _STANDING or (towards and verb in _GOING)
