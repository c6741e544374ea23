"""What a report needs of `run.json` or `plan.json`. A run's `checks` and `metrics` are never read."""

import json
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

from pydantic import AliasPath, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ...body.body import Shaping
from ...errors import InputError, check_format
from ...language.relations import RELATION_KINDS
from ...scenes.scene import FIRST_READER
from ..relocation import relocated
from .stored import FORMAT, PLAN, RECORD


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, frozen=True)


class Place(_Part):
    position: tuple[float, float, float]
    yaw: float | None = None


class Stance(_Part):
    position: tuple[float, float]


class Waypoint(_Part):
    frame: int = Field(ge=0)
    object: Place | None = None
    person: Stance


class Asked(_Part):
    action: str | None = None
    object: str | None = None
    relation: str | None = None
    landmarks: tuple[str, ...] = ()


class Step(Asked):
    goal: Place
    frames: int = Field(ge=4)
    waypoints: tuple[Waypoint, ...] = Field(min_length=2)

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if max(waypoint.frame for waypoint in self.waypoints) >= self.frames:
            raise ValueError("a waypoint lies beyond the step's frames")
        if self.object and not all(waypoint.object for waypoint in self.waypoints):
            raise ValueError("a waypoint does not place the object")
        kind = RELATION_KINDS.get(self.relation or "")
        if self.relation and not (kind and kind.landmarks == len(self.landmarks)):
            raise ValueError(f"{self.relation!r} is no relation to {len(self.landmarks)} landmarks")
        return self


class Moved(_Part):
    name: str
    label: str = Field(alias="class")


class Reading(_Part):
    storey: int = 0
    up: str | None = None
    unit: str | None = None
    labels: str | None = None
    ignore: tuple[str, ...] = ()
    guesses: tuple[tuple[str, str], ...] = ()
    """Names, with the classes that --recognise gave them."""
    reader: int = FIRST_READER

    @field_validator("guesses", mode="before")
    @classmethod
    def _paired(cls, given: object) -> object:
        return list(given.items()) if isinstance(given, dict) else given

    @field_validator("ignore", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given


class Record(_Part):
    scene: str
    steps: tuple[Step, ...]
    instruction: str | None = None
    seed: int | None = None
    scene_path: str | None = None
    scene_sha256: str | None = None
    options: Reading = Reading()
    body: Shaping | None = Field(None, validation_alias=AliasPath("options", "body"))
    added: list[dict[str, Any]] = []
    objects: tuple[Moved, ...] = ()
    versions: dict[str, str | None] = {}
    seams: tuple[int, ...] | None = None
    timings: dict[str, float] = {}
    blocked: list[dict[str, Any]] = []

    @property
    def spans(self) -> list[slice]:
        """Each step's frames. The last of one is the first of the next."""
        ends = accumulate(step.frames - 1 for step in self.steps)
        return [slice(end + 1 - step.frames, end + 1) for end, step in zip(ends, self.steps)]


class _Versioned(BaseModel):
    format: int


def read_record(folder: Path) -> Record:
    """From `run.json`, or else `plan.json`."""
    name = RECORD if (folder / RECORD).exists() else PLAN
    try:
        text = (folder / name).read_text("utf-8-sig")
        stored = relocated(json.loads(text), folder)
        check_format(name, _Versioned.model_validate(stored).format, FORMAT)
        return Record.model_validate(stored)
    except FileNotFoundError as error:
        raise InputError(f"There is no {RECORD} or {PLAN}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{name}, at {'.'.join(map(str, first['loc'])) or 'the top'}: {first['msg']}.") from error
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be read ({type(error).__name__}: {error}).") from error
