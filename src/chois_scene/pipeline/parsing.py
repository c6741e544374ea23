"""From words to steps, by the parser that the options choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.plan import Addition
from ..core.steps import Step
from ..language.grammar import parse
from ..language.grounding.matching import with_own_names
from ..language.llm import parse_with_llm
from ..options import Options
from ..planning.planner import check_supported
from ..scenes.scene import Scene
from .llm_scene import LlmScene


@dataclass(frozen=True)
class Understood:
    steps: tuple[Step, ...]
    parser: dict[str, Any]
    """What `run.json` says of the parser: its `name`, and more for a language model."""


def understand(
    instruction: str, options: Options, scene: Callable[[], Scene], additions: Sequence[Addition]
) -> Understood:
    """`scene` loads the scene, and is called only once whatever is quick to refuse has been refused."""
    if options.llm is not None:
        parsed = parse_with_llm(instruction, options.llm, options.goal is not None, LlmScene(scene, additions))
        return Understood(parsed.steps, parsed.parser)
    steps = parse(instruction, has_goal=options.goal is not None)
    for step in steps:
        check_supported(step)
    return Understood(tuple(with_own_names(step, instruction, scene()) for step in steps), {"name": "grammar"})
