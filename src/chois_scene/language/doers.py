"""From who is said to do a step, by either parser, to the steps of each person."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.steps import ACTIONS, Step
from .lexicon import ParseError

DOERS = ("first", "other", "both")


def done_by(step: Step, doer: str, together: bool = False) -> list[Step]:
    """What two do without an object, each does in turn. Raises `ParseError`."""
    action, person = ACTIONS[step.action], int(doer == "other")
    together |= doer == "both"
    if action.hands_over and doer == "both":
        raise ParseError("one person hands a thing to the other; say 'hand the cup to a friend'")
    if action.hands_over or (together and action.by_two):
        if flaw := replace(step, partner=1).flaw_in_direction:
            raise ParseError(flaw)
        if step.hands not in (None, "both") and not action.hands_over:
            raise ParseError("two people carry a thing with both hands each; leave the choice of hands out")
        return [
            replace(step, person=person if action.hands_over else 0, partner=1 - person if action.hands_over else 1)
        ]
    if together and action.has_object:
        raise ParseError(f"two people cannot {step.action} a thing together, only carry it; say 'carry', and where to")
    return [replace(step, person=one) for one in ((0, 1) if together else (person,))]


def check_together(steps: Sequence[Step]) -> None:
    """Raises `ParseError` unless any second person comes in by a step that the two do together."""
    first = next((one for one in steps if one.person or one.partner is not None), None)
    if first and (first.partner is None or first.person):
        raise ParseError(
            "a second person must begin by carrying something with the first, or by being handed something; for "
            "people who act apart, give each an instruction with --also"
        )
