"""Hands a supply's jobs to a crew, and records how each ends."""

import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic
from typing import Any

from ..errors import InputError
from ..io.runs.index import DISCARDED, INDEX, Entry, append_entry
from ..options import GenerationConfig
from ..version import __version__
from .crews import Crew, hired
from .folder import opened, reader_of, write_header
from .gpus import gpu_count
from .jobs import BatchConfig, Job, Supply
from .work import Sitting, UnfitWorkerError, do_job

MOST_DEATHS = 3
"""A job is given up when this many workers have died at it. The first may have been killed for another reason."""
FAILURES_SHOWN = 5


@dataclass
class Tally:
    total: int
    done: int = 0
    """Those that count towards the total."""
    resumed: int = 0
    """Those of them that were done before this sitting."""
    discarded: int = 0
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


Watcher = Callable[[Tally], None]


def run_batch(supply: Supply, header: dict[str, Any], config: BatchConfig, watch: Watcher) -> Tally:
    """Does the jobs that the folder still lacks. `header` has the `command`, `options` and `seed` for `batch.json`."""
    out, generation = config.folder, config.generation
    if config.workers and config.scheduler:
        raise InputError("--workers starts a cluster, and --scheduler uses one that exists. Give only one of them.")
    if config.plan_only and replace(generation, device=None, body=None) != GenerationConfig(pictures=False):
        raise InputError("--plan-only makes no motion, so give its options, such as --model, to a later `batch DIR`.")
    versions = {"product": __version__, "model": None if config.plan_only else _model_version(config)}
    header = header | {"options": header["options"] | config.to_json(), "versions": versions, "count": supply.total}
    header["reader"] = reader_of(out)
    sitting = Sitting(out.absolute(), generation, config.plan_only, versions, uuid.uuid4().hex)
    with opened(out, header) as earlier:
        ledger = _Ledger(supply, out, Tally(supply.total), watch)
        for entry in earlier:
            ledger.note(entry)
        earlier.clear()
        write_header(out, header)
        ledger.tally.resumed = ledger.tally.done
        if first := ledger.take():
            workers = config.workers or (1 if config.plan_only or generation.device else max(gpu_count(), 1))
            with hired(workers, config.scheduler) as crew:
                _keep_busy(crew, first, ledger, sitting)
    return ledger.tally


def _model_version(config: BatchConfig) -> str:
    """Loads the model, so that bad weights or a bad device are refused before any job starts."""
    from ..interaction.devices import checked_device
    from ..interaction.weights import load_model
    from ..paper.model import text
    from ..paper.model.network import Network

    generation = config.generation
    if generation.device and not config.scheduler:
        checked_device(generation.device)
    model = load_model(None if generation.model is None else Path(generation.model))
    if isinstance(model.denoiser, Network) and not config.scheduler:
        text.check_installed()
    return model.version


@dataclass(frozen=True)
class _Ledger:
    supply: Supply
    folder: Path
    tally: Tally
    watch: Watcher

    def take(self) -> Job | None:
        """The next job that needs a worker."""
        while (job := self.supply.take()) and not job.options and not job.plan:
            self.record(job.entry)
        return job

    def record(self, entry: Entry) -> None:
        append_entry(self.folder, entry, INDEX if self.supply.keeps(entry) else DISCARDED)
        self.note(entry)

    def note(self, entry: Entry) -> None:
        self.supply.note(entry)
        self.tally.done += self.supply.counts(entry)
        if self.supply.keeps(entry):
            self.tally.outcomes[entry.outcome] += 1
            if entry.reason and len(self.tally.first_failures) < FAILURES_SHOWN:
                self.tally.first_failures.append(entry)
        else:
            self.tally.discarded += 1


def _keep_busy(crew: Crew, first: Job, ledger: _Ledger, sitting: Sitting) -> None:
    """Each worker has one job and no queue, so that memory stays level and a death is laid to the right job."""
    waiting, running, deaths = [first], dict[Future[Entry], Job](), Counter[str]()
    while True:
        ledger.tally.workers = crew.size()
        while len(running) < max(ledger.tally.workers, 1) and (job := waiting.pop() if waiting else ledger.take()):
            running[crew.submit(do_job, job, sitting)] = job
        ledger.watch(ledger.tally)
        if not running:
            return
        for future in wait(running, timeout=1.0, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            try:
                entry = future.result()
            except UnfitWorkerError as error:
                raise InputError(f"{error} The same command then resumes.") from error
            except crew.death:
                deaths[job.entry.job] += 1
                if deaths[job.entry.job] < MOST_DEATHS:
                    waiting.append(job)
                    continue
                reason = f"Its worker died {MOST_DEATHS} times, perhaps for want of memory."
                entry = replace(job.entry, outcome="error", reason=reason)
            except (Exception, CancelledError) as error:
                advice = "Check that it is up, with this release on every worker; the same command then resumes."
                raise InputError(f"The cluster failed ({type(error).__name__}: {error}). {advice}") from error
            ledger.record(entry)
