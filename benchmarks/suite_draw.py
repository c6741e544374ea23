"""Draws the fixed suite, `suite.csv`. The table is committed and stays as it is: this records the rule that made it.

    python benchmarks/suite_draw.py ../shared/data/scenes > suite.csv

Each storey gives the first tasks that `populate` would draw for it, with or without a piece of furniture added, and
the planner is never asked. A task is passed over only if its relation already holds, if the added piece does not fit
where it was drawn, or if no sentence singles out its instances. The rows are sorted by the scene's source, added
furniture, length, action and relation, so every fifth is a fair sample.
"""

import argparse
import csv
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
from suite import SCENES_FROM_TABLE

from chois_scene import ImpossibleError, load_scene
from chois_scene.batches.scene_index import SceneIndex, addable_object, index_scene
from chois_scene.batches.task_filter import TaskFilter
from chois_scene.batches.task_sampling import sample_tasks
from chois_scene.batches.wording import sentence_for
from chois_scene.planning.furnishing import furnishings
from chois_scene.scenes.additions import parse_addition
from chois_scene.scenes.goals import GoalRegion
from chois_scene.scenes.labels import kind_of
from chois_scene.scenes.scene import Scene

CAD = "replica_cad/configs/scenes/{}.scene_instance.json"
SITES = [  # scene, storey, tasks with its own objects, tasks with added furniture
    *((f"apartment:{seed}", 0, 6, 4) for seed in range(101, 107)),
    ("homes/studio.glb", 0, 9, 6),
    ("homes/2-bedroom-apartment.glb", 0, 12, 8),
    ("homes/3-bedroom-house-with-attic.glb", 0, 9, 6),
    ("homes/3-bedroom-house-with-attic.glb", 1, 6, 4),
    ("homes/4-bedroom-house.glb", 0, 15, 10),
    ("replica/apartment_0/semantic_cloud.ply", 0, 9, 6),
    *((CAD.format(name), 0, 6, 4) for name in ("apt_0", "apt_3", "v3_sc0_staging_00", "v3_sc2_staging_00")),
]
FURNITURE = {
    "zup_m/BlendSwap-CC-0_oakChair.ply": "oak chair",
    "zup_m/eTeks_chair.ply": "chair",
    "zup_m/BlendSwap-CC-0_box.ply": "crate",
    "zup_m/BlendSwap-CC-0_dustbin.ply": "dustbin",
    "zup_m/KatorLegaz_residential-trashcan.ply": "trashcan",
    "zup_m/Scopia_coffee_table.ply": "coffee table",
    "zup_m/eTeks_floorUplight.ply": "floor lamp",
    "obj/living_lamp.obj": "floor lamp",
    "obj/cardboard-box.obj": "cardboard box",
    "obj/suitcase.obj": "suitcase",
    "kenney/stoolBar.glb,height=0.75": "stool",
    "kenney/cardboardBoxClosed.glb,height=0.45": "box",
}
TASK_FILTER = TaskFilter(steps=(1, 2), distance=(0.0, 5.0))


def rows_of(scene: Scene, index: SceneIndex, rng: Random) -> Iterator[tuple[tuple, dict]]:
    for task in sample_tasks(index, TASK_FILTER, rng):
        try:
            furnished, _ = next(furnishings(scene, list(map(parse_addition, task.add)), np.random.default_rng(0)))
        except ImpossibleError:
            continue
        regions = [GoalRegion.named(furnished, step) for step in task.steps if step.object]
        sentence, exact = sentence_for(task.steps, furnished, Random(task.seed))
        if exact and not any(region.contains(region.object.pose) for region in regions):
            start = task.start and ",".join(f"{number:g}" for number in task.start)
            row = {"instruction": sentence, "seed": task.seed % 1000, "start": start, "add": "".join(task.add)}
            yield (len(task.steps), task.steps[0].action, task.steps[0].relation), row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", type=Path)
    scenes = parser.parse_args().scenes.absolute()
    pieces = [
        replace(
            addable_object(f"{scenes}/furniture/{file}"), name=label.replace(" ", "_"), label=label, kind=kind_of(label)
        )
        for file, label in FURNITURE.items()
    ]
    drawn = []
    for name, storey, own, added in SITES:
        generated, family = name.startswith("apartment:"), re.split("[:/]", name)[0]
        scene = load_scene(name if generated else scenes / name, storey=storey)
        index, where = index_scene(scene, pieces), name if generated else f"{SCENES_FROM_TABLE}/{name}"
        for count, offered in ((own, replace(index, addable=())), (added, index)):
            for kind, row in islice(rows_of(scene, offered, Random(f"{name} {storey} {len(offered.addable)}")), count):
                row |= {"scene": where, "storey": storey, "add": row["add"].replace(str(scenes), SCENES_FROM_TABLE)}
                drawn.append(((family, bool(offered.addable), *kind), row))
    table = csv.DictWriter(sys.stdout, ["instruction", "scene", "storey", "seed", "start", "add"], lineterminator="\n")
    table.writeheader()
    table.writerows(row for _, row in sorted(drawn, key=lambda one: one[0]))


if __name__ == "__main__":
    main()
