"""The product beside the published sampler, in one run: ratios, time by stage and peak memory.

    python benchmarks/speed.py [--every 5] [--keep DIR]

It needs the suite's scenes, and a machine with nothing else to do.
"""

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from suite import TABLE, write_jobs
from tables import print_table

import chois_scene
from chois_scene.paper.task import TASK_FRAMES

HEADLINE = "pull the lamp near the shelf"
THERE_AND_BACK = "carry the box near the sofa", "carry the box near the shelf"


def timed(*arguments: object) -> tuple[float, float]:
    """A command's seconds from start to end, and its peak memory in MB."""
    began, command = time.perf_counter(), [sys.executable, "-m", "chois_scene", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 4):
        raise SystemExit(f"This failed: {' '.join(command)}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def median_of_three(*arguments: object) -> list[float]:
    return list(map(statistics.median, zip(*(timed(*arguments) for _ in range(3)))))


def frames_and_stages(folder: Path) -> tuple[int, Counter[str]]:
    """Of the runs in or below a folder."""
    frames, stages = 0, Counter[str]()
    for record in (json.loads(path.read_bytes()) for path in folder.rglob("run.json")):
        frames += record["steps"][-1]["first_frame"] + record["steps"][-1]["frames"]
        stages.update(record["timings"])
    return frames, stages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--every", type=int, default=1, help="run only every Nth task of the suite")
    parser.add_argument("--keep", type=Path, help="a new folder for the suite's batch, to `evaluate` its quality")
    args = parser.parse_args()
    compileall.compile_dir(Path(chois_scene.__file__).parent, quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        lights = [median_of_three(*arguments)[0] for arguments in (["--help"], ["parse", HEADLINE])]
        headline_s, peak_mb = median_of_three("run", HEADLINE, "--out", scratch / "headline", "--overwrite")
        short_s, long_s = (
            timed("run", ", then ".join(THERE_AND_BACK * n), "--out", scratch / str(n))[0] for n in (1, 10)
        )
        write_jobs(scratch / "jobs.csv", args.every)
        suite_s = timed("batch", scratch / "jobs.csv", "--out", scratch / "suite", "--workers", os.cpu_count())[0]
        (_, one), (short, _), (long, _), (frames, all_) = (
            frames_and_stages(scratch / folder) for folder in ("headline", "1", "10", "suite")
        )
        jobs = map(json.loads, (scratch / "suite/index.jsonl").read_text().splitlines())
        all_["no_plan_s"] = sum(job["seconds"] for job in jobs if not job.get("folder"))
        if args.keep:
            shutil.move(scratch / "suite", args.keep)
    from published import window_seconds  # only now, since a child's peak memory counts what its parent held

    window_s = statistics.median(window_seconds() for _ in range(3))
    rate, baseline = frames / suite_s, TASK_FRAMES / window_s
    rows = [
        ["the published sampler", f"{window_s:.1f} s a window, {baseline:.2f} frames a second", ""],
        [
            f"one task in {args.every} of {TABLE.name}",
            f"{rate:.0f} frames a second",
            f"{rate / baseline:.0f} times its rate",
        ],
        ["the headline command", f"{headline_s:.1f} s, {peak_mb:.0f} MB", f"{headline_s / window_s:.2f} of its window"],
        ["`--help`, `parse`", f"{lights[0]:.2f} s, {lights[1]:.2f} s", ""],
        [
            f"a take {long / short:.1f} times as long",
            f"{long_s:.0f} s against {short_s:.0f} s",
            f"{long_s / short_s:.1f} times",
        ],
    ]
    print_table(["", "measured", "ratio"], rows)
    print_table(
        ["stage", "headline, s", "suite, worker s"], [[k[:-2], f"{one[k]:.1f}", f"{all_[k]:.0f}"] for k in all_]
    )


if __name__ == "__main__":
    main()
