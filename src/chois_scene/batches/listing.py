"""`batch`: the jobs of a table, or the plans of another batch."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import ChoisSceneError, InputError
from ..io.runs.index import HEADER, INDEX, RUNS, Entry, read_index
from ..io.runs.stored import PLAN, RECORD
from ..language.grammar import parse
from ..language.simultaneous import by_person
from ..options import checked_seed
from .folder import read_header, reader_of
from .jobs import BatchConfig, BatchJob, JobSource, digest, job_name
from .rows import options_of, scene_source
from .running import BatchProgress, ProgressCallback, run_batch
from .table import JobTable, TableRow, read_table

SceneKey = tuple[str, int, str]


def batch(
    jobs: Path,
    config: BatchConfig,
    scene: str | None,
    seed: int | None,
    recognise: bool,
    watch: ProgressCallback,
    warn: Callable[[Iterable[str]], None],
) -> BatchProgress:
    """`jobs` is a table, or a batch folder to replay. `scene`, `seed` and `recognise` are for rows that give none."""
    out = config.folder
    if jobs.is_dir():
        if scene is not None or seed is not None:
            raise InputError("A replay keeps each plan's own scene and seed. Leave out --scene and --seed.")
        if name := next((name for name, value in config.given_defaults.items() if value), None):
            raise InputError(f"A replay keeps each plan's own {name}. Leave out --{name}, or run the table again.")
        if recognise:
            raise InputError("A replay keeps each plan's own classes. Leave out --recognise, or run the table again.")
        if not (jobs / HEADER).is_file():
            raise InputError(f"{jobs} is no batch folder: it has no {HEADER}. For one plan, use `run --plan`.")
        if jobs.resolve() == out.resolve():
            raise InputError(f"To resume {out}, repeat the command that made it. To replay it, choose another --out.")
        seed, listed = read_header(jobs)["seed"], [_replay(jobs.absolute(), entry) for entry in read_index(jobs)]
    else:
        table, seed, scene = read_table(jobs), checked_seed(seed or 0), scene and scene_source(scene, Path())
        if "scene" not in table.columns and not scene:
            raise InputError(f"{jobs} has no column `scene`. Add one, or give --scene for every row.")
        warn(f"The column {name!r} is no option of a run, and is ignored." for name in table.ignored)
        defaults = {name: value for name, value in (config.job_defaults | {"recognise": recognise}).items() if value}
        listed = list(_jobs(table, jobs.parent, scene, seed, defaults, reader_of(out)))
    options = {"jobs": str(jobs.absolute()), "replay": jobs.is_dir(), "scene": scene, "recognise": recognise}
    return run_batch(JobList(listed), {"command": "batch", "options": options, "seed": seed}, config, watch, warn)


class JobList(JobSource):
    """Jobs that are all known in advance. They are dealt so that as few workers as possible read each scene.

    A worker that has just ended a job is the idle one, so the next job is from the same scene while there is any.
    """

    def __init__(self, jobs: list[BatchJob]) -> None:
        self.total = len(jobs)
        self._tasks = {job.entry.job: job.entry.task for job in jobs}
        self._scenes = {job.entry.job: _scene_key(job) for job in jobs}
        self._waiting: dict[SceneKey, dict[str, BatchJob]] = {}
        for job in sorted(reversed(jobs), key=_scene_key):
            self._waiting.setdefault(_scene_key(job), {})[job.entry.job] = job
        self._workers = Counter[SceneKey]()
        self._left_by_idle = list[SceneKey]()

    def next_job(self) -> BatchJob | None:
        if not self._waiting:
            return None
        scene = self._left_by_idle.pop() if self._left_by_idle else None
        if scene not in self._waiting:
            untouched = (one for one in self._waiting if not self._workers[one])
            scene = next(untouched, None) or max(self._waiting, key=self._jobs_for_one_more_worker)
        self._workers[scene] += 1
        return self._taken(next(reversed(self._waiting[scene])))

    def _jobs_for_one_more_worker(self, scene: SceneKey) -> float:
        return len(self._waiting[scene]) / (self._workers[scene] + 1)

    def _taken(self, name: str) -> BatchJob | None:
        """The job, if it was still waiting."""
        own = self._waiting.get(self._scenes[name], {})
        job = own.pop(name, None)
        if not own:
            self._waiting.pop(self._scenes[name], None)
        return job

    def job_ended(self, entry: Entry) -> None:
        if self._tasks.get(entry.job) != entry.task:
            again = f"delete its line from {INDEX} and its folder from {RUNS}/"
            raise InputError(
                f"Job {entry.job} ({entry.instruction!r} in {entry.scene}) has changed since it ran: its row "
                f"differs, or its files have moved. Put it back, {again}, or choose another --out. "
                "New rows go at the end of a table."
            )
        if not self._taken(entry.job):  # one that still waits had ended before the batch was resumed
            self._workers[self._scenes[entry.job]] -= 1
            self._left_by_idle.append(self._scenes[entry.job])


def _scene_key(job: BatchJob) -> SceneKey:
    return job.entry.scene, job.entry.storey, str(job.options and job.options.reading)


def _replay(source: Path, entry: Entry) -> BatchJob:
    """A job that had no plan ends as it did, so that both batches count the same tasks."""
    entry = replace(entry, files={})
    if entry.folder is None:
        return BatchJob(entry)
    planned = entry.outcome == "planned" or (source / entry.folder / PLAN).exists()
    plan = source / entry.folder / (PLAN if planned else RECORD)
    return BatchJob(replace(entry, outcome="error", reason=None, folder=None, seconds=0.0), plan=plan)


def _jobs(
    table: JobTable, base: Path, scene: str | None, seed: int, defaults: dict[str, Any], reader: int
) -> Iterator[BatchJob]:
    seen = Counter[str]()
    for number, row in enumerate(table.rows):
        whole = replace(row, cells=defaults | row.cells)
        job = _job(job_name(number), whole, base, scene, seed, table.semicolons, reader)
        seen[task := job.entry.task] += 1  # equal rows get keys of their own, so that a report can pair them
        yield job if seen[task] == 1 else replace(job, entry=replace(job.entry, task=digest(task, seen[task])))


def _job(name: str, row: TableRow, base: Path, scene: str | None, seed: int, semicolons: bool, reader: int) -> BatchJob:
    instruction = " ".join(str(row.cells.get("instruction", "")).split())
    scene = scene_source(str(row.cells["scene"]), base) if "scene" in row.cells else scene
    entry = Entry(name, instruction, scene or "", seed, "", _parsed_steps(instruction, "goal" in row.cells), "error")
    try:
        if row.fault or not instruction or not scene:
            raise InputError(row.fault or f"It has no {'scene' if instruction else 'instruction'}.")
        options = options_of(row.cells, base, seed, semicolons)
    except InputError as error:
        return BatchJob(replace(entry, task=digest(row.cells), outcome="refused", reason=f"Line {row.line}: {error}"))
    options.reading["reader"] = reader
    given = {option: value for option, value in options.to_json().items() if value}
    task = digest(instruction, scene, options.seed, given)
    return BatchJob(replace(entry, seed=options.seed, task=task, storey=options.reading.get("storey", 0)), options)


def _parsed_steps(instruction: str, has_goal: bool) -> list[dict[str, Any]]:
    try:
        return [step.to_json() for step in parse(by_person(instruction)[0], has_goal=has_goal)]
    except ChoisSceneError:
        return []
