"""The options that shape a plan, checked once, as typed on a command line or given from Python."""

import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, TypedDict

from .body.body import Shaping
from .core.steps import HANDS, HEIGHTS_M, SPEEDS, spelt_hands
from .errors import InputError
from .paths import PathLike, user_path
from .planning.navmesh.pathfinders import NAVMESH_PLANNERS
from .scenes.scene import Scene

Numbers = str | Sequence[float]
PLANNERS = ("grid", *NAVMESH_PLANNERS)
FULL, PAPER = METHODS = "full", "paper"
MOST_DENOISING_STEPS = 1000


class Reading(TypedDict, total=False):
    """How a scene's file is read: the options of `load_scene`."""

    storey: int
    up: str | None
    unit: str | None
    labels: PathLike | None
    ignore: str | Sequence[str]
    recognise: bool | Mapping[str, str]
    reader: int


@dataclass(frozen=True)
class Options:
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
    """These two are for the steps that give none of their own."""
    height: float | None = None
    """The person's, in metres."""
    method: str | None = None
    """`paper`, or None for the product's own."""

    @classmethod
    def checked(
        cls,
        seed: int,
        add: PathLike | Sequence[PathLike],
        start: Numbers | None,
        goal: Numbers | None,
        planner: str,
        reading: Reading,
        llm: str | None = None,
        speed: float | None = None,
        hands: str | int | None = None,
        height: float | str | None = None,
        method: str | None = None,
    ) -> "Options":
        if unknown := sorted(reading.keys() - Reading.__annotations__.keys()):
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
        if planner.strip().lower() not in PLANNERS:
            raise InputError(f"There is no planner {planner!r}. There are: {', '.join(PLANNERS)}.")
        if speed is not None and not (isinstance(speed, Real) and SPEEDS[0] <= speed <= SPEEDS[1]):
            raise InputError(f"The speed is a share of the usual pace, from {SPEEDS[0]} to {SPEEDS[1]}, not {speed!r}.")
        if (method := (method or FULL).strip().lower()) not in METHODS:
            raise InputError(f"There is no method {method!r}. There are: {', '.join(METHODS)}.")
        return cls(
            checked_seed(seed),
            tuple(map(str, [add] if isinstance(add, str | os.PathLike) else add)),
            _numbers("start", start, "X,Y or X,Y,DEGREES", (2, 3)),
            _numbers("goal", goal, "X,Y", (2,)),
            planner.strip().lower(),
            reading,
            llm,
            speed and float(speed),
            None if hands is None else _hands(hands),
            None if height is None else _height(height),
            None if method == FULL else method,
        )

    def to_json(self) -> dict[str, Any]:
        """What was asked for. A batch knows its jobs by this, so newer options are left out when they are off."""
        given: dict[str, Any] = {"add": self.add, "start": self.start, "goal": self.goal, "planner": self.planner}
        given |= {name: value for name, value in self.reading.items() if name not in ("recognise", "reader")}
        given |= {"recognise": True} if self.reading.get("recognise") else {}
        given |= {"llm": self.llm, "speed": self.speed, "hands": self.hands, "height": self.height}
        given |= {"method": self.method} if self.method else {}
        if labels := self.reading.get("labels"):
            given["labels"] = str(user_path(labels).absolute())
        return json.loads(json.dumps(given, default=str))

    def recorded(self, scene: Scene) -> dict[str, Any]:
        """The `options` of a plan or a run: also what it takes to get the same instances again, with no model."""
        recorded = self.to_json() | {"reader": scene.reader}
        guesses = {one.name: one.label for one in scene.instances if one.guessed}
        if guesses or "recognise" in recorded:
            recorded |= {"recognise": True, "guesses": guesses}
        return recorded


@dataclass(frozen=True)
class GenerationConfig:
    """The options that shape the motion and its folder, and not the plan."""

    model: str | None = None
    """The weights' path as it was given, or None for the bundled ones."""
    device: str | None = None
    """None for CUDA if there is any."""
    guidance: bool = True
    cleanup: bool = True
    pictures: bool = True
    """Whether to write `animation.glb` and `preview.png`."""
    body: Shaping | None = None
    """None for the bundled one."""
    denoising_steps: int | None = None
    """None for the model's own number."""

    def __post_init__(self) -> None:
        steps = self.denoising_steps
        if steps is not None and not (isinstance(steps, Integral) and 1 <= steps <= MOST_DENOISING_STEPS):
            raise InputError(f"The denoising steps are a whole number from 1 to {MOST_DENOISING_STEPS}, not {steps!r}.")


def checked_seed(seed: int) -> int:
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise InputError(f"The seed must be a whole number from 0 to 2**63 - 1, not {seed!r}.")
    return int(seed)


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


def _numbers(name: str, given: Numbers | None, form: str, counts: tuple[int, ...]) -> tuple[float, ...] | None:
    if given is None:
        return None
    try:
        numbers = tuple(map(float, given.strip("()[] ").split(",") if isinstance(given, str) else given))
    except (ValueError, TypeError):
        numbers = ()
    if len(numbers) not in counts or not all(math.isfinite(number) and abs(number) < 1e6 for number in numbers):
        raise InputError(f"The {name} {given!r} is not {form}, in metres with decimal points, as in 2.5,-1.")
    return numbers
