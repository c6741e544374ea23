"""Takes of a planned step: each is sampled, cleaned up and measured, and the best is kept."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch

from ..interaction.chaining import Sampling, sample_motion
from ..interaction.cleanup import clean_up
from ..interaction.denoiser import Denoiser
from ..metrics.checks import DRAFT_LIMITS, FINAL_LIMITS, apply_limits
from ..metrics.in_scene import body_in_scene, object_in_scene
from ..metrics.measures import body_measures, movement_between, object_measures, waypoint_errors
from ..motion.motion import Motion
from ..motion.plan import PlannedStep
from ..motion.rotations import Z, transform
from ..motion.skeleton import Skeleton
from ..planning.aims import Aim
from ..planning.strolls import person_shape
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

    def __init__(self, denoiser: Denoiser, skeleton: Skeleton, scene: Scene, planned: PlannedStep) -> None:
        step = planned.step
        moved = scene[step.object] if step.object else None
        self._denoiser, self._skeleton = denoiser, skeleton
        self._schedule, self._obstacles = (
            planned.schedule(moved.shape if moved else None),
            Obstacles(scene, without=moved),
        )
        x, y = (planned.waypoints.object if moved else planned.waypoints.person)[-1, :2]
        landmarks = tuple(scene[name] for name in step.landmarks)
        self._aim = Aim(scene, moved, step.relation, landmarks, None if step.relation else (x, y))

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
        schedule, poses = self._schedule, motion.object_poses
        measures = body_measures(motion.poses) | body_in_scene(motion.poses, self._obstacles)
        if schedule.handlings:
            measures |= object_measures(motion, schedule.shape) | waypoint_errors(motion, schedule)
            measures |= object_in_scene(poses, schedule.shape, self._obstacles)
            ends = transform(poses[-1], schedule.shape.points), np.arctan2(poses[-1, 1, 0], poses[-1, 0, 0])
        else:
            feet = motion.poses.pelvis[-1] * [1, 1, 0]
            ends = person_shape().points + feet + person_shape().rest_height_m * Z, 0.0
        measures["relation_missed"] = not self._aim.is_met(*ends)
        return {name: float(value) for name, value in measures.items()}
