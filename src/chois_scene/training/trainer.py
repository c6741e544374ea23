"""The optimisation loop, with checkpoints from which it resumes exactly."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from ..errors import InputError
from ..interaction.denoiser import Denoiser
from .dataset import Dataset
from .losses import LossWeights, loss_terms
from .muon import Muon

FORMAT = 1


@dataclass(frozen=True)
class Recipe:
    batch: int = 48
    muon_rate: float = 3e-3
    adamw_rate: float = 1e-3
    warm_up_steps: int = 100
    decay_share: float = 0.7
    """The rate is constant, then falls to zero over this last share of the steps."""
    held_out_share: float = 0.03
    weights: LossWeights = field(default_factory=LossWeights)

    def rate_factor(self, step: int, steps: int) -> float:
        return min(1.0, (step + 1) / self.warm_up_steps, (steps - step) / (self.decay_share * steps))


class Trainer:
    """Muon for the transformer's matrices, AdamW for the rest."""

    def __init__(self, denoiser: Denoiser, dataset: Dataset, recipe: Recipe, seed: int, device: torch.device) -> None:
        self.denoiser, self.dataset, self.recipe, self.device = denoiser.to(device).train(), dataset, recipe, device
        self.step = 0
        self._generator = torch.Generator().manual_seed(seed)
        self._held_out = max(1, round(recipe.held_out_share * len(dataset)))
        # Without hardware for it, bfloat16 is emulated and far slower than float32.
        self._half = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
        hidden = {name for name, value in denoiser.named_parameters() if name.startswith("blocks") and value.ndim == 2}
        groups = [[v for name, v in denoiser.named_parameters() if (name in hidden) == kind] for kind in (True, False)]
        self._optimisers: list[torch.optim.Optimizer] = [
            Muon(groups[0], weight_decay=0.02, half=self._half),
            torch.optim.AdamW(groups[1], betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]

    def run(self, steps: int) -> Iterator[float]:
        """Train until `steps` are done, yielding each step's loss."""
        chances = self.dataset.lengths[: -self._held_out].float()
        while self.step < steps:
            takes = torch.multinomial(chances, self.recipe.batch, replacement=True, generator=self._generator)
            terms = self._terms(takes, self._generator)
            loss = torch.stack([getattr(self.recipe.weights, name) * term for name, term in terms.items()]).sum()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.denoiser.parameters(), 1.0)
            for optimiser, rate in zip(self._optimisers, (self.recipe.muon_rate, self.recipe.adamw_rate)):
                optimiser.param_groups[0]["lr"] = rate * self.recipe.rate_factor(self.step, steps)
                optimiser.step()
                optimiser.zero_grad()
            self.step += 1
            yield loss.item()

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        """Each loss term on the held-out demonstrations, with the same windows and noise every time."""
        takes = len(self.dataset) - 1 - torch.arange(4 * self.recipe.batch) % self._held_out
        return {name: term.item() for name, term in self._terms(takes, torch.Generator().manual_seed(0)).items()}

    def save(self, path: Path) -> None:
        state = {
            "format": FORMAT,
            "step": self.step,
            "denoiser": self.denoiser.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "generator": self._generator.get_state(),
        }
        partial = path.with_name(path.name + ".partial")
        torch.save(state, partial)
        partial.replace(path)

    def restore(self, path: Path) -> None:
        state = torch.load(path, map_location="cpu", weights_only=True)
        if state["format"] != FORMAT:
            raise InputError(f"{path} has checkpoint format {state['format']}; this release reads {FORMAT}. Upgrade.")
        self.step = state["step"]
        self.denoiser.load_state_dict(state["denoiser"])
        self._generator.set_state(state["generator"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"]):
            optimiser.load_state_dict(saved)

    def _terms(self, takes: Tensor, generator: torch.Generator) -> dict[str, Tensor]:
        return loss_terms(self.denoiser, self.dataset.batch(takes, generator, self.device), generator, self._half)
