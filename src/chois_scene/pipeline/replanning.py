"""A step whose motion keeps failing is planned again, differently where it failed. What the user fixed stays."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..body.collision import bone_points
from ..body.skeleton import BODY_JOINTS
from ..checks.limits import FINAL_LIMITS, failures
from ..checks.steps import StepChecks
from ..core.plan import Plan, PlannedStep
from ..core.steps import person_name
from ..core.world import WorldState
from ..errors import ImpossibleError, InputError
from ..geometry.transforms import transform
from ..language.grounding.referents import Referents
from ..planning.orders import Order, plan_order, same_route
from ..planning.search.inflation import ObstacleInflation
from ..planning.sequencing import where_it_ended
from ..planning.task import Partner, PlannerConfig
from ..scenes.goals import Goal, Point
from ..scenes.scene import Scene
from .animation import Animation
from .people import with_plan
from .takes import Take

MARGIN_M = 0.05
"""How much more room is kept where a motion touched something, for each plan that has failed."""
AT_AN_END_M = 0.6
"""A touch belongs to taking hold, or to setting down, if the person stands this near to where that is done."""


@dataclass(frozen=True)
class Failure:
    """A plan for a step, and where its best take touched the scene."""

    planned: PlannedStep
    places: tuple[Point, ...]
    blames_grasp: bool
    blames_goal: bool

    @classmethod
    def diagnosed(cls, take: Take, checks: StepChecks) -> "Failure":
        """A failure that has no place, such as a foot's slip, is blamed on both the grasp and the goal."""
        motion, failed, pelvis = take.motion, failures(take.after_cleanup, FINAL_LIMITS), take.motion.poses.pelvis
        tracks = {"body_scene_frames": bone_points(motion.poses, list(range(1, BODY_JOINTS)))}
        for name, entity in take.planned.timeline.entities.items():
            if "object_scene_frames" in failed:
                tracks["object_scene_frames"] = transform(motion.tracks[name], entity.shape.probes)
        frames = checks.too_deep(motion).tolist()
        places = [(x, y) for x, y, _ in pelvis[frames].tolist()]
        for name in filter(tracks.__contains__, failed):
            crossed = 1 + np.flatnonzero(checks.around.obstacles.crossed(tracks[name]))
            places += [(x, y) for x, y, _ in tracks[name][crossed].mean(axis=1).tolist()]
            frames += crossed.tolist()
        held = np.flatnonzero(motion.hand_contact.any(axis=1))
        ends = pelvis[held[[0, -1]] if len(held) else [0, -1], :2]
        at_start, at_goal = (np.linalg.norm(pelvis[frames, None, :2] - ends, axis=2) < AT_AN_END_M).any(0)
        placeless = not tracks.keys() >= set(failed)
        return cls(take.planned, tuple(places), bool(placeless or at_start), bool(placeless or at_goal))


def planned_again(animation: Animation, failed: Sequence[Failure]) -> Plan | None:
    """With another plan for the next step, and for any later one that then no longer fits.

    None if none is found that any other people can fit in with.
    """
    request, plan, number = animation.request, animation.plan, animation.steps_done
    scene, state, order = animation.scene, animation.state, request.orders[number]
    half = plan.steps[number].other_part
    if order.given or (order.step.partner is not None and (animation.number or not half)):  # the first's half is made
        return None
    partner = Partner(person_name(half.step.person), WorldState(tuple(half.timeline.root[0]))) if half else None
    config = replace(request.config, quick=True, partner=partner)
    rng = np.random.default_rng([request.options.seed, number, len(failed)])
    for careful in _more_careful(config, failed):
        with suppress(ImpossibleError, InputError):
            planned = plan_order(order, Referents(order.step, scene), state, careful, rng)[0]
            if any(same_route(planned, one.planned) for one in failed):
                continue
            if all(one.partner is None for one in plan.steps):
                later = zip(request.orders[number + 1 :], plan.steps[number + 1 :])
                steps = (*plan.steps[:number], *_with_later_steps(planned, later, scene, state, config, rng))
                if animation.fits_the_others(changed := replace(plan, steps=steps)):
                    return changed
                continue
            changed = replace(plan, steps=(*plan.steps[:number], planned, *plan.steps[number + 1 :]))
            if people := with_plan([one.planned for one in animation.people], animation.number, changed):
                return people[animation.number].plan
    return None


def _more_careful(config: PlannerConfig, failed: Sequence[Failure]) -> Iterator[PlannerConfig]:
    """First with more room and without what is to blame; failing that, with another grasp, goal or timing."""

    def without(grasps: Sequence[Failure], goals: Sequence[Failure], margin_m: float) -> PlannerConfig:
        timelines = [one.planned.timeline for one in grasps]
        taken = tuple((one.grasp, own.paths[one.entity][one.span.start]) for own in timelines for one in own.handlings)
        inflation = ObstacleInflation(taken, tuple(place for one in failed for place in one.places), margin_m)
        kept_clear = np.vstack([config.kept_clear, *(where_it_ended(one.planned) for one in goals)])
        return replace(config, inflation=inflation, kept_clear=kept_clear)

    grasps, goals = [one for one in failed if one.blames_grasp], [one for one in failed if one.blames_goal]
    yield without(grasps, goals, MARGIN_M * len(failed))
    yield without(failed, [], 0.0)
    yield without([], failed, 0.0)
    yield without([], [], 0.0)


def _with_later_steps(
    planned: PlannedStep,
    later: Iterator[tuple[Order, PlannedStep]],
    scene: Scene,
    state: WorldState,
    config: PlannerConfig,
    rng: np.random.Generator,
) -> Iterator[PlannedStep]:
    """The step and those after it, each kept if it still fits, and else planned to its own goal if it can be."""
    yield planned
    for order, was in later:
        state = state.after(planned.timeline)
        scene, (x, y, *height, yaw) = scene.at(state), was.end.tolist()
        earlier = None if order.goal else Goal((x, y), next(iter(height), None), yaw)
        kept = replace(order, given=was, binding=bool(order.given), earlier=earlier)
        planned = plan_order(kept, Referents(order.step, scene), state, config, rng)[0]
        yield planned
