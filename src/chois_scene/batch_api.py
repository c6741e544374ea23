"""The Python API for many runs. The command line builds its batches with the same functions."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from .api import checked_options, refuse_unknown
from .batches import populating
from .batches.jobs import BatchConfig
from .batches.running import BatchProgress, ProgressCallback
from .batches.task_filter import TaskFilter
from .core.plan import MOST_PEOPLE
from .errors import InputError
from .options import MotionKeywords, PersonKeywords, Reading
from .paths import PathLike, listed, user_path
from .progress import Report, silent

Words = str | Sequence[str] | None


class PopulateKeywords(PersonKeywords, MotionKeywords, Reading):
    """The options of `run` that hold for a whole batch."""


def populate(
    scenes: PathLike | Sequence[PathLike],
    count: int,
    out: PathLike,
    *,
    seed: int = 0,
    people: int = 1,
    until_clean: bool = False,
    objects: PathLike | None = None,
    tasks: Words = None,
    actions: Words = None,
    relations: Words = None,
    classes: Words = None,
    landmarks: Words = None,
    steps: str = "1-3",
    distance: str = "0-8",
    plan_only: bool = False,
    no_guidance: bool = False,
    no_cleanup: bool = False,
    pictures: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Report = silent,
    **keywords: Any,
) -> Counter[str]:
    """Draw tasks and run them, as the command does, and return how many jobs had each outcome. The same call resumes.

    They are fewer than `count` if the scenes run out of tasks. Workers are new processes that import the calling
    script, so call this under `if __name__ == "__main__":`.
    """
    refuse_unknown(keywords, PopulateKeywords)
    for name, number in (("count", count), ("workers", 1 if workers is None else workers)):
        if not isinstance(number, int) or number < 1:
            raise InputError(f"--{name} is a whole number from 1, not {number!r}.")
    storey = keywords.pop("storey", None)
    switches = plan_only, no_guidance, no_cleanup, pictures, workers, scheduler
    config = batch_config(out, *switches, seed=seed, **keywords)
    mix = tasks, actions, relations, classes, landmarks

    def watch(state: BatchProgress) -> None:
        progress("Populating", state.done, state.total)

    def warn(messages: Iterable[str]) -> None:
        for message in messages:
            warnings.warn(message, stacklevel=5)

    drawn = scenes, count, people, mix, steps, distance, objects
    return populated(*drawn, until_clean, storey, config, watch, warn).outcomes


def populated(
    scenes: PathLike | Sequence[PathLike],
    count: int,
    people: int,
    mix: Sequence[Words],
    steps: str,
    distance: str,
    objects: PathLike | None,
    until_clean: bool,
    storey: int | None,
    config: BatchConfig,
    watch: ProgressCallback,
    warn: Callable[[Iterable[str]], None],
) -> BatchProgress:
    """`mix` is the tasks, actions, relations, classes and landmarks that were asked for."""
    if not isinstance(people, int) or not 1 <= people <= MOST_PEOPLE:
        raise InputError(f"--people is a whole number from 1 to {MOST_PEOPLE}, not {people!r}.")
    if people > 1 and config.options.method:
        raise InputError(f"--method {config.options.method} animates one person. Leave it out, or leave out --people.")
    tasks, *words = (listed(one) for one in mix)
    kinds = tasks or populating.tasks_of(config.folder)
    task_filter = TaskFilter.checked(words[0], words[1], words[2], words[3], str(steps), str(distance), kinds)
    request = populating.PopulateRequest(
        listed(scenes), count, task_filter, str(objects) if objects else None, until_clean, storey, people
    )
    return populating.populate(request, config, watch, warn)


def batch_config(
    out: PathLike,
    plan_only: bool,
    no_guidance: bool,
    no_cleanup: bool,
    pictures: bool,
    workers: int | None,
    scheduler: str | None,
    **keywords: Any,
) -> BatchConfig:
    files: Any = {name: str(user_path(keywords[name]).absolute()) for name in ("model", "labels") if keywords.get(name)}
    options, generation = checked_options(**keywords | files)
    generation = replace(generation, guidance=not no_guidance, cleanup=not no_cleanup, pictures=pictures)
    return BatchConfig(user_path(out), options, generation, plan_only, workers, scheduler)
