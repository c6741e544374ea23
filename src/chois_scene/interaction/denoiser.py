"""The conditional transformer that predicts a clean window from a noisy one."""

from copy import deepcopy
from dataclasses import dataclass

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn.functional import gelu

from .adapter import BASIS_POINTS, CAPTION_BUCKETS, Conditions
from .conditions import LAYOUT, WIDTHS
from .features import FEATURE_WIDTH
from .packed_layers import Product, in_bfloat16, packed, with_float16_weights

WINDOW_FRAMES = 120


@dataclass(frozen=True)
class DenoiserConfig:
    width: int = 256
    layers: int = 8
    heads: int = 4
    hidden: int = 768
    token_frames: int = 4
    layout: int = LAYOUT
    """Of its conditions."""


@dataclass(frozen=True)
class Embedded:
    """A window's conditions as the network reads them, which is the same in every denoising step."""

    summary: Float[Tensor, "batch width"]
    tokens: Float[Tensor, "batch tokens width"]


class Standardiser(nn.Module):
    """Gives each channel zero mean and unit spread over the training set."""

    mean: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def fit(self, rows: Float[Tensor, "rows width"], least_spread: float) -> None:
        self.mean.copy_(rows.mean(dim=0))
        self.spread.copy_(rows.std(dim=0).clamp(min=least_spread))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.spread

    def undo(self, values: Tensor) -> Tensor:
        return values * self.spread + self.mean


class Block(nn.Module):
    def __init__(self, config: DenoiserConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.attention_norm, self.mlp_norm = nn.LayerNorm(config.width), nn.LayerNorm(config.width)
        self.qkv = nn.Linear(config.width, 3 * config.width, bias=False)
        self.mix = nn.Linear(config.width, config.width, bias=False)
        self.up = nn.Linear(config.width, config.hidden, bias=False)
        self.down = nn.Linear(config.hidden, config.width, bias=False)
        nn.init.zeros_(self.mix.weight)
        nn.init.zeros_(self.down.weight)

    def forward(
        self, tokens: Float[Tensor, "batch tokens width"], bias: Float[Tensor, "batch*heads tokens tokens"]
    ) -> Tensor:
        batch, count, width = tokens.shape
        qkv = self.qkv(self.attention_norm(tokens)).to(tokens.dtype).view(batch, count, 3, self.heads, -1)
        q, k, v = qkv.permute(2, 0, 3, 1, 4).flatten(1, 2).unbind()
        # On so few tokens this is quicker on a CPU than the fused kernel.
        attended = torch.baddbmm(bias, q, k.mT, alpha=(width // self.heads) ** -0.5).softmax(dim=-1).bmm(v)
        tokens = tokens + self.mix(attended.view(batch, self.heads, count, -1).transpose(1, 2).flatten(2))
        return tokens + self.down(gelu(self.up(self.mlp_norm(tokens))))


class Denoiser(nn.Module):
    """Noise level, caption and shape form one extra token. Each of the others holds a few frames."""

    bias: Tensor
    frequencies: Tensor

    def __init__(self, config: DenoiserConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.features, self.conditions = Standardiser(FEATURE_WIDTH), Standardiser(WIDTHS[config.layout])
        self.embed_motion = nn.Linear(config.token_frames * FEATURE_WIDTH, width)
        self.embed_conditions = nn.Linear(config.token_frames * (WIDTHS[config.layout] + 1), width)
        self.embed_noise = nn.Sequential(nn.Linear(32, width), nn.SiLU(), nn.Linear(width, width))
        self.embed_shape = nn.Sequential(nn.Linear(3 * BASIS_POINTS, 96), nn.SiLU(), nn.Linear(96, width))
        self.embed_caption = nn.EmbeddingBag(CAPTION_BUCKETS, width, padding_idx=0)
        self.position = nn.Parameter(0.1 * torch.randn(WINDOW_FRAMES // config.token_frames, width))
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.out_norm = nn.LayerNorm(width)
        self.out = nn.Linear(width, config.token_frames * FEATURE_WIDTH)
        nn.init.zeros_(self.embed_caption.weight)  # so a word never seen in training adds nothing
        nn.init.zeros_(self.out.weight)
        self.register_buffer("bias", _neighbourhoods(len(self.position), config.heads), persistent=False)
        self.register_buffer("frequencies", torch.logspace(0, 2, 16), persistent=False)  # Apple's GPUs lack this call

    def forward(
        self,
        noisy: Float[Tensor, "batch frames features"],
        level: Float[Tensor, "batch"],
        known: Bool[Tensor, "batch frames"],
        conditions: Conditions,
    ) -> Float[Tensor, "batch frames features"]:
        """Standardised features in and out. Where `known`, `noisy` holds the motion so far instead of noise."""
        return self.denoised(noisy, level, self.embedded(known, conditions))

    def embedded(self, known: Bool[Tensor, "batch frames"], conditions: Conditions) -> Embedded:
        rows = torch.cat([self.conditions(conditions.frames), 3.0 * known[..., None]], dim=-1)
        return Embedded(
            summary=self.embed_caption(conditions.words) + 0.2 * self.embed_shape(conditions.bps),
            tokens=self.embed_conditions(rows.reshape(len(known), len(self.position), -1)) + self.position,
        )

    def denoised(
        self, noisy: Float[Tensor, "batch frames features"], level: Float[Tensor, "batch"], embedded: Embedded
    ) -> Float[Tensor, "batch frames features"]:
        angles = level[:, None] * self.frequencies
        summary = (self.embed_noise(torch.cat([angles.sin(), angles.cos()], dim=1)) + embedded.summary)[:, None]
        tokens = self.embed_motion(noisy.reshape(len(noisy), len(self.position), -1)) + embedded.tokens
        tokens, bias = torch.cat([summary, tokens + summary], dim=1), self.bias.repeat(len(noisy), 1, 1)
        for block in self.blocks:
            tokens = block(tokens, bias)
        return self.out(self.out_norm(tokens[:, 1:])).reshape(noisy.shape).float()

    def packed_for_cpu(self) -> "Denoiser":
        """A quicker copy for sampling. Only its blocks may round to bfloat16, which in the last layer would jitter."""
        copy, rows = deepcopy(self, {id(one): one for one in self.parameters()}), 1 + len(self.position)
        for block in copy.blocks:
            for name, layer in list(block.named_children()):
                if isinstance(layer, nn.LayerNorm):
                    _replace(block, name, _plain_norm(layer))
                elif isinstance(layer, nn.Linear):
                    _replace(block, name, packed(layer, rows, in_bfloat16, with_float16_weights))
        for name in ("embed_motion", "out"):
            _replace(copy, name, packed(getattr(copy, name), rows, with_float16_weights))
        return copy


def _replace(module: nn.Module, name: str, layer: Product) -> None:
    """With a plain function. Finding and calling a module's children would take an eighth of the network's time."""
    delattr(module, name)
    setattr(module, name, layer)


def _plain_norm(layer: nn.LayerNorm) -> Product:
    shape, weight, bias, eps = layer.normalized_shape, layer.weight, layer.bias, layer.eps
    return lambda values: torch.layer_norm(values, shape, weight, bias, eps)


def _neighbourhoods(tokens: int, heads: int) -> Float[Tensor, "heads tokens+1 tokens+1"]:
    """A fixed attention bias: heads start out looking just behind or just ahead, each pair less narrowly."""
    ahead = torch.arange(tokens)[None] - torch.arange(tokens)[:, None]
    bias = [-(ahead - (-1) ** head).abs() / 6.0 ** (head // 2) for head in range(heads)]
    return nn.functional.pad(torch.stack(bias), (1, 0, 1, 0), value=-2.0)
