"""Whether a task that is given a duration takes it, by the frames of the finished run.

    python benchmarks/durations.py OUT

Each task is asked for in 2 s, which must be refused, then in the shortest time that the refusal gives, and then in
1.4 and 1.9 times that.
"""

import argparse
import re
from pathlib import Path

from tables import print_table

import chois_scene

TASKS = [
    "walk to the bed",
    "put the box on the table",
    "pull the lamp near the shelf",
    "sit on the sofa",
    "put the box on the table, then sit on the sofa",
    "pull the lamp near the shelf, then walk to the sofa, wait 2 seconds, then carry the stool near the bed",
]
START, STRETCHES = "2.5,2.6", (1.0, 1.4, 1.9)


def shortest_s(task: str) -> int:
    try:
        chois_scene.plan(f"{task}, in 2 seconds in all", start=START)
    except chois_scene.ImpossibleError as error:
        return int(re.findall(r"The shortest is (\d+) s", str(error))[0])
    raise AssertionError(f"{task!r} was not refused")


def row(task: str, out: Path) -> list[str]:
    asked = [round(stretch * shortest) for shortest in [shortest_s(task)] for stretch in STRETCHES]
    runs = [chois_scene.run(f"{task}, in {one} seconds in all", start=START, out=out / str(one)) for one in asked]
    taken = [f"{(len(run.motion.joints) - 1) / run.motion.fps:g}" for run in runs]
    waited = [next(iter(re.findall(r"for the other (\d+)", str(run.record["warnings"]))), "0") for run in runs]
    return [task, *(", ".join(map(str, one)) for one in (asked, taken, waited)), str(sum(run.passed for run in runs))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    folder = parser.parse_args().out
    rows = [row(task, folder / str(number)) for number, task in enumerate(TASKS)]
    print_table(["task", "asked, s", "taken, s", "of that waited, s", "keep every limit"], rows)
