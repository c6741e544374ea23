"""`run` and `plan`, for Python programs and for the command line. Each checks its options, and calls the pipeline."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Unpack

from .body.smplx_body import Betas
from .io.destination import Destination
from .io.plans.writing import RecordedPlan
from .io.runs.stored import PLAN, RECORD, Run
from .options import GenerationConfig, Numbers, Options, Reading
from .paper.baseline import method_named
from .paths import PathLike, user_path
from .pipeline import run as pipeline
from .pipeline.bodies import chosen_body
from .pipeline.request import PlanLike, Request
from .pipeline.writing import write_blocked, write_plan
from .planning.blocked import UnplannableError
from .progress import Report, silent
from .scenes.scene import Scene

if TYPE_CHECKING:
    from .interaction.weights import Model


def run(
    instruction: str | None = None,
    *,
    scene: PathLike | Scene | None = None,
    out: PathLike | None = None,
    seed: int | None = None,
    add: PathLike | Sequence[PathLike] = (),
    start: Numbers | None = None,
    goal: Numbers | None = None,
    planner: str | None = None,
    llm: str | None = None,
    speed: float | None = None,
    hands: str | int | None = None,
    height: float | str | None = None,
    body: PathLike | None = None,
    betas: Betas | None = None,
    plan: PlanLike | None = None,
    model: PathLike | None = None,
    device: str | None = None,
    method: str | None = None,
    denoising_steps: int | None = None,
    overwrite: bool = False,
    progress: Report = silent,
    **reading: Unpack[Reading],
) -> Run:
    """Animate an instruction or a `plan`, and write the run folder: `out`, or else a new one under `runs/`.

    The options are as on the command line; `scene` may also be a loaded one, `start` and `goal` numbers, and `plan`
    what `plan()` returned or its JSON. Further ones go to `load_scene`.
    Raises `InputError` or `ImpossibleError`. A run that fails a check is written too, and its `passed` is false.
    """
    destination = None if out is None else Destination(user_path(out), RECORD, overwrite)
    shaping = chosen_body(body, betas, height)
    height = shaping.height_m if shaping else height
    options = Options.checked(
        0 if seed is None else seed, add, start, goal, planner or "grid", reading, llm, speed, hands, height, method
    )
    making = GenerationConfig(
        None if model is None else str(model), device, body=shaping, denoising_steps=denoising_steps
    )
    request = Request.of(instruction, plan, scene, options, (seed, planner), method_named(options.method))
    return pipeline.run(request, making, partial(_load_model, making), destination, progress)


def plan(
    instruction: str | None = None,
    *,
    scene: PathLike | Scene | None = None,
    out: PathLike | None = None,
    seed: int | None = None,
    add: PathLike | Sequence[PathLike] = (),
    start: Numbers | None = None,
    goal: Numbers | None = None,
    planner: str | None = None,
    llm: str | None = None,
    speed: float | None = None,
    hands: str | int | None = None,
    height: float | str | None = None,
    plan: PlanLike | None = None,
    overwrite: bool = False,
    progress: Report = silent,
    **reading: Unpack[Reading],
) -> RecordedPlan:
    """Plan an instruction, and with `out` write `plan.json` and `plan.png` there. The options are those of `run`.

    If the task is impossible, those files say and show what blocks it, and `ImpossibleError` is raised.
    """
    destination = None if out is None else Destination(user_path(out), PLAN, overwrite)
    options = Options.checked(
        0 if seed is None else seed, add, start, goal, planner or "grid", reading, llm, speed, hands, height
    )
    request = Request.of(instruction, plan, scene, options, (seed, planner), method_named(options.method))
    try:
        planned = pipeline.plan(request, progress)
    except UnplannableError as error:
        if destination:
            write_blocked(request, error, destination)
        raise
    if destination:
        progress("Drawing the map", 0, 1)
        write_plan(planned, destination)
    return planned.recorded


def _load_model(generation: GenerationConfig) -> "Model":
    from .paper.model.loading import load_model  # which needs torch

    return load_model(generation.model, generation.device)
