"""What a language model answers: its JSON schema, and the steps that it stands for. It is only ever read as data."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from ..core.steps import ACTIONS, DURATIONS_S, MOST_STEPS, Name, Step
from ..errors import InputError
from .doers import check_together, done_by
from .grammar.directed import directed
from .grammar.direction import read_alone
from .grammar.syntax import PACES
from .grammar.totals import taking
from .lexicon import ParseError
from .phrases import describe, with_level
from .relations import RELATION_KINDS

NAME_MARK = "#"
"""Goes before an instance's name, since "chair" may be both that and a class."""
LANDMARKS = ("no landmark", "one landmark", "two landmarks")
LONGEST_PHRASE, LONGEST_REASON = 200, 300

Action = StrEnum("Action", list(ACTIONS))  # type: ignore[misc]
Relation = StrEnum("Relation", list(RELATION_KINDS))  # type: ignore[misc]


class RefusalError(InputError):
    """The answer is a refusal, which no repair message should talk the model out of."""


class AnswerStep(BaseModel):
    # Things are free strings. An enum of the scene's names would make a model that is asked for a missing object
    # pick one that is there, and would outgrow the 1,000 values that OpenAI's strict schemas may have.
    model_config = ConfigDict(extra="forbid")

    action: Action
    object: str | None
    relation: Relation | None
    landmarks: list[str]  # with no limit here, since Azure's strict schemas refuse `maxItems`
    speed: Literal["slowly", "quickly"] | None
    hands: Literal["both", "one", "left", "right"] | None
    seconds: float | None
    level: Literal["top", "middle", "bottom"] | None
    who: Literal["other", "both"] | None
    how: str | None

    @model_validator(mode="before")
    @classmethod
    def _optional_keys(cls, call: Any) -> Any:
        """A strict schema must require every key, but an answer is whole without these."""
        return dict.fromkeys(["hands", "seconds", "level", "who", "how"]) | call if isinstance(call, dict) else call


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    refusal: str | None
    steps: list[AnswerStep]


def read_answer(text: str, has_goal: bool) -> tuple[Step, ...]:
    """Raises `RefusalError`, or an `InputError` that says what a new answer must mend."""
    try:
        answer = Answer.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:LONGEST_PHRASE] or "top level"
        raise InputError(f"The answer does not fit the JSON schema: {where}: {first['msg']}.") from None
    if answer.refusal and answer.refusal.strip():
        raise refusal(answer.refusal)
    if len(answer.steps) > MOST_STEPS:
        raise RefusalError(f"The answer has {len(answer.steps)} steps, and the limit is {MOST_STEPS}. Ask for less.")
    if not answer.steps:
        raise InputError("The answer has neither steps nor a refusal.")
    steps = tuple(map(_step, answer.steps))
    for number, step in enumerate(steps, 1):
        if flaw := _flaw(step, may_end_at_goal=has_goal and number == len(steps)):
            raise InputError(f"Step {number}: {flaw}.")
    with _about("how"):
        hows = [read_alone((call.how or "")[:LONGEST_PHRASE]) for call in answer.steps]
        parts = [
            directed(replace(step, speed=how.speed or step.speed), how, str) for step, (how, _) in zip(steps, hows)
        ]
    with _about("who"):
        doers = (call.who or "first" for call in answer.steps)
        steps = tuple(one for own, doer in zip(parts, doers) for step in own for one in done_by(step, doer))
        check_together(steps)
    with _about("how"):
        total_s = next((seconds for _, seconds in hows if seconds), None)
        return tuple(taking(steps, total_s)) if total_s else steps


@contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except ParseError as error:
        raise InputError(f'"{key}" is wrong: {error}.') from None


def refusal(reason: str) -> RefusalError:
    return RefusalError(f"The language model refused the instruction: {reason.strip()[:LONGEST_REASON]!r}.")


def _step(call: AnswerStep) -> Step:
    thing = None if call.object is None else _phrase(call.object)
    relation = call.relation.value if call.relation else None
    landmarks, hands = tuple(map(_phrase, call.landmarks)), call.hands if thing else None
    action, seconds = ACTIONS[call.action.value], call.seconds
    if action.has_duration and seconds is None:
        seconds = action.default_seconds
    speed = PACES.get(call.speed or "")
    step = Step(call.action.value, thing, relation, landmarks, speed, hands, seconds, call.level)
    return with_level(step) if landmarks else step


def _phrase(text: str) -> str:
    """An instance's name if it is marked as one, or else the words in lower case, as the grammar gives them."""
    if text.startswith(NAME_MARK):
        return Name(text.removeprefix(NAME_MARK))
    return " ".join(text.casefold().split()).removeprefix("the ")


def _flaw(step: Step, may_end_at_goal: bool) -> str | None:
    action, (shortest, longest) = ACTIONS[step.action], DURATIONS_S
    if action.has_object != (step.object is not None):
        return f"the action {step.action} has {'an object' if action.has_object else 'a null object'}"
    if step.seconds is not None and not action.has_duration:
        return f"the action {step.action} has null seconds"
    if step.seconds is not None and not shortest <= step.seconds <= longest:
        return f"a duration must be from {shortest:g} to {longest:g} seconds, not {step.seconds:g}"
    if step.relation and not action.has_destination:
        return f"the action {step.action} has a null relation"
    if action.relations and step.relation not in action.relations:
        return f"the action {step.action} takes the relation {' or '.join(one or 'null' for one in action.relations)}"
    if step.level and not (step.object and step.relation == "on"):
        return "only an object that goes on something has a level"
    if not all(0 < len(phrase) <= LONGEST_PHRASE for phrase in (step.object, *step.landmarks) if phrase is not None):
        return f"an object or landmark must have from 1 to {LONGEST_PHRASE} characters"
    if step.relation is None and action.needs_destination and not may_end_at_goal:
        return "it needs a relation and a landmark"
    count = RELATION_KINDS[step.relation].landmarks if step.relation else 0
    if len(step.landmarks) != count:
        return f"the relation {step.relation or 'null'} takes {LANDMARKS[count]}"
    if count == 1 and any(describe(phrase).every for phrase in step.landmarks):
        return "a landmark is one thing, so it cannot be 'all' of a class"
    if step.action == "turn" and step.relation != "facing":
        return "a turn takes the relation facing"
    names = [phrase for phrase in (step.object, *step.landmarks) if isinstance(phrase, Name)]
    return "it names one instance twice" if len(set(names)) < len(names) else None
