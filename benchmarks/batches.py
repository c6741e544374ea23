"""How batches scale: two one-thread workers against one, and the parent's memory over many jobs.

    python benchmarks/batches.py [--runs 40] [--plans 1000]

Throughput is that of the whole `populate` command, start-up included, on the same tasks. Memory is the resident size
of the command's own process, without its workers, as the index of one `--plan-only` batch grows.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from tables import print_table

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
CHEAP_TASKS = (*(f"apartment:{seed}" for seed in range(1, 9)), "--actions", "walk", "--steps", "1-2")


def populate(out: Path, *arguments: object) -> psutil.Popen:
    command = [sys.executable, "-m", "chois_scene", "populate", "--out", out, *arguments]
    return psutil.Popen(list(map(str, command)), env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL)


def jobs_in(out: Path) -> int:
    return (out / "index.jsonl").read_bytes().count(b"\n") if (out / "index.jsonl").exists() else 0


def throughput(scratch: Path, runs: int) -> None:
    seconds = {}
    for workers in (1, 2):
        out, began = scratch / f"workers-{workers}", time.perf_counter()
        populate(out, "apartment", "--steps", 1, "--count", runs, "--workers", workers).wait()
        seconds[workers] = time.perf_counter() - began
        assert jobs_in(out) == runs
    rows = [[str(n), f"{s:.0f}", f"{60 * runs / s:.1f}", f"{seconds[1] / s:.2f}"] for n, s in seconds.items()]
    print_table(["workers", f"seconds for {runs} runs", "runs a minute", "against one"], rows)


def memory(scratch: Path, plans: int) -> None:
    out, began, rows = scratch / "plans", time.perf_counter(), []
    marks = [round(share * plans) for share in (0.1, 0.25, 0.5, 0.75, 1.0)]
    parent = populate(out, *CHEAP_TASKS, "--plan-only", "--count", plans + 10, "--workers", 2)  # alive at the last mark
    while parent.poll() is None:
        if marks and jobs_in(out) >= marks[0]:
            rows.append(
                [str(marks.pop(0)), f"{parent.memory_info().rss / 1e6:.1f}", f"{time.perf_counter() - began:.0f}"]
            )
        time.sleep(0.2)
    print_table(["jobs", "parent's MB", "seconds"], rows)
    assert not marks, "the batch ended early"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=40, help="0 leaves out the throughput")
    parser.add_argument("--plans", type=int, default=1000, help="0 leaves out the memory")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.runs:
            throughput(Path(scratch), args.runs)
        if args.plans:
            memory(Path(scratch), args.plans)


if __name__ == "__main__":
    main()
