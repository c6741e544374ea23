"""The share of tasks that get a plan, the time that it takes, and whether any plan touches the scene.

    python benchmarks/planning.py ../shared/data/scenes [--every N] [--only TEXT]

Tasks are drawn by rule with a fixed seed. The object is a chair, armchair, stool, box or lamp on the floor,
whether or not anyone can get at it. The landmark is any furniture on its storey with which the relation does not yet
hold; for `on` and `under` it is a table. The action is `move`, or `turn` for `facing`.
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

import numpy as np
from collisions import Judge
from tables import print_table

from chois_scene import load_scene
from chois_scene.core.plan import PlannedStep
from chois_scene.core.steps import Step
from chois_scene.core.world import WorldState
from chois_scene.language.grounding.referents import Referents
from chois_scene.planning.blocked import UnplannableError
from chois_scene.planning.orders import Order, plan_order
from chois_scene.planning.primitives import PRIMITIVES
from chois_scene.planning.search.corridors import floor_plan
from chois_scene.planning.task import PlannerConfig
from chois_scene.scenes.goals import GoalRegion
from chois_scene.scenes.movable import on_floor
from chois_scene.scenes.scene import Scene

SCENES = [  # file, storey, how many `near` tasks, and how many for each other relation
    ("homes/studio.glb", 0, 25, 2),
    ("homes/2-bedroom-apartment.glb", 0, 25, 2),
    ("homes/3-bedroom-house-with-attic.glb", 0, 15, 1),
    ("homes/3-bedroom-house-with-attic.glb", 1, 10, 1),
    ("homes/4-bedroom-house.glb", 0, 25, 2),
    ("replica/apartment_0/semantic_cloud.ply", 0, 10, 1),
    ("replica_cad/configs/scenes/apt_0.scene_instance.json", 0, 10, 1),
    ("replica_cad/configs/scenes/v3_sc1_staging_00.scene_instance.json", 0, 10, 1),
]
RELATIONS = [relation for relation in PRIMITIVES if relation != "in"]
"""Those whose landmark is furniture."""
OBJECTS = {"chair", "stool", "box", "lamp"}
FURNITURE = {"sofa", "bed", "table", "shelf", "wardrobe", "chest", "cabinet", "nightstand", "piano", "bench", "fridge"}
LEAST_SIDE_M = 0.2
"""Anything smaller is a fragment of a scan."""


def plan_step(step: Step, scene: Scene) -> PlannedStep:
    """From wherever the planner chooses to start. Raises `UnplannableError`."""
    return plan_order(Order(step), Referents(step, scene), WorldState(), PlannerConfig(), np.random.default_rng(0))[0]


def draw_tasks(scene: Scene, relation: str, count: int, rng: np.random.Generator) -> Iterator[Step]:
    standing = [one for one in scene.storey if on_floor(scene, one) and one.size.min() > LEAST_SIDE_M]
    furniture = [one for one in standing if one.kind in ({"table"} if relation in ("on", "under") else FURNITURE)]
    choices = list(permutations(furniture, 2 if relation == "between" else 1))
    pairs = [(one, landmarks) for one in standing if one.kind in OBJECTS for landmarks in choices]
    for index in rng.permutation(len(pairs)):
        one, landmarks = pairs[index]
        if count and not GoalRegion(scene, one, relation, landmarks).contains(one.pose):
            count -= 1
            yield Step("turn" if relation == "facing" else "move", one.name, relation, tuple(x.name for x in landmarks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--every", type=int, default=1, help="plan only every Nth task")
    parser.add_argument("--only", default="", help="plan only the tasks whose line holds this pattern")
    args = parser.parse_args()

    planned: dict[tuple[str, str], list[bool]] = defaultdict(list)
    seconds, reasons, touching, regrasps = defaultdict(list), Counter(), 0, 0
    near_in_homes: dict[bool, list[bool]] = defaultdict(list)
    for file, storey, near, others in SCENES:
        scene, name = load_scene(args.scenes / file, storey=storey), Path(file).name.split(".")[0]
        floor_plan(scene)  # made once for a scene, so it counts as loading
        judge, rng = Judge(scene), np.random.default_rng(0)
        steps = [step for one in RELATIONS for step in draw_tasks(scene, one, near if one == "near" else others, rng)]
        for step in [step for step in steps if re.search(args.only, f"{name}: {step}")][:: args.every]:
            began = time.process_time()
            try:
                plan, note = plan_step(step, scene), ""
            except UnplannableError as error:
                plan, note = None, str(error.causes[0])
                reasons[re.sub(r"'[^']*'|[\d.]+ x [\d.]+ x [\d.]+ m", "...", error.causes[0].reason)] += 1
            seconds[plan is not None].append(time.process_time() - began)
            planned[name, step.relation].append(plan is not None)
            if step.relation == "near" and file.startswith("homes/"):
                near_in_homes[scene[step.object].label == "armchair"].append(plan is not None)
            if plan:
                faults, holds = judge.faults(plan), [one.grasp.hold.name for one in plan.timeline.handlings]
                touching, regrasps = touching + bool(faults), regrasps + (len(holds) > 1)
                note = " ".join([*holds, *faults])
            print(f"{name}: {step}: {seconds[plan is not None][-1]:.1f} s, {note}", flush=True)

    def share(scenes: list[str], relations: list[str]) -> str:
        outcomes = [one for name in scenes for relation in relations for one in planned.get((name, relation), [])]
        return f"{sum(outcomes)}/{len(outcomes)}"

    names, columns = list(dict.fromkeys(name for name, _ in planned)), [*([one] for one in RELATIONS), [*RELATIONS]]
    homes = [name for name in names if any(file.startswith(f"homes/{name}") for file, *_ in SCENES)]
    rows = {name: [name] for name in names} | {"the homes": homes, "all": names}
    print()
    print_table(["scene", *RELATIONS, "all"], [[row, *(share(rows[row], one) for one in columns)] for row in rows])
    print_table(["why not", "tasks"], [[reason, str(count)] for reason, count in reasons.most_common()])
    for armchairs, outcomes in sorted(near_in_homes.items()):
        kinds = "armchairs" if armchairs else "chairs, stools, boxes and lamps"
        print(f"`near` in the homes, {kinds}: {sum(outcomes)} of {len(outcomes)}.")
    every = seconds[True] + seconds[False]
    print(f"{touching} of {len(seconds[True])} plans touch something; {regrasps} take hold twice.")
    print(f"Processor seconds: median {np.median(every):.2f} a task, {np.median(seconds[True]):.2f} a plan;", end=" ")
    print(f"90th percentile {np.percentile(every, 90):.1f}; longest {max(every):.1f}.")
    if refusals := seconds[False]:
        soon, late = sum(one <= 2 for one in refusals), sum(one > 10 for one in refusals)
        print(f"Of {len(refusals)} refusals, {soon} come within 2 s and {late} after 10 s;", end=" ")
        median, most, longest = np.percentile(refusals, [50, 95, 100])
        print(f"median {median:.1f} s, 95th percentile {most:.1f}, longest {longest:.1f}.")


if __name__ == "__main__":
    main()
