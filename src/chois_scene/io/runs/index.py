"""A batch folder's `index.jsonl`: one line for each job that has ended. `docs/batches.md` describes it."""

import json
import os
from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from ...errors import InputError, check_format, damage_reported

FORMAT = 1
HEADER, INDEX, RUNS = "batch.json", "index.jsonl", "runs"
DISCARDED = "discarded.jsonl"
"""Laid out like the index: the tasks that `populate` drew and found no plan for."""
RULED_OUT = "ruled_out.jsonl"
"""The same for the draws that the scene's geometry ruled out, before the planner was asked."""
OUTCOMES = ("passed", "failed_check", "incomplete", "planned", "refused", "impossible", "error")
CAUSES_NAMED = 5


@dataclass(frozen=True)
class Entry:
    job: str
    instruction: str
    scene: str
    """As `load_scene` takes it."""
    seed: int
    task: str
    """Equal for the same task in another batch, also in a replay."""
    steps: list[dict[str, Any]]
    """As they were asked for. Empty if the words were not understood."""
    outcome: str
    reason: str | None = None
    folder: str | None = None
    """Relative to the batch's. That of a `planned` job holds only `plan.json`."""
    seconds: float = 0.0
    storey: int = 0
    ambiguous: bool = False
    """Whether an invented sentence fits other instances too."""
    classes: dict[str, str] = field(default_factory=dict)
    """The class of each instance that the job's plan names, if it has one."""
    cause: str | None = None
    """Why it got no plan, in words that name no instance, so that like causes can be counted."""
    stuck: str | None = None
    """The thing that could not be got from its place, if that is why."""
    people: list[dict[str, Any]] = field(default_factory=list)
    """For a job with a plan: each person's `height`, and their traits unless they are the default person."""
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of its scene, table of labels, added meshes and body, by path."""


def causes_in_words(causes: Counter[str | None]) -> list[str]:
    """The commonest, and then all the rest together."""
    commonest = [(cause, count) for cause, count in causes.most_common() if cause][:CAUSES_NAMED]
    rest = causes.total() - sum(count for _, count in commonest)
    return [f"{count}: {cause}" for cause, count in commonest + ([("other causes", rest)] if rest else [])]


def append_entry(batch: Path, entry: Entry, name: str = INDEX) -> None:
    """The line is on the disk when this returns. Only one process may write, and it calls `mend_index` first."""
    with (batch / name).open("a", encoding="ascii") as index:
        index.write(json.dumps({"format": FORMAT, **asdict(entry)}) + "\n")
        index.flush()
        os.fsync(index.fileno())


def mend_index(batch: Path, name: str = INDEX) -> None:
    """Drop the part of a line that a kill or a full disk left at the end."""
    with (batch / name).open("a+b") as index:
        index.seek(0)
        last = index.read().rpartition(b"\n")[2]
        if _is_json(last):  # only its line end is missing, as some editors save it
            index.write(b"\n")
        else:
            index.truncate(index.tell() - len(last))


def read_index(batch: Path, name: str = INDEX) -> list[Entry]:
    """The entries in the order of their jobs. A last line that was cut short is left out: its job has not ended."""
    path = batch / name
    try:
        *lines, last = path.read_bytes().split(b"\n")
    except OSError as error:
        raise InputError(f"{batch} is not a batch folder: cannot read {name} ({error.strerror}).") from error
    whole = [*lines, last] if _is_json(last) else lines
    entries = [_entry(line, f"Line {number} of {path}") for number, line in enumerate(whole, 1) if line.strip()]
    return sorted(entries, key=lambda entry: (len(entry.job), entry.job))


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def _entry(line: bytes, where: str) -> Entry:
    with damage_reported(f"{where} is damaged", "Delete that line."):
        stored = json.loads(line)
        check_format(where, stored["format"], FORMAT)
        entry = Entry(**{one.name: stored[one.name] for one in fields(Entry) if one.name in stored})
        if entry.outcome not in OUTCOMES or not isinstance(entry.job, str):
            raise ValueError(f"job {entry.job!r} has the outcome {entry.outcome!r}")
    return entry
