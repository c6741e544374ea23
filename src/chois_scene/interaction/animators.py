"""What the pipeline asks of a model, and how the bundled kind answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import torch
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.skeleton import Skeleton
from ..core.motion import Motion
from ..core.timeline import Timeline
from ..progress import Report
from .chaining import Judge, sample_motion, seams
from .cleanup import clean_up
from .denoiser import Denoiser
from .sampling import Sampling
from .surroundings import Surroundings


@dataclass(frozen=True)
class SamplingContext:
    """What a step's motion depends on besides its timeline."""

    skeleton: Skeleton
    rests: Mapping[str, Float[Array, "4 4"]] = field(default_factory=dict)
    """Where each of its entities is."""
    history: Motion | None = None
    around: Surroundings | None = None
    judge: Judge | None = None
    manner: Float[Array, "manners"] | None = None
    kept_frames: int = 0
    """If any, the `history` is an earlier take, which is kept up to this seam."""


class Animator(Protocol):
    @property
    def keeps_to_plan(self) -> bool:
        """Whether it takes the planned grasp and way. If not, another take or plan would mend nothing."""

    def sample(
        self, timeline: Timeline, context: SamplingContext, noise: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion: ...

    def cleaned(self, motion: Motion, timeline: Timeline, correct: bool, around: Surroundings | None) -> Motion:
        """Unless it is to `correct` the motion, this only adds the fingers."""

    def seams(self, timeline: Timeline, sampling: Sampling) -> list[int]:
        """The frames at which one window takes over from another."""


@dataclass(frozen=True)
class Compact:
    denoiser: Denoiser
    keeps_to_plan: bool = True

    def sample(
        self, timeline: Timeline, context: SamplingContext, noise: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        given = context.history, context.around, context.judge, context.kept_frames, context.manner
        return sample_motion(self.denoiser, timeline, context.skeleton, noise, sampling, report, *given)

    def cleaned(self, motion: Motion, timeline: Timeline, correct: bool, around: Surroundings | None) -> Motion:
        return clean_up(motion, timeline, correct, around)

    def seams(self, timeline: Timeline, sampling: Sampling) -> list[int]:
        return seams(len(timeline), sampling)
