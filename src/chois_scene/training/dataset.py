"""Demonstrations as tensors, and batches of windows cut from them."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float, Int
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..core.motion import Motion
from ..core.timeline import Timeline
from ..errors import check_format
from ..interaction.adapter import Conditions
from ..interaction.conditions import LAYOUT, MASKABLE, WIDTHS, conditions_of, masked
from ..interaction.denoiser import WINDOW_FRAMES
from ..interaction.features import Features, Planned
from ..paths import replacing
from .distributed import BatchRng

FORMAT = 2
"""Format 1 has conditions of layout 1 only."""
GEOMETRY_POINTS = 100
HIDDEN_SHARES = 0.0, 0.1, 0.1, 0.1, 0.1, 0.05, 0.05
"""How often a window hides each of `MASKABLE`, its shape and its caption. A guessed root comes with its clip."""
EDGE_FRAMES = 20
"""Crops may fall this far outside a demonstration and are moved back in, so that starts and ends are seen often."""


@dataclass(frozen=True)
class Batch:
    features: Float[Tensor, "batch frames features"]
    conditions: Conditions
    heading: Float[Tensor, "batch frames"]
    points: Float[Tensor, "batch 100 3"]
    height_m: Float[Tensor, "batch"]


@dataclass(frozen=True)
class Dataset:
    """The frames of all demonstrations end to end, then rows for each demonstration, and for each handling in them."""

    features: Float[Tensor, "frames features"]
    conditions: Float[Tensor, "frames conditions"]
    heading: Float[Tensor, "frames"]
    lengths: Int[Tensor, "takes"]
    height_m: Float[Tensor, "takes"]
    spans: Int[Tensor, "handlings"]
    bps: Float[Tensor, "handlings 3072"]
    words: Int[Tensor, "handlings words"]
    points: Float[Tensor, "handlings 100 3"]

    @classmethod
    def of(
        cls, timeline: Timeline, motion: Motion, layout: int = LAYOUT, manner: np.ndarray | None = None
    ) -> "Dataset":
        told = conditions_of(timeline, motion.poses.skeleton, layout, manner)
        shapes = {name: entity.shape.sample(GEOMETRY_POINTS) for name, entity in timeline.entities.items()}
        points = [one.grasp.as_faced(shapes[one.entity]) for one in timeline.handlings]
        return cls(
            Features.of(motion, Planned.of(timeline)).pack().half(),
            told.frames.half(),
            torch.tensor(timeline.root[:, 2]).float(),
            torch.tensor([len(timeline)]),
            torch.tensor([motion.poses.skeleton.height_m]).float(),
            told.spans,
            told.bps.half(),
            told.words,
            torch.tensor(np.array(points or [np.zeros((GEOMETRY_POINTS, 3))])).float(),
        )

    @classmethod
    def joined(cls, parts: list["Dataset"]) -> "Dataset":
        return cls(*(torch.cat([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        with safe_open(path, "pt") as stored:
            number = (stored.metadata() or {}).get("format", "1")
        check_format(path, int(number) if number.isdecimal() else number, FORMAT)
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            save_file(vars(self), partial, {"format": str(FORMAT)})

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def layout(self) -> int:
        return next(layout for layout, width in WIDTHS.items() if width == self.conditions.shape[1])

    def batch(self, takes: Int[Tensor, "batch"], rng: BatchRng) -> Batch:
        """One window from anywhere in each of `takes`, with some of its conditions hidden at random."""
        room, device = self.lengths[takes] - WINDOW_FRAMES, rng.device
        start = (rng.uniform(1)[0] * (room + 2 * EDGE_FRAMES)).long() - EDGE_FRAMES
        start = (self.lengths.cumsum(0) - self.lengths)[takes] + start.clamp(min=0).minimum(room)
        frames = start[:, None] + torch.arange(WINDOW_FRAMES)
        features, rows, heading = (
            part[frames].to(device).float() for part in (self.features, self.conditions, self.heading)
        )
        which = torch.searchsorted(self.spans.cumsum(0), start + WINDOW_FRAMES // 2, right=True)
        bps, points, height = (
            part.to(device).float() for part in (self.bps[which], self.points[which], self.height_m[takes])
        )
        words = self.words[which].to(device)
        if self.layout > 1:
            hidden = (rng.uniform(len(MASKABLE) + 2) < torch.tensor(HIDDEN_SHARES)[:, None]).T.to(device)
            rows, bps, words = masked(rows, hidden[:, :-2]), bps * ~hidden[:, -2:-1], words * ~hidden[:, -1:]
        return Batch(features, Conditions(rows, bps, words), heading, points, height)
