"""`run` and `plan`, for Python programs and for the command line. Each checks its options, and calls the pipeline."""

from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from typing import Any, TypeVar, Unpack, get_args

from .core.plan import Plan
from .io.destination import Destination
from .io.runs.stored import PLAN, RECORD, Run
from .options import SPECS, GenerationConfig, Options, PlanKeywords, Reading, RunKeywords
from .paths import PathLike, user_path
from .pipeline.animate import animate
from .pipeline.bodies import chosen_body
from .pipeline.prepare import PlanLike, make_plan
from .progress import Report, silent
from .scenes.scene import Scene

Function = TypeVar("Function", bound=Callable[..., Any])


def _showing_keywords(function: Function) -> Function:
    """Spells out `**keywords` in the signature that `help()` shows, except for those that go to `load_scene`."""
    *own, rest = signature(function).parameters.values()
    (keywords,) = get_args(rest.annotation)
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=SPECS[name].default, annotation=get_args(hint)[0])
        for name, hint in keywords.__annotations__.items()
        if name not in Reading.__annotations__
    ]
    reading = rest.replace(name="reading", annotation=Unpack[Reading])
    function.__signature__ = signature(function).replace(parameters=[*own, *shared, reading])  # type: ignore[attr-defined]
    return function


@_showing_keywords
def run(
    instruction: str | None = None,
    *,
    scene: PathLike | Scene | None = None,
    out: PathLike | None = None,
    plan: PlanLike | None = None,
    overwrite: bool = False,
    progress: Report = silent,
    **keywords: Unpack[RunKeywords],
) -> Run:
    """Animate an instruction or a `plan`, and write the run folder: `out`, or else a new one under `runs/`.

    The options are as on the command line; `scene` may also be a loaded one, `start` and `goal` numbers, and `plan`
    what `plan()` returned or its JSON. Further ones go to `load_scene`.
    Raises `InputError` or `ImpossibleError`. A run that fails a check is written too, and its `passed` is false.
    """
    _refuse_unknown(keywords, RunKeywords)
    destination = None if out is None else Destination(user_path(out), RECORD, overwrite)
    options, generation = checked_options(**keywords)
    chosen = keywords.get("seed"), keywords.get("planner")
    return animate(instruction, plan, scene, options, chosen, generation, destination, progress)


@_showing_keywords
def plan(
    instruction: str | None = None,
    *,
    scene: PathLike | Scene | None = None,
    out: PathLike | None = None,
    plan: PlanLike | None = None,
    overwrite: bool = False,
    progress: Report = silent,
    **keywords: Unpack[PlanKeywords],
) -> Plan:
    """Plan an instruction, and with `out` write `plan.json` and `plan.png` there. The options are those of `run`.

    If the task is impossible, those files say and show what blocks it, and `ImpossibleError` is raised.
    """
    _refuse_unknown(keywords, PlanKeywords)
    destination = None if out is None else Destination(user_path(out), PLAN, overwrite)
    chosen = keywords.get("seed"), keywords.get("planner")
    return make_plan(instruction, plan, scene, Options.checked(**keywords), chosen, destination, progress)


def checked_options(**keywords: Unpack[RunKeywords]) -> tuple[Options, GenerationConfig]:
    """Reads the SMPL-X body too, if one is given, since the plan is then made for its height."""
    shaping = chosen_body(keywords.get("body"), keywords.get("betas"), keywords.get("height"))
    if shaping:
        keywords["height"] = shaping.height_m
    return Options.checked(**keywords), GenerationConfig.checked(shaping, **keywords)


def _refuse_unknown(given: Mapping[str, Any], keywords: type) -> None:
    if unknown := sorted(given.keys() - keywords.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
