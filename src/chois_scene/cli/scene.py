"""The `scene` command."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

from ..options import Reading
from . import summaries
from .console import errors_reported, print_json, print_rows, progress_bar, warn
from .options import SCENE_HELP, Json, Overwrite, Seed, flag, flags_of, with_flags


@with_flags(flags_of(Reading))
def scene(
    scene: Annotated[str, Argument(help=SCENE_HELP)] = "apartment",
    export: Annotated[
        Path | None, Option(help="Write a map (.png), the scene (.glb), or a table of labels (.csv).")
    ] = None,
    add: Annotated[list[str] | None, flag("add")] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
    **reading: Unpack[Reading],
) -> None:
    """List what a scene holds, and what can be moved."""
    with errors_reported(as_json), progress_bar() as progress:
        from ..pipeline.survey import survey
        from ..scenes.loading import load_scene

        progress("Reading the scene", 0, 1)
        loaded = load_scene(scene, **reading)
        inventory = survey(loaded, add or (), seed, export, overwrite)
    warn(loaded.warnings)
    if as_json:
        print_json(inventory)
    else:
        summaries.show_scene(inventory)
        for path in inventory["written"]:
            print_rows({"Wrote": path})
