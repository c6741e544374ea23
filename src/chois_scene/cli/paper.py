"""The commands for the paper's own files and task: `import` and `sample`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..options import GenerationConfig, Options
from ..paths import user_path
from . import summaries
from .console import errors_reported, print_json, print_rows, progress_bar, warn
from .options import Json, Overwrite, RunFolder, Seed, Without, flag

IMPORTED = {
    "data": "{clips} clips of {objects} objects; {held_out} are held out",
    "model": "the published model, trained for {trained_steps} steps",
    "evaluator": "the evaluator",
}


def import_(
    source: Annotated[
        Path,
        Argument(help="The official checkpoint or evaluator; or a folder of processed data, raw OMOMO, or its clips."),
    ],
    out: Annotated[Path, Option(help="A .safetensors file for weights, or a new folder for data.")],
    companions: Annotated[
        list[Path] | None,
        Option("--with", metavar="PATH", help="Where else its files are, such as the min-max file. Repeatable."),
    ] = None,
    run_pickles: Annotated[
        bool, Option("--let-pickles-run-code", help="Open the .p files. A pickle can run any code as it is opened.")
    ] = False,
    hold_out: Annotated[
        str | None,
        Option(
            metavar="subjects|fifth|none",
            help="The clips to test on: subjects 16 and 17, or every fifth by name.",
            show_default="the subjects, if they are there",
        ),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace weights at that path.")] = False,
    as_json: Json = False,
) -> None:
    """Convert the official CHOIS checkpoint, evaluator or data into this product's formats."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..paper.importers.importing import convert

        others = [user_path(path) for path in companions or ()]
        made = convert(user_path(source), user_path(out), others, run_pickles, hold_out, overwrite, progress)
    warn(made["warnings"])
    if as_json:
        print_json({"written": str(out), **made})
    else:
        print_rows({"Imported": IMPORTED[made["kind"]].format(**made), "Wrote": out})


def sample(
    thing: Annotated[str, Argument(metavar="OBJECT", help="A built-in object or a mesh file, as for `--add`.")],
    caption: Annotated[str, Argument(help='In quotes, such as "push the box, and release the hands".')],
    waypoints: Annotated[
        str | None,
        Option(
            metavar='"X,Y X,Y X,Y X,Y[,Z]"',
            help="Where the object is after each second, in metres from where it starts.",
            show_default="0,0 0.3,0 0.9,0 1.2,0",
        ),
    ] = None,
    out: RunFolder = None,
    seed: Seed = 0,
    height: Annotated[str | None, flag("height")] = None,
    model: Annotated[Path | None, flag("model")] = None,
    denoising_steps: Annotated[int | None, flag("denoising_steps")] = None,
    without: Without = None,
    device: Annotated[str | None, flag("device")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Do the paper's task, with no scene: four seconds from an object, a caption and waypoints."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..paper.sample import sample
        from ..paper.task_sampling import sampling_without

        options = Options.checked(seed=seed, add=thing, height=height)
        sampling = sampling_without(without or [], denoising_steps)
        weights = None if model is None else str(user_path(model))
        generation = GenerationConfig(weights, device, bool(sampling.guidance), denoising_steps=denoising_steps)
        result = sample(
            thing, caption, waypoints, out and user_path(out), overwrite, options, generation, sampling, progress
        )
    summaries.show_result(result, as_json)
    raise Exit(0 if result.passed else summaries.FAILED_CHECK)
