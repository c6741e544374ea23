"""The product beside the published sampler, in one run: ratios, time by stage and peak memory.

    python benchmarks/speed.py [--every 5] [--count 36] [--keep DIR] [--generated]

It needs a machine with nothing else to do, and the suite's scenes. Without those, --generated takes the suite's tasks
that read no file, and populates generated apartments. Those are easier than the furnished homes.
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

from directing import INSTRUCTIONS, each_anew
from suite import SCENES_FROM_TABLE, TABLE, write_jobs
from tables import print_table

import chois_scene
from chois_scene.paper.task import TASK_FRAMES

HEADLINE = "pull the lamp near the shelf"
THERE_AND_BACK = "carry the box near the sofa", "carry the box near the shelf"
SCENES = (TABLE.parent / SCENES_FROM_TABLE).resolve()
APARTMENTS = [f"apartment:{seed}" for seed in range(101, 105)]


def timed(*arguments: object, **variables: str) -> tuple[float, float]:
    """A command's seconds from start to end, and its peak memory in MB."""
    began, command = time.perf_counter(), [sys.executable, "-m", "chois_scene", *map(str, arguments)]
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | variables
    )
    _, status, usage = os.wait4(process.pid, 0)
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


def keep_generated(jobs: Path) -> None:
    lines = jobs.read_text("utf-8").splitlines(keepends=True)
    jobs.write_text("".join(line for line in lines if str(SCENES) not in line), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--every", type=int, default=1, help="run only every Nth task of the suite")
    parser.add_argument("--keep", type=Path, help="a new folder for the suite's batch, to `evaluate` its quality")
    parser.add_argument("--count", type=int, default=36, help="the runs that `populate` makes")
    parser.add_argument("--generated", action="store_true", help="use only generated scenes")
    args = parser.parse_args()
    if not (args.generated or (SCENES / "homes").is_dir()):
        parser.error(f"The suite's scenes are not in {SCENES}. --generated does without them.")
    homes = APARTMENTS if args.generated else sorted(SCENES.glob("homes/*.glb"))
    workers = "--workers", os.cpu_count()
    compileall.compile_dir(Path(chois_scene.__file__).parent, quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        lights = [median_of_three(*arguments)[0] for arguments in (["--help"], ["parse", HEADLINE])]
        first_s, first_mb = timed("run", HEADLINE, "--out", scratch / "first", NUMBA_CACHE_DIR=str(scratch / "kernels"))
        headline_s, peak_mb = median_of_three("run", HEADLINE, "--out", scratch / "headline", "--overwrite")
        short_s, long_s = (
            timed("run", ", then ".join(THERE_AND_BACK * n), "--out", scratch / str(n))[0] for n in (1, 10)
        )
        write_jobs(scratch / "jobs.csv", args.every)
        if args.generated:
            keep_generated(scratch / "jobs.csv")
        suite_s = timed("batch", scratch / "jobs.csv", "--out", scratch / "suite", *workers)[0]
        populate_s = timed("populate", *homes, "--count", args.count, "--out", scratch / "drawn", *workers)[0]
        (_, one), (short, _), (long, _), (frames, all_), (drawn, _) = (
            frames_and_stages(scratch / folder) for folder in ("headline", "1", "10", "suite", "drawn")
        )
        jobs = list(map(json.loads, (scratch / "suite/index.jsonl").read_text().splitlines()))
        all_["no_plan_s"] = sum(job["seconds"] for job in jobs if not job.get("folder"))
        if args.keep:
            shutil.move(scratch / "suite", args.keep)
    plays_s = [until_it_plays for *_, until_it_plays in each_anew("apartment", INSTRUCTIONS)]
    import torch  # only now, since a child's peak memory counts what its parent held
    from published import window_seconds

    torch.set_num_threads(os.cpu_count() or 1)  # as many as the workers, whatever OMP_NUM_THREADS says
    window_s = statistics.median(window_seconds() for _ in range(3))
    baseline, where = TASK_FRAMES / window_s, "generated apartments" if args.generated else "furnished homes"

    def rate_row(name: str, rate: float) -> list[str]:
        return [name, f"{rate:.0f} frames a second", f"{rate / baseline:.0f} times its rate"]

    rows = [
        ["the published sampler", f"{window_s:.1f} s a window, {baseline:.2f} frames a second", ""],
        rate_row(f"{len(jobs)} tasks of {TABLE.name}" + f", in {where}" * args.generated, frames / suite_s),
        rate_row(f"`populate --count {args.count}` in {where}, drawing its tasks included", drawn / populate_s),
        ["the headline command", f"{headline_s:.1f} s, {peak_mb:.0f} MB", f"{headline_s / window_s:.3f} of its window"],
        ["its first run, which compiles the kernels", f"{first_s:.0f} s, {first_mb:.0f} MB", ""],
        ["in the viewer, until one step plays", f"{min(plays_s):.1f} to {max(plays_s):.1f} processor s", ""],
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
