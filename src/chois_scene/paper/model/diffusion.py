"""The published cosine schedule of 1,000 steps, and its ancestral sampler."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ...errors import InputError
from ...interaction.devices import within_memory
from ..task import TASK_FRAMES
from .layout import CHANNELS
from .network import STEPS, Network, Told

GUIDED_BELOW = 10
_CURVE = np.cos((np.arange(STEPS + 1) / STEPS + 0.008) / 1.008 * np.pi / 2) ** 2
BETAS = np.minimum(1 - _CURVE[1:] / _CURVE[:-1], 0.999)
SIGNAL_POWER = np.append(np.cumprod(1 - BETAS), 1.0)
"""The paper's alpha-bar. The last entry serves as that of step -1."""

Guide = Callable[[Tensor, float], Tensor]
"""From a clean estimate and the step's variance, to a better one."""


def timesteps(count: int) -> list[int]:
    """From the noisiest. A shorter schedule keeps the last ten, for which the guidance's weights were chosen."""
    if not GUIDED_BELOW + 2 <= count <= STEPS:
        raise InputError(f"The published model takes {GUIDED_BELOW + 2} to {STEPS} denoising steps, not {count}.")
    early = np.linspace(STEPS - 1, GUIDED_BELOW, count - GUIDED_BELOW).round().astype(int)
    return [*early.tolist(), *range(GUIDED_BELOW - 1, -1, -1)]


def posterior(step: int, following: int) -> tuple[float, float, float]:
    """The weights of the clean estimate and of the noisy sample in the next one's mean, and its variance."""
    now, then = SIGNAL_POWER[[step, following]].tolist()
    beta = 1 - now / then
    return beta * then**0.5 / (1 - now), (1 - then) * (1 - beta) ** 0.5 / (1 - now), beta * (1 - then) / (1 - now)


@torch.no_grad()
@within_memory()
def sample_window(
    network: Network,
    told: Told,
    overlap: Float[Tensor, "known channels"],
    generator: torch.Generator,
    steps: int,
    guide: Guide,
    tick: Callable[[], None],
) -> Float[Tensor, "frames channels"]:
    """Scaled channels. After each step but the last, the first frames are overwritten with the clean `overlap`."""
    schedule = [*timesteps(steps), -1]
    noisy, *noises = torch.randn(len(schedule), TASK_FRAMES, CHANNELS, generator=generator).to(overlap.device)
    for (step, following), noise in zip(pairwise(schedule), noises):
        of_clean, of_noisy, variance = posterior(step, following)
        clean = network(noisy[None], torch.full([1], step, device=noisy.device), told)[0]
        clean = guide(clean, variance) if 0 < step < GUIDED_BELOW else clean
        noisy = of_clean * clean.clamp(-1, 1) + of_noisy * noisy + variance**0.5 * noise
        if step:
            noisy[: len(overlap)] = overlap
        tick()
    return noisy
