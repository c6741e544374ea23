"""The noise schedule, and the sampler for one window."""

from collections.abc import Callable

import torch
from jaxtyping import Bool, Float
from torch import Tensor

from .adapter import Conditions
from .denoiser import Denoiser

STEPS = 10
NOISE_SHIFT = 3.0
"""A window's channels are so redundant that its gait is settled at very high noise: the schedule dwells there."""

Guide = Callable[[Tensor, int], Tensor]
"""From a clean estimate and the number of steps left, to a better one."""


def signal_and_noise(level: Float[Tensor, "*batch"]) -> tuple[Tensor, Tensor]:
    """A shifted cosine schedule, from clean at level 0 to pure noise at level 1."""
    signal, noise = torch.cos(level * torch.pi / 2).clamp(min=0), NOISE_SHIFT * torch.sin(level * torch.pi / 2)
    return signal / torch.hypot(signal, noise), noise / torch.hypot(signal, noise)


@torch.no_grad()
def sample_window(
    denoiser: Denoiser,
    conditions: Conditions,
    noise: Float[Tensor, "frames features"],
    history: Float[Tensor, "frames features"],
    known: Bool[Tensor, "frames"],
    steps: int,
    guide: Guide,
) -> Float[Tensor, "frames features"]:
    """Deterministic (DDIM) sampling of standardised features."""
    levels = torch.linspace(1, 0, steps + 1, device=noise.device)
    signal, spread = signal_and_noise(levels)
    noisy, embedded = noise, denoiser.embedded(known[None], conditions)
    for step in range(steps):
        given = torch.where(known[:, None], history, noisy)
        clean = guide(denoiser.denoised(given[None], levels[step, None], embedded)[0], steps - 1 - step)
        noisy = signal[step + 1] * clean + spread[step + 1] * (noisy - signal[step] * clean) / spread[step]
    return noisy
