"""A step with its direction, and the steps that a pause on its way makes of it."""

from collections.abc import Callable
from dataclasses import replace

from ...core.steps import DURATIONS_S, Step
from ..lexicon import ParseError
from ..phrases import Common, describe
from .syntax import Direction, NounPhrase
from .totals import taking


def directed(step: Step, direction: Direction, phrase_of: Callable[[NounPhrase], str]) -> list[Step]:
    """Raises `ParseError`."""
    if direction == Direction():
        return [step]
    passing = tuple((way, phrase_of(one) if one else "") for way, one in direction.passing)
    if direction.seconds and direction.pauses:
        return taking(directed(step, replace(direction, seconds=None), phrase_of), direction.seconds)
    if direction.seconds and (step.speed or step.seconds):
        raise ParseError("a duration sets the pace of its whole step; leave out the other words about time")
    step = replace(step, passing=passing, mass=direction.mass, seed=direction.seed)
    step = replace(step, seconds=direction.seconds or step.seconds)
    if flaw := step.flaw_in_direction:
        raise ParseError(flaw)
    if not direction.pauses:
        return [step]
    if step.action not in ("walk", "carry", "move") or passing:
        raise ParseError("only a walk or a carry can pause on its way, and then not also be told which way to go")
    steps = [Step("take", step.object, None, (), step.speed, step.hands, mass=step.mass)] if step.object else []
    for place, seconds in direction.pauses:
        if not DURATIONS_S[0] <= seconds <= DURATIONS_S[1]:
            raise ParseError(f"a pause lasts from {DURATIONS_S[0]:g} to {DURATIONS_S[1]:g} seconds")
        steps += [
            Step("walk", None, "near", (phrase_of(place),), step.speed),
            Step("wait", None, None, (), seconds=seconds),
        ]
    return [*steps, replace(step, object=step.object and Common(describe(step.object).noun), mass=None)]
