"""The ablation: first takes of every fifth task of the suite, with each guidance term or the clean-up left out.

    python benchmarks/quality.py [--every 5] [--model FILE] [--only VARIANT ...]

Nothing is sampled or planned again, since a second chance would hide what a part does. A figure is the mean over the
tasks, each of which counts with its worst step.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from suite import TABLE
from tables import print_table

from chois_scene import ImpossibleError, InputError
from chois_scene.batches.rows import options_of, scene_source
from chois_scene.batches.table import read_table
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.checks import penetration
from chois_scene.checks.in_scene import IN_TRANSIT_M
from chois_scene.checks.limits import FINAL_LIMITS, excess, overall
from chois_scene.core.motion import Motion
from chois_scene.interaction.guidance import TERMS
from chois_scene.interaction.sampling import Sampling
from chois_scene.interaction.weights import Model
from chois_scene.io.runs.stored_motion import Thing
from chois_scene.options import GenerationConfig
from chois_scene.paper import long_term_measures as paper
from chois_scene.paper.model.loading import load_model
from chois_scene.pipeline.animation import Animation
from chois_scene.pipeline.generation import StepGenerator
from chois_scene.pipeline.request import Method, PlannedRequest, Request
from chois_scene.pipeline.run import plan
from chois_scene.scenes.scene import Scene

VARIANTS = {
    "everything": (tuple(TERMS), True),
    **{f"no {name} term": (tuple(TERMS.keys() - {name}), True) for name in TERMS},
    "no guidance": ((), True),
    "no clean-up": (tuple(TERMS), False),
}
SAMPLED = {
    "hand_gap_cm": "palm gap",
    "foot_height_error_cm": "toe height error",
    "object_below_floor_cm": "object below floor",
    "flesh_object_cm": "body in object",
    "waypoint_error_cm": "Txy",
}
FINISHED = {"fs_cm": "FS", "foot_slip_cm_s": "foot slip, cm/s", "deepest_cm": "deepest in scene"}


def planned_tasks(every: int) -> Iterator[PlannedRequest]:
    for row in read_table(TABLE).rows[::every]:
        scene, options = scene_source(row.cells["scene"], TABLE.parent), options_of(row.cells, TABLE.parent, 0, False)
        with suppress(ImpossibleError, InputError):
            yield plan(Request(row.cells["instruction"], scene, options))


def deepest_cm(motion: Motion, scene: Scene, name: str | None) -> float:
    """As in a report."""
    moved, floor_m = scene[name] if name else None, scene.step_over_m
    obstacles = penetration.obstacles_of(scene, moved)
    deepest = penetration.body_in_scene(motion.poses, obstacles, floor_m, bundled_body()).max()
    if moved:
        thing, poses = Thing(tuple(moved.own_parts())), motion.object_poses
        left = np.logical_or.accumulate(np.abs(poses - poses[0]).max(axis=(1, 2)) > IN_TRANSIT_M)
        deepest = penetration.object_in_scene(poses[left], thing.shape, thing.solid, obstacles, floor_m).max(
            initial=deepest
        )
    return 100 * deepest


def first_take(task: PlannedRequest, model: Model, terms: tuple[str, ...], cleanup: bool) -> dict[str, float]:
    method = Method(sampling=Sampling(guidance=terms, tries=1), cleanup=cleanup)
    animation, steps = Animation(replace(task, method=method), model, GenerationConfig()), []
    for scene, planned in task.scene.during(task.plan.steps):
        generator = StepGenerator(task.plan, animation)
        take = generator.check(*generator.generate(take_number=1))
        animation.add(take)
        joints = take.motion.poses.joints
        steps.append(
            take.after_cleanup
            | {name: value for name, value in take.after_sampling.items() if name in SAMPLED}
            | {"fs_cm": 100 * paper.foot_sliding(joints, paper.floor_height(joints[:, sk.TOES]))}
            | {"deepest_cm": deepest_cm(take.motion, scene, planned.step.object)}
            | {"excess": excess(take.after_cleanup, FINAL_LIMITS)}
        )
    return overall(steps)


def print_ablation(tasks: Iterable[PlannedRequest], variants: dict[str, tuple[Model, tuple[str, ...], bool]]) -> None:
    found, rows = defaultdict(list), []
    for task in tasks:
        for variant, making in variants.items():
            found[variant].append(first_take(task, *making))
    for variant, takes in found.items():
        means = [np.mean([take[name] for take in takes if name in take]) for name in SAMPLED | FINISHED]
        counts = sum(take["deepest_cm"] < 2 for take in takes), sum(not take["excess"] for take in takes)
        rows.append([variant, *(f"{mean:.3g}" for mean in means), *(f"{count}/{len(takes)}" for count in counts)])
    print_table(["", *SAMPLED.values(), *FINISHED.values(), "under 2 cm", "final limits"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--every", type=int, default=5)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS), metavar="VARIANT")
    args = parser.parse_args()
    model = load_model(args.model)
    print_ablation(planned_tasks(args.every), {name: (model, *VARIANTS[name]) for name in args.only})


if __name__ == "__main__":
    main()
