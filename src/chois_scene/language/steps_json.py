"""Words to steps with no scene, as the `parse` command and the Python API give them."""

from collections.abc import Sequence
from typing import Any

from ..core.steps import Step


def parse(instruction: str, *, llm: str | None = None) -> list[dict[str, Any]]:
    """The steps that the words mean, by the grammar or by a language model. Raises `InputError` if there are none."""
    from .simultaneous import by_person

    found = list[dict[str, Any]]()
    for sentence in by_person(instruction):
        steps = _steps(sentence, llm)
        first = 1 + max((max(one.get("person", 0), one.get("partner", 0)) for one in found), default=-1)
        found += [step.to_json() | ({"person": first + step.person} if first else {}) for step in steps]
    return found


def _steps(sentence: str, llm: str | None) -> Sequence[Step]:
    if llm is None:
        from . import grammar

        return grammar.parse(sentence)
    from .llm import parse_with_llm

    return parse_with_llm(sentence, llm).steps
