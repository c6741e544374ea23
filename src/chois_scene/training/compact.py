"""How the compact model is trained, and its usual data: demonstrations made from open motion capture."""

from pathlib import Path

import torch
from torch import Tensor

from ..data.corpus import Corpus
from ..data.sheet import draw_sheet
from ..interaction.denoiser import Denoiser, DenoiserConfig
from ..progress import Report
from .dataset import Dataset
from .distributed import BatchRng
from .job import TrainingJob
from .losses import LOSS_WEIGHTS, loss_terms
from .muon import Muon
from .trainer import TrainerConfig, TrainingModule

ON_DEMONSTRATIONS = TrainerConfig(48, 20_000, 200, warmup_steps=100, decay_share=0.7, max_grad_norm=1.0)
MUON_RATE, ADAMW_RATE = 3e-3, 1e-3
LEAST_SPREAD = 0.02
DEMONSTRATIONS, HELD_OUT_SHARE = 3000, 0.03
SHEET_ROWS = 8


class CompactModule(TrainingModule):
    """The dataset's last `held_out` takes are for validation. Muon trains the blocks' matrices, AdamW the rest."""

    denoiser: Denoiser

    def __init__(self, denoiser: Denoiser, dataset: Dataset, held_out: int, from_first_frame: bool = False) -> None:
        super().__init__()
        self.denoiser, self.loss_weights = denoiser, dict(LOSS_WEIGHTS)
        self._dataset, self._training, self._from_first_frame = dataset, len(dataset) - held_out, from_first_frame

    def forward(self, rng: BatchRng, half: bool, held_out: bool = False) -> dict[str, Tensor]:
        dataset, training = self._dataset, self._training
        if held_out and training == len(dataset):
            return {}
        if held_out:
            takes = len(dataset) - 1 - torch.arange(rng.batch) % (len(dataset) - training)
        else:
            takes = rng.choices(dataset.lengths[:training].float())
        return loss_terms(self.denoiser, dataset.batch(takes, rng), rng, half, self._from_first_frame)

    def optimisers(self, half: bool) -> list[tuple[torch.optim.Optimizer, float]]:
        matrices = [value for value in self.denoiser.blocks.parameters() if value.ndim == 2]
        others = [value for value in self.denoiser.parameters() if value not in set(matrices)]
        return [
            (Muon(matrices, weight_decay=0.02, half=half), MUON_RATE),
            (torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True), ADAMW_RATE),
        ]


def new_denoiser(dataset: Dataset, config: DenoiserConfig | None = None) -> Denoiser:
    denoiser = Denoiser(config or DenoiserConfig())
    denoiser.features.fit(dataset.features[::7].float(), LEAST_SPREAD)
    denoiser.conditions.fit(dataset.conditions[::7].float(), least_spread=0.05)
    return denoiser


def demonstrations_module(captures: Path, start: Denoiser | None, job: TrainingJob, report: Report) -> TrainingModule:
    """Demonstrations are slow to make, so they are kept in the training folder."""
    path, seed, count = job.out / "demonstrations.safetensors", job.settings.seed, job.settings.demonstrations
    assert count
    if not path.exists():
        report("Retargeting the clips", 0, 1)
        corpus, parts = Corpus(captures), []
        job.create_folder()
        shown = [corpus.demonstration(seed, index) for index in range(min(SHEET_ROWS, count))]
        draw_sheet(shown).save(job.out / "demonstrations.png")
        for index in range(count):
            parts.append(Dataset.of(*corpus.demonstration(seed, index)))
            report("Making demonstrations", index + 1, count)
        Dataset.joined(parts).save(path)
    dataset = Dataset.load(path)
    held_out = max(1, round(HELD_OUT_SHARE * len(dataset)))
    return CompactModule(start or new_denoiser(dataset), dataset, held_out)
