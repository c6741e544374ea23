"""The `render` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .console import errors_reported, print_json, print_rows, progress_bar
from .options import Json, Overwrite

CAMERA_HELP = (
    "`follow`, `ego`, `robot`, `fixed`, `X,Y,Z:X,Y,Z` (the eye and its target), a camera of the scene's glTF file, "
    "or a JSON file like `camera.json`. Repeatable."
)


def render(
    run: Annotated[Path, Argument(help="A run folder, a batch, or a folder of runs.", show_default=False)],
    out: Annotated[Path, Option(help="The folder to write. The same command resumes in it.", show_default=False)],
    camera: Annotated[list[str] | None, Option(help=CAMERA_HELP, show_default="follow")] = None,
    size: Annotated[str | None, Option(metavar="WIDTHxHEIGHT", help="In pixels.", show_default="640x480")] = None,
    every: Annotated[int, Option(metavar="N", help="Only every Nth frame.")] = 1,
    scene: Annotated[str | None, Option(help="Where the run's scene is, if it has been moved.")] = None,
    workers: Annotated[int, Option(min=1, max=256, help="How many local workers share a batch.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Use an existing Dask cluster instead.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write colour, depth, instance masks and COCO annotations of a run, or of each run of a batch."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..sensors.job import render

        written = render(
            run,
            out,
            camera=camera or "follow",
            size=size,
            every=every,
            scene=scene,
            workers=workers,
            scheduler=scheduler,
            overwrite=overwrite,
            progress=progress,
        )
    if as_json:
        print_json({"written": list(map(str, written))})
    else:
        print_rows({"Wrote": out if written == [out] else f"{len(written)} runs in {out}"})
