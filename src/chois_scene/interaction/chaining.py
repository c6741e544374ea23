"""A motion of any length, from windows that slide over one timeline."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch
from jaxtyping import Float
from numpy import ndarray as Array
from torch import Tensor

from ..body.footsteps import SampledGait
from ..body.skeleton import ANKLES, Skeleton
from ..core.constraints import KeyPose, RootPath
from ..core.motion import Motion
from ..core.timeline import Segment, Timeline
from ..core.world import WorldState
from ..progress import Report, silent
from .conditions import conditions_of
from .denoiser import WINDOW_FRAMES, Denoiser
from .devices import one_thread, within_memory
from .diffusion import STEPS, sample_window
from .features import FEATURE_WIDTH, Features, Planned
from .footing import Footing
from .guidance import GuidanceContext, guided
from .idling import temperatures
from .sampling import Sampling
from .surroundings import Surroundings

USUAL_SAMPLING = Sampling()
Judge = Callable[[Motion], float]
"""How far a window's new frames miss their checks: zero if it passes."""


def window_starts(frames: int, sampling: Sampling) -> list[int]:
    """The first frame of each window. The last one ends with the timeline, and so may have a longer history."""
    stride = WINDOW_FRAMES - sampling.history_frames - sampling.dropped_frames
    return [*range(0, frames - WINDOW_FRAMES, stride), frames - WINDOW_FRAMES]


def seams(frames: int, sampling: Sampling) -> list[int]:
    """The frame at which each window but the first has taken over from the one before."""
    return [start + WINDOW_FRAMES - sampling.dropped_frames for start in window_starts(frames, sampling)[:-1]]


@one_thread()
@within_memory()
def sample_motion(
    denoiser: Denoiser,
    timeline: Timeline,
    skeleton: Skeleton,
    generator: torch.Generator,
    sampling: Sampling = USUAL_SAMPLING,
    report: Report = silent,
    history: Motion | None = None,
    around: Surroundings | None = None,
    judge: Judge | None = None,
    known_frames: int = 0,
    manner: Float[Array, "manners"] | None = None,
) -> Motion:
    """The model's motion for a timeline, before any clean-up.

    `history` is a sampled motion of the timeline's first frames, from the step or take before. This goes on from it.
    It is given `known_frames` of that, or else as many as any other window.
    A window that the `judge` faults is sampled again, and the best is kept.
    """
    length, timeline = len(timeline), _filling_a_window(timeline)
    for key in timeline.constraints(KeyPose):
        history = replace(Motion.of(key.poses, {}), hand_contact=timeline.hand_contact[key.frames])
        sampling = replace(sampling, history_frames=len(key.frames))
    standardiser, told = denoiser.features, conditions_of(timeline, skeleton, denoiser.config.layout, manner)
    track = standardiser.mean.new_zeros(len(timeline), FEATURE_WIDTH)
    frames = torch.arange(WINDOW_FRAMES, device=track.device)
    starts, steps, done = window_starts(len(timeline), sampling), sampling.steps or STEPS, 0
    warmth = torch.tensor(temperatures(timeline)[:, None]).float()
    if history:
        done = known_frames or sampling.history_frames
        planned = Planned.of(timeline, slice(done))
        in_hand = history[:done].tracks if timeline.holding[:done].any() else {}
        known_motion = replace(history[:done], tracks={**planned.tracks, **in_hand})
        track[:done] = standardiser(Features.of(known_motion, planned).pack().to(track.device))
    starts = [start for start in starts[:-1] if start + WINDOW_FRAMES - sampling.dropped_frames > done] + starts[-1:]
    for number, start in enumerate(starts):
        window, known = slice(start, start + WINDOW_FRAMES), done - start
        context = GuidanceContext.of(timeline, skeleton, window, track, around)
        conditions, planned, tries = told.window(window, track.device), Planned.of(timeline, window), []
        fade = (1 + (frames - known) / sampling.history_frames).clamp(0, 1)
        for _ in range(sampling.tries):
            noise = torch.randn(WINDOW_FRAMES, FEATURE_WIDTH, generator=generator).mul(warmth[window]).to(track.device)
            given = track[window], frames < known
            if context.footing and "footholds" in sampling.guidance:  # they are chosen in step with a free draft
                draft = sample_window(denoiser, conditions, noise, *given, steps, None)[known:]
                gait = _gait_of(standardiser.undo(torch.cat([track[:done], draft])), done, timeline, skeleton)
                context = replace(context, footing=Footing.of(timeline, skeleton, window, track, gait))
            guide = partial(guided, standardiser=standardiser, context=context, terms=sampling.guidance)
            sampled = sample_window(denoiser, conditions, noise, *given, steps, guide, sampling.guided_steps)
            joined = torch.lerp(track[window], sampled, (fade**2 * (3 - 2 * fade))[:, None])
            motion, new = Features.unpack(standardiser.undo(joined)).motion(planned, skeleton), max(known - 3, 0)
            tries.append((judge(motion[new:]) if judge else 0.0, joined))
            if not tries[-1][0]:
                break
        track[window] = min(tries, key=lambda pair: pair[0])[1]
        done = window.stop - sampling.dropped_frames
        report("Sampling motion", number + 1, len(starts))
    return Features.unpack(standardiser.undo(track)).motion(Planned.of(timeline), skeleton)[:length]


def _gait_of(
    so_far: Float[Tensor, "frames features"], done: int, timeline: Timeline, skeleton: Skeleton
) -> SampledGait:
    poses = Features.unpack(so_far).motion(Planned.of(timeline, slice(len(so_far))), skeleton).poses
    return SampledGait(poses.joints[:, ANKLES], done)


def _filling_a_window(timeline: Timeline) -> Timeline:
    """With the person staying on after its end, if it is too short for the model."""
    if len(timeline) >= WINDOW_FRAMES:
        return timeline
    state, frames = WorldState().after(timeline), WINDOW_FRAMES - len(timeline)
    standing = Segment("walk", (RootPath.through(timeline.root[[-1, -1]], frames),))
    staying = state.seating.staying(frames) if state.seating else standing
    return timeline.with_segments([*timeline.segments, state.keeping_hold(staying)])
