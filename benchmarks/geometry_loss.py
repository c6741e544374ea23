"""Two short trainings of a small model, alike but for the geometry loss, and their unguided first takes.

python benchmarks/geometry_loss.py runs/model/demonstrations.safetensors [--steps 800] [--every 5]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch
from quality import planned_tasks, print_ablation

from chois_scene.interaction.animators import Compact
from chois_scene.interaction.denoiser import DenoiserConfig
from chois_scene.training.compact import ON_DEMONSTRATIONS, CompactLesson, fresh_denoiser
from chois_scene.training.dataset import Dataset
from chois_scene.training.losses import LossWeights
from chois_scene.training.team import Team
from chois_scene.training.trainer import Trainer

SMALL = DenoiserConfig(width=128, layers=4, hidden=384)
LOSSES = {"with the geometry loss": LossWeights(), "without": LossWeights(geometry=0.0)}


def trained(dataset: Dataset, weights: LossWeights, steps: int) -> Compact:
    lesson = CompactLesson(fresh_denoiser(dataset, 0, SMALL), dataset, len(dataset) // 30, weights)
    trainer = Trainer(lesson, replace(ON_DEMONSTRATIONS, batch=32, steps=steps), 0, Team(torch.device("cpu")), False)
    list(trainer.run())
    print(f"Geometry weight {weights.geometry}: held-out error {100 * trainer.validate()['geometry']:.3f} cm.\n")
    return Compact(lesson.denoiser.eval())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("demonstrations", type=Path)
    parser.add_argument("--steps", type=int, default=800)
    parser.add_argument("--every", type=int, default=5)
    args = parser.parse_args()
    dataset = Dataset.load(args.demonstrations)
    variants = {name: (trained(dataset, weights, args.steps), (), True) for name, weights in LOSSES.items()}
    print_ablation(planned_tasks(args.every), variants)


if __name__ == "__main__":
    main()
