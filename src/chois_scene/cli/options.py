"""The flags that commands share: those declared in `chois_scene.options`, and a few of the command line's own."""

from collections.abc import Callable, Collection, Iterable
from inspect import Parameter, Signature, signature
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..options import SPECS, Reading, specs_of

SCENE_HELP = (
    "A glTF, OBJ, USD, FBX, COLLADA or .blend model; a RoomPlan, Replica, ScanNet or HM3D scan; a labelled PLY; "
    "a ReplicaCAD scene instance; or the generated `apartment` or `house`, with `:SEED` for another."
)
INSTRUCTION_HELP = 'In quotes, such as "pull the lamp near the shelf". It may have several steps.'
READING_PANEL = "Reading the scene"


def flag(name: str, **changes: Any) -> Any:
    """Typer's option for a declared one. `changes` are keywords of `typer.Option`, for one command's own wording."""
    spec = SPECS[name]
    settings: dict[str, Any] = {"help": spec.help, "metavar": spec.metavar, "show_default": spec.shown_default}
    if spec.bounds:
        settings["min"], settings["max"] = spec.bounds
    if name in Reading.__annotations__:
        settings["rich_help_panel"] = READING_PANEL
    return Option(f"--{name.replace('_', '-')}", **settings | changes)


def flags_of(keywords: type, without: Collection[str] = ()) -> list[Parameter]:
    """A command's parameter for each option that the `TypedDict` declares."""
    return [
        Parameter(name, Parameter.KEYWORD_ONLY, default=spec.default, annotation=Annotated[spec.parsed_as, flag(name)])
        for name, spec in specs_of(keywords).items()
        if name not in without
    ]


def with_flags(*groups: Iterable[Parameter]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Gives a command more flags, which it receives as `**keywords`. `--help` lists them where its signature has `*`.

    A flag that the command has itself replaces the shared one of that name.
    """

    def decorate(command: Any) -> Callable[..., Any]:
        own = [one for one in signature(command).parameters.values() if one.kind != one.VAR_KEYWORD]
        leading = [one for one in own if one.kind != one.KEYWORD_ONLY]
        by_name = {one.name: one for one in chain(leading, *groups, own)}
        command.__signature__ = Signature([one.replace(kind=one.KEYWORD_ONLY) for one in by_name.values()])
        return command

    return decorate


Instruction = Annotated[str | None, Argument(help=INSTRUCTION_HELP, show_default=False)]
PlanFile = Annotated[
    Path | None, Option("--plan", help="Start from a saved, edited or hand-written plan instead of an instruction.")
]
SceneSource = Annotated[str | None, Option(help=SCENE_HELP, show_default="apartment")]
RunFolder = Annotated[Path | None, Option(help="The run folder. By default a new one under runs/.")]
Seed = Annotated[int, flag("seed", show_default=True)]
"""For the commands that read no plan, which could give a seed of its own."""
Without = Annotated[
    list[str] | None, Option(metavar="hands|feet|floor|guidance", help="Leave out a guidance term, or all. Repeatable.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result of this command at that path.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value instead of the summary.")]
