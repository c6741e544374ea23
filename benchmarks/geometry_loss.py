"""Two short trainings of a small model, alike but for the geometry loss, and their unguided first takes.

python benchmarks/geometry_loss.py runs/model/demonstrations.safetensors [--steps 800] [--every 5]
"""

import argparse
from pathlib import Path

import torch
from quality import planned_tasks, print_ablation

from chois_scene.interaction.denoiser import Denoiser, DenoiserConfig
from chois_scene.training.dataset import Dataset
from chois_scene.training.job import fresh_denoiser
from chois_scene.training.losses import LossWeights
from chois_scene.training.trainer import Recipe, Trainer

SMALL = DenoiserConfig(width=128, layers=4, hidden=384)
LOSSES = {"with the geometry loss": LossWeights(), "without": LossWeights(geometry=0.0)}


def trained(dataset: Dataset, weights: LossWeights, steps: int) -> Denoiser:
    recipe = Recipe(batch=32, weights=weights)
    trainer = Trainer(fresh_denoiser(dataset, 0, SMALL), dataset, recipe, 0, torch.device("cpu"))
    list(trainer.run(steps))
    print(f"Geometry weight {weights.geometry}: held-out error {100 * trainer.validate()['geometry']:.3f} cm.\n")
    return trainer.denoiser.eval()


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
