"""How soon an impossible one-step task is refused, and in how much memory, with the search for clutter included.

    python benchmarks/refusals.py crowded:11 crowded:12 ../shared/data/scenes/homes/studio.glb [--count N] [--seed N]
    python benchmarks/refusals.py --suite

In each scene, tasks are drawn as in `planning.py`, whether or not they are possible. `--suite` takes the one-step tasks
of `suite.csv` instead, of those whose files are there. Each task is planned in a fork of the process that loaded the
scene, so none gains from another's caches. Its memory is that process's peak, with the scene.
"""

# ruff: noqa: E402
from chois_scene.process import tune_process

tune_process()  # as the command does, before NumPy is imported

import argparse
import csv
import os
import re
import time
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from crowded import scene_named
from planning import RELATIONS, draw_tasks
from suite import TABLE
from tables import print_table

from chois_scene import ImpossibleError, InputError, parse
from chois_scene.options import Options
from chois_scene.pipeline.request import Request
from chois_scene.pipeline.run import plan
from chois_scene.planning.search.corridors import floor_plan

SOON_S = 2.0
PLANNED, REFUSED = 0, 3


def drawn(names: list[str], count: int, seed: int) -> Iterator[Request]:
    for name in names:
        scene, rng = scene_named(name), np.random.default_rng(seed)
        for step in [step for relation in RELATIONS for step in draw_tasks(scene, relation, count, rng)]:
            yield Request(str(step), scene, steps=(step,))


def of_the_suite() -> Iterator[Request]:
    text = TABLE.read_text("utf-8").replace("../../shared", str(TABLE.parent.parent.parent / "shared"))
    rows = sorted(csv.DictReader(text.splitlines()), key=lambda row: (row["scene"], row["storey"]))
    for (name, storey), own in groupby(rows, lambda row: (row["scene"], row["storey"])):
        try:
            scene = scene_named(name, int(storey))
        except InputError as error:
            print(f"Left out: {error}", flush=True)
            continue
        for row in own:
            file = re.search(r"=([^,]*/[^,]*)", row["add"])
            if len(parse(row["instruction"])) == 1 and (not file or os.path.exists(file[1])):  # noqa: PTH110
                start = tuple(map(float, row["start"].split(","))) if row["start"] else None
                options = Options(seed=int(row["seed"]), start=start, add=tuple(filter(None, [row["add"]])))
                yield Request(row["instruction"], scene, options)


def measured(request: Request) -> tuple[int, float, float]:
    """The exit code, the processor seconds and the peak memory in GB."""
    floor_plan(request.scene)  # made once for a scene, so it counts as loading
    if not (child := os.fork()):
        code, note = PLANNED, ""
        try:
            plan(request)
        except (ImpossibleError, InputError) as error:
            code, note = REFUSED, str(error)
        except Exception as error:
            code, note = 1, repr(error)
        print(f"{request.scene.source}: {request.instruction}: {time.process_time():.1f} s {note}", flush=True)
        os._exit(code)
    _, status, usage = os.wait4(child, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", nargs="*", help="files, generated scenes, or crowded:SEED")
    parser.add_argument("--suite", action="store_true")
    parser.add_argument("--count", type=int, default=3, help="tasks for each relation in each scene")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.suite == bool(args.scenes):
        parser.error("give either scenes or --suite")
    results = np.array([*map(measured, of_the_suite() if args.suite else drawn(args.scenes, args.count, args.seed))])
    rows = []
    for outcome, code in (("planned", PLANNED), ("refused", REFUSED)):
        _, seconds, peaks_gb = results[results[:, 0] == code].T
        if len(seconds):
            times = (f"{one:.1f}" for one in (seconds.sum(), *np.percentile(seconds, [50, 95, 100])))
            rows.append([outcome, str(len(seconds)), str((seconds <= SOON_S).sum()), *times, f"{peaks_gb.max():.2f}"])
    print()
    print_table(["", "tasks", "within 2 s", "in all, s", "median", "95th percentile", "longest", "peak, GB"], rows)
    if others := len(results) - sum(int(row[1]) for row in rows):
        raise SystemExit(f"{others} tasks ended in an error.")


if __name__ == "__main__":
    main()
