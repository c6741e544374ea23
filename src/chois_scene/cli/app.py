"""The list of commands. Each imports its work only when it runs, so that `--help` and `parse` answer at once."""

import io
import signal
import sys
from typing import Annotated

import typer
from typer import Option

from ..process import quick_exit, tune_process
from ..version import __version__
from . import batches, evaluate, export, paper, parse, render, run, scene, train, view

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


app.command()(run.run)
app.command()(run.plan)
app.command()(parse.parse)
app.command()(scene.scene)
app.command()(paper.sample)
app.command()(train.train)
app.command("import")(paper.import_)
app.command()(view.view)
app.command()(export.export)
app.command("blender-addon")(export.blender_addon)
app.command()(render.render)
app.command()(batches.populate)
app.command()(batches.batch)
app.command()(evaluate.evaluate)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinding removes what is half written
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does, for names that its encoding lacks
    with quick_exit():
        app(prog_name="chois-scene")
