"""Words to steps with no scene, as the `parse` command and the Python API give them."""

from typing import Any


def parse(instruction: str, *, llm: str | None = None) -> list[dict[str, Any]]:
    """The steps that the words mean, by the grammar or by a language model. Raises `InputError` if there are none."""
    if llm is None:
        from . import grammar

        return [step.to_json() for step in grammar.parse(instruction)]
    from .llm import parse_with_llm

    return [step.to_json() for step in parse_with_llm(instruction, llm).steps]
