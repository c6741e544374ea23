"""A job, and what all the jobs of a batch share."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from ..body.body import Shaping
from ..core.steps import Step
from ..io.runs.index import Entry
from ..options import Options


@dataclass(frozen=True)
class Job:
    entry: Entry
    """Its line of the index, as far as that is known. With neither `options` nor `plan`, the job has already ended."""
    options: Options | None = None
    invented: tuple[Step, ...] = ()
    """The exact steps of a task from `populate`. Its sentence is found once it has a plan."""
    plan: Path | None = None
    """The stored plan that it replays."""


@dataclass(frozen=True)
class Recipe:
    """What is made of each plan."""

    model: str | None = None
    guidance: bool = True
    cleanup: bool = True
    pictures: bool = False
    plan_only: bool = False
    body: Shaping | None = None
    denoising_steps: int | None = None


@dataclass(frozen=True)
class Manner:
    """The options of a run that a whole batch can be given. They are for the jobs that give none of their own."""

    speed: float | None = None
    hands: str | None = None
    height: float | None = None
    method: str | None = None

    @classmethod
    def checked(cls, speed: float | None, hands: str | None, height: str | None, method: str | None = None) -> "Manner":
        options = Options.checked(0, (), None, None, "grid", {}, None, speed, hands, height, method)
        return cls(options.speed, options.hands, options.height, options.method)

    def fitting(self, recipe: Recipe) -> "Manner":
        return replace(self, height=recipe.body.height_m) if recipe.body else self

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}


class Supply(Protocol):
    """Where jobs come from. It is told of every job that has ended, those of earlier sittings first."""

    total: int

    def take(self) -> Job | None:
        """The next job, or None if there is none until another has ended."""

    def note(self, entry: Entry) -> None: ...

    def counts(self, entry: Entry) -> bool:
        """Whether a job that ended so brings the batch nearer to its `total`."""

    def keeps(self, entry: Entry) -> bool:
        """Whether it belongs in the index, and is not a draw to be discarded."""


def job_name(number: int) -> str:
    return f"{number:06d}"


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]
