"""Whether a batch on a Dask cluster ends with each job there exactly once, whatever is killed or hidden meanwhile.

    python benchmarks/survival.py [--jobs 300] [--worker-kills 8] [--seed 0] [--table] [--motion]

It starts a scheduler and two workers on 127.0.0.1, and `populate` (or `batch`) with walks in two apartments that are
files. At random counts of finished jobs it kills a worker and starts another, twice kills the client and gives the
same command again, and once hides the scenes from new workers. The result must equal that of an undisturbed batch.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from chois_scene import load_scene
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.index import DISCARDED, INDEX, RUNS, Entry, read_index

WORKERS, CLIENT_KILLS, HIDDEN_S, STALLED_S = 2, 2, 3.0, 300.0
LOCAL = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
LANDMARKS = ("sofa", "shelf", "bed", "lamp", "box")


class Processes:
    """Python processes that run in one folder, each with its log there. Only these are ever killed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.logs = folder, dict[subprocess.Popen, Path]()

    def start(self, *arguments: object) -> subprocess.Popen:
        command, path = [sys.executable, "-m", *map(str, arguments)], self.folder / f"log-{len(self.logs)}"
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        with path.open("w") as log:
            process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        self.logs[process] = path
        return process

    def start_worker(self) -> subprocess.Popen:
        options = "--nthreads", 1, "--memory-limit", 0, "--no-nanny", "--scheduler-file", "scheduler.json"
        return self.start("distributed.cli.dask_worker", *options, *LOCAL)

    def wait_to_join(self, workers: Sequence[subprocess.Popen]) -> None:
        until(lambda: all("Registered to" in self.logs[one].read_text() for one in workers))


@contextmanager
def processes_in(folder: Path) -> Iterator[Processes]:
    processes = Processes(folder)
    try:
        yield processes
    finally:
        for process in processes.logs:
            kill(process)


def kill(process: subprocess.Popen) -> None:
    process.kill()
    process.wait()


def until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + STALLED_S
    while not condition():
        assert time.monotonic() < deadline, "nothing happens"
        time.sleep(0.02)


def ended(out: Path) -> int:
    return (out / INDEX).read_bytes().count(b"\n") if (out / INDEX).exists() else 0


def disturbed(folder: Path, command: Sequence[object], jobs: int, worker_kills: int, seed: int) -> Counter[str]:
    """Runs the command into `folder/out`, with its scenes in `folder/scenes`. Returns what befell it."""
    rng, out, befell, written = Random(seed), folder / "out", Counter[str](), dict[Path, int]()
    events = ["workers killed"] * worker_kills + ["clients killed"] * CLIENT_KILLS + ["scenes hidden"]
    rng.shuffle(events)
    with processes_in(folder) as processes:
        processes.start("distributed.cli.dask_scheduler", "--port", 0, "--scheduler-file", "scheduler.json", *LOCAL)
        workers = [processes.start_worker() for _ in range(WORKERS)]
        processes.wait_to_join(workers)
        address = json.loads((folder / "scheduler.json").read_text())["address"]
        command = ("chois_scene", *command, "--out", "out", "--scheduler", address)
        client = processes.start(*command)
        for event, count in zip(events, sorted(rng.sample(range(1, jobs * 2 // 3), len(events)))):
            until(lambda: ended(out) >= count or client.poll() is not None)  # noqa: B023 (it is called at once)
            assert client.poll() is None, processes.logs[client].read_text()
            if event == "clients killed":
                kill(client)
                written |= {path: path.stat().st_mtime_ns for path in out.glob(f"{RUNS}/[0-9]*/*.json")} | written
                before, client = ended(out), processes.start(*command)
                until(lambda: ended(out) > before or client.poll() is not None)  # noqa: B023
            elif event == "workers killed":
                kill(workers.pop(rng.randrange(WORKERS)))
                workers.append(processes.start_worker())
            else:
                (folder / "scenes").rename(folder / "hidden")
                kill(workers.pop(0))  # so that one worker has no scene in its memory
                workers.append(processes.start_worker())
                processes.wait_to_join(workers)
                time.sleep(HIDDEN_S)
                (folder / "hidden").rename(folder / "scenes")
            befell[event] += 1
        assert client.wait() in (0, 4), processes.logs[client].read_text()
    assert written == {path: path.stat().st_mtime_ns for path in written}, "a finished run was written again"
    return befell


def check_each_job_once(out: Path, undisturbed: Path, jobs: int) -> None:
    entries = read_index(out)
    assert len(entries) == len({entry.job for entry in entries}) == jobs
    assert [entry.folder for entry in entries] == sorted(f"{RUNS}/{path.name}" for path in (out / RUNS).iterdir())
    assert _results(out) == _results(undisturbed)


def _results(out: Path) -> list[tuple[Entry, object]]:
    """Without what may differ: the times, and the classes, which a run that the index had missed does not bring."""
    entries = read_index(out) + (read_index(out, DISCARDED) if (out / DISCARDED).exists() else [])
    return [(replace(one, seconds=0.0, classes={}), one.folder and _content(out / one.folder)) for one in entries]


def _content(run: Path) -> object:
    if (run / "motion.npz").exists():
        return np.load(run / "motion.npz")["joints"].tobytes()
    return json.loads((run / "plan.json").read_bytes()) | {"written_in": None}


def walks(folder: Path, jobs: int, table: bool) -> tuple[object, ...]:
    """Writes the scenes, and any table, and returns the command."""
    (folder / "scenes").mkdir()
    scenes = [f"scenes/{seed}.glb" for seed in (1, 2)]
    for scene in scenes:
        (folder / scene).write_bytes(scene_glb(load_scene(f"apartment:{Path(scene).stem}")))
    if not table:
        return "populate", *scenes, "--count", jobs, "--tasks", "furniture", "--actions", "walk", "--steps", "1-2"
    rows = (f"walk to the {LANDMARKS[row % len(LANDMARKS)]},{scenes[row % 2]},{row}" for row in range(jobs))
    (folder / "jobs.csv").write_text("\n".join(["instruction,scene,seed", *rows]))
    return "batch", "jobs.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int, default=300)
    parser.add_argument("--worker-kills", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--table", action="store_true", help="a table of jobs, in place of populate")
    parser.add_argument("--motion", action="store_true", help="whole runs, in place of --plan-only")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = (*walks(folder, args.jobs, args.table), *([] if args.motion else ["--plan-only"]))
        befell = disturbed(folder, command, args.jobs, args.worker_kills, args.seed)
        with processes_in(folder) as processes:
            processes.start("chois_scene", *command, "--out", "undisturbed").wait()
        check_each_job_once(folder / "out", folder / "undisturbed", args.jobs)
        outcomes = Counter(entry.outcome for entry in read_index(folder / "out"))
        print(f"Each job is there once, as in the undisturbed batch: {dict(outcomes)}, with {dict(befell)}.")


if __name__ == "__main__":
    main()
