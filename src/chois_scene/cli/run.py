"""The `run` command, and `plan`, which stops before motion."""

from pathlib import Path
from typing import Annotated

from typer import Option

from . import summaries, view
from .console import errors_reported, print_json, progress_bar, warn
from .options import (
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
    Recognise,
    Scene,
    SeedOrPlans,
    Speed,
    Start,
    Storey,
    Unit,
    Up,
)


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
    recognise: Recognise = False,
    ignore: Ignore = None,
) -> None:
    """Animate an instruction, and write a run folder."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..api import run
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
            recognise=recognise,
            ignore=ignore or (),
        )
    summaries.show_result(result, as_json)
    if watch:
        view.play(result.folder)
    summaries.exit_if_failed(result)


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
    recognise: Recognise = False,
    ignore: Ignore = None,
) -> None:
    """Do everything before motion: the goal, the paths and their waypoints."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..api import plan
        from ..body.skeleton import FPS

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
            recognise=recognise,
            ignore=ignore or (),
        )
    warn(planned.warnings)
    if as_json:
        print_json(planned.to_json())
    else:
        summaries.show_plan(planned.to_json(), FPS)
        if out:
            summaries.show_written(out)
