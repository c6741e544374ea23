"""The optimisation loop, with checkpoints from which it resumes exactly."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from ..errors import check_format
from ..paths import replacing
from .distributed import BatchRng, ProcessGroup

FORMAT = 1
EMA_AFTER_STEPS, EMA_DECAY = 100, 0.995
VALIDATION_WINDOWS = 192


@dataclass(frozen=True)
class TrainerConfig:
    batch: int
    steps: int
    checkpoint_steps: int
    warmup_steps: int = 1
    decay_share: float = 0.0
    """The learning rate is constant, then falls to zero over this last share of the steps."""
    max_grad_norm: float = float("inf")
    ema_every: int = 0
    """Steps between updates of the weights' exponential moving average (EMA); 0 for none."""

    def lr_factor(self, step: int) -> float:
        falling = (self.steps - step) / (self.decay_share * self.steps) if self.decay_share else 1.0
        return min(1.0, (step + 1) / self.warmup_steps, falling)


class TrainingModule(nn.Module):
    """A network with its data, its loss and its optimisers: all that the trainer is told about a model."""

    denoiser: Any
    """The network to train, of any kind that `save_model` writes."""
    loss_weights: dict[str, float]

    def forward(self, rng: BatchRng, half: bool, held_out: bool = False) -> dict[str, Tensor]:
        """The unweighted terms of one batch. `half` runs the network in bfloat16."""
        raise NotImplementedError

    def optimisers(self, half: bool) -> list[tuple[torch.optim.Optimizer, float]]:
        """Each with its peak learning rate."""
        raise NotImplementedError


class Trainer:
    def __init__(
        self, module: TrainingModule, config: TrainerConfig, seed: int, group: ProcessGroup, half: bool
    ) -> None:
        self.module, self.config, self.step = module.to(group.device), config, 0
        self._group, self._half, self._shard = group, half, group.shard(config.batch)
        self._generator, self._optimisers = torch.Generator().manual_seed(seed), module.optimisers(half)
        self._parallel = DistributedDataParallel(module, broadcast_buffers=False) if group.size > 1 else module
        self.result = deepcopy(module.denoiser) if config.ema_every else module.denoiser
        """The weights to sample with."""

    def run(self) -> Iterator[float]:
        """Train up to `config.steps`, yielding each step's loss."""
        config = self.config
        while self.step < config.steps:
            terms = self._parallel(BatchRng(self._generator, config.batch, self._shard, self._group.device), self._half)
            loss = torch.stack([self.module.loss_weights[name] * term for name, term in terms.items()]).sum()
            loss.backward()
            nn.utils.clip_grad_norm_(self.module.parameters(), config.max_grad_norm)
            for optimiser, rate in self._optimisers:
                optimiser.param_groups[0]["lr"] = rate * config.lr_factor(self.step)
                optimiser.step()
                optimiser.zero_grad()
            self.step += 1
            if config.ema_every:
                self._update_ema()
            yield self._group.mean(loss)

    @torch.no_grad()
    def _update_ema(self) -> None:
        """It copies the weights for the first `EMA_AFTER_STEPS`, and its decay then rises to `EMA_DECAY`."""
        since = max(self.step - EMA_AFTER_STEPS, 0)
        if not since or self.step % self.config.ema_every == 0:
            decay = min(1 - (1 + since) ** (-2 / 3), EMA_DECAY)
            for mean, value in zip(self.result.parameters(), self.module.denoiser.parameters()):
                mean.lerp_(value, 1 - decay)

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        """Each loss term on held-out windows, the same ones with the same noise every time."""
        windows = min(4 * self.config.batch, VALIDATION_WINDOWS)
        rng = BatchRng(torch.Generator().manual_seed(0), windows, slice(None), self._group.device)
        return {name: term.item() for name, term in self.module(rng, self._half, held_out=True).items()}

    def save(self, path: Path) -> None:
        state = {
            "format": FORMAT,
            "step": self.step,
            "denoiser": self.module.denoiser.state_dict(),
            "average": self.result.state_dict() if self.config.ema_every else None,
            "optimisers": [optimiser.state_dict() for optimiser, _ in self._optimisers],
            "generator": self._generator.get_state(),
        }
        with replacing(path) as partial:
            torch.save(state, partial)

    def restore(self, path: Path) -> None:
        state = torch.load(path, map_location="cpu", weights_only=True)
        check_format(path, state["format"], FORMAT, "checkpoint")
        self.step = state["step"]
        self.module.denoiser.load_state_dict(state["denoiser"])
        self.result.load_state_dict(state.get("average") or state["denoiser"])
        self._generator.set_state(state["generator"])
        for (optimiser, _), saved in zip(self._optimisers, state["optimisers"]):
            optimiser.load_state_dict(saved)
