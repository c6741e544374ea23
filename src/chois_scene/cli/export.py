"""The `export` command."""

from dataclasses import Field, fields
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..io.exports.options import ExportOptions
from ..paths import user_path
from .console import errors_reported, print_json, print_rows, progress_bar, stdout
from .options import Json, Overwrite, with_flags

MOST_LISTED = 6
ADDON = Path(__file__).parents[1] / "io/exports/blender_addon.py"


def _flag_of(one: Field) -> Parameter:
    annotation = Annotated[one.type, Option(one.metadata["flag"], **one.metadata["shown"])]  # type: ignore[name-defined]
    return Parameter(one.name, Parameter.KEYWORD_ONLY, default=one.default, annotation=annotation)


@with_flags(map(_flag_of, fields(ExportOptions)))
def export(
    run: Annotated[Path, Argument(help="A run folder, a batch, or a folder of runs.", show_default=False)],
    file: Annotated[
        Path,
        Argument(
            help="Its suffix gives the format: .glb, .fbx, .usd, .bvh, .npz, .xml (MuJoCo), .json (labels), .html, "
            ".mp4, .gif or .png. For a batch, `take.glb` stands for `take-JOB.glb`.",
            show_default=False,
        ),
    ],
    *,
    scene: Annotated[str | None, Option(help="Where the run's scene is, if it has been moved.")] = None,
    body: Annotated[Path | None, Option(help="Solve the person onto your SMPLX_*.npz.", metavar="FILE")] = None,
    betas: Annotated[str | None, Option(help="That body's shape, or a file of it.", metavar="B0,B1,...|FILE")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Write a run, or each run of a batch, for other tools or as a video."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..io.exports.exporting import export

        written = export(
            run, file, scene=scene, body=body, betas=betas, overwrite=overwrite, progress=progress, **options
        )
    if as_json:
        print_json({"written": list(map(str, written))})
        return
    for path in written[:MOST_LISTED]:
        print_rows({"Wrote": path})
    if len(written) > MOST_LISTED:
        stdout.print(f"and {len(written) - MOST_LISTED} more files.")


def blender_addon(
    file: Annotated[Path, Argument(help="Where to write it.")] = Path("chois_scene_import.py"),
    overwrite: Overwrite = False,
) -> None:
    """Write the Blender add-on that puts a run into your open scene."""
    with errors_reported(False):
        from ..io.destination import write_file

        write_file(user_path(file), ADDON.read_bytes(), overwrite)
    print_rows({"Wrote": file, "Install": "in Blender, Preferences > Add-ons; then File > Import > chois-scene run"})
