"""Runs the fixed suite, `suite.csv`, and writes its report.

    python benchmarks/suite.py [--every 5] [--workers 2] [--out runs/suite]

The batch goes to OUT/batch and the report to OUT/report. The same command resumes. Further options, such as --model
or --scheduler, go to `chois-scene batch`.
"""

import argparse
import csv
import subprocess
import sys
from pathlib import Path

TABLE = Path(__file__).absolute().with_name("suite.csv")
SCENES_FROM_TABLE = "../../shared/data/scenes"
NOT_ALL_PASSED = 4


def chois_scene(*arguments: object) -> int:
    return subprocess.run([sys.executable, "-m", "chois_scene", *map(str, arguments)], check=False).returncode


def write_jobs(path: Path, every: int, scenes: Path = TABLE.parent / SCENES_FROM_TABLE) -> None:
    with TABLE.open(newline="") as table, path.open("w", encoding="utf-8", newline="") as jobs:
        header, *rows = csv.reader(table)
        chosen = [[cell.replace(SCENES_FROM_TABLE, str(scenes.resolve())) for cell in row] for row in rows]
        csv.writer(jobs).writerows([header, *chosen[::every]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scenes", type=Path, default=TABLE.parent / SCENES_FROM_TABLE, help="the scene data")
    parser.add_argument("--every", type=int, default=1, help="run only every Nth task")
    parser.add_argument("--out", type=Path, help="by default runs/suite, or runs/suite-every-N")
    args, for_batch = parser.parse_known_args()
    if args.every < 1 or not (args.scenes / "homes").is_dir():
        parser.error(f"--every counts from 1, and --scenes needs the scene data: is it in {args.scenes}?")
    out = args.out or Path("runs", "suite" if args.every == 1 else f"suite-every-{args.every}")

    out.mkdir(parents=True, exist_ok=True)
    write_jobs(out / "jobs.csv", args.every, args.scenes)
    code = chois_scene("batch", out / "jobs.csv", "--out", out / "batch", *for_batch)
    if code not in (0, NOT_ALL_PASSED):
        return code
    return chois_scene("evaluate", out / "batch", "--out", out / "report", "--overwrite")


if __name__ == "__main__":
    sys.exit(main())
