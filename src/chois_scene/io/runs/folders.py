"""From the folders that a user names to their jobs: a batch, one run, or a plain folder of runs."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...errors import DAMAGE, InputError, NewerFormatError, check_format
from ...scenes.labels import kind_of, label_of
from ...scenes.readers.habitat_dataset import SCENE_SUFFIX
from ...scenes.readers.replica import MESH
from .index import DISCARDED, FORMAT, HEADER, INDEX, RULED_OUT, Entry, causes_in_words, read_index
from .records import StepWords, read_record
from .stored import PLAN, RECORD, TRACKS
from .stored_scene import SceneKey

UNMEASURED = "unmeasured"
"""The outcome of a job with motion until it has been measured, and after that if its scene is not to be had."""
HOPELESS = "ruled_out"
"""The outcome of a draw that the scene's geometry ruled out before the planner was asked."""


@dataclass(frozen=True)
class Job:
    name: str
    outcome: str
    reason: str | None = None
    path: Path | None = None
    instruction: str | None = None
    scene: str | None = None
    storey: int = 0
    scene_name: str = "unknown"
    seed: int | None = None
    task: str | None = None
    """The batch's key for it."""
    plan: str | None = None
    """A hash of its steps and waypoints."""
    steps: tuple[StepWords, ...] = ()
    """With the kind of each object for its name."""
    seconds: float | None = None
    scene_key: SceneKey | None = None
    versions: dict[str, str | None] = field(default_factory=dict)
    title: str | None = None
    """Everybody's instructions, in a run of several people."""
    cause: str | None = None
    """Why it got no plan, in words that like jobs share."""
    too_new: bool = False
    """Whether it counts as damaged only because a later release wrote it."""


@dataclass(frozen=True)
class Folder:
    name: str
    path: Path
    jobs: list[Job]
    header: dict[str, Any] = field(default_factory=dict)
    """A batch's `batch.json`."""
    notes: list[str] = field(default_factory=list)
    discarded: list[Job] = field(default_factory=list)
    """The tasks that `populate` drew and then ruled out, or found no plan for. They are not among the jobs."""


def read_folders(paths: Sequence[Path]) -> list[Folder]:
    """Each is named by as much of the end of its path as tells it from the others."""
    full = [Path(os.path.realpath(path)) for path in paths]
    if twice := [given for given, path in zip(paths, full) if full.count(path) > 1]:
        raise InputError(f"{twice[0]} is given twice. Name each folder once.")
    names = _short_names({path.parts for path in full})
    try:
        folders = [_folder(names[path.parts], given) for given, path in zip(paths, full)]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return list(map(_with_scene_names, folders))


def _short_names(paths: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    shared = Counter(parts[first:] for parts in paths for first in range(len(parts)))
    tails = {parts: [parts[first:] for first in reversed(range(len(parts)))] for parts in paths}
    return {parts: "/".join(next((t for t in own if shared[t] == 1), parts)) for parts, own in tails.items()}


def _with_scene_names(folder: Folder) -> Folder:
    """A Replica mesh is known only by its folder."""
    jobs = [*folder.jobs, *folder.discarded]
    parts = {
        job.scene: tuple(
            part for part in Path(job.scene or "unknown").absolute().parts if part not in ("habitat", MESH)
        )
        for job in jobs
    }
    names = {key: name.removesuffix(SCENE_SUFFIX) for key, name in _short_names(set(parts.values())).items()}
    jobs = [
        replace(job, scene_name=names[parts[job.scene]] + (f", storey {job.storey}" if job.storey else ""))
        for job in jobs
    ]
    return replace(folder, jobs=jobs[: len(folder.jobs)], discarded=jobs[len(folder.jobs) :])


def _folder(name: str, path: Path) -> Folder:
    if not path.is_dir():
        raise InputError(f"{path} is not a folder. Give a batch, a run, or a folder of runs.")
    if _is_batch(path):
        return _batch(name, path)
    jobs = [
        _with_record(Job(name if one == path else one.relative_to(path).as_posix(), UNMEASURED, path=one), {})
        for one in _runs_under(path)
    ]
    if not jobs:
        raise InputError(f"{path} holds no {INDEX}, and no folder with a {RECORD} or {PLAN}. See docs/reports.md.")
    if any(job.outcome == UNMEASURED for job in jobs):  # or a method could improve its rates by leaving runs out
        lost = f"There is a plan, but no {TRACKS}."
        jobs = [replace(job, outcome="error", reason=lost) if job.outcome == "planned" else job for job in jobs]
    return Folder(name, path, jobs)


def is_one_run(folder: Path) -> bool:
    """As opposed to a batch or a folder of runs. It may still be damaged, or only a plan."""
    return any(os.path.lexists(folder / name) for name in (RECORD, TRACKS, PLAN))


def jobs_with_motion(folder: Path) -> list[Job]:
    """Of a batch or a folder of runs, damaged ones too. Those of one scene are together, so that it is read once."""
    if not (jobs := [job for job in read_folders([folder])[0].jobs if job.outcome in (UNMEASURED, "damaged")]):
        raise InputError(f"No job in {folder} has any motion.")
    return sorted(jobs, key=lambda job: repr(job.scene_key))


def _is_batch(path: Path) -> bool:
    return (path / HEADER).exists() or (path / INDEX).exists()


def _runs_under(top: Path) -> Iterator[Path]:
    if _is_batch(top):
        raise InputError(
            f"{top} is a batch inside a folder that was given. Name it itself, so that all its jobs count."
        )
    if is_one_run(top):
        yield top
        return
    for path in sorted(top.iterdir()):
        if path.is_dir() and not path.name.startswith(".") and not top.resolve().is_relative_to(path.resolve()):
            yield from _runs_under(path)


def _batch(name: str, path: Path) -> Folder:
    notes, header = [], {}
    try:
        stored = json.loads((path / HEADER).read_bytes(), parse_constant=int)  # which refuses NaN
        check_format(path, stored["format"], FORMAT, "batch")
        header = stored | {"count": int(stored["count"]), "options": dict(stored["options"])}
    except DAMAGE as error:
        notes.append(f"{HEADER} is damaged ({type(error).__name__}), so the batch's options are not known.")
    jobs = [_of_entry(path, entry) for entry in read_index(path)]
    discarded = [
        replace(_of_entry(path, entry), outcome=outcome)
        for file, outcome in ((DISCARDED, "impossible"), (RULED_OUT, HOPELESS))
        if (path / file).exists()
        for entry in read_index(path, file)
    ]
    if discarded and not jobs:
        causes = "; ".join(causes_in_words(Counter(one.cause for one in discarded)))
        raise InputError(f"The batch {path} has no job: none of its {len(discarded)} draws got a plan ({causes}).")
    if not jobs:
        raise InputError(f"No job of the batch {path} has ended yet. Run its command again to resume it.")
    if len(jobs) < header.get("count", 0):
        notes.append(f"Unfinished: {len(jobs)} of {header['count']} jobs have ended, and only they are counted.")
    return Folder(name, path, jobs, header, notes, discarded)


def _of_entry(batch: Path, entry: Entry) -> Job:
    job = Job(entry.job, UNMEASURED if entry.outcome in ("passed", "failed_check", "incomplete") else entry.outcome)
    try:
        job = replace(job, instruction=str(entry.instruction), scene=str(entry.scene), task=str(entry.task))
        job = replace(job, storey=int(entry.storey), seed=int(entry.seed), seconds=round(1000 * entry.seconds) / 1000)
        job = replace(job, steps=_by_kind([StepWords.model_validate(step) for step in entry.steps], entry.classes))
        if job.outcome not in (UNMEASURED, "planned"):
            return replace(job, reason=str(entry.reason or ""), cause=entry.cause and str(entry.cause))
        return _with_record(replace(job, path=batch / (entry.folder or entry.job)), entry.classes)
    except DAMAGE as error:
        return replace(job, outcome="damaged", reason=f"Its line of {INDEX} is damaged ({type(error).__name__}).")


def _with_record(job: Job, classes: dict[str, str]) -> Job:
    folder = job.path
    assert folder
    try:
        record = read_record(folder)
    except InputError as error:
        return replace(job, outcome="damaged", reason=str(error), too_new=isinstance(error, NewerFormatError))
    if job.task is None:
        job = replace(job, instruction=record.instruction, scene=record.scene, storey=record.options.storey)
        job = replace(job, seed=record.seed, seconds=sum(record.timings.values()) or None)
    if (job.task is None or record.left_out) and not (folder / RECORD).exists() and not (folder / TRACKS).exists():
        job = replace(job, outcome="planned")
    if not record.steps:
        reasons = "; ".join(str(cause.get("reason")) for cause in record.blocked)
        job = replace(job, cause=str(record.blocked[0].get("reason")) if record.blocked else None)
        return replace(job, outcome="impossible" if reasons else "damaged", reason=reasons or "The plan has no steps.")
    steps = job.steps or _by_kind(record.steps, classes | {one.name: one.label for one in record.objects})
    plan = hashlib.sha256("".join(repr(one.steps) for one in record.people).encode()).hexdigest()
    job = replace(job, title=record.title if record.also else None)
    return replace(job, steps=steps, plan=plan, scene_key=SceneKey.of(record), versions=record.versions)


def _by_kind(steps: Sequence[StepWords], classes: dict[str, str]) -> tuple[StepWords, ...]:
    kinds = [step.object and kind_of(classes.get(step.object) or label_of(step.object)) for step in steps]
    return tuple(StepWords(action=step.action, object=kind, relation=step.relation) for step, kind in zip(steps, kinds))
