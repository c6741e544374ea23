"""The LLM parser: one request, at most one repair request, and no fallback to the grammar."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from ..core.steps import Step
from ..errors import ChoisSceneError, ImpossibleError, InputError, prefixed
from . import cache
from .answers import RefusalError, read_answer
from .grammar import check_length
from .prompts import Inventory, Message, prompt, repair
from .server import RESPONSE_FORMAT, Server

Steps = tuple[Step, ...]


class SceneContext(Protocol):
    """A scene, as far as this parser needs it."""

    def inventory(self, instruction: str) -> Inventory: ...

    def check(self, step: Step) -> None:
        """Raises `InputError` or `ImpossibleError` if the step does not fit the scene."""


@dataclass(frozen=True)
class Parsed:
    steps: Steps
    parser: dict[str, Any]
    """`name`, `model`, `server`, `cached` and `repaired`. It holds nothing secret."""


def parse_with_llm(instruction: str, model: str, has_goal: bool = False, scene: SceneContext | None = None) -> Parsed:
    """Raises `InputError`, or `ImpossibleError` if the model keeps to a step that the scene does not allow."""
    model = model.strip()
    _check_request(instruction, model)
    server = Server.from_environment()
    inventory = scene.inventory(instruction) if scene else None
    messages = prompt(instruction.strip(), inventory, has_goal, server.context_tokens)
    path = cache.path_for([server.address, model, messages, RESPONSE_FORMAT])
    validated = partial(_validated, has_goal=has_goal, scene=scene)
    record: dict[str, Any] = {"name": "llm", "model": model, "server": server.address}
    if kept := cache.recall(path):
        with suppress(ChoisSceneError):
            return Parsed(validated(kept.answer), record | {"cached": True, "repaired": kept.repaired})
    entry = _valid_answer(lambda more: server.ask(model, messages + more), validated)
    cache.keep(path, entry)
    return Parsed(validated(entry.answer), record | {"cached": False, "repaired": entry.repaired})


def _check_request(instruction: str, model: str) -> None:
    check_length(instruction)
    if not instruction.strip():
        raise InputError("The instruction is empty. Say what to do, as in 'pull the lamp near the shelf'.")
    if not model or not model.isprintable():
        raise InputError(f"--llm takes a model's name as its server knows it, not {model!r}.")


def _validated(answer: str, has_goal: bool, scene: SceneContext | None) -> Steps:
    steps = read_answer(answer, has_goal)
    if scene:
        for number, step in enumerate(steps, 1):
            with prefixed(f"Step {number}"):
                scene.check(step)
    return steps


def _valid_answer(ask: Callable[[list[Message]], str], validate: Callable[[str], Steps]) -> cache.CachedAnswer:
    answer = ask([])
    try:
        validate(answer)
        return cache.CachedAnswer(answer=answer, repaired=False)
    except RefusalError:
        raise
    except (InputError, ImpossibleError) as error:
        problem = error
    answer = ask(repair(answer, str(problem)))
    try:
        validate(answer)
    except RefusalError as error:
        raise _same_kind(problem, f"{error} Its first answer could not be used. {problem}") from None
    except (InputError, ImpossibleError) as error:
        raise _same_kind(error, f"The language model's answer cannot be used, even after a repair. {error}") from None
    return cache.CachedAnswer(answer=answer, repaired=True)


def _same_kind(error: ChoisSceneError, message: str) -> ChoisSceneError:
    """An error with the same exit code."""
    return ImpossibleError(message) if isinstance(error, ImpossibleError) else InputError(message)
