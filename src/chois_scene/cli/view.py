"""The `view` command."""

import sys
import time
import webbrowser
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from ..errors import InputError
from ..options import RunKeywords
from .console import errors_reported, plain, progress_bar, stderr
from .options import SCENE_HELP, Seed, flags_of, with_flags

PLAYBACK_OPTIONS = ("run", "scene", "port", "no_browser")


@with_flags(flags_of(RunKeywords, without=("also", "goal", "method", "denoising_steps")))
def view(
    context: Context,
    run: Annotated[
        Path | None, Argument(help="A run folder, a batch, or a folder of runs.", show_default=False)
    ] = None,
    scene: Annotated[
        str | None,
        Option(help=f"{SCENE_HELP} With a run: where its scene is, if it has been moved.", show_default="apartment"),
    ] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="On 127.0.0.1.", show_default="the first free one from 8080")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    out: Annotated[Path | None, Option(help="The folder in which takes are saved.", show_default="runs")] = None,
    *,
    seed: Seed = 0,
    **keywords: Any,
) -> None:
    """Play runs in the browser. With no run, show a scene and take instructions from the page."""
    with errors_reported(False):
        from ..viewer.server import check_servable

        check_servable(port)
        if run is not None:
            for one in context.command.params:
                name, said = one.name or "", one.opts[0]
                if name not in PLAYBACK_OPTIONS and (context.params[name] or None) != (one.default or None):
                    raise InputError(f"{said} is for making new takes, and a run is played as it is. Leave one out.")
            from ..viewer.viewing import page_of_runs

            serve(page_of_runs(run, scene, port), not no_browser)
            return
        from ..api import checked_options
        from ..viewer.viewing import page_to_direct

        options, generation = checked_options(seed=seed, **keywords)
        page = page_to_direct("apartment" if scene is None else scene, options, generation, out or Path("runs"), port)
        serve(page, not no_browser)


def play(run: Path) -> None:
    """Plays a run that has just been written. Its summary is flushed first, since a pipe may be waiting for it."""
    from ..viewer.viewing import page_of_runs

    sys.stdout.flush()
    with errors_reported(False):
        serve(page_of_runs(run))


def serve(page: AbstractContextManager[str], in_browser: bool = True) -> None:
    """Serves the viewer's page until Ctrl-C."""
    with ExitStack() as stack:
        with progress_bar() as progress:
            progress("Opening the viewer", 0, 1)
            address = stack.enter_context(page)
        with suppress(KeyboardInterrupt):
            stderr.print(plain(f"The viewer is at {address}", "bold") + plain("  (Ctrl-C stops it)"), soft_wrap=True)
            if in_browser:
                webbrowser.open(address)
            while True:
                time.sleep(3600)
