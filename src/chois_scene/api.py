"""`run` and `plan`, for Python programs and for the command line. Each checks its options, and calls the pipeline."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, get_args

from .errors import InputError
from .io.destination import Destination
from .io.plans.writing import RecordedPlan
from .io.runs.stored import PLAN, RECORD, Run
from .options import SPECS, GenerationConfig, Options, PlanKeywords, Reading, RunKeywords
from .paper.baseline import method_named
from .paper.model.requirements import check_runnable
from .paths import PathLike, user_path
from .pipeline import run as pipeline
from .pipeline.bodies import asked_character, chosen_body
from .pipeline.request import Request
from .pipeline.writing import write_blocked, write_plan
from .planning.blocked import UnplannableError
from .process import lasting_objects
from .progress import Report, silent
from .scenes.scene import Scene

if TYPE_CHECKING:
    from .interaction.weights import Model

PlanLike = PathLike | RecordedPlan | dict[str, Any]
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
    refuse_unknown(keywords, RunKeywords)
    destination = None if out is None else Destination(user_path(out), RECORD, overwrite)
    options, generation = checked_options(**keywords)
    check_runnable(generation.model)
    request = replace(_request(instruction, plan, scene, options, keywords), body=generation.body)

    def load_model() -> "Model":
        with lasting_objects():
            from .paper.model import loading  # which needs torch

        return loading.load_model(generation.model, generation.device)

    return pipeline.run(request, generation, load_model, destination, progress)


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
) -> RecordedPlan:
    """Plan an instruction, and with `out` write `plan.json` and `plan.png` there. The options are those of `run`.

    If the task is impossible, those files say and show what blocks it, and `ImpossibleError` is raised.
    """
    refuse_unknown(keywords, PlanKeywords)
    destination = None if out is None else Destination(user_path(out), PLAN, overwrite)
    request = _request(instruction, plan, scene, Options.checked(**keywords), keywords)
    try:
        planned = pipeline.plan(request, progress)
    except UnplannableError as error:
        if destination:
            write_blocked(request, error, destination)
        raise
    if destination:
        progress("Drawing the map", 0, 1)
        write_plan(planned, destination)
    return planned.recorded


def checked_options(**keywords: Unpack[RunKeywords]) -> tuple[Options, GenerationConfig]:
    """Reads any character or SMPL-X body too, since the plan is then made for its height."""
    shaping = asked_character(keywords) or chosen_body(
        keywords.get("body"), keywords.get("betas"), keywords.get("height"), keywords.get("traits")
    )
    if shaping:
        keywords["height"] = shaping.height_m
    return Options.checked(**keywords), GenerationConfig.checked(shaping, **keywords)


def _request(
    instruction: str | None,
    plan: PlanLike | None,
    scene: PathLike | Scene | None,
    options: Options,
    given: PlanKeywords,
) -> Request:
    """A plan file settles the seed, the planner and how the scene is read, unless they are `given`."""
    if (instruction is None) == (plan is None):
        raise InputError('Give either an instruction, such as "pull the lamp near the shelf", or a --plan.')
    reading = {name: value for name, value in options.reading.items() if value}
    if isinstance(scene, Scene) and reading:
        raise InputError(f"The scene is already loaded, so give {next(iter(reading))!r} to load_scene instead.")
    if plan is None:
        return Request(
            instruction or "", "apartment" if scene is None else scene, options, method_named(options.method)
        )
    if options.llm:
        raise InputError("A --plan has no words to parse, so leave out --llm.")
    from .io.plans.saved import SavedPlan  # only a plan file needs pydantic

    saved = SavedPlan.read(plan)
    settled: Any = {name: getattr(saved.options, name) for name in ("seed", "planner") if given.get(name) is None}
    options = replace(options, **settled | {"reading": {**saved.options.reading, **reading}})
    return Request("", saved.scene if scene is None else scene, options, method_named(options.method), saved)


def refuse_unknown(given: Mapping[str, Any], keywords: type) -> None:
    if unknown := sorted(given.keys() - keywords.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
