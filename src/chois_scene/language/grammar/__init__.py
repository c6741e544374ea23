"""The offline parser: a rule-based grammar that refuses when it is unsure, and says why.

text -> `tokens` -> `clauses` -> semantic frames (`semantics`) -> order of execution (`ordering`) -> steps
"""

from contextlib import suppress
from itertools import pairwise
from textwrap import shorten

from ...core.steps import ACTIONS, DURATIONS_S, Step, sides_for
from ...errors import InputError
from ..lexicon import ParseError
from ..phrases import Common, describe, with_level
from .clauses import read_clauses
from .frames import SemanticFrame
from .ordering import in_order
from .refusals import respellings
from .semantics import check_count, frames_of
from .syntax import Clause, NounPhrase
from .tokens import tokenise
from .verbs import POSTURES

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
        reason = _misspelling(instruction, has_goal) or f"{error}."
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
    if not (clauses := read_clauses(words)):
        raise ParseError("the instruction asks for no action")
    frames = in_order(frames_of(clauses, has_goal))
    frames = [frame for frame, following in pairwise(frames) if not _only_approaches(frame, following)] + frames[-1:]
    check_count(sum(len(frame.things) or 1 for frame in frames))
    steps, phrases = [], _Referents()
    for frame in frames:
        placed = frame.place or (has_goal and frame is frames[-1])
        action = frame.action if placed else frame.in_place_action or frame.action
        seconds = _seconds(action, frame.clause.seconds)
        for thing in [*frame.things] or (None,):
            landmarks = tuple(map(phrases.of_landmark, frame.place.things)) if frame.place else ()
            relation = frame.place.relation if frame.place else None
            moved = phrases.of_object(thing) if thing else None
            hands = frame.clause.hands if thing else None
            steps.append(with_level(Step(action, moved, relation, landmarks, frame.clause.speed, hands, seconds)))
    _check_hands_used(clauses, steps)
    for step in steps[:-1] if has_goal else steps:
        if not step.relation and ACTIONS[step.action].needs_destination:
            advice = "as --goal is for the last step only" if has_goal else "or give --goal"
            raise ParseError(f"{step.object or step.action!r} has no destination; say where to, {advice}")
    if has_goal and not ACTIONS[steps[-1].action].takes_goal:
        raise ParseError(f"--goal is where the last step ends, but {steps[-1].action!r} goes nowhere; end with a move")
    return tuple(steps)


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


def _only_approaches(frame: SemanticFrame, following: SemanticFrame) -> bool:
    """Whether a walk is redundant, as the next step goes there anyway: "go to the box and push it to the wall"."""
    if frame.action != "walk" or frame.things or not frame.place or frame.place.relation != "near":
        return False
    if following.things:
        return str(frame.place.things[0]) == str(following.things[0])
    if following.action in POSTURES and following.place:
        return str(frame.place.things[0]) == str(following.place.things[0])
    return following.clause.origin is not None and str(frame.place.things[0]) == str(following.clause.origin)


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
