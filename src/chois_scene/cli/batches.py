"""The commands that make many runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, Progress, TextColumn
from typer import Argument, Option

from ..errors import ImpossibleError
from ..paths import user_path
from .console import complain, errors_reported, print_json, print_rows, stderr, warn
from .options import (
    READING,
    SCENE_HELP,
    Betas,
    BodyFile,
    DenoisingSteps,
    Hands,
    Height,
    Ignore,
    Json,
    Labels,
    Method,
    Recognise,
    Seed,
    Speed,
    Unit,
    Up,
)
from .summaries import FAILED_CHECK

if TYPE_CHECKING:
    from ..batches.running import Tally, Watcher

INTERRUPTED = 130
LOG_EVERY_S = 30.0
MIX, MAKING, WORKERS = "The mix of tasks", "What is made", "Who makes it"

Out = Annotated[Path, Option(help="The batch folder. The same command resumes in it.", show_default=False)]
PlanOnly = Annotated[bool, Option("--plan-only", help="Stop before motion.", rich_help_panel=MAKING)]
Model = Annotated[Path | None, Option(help="Weights instead of the bundled ones.", rich_help_panel=MAKING)]
NoGuidance = Annotated[bool, Option("--no-guidance", help="Sample without guidance.", rich_help_panel=MAKING)]
NoCleanup = Annotated[bool, Option("--no-cleanup", help="Keep the motion as sampled.", rich_help_panel=MAKING)]
Pictures = Annotated[
    bool, Option("--pictures", help="Also write each run's animation.glb and preview.png.", rich_help_panel=MAKING)
]
Workers = Annotated[
    int | None,
    Option(min=1, max=256, help="How many local workers.", show_default="1, or one per GPU", rich_help_panel=WORKERS),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Use an existing Dask cluster instead.", rich_help_panel=WORKERS)
]
Device = Annotated[
    str | None,
    Option(help="The torch device of every worker.", show_default="its own GPU, or cpu", rich_help_panel=WORKERS),
]


def _list_of(what: str) -> typer.models.OptionInfo:
    return Option(metavar="A,B", help=f"Only {what}.", rich_help_panel=MIX)


def populate(
    scenes: Annotated[list[str], Argument(metavar="SCENE...", help=SCENE_HELP, show_default=False)],
    count: Annotated[int, Option(min=1, help="How many tasks, over all scenes.", show_default=False)],
    out: Out,
    seed: Seed = 0,
    until_clean: Annotated[bool, Option("--until-clean", help="Go on until that many runs have passed.")] = False,
    objects: Annotated[
        str | None,
        Option(metavar="DIR|builtin", help="Add one of these objects for each task, and move it.", rich_help_panel=MIX),
    ] = None,
    actions: Annotated[list[str] | None, _list_of("these actions: carry, push, pull, move, turn, walk")] = None,
    relations: Annotated[list[str] | None, _list_of("these relations, such as near,on,in_front_of")] = None,
    classes: Annotated[list[str] | None, _list_of("objects of these classes, such as chair,lamp")] = None,
    landmarks: Annotated[list[str] | None, _list_of("landmarks of these classes")] = None,
    steps: Annotated[str, Option(metavar="LEAST-MOST", help="The steps in a task.", rich_help_panel=MIX)] = "1-3",
    distance: Annotated[
        str, Option(metavar="LEAST-MOST", help="Metres from an object to its landmark.", rich_help_panel=MIX)
    ] = "0-8",
    speed: Speed = None,
    hands: Hands = None,
    height: Height = None,
    body: BodyFile = None,
    betas: Betas = None,
    plan_only: PlanOnly = False,
    model: Model = None,
    method: Method = None,
    denoising_steps: DenoisingSteps = None,
    no_guidance: NoGuidance = False,
    no_cleanup: NoCleanup = False,
    pictures: Pictures = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = None,
    as_json: Json = False,
    storey: Annotated[
        int | None, Option(help="Only this storey, from 0.", show_default="every one", rich_help_panel=READING)
    ] = None,
    up: Up = None,
    unit: Unit = None,
    labels: Labels = None,
    recognise: Recognise = False,
    ignore: Ignore = None,
) -> None:
    """Invent feasible, varied tasks for scenes, and run them."""
    with errors_reported(as_json), _followed() as watch:
        from ..batches.crews import Staffing
        from ..batches.jobs import Manner, Recipe
        from ..batches.mix import Mix
        from ..batches.populating import Order, populate
        from ..options import Reading
        from ..pipeline.bodies import chosen_body

        mix = Mix.checked(actions or (), relations or (), classes or (), landmarks or (), steps, distance)
        reading = Reading(up=up, unit=unit, labels=_absolute(labels), ignore=ignore or [], recognise=recognise)
        order = Order(
            scenes,
            count,
            seed,
            mix,
            objects,
            until_clean,
            reading,
            storey,
            Manner.checked(speed, hands, height, method),
        )
        shaping = chosen_body(body, betas, height)
        recipe = Recipe(
            _absolute(model), not no_guidance, not no_cleanup, pictures, plan_only, shaping, denoising_steps
        )
        tally = populate(order, user_path(out), recipe, Staffing(workers, scheduler, device), watch, warn)
    _show(tally, out, as_json)
    if tally.done < count:
        wanted = "tasks that pass their checks" if until_clean else "tasks that can be planned"
        advice = "Give more scenes, --objects, or a wider mix."
        complain(f"The scenes ran out of {wanted}, after {tally.done} of {count}. {advice}")
        raise typer.Exit(ImpossibleError.exit_code)
    raise typer.Exit(FAILED_CHECK if tally.failed and not until_clean else 0)


def batch(
    jobs: Annotated[
        Path,
        Argument(help="A CSV or JSONL table with `instruction` and `scene`, or a batch folder to replay."),
    ],
    out: Out,
    scene: Annotated[str | None, Option(help="The scene of the rows that give none.")] = None,
    seed: Annotated[int | None, Option(help="The seed of the rows that give none.", show_default="0")] = None,
    speed: Speed = None,
    hands: Hands = None,
    height: Height = None,
    body: BodyFile = None,
    betas: Betas = None,
    plan_only: PlanOnly = False,
    model: Model = None,
    method: Method = None,
    denoising_steps: DenoisingSteps = None,
    no_guidance: NoGuidance = False,
    no_cleanup: NoCleanup = False,
    pictures: Pictures = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = None,
    as_json: Json = False,
    recognise: Recognise = False,
) -> None:
    """Run a table of instructions and scenes, or replay another batch's plans."""
    with errors_reported(as_json), _followed() as watch:
        from ..batches.crews import Staffing
        from ..batches.jobs import Manner, Recipe
        from ..batches.listing import batch
        from ..pipeline.bodies import chosen_body

        shaping = chosen_body(body, betas, height)
        recipe = Recipe(
            _absolute(model), not no_guidance, not no_cleanup, pictures, plan_only, shaping, denoising_steps
        )
        staffing = Staffing(workers, scheduler, device)
        manner = Manner.checked(speed, hands, height, method)
        tally = batch(user_path(jobs), user_path(out), recipe, staffing, watch, warn, scene, seed, manner, recognise)
    _show(tally, out, as_json)
    raise typer.Exit(FAILED_CHECK if tally.failed else 0)


def _absolute(path: Path | None) -> str | None:
    return None if path is None else str(user_path(path).absolute())


@contextmanager
def _followed() -> Iterator["Watcher"]:
    """One line that follows the batch on a terminal. Elsewhere, a line now and then."""
    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task, due = bar.add_task("Reading", total=None), 0.0

        def watch(tally: "Tally") -> None:
            nonlocal due
            bar.update(task, description=status(tally), completed=tally.done, total=tally.total)
            if bar.disable and monotonic() >= due:
                stderr.print(status(tally), soft_wrap=True)
                due = monotonic() + LOG_EVERY_S

        try:
            yield watch
        except KeyboardInterrupt:
            complain("Interrupted. What was finished is kept, and the same command resumes.")
            raise typer.Exit(INTERRUPTED) from None


def status(tally: "Tally") -> str:
    parts = [f"{tally.done} of {tally.total}", f"{tally.failed} failed"]
    if tally.workers == 0:
        parts.append("waiting for a worker")
    elif rate := tally.per_second:
        parts += [f"{60 * rate:.1f} a minute", f"{timedelta(seconds=round((tally.total - tally.done) / rate))} left"]
    return ", ".join(parts)


def _show(tally: "Tally", out: Path, as_json: bool) -> None:
    outcomes = dict(tally.outcomes.most_common())
    if as_json:
        counts = {"jobs": tally.outcomes.total(), "outcomes": outcomes, "discarded": tally.discarded}
        return print_json({"folder": str(out), **counts, "resumed": tally.resumed})
    rows = {
        "Jobs": ", ".join(f"{number} {outcome.replace('_', ' ')}" for outcome, number in outcomes.items()) or "none"
    }
    if tally.resumed:
        rows["Resumed"] = f"{tally.resumed} were done before"
    if tally.discarded:
        rows["Drawn"] = f"{tally.discarded} more that got no plan"
    rows |= {f"Job {entry.job}": entry.reason or "" for entry in sorted(tally.first_failures, key=lambda one: one.job)}
    print_rows(rows | {"Index": str(out / "index.jsonl")}, width=11)
