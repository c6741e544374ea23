"""Runs the household tasks as a user would, and prints each one's exit code and time.

    python benchmarks/household.py [--rows 1-25] [--plan] [--out runs/household]

An exit code of 0 does not show that a task was done as its row says: look at OUT/ROW/preview.png for that. Further
options, such as --model, go to `chois-scene run`.
"""

import argparse
import csv
import subprocess
import sys
from pathlib import Path
from time import perf_counter

from tables import print_table

SHARED = Path(__file__).absolute().parents[2] / "shared"
LONGEST_MESSAGE = 200


def scene_file(scenes: Path, name: str) -> Path:
    home = scenes / "homes" / f"{name}.glb"
    return home if home.exists() else scenes / "replica_cad/configs/scenes" / f"{name}.scene_instance.json"


def row_numbers(text: str) -> list[int]:
    """From "1-3,7"."""
    spans = [list(map(int, part.split("-"))) for part in text.split(",")]
    return [number for span in spans for number in range(span[0], span[-1] + 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=SHARED, help="the folder with cases/ and data/")
    parser.add_argument("--rows", type=row_numbers, default="1-25", help="from 1, as in 1-3,7")
    parser.add_argument("--plan", action="store_true", help="stop before motion")
    parser.add_argument("--out", type=Path, default=Path("runs", "household"))
    args, options = parser.parse_known_args()
    if not (table := args.shared / "cases/household.tsv").is_file():
        parser.error(f"there is no {table}")
    tasks, results = list(csv.DictReader(table.read_text("utf-8").splitlines(), delimiter="\t")), []
    if not set(args.rows) <= set(range(1, len(tasks) + 1)):
        parser.error(f"--rows run from 1 to {len(tasks)}")
    for number in args.rows:
        task, began = tasks[number - 1], perf_counter()
        command = ["plan" if args.plan else "run", task["instruction"], "--overwrite", *options]
        command += ["--scene", scene_file(args.shared / "data/scenes", task["scene"]), "--out", args.out / str(number)]
        done = subprocess.run(
            [sys.executable, "-m", "chois_scene", *command], capture_output=True, text=True, check=False
        )
        why = " ".join(done.stderr.rpartition("Error:")[2].split())[:LONGEST_MESSAGE] if done.returncode else ""
        results.append([str(number), task["instruction"], str(done.returncode), f"{perf_counter() - began:.0f}", why])
        print(*results[-1], sep="\t", file=sys.stderr, flush=True)
    print_table(["row", "instruction", "exit code", "seconds", "why"], results)
    print(f"{sum(result[2] == '0' for result in results)} of {len(results)} exit 0.")


if __name__ == "__main__":
    main()
