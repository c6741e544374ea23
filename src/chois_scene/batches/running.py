"""Submits jobs to an executor, and records how each ends."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from ..errors import InputError
from ..interaction.model_files import BUNDLED, version_of
from ..io.runs.index import DISCARDED, INDEX, Entry, append_entry
from ..options import GenerationConfig
from ..version import __version__
from .executors import Executor, gpu_count, open_executor
from .folder import forget, opened, read_header, reader_of, write_header
from .input_files import InputFiles, patiently
from .jobs import BatchConfig, BatchJob, JobSource, is_final
from .work import WorkerContext, WorkerSetupError, do_job

MOST_CRASHES = 3
"""A job is given up when this many workers have died running it. The first may have been killed for another reason."""
FAILURES_SHOWN = 5


@dataclass
class BatchProgress:
    total: int
    done: int = 0
    """Those that count towards the total."""
    resumed: int = 0
    """Those of them that were done before the batch was resumed."""
    discarded: Counter[str | None] = field(default_factory=Counter)
    """The draws that got no plan, by cause."""
    ruled_out: Counter[str | None] = field(default_factory=Counter)
    """Those that the scene's geometry ruled out before the planner was asked, by cause."""
    outcomes: Counter[str] = field(default_factory=Counter)
    first_failures: list[Entry] = field(default_factory=list)
    workers: int | None = None
    began: float = field(default_factory=monotonic)

    @property
    def failed(self) -> int:
        return self.outcomes.total() - self.outcomes["passed"] - self.outcomes["planned"]

    @property
    def per_second(self) -> float:
        return (self.done - self.resumed) / max(monotonic() - self.began, 1e-9)


ProgressCallback = Callable[[BatchProgress], None]


def run_batch(
    source: JobSource,
    header: dict[str, Any],
    config: BatchConfig,
    watch: ProgressCallback,
    warn: Callable[[Iterable[str]], None],
    starting: Future[Executor] | None = None,
) -> BatchProgress:
    """Does the jobs that the folder still lacks.

    `header` has the `command`, `options` and `seed` for `batch.json`, and the hashes of any `files` already read.
    The caller may have an executor `starting` already.
    """
    out, generation = config.folder, config.generation
    if config.workers and config.scheduler:
        raise InputError("--workers starts a cluster, and --scheduler uses one that exists. Give only one of them.")
    if config.plan_only and replace(generation, device=None, body=None) != GenerationConfig(pictures=False):
        raise InputError("--plan-only makes no motion, so give its options, such as --model, to a later `batch DIR`.")
    versions = {"product": __version__, "model": None if config.plan_only else _model_version(config)}
    header = header | {"options": header["options"] | config.to_json(), "versions": versions, "count": source.total}
    header["reader"] = reader_of(out)
    context = WorkerContext(out.absolute(), generation, config.plan_only, versions, uuid.uuid4().hex)
    with opened(out, header) as earlier:
        files = InputFiles(header.get("files", {}), generation.body)
        recorder = _Recorder(source, out, files, BatchProgress(source.total), watch)
        recorder.resume(earlier)
        earlier.clear()
        if (begun_by := read_header(out)["versions"]["product"]) != __version__:
            warn([f"Release {begun_by} began {out}. {__version__} goes on, and may draw and plan tasks differently."])
        write_header(out, header)
        if first := recorder.next_job():
            workers = config.workers or (1 if config.plan_only or generation.device else max(gpu_count(), 1))
            opening = nullcontext(starting.result()) if starting else open_executor(workers, config.scheduler, warn)
            with opening as executor:
                _run_jobs(executor, first, recorder, context)
    return recorder.progress


def _model_version(config: BatchConfig) -> str:
    """Loads any model or device that the user chose, so that a bad one is refused before any job starts."""
    generation = config.generation
    if not (generation.model or generation.device):
        return version_of(BUNDLED)
    from ..interaction.devices import checked_device
    from ..paper.model.loading import load_model, read_model

    if generation.device and not config.scheduler:
        checked_device(generation.device)
    return (read_model if config.scheduler else load_model)(generation.model).version


@dataclass(frozen=True)
class _Recorder:
    """Writes each ended job to the index, and tells the source and the progress of it."""

    source: JobSource
    folder: Path
    files: InputFiles
    progress: BatchProgress
    watch: ProgressCallback
    put_off: list[BatchJob] = field(default_factory=list)
    """Jobs whose files were not there. They come last, so that one that was only away for a moment is back."""

    def resume(self, earlier: list[Entry]) -> None:
        """Nothing is written unless the jobs that have ended still fit."""
        final = list(filter(is_final, earlier))
        for entry in final:
            self.job_ended(entry)
        self.files.check_unchanged(self.folder, final)
        forget(self.folder, {entry.job for entry in earlier if not is_final(entry)})
        self.progress.resumed = self.progress.done

    def next_job(self) -> BatchJob | None:
        """The next job that needs a worker, with the hashes of its files. If they are missing, the worker says so."""
        while job := self.source.next_job():
            if job.sampled_steps:
                return patiently(partial(self.files.attached, job))
            if not job.options and not job.plan:
                self.record(job.entry)
                continue
            try:
                return self.files.attached(job)
            except InputError:
                self.put_off.append(job)
        if self.put_off:
            job = self.put_off.pop(0)
            with suppress(InputError):
                return self.files.attached(job)
            return replace(job, lacks_files=True)
        return None

    def record(self, entry: Entry) -> None:
        append_entry(self.folder, entry, INDEX if self.source.keeps(entry) else DISCARDED)
        self.job_ended(entry)

    def job_ended(self, entry: Entry) -> None:
        self.source.job_ended(entry)
        self.progress.done += self.source.counts(entry)
        if self.source.keeps(entry):
            self.progress.outcomes[entry.outcome] += 1
            if entry.reason and len(self.progress.first_failures) < FAILURES_SHOWN:
                self.progress.first_failures.append(entry)
        else:
            self.progress.discarded[entry.cause] += 1


def _run_jobs(executor: Executor, first: BatchJob, recorder: _Recorder, context: WorkerContext) -> None:
    """Each worker has one job and no queue, so that memory stays level and a crash is blamed on the right job."""
    waiting, running, crashes = [first], dict[Future[Entry], BatchJob](), Counter[str]()
    while True:
        recorder.progress.workers = executor.size()
        while len(running) < max(recorder.progress.workers, 1) and (
            job := waiting.pop() if waiting else recorder.next_job()
        ):
            running[executor.submit(do_job, job, context)] = job
        recorder.watch(recorder.progress)
        if not running:
            return
        for future in wait(running, timeout=1.0, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            try:
                entry = future.result()
            except WorkerSetupError as error:
                raise InputError(f"Stopped at job {job.entry.job}. {error} The same command then resumes.") from error
            except executor.crash_error:
                crashes[job.entry.job] += 1
                if crashes[job.entry.job] < MOST_CRASHES:
                    waiting.append(job)
                    continue
                reason = f"Its worker died {MOST_CRASHES} times, perhaps for lack of memory."
                entry = replace(job.entry, outcome="error", reason=reason)
            except (Exception, CancelledError) as error:
                advice = "Check that it is up, with this release on every worker; the same command then resumes."
                raise InputError(f"The cluster failed ({type(error).__name__}: {error}). {advice}") from error
            recorder.record(entry)
