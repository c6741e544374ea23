"""The `export` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .console import errors_reported, print_json, progress_bar, stdout
from .options import Json, Overwrite
from .summaries import show_written

MOST_LISTED = 6


def export(
    run: Annotated[Path, Argument(help="A run folder, a batch, or a folder of runs.", show_default=False)],
    file: Annotated[
        Path,
        Argument(
            help="Its suffix gives the format: .glb, .fbx, .bvh, .npz, .html, .mp4, .gif or .png. "
            "For a batch, `take.glb` stands for `take-JOB.glb`.",
            show_default=False,
        ),
    ],
    frame: Annotated[str, Option(help="`world`, or `scene` for the scene file's own coordinates.")] = "world",
    fps: Annotated[int | None, Option(help="Frames a second.", show_default="30; for .gif, 15")] = None,
    names: Annotated[str, Option(help="The joints' names: `smplx`, or `mixamo` for retargeting.")] = "smplx",
    no_scene: Annotated[bool, Option("--no-scene", help="Only the person and what is moved.")] = False,
    size: Annotated[str | None, Option(metavar="WIDTHxHEIGHT", help="Of a video or a picture, in pixels.")] = None,
    no_caption: Annotated[bool, Option("--no-caption", help="Leave the instruction off a video or a picture.")] = False,
    at: Annotated[float | None, Option(metavar="SECONDS", help="The moment that a .png shows.")] = None,
    target: Annotated[
        str | None, Option("--for", metavar="habitat", help="A .npz for habitat-lab's motion converter.")
    ] = None,
    scene: Annotated[str | None, Option(help="Where the run's scene is, if it has been moved.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a run, or each run of a batch, for other tools or as a video."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..io.exports.exporting import export

        written = export(
            run,
            file,
            frame=frame,
            fps=fps,
            names=names,
            no_scene=no_scene,
            size=size,
            no_caption=no_caption,
            at=at,
            target=target,
            scene=scene,
            overwrite=overwrite,
            progress=progress,
        )
    if as_json:
        print_json({"written": list(map(str, written))})
        return
    for path in written[:MOST_LISTED]:
        show_written(path)
    if len(written) > MOST_LISTED:
        stdout.print(f"and {len(written) - MOST_LISTED} more files.")
