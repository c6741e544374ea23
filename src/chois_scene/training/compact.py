"""How the compact model learns: from demonstrations, or from windows of paired data."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import torch
from torch import Tensor

from ..body.retargeting import to_bundled
from ..interaction.denoiser import Denoiser, DenoiserConfig
from ..paper.paired_clips import Clip, Prop
from ..paper.task import TASK_FRAMES
from ..paper.task_timeline import derived_schedule
from ..progress import Report
from .dataset import Dataset
from .losses import LossWeights, loss_terms
from .muon import Muon
from .team import Draws
from .trainer import Lesson, Recipe

ON_DEMONSTRATIONS = Recipe(48, 20_000, 200, warm_up_steps=100, decay_share=0.7, largest_gradient=1.0)
ON_CAPTURES = replace(ON_DEMONSTRATIONS, batch=32, steps=1200, warm_up_steps=30, average_every=1)
MUON_RATE, ADAMW_RATE = 3e-3, 1e-3
LEAST_SPREAD = 0.02
EARLY_STARTS, START_EVERY = (5, 10, 15, 20), 30
"""The paper's task begins before the object is touched, so more windows begin early in a clip."""


class CompactLesson(Lesson):
    """The dataset's last `held_out` takes are not learned. Muon has the transformer's matrices, and AdamW the rest."""

    denoiser: Denoiser

    def __init__(
        self, denoiser: Denoiser, dataset: Dataset, held_out: int, weights: LossWeights, from_first_frame: bool = False
    ) -> None:
        super().__init__()
        self.denoiser, self.weights = denoiser, asdict(weights)
        self._dataset, self._learned, self._from_first_frame = dataset, len(dataset) - held_out, from_first_frame

    def forward(self, draws: Draws, half: bool, held_out: bool = False) -> dict[str, Tensor]:
        dataset, learned = self._dataset, self._learned
        if held_out and learned == len(dataset):
            return {}
        if held_out:
            takes = len(dataset) - 1 - torch.arange(draws.batch) % (len(dataset) - learned)
        else:
            takes = draws.choices(dataset.lengths[:learned].float())
        return loss_terms(self.denoiser, dataset.batch(takes, draws), draws, half, self._from_first_frame)

    def optimisers(self, half: bool) -> list[tuple[torch.optim.Optimizer, float]]:
        named = dict(self.denoiser.named_parameters())
        hidden = {name for name, value in named.items() if name.startswith("blocks") and value.ndim == 2}
        matrices, others = ([value for name, value in named.items() if (name in hidden) == kind] for kind in (1, 0))
        return [
            (Muon(matrices, weight_decay=0.02, half=half), MUON_RATE),
            (torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True), ADAMW_RATE),
        ]


def fresh_denoiser(dataset: Dataset, seed: int, config: DenoiserConfig | None = None) -> Denoiser:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        denoiser = Denoiser(config or DenoiserConfig())
    denoiser.features.fit(dataset.features[::7].float(), LEAST_SPREAD)
    denoiser.conditions.fit(dataset.conditions[::7].float(), least_spread=0.05)
    return denoiser


def widened(denoiser: Denoiser, dataset: Dataset) -> Denoiser:
    """Real people stray from a derived schedule much farther than demonstrations do from a planned one."""
    spread = (dataset.features[::7].float() - denoiser.features.mean).square().mean(dim=0).sqrt()
    denoiser.features.spread.clamp_(min=spread)
    return denoiser


def learning_windows(clips: Sequence[Clip], report: Report) -> list[Dataset]:
    """Of each clip and its mirror image."""
    props = {clip.prop: _mirrored(clip.prop) for clip in {clip.prop: clip for clip in clips}.values()}
    windows = []
    for number, clip in enumerate(clips, 1):
        room = len(clip) - TASK_FRAMES
        starts = [start for start in (*EARLY_STARTS, *range(0, room + 1, START_EVERY)) if start <= room]
        windows += [window_of(one, start) for one in (clip, clip.mirrored(props[clip.prop])) for start in starts]
        report("Cutting windows", number, len(clips))
    return windows


def window_of(clip: Clip, start: int) -> Dataset:
    """With the schedule that `sample` would derive, so that the model learns how people depart from it."""
    task, motion = clip.window(start)
    return Dataset.of(derived_schedule(task), to_bundled(motion))


def _mirrored(prop: Prop) -> Prop:
    return Prop(prop.name, prop.part.copy().apply_transform(np.diag([-1.0, 1, 1, 1])))
