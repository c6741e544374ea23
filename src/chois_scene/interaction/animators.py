"""What the pipeline asks of a model, and how the compact one answers."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import torch
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.interpolate import PchipInterpolator

from ..body.retargeting import to_bundled, to_skeleton
from ..body.skeleton import Skeleton
from ..core.motion import Motion
from ..core.schedule import Schedule
from ..paper.task import GIVEN_FRAMES, WindowTask
from ..progress import Report
from .chaining import Judge, Sampling, sample_motion, seams
from .cleanup import clean_up
from .clearance import Surroundings
from .denoiser import Denoiser

FAR_OFF_M = 0.05


@dataclass(frozen=True)
class Context:
    """What a step's motion depends on besides its schedule."""

    skeleton: Skeleton
    rest: Float[Array, "4 4"]
    """Where the object is."""
    history: Motion | None = None
    around: Surroundings | None = None
    judge: Judge | None = None


class Animator(Protocol):
    @property
    def keeps_to_plan(self) -> bool:
        """Whether it takes the planned grasp and way. If not, another take or plan would mend nothing."""

    def sample(
        self, schedule: Schedule, context: Context, generator: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        """A step in a scene."""

    def cleaned(self, motion: Motion, schedule: Schedule, correct: bool, around: Surroundings | None) -> Motion:
        """Unless it is to `correct` the motion, this only adds the fingers."""

    def seams(self, schedule: Schedule, sampling: Sampling) -> list[int]: ...

    def window(
        self, task: WindowTask, schedule: Schedule, generator: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        """The paper's task. `schedule` is what has been derived from it."""


@dataclass(frozen=True)
class Compact:
    denoiser: Denoiser
    keeps_to_plan: bool = True

    def sample(
        self, schedule: Schedule, context: Context, generator: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        given = context.history, context.around, context.judge
        return sample_motion(self.denoiser, schedule, context.skeleton, generator, sampling, report, *given)

    def cleaned(self, motion: Motion, schedule: Schedule, correct: bool, around: Surroundings | None) -> Motion:
        return clean_up(motion, schedule, correct, around)

    def seams(self, schedule: Schedule, sampling: Sampling) -> list[int]:
        return seams(len(schedule), sampling)

    def window(
        self, task: WindowTask, schedule: Schedule, generator: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        """A tilting object's middle strays from the schedule. If it strays far, that is allowed for in a second go."""
        noise = generator.get_state()
        motion = self._window(task, schedule, generator, sampling, report)
        misses = task.waypoints[:, :2] - motion.object_poses[list(GIVEN_FRAMES), :2, 3]
        if np.linalg.norm(misses, axis=1).max() < FAR_OFF_M:
            return motion
        (handling,), shift = schedule.handlings, PchipInterpolator(GIVEN_FRAMES, misses)(np.arange(len(schedule)))
        person, track = (
            one + np.pad(shift, ((0, 0), (0, one.shape[1] - 2))) for one in (handling.person, handling.object)
        )
        shifted = Schedule.of([replace(handling, person=person, object=track)])
        return self._window(task, shifted, generator.set_state(noise), sampling, report)

    def _window(
        self, task: WindowTask, schedule: Schedule, generator: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        if task.first is None:
            return sample_motion(self.denoiser, schedule, task.skeleton, generator, sampling, report)
        first = replace(Motion.of(task.first, np.eye(4)[None]), hand_contact=schedule.hand_contact[:1])
        first, sampling = to_bundled(first), replace(sampling, history_frames=1)
        sampled = sample_motion(self.denoiser, schedule, first.poses.skeleton, generator, sampling, report, first)
        return to_skeleton(sampled, task.skeleton)
