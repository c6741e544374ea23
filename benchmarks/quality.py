"""Motion quality before and after the clean-up, and with each guidance term left out.

    python benchmarks/quality.py ../shared/data/scenes [--model FILE]

Every figure is of a first take, with no second chance: four tasks, each with seeds 0, 1 and 2.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from tables import print_table

from chois_scene.interaction.chaining import Sampling
from chois_scene.interaction.guidance import TERMS
from chois_scene.interaction.weights import load_model
from chois_scene.metrics.checks import DRAFT_LIMITS, FINAL_LIMITS
from chois_scene.motion.body import bundled_body
from chois_scene.pipeline.options import Options
from chois_scene.pipeline.prepare import prepare
from chois_scene.pipeline.takes import Take, Takes

TASKS = [
    ("pull the lamp near the shelf", None, ()),
    ("put the box on the table", None, ()),
    ("carry the chair next to the sofa", "homes/2-bedroom-apartment.glb", ()),
    ("push the box near the sofa", "replica/apartment_0/semantic_cloud.ply", ("box",)),
]
SEEDS = (0, 1, 2)
OWN_MEASURES = ["hand_gap_cm", "foot_height_error_cm", "object_below_floor_cm"]
VARIANTS = {"all terms": tuple(TERMS)} | {f"no {name}": tuple(TERMS.keys() - {name}) for name in TERMS} | {"none": ()}


def make_takes(scenes: Path, model: Path | None) -> dict[str, list[Take]]:
    denoiser, made = load_model(model).denoiser, defaultdict(list)
    for instruction, file, add in TASKS:
        for seed in SEEDS:
            prepared = prepare(instruction, scenes / file if file else "apartment", Options(seed, add))
            takes = Takes(denoiser, bundled_body(), prepared.scene, prepared.plan.steps[0])
            for name, terms in VARIANTS.items():
                made[name].append(takes.take(torch.Generator().manual_seed(seed), Sampling(guidance=terms)))
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--model", type=Path)
    made = make_takes(**vars(parser.parse_args()))

    full, rows = made["all terms"], []
    for name in full[0].after_cleanup:
        before = [take.after_sampling[name] for take in full if name in take.after_sampling]
        after = [take.after_cleanup[name] for take in full]
        figures = f"{np.mean(before):.2f}" if before else "", f"{np.mean(after):.2f}", f"{max(after):.2f}"
        rows.append([f"`{name}`", *figures, str(DRAFT_LIMITS.get(name, ""))])
    print_table(["measure", "sampled, mean", "cleaned, mean", "cleaned, worst", "limit"], rows)
    print_table(
        ["guidance", *(f"`{name}`" for name in OWN_MEASURES)],
        [
            [variant, *(f"{np.mean([take.after_sampling[name] for take in takes]):.4f}" for name in OWN_MEASURES)]
            for variant, takes in made.items()
        ],
    )
    for level, limits in (("draft", DRAFT_LIMITS), ("final", FINAL_LIMITS)):
        print(f"{sum(take.excess(limits) == 0 for take in full)} of {len(full)} first takes keep the {level} limits.")


if __name__ == "__main__":
    main()
