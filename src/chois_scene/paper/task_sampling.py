"""The paper's task, sampled and cleaned up, by either kind of model."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.interpolate import PchipInterpolator

from ..core.constraints import EntityPath, KeyPose, RootPath
from ..core.motion import Motion
from ..core.timeline import Timeline
from ..errors import InputError
from ..geometry.transforms import rigid
from ..interaction.animators import Animator, Compact, SamplingContext
from ..interaction.cleanup import with_planted_feet
from ..interaction.sampling import PAPER_TERMS, Sampling
from ..progress import Report, silent
from .model.animator import Published
from .model.chaining import sample_chain
from .settling import fingers_as_held, settled
from .task import GIVEN_FRAMES, TASK_FRAMES, WindowTask, from_bundled, to_bundled
from .task_timeline import derived_timeline

FAR_OFF_M = 0.05


@dataclass(frozen=True)
class TaskResult:
    timeline: Timeline
    motion: Motion
    cleaned: Motion
    """With fingers."""


def sampling_without(left_out: list[str], steps: int | None) -> Sampling:
    """`left_out` names guidance terms, or is `guidance` for all of them."""
    names = {name.strip().lower() for given in left_out for name in given.split(",")}
    if unknown := sorted(names - {*PAPER_TERMS, "guidance"}):
        raise InputError(f"--without takes {', '.join(PAPER_TERMS)} or guidance, not {unknown[0]!r}.")
    return Sampling(steps, tuple(name for name in PAPER_TERMS if not names & {name, "guidance"}), tries=1)


def sample_task(
    animator: Animator, task: WindowTask, seed: int, sampling: Sampling, report: Report = silent
) -> TaskResult:
    timeline, noise = derived_timeline(task), torch.Generator().manual_seed(seed)
    if isinstance(animator, Published):
        poses = task.first or _by_compact(animator.walker, task, timeline, noise, Sampling(), report).poses[:1]
        first = Motion.of(poses, {task.entity: rigid(np.eye(3), task.waypoints[:1])})
        track = task.waypoints[np.searchsorted(GIVEN_FRAMES, np.arange(TASK_FRAMES))]
        motion = sample_chain(animator.network, task, first, track, noise, sampling, report)
    else:
        assert isinstance(animator, Compact)
        motion = _by_compact(animator, task, timeline, noise, sampling, report)
    cleaned = settled(with_planted_feet(motion), task.vertices, GIVEN_FRAMES, np.asarray(task.waypoints))
    return TaskResult(timeline, motion, fingers_as_held(cleaned, timeline))


def _by_compact(
    model: Compact, task: WindowTask, timeline: Timeline, noise: torch.Generator, sampling: Sampling, report: Report
) -> Motion:
    """A tilting object's middle strays from the timeline. If it strays far, that is allowed for in a second go."""
    (segment,), skeleton, state = timeline.segments, task.skeleton, noise.get_state()
    if task.first:
        first = to_bundled(replace(Motion.of(task.first, {}), hand_contact=timeline.hand_contact[:1])).poses
        segment = replace(segment, constraints=(*segment.constraints, KeyPose(np.arange(1), first)))
        skeleton = first.skeleton

    def sample(shift: np.ndarray) -> Motion:
        def shifted(frames: np.ndarray, rows: np.ndarray) -> np.ndarray:
            return np.column_stack([rows[:, :2] + shift[frames.clip(0, TASK_FRAMES - 1)], rows[:, 2:]])

        constraints = list(segment.constraints)
        for number, one in enumerate(constraints):
            if isinstance(one, RootPath):
                constraints[number] = replace(one, stances=shifted(one.frames, one.stances))
            elif isinstance(one, EntityPath):
                constraints[number] = replace(one, poses=shifted(one.frames, one.poses))
        own = timeline.with_segments([replace(segment, constraints=tuple(constraints))])
        motion = model.sample(own, SamplingContext(skeleton), noise.set_state(state), sampling, report)
        return from_bundled(motion, task.skeleton) if task.first else motion

    motion = sample(np.zeros((TASK_FRAMES, 2)))
    misses = task.waypoints[:, :2] - motion.object_poses[list(GIVEN_FRAMES), :2, 3]
    if np.linalg.norm(misses, axis=1).max() < FAR_OFF_M:
        return motion
    return sample(PchipInterpolator(GIVEN_FRAMES, misses)(np.arange(TASK_FRAMES)))
