"""What runs the jobs: one child process, a local Dask cluster, or an existing cluster. Each worker gets a GPU."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from ..errors import InputError
from ..process import lasting_objects, networkx_on_use, tune_process

LOOPBACK = "127.0.0.1"
CONNECT_S = 10
AMPLE_BYTES = 8e9
"""A worker whose memory is limited to less may need more for a large scan."""
LOCAL_SETTINGS = {
    "distributed.scheduler.allowed-failures": 0,  # the batch retries crashed jobs itself
    "distributed.worker.profile.enabled": False,
    "distributed.admin.low-level-log-length": 20,
    "distributed.admin.log-length": 100,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
}
"""Dask's defaults suit many short tasks and a dashboard. Here they would only cost time and memory."""
Warn = Callable[[Iterable[str]], None]


class _ProcessExecutor:
    """One worker. It has a process to itself, so that a job that crashes it does not end the batch."""

    crash_error: type[Exception] = BrokenProcessPool
    """What a future raises if its worker died."""

    def __init__(self, stack: ExitStack) -> None:
        self._start()
        stack.callback(self._stop)

    def size(self) -> int:
        return 1

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        try:
            return self._pool.submit(work, *arguments)
        except BrokenProcessPool:
            self._stop()
            self._start()
            return self._pool.submit(work, *arguments)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._watched, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(1, context, _end_with, (self._watched,))

    def _stop(self) -> None:
        self._lifeline.close()
        self._pool.shutdown(cancel_futures=True)
        self._watched.close()


def _end_with(lifeline: Any) -> None:
    """Makes a worker end at once when its parent closes the pipe, or is killed."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    prepare_worker()


def prepare_worker() -> None:
    """For a process that the batch has started itself."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is left to the parent
    tune_process()
    with lasting_objects(), networkx_on_use():
        import_module(".work", __package__)


class _DaskExecutor:
    def __init__(self, stack: ExitStack, workers: int, scheduler: str | None, warn: Warn) -> None:
        import dask
        from distributed import Client, KilledWorker, LocalCluster

        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs a lost scheduler as a traceback
        self.crash_error: type[Exception] = KilledWorker
        self._address, self._warn, self._size, self._warned = scheduler, warn, 0, False
        if scheduler is None:
            stack.enter_context(dask.config.set(LOCAL_SETTINGS))
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host=LOOPBACK,
                dashboard_address=f"{LOOPBACK}:0",  # Dask serves its health pages even with no dashboard
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,  # Dask would pause a worker for good, with no results of its own to spill
                preload=[f"from {__name__} import prepare_worker; prepare_worker()"],
                silence_logs=logging.CRITICAL,
            )
            self._address = stack.enter_context(cluster).scheduler_address
        try:
            self._client = stack.enter_context(Client(self._address, timeout=CONNECT_S, set_as_default=False))
        except (OSError, ValueError) as error:
            hint = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            raise InputError(f"No Dask scheduler answers at {self._address!r} ({error}). {hint}") from error
        self._executor = self._client.get_executor(pure=False)

    def size(self) -> int:
        try:
            before, self._size = self._size, len(self._client.nthreads())
            if self._size > before and not self._warned:
                self._check_memory_limits()
            return self._size
        except (OSError, RuntimeError, AttributeError) as error:  # a closed client has None for its scheduler
            raise InputError(f"The scheduler at {self._address} is gone. The same command resumes.") from error

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._executor.submit(work, *arguments)

    def _check_memory_limits(self) -> None:
        """By default a worker gets one core's share of its machine's memory. Dask pauses it at 80% of that."""
        limits = [worker["memory_limit"] for worker in self._client.scheduler_info()["workers"].values()]
        if (least := min(filter(None, limits), default=AMPLE_BYTES)) < AMPLE_BYTES:
            self._warned = True
            fate = "Dask pauses it for good near that, and kills it beyond"
            self._warn([f"A worker is limited to {least / 1e9:.1f} GB. {fate}. Start workers with --memory-limit 0."])


Executor = _ProcessExecutor | _DaskExecutor


@contextmanager
def open_executor(workers: int, scheduler: str | None, warn: Warn = lambda messages: None) -> Iterator[Executor]:
    with ExitStack() as stack:
        alone = workers == 1 and scheduler is None
        yield _ProcessExecutor(stack) if alone else _DaskExecutor(stack, workers, scheduler, warn)


@contextmanager
def opened_meanwhile(workers: int, warn: Warn, loads_torch: bool) -> Iterator[Future[Executor]]:
    """A local executor, whose workers start on other cores while the caller prepares their jobs."""

    def ready() -> Executor:
        executor = stack.enter_context(open_executor(workers, None, warn))
        wait([executor.submit(gpu_count) for _ in range(workers * loads_torch)])
        return executor

    with ExitStack() as stack, ThreadPoolExecutor(1) as thread:
        yield thread.submit(ready)


def own_device() -> str:
    """This worker's device. Numbered workers, as in a local cluster, take their machine's GPUs in turn."""
    if not (count := gpu_count()):
        return "cpu"
    from distributed import get_worker

    try:
        return f"cuda:{int(get_worker().name) % count}"
    except ValueError:  # outside a cluster, or named for its address
        return "cuda:0"


def gpu_count() -> int:
    """Those that torch can use. Its own count comes from the driver, even from one that is too old for it."""
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0
