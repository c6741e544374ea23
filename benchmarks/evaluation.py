"""The CPU time and peak memory of `evaluate` as the number of runs grows: `python benchmarks/evaluation.py BATCH`.

The runs of a batch are copied in rounds, so that every size has the same mix. Each size gets a process of its own.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tables import print_table


def measured(runs: list[Path], rounds: int) -> tuple[float, float, float]:
    """Seconds of CPU, megabytes at the peak, and the mean length of a motion in seconds."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        for number, run in enumerate(runs * rounds):
            shutil.copytree(run, top / "runs" / str(number))
        command = [sys.executable, "-m", "chois_scene", "evaluate", str(top / "runs"), "--out", str(top / "out")]
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)[2]
        overall = json.loads((top / "out" / "report.json").read_text())["folders"][0]["overall"]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, overall["duration_s"]["mean"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batch", type=Path)
    parser.add_argument("--rounds", type=int, nargs="+", default=[1, 3, 9])
    arguments = parser.parse_args()
    runs, rows = sorted(path.parent for path in arguments.batch.rglob("run.json")), []
    counts, seconds = [], []
    for rounds in arguments.rounds:
        cpu_s, peak_mb, length_s = measured(runs, rounds)
        count = rounds * len(runs)
        further = f"{(cpu_s - seconds[-1]) / (count - counts[-1]):.2f}" if counts else ""
        rows.append([str(count), f"{length_s:.0f}", f"{cpu_s:.0f}", further, f"{peak_mb:.0f}"])
        counts.append(count)
        seconds.append(cpu_s)
    print_table(["runs", "mean length (s)", "CPU (s)", "for each further run (s)", "peak memory (MB)"], rows)


if __name__ == "__main__":
    main()
