"""Takes of a planned step: each is sampled, cleaned up and measured, and the best is kept."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..body.body import Body
from ..body.collision import CollisionSpheres, collision_spheres
from ..body.retargeting import Retargeting
from ..body.skeleton import ELBOWS
from ..checks.in_scene import body_in_scene, object_crossings, object_in_scene
from ..checks.limits import AIMS, DRAFT_LIMITS, FINAL_LIMITS, WINDOW_LIMITS, excess
from ..checks.measures import body_measures, flesh_in_object, movement_between, object_measures, waypoint_errors
from ..core.motion import Motion
from ..core.plan import PlannedStep
from ..core.schedule import WAYPOINT_FRAMES
from ..geometry.transforms import transform
from ..interaction.animators import Animator, Context
from ..interaction.chaining import Sampling
from ..interaction.cleanup import eased_from
from ..interaction.clearance import Surroundings
from ..planning.config import Goal
from ..planning.strolls import person_standing_at
from ..progress import Report, silent
from ..scenes.goals import GoalRegion
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Moved, Scene

MOST_TAKES = 3
LEAD_FRAMES = WAYPOINT_FRAMES
"""A step's motion begins this long before the step, and so makes the end of the one before again."""


@dataclass(frozen=True)
class Lead:
    """The end of a step, from which the next goes on."""

    stances: Float[Array, "frames 3"]
    sampled: Motion
    finished: Motion


@dataclass(frozen=True)
class Take:
    sampled: Motion
    motion: Motion
    """After the clean-up."""
    after_sampling: dict[str, float]
    after_cleanup: dict[str, float]
    seams: list[int]

    def excess(self, limits: Mapping[str, float]) -> float:
        return excess(self.after_cleanup, limits)

    @property
    def rank(self) -> tuple[float, ...]:
        """Lower is better."""
        return tuple(self.excess(limits) for limits in (DRAFT_LIMITS, FINAL_LIMITS, AIMS))


class Takes:
    """Makes takes of one step, in the scene as that step finds it."""

    def __init__(
        self, animator: Animator, body: Body, scene: Scene, planned: PlannedStep, lead: Lead | None = None
    ) -> None:
        step = planned.step
        moved = scene[step.object] if step.object else None
        self._animator, self._fit, self._lead = animator, Retargeting(body), lead
        self._schedule, self._obstacles = planned.schedule(moved.shape if moved else None), Obstacles(scene, moved)
        self._schedule = self._schedule.led_in(lead.stances) if lead else self._schedule
        self._rest = moved.world_from_object if isinstance(moved, Moved) else self._schedule.object_poses[0]
        self._around = Surroundings.of(collision_spheres(self._fit.known), self._obstacles, self._schedule)
        x, y = planned.end[:2]
        landmarks = tuple(scene[name] for name in step.landmarks)
        self._aim = GoalRegion(scene, moved, step.relation, landmarks, None if step.relation else Goal((x, y)))

    def take(
        self, generator: torch.Generator, sampling: Sampling, cleanup: bool = True, report: Report = silent
    ) -> Take:
        schedule, lead, fit = self._schedule, self._lead, self._fit
        history, skeleton = fit.to_known(lead.sampled) if lead else None, fit.known.skeleton
        context = Context(skeleton, self._rest, history, self._around, self._window_excess)
        sampled = fit.to_body(self._animator.sample(schedule, context, generator, sampling, report))
        finished = fit.hinged(self._animator.cleaned(sampled, schedule, cleanup, self._around))
        finished = eased_from(lead.finished, finished) if lead else finished
        moved = movement_between(sampled, finished, schedule.shape)
        joins = [sampling.history_frames] * bool(lead) + self._animator.seams(schedule, sampling)
        return Take(sampled, finished, self._measures(sampled), self._measures(finished) | moved, joins)

    def best(self, generator: torch.Generator, sampling: Sampling, cleanup: bool, report: Report) -> tuple[Take, int]:
        """The first take that meets the aims, or else the nearest to them; and how many were made."""
        takes = list[Take]()

        def report_take(stage: str, done: int, total: int) -> None:
            report(f"{stage}, take {len(takes) + 1}", done, total)

        # No take is expected to keep the limits without the clean-up.
        most = MOST_TAKES if cleanup and self._animator.keeps_to_plan else 1
        while len(takes) < most and not (takes and takes[-1].excess(AIMS) == 0):
            takes.append(self.take(generator, sampling, cleanup, report_take))
        return min(takes, key=lambda take: take.rank), len(takes)

    def lead_from(self, take: Take) -> Lead:
        end = slice(-LEAD_FRAMES - 1, None)
        return Lead(self._schedule.person[end], take.sampled[end], take.motion[end])

    def too_deep(self, take: Take) -> Int[Array, "n"]:
        """The frames in which the body is deeper in the scene than is aimed for."""
        if take.after_cleanup["flesh_scene_cm"] <= AIMS["flesh_scene_cm"]:
            return np.zeros(0, int)
        depths = self._around.depths(take.motion.poses, collision_spheres(self._fit.body))
        return np.flatnonzero(100 * depths > AIMS["flesh_scene_cm"])

    def _window_excess(self, motion: Motion) -> float:
        measures, schedule = self._body_measures(motion, self._around.flesh), self._schedule
        if motion.hand_contact.any():
            rests = schedule.object_poses[[0, -1]]
            measures["object_scene_frames"] = object_crossings(
                motion.object_poses, rests, schedule.shape, self._obstacles
            ).sum()
        return excess(measures, WINDOW_LIMITS)

    def _body_measures(self, motion: Motion, flesh: CollisionSpheres) -> dict[str, float]:
        poses = motion.poses
        measures = body_measures(poses) | body_in_scene(poses, self._obstacles)
        measures["flesh_scene_cm"] = 100 * self._around.depths(poses, flesh).max()
        if self._schedule.handlings:  # where a forearm lies is settled by the grasp, so no other take would mend it
            measures |= flesh_in_object(motion, self._schedule.shape, flesh.without(ELBOWS))
        return measures

    def _measures(self, motion: Motion) -> dict[str, float]:
        schedule, poses = self._schedule, motion.object_poses
        measures = self._body_measures(motion, collision_spheres(self._fit.body))
        if schedule.handlings:
            measures |= object_measures(motion, schedule.shape) | waypoint_errors(motion, schedule)
            measures |= object_in_scene(poses, schedule.shape, self._obstacles)
            ends = transform(poses[-1], schedule.shape.points), np.arctan2(poses[-1, 1, 0], poses[-1, 0, 0])
        else:
            ends = person_standing_at(motion.poses.pelvis[-1]), 0.0
        measures["relation_missed"] = not self._aim.is_met(*ends)
        return {name: float(value) for name, value in measures.items()}
