"""Draws `suite_everyday.csv`. The table is committed and stays as it is: this records the rule that made it.

    python benchmarks/suite_everyday_draw.py ../shared/data/scenes > suite_everyday.csv

Each storey gives the first everyday tasks that `populate` would draw for it, and the planner is never asked. A thing
that no words single out is called by its class, as a user would call it. A task is passed over only if its sentence is
not read as its actions. The rows are sorted by the scene's source and by their actions, so every fifth is a fair
sample.
"""

import argparse
import csv
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

from suite import SCENES_FROM_TABLE
from suite_draw import CAD

from chois_scene import InputError, load_scene
from chois_scene.batches.routines import everyday_tasks
from chois_scene.batches.scene_index import index_scene, with_everyday_things
from chois_scene.batches.task_filter import TaskFilter
from chois_scene.batches.wording import sentence_for
from chois_scene.core.steps import ACTIONS
from chois_scene.language.grammar import parse
from chois_scene.language.relations import RELATION_KINDS
from chois_scene.scenes.scene import Scene

SITES = [  # scene, storey, tasks
    ("homes/studio.glb", 0, 8),
    ("homes/2-bedroom-apartment.glb", 0, 12),
    ("homes/3-bedroom-house-with-attic.glb", 0, 8),
    ("homes/3-bedroom-house-with-attic.glb", 1, 8),
    ("homes/4-bedroom-house.glb", 0, 14),
    *((CAD.format(f"apt_{number}"), 0, 10) for number in range(1, 6)),
]
TASK_FILTER = TaskFilter(tuple(ACTIONS), tuple(RELATION_KINDS), steps=(1, 4), distance=(0.0, 5.0))


def rows_of(scene: Scene, rng: Random) -> Iterator[tuple[list[str], dict]]:
    for task in everyday_tasks(with_everyday_things(index_scene(scene, []), scene), TASK_FILTER, rng):
        sentence, _ = sentence_for(task.steps, scene, Random(task.seed), by_name=False)
        start, actions = task.start and ",".join(f"{x:g}" for x in task.start), [step.action for step in task.steps]
        with suppress(InputError):
            if [step.action for step in parse(sentence)] == actions:
                yield actions, {"instruction": sentence, "seed": task.seed % 1000, "start": start}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", type=Path)
    scenes, drawn = parser.parse_args().scenes.absolute(), []
    for name, storey, count in SITES:
        for actions, row in islice(
            rows_of(load_scene(scenes / name, storey=storey), Random(f"{name} {storey}")), count
        ):
            row |= {"scene": f"{SCENES_FROM_TABLE}/{name}", "storey": storey}
            drawn.append(((name.partition("/")[0], len(actions), actions), row))
    table = csv.DictWriter(sys.stdout, ["instruction", "scene", "storey", "seed", "start", "add"], lineterminator="\n")
    table.writeheader()
    table.writerows(row for _, row in sorted(drawn, key=lambda one: one[0]))


if __name__ == "__main__":
    main()
