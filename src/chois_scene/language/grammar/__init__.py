"""The offline parser: a rule-based grammar that refuses when it is unsure, and says why.

text -> `tokens` -> `clauses` -> semantic frames (`semantics`) -> order of execution (`ordering`) -> steps
"""

from contextlib import suppress
from dataclasses import replace
from textwrap import shorten

from ...core.steps import ACTIONS, DURATIONS_S, Step, sides_for
from ...errors import InputError
from ..doers import check_together, done_by
from ..lexicon import ParseError
from ..phrases import Along, Common, Loose, describe, with_level
from .approaches import without_approaches
from .beyond_skills import missing_skill, stated_goal
from .clauses import read_clauses
from .directed import directed
from .ordering import in_order
from .refusals import respellings
from .semantics import check_count, frames_of
from .syntax import Clause, NounPhrase, PlacePhrase
from .tokens import tokenise
from .totals import taking, without_total

LONGEST = 4000
ADVICE = (
    'An instruction looks like "pull the lamp near the shelf, then put the box on the table". For freer wording, let '
    "a language model read it, with --llm MODEL."
)


def parse(instruction: str, has_goal: bool = False) -> tuple[Step, ...]:
    """The steps that an instruction asks for, with the user's own phrases for the things. Raises `InputError`.

    With `has_goal`, a goal point is given besides the words, and the last step needs no destination.
    """
    check_length(instruction)
    try:
        return _steps(tokenise(instruction), has_goal)
    except ParseError as error:
        with suppress(ParseError):
            return _steps(tokenise(instruction, wrapped=True), has_goal)
        words = list[str]()
        with suppress(ParseError):
            words = tokenise(instruction)
        if message := missing_skill(words):
            raise InputError(message) from None
        reason = stated_goal(words) or _misspelling(instruction, has_goal) or f"{error}."
        raise InputError(f"Cannot understand {shorten(instruction, 300)!r}: {reason} {ADVICE}") from None


def check_length(instruction: str) -> None:
    if len(instruction) > LONGEST:
        raise InputError(f"The instruction has {len(instruction)} characters, and the limit is {LONGEST}. Shorten it.")


def _misspelling(instruction: str, has_goal: bool) -> str | None:
    """A "Did you mean" message, if the whole instruction parses once a single word is respelt."""
    with suppress(ParseError):
        words = tokenise(instruction)
        for typed, meant in respellings(words):
            with suppress(ParseError, InputError):
                _steps([meant if word == typed else word for word in words], has_goal)
                return f"{typed!r} is not understood. Did you mean {meant!r}?"
    return None


def _steps(words: list[str], has_goal: bool) -> tuple[Step, ...]:
    words, total_s = without_total(words)
    if not (clauses := read_clauses(words)):
        raise ParseError("the instruction asks for no action")
    frames = in_order(frames_of(clauses, has_goal))
    frames = without_approaches(frames)
    if any(frame.action == "start" for frame in frames[1:]):
        raise ParseError("only the first step can say where the person starts; say 'walk to' for a later one")
    check_count(sum(len(frame.things) or 1 for frame in frames))
    steps, phrases, unplaced = list[Step](), _Referents(), []
    for frame in frames:
        placed = frame.place or (has_goal and frame is frames[-1])
        action = frame.action if placed else frame.in_place_action or frame.action
        seconds = _seconds(action, frame.clause.seconds)
        direction, first = frame.clause.direction, len(steps)
        shared_s = direction.seconds if len(frame.things) > 1 else None
        for k, thing in enumerate([*frame.things] or (None,)):
            landmarks = tuple(map(phrases.of_landmark, frame.place.things)) if frame.place else ()
            relation = _relation(frame.place) if frame.place else None
            moved = phrases.of_object(thing) if thing else None
            moved = Along(moved) if k % 2 and isinstance(moved, Common) else moved
            hands = frame.clause.hands if thing else None
            step = with_level(Step(action, moved, relation, landmarks, frame.clause.speed, hands, seconds))
            for part in directed(
                step, replace(direction, seconds=None) if shared_s else direction, phrases.of_landmark
            ):
                steps += done_by(part, frame.clause.doer, frame.clause.together)
            if frame.puts_back and frame.clause.doer == "other":
                raise ParseError(f"it is unclear where the other person puts {str(thing)!r}; name a place")
            if not (placed or frame.puts_back) and ACTIONS[action].needs_destination:
                unplaced.append(steps[-1])
        steps[first:] = taking(steps[first:], shared_s) if shared_s else steps[first:]
    _check_hands_used(clauses, steps)
    check_together(steps)
    unplaced += [step for step in steps[-(len(frames[-1].things) or 1) : -1] if has_goal and not step.relation]
    for step in unplaced:
        advice = "as --goal is for the last step only" if has_goal else "or give --goal"
        raise ParseError(f"{step.object or step.action!r} has no destination; say where to, {advice}")
    if has_goal and not ACTIONS[steps[-1].action].takes_goal:
        raise ParseError(f"--goal is where the last step ends, but {steps[-1].action!r} goes nowhere; end with a move")
    return tuple(taking(steps, total_s) if total_s else steps)


def _relation(place: PlacePhrase) -> str:
    return Loose("near") if (place.relation, place.words) == ("near", "to") else place.relation


def _seconds(action: str, asked: float | None) -> float | None:
    shortest, longest = DURATIONS_S
    if asked is None:
        return ACTIONS[action].default_seconds if ACTIONS[action].has_duration else None
    if not ACTIONS[action].has_duration:
        raise ParseError(f"{action!r} takes as long as it needs; leave the duration out")
    if not shortest <= asked <= longest:
        raise InputError(f"Cannot {action} for {asked:g} s. Ask for a duration from {shortest:g} to {longest:g} s.")
    return asked


def _check_hands_used(clauses: list[Clause], steps: list[Step]) -> None:
    for asked in {clause.hands for clause in clauses} - {None, "both"}:
        if not any(step.hands in (asked, *sides_for(asked)) for step in steps):
            raise ParseError(
                "one hand is asked for, but nothing is moved with it; name the object, or leave the hand out"
            )


class _Referents:
    """Writes each step's phrases. A thing that was moved before becomes its bare noun ("the tall lamp ... it" gives
    "tall lamp", then "lamp"), which grounding reads as the one last moved."""

    def __init__(self) -> None:
        self.moved: list[NounPhrase] = []
        self.named: set[NounPhrase] = set()

    def of_object(self, thing: NounPhrase) -> str:
        phrase = self.of_landmark(thing)
        self.moved.append(thing)
        return phrase

    def of_landmark(self, thing: NounPhrase) -> str:
        known = thing in self.moved or (thing in self.named and thing.determiner in ("another", "other"))
        self.named.add(thing)
        if not known or thing.determiner == "all":
            return Common(thing) if thing.determiner else str(thing)
        noun = describe(thing.noun).noun
        latest = next((one for one in reversed(self.moved) if describe(one.noun).noun == noun), thing)
        if latest is thing:
            return Common(noun) if thing.determiner or noun != str(thing) else noun
        if thing.noun == noun:
            raise ParseError(f"more than one {noun!r} is moved, so it is unclear which is meant later; name each one")
        return thing.noun
