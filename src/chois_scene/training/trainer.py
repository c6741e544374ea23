"""The optimisation loop, with checkpoints from which it resumes exactly."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from ..errors import check_format
from ..interaction.denoiser import Denoiser
from ..paper.model.network import Network
from ..paths import replacing
from .team import Draws, Team

FORMAT = 1
AVERAGE_AFTER_STEPS, AVERAGE_DECAY = 100, 0.995
VALIDATION_WINDOWS = 192


@dataclass(frozen=True)
class Recipe:
    batch: int
    steps: int
    checkpoint_steps: int
    warm_up_steps: int = 1
    decay_share: float = 0.0
    """The rate is constant, then falls to zero over this last share of the steps."""
    largest_gradient: float = float("inf")
    average_every: int = 0
    """Steps between updates of the weights' moving average, if there is to be one."""

    def rate_factor(self, step: int) -> float:
        falling = (self.steps - step) / (self.decay_share * self.steps) if self.decay_share else 1.0
        return min(1.0, (step + 1) / self.warm_up_steps, falling)


class Lesson(nn.Module):
    """A model with its data and its loss."""

    denoiser: Denoiser | Network
    weights: Mapping[str, float]

    def forward(self, draws: Draws, half: bool, held_out: bool = False) -> dict[str, Tensor]:
        """The unweighted terms of one batch. `half` runs the network in bfloat16."""
        raise NotImplementedError

    def optimisers(self, half: bool) -> list[tuple[torch.optim.Optimizer, float]]:
        """Each with its full rate."""
        raise NotImplementedError


class Trainer:
    def __init__(self, lesson: Lesson, recipe: Recipe, seed: int, team: Team, half: bool) -> None:
        self.lesson, self.recipe, self.step = lesson.to(team.device), recipe, 0
        self._team, self._half, self._own = team, half, team.share_of(recipe.batch)
        self._generator, self._optimisers = torch.Generator().manual_seed(seed), lesson.optimisers(half)
        self._together = DistributedDataParallel(lesson, broadcast_buffers=False) if team.size > 1 else lesson
        self.result = deepcopy(lesson.denoiser) if recipe.average_every else lesson.denoiser
        """The weights to sample with."""

    def run(self) -> Iterator[float]:
        """Train until the recipe's steps are done, yielding each step's loss."""
        recipe = self.recipe
        while self.step < recipe.steps:
            terms = self._together(Draws(self._generator, recipe.batch, self._own, self._team.device), self._half)
            loss = torch.stack([self.lesson.weights[name] * term for name, term in terms.items()]).sum()
            loss.backward()
            nn.utils.clip_grad_norm_(self.lesson.parameters(), recipe.largest_gradient)
            for optimiser, rate in self._optimisers:
                optimiser.param_groups[0]["lr"] = rate * recipe.rate_factor(self.step)
                optimiser.step()
                optimiser.zero_grad()
            self.step += 1
            if recipe.average_every:
                self._average()
            yield self._team.mean(loss)

    @torch.no_grad()
    def _average(self) -> None:
        """At first it is a copy, and its memory then grows."""
        since = max(self.step - AVERAGE_AFTER_STEPS, 0)
        if not since or self.step % self.recipe.average_every == 0:
            decay = min(1 - (1 + since) ** (-2 / 3), AVERAGE_DECAY)
            for mean, value in zip(self.result.parameters(), self.lesson.denoiser.parameters()):
                mean.lerp_(value, 1 - decay)

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        """Each loss term on held-out windows, the same ones with the same noise every time."""
        windows = min(4 * self.recipe.batch, VALIDATION_WINDOWS)
        draws = Draws(torch.Generator().manual_seed(0), windows, slice(None), self._team.device)
        return {name: term.item() for name, term in self.lesson(draws, self._half, held_out=True).items()}

    def save(self, path: Path) -> None:
        state = {
            "format": FORMAT,
            "step": self.step,
            "denoiser": self.lesson.denoiser.state_dict(),
            "average": self.result.state_dict() if self.recipe.average_every else None,
            "optimisers": [optimiser.state_dict() for optimiser, _ in self._optimisers],
            "generator": self._generator.get_state(),
        }
        with replacing(path) as partial:
            torch.save(state, partial)

    def restore(self, path: Path) -> None:
        state = torch.load(path, map_location="cpu", weights_only=True)
        check_format(path, state["format"], FORMAT, "checkpoint")
        self.step = state["step"]
        self.lesson.denoiser.load_state_dict(state["denoiser"])
        self.result.load_state_dict(state.get("average") or state["denoiser"])
        self._generator.set_state(state["generator"])
        for (optimiser, _), saved in zip(self._optimisers, state["optimisers"]):
            optimiser.load_state_dict(saved)
