"""A step whose motion keeps failing is planned again, otherwise where it failed. What the user fixed stays."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..body.skeleton import BODY_JOINTS
from ..checks.limits import FINAL_LIMITS, failures
from ..checks.measures import bone_points
from ..core.motion import Motion
from ..core.plan import Plan, PlannedStep
from ..errors import ImpossibleError, InputError
from ..geometry.transforms import transform
from ..planning.config import Goal, PlannerConfig, Point
from ..planning.orders import Order, fulfil
from ..planning.search.inflation import ObstacleInflation
from ..planning.sequencing import where_it_ended
from ..planning.task import Brief
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Scene

MOST_REPLANS = 2
MARGIN_M = 0.05
"""How much more room is kept where a motion touched something, for each plan that has failed."""
AT_AN_END_M = 0.6
"""A touch belongs to taking hold, or to setting down, if the person stands this near to where that is done."""


@dataclass(frozen=True)
class Setback:
    """A plan for a step, and where its best take touched the scene."""

    planned: PlannedStep
    places: tuple[Point, ...]
    blames_grasp: bool
    blames_goal: bool

    @classmethod
    def of(
        cls, planned: PlannedStep, scene: Scene, motion: Motion, measures: dict[str, float], too_deep: Sequence[int]
    ) -> "Setback":
        """A failure that has no place, such as a foot's slip, is blamed on both the grasp and the goal.

        In the frames that are `too_deep`, the body presses into the scene, though no bone may cross it.
        """
        moved, failed = scene[planned.step.object] if planned.step.object else None, failures(measures, FINAL_LIMITS)
        tracks = {"body_scene_frames": bone_points(motion.poses, list(range(1, BODY_JOINTS)))}
        if moved:
            tracks["object_scene_frames"] = transform(motion.object_poses, moved.shape.probes)
        obstacles, places, frames = Obstacles(scene, moved), list[Point](), list(too_deep)
        places += [(x, y) for x, y, _ in motion.poses.pelvis[frames].tolist()]
        for name in filter(tracks.__contains__, failed):
            crossed = 1 + np.flatnonzero(obstacles.crossed(tracks[name]))
            places += [(x, y) for x, y, _ in tracks[name][crossed].mean(axis=1).tolist()]
            frames += crossed.tolist()
        held = np.flatnonzero(motion.hand_contact.any(axis=1))
        ends = motion.poses.pelvis[held[[0, -1]] if len(held) else [0, -1], :2]
        at_start, at_goal = (np.linalg.norm(motion.poses.pelvis[frames, None, :2] - ends, axis=2) < AT_AN_END_M).any(0)
        placeless = not tracks.keys() >= set(failed)
        return cls(planned, tuple(places), bool(placeless or at_start), bool(placeless or at_goal))


def planned_again(
    plan: Plan, number: int, scene: Scene, brief: Brief, setbacks: Sequence[Setback], seed: int
) -> Plan | None:
    """With another plan for that step, and for any later one that then no longer fits. None if none is found.

    `scene` is as the step finds it.
    """
    order, rng = brief.orders[number], np.random.default_rng([seed, number, len(setbacks)])
    if order.given:
        return None
    start = tuple(plan.steps[number - 1].waypoints.person[-1]) if number else brief.config.start
    config, tried = replace(brief.config, start=start, quick=True), [one.planned.to_json() for one in setbacks]
    for careful in _otherwise(config, setbacks):
        with suppress(ImpossibleError, InputError):
            planned = fulfil(order, scene, careful, rng)[0]
            if planned.to_json() not in tried:
                later = zip(brief.orders[number + 1 :], plan.steps[number + 1 :])
                return replace(plan, steps=(*plan.steps[:number], *_going_on(planned, later, scene, config, rng)))
    return None


def _otherwise(config: PlannerConfig, setbacks: Sequence[Setback]) -> Iterator[PlannerConfig]:
    """First with more room and without what is to blame; where that finds nothing, with just another grasp or goal."""

    def without(grasps: Sequence[Setback], goals: Sequence[Setback], margin_m: float) -> PlannerConfig:
        legs = tuple(leg for one in grasps for leg in one.planned.legs)
        inflation = ObstacleInflation(legs, tuple(place for one in setbacks for place in one.places), margin_m)
        kept_clear = np.vstack([config.kept_clear, *(where_it_ended(one.planned) for one in goals)])
        return replace(config, inflation=inflation, kept_clear=kept_clear)

    grasps, goals = [one for one in setbacks if one.blames_grasp], [one for one in setbacks if one.blames_goal]
    yield without(grasps, goals, MARGIN_M * len(setbacks))
    yield without(setbacks, [], 0.0)
    yield without([], setbacks, 0.0)


def _going_on(
    planned: PlannedStep,
    later: Iterator[tuple[Order, PlannedStep]],
    scene: Scene,
    config: PlannerConfig,
    rng: np.random.Generator,
) -> Iterator[PlannedStep]:
    """The step and those after it, each kept if it still fits, and else planned to its own goal if it can be."""
    yield planned
    for order, was in later:
        scene, config = scene.after(planned), replace(config, start=tuple(planned.waypoints.person[-1]))
        x, y, *height, yaw = was.end.tolist()
        earlier = None if order.goal else Goal((x, y), next(iter(height), None), yaw)
        kept = replace(order, given=was.to_json(), binding=bool(order.given), earlier=earlier)
        planned = fulfil(kept, scene, config, rng)[0]
        yield planned
