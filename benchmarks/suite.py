"""Runs the fixed suite, and writes its report: 200 moves of furniture, and 100 everyday tasks.

    python benchmarks/suite.py [--tasks furniture|everyday] [--every 5] [--workers 2] [--out runs/suite]

The batch goes to OUT/batch and the report to OUT/report. The same command resumes. Further options, such as --model
or --scheduler, go to `chois-scene batch`.
"""

import argparse
import csv
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

TABLE = Path(__file__).absolute().with_name("suite.csv")
TABLES = {"furniture": TABLE, "everyday": TABLE.with_name("suite_everyday.csv")}
SCENES_FROM_TABLE = "../../shared/data/scenes"
NOT_ALL_PASSED = 4


def chois_scene(*arguments: object) -> int:
    return subprocess.run([sys.executable, "-m", "chois_scene", *map(str, arguments)], check=False).returncode


def write_jobs(
    path: Path, every: int, scenes: Path = TABLE.parent / SCENES_FROM_TABLE, tasks: Sequence[str] = ("furniture",)
) -> None:
    tables = [list(csv.reader(TABLES[kind].read_text("utf-8").splitlines())) for kind in tasks]
    header, rows = tables[0][0], [row for table in tables for row in table[1:]]
    with path.open("w", encoding="utf-8", newline="") as jobs:
        chosen = [[cell.replace(SCENES_FROM_TABLE, str(scenes.resolve())) for cell in row] for row in rows]
        csv.writer(jobs).writerows([header, *chosen[::every]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scenes", type=Path, default=TABLE.parent / SCENES_FROM_TABLE, help="the scene data")
    parser.add_argument("--tasks", choices=TABLES, help="run only these, and not both")
    parser.add_argument("--every", type=int, default=1, help="run only every Nth task")
    parser.add_argument("--out", type=Path, help="by default runs/suite, or runs/suite-TASKS-every-N")
    args, for_batch = parser.parse_known_args()
    if args.every < 1 or not (args.scenes / "homes").is_dir():
        parser.error(f"--every counts from 1, and --scenes needs the scene data: is it in {args.scenes}?")
    name = "-".join(filter(None, ["suite", args.tasks, f"every-{args.every}" if args.every > 1 else ""]))
    out = args.out or Path("runs", name)

    out.mkdir(parents=True, exist_ok=True)
    write_jobs(out / "jobs.csv", args.every, args.scenes, [args.tasks] if args.tasks else list(TABLES))
    code = chois_scene("batch", out / "jobs.csv", "--out", out / "batch", *for_batch)
    if code not in (0, NOT_ALL_PASSED):
        return code
    return chois_scene("evaluate", out / "batch", "--out", out / "report", "--overwrite")


if __name__ == "__main__":
    sys.exit(main())
