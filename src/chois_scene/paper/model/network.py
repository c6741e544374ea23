"""The published denoiser: a post-norm transformer with one token for each frame."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from ...interaction.adapter import BASIS_POINTS
from ..task import TASK_FRAMES
from .layout import CHANNELS, MinMax
from .requirements import PUBLISHED

STEPS, SHAPE_WIDTH, TIME_FREQUENCIES = 1000, 256, 32
Dropout = Callable[[Tensor], Tensor]
_KEEP_ALL = nn.Identity()


@dataclass(frozen=True)
class NetworkConfig:
    width: int = 512
    layers: int = 4
    heads: int = 4
    head_width: int = 256
    text_width: int = 512


@dataclass(frozen=True)
class Told:
    """The conditions of a batch of windows."""

    motion: Float[Tensor, "batch frames channels"]
    """Zero where it is hidden."""
    valid: Bool[Tensor, "batch frames"]
    bps: Float[Tensor, "batch 1024 3"]
    text: Float[Tensor, "batch text"]


class Layer(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, inner, self.heads = config.width, config.heads * config.head_width, config.heads
        self.query, self.key, self.value = (nn.Linear(width, inner) for _ in range(3))
        self.mix, self.up, self.down = nn.Linear(inner, width), nn.Linear(width, width), nn.Linear(width, width)
        self.attention_norm, self.mlp_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, tokens: Float[Tensor, "batch tokens width"], valid: Tensor, drop: Dropout) -> Tensor:
        """As released, padding is set to zero but is still attended to."""
        q, k, v = (
            part(tokens).unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in (self.query, self.key, self.value)
        )
        attended = drop((q @ k.mT * q.shape[-1] ** -0.5).softmax(dim=-1)) @ v
        tokens = valid * self.attention_norm(tokens + drop(self.mix(attended.transpose(1, 2).flatten(2))))
        return valid * self.mlp_norm(tokens + drop(self.down(self.up(tokens).relu())))


class Network(nn.Module):
    kind = PUBLISHED
    """In its model files."""
    position: Tensor
    times: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config, self.scale, width = config, MinMax(), config.width
        self.embed_shape = nn.Sequential(nn.Linear(3 * BASIS_POINTS, 512), nn.ReLU(), nn.Linear(512, SHAPE_WIDTH))
        self.embed_text = nn.Linear(config.text_width, width)
        self.embed_time = nn.Sequential(nn.Linear(2 * TIME_FREQUENCIES, 256), nn.GELU(), nn.Linear(256, width))
        self.embed_frames = nn.Linear(2 * CHANNELS + SHAPE_WIDTH, width)
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.layers))
        self.out = nn.Linear(width, CHANNELS)
        angles = torch.arange(1, TASK_FRAMES + 2).double()[:, None] / 1e4 ** (
            torch.arange(0, width, 2).double() / width
        )
        position = torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).float()
        self.register_buffer("position", position, persistent=False)
        # A table, since Apple's GPU has neither float64 nor logspace.
        angles = torch.arange(STEPS)[:, None] * torch.logspace(0, -4, TIME_FREQUENCIES, dtype=torch.double)
        self.register_buffer("times", torch.cat([angles.sin(), angles.cos()], dim=1).float(), persistent=False)

    def time_embedding(self, step: Int[Tensor, "batch"]) -> Float[Tensor, "batch width"]:
        return self.embed_time(self.times[step])

    def forward(
        self, noisy: Float[Tensor, "batch frames channels"], step: Tensor, told: Told, drop: Dropout = _KEEP_ALL
    ) -> Float[Tensor, "batch frames channels"]:
        """The estimate of the clean, scaled window."""
        shape = self.embed_shape(told.bps.flatten(1))[:, None].expand(-1, noisy.shape[1], -1)
        summary = self.time_embedding(step) + self.embed_text(told.text)
        frames = self.embed_frames(torch.cat([noisy, shape, told.motion], dim=-1))
        tokens = torch.cat([summary[:, None], frames], dim=1) + self.position
        valid = nn.functional.pad(told.valid, (1, 0), value=True)[..., None]
        for layer in self.layers:
            tokens = layer(tokens, valid, drop)
        return self.out(tokens[:, 1:]).float()
