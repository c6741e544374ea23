"""The commands that make many runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from inspect import signature
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import BarColumn, Progress, TextColumn
from typer import Argument, Option

from ..errors import ImpossibleError
from ..options import MotionKeywords, PersonKeywords, Reading
from ..paths import user_path
from ..process import lasting_objects, networkx_on_use
from .console import errors_reported, print_error, print_json, print_rows, stderr, warn
from .options import SCENE_HELP, Json, Seed, flag, flags_of, with_flags
from .summaries import FAILED_CHECK

if TYPE_CHECKING:
    from ..batches.jobs import BatchConfig
    from ..batches.running import BatchProgress, ProgressCallback

INTERRUPTED = 130
LOG_EVERY_S = 30.0
TASKS, GENERATION, WORKERS = "The mix of tasks", "What is made", "Who makes it"
"""The panels of `--help`."""


def _switch(name: str, help: str) -> Any:
    return Option(name, help=help, rich_help_panel=GENERATION)


def _list_of(what: str) -> Any:
    return Option(metavar="A,B", help=f"Only {what}.", rich_help_panel=TASKS)


@with_flags(flags_of(PersonKeywords), flags_of(MotionKeywords))
def _batch_config(
    out: Annotated[Path, Option(help="The batch folder. The same command resumes in it.", show_default=False)],
    plan_only: Annotated[bool, _switch("--plan-only", "Stop before motion.")] = False,
    *,
    model: Annotated[
        Path | None, flag("model", help="Weights instead of the bundled ones.", rich_help_panel=GENERATION)
    ] = None,
    no_guidance: Annotated[bool, _switch("--no-guidance", "Sample without guidance.")] = False,
    no_cleanup: Annotated[bool, _switch("--no-cleanup", "Keep the motion as sampled.")] = False,
    pictures: Annotated[bool, _switch("--pictures", "Also write each run's animation.glb and preview.png.")] = False,
    workers: Annotated[
        int | None,
        Option(
            min=1, max=256, help="How many local workers.", show_default="1, or one per GPU", rich_help_panel=WORKERS
        ),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use an existing Dask cluster instead.", rich_help_panel=WORKERS)
    ] = None,
    device: Annotated[
        str | None,
        Option(help="The torch device of every worker.", show_default="its own GPU, or cpu", rich_help_panel=WORKERS),
    ] = None,
    **keywords: Any,
) -> "BatchConfig":
    """Its parameters are the flags that both commands have."""
    from ..batch_api import batch_config

    switches = plan_only, no_guidance, no_cleanup, pictures, workers, scheduler
    return batch_config(out, *switches, model=model, device=device, **keywords)


_BATCH_FLAGS = signature(_batch_config).parameters.values()


@with_flags(_BATCH_FLAGS, flags_of(Reading))
def populate(
    scenes: Annotated[list[str], Argument(metavar="SCENE...", help=SCENE_HELP, show_default=False)],
    count: Annotated[int, Option(min=1, help="How many tasks, over all scenes.", show_default=False)],
    seed: Seed = 0,
    until_clean: Annotated[bool, Option("--until-clean", help="Go on until that many runs have passed.")] = False,
    objects: Annotated[
        str | None,
        Option(
            metavar="DIR|builtin", help="Add one of these objects for each task, and move it.", rich_help_panel=TASKS
        ),
    ] = None,
    tasks: Annotated[list[str] | None, _list_of("these kinds of task: furniture, everyday")] = None,
    actions: Annotated[list[str] | None, _list_of("these actions, such as carry,push,walk,sit")] = None,
    relations: Annotated[list[str] | None, _list_of("these relations, such as near,on,in_front_of")] = None,
    classes: Annotated[list[str] | None, _list_of("objects of these classes, such as chair,lamp")] = None,
    landmarks: Annotated[list[str] | None, _list_of("landmarks of these classes")] = None,
    steps: Annotated[str, Option(metavar="LEAST-MOST", help="The steps in a task.", rich_help_panel=TASKS)] = "1-3",
    distance: Annotated[
        str, Option(metavar="LEAST-MOST", help="Metres from an object to its landmark.", rich_help_panel=TASKS)
    ] = "0-8",
    *,
    people: Annotated[int, Option(help="How many act at once in each run.", rich_help_panel=TASKS)] = 1,
    as_json: Json = False,
    storey: Annotated[int | None, flag("storey", help="Only this storey, from 0.", show_default="every one")] = None,
    **keywords: Any,
) -> None:
    """Invent feasible, varied tasks for scenes, and run them."""
    with errors_reported(as_json), _progress_shown() as watch:
        with lasting_objects(), networkx_on_use():
            from ..batch_api import populated

        mix, config = (tasks, actions, relations, classes, landmarks), _batch_config(seed=seed, **keywords)
        drawn = scenes, count, people, mix, steps, distance, objects
        progress = populated(*drawn, until_clean, storey, config, watch, warn)
    _show(progress, keywords["out"], as_json)
    if progress.done < count:
        wanted = "tasks that pass their checks" if until_clean else "tasks that can be planned"
        advice = "Give more scenes, --objects, or a wider mix."
        print_error(f"The scenes ran out of {wanted}, after {progress.done} of {count}. {advice}")
        raise typer.Exit(ImpossibleError.exit_code)
    raise typer.Exit(FAILED_CHECK if progress.failed and not until_clean else 0)


@with_flags(_BATCH_FLAGS)
def batch(
    jobs: Annotated[
        Path,
        Argument(help="A CSV or JSONL table with `instruction` and `scene`, or a batch folder to replay."),
    ],
    scene: Annotated[str | None, Option(help="The scene of the rows that give none.")] = None,
    seed: Annotated[int | None, flag("seed", help="The seed of the rows that give none.")] = None,
    *,
    as_json: Json = False,
    recognise: Annotated[bool, flag("recognise")] = False,
    **keywords: Any,
) -> None:
    """Run a table of instructions and scenes, or replay another batch's plans."""
    with errors_reported(as_json), _progress_shown() as watch:
        with lasting_objects(), networkx_on_use():
            from ..batches.listing import batch

        progress = batch(user_path(jobs), _batch_config(**keywords), scene, seed, recognise, watch, warn)
    _show(progress, keywords["out"], as_json)
    raise typer.Exit(FAILED_CHECK if progress.failed else 0)


@contextmanager
def _progress_shown() -> Iterator["ProgressCallback"]:
    """One line that follows the batch on a terminal. Elsewhere, a line now and then."""
    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task, due = bar.add_task("Reading", total=None), 0.0

        def watch(progress: "BatchProgress") -> None:
            nonlocal due
            bar.update(task, description=_status(progress), completed=progress.done, total=progress.total)
            if bar.disable and monotonic() >= due:
                stderr.print(_status(progress), soft_wrap=True)
                due = monotonic() + LOG_EVERY_S

        try:
            yield watch
        except KeyboardInterrupt:
            print_error("Interrupted. What was finished is kept, and the same command resumes.")
            raise typer.Exit(INTERRUPTED) from None


def _status(progress: "BatchProgress") -> str:
    parts = [f"{progress.done} of {progress.total}", f"{progress.failed} failed"]
    if progress.workers == 0:
        parts.append("waiting for a worker")
    elif rate := progress.per_second:
        parts += [
            f"{60 * rate:.1f} a minute",
            f"{timedelta(seconds=round((progress.total - progress.done) / rate))} left",
        ]
    return ", ".join(parts)


def _show(progress: "BatchProgress", out: Path, as_json: bool) -> None:
    outcomes = dict(progress.outcomes.most_common())
    if as_json:
        counts = {"jobs": progress.outcomes.total(), "outcomes": outcomes, "discarded": progress.discarded.total()}
        counts["causes"] = {cause or "unknown": count for cause, count in progress.discarded.most_common()}
        counts |= {"ruled_out": dict(progress.ruled_out.most_common())} if progress.ruled_out else {}
        return print_json({"folder": str(out), **counts, "resumed": progress.resumed})
    rows = {
        "Jobs": ", ".join(f"{number} {outcome.replace('_', ' ')}" for outcome, number in outcomes.items()) or "none"
    }
    if progress.resumed:
        rows["Resumed"] = f"{progress.resumed} were done before"
    if progress.discarded:
        from ..io.runs.index import causes_in_words

        causes = "; ".join(causes_in_words(progress.discarded))
        rows["Drawn"] = f"{progress.discarded.total()} more that got no plan ({causes})"
    if progress.ruled_out:
        causes = "; ".join(f"{count}: {cause}" for cause, count in progress.ruled_out.most_common())
        rows["Ruled out"] = f"{progress.ruled_out.total()} more before planning ({causes})"
    rows |= {
        f"Job {entry.job}": entry.reason or "" for entry in sorted(progress.first_failures, key=lambda one: one.job)
    }
    print_rows(rows | {"Index": str(out / "index.jsonl")}, width=11)
