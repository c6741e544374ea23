"""The `run` command, and `plan`, which stops before motion."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Exit, Option

from ..options import PlanKeywords, RunKeywords
from ..process import lasting_objects, networkx_on_use, open_torch_meanwhile
from . import summaries, view
from .console import errors_reported, print_json, print_rows, progress_bar, warn
from .options import Instruction, Json, Overwrite, PlanFile, RunFolder, SceneSource, flags_of, with_flags


@with_flags(flags_of(RunKeywords))
def run(
    instruction: Instruction = None,
    scene: SceneSource = None,
    out: RunFolder = None,
    *,
    plan: PlanFile = None,
    watch: Annotated[bool, Option("--view", help="Then play it in the browser, until Ctrl-C.")] = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
    **keywords: Unpack[RunKeywords],
) -> None:
    """Animate an instruction, and write a run folder."""
    with errors_reported(as_json), progress_bar() as progress:
        with lasting_objects(), networkx_on_use():
            from ..api import run
        if watch:
            from ..viewer.server import check_servable

            check_servable(None)
        open_torch_meanwhile()
        result = run(instruction, scene=scene, out=out, plan=plan, overwrite=overwrite, progress=progress, **keywords)
    summaries.show_result(result, as_json)
    if watch:
        view.play(result.folder)
    raise Exit(0 if result.passed else summaries.FAILED_CHECK)


@with_flags(flags_of(PlanKeywords))
def plan(
    instruction: Instruction = None,
    scene: SceneSource = None,
    out: Annotated[Path | None, Option(help="A folder for plan.json and plan.png.")] = None,
    *,
    plan: PlanFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    **keywords: Unpack[PlanKeywords],
) -> None:
    """Do everything before motion: the goal, the paths and their waypoints."""
    with errors_reported(as_json), progress_bar() as progress:
        with lasting_objects(), networkx_on_use():
            from .. import api
            from ..body.skeleton import FPS

        planned = api.plan(
            instruction, scene=scene, out=out, plan=plan, overwrite=overwrite, progress=progress, **keywords
        )
    warn(planned.warnings)
    if as_json:
        print_json(planned.to_json())
    else:
        summaries.show_plan(planned.to_json(), FPS)
        if out:
            print_rows({"Wrote": out})
    summaries.show_left_out(planned.to_json())
    raise Exit(summaries.FAILED_CHECK if any(one.left_out for one in planned.people) else 0)
