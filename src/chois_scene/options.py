"""The options that the Python API, the command line and batches share.

Each is declared once, as a key of one of the `TypedDict`s below. The keywords of `run` and `plan`, the flags with their
help, and the columns of a table of jobs all follow from that. Its checked value reaches the pipeline in the field of
the same name in `Options` or `GenerationConfig`. `--help` imports this module, so it must need no heavy library.
"""

import json
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, Unpack

from .body.traits import spelt_traits
from .core.steps import HANDS, HEIGHTS_M, SPEEDS, USUAL_HEIGHT_M, spelt_hands
from .errors import InputError
from .paths import PathLike, user_path

if TYPE_CHECKING:
    from .body.body import Shaping
    from .scenes.scene import Scene

Numbers = str | Sequence[float]
NAVMESH_PLANNERS = ("navmesh", "habitat")
PLANNERS = ("grid", *NAVMESH_PLANNERS)
FULL, PAPER = METHODS = "full", "paper"
MOST_DENOISING_STEPS = 1000
_STORED_WHEN_OFF = "add start goal planner storey up unit labels ignore llm speed hands height"
"""The first release's options. Any later one is stored only when it is on, so that stored batches still resume."""


@dataclass(frozen=True)
class OptionSpec:
    """What an option has besides its name and its Python type."""

    help: str
    check: Callable[[Any], Any] = lambda given: given
    """From a given value other than None to the one that the pipeline gets. Raises `InputError`."""
    parsed_as: Any = str
    """The type that its text is read as, on the command line and in a table."""
    default: Any = None
    shown_default: str | bool = True
    """For `--help`: what a default of None stands for."""
    metavar: str | None = None
    bounds: tuple[int, int] | None = None


def checked_seed(seed: int) -> int:
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise InputError(f"The seed must be a whole number from 0 to 2**63 - 1, not {seed!r}.")
    return int(seed)


def _one_of(name: str, given: str, known: Sequence[str]) -> str:
    """An empty string means the first."""
    if (word := (given or known[0]).strip().lower()) not in known:
        raise InputError(f"There is no {name} {given!r}. There are: {', '.join(known)}.")
    return word


def _method(given: str) -> str | None:
    return None if (method := _one_of("method", given.lower(), METHODS)) == FULL else method


def _speed(given: float) -> float:
    if not (isinstance(given, Real) and SPEEDS[0] <= given <= SPEEDS[1]):
        raise InputError(f"The speed is a multiple of the usual pace, from {SPEEDS[0]} to {SPEEDS[1]}, not {given!r}.")
    return float(given)


def _denoising_steps(given: int) -> int:
    if not (isinstance(given, Integral) and 1 <= given <= MOST_DENOISING_STEPS):
        raise InputError(f"The denoising steps are a whole number from 1 to {MOST_DENOISING_STEPS}, not {given!r}.")
    return given


def _hands(given: str | int) -> str:
    if (hands := spelt_hands(given)) not in HANDS:
        raise InputError(f"The hands are {', '.join(HANDS[:-1])} or {HANDS[-1]}, not {given!r}.")
    return hands


def _height(given: float | str) -> float:
    """To the millimetre."""
    (low, high), hint = HEIGHTS_M, ""
    if found := re.fullmatch(r"\s*(\d{1,4}(?:[.,]\d*)?)\s*(m|cm|)\s*", str(given).lower()):
        number = float(found[1].replace(",", "."))
        if low <= number <= high and "," not in found[1] and found[2] != "cm":
            return round(number, 3)
        hint = "".join(f" Did you mean {meant:g}?" for meant in (number, number / 100) if low <= meant <= high)
    raise InputError(f"The height is in metres with a decimal point, from {low} to {high}, not {given!r}.{hint}")


def _also(given: str | Sequence[str]) -> tuple[str, ...]:
    sentences = (given,) if isinstance(given, str) else tuple(given)
    if not all(isinstance(one, str) and one.strip() for one in sentences):
        raise InputError('Each --also is an instruction for another person, such as "sit on the sofa".')
    return sentences


def _numbers(name: str, given: Numbers, form: str, counts: tuple[int, ...]) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, given.strip("()[] ").split(",") if isinstance(given, str) else given))
    except (ValueError, TypeError):
        numbers = ()
    if len(numbers) not in counts or not all(math.isfinite(number) and abs(number) < 1e6 for number in numbers):
        raise InputError(f"The {name} {given!r} is not {form}, in metres with decimal points, as in 2.5,-1.")
    return numbers


class TaskKeywords(TypedDict, total=False):
    """Options that differ from task to task."""

    seed: Annotated[
        int | None, OptionSpec("The same seed gives the same result.", checked_seed, int, shown_default="0")
    ]
    add: Annotated[
        PathLike | Sequence[PathLike],
        OptionSpec(
            "First put a built-in object or a mesh file in the scene: "
            "`[NAME=]OBJECT[,height=M][,mass=KG][,up=y][,at=X:Y:DEGREES]`. Repeatable.",
            lambda given: tuple(map(str, [given] if isinstance(given, str | os.PathLike) else given)),
            list[str],
            default=(),
            metavar="OBJECT",
        ),
    ]
    also: Annotated[
        str | Sequence[str],
        OptionSpec(
            "Another person, acting at the same time. Repeatable.", _also, list[str], default=(), metavar="INSTRUCTION"
        ),
    ]
    start: Annotated[
        Numbers | None,
        OptionSpec(
            "Where the person starts, in the world frame.",
            lambda given: _numbers("start", given, "X,Y or X,Y,DEGREES", (2, 3)),
            metavar="X,Y[,DEGREES]",
        ),
    ]
    goal: Annotated[
        Numbers | None,
        OptionSpec(
            "Where to end, in the world frame, if no landmark says so.",
            lambda given: _numbers("goal", given, "X,Y", (2,)),
            metavar="X,Y",
        ),
    ]
    planner: Annotated[
        str | None,
        OptionSpec(
            "Where the route comes from: `grid`, or the scene's `navmesh`, or `habitat`.",
            lambda given: _one_of("planner", given, PLANNERS),
            shown_default="grid",
        ),
    ]
    llm: Annotated[
        str | None,
        OptionSpec("Parse with this language model, at `OPENAI_BASE_URL` with `OPENAI_API_KEY`.", metavar="MODEL"),
    ]


class PersonKeywords(TypedDict, total=False):
    """Who acts, and how. These can also be given to a whole batch."""

    speed: Annotated[
        float | None, OptionSpec(f"A multiple of the usual pace, from {SPEEDS[0]} to {SPEEDS[1]}.", _speed, float)
    ]
    hands: Annotated[
        str | int | None,
        OptionSpec(
            "The hands to use. With `one`, the planner picks.", _hands, shown_default="both", metavar="|".join(HANDS)
        ),
    ]
    height: Annotated[
        float | str | None,
        OptionSpec(
            f"The person's height, from {HEIGHTS_M[0]} to {HEIGHTS_M[1]}.",
            _height,
            shown_default=str(USUAL_HEIGHT_M),
            metavar="METRES",
        ),
    ]
    traits: Annotated[
        str | Mapping[str, Any] | None,
        OptionSpec(
            "Draw the person from the seed: `random`, or with some traits fixed, as in `sex=female,age=60,build=slim`.",
            spelt_traits,
            shown_default="`default`, but `random` for populate",
            metavar="random|default|NAME=VALUE,...",
        ),
    ]


class Reading(TypedDict, total=False):
    """How a scene's file is read. These go to `load_scene`, which checks them."""

    storey: Annotated[int, OptionSpec("The storey to work on, from 0 for the lowest.", parsed_as=int, default=0)]
    up: Annotated[str | None, OptionSpec("The file's up axis, such as y or z, if in doubt.")]
    unit: Annotated[str | None, OptionSpec("The file's unit, such as m or cm, if in doubt.")]
    labels: Annotated[
        PathLike | None, OptionSpec("A filled-in table from `scene --export labels.csv`.", parsed_as=Path)
    ]
    recognise: Annotated[
        bool | Mapping[str, str],
        OptionSpec("Name unnamed things by their look, with a model.", parsed_as=bool, default=False),
    ]
    ignore: Annotated[
        str | Sequence[str],
        OptionSpec("Drop a node, such as a sky dome. Repeatable.", parsed_as=list[str], default=(), metavar="NAME"),
    ]
    reader: int
    """The version of the scene readers. Stored files give it, so it has no flag or column."""


class MotionKeywords(TypedDict, total=False):
    """Options of `run` that `plan` lacks. In a batch they are the same for every job."""

    body: Annotated[
        PathLike | None,
        OptionSpec("Your own SMPLX_*.npz, instead of the bundled body.", parsed_as=Path, metavar="FILE"),
    ]
    betas: Annotated[
        PathLike | Sequence[float] | None,
        OptionSpec("That body's shape, or a .npy or .npz of it.", shown_default="0", metavar="B0,B1,...|FILE"),
    ]
    character: Annotated[
        PathLike | None, OptionSpec("Your own rigged .glb, .gltf, .vrm or .fbx.", parsed_as=Path, metavar="FILE")
    ]
    bones: Annotated[
        PathLike | None,
        OptionSpec("Rows of JOINT,BONE, for a rig without Mixamo, Unreal or VRM names.", parsed_as=Path, metavar="CSV"),
    ]
    model: Annotated[
        PathLike | None, OptionSpec("Weights from `train` or `import`, instead of the bundled ones.", str, Path)
    ]
    method: Annotated[
        str | None,
        OptionSpec(
            "`paper` switches off whatever the paper lacks, as a baseline.",
            _method,
            shown_default=FULL,
            metavar="|".join(METHODS),
        ),
    ]
    denoising_steps: Annotated[
        int | None,
        OptionSpec(
            "How many the model takes for each four seconds of motion.",
            _denoising_steps,
            int,
            shown_default="6, or the published model's 1000",
            bounds=(1, MOST_DENOISING_STEPS),
        ),
    ]
    device: Annotated[
        str | None, OptionSpec("The torch device for the model.", shown_default="cuda if there is one, else cpu")
    ]


class PlanKeywords(TaskKeywords, PersonKeywords, Reading):
    """The options of `plan`, which are also the columns of a table of jobs."""


class RunKeywords(PlanKeywords, MotionKeywords):
    """The options of `run`."""


def specs_of(keywords: type) -> dict[str, OptionSpec]:
    """The options that one of the classes above declares, by name and in order."""
    return {
        name: hint.__metadata__[0] for name, hint in keywords.__annotations__.items() if hasattr(hint, "__metadata__")
    }


SPECS = specs_of(RunKeywords)


def _checked_fields(config: type, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The checked value of each field of a dataclass that `keywords` give."""
    given = [one.name for one in fields(config) if keywords.get(one.name) is not None]
    return {name: SPECS[name].check(keywords[name]) for name in given}


@dataclass(frozen=True)
class Options:
    """The checked options that shape a plan."""

    seed: int = 0
    add: tuple[str, ...] = ()
    start: tuple[float, ...] | None = None
    """x, y, and perhaps a heading in degrees."""
    goal: tuple[float, ...] | None = None
    planner: str = "grid"
    reading: Reading = field(default_factory=Reading)
    llm: str | None = None
    speed: float | None = None
    hands: str | None = None
    """`speed` and `hands` apply to the steps that give none of their own."""
    height: float | None = None
    """The person's, in metres."""
    traits: str | None = None
    """As `spelt_traits` gives them. None is the default person, or a plan file's own."""
    method: str | None = None
    """`paper`, or None for the product's own."""
    also: tuple[str, ...] = ()
    """An instruction for each further person."""
    number: int = 0
    """Of the person whom they are for."""

    def of_person(self, number: int) -> "Options":
        """For a further person, from 1. What is added, the start, the goal and the height are the first one's."""
        seed = Random(f"{self.seed} {number}").getrandbits(31)
        return replace(self, seed=seed, add=(), also=(), start=None, goal=None, height=None, number=number)

    @classmethod
    def checked(cls, **keywords: Unpack[RunKeywords]) -> "Options":
        """Takes the keywords that are its own. Raises `InputError`."""
        reading: Any = {name: keywords.get(name) for name in Reading.__annotations__ if name in keywords}
        return cls(reading=reading, **_checked_fields(cls, keywords))

    def to_json(self) -> dict[str, Any]:
        """What was asked for, without the seed. A batch identifies its jobs by this."""
        given: dict[str, Any] = {**vars(self), **self.reading, "recognise": bool(self.reading.get("recognise"))}
        if labels := self.reading.get("labels"):
            given["labels"] = str(user_path(labels).absolute())
        stored = {name: value for name, value in given.items() if name in SPECS and name != "seed"}
        stored = {name: value for name, value in stored.items() if value or name in _STORED_WHEN_OFF.split()}
        return json.loads(json.dumps(stored, default=str))

    def recorded(self, scene: "Scene") -> dict[str, Any]:
        """The `options` of a plan or a run: also what it takes to get the same instances again, with no model."""
        recorded = self.to_json() | dict(scene.read_with) | {"reader": scene.reader}
        if storey := scene.in_world.storey_number:  # which a scene that came loaded has not been asked for
            recorded["storey"] = storey
        guesses = {one.name: one.label for one in scene.instances if one.guessed}
        if guesses or "recognise" in recorded:
            recorded |= {"recognise": True, "guesses": guesses}
        return recorded


@dataclass(frozen=True)
class GenerationConfig:
    """The checked options that shape the motion and its folder, and not the plan."""

    model: str | None = None
    """The weights' path as it was given, or None for the bundled ones."""
    device: str | None = None
    """None for CUDA if there is any."""
    guidance: bool = True
    cleanup: bool = True
    pictures: bool = True
    """Whether to write `animation.glb` and `preview.png`."""
    body: "Shaping | None" = None
    """None for the bundled one."""
    denoising_steps: int | None = None
    """None for the model's own number."""

    @classmethod
    def checked(cls, shaping: "Shaping | None", **keywords: Unpack[RunKeywords]) -> "GenerationConfig":
        """Takes the keywords that are its own. `shaping` is the body that `body` and `betas` describe."""
        return replace(cls(**_checked_fields(cls, keywords)), body=shaping)
