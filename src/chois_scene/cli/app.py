"""The commands. Each imports its work only when it runs, so that `--help` and `parse` answer at once."""

import atexit
import gc
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..version import __version__
from . import batches, evaluate, export, paper, summaries, train, view
from .console import errors_reported, print_json, progress_bar, warn
from .options import (
    INSTRUCTION_HELP,
    SCENE_HELP,
    Add,
    Betas,
    BodyFile,
    DenoisingSteps,
    Device,
    Goal,
    Hands,
    Height,
    Ignore,
    Instruction,
    Json,
    Labels,
    Llm,
    Method,
    ModelFile,
    Overwrite,
    PlanFile,
    Planner,
    Scene,
    Seed,
    SeedOrPlans,
    Speed,
    Start,
    Storey,
    Unit,
    Up,
)

YOUNG_OBJECTS = 30_000
"""So many are made between collections. With Python's own number, collecting takes a fifth of the imports' time."""

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """From one sentence and a labelled 3D scene to an animation of a person moving an object.

    Exit codes: 0 done, 2 bad input, 3 impossible in this scene, 4 written but a check failed.
    """


@app.command()
def run(
    instruction: Instruction = None,
    scene: Scene = None,
    out: Annotated[Path | None, Option(help="The run folder. By default a new one under runs/.")] = None,
    seed: SeedOrPlans = None,
    add: Add = None,
    start: Start = None,
    goal: Goal = None,
    speed: Speed = None,
    hands: Hands = None,
    height: Height = None,
    body: BodyFile = None,
    betas: Betas = None,
    planner: Planner = None,
    llm: Llm = None,
    plan_file: PlanFile = None,
    model: ModelFile = None,
    method: Method = None,
    denoising_steps: DenoisingSteps = None,
    device: Device = None,
    watch: Annotated[bool, Option("--view", help="Then play it in the browser, until Ctrl-C.")] = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
    storey: Storey = 0,
    up: Up = None,
    unit: Unit = None,
    labels: Labels = None,
    ignore: Ignore = None,
) -> None:
    """Animate an instruction, and write a run folder."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..pipeline.animate import run
        from ..viewer.server import check_servable

        if watch:
            check_servable(None)
        result = run(
            instruction,
            scene=scene,
            out=out,
            seed=seed,
            add=add or (),
            start=start,
            goal=goal,
            speed=speed,
            hands=hands,
            height=height,
            body=body,
            betas=betas,
            planner=planner,
            llm=llm,
            plan=plan_file,
            model=model,
            device=device,
            method=method,
            denoising_steps=denoising_steps,
            overwrite=overwrite,
            progress=progress,
            storey=storey,
            up=up,
            unit=unit,
            labels=labels,
            ignore=ignore or (),
        )
    summaries.show_result(result, as_json)
    if watch:
        view.play(result.folder)
    summaries.exit_if_failed(result)


@app.command()
def plan(
    instruction: Instruction = None,
    scene: Scene = None,
    out: Annotated[Path | None, Option(help="A folder for plan.json and plan.png.")] = None,
    seed: SeedOrPlans = None,
    add: Add = None,
    start: Start = None,
    goal: Goal = None,
    speed: Speed = None,
    hands: Hands = None,
    height: Height = None,
    planner: Planner = None,
    llm: Llm = None,
    plan_file: PlanFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    storey: Storey = 0,
    up: Up = None,
    unit: Unit = None,
    labels: Labels = None,
    ignore: Ignore = None,
) -> None:
    """Do everything before motion: the goal, the paths and their waypoints."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..motion.skeleton import FPS
        from ..pipeline.prepare import plan

        planned = plan(
            instruction,
            scene=scene,
            out=out,
            seed=seed,
            add=add or (),
            start=start,
            goal=goal,
            speed=speed,
            hands=hands,
            height=height,
            planner=planner,
            llm=llm,
            plan=plan_file,
            overwrite=overwrite,
            progress=progress,
            storey=storey,
            up=up,
            unit=unit,
            labels=labels,
            ignore=ignore or (),
        )
    warn(planned.warnings)
    if as_json:
        print_json(planned.to_json())
    else:
        summaries.show_plan(planned.to_json(), FPS)
        if out:
            summaries.show_written(out)


@app.command()
def parse(instruction: Annotated[str, Argument(help=INSTRUCTION_HELP)], llm: Llm = None, as_json: Json = False) -> None:
    """Show the steps that the words mean, with no scene."""
    with errors_reported(as_json):
        if llm is None:
            from ..language.grammar import parse

            steps = [step.to_json() for step in parse(instruction)]
        else:
            from ..language.llm import parse_with_llm

            steps = [step.to_json() for step in parse_with_llm(instruction, llm).steps]
    if as_json:
        print_json({"steps": steps})
    else:
        summaries.show_steps(steps)


@app.command()
def scene(
    scene: Annotated[str, Argument(help=SCENE_HELP)] = "apartment",
    export: Annotated[
        Path | None, Option(help="Write a map (.png), the scene (.glb), or a table of labels (.csv).")
    ] = None,
    add: Add = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
    storey: Storey = 0,
    up: Up = None,
    unit: Unit = None,
    labels: Labels = None,
    ignore: Ignore = None,
) -> None:
    """List what a scene holds, and what can be moved."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..pipeline.survey import survey
        from ..scenes.loading import load_scene

        progress("Reading the scene", 0, 1)
        loaded = load_scene(scene, storey=storey, up=up, unit=unit, labels=labels, ignore=ignore or ())
        inventory = survey(loaded, add or (), seed, export, overwrite)
    warn(loaded.warnings)
    if as_json:
        print_json(inventory)
    else:
        summaries.show_scene(inventory)
        for path in inventory["written"]:
            summaries.show_written(path)


app.command()(paper.sample)
app.command()(train.train)
app.command("import")(paper.import_)
app.command()(view.view)
app.command()(export.export)
app.command()(batches.populate)
app.command()(batches.batch)
app.command()(evaluate.evaluate)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinding removes what is half written
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # or the last collections would go through all of torch
    app(prog_name="chois-scene")
