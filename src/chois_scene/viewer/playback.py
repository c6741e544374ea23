"""A run as the page shows it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from pydantic import TypeAdapter, ValidationError

from ..body import skeleton as sk
from ..core.phases import Phase
from ..core.steps import ACTIONS, Step
from ..errors import InputError
from ..geometry.transforms import lengths, smooth
from ..io.runs.records import Record, StepWords
from ..io.runs.replay import Replay
from ..io.text import printable
from ..rendering.storeys import floors_shown
from .faults import Fault, StoredCheck, located

FOCUS_SMOOTHING_FRAMES = 18
PHASES = {phase.value: phase.name.lower() for phase in Phase}


@dataclass(frozen=True, eq=False)
class Playback:
    replay: Replay
    record: Record
    checks: tuple[StoredCheck, ...]
    faults: tuple[Fault, ...]

    @classmethod
    def of(cls, replay: Replay) -> "Playback":
        """Reads the scene and the body. Raises `InputError` if one is lost, or the run is damaged."""
        folder, record = replay.run.folder, replay.record
        try:
            checks = TypeAdapter(tuple[StoredCheck, ...]).validate_python(replay.run.record.get("checks", ()))
        except ValidationError as error:
            raise InputError(f"The run {folder} is damaged: in `checks`, {error.errors()[0]['msg']}.") from error
        failed = [check for check in checks if not check.passed]
        people = {one.name: one for one in replay.people}
        if any(
            one.person not in people or one.step not in range(len(people[one.person].record.steps)) for one in failed
        ):
            raise InputError(f"The run {folder} is damaged: one of its `checks` names a step that it does not have.")
        _ = replay.scene, [one.body for one in replay.people]
        return cls(replay, record, checks, tuple(located(check, people[check.person]) for check in failed))

    @property
    def title(self) -> str:
        return printable(self.record.title or self.replay.run.folder.name)

    @property
    def frames(self) -> int:
        return len(self.replay.poses)

    @cached_property
    def first_frames(self) -> list[int]:
        return [span.start for span in self.record.spans]

    @cached_property
    def focus(self) -> Float[Array, "frames 3"]:
        """The point on the floor that a following camera keeps in the middle."""
        middle = (self._places.min(axis=0) + self._places.max(axis=0)) / 2
        return smooth(np.column_stack([middle, self.floors]), FOCUS_SMOOTHING_FRAMES)

    @property
    def spread_m(self) -> float:
        """How far apart the people get."""
        return float(lengths(np.ptp(self._places, axis=0)).max())

    @property
    def _places(self) -> Float[Array, "people frames 2"]:
        return np.array([one.poses.pelvis[:, :2] for one in self.replay.people])

    @cached_property
    def floors(self) -> Float[Array, "frames"]:
        """The height of the storey that is shown."""
        return floors_shown(self.replay.scene, self.replay.poses.joints)

    @cached_property
    def holds(self) -> list[list[int]]:
        """The frames at which each hold begins and ends."""
        holding = self.replay.tracks.hand_contact.any(axis=1)
        return np.flatnonzero(np.diff(holding, prepend=False, append=False)).reshape(-1, 2).tolist()

    def step_at(self, frame: int) -> int:
        return int(np.searchsorted(self.first_frames, frame, side="right")) - 1

    def moment(self, frame: int) -> str:
        step = self.record.steps[self.step_at(frame)]
        phase = PHASES.get(int(self.replay.tracks.phase[frame]), "") if step.object else step.action or "walk"
        return f"{frame / sk.FPS:.1f} of {(self.frames - 1) / sk.FPS:.1f} s · {phase}"


def in_words(step: Step | StepWords) -> str:
    goes_somewhere = step.action not in ACTIONS or ACTIONS[step.action].has_destination
    relation = (step.relation or ("to the goal" if goes_somewhere else "")).replace("_", " ")
    relation = "to" if relation == "near" and not step.object else relation
    words = step.action or "move", step.object, relation, " and ".join(step.landmarks)
    return printable(" ".join(filter(None, words)))
