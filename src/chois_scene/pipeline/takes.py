"""Takes of a planned step: each is sampled, cleaned up and measured, and the best is kept."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch

from ..interaction.chaining import Sampling, sample_motion
from ..interaction.cleanup import clean_up
from ..interaction.denoiser import Denoiser
from ..metrics.checks import DRAFT_LIMITS, FINAL_LIMITS, apply_limits
from ..metrics.in_scene import scene_measures
from ..metrics.measures import body_measures, movement_between, object_measures, waypoint_errors
from ..motion.motion import Motion
from ..motion.plan import PlannedStep
from ..motion.schedule import Schedule
from ..motion.skeleton import Skeleton
from ..progress import Report, silent
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Scene

MOST_TAKES = 4


@dataclass(frozen=True)
class Take:
    motion: Motion
    """After the clean-up."""
    after_sampling: dict[str, float]
    after_cleanup: dict[str, float]

    def excess(self, limits: Mapping[str, float]) -> float:
        """Zero if every limit is kept, and otherwise greater the more they are missed."""
        checks = apply_limits(self.after_cleanup, limits)
        return sum(check.value / max(check.limit, 1.0) for check in checks if not check.passed)


class Takes:
    """Makes takes of one step in one scene."""

    def __init__(self, denoiser: Denoiser, skeleton: Skeleton, scene: Scene, step: PlannedStep) -> None:
        self._denoiser, self._skeleton, self._scene, self._step = denoiser, skeleton, scene, step.step
        self._schedule: Schedule = step.schedule(scene[step.step.object].shape)
        self._obstacles = Obstacles(scene, without=scene[step.step.object])

    def take(self, generator: torch.Generator, sampling: Sampling, report: Report = silent) -> Take:
        sampled = sample_motion(self._denoiser, self._schedule, self._skeleton, generator, sampling, report)
        cleaned = clean_up(sampled, self._schedule)
        moved = movement_between(sampled, cleaned, self._schedule.shape)
        return Take(cleaned, self._measures(sampled), self._measures(cleaned) | moved)

    def best(self, seed: int, report: Report = silent) -> tuple[Take, int]:
        """The first take that keeps the final limits, or else the nearest to them; and how many were made."""
        generator, takes = torch.Generator().manual_seed(seed), list[Take]()

        def report_take(stage: str, done: int, total: int) -> None:
            report(f"{stage}, take {len(takes) + 1}", done, total)

        while len(takes) < MOST_TAKES and not (takes and takes[-1].excess(FINAL_LIMITS) == 0):
            takes.append(self.take(generator, Sampling(), report_take))
        return min(takes, key=lambda take: (take.excess(DRAFT_LIMITS), take.excess(FINAL_LIMITS))), len(takes)

    def _measures(self, motion: Motion) -> dict[str, float]:
        measures = {
            **body_measures(motion.poses),
            **object_measures(motion, self._schedule.shape),
            **waypoint_errors(motion, self._schedule),
            **scene_measures(motion, self._scene, self._step, self._obstacles),
        }
        return {name: float(value) for name, value in measures.items()}
