"""The paper's task, sampled and cleaned up, by either model."""

from dataclasses import dataclass

import numpy as np
import torch

from ..core.motion import Motion
from ..core.schedule import Schedule
from ..errors import InputError
from ..interaction.animators import Animator
from ..interaction.chaining import Sampling
from ..interaction.cleanup import with_planted_feet
from ..interaction.guidance import PAPER_TERMS
from ..progress import Report, silent
from .settling import fingers_as_held, settled
from .task import GIVEN_FRAMES, WindowTask
from .task_timeline import derived_schedule


@dataclass(frozen=True)
class Sampled:
    schedule: Schedule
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
) -> Sampled:
    schedule = derived_schedule(task)
    motion = animator.window(task, schedule, torch.Generator().manual_seed(seed), sampling, report)
    cleaned = settled(with_planted_feet(motion), task.vertices, GIVEN_FRAMES, np.asarray(task.waypoints))
    return Sampled(schedule, motion, fingers_as_held(cleaned, schedule))
