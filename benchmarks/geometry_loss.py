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
from chois_scene.interaction.weights import Model
from chois_scene.training.compact import ON_DEMONSTRATIONS, CompactModule, new_denoiser
from chois_scene.training.dataset import Dataset
from chois_scene.training.distributed import ProcessGroup
from chois_scene.training.losses import LOSS_WEIGHTS
from chois_scene.training.trainer import Trainer

SMALL = DenoiserConfig(width=128, layers=4, hidden=384)
LOSSES = {"with the geometry loss": LOSS_WEIGHTS["geometry"], "without": 0.0}


def trained(dataset: Dataset, weight: float, steps: int) -> Model:
    torch.manual_seed(0)
    module = CompactModule(new_denoiser(dataset, SMALL), dataset, len(dataset) // 30)
    module.loss_weights["geometry"] = weight
    trainer = Trainer(
        module, replace(ON_DEMONSTRATIONS, batch=32, steps=steps), 0, ProcessGroup(torch.device("cpu")), False
    )
    list(trainer.run())
    print(f"Geometry weight {weight}: held-out error {100 * trainer.validate()['geometry']:.3f} cm.\n")
    denoiser = module.denoiser.eval()
    return Model(denoiser, Compact(denoiser), steps, version="", device="cpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("demonstrations", type=Path)
    parser.add_argument("--steps", type=int, default=800)
    parser.add_argument("--every", type=int, default=5)
    args = parser.parse_args()
    dataset = Dataset.load(args.demonstrations)
    variants = {name: (trained(dataset, weight, args.steps), (), True) for name, weight in LOSSES.items()}
    print_ablation(planned_tasks(args.every), variants)


if __name__ == "__main__":
    main()
