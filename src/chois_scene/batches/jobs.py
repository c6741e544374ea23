"""A job, a source of jobs, and what all the jobs of a batch share."""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..core.steps import Step
from ..io.runs.index import Entry
from ..options import GenerationConfig, MotionKeywords, Options, PersonKeywords, specs_of

BATCH_WIDE = specs_of(PersonKeywords) | specs_of(MotionKeywords)
UNREADABLE, NO_ANSWER = "its scene or another input cannot be read", "the language model's server gave no answer"
"""The causes of refusals that say nothing about the task."""


@dataclass(frozen=True)
class BatchJob:
    entry: Entry
    """Its line of the index, as far as that is known. With neither `options` nor `plan`, the job has already ended."""
    options: Options | None = None
    sampled_steps: tuple[Step, ...] = ()
    """The exact steps of a task from `populate`. Its sentence is written once it has a plan."""
    plan: Path | None = None
    """The stored plan that it replays."""
    people: int = 1
    spare_tasks: tuple[tuple[Step, ...], ...] = ()
    """From `populate`, for any further people."""
    instances: str | None = None
    """From `populate`: the `instances_key` of the scene that the task was drawn in."""
    lacks_files: bool = False
    """Whether the client could not find them all. Its entry then lists none."""


@dataclass(frozen=True)
class BatchConfig:
    """What all the jobs of a batch share. It may be resumed with other workers, another scheduler or another device."""

    folder: Path
    options: Options
    generation: GenerationConfig
    """With no device, each worker takes its own GPU, or else the CPU."""
    plan_only: bool
    workers: int | None
    """By default one for each GPU, or else one."""
    scheduler: str | None

    @property
    def job_defaults(self) -> dict[str, Any]:
        """The options that a job gets unless it has its own. None for those that are not set."""
        return {name: value for name, value in vars(self.options).items() if name in BATCH_WIDE}

    @property
    def given_defaults(self) -> dict[str, Any]:
        """`job_defaults` as the user gave them, so without the height that an SMPL-X body brings."""
        return self.job_defaults | {"height": None} if self.generation.body else self.job_defaults

    def to_json(self) -> dict[str, Any]:
        """Its part of `options` in `batch.json`."""
        generation = {name: value for name, value in asdict(self.generation).items() if name != "device"}
        return self.given_defaults | generation | {"plan_only": self.plan_only}


class JobSource(ABC):
    """Where jobs come from: a table, another batch, or random sampling."""

    total: int

    @abstractmethod
    def next_job(self) -> BatchJob | None:
        """The next job, or None if there is none until another has ended."""

    @abstractmethod
    def job_ended(self, entry: Entry) -> None:
        """Called for every job that has ended. On resuming, those in the folder's index come first."""

    def counts(self, entry: Entry) -> bool:
        """Whether a job that ended so counts towards `total`."""
        return True

    def keeps(self, entry: Entry) -> bool:
        """Whether it goes in the index, and not among the discarded tasks."""
        return True


def is_final(entry: Entry) -> bool:
    """Whether the job's own task decided how it ended. If not, it is tried again when the batch is resumed."""
    return entry.outcome != "error" and entry.cause not in (UNREADABLE, NO_ANSWER)


def job_name(number: int) -> str:
    return f"{number:06d}"


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]
