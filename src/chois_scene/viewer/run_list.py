"""The runs in a batch, or in a plain folder of runs."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..io.runs.folders import UNMEASURED, read_folders
from ..io.runs.index import INDEX, read_index
from ..io.text import printable

TAGS = {"passed": "", UNMEASURED: "", "failed_check": " (failed a check)", "damaged": " (damaged)"}
"""By the outcomes that leave a motion."""


@dataclass(frozen=True)
class RunList:
    folders: dict[str, Path]
    """By the line that lists each run."""
    summary: str

    @classmethod
    def of(cls, folder: Path) -> "RunList":
        """Of a batch only the index is read, so that a large one opens at once."""
        if (folder / INDEX).exists():
            jobs = [(e.job, e.outcome, e.instruction, folder / str(e.folder or e.job)) for e in read_index(folder)]
        else:
            found = read_folders([folder])[0].jobs
            jobs = [(job.name, job.outcome, job.instruction or "", job.path or folder) for job in found]
        paths = {
            printable(f"{name}{TAGS[outcome]}: {said}"): path for name, outcome, said, path in jobs if outcome in TAGS
        }
        if not paths:
            raise InputError(f"No job in {folder} has any motion to play. `run --plan` makes it from a plan.")
        return cls(paths, f"{len(paths)} of {len(jobs)} jobs have a motion.")
