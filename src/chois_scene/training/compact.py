"""How the compact model is trained, and its usual data: demonstrations made from open motion capture."""

from dataclasses import replace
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
LEAST_SPREAD, LEAST_NEW_SPREAD = 0.02, 0.15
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
    denoiser = Denoiser(replace(config or DenoiserConfig(), layout=dataset.layout))
    denoiser.features.fit(dataset.features[::7].float(), LEAST_SPREAD)
    denoiser.conditions.fit(dataset.conditions[::7].float(), least_spread=0.05)
    return denoiser


def adapted(denoiser: Denoiser, dataset: Dataset) -> Denoiser:
    """For data of a later layout: standardised anew, and deaf at first to the conditions that it has never had."""
    if denoiser.config.layout == dataset.layout:
        return denoiser
    new, weights, frames = new_denoiser(dataset, denoiser.config), denoiser.state_dict(), denoiser.config.token_frames
    if denoiser.config.layout > dataset.layout:  # an earlier release's folder: its checkpoint has the weights
        return new
    known = len(denoiser.conditions.mean)
    new.conditions.mean[:known], new.conditions.spread[:known] = denoiser.conditions.mean, denoiser.conditions.spread
    new.conditions.spread[known:].clamp_(min=LEAST_NEW_SPREAD)
    old = weights["embed_conditions.weight"].unflatten(1, (frames, -1))
    added = old.new_zeros(*old.shape[:2], len(new.conditions.mean) - known)
    weights["embed_conditions.weight"] = torch.cat([old[..., :known], added, old[..., known:]], dim=2).flatten(1)
    scale = (denoiser.features.spread / new.features.spread).repeat(frames)
    weights["out.weight"] = weights["out.weight"] * scale[:, None]
    weights["out.bias"] = weights["out.bias"] * scale + new.features(denoiser.features.mean).repeat(frames)
    standardisers = {name: value for name, value in new.named_buffers() if name.endswith(("mean", "spread"))}
    new.load_state_dict(weights | standardisers)
    return new


def demonstrations_module(captures: Path, start: Denoiser | None, job: TrainingJob, report: Report) -> TrainingModule:
    """Demonstrations are slow to make, so they are kept in the training folder."""
    path, seed, count = job.out / "demonstrations.safetensors", job.settings.seed, job.settings.demonstrations
    assert count
    if not path.exists():
        report("Retargeting the clips", 0, 1)
        corpus, parts = Corpus.read(captures), []
        job.create_folder()
        shown = [corpus.clip(seed, index) for index in range(min(SHEET_ROWS, count))]
        draw_sheet(shown).save(job.out / "demonstrations.png")
        for index in range(count):
            clip = corpus.clip(seed, index)
            parts.append(Dataset.of(clip.timeline, clip.motion, manner=clip.manner))
            report("Making demonstrations", index + 1, count)
        Dataset.joined(parts).save(path)
    dataset = Dataset.load(path)
    held_out = max(1, round(HELD_OUT_SHARE * len(dataset)))
    return CompactModule(adapted(start, dataset) if start else new_denoiser(dataset), dataset, held_out)
