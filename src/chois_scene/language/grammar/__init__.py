"""The offline parser. When unsure it refuses, and says what it did not understand."""

from contextlib import suppress
from itertools import pairwise
from textwrap import shorten

from ...core.steps import Step, sides_for
from ...errors import InputError
from ..phrases import Common, describe
from ..tables import Unclear
from .clause import Clause
from .clauses import read_clauses
from .deed import Deed
from .deeds import check_count, deeds_of
from .ordering import in_order
from .parts import Mention
from .spelling import respellings
from .tokens import words_of

LONGEST = 4000
ADVICE = (
    'Say what to move and where to, as in "pull the lamp near the shelf, then put the box on the table", or let a '
    "language model read it, with --llm MODEL."
)


def parse(instruction: str, has_goal: bool = False) -> tuple[Step, ...]:
    """The steps that the words mean, with the user's own phrases for the things. Raises `InputError`.

    With `has_goal`, a point is given besides the words, and the last step need not say where to go.
    """
    check_length(instruction)
    try:
        return _steps(words_of(instruction), has_goal)
    except Unclear as unclear:
        with suppress(Unclear):
            return _steps(words_of(instruction, wrapped=True), has_goal)
        reason = _misspelling(instruction, has_goal) or f"{unclear}."
        raise InputError(f"Cannot understand {shorten(instruction, 300)!r}: {reason} {ADVICE}") from None


def check_length(instruction: str) -> None:
    if len(instruction) > LONGEST:
        raise InputError(f"The instruction has {len(instruction)} characters, and the limit is {LONGEST}.")


def _misspelling(instruction: str, has_goal: bool) -> str | None:
    """Offered only if the whole instruction can be read with that one word changed."""
    with suppress(Unclear):
        words = words_of(instruction)
        for typed, meant in respellings(words):
            with suppress(Unclear, InputError):
                _steps([meant if word == typed else word for word in words], has_goal)
                return f"{typed!r} is not understood. Did you mean {meant!r}?"
    return None


def _steps(words: list[str], has_goal: bool) -> tuple[Step, ...]:
    if not (clauses := read_clauses(words)):
        raise Unclear("it is empty of orders")
    deeds = in_order(deeds_of(clauses, has_goal))
    deeds = [deed for deed, following in pairwise(deeds) if not _only_approaches(deed, following)] + deeds[-1:]
    check_count(sum(len(deed.things) or 1 for deed in deeds))
    steps, phrases = [], _Phrases()
    for deed in deeds:
        for thing in [*deed.things] or (None,):
            landmarks = tuple(map(phrases.of_landmark, deed.place.things)) if deed.place else ()
            relation = deed.place.relation if deed.place else None
            moved = phrases.of_object(thing) if thing else None
            hands = deed.clause.hands if thing else None
            steps.append(Step(deed.action, moved, relation, landmarks, deed.clause.speed, hands))
    _check_hands_used(clauses, steps)
    for step in steps[:-1] if has_goal else steps:
        if not step.relation:
            why = "--goal is for the last step only" if has_goal else "no --goal is given"
            raise Unclear(f"it does not say where {f'{step.object!r} goes' if step.object else 'to go'}, and {why}")
    return tuple(steps)


def _check_hands_used(clauses: list[Clause], steps: list[Step]) -> None:
    for asked in {clause.hands for clause in clauses} - {None, "both"}:
        if not any(step.hands in (asked, *sides_for(asked)) for step in steps):
            raise Unclear("it asks for one hand where nothing is moved")


def _only_approaches(deed: Deed, following: Deed) -> bool:
    """Whether it is a walk to the very thing that the next step starts from, and so goes to anyway."""
    if deed.things or not deed.place or deed.place.relation != "near":
        return False
    if following.things:
        return str(deed.place.things[0]) == str(following.things[0])
    return following.clause.origin is not None and str(deed.place.things[0]) == str(following.clause.origin)


class _Phrases:
    """Words for things, step by step. A bare noun means the one last moved, so that is what a pronoun becomes."""

    def __init__(self) -> None:
        self.moved: list[Mention] = []
        self.named: set[Mention] = set()

    def of_object(self, thing: Mention) -> str:
        phrase = self.of_landmark(thing)
        self.moved.append(thing)
        return phrase

    def of_landmark(self, thing: Mention) -> str:
        known = thing in self.moved or (thing in self.named and thing.determiner in ("another", "other"))
        self.named.add(thing)
        if not known or thing.determiner == "all":
            return Common(thing) if thing.determiner else str(thing)
        noun = describe(thing.noun).noun
        latest = next((one for one in reversed(self.moved) if describe(one.noun).noun == noun), thing)
        if latest is thing:
            return Common(noun) if thing.determiner or noun != str(thing) else noun
        if thing.noun == noun:
            raise Unclear(f"it speaks again of several things called {noun!r}; name each one")
        return thing.noun
