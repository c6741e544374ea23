"""What reports and the viewer need of `run.json` or `plan.json`, in the parts of a plan file's schema.

Other keys are not read, so another method may leave them out or add its own.
"""

import json
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from pydantic import AliasPath, BaseModel, Field, ValidationError, model_validator

from ...body.body import CharacterFile, Shaping
from ...core.steps import LeftOut
from ...errors import InputError, check_format, damage_reported
from ...language.relations import RELATION_KINDS
from ...language.simultaneous import title_of
from ..plans.schema import Added, Pose, StoredOptions, StoredPerson, StoredSeat, StoredTraits, Waypoint
from ..plans.writing import FORMAT as PLAN_FORMAT
from ..relocation import relocated
from .stored import FORMAT, PLAN, RECORD


class StepWords(BaseModel):
    action: str | None = None
    object: str | None = None
    relation: str | None = None
    landmarks: tuple[str, ...] = ()


class RecordedHold(BaseModel):
    """Another method's run need not say how it holds."""

    hold: str | None = None
    contact_frames: tuple[int, ...] | None = None


class WholeStep(StepWords, RecordedHold):
    """A step that has been planned: it has a goal, and its waypoints place the person and the object."""

    goal: Pose
    frames: int = Field(ge=4)
    waypoints: tuple[Waypoint, ...] = Field(min_length=2)
    later_holds: tuple[RecordedHold, ...] = ()
    seat: StoredSeat | None = None
    tip: float | None = None
    idle: bool = False
    partner: int | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if not all(one.person and one.frame in range(self.frames) for one in self.waypoints):
            raise ValueError("a waypoint has no person, or lies beyond the step's frames")
        poses = [self.goal, *(one.object for one in self.waypoints if self.object)]
        if not all(pose and len(pose.position) == 3 for pose in poses):
            raise ValueError("the goal or a waypoint does not place the object")
        kind = RELATION_KINDS.get(self.relation or "")
        if self.relation and not (kind and kind.landmarks == len(self.landmarks)):
            raise ValueError(f"{self.relation!r} is no relation to {len(self.landmarks)} landmarks")
        return self

    def positions(self, mover: str) -> Float[Array, "waypoints n"]:
        """Of the `person` or the `object`."""
        return np.array([getattr(waypoint, mover).position for waypoint in self.waypoints])


class MovedObject(BaseModel):
    name: str
    label: str = Field(alias="class")


class Record(BaseModel, allow_inf_nan=False):
    scene: str
    steps: tuple[WholeStep, ...]
    instruction: str | None = None
    seed: int | None = None
    scene_path: str | None = None
    scene_sha256: str | None = None
    options: StoredOptions = StoredOptions()
    body: CharacterFile | Shaping | None = Field(None, validation_alias=AliasPath("options", "body"))
    traits: StoredTraits | None = None
    added: list[Added] = []
    objects: tuple[MovedObject, ...] = ()
    versions: dict[str, str | None] = {}
    seams: tuple[int, ...] | None = None
    timings: dict[str, float] = {}
    blocked: list[dict[str, Any]] = []
    left_out: tuple[LeftOut, ...] = ()
    also: tuple["Record", ...] = ()
    """Of each further person: the run's keys, with their own in place of the first person's."""

    @model_validator(mode="before")
    @classmethod
    def _with_shared_keys(cls, stored: Any) -> Any:
        if not isinstance(stored, dict) or not isinstance(stored.get("also"), list):
            return stored
        shared = {
            key: value for key, value in stored.items() if key not in {"also", "seams", *StoredPerson.model_fields}
        }
        if isinstance(shared.get("options"), dict):
            shared["options"] = shared["options"] | {"body": None}  # an SMPL-X body is the first person's
        return stored | {"also": [shared | one if isinstance(one, dict) else one for one in stored["also"]]}

    @property
    def people(self) -> tuple["Record", ...]:
        return self, *self.also

    @property
    def has_a_partner(self) -> bool:
        return any(step.partner is not None for step in self.steps)

    @property
    def title(self) -> str:
        return title_of([one.instruction or "" for one in self.people if one is self or not one.has_a_partner])

    @property
    def moved(self) -> list[str]:
        """What anybody has a step for, and what goes along: a chair that is drawn in, a drawer's content."""
        handled = (step.object for one in self.people for step in one.steps if step.object)
        return list(dict.fromkeys([*(one.name for one in self.objects), *handled]))

    @property
    def spans(self) -> list[slice]:
        """Each step's frames. The last of one is the first of the next."""
        ends = accumulate(step.frames - 1 for step in self.steps)
        return [slice(end + 1 - step.frames, end + 1) for end, step in zip(ends, self.steps)]


def read_record(folder: Path) -> Record:
    """From `run.json`, or else `plan.json`."""
    name = RECORD if (folder / RECORD).exists() else PLAN
    with damage_reported(f"{name} cannot be read"):
        try:
            stored = relocated(json.loads((folder / name).read_text("utf-8-sig")), folder)
            check_format(name, int(stored["format"]), FORMAT if name == RECORD else PLAN_FORMAT)
            return Record.model_validate(stored, extra="ignore")
        except FileNotFoundError as error:
            raise InputError(f"There is no {RECORD} or {PLAN}.") from error
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{name}, at {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
