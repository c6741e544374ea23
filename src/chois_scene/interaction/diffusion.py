"""The noise schedule, and the sampler for one window."""

from collections.abc import Callable

import torch
from jaxtyping import Bool, Float
from torch import Tensor

from .adapter import Conditions
from .denoiser import Denoiser

STEPS = 6
STEP_POWER = 1.28
"""The steps shorten towards the end, since the last one drops whatever detail is still below the noise."""
NOISE_SHIFT = 3.0
"""A window's channels are so redundant that its gait is settled at very high noise: the schedule dwells there."""

Guide = Callable[[Tensor, int], Tensor]
"""From a clean estimate and the number of steps left, to a better one."""


def signal_and_noise(level: Float[Tensor, "*batch"]) -> tuple[Tensor, Tensor]:
    """A shifted cosine schedule, from clean at level 0 to pure noise at level 1."""
    signal, noise = torch.cos(level * torch.pi / 2).clamp(min=0), NOISE_SHIFT * torch.sin(level * torch.pi / 2)
    return signal / torch.hypot(signal, noise), noise / torch.hypot(signal, noise)


@torch.inference_mode()
def sample_window(
    denoiser: Denoiser,
    conditions: Conditions,
    noise: Float[Tensor, "frames features"],
    history: Float[Tensor, "frames features"],
    known: Bool[Tensor, "frames"],
    steps: int,
    guide: Guide | None,
    guided_steps: int | None = None,
) -> Float[Tensor, "frames features"]:
    """Deterministic sampling of standardised features, by the second-order DPM-Solver++(2M) of Lu et al. (2022)."""
    levels = torch.linspace(1, 0, steps + 1, device=noise.device) ** STEP_POWER
    signal, spread = signal_and_noise(levels)
    strides = (signal / spread).log().diff()  # the first and the last are endless, and so of first order
    noisy, clean, embedded = noise, noise, denoiser.embedded(known[None], conditions)
    for step in range(steps):
        given, left = torch.where(known[:, None], history, noisy), steps - 1 - step
        estimate = denoiser.denoised(given[None], levels[step, None], embedded)[0]
        trend = (estimate - clean) * strides[step] / (2 * strides[step - 1]) if step > 1 and left else 0.0
        clean = guide(estimate, left) if guide and left < (guided_steps or steps) else estimate
        ahead = clean + trend
        noisy = signal[step + 1] * ahead + spread[step + 1] * (noisy - signal[step] * ahead) / spread[step]
    return noisy
