"""The `train` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..paths import user_path
from .console import errors_reported, print_json, print_rows, progress_bar, warn
from .options import Json, flag


def train(
    data: Annotated[Path, Option(help="A folder of open motion capture, or of paired data: see docs/training.md.")],
    out: Annotated[Path, Option(help="The training folder. The same command resumes in it.")],
    preset: Annotated[
        str, Option(metavar="compact|paper", help="The bundled kind of model, or the published.")
    ] = "compact",
    steps: Annotated[int | None, Option(min=1, help="Optimiser steps, in all.", show_default="the preset's")] = None,
    batch: Annotated[
        int | None, Option(min=1, help="Windows in a step, over all processes.", show_default="the preset's")
    ] = None,
    demonstrations: Annotated[
        int | None, Option(min=2, help="How many to make from open motion capture.", show_default="3000")
    ] = None,
    model: Annotated[str | None, Option(help="Weights to start from: a file, or `bundled`.")] = None,
    seed: Annotated[int, Option(min=0, max=2**63 - 1, help="For the demonstrations, first weights and batches.")] = 0,
    geometry_loss: Annotated[bool, Option(help="The paper's object geometry loss.")] = True,
    mixed_precision: Annotated[bool, Option(help="Run the network in bfloat16, where the hardware has it.")] = True,
    checkpoint_every: Annotated[
        int | None, Option(min=1, help="Steps between checkpoints.", show_default="the preset's")
    ] = None,
    device: Annotated[str | None, flag("device")] = None,
    as_json: Json = False,
) -> None:
    """Train a model, in one process or under `torchrun`."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..interaction.model_files import BUNDLED
        from ..paper.presets import train
        from ..training.job import HAS_TENSORBOARD, MODEL

        if not HAS_TENSORBOARD:
            warn(["For TensorBoard logs, run pip install '.[tensorboard]' in the checkout."])
        losses = train(
            user_path(data),
            user_path(out),
            steps=steps,
            demonstrations=demonstrations,
            seed=seed,
            init=BUNDLED if model == "bundled" else None if model is None else user_path(model),
            device=device,
            preset=preset.strip().lower(),
            batch=batch,
            geometry_loss=geometry_loss,
            mixed_precision=mixed_precision,
            checkpoint_steps=checkpoint_every,
            report=progress,
            warn=lambda message: warn([message]),
        )
    if losses is not None and as_json:
        print_json({"model": str(out / MODEL), "held_out": losses})
    elif losses is not None:
        held_out = ", ".join(f"{name} {value:.4f}" for name, value in losses.items())
        print_rows({"Held out": held_out or "nothing", "Wrote": out / MODEL})
