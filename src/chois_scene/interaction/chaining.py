"""A motion of any length, from windows that slide over one schedule."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import torch

from ..body.skeleton import Skeleton
from ..core.motion import Motion
from ..core.schedule import Schedule
from ..progress import Report, silent
from .clearance import Surroundings
from .conditions import Script
from .denoiser import WINDOW_FRAMES, Denoiser
from .devices import one_thread, within_memory
from .diffusion import STEPS, sample_window
from .features import FEATURE_WIDTH, Features
from .guidance import TERMS, Stage, guided


@dataclass(frozen=True)
class Sampling:
    steps: int | None = None
    """Of denoising. By default, as many as the model was made for."""
    guidance: tuple[str, ...] = tuple(TERMS)
    history_frames: int = 20
    """Each window is given this much of the motion so far, and is faded in over it."""
    dropped_frames: int = 12
    """A window's end is sampled with no sight of what follows, so the next window does it again."""
    tries: int = 3
    """The most times that one window is sampled."""


Judge = Callable[[Motion], float]
"""How far a window's new frames miss their checks: zero if it passes."""


def window_starts(frames: int, sampling: Sampling) -> list[int]:
    """The first frame of each window. The last one ends with the schedule, and so may have a longer history."""
    stride = WINDOW_FRAMES - sampling.history_frames - sampling.dropped_frames
    return [*range(0, frames - WINDOW_FRAMES, stride), frames - WINDOW_FRAMES]


def seams(frames: int, sampling: Sampling) -> list[int]:
    """The frame at which each window but the first has taken over from the one before."""
    return [start + WINDOW_FRAMES - sampling.dropped_frames for start in window_starts(frames, sampling)[:-1]]


@one_thread()
@within_memory()
def sample_motion(
    denoiser: Denoiser,
    schedule: Schedule,
    skeleton: Skeleton,
    generator: torch.Generator,
    sampling: Sampling = Sampling(),
    report: Report = silent,
    history: Motion | None = None,
    around: Surroundings | None = None,
    judge: Judge | None = None,
    known_frames: int = 0,
) -> Motion:
    """The model's motion for a schedule of at least one window, before any clean-up.

    `history` is a sampled motion of the schedule's first frames, from the step before. The new one goes on from it.
    It is given `known_frames` of that, or else as many as any other window.
    A window that the `judge` faults is sampled again, and the best is kept.
    """
    standardiser, script = denoiser.features, Script.of(schedule, skeleton)
    track = standardiser.mean.new_zeros(len(schedule), FEATURE_WIDTH)
    frames = torch.arange(WINDOW_FRAMES, device=track.device)
    starts, steps, done = window_starts(len(schedule), sampling), sampling.steps or STEPS, 0
    if history:
        done = known_frames or sampling.history_frames
        course = schedule.part(slice(done))
        known_motion = replace(history[:done], object_poses=course.object_poses)
        track[:done] = standardiser(Features.of(known_motion, course).pack().to(track.device))
    for number, start in enumerate(starts):
        window, known = slice(start, start + WINDOW_FRAMES), done - start
        stage = Stage.of(schedule, skeleton, window, track, around)
        guide = partial(guided, standardiser=standardiser, stage=stage, terms=sampling.guidance)
        conditions, course, tries = script.window(window, track.device), schedule.part(window), []
        fade = (1 + (frames - known) / sampling.history_frames).clamp(0, 1)
        for _ in range(sampling.tries):
            noise = torch.randn(WINDOW_FRAMES, FEATURE_WIDTH, generator=generator).to(track.device)
            sampled = sample_window(denoiser, conditions, noise, track[window], frames < known, steps, guide)
            joined = torch.lerp(track[window], sampled, (fade**2 * (3 - 2 * fade))[:, None])
            motion, new = Features.unpack(standardiser.undo(joined)).motion(course, skeleton), max(known - 3, 0)
            tries.append((judge(motion[new:]) if judge else 0.0, joined))
            if not tries[-1][0]:
                break
        track[window] = min(tries, key=lambda pair: pair[0])[1]
        done = window.stop - sampling.dropped_frames
        report("Sampling motion", number + 1, len(starts))
    return Features.unpack(standardiser.undo(track)).motion(schedule, skeleton)
