"""Every measure of one person's motion, against its plan and its scene. What cannot be measured is left out."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from jaxtyping import Bool
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..checks.limits import DRAFT_LIMITS, FINAL_LIMITS, failures, overall
from ..checks.measures import body_measures, movement_between
from ..core.seating import feet_up
from ..geometry.terrain import FLAT, Terrain
from ..scenes.goals import GOAL_WITHIN_M
from .depths import CLEAR_M, depth_probes
from .probes import Measures, Probe
from .quality import foot_measures, hand_measures, seam_measures, waypoint_measures
from .step_checks import step_probes
from .steps import JobFiles, StepMotion, step_motions

JERK_FRAMES = 4


def score(job: JobFiles) -> tuple[Measures, list[Probe]]:
    """The measures, and a probe for each that has a limit, which can tell when it is at its worst."""
    joints, parts = job.motion.poses.joints, list(step_motions(job))
    probes = [*_body_probes(job, parts), *map(_goal_probe, parts), *depth_probes(job, parts)]
    probes += [probe for part in parts for probe in step_probes(part.on_floor, job)]
    measures = {"duration_s": len(joints) / sk.FPS} | foot_measures(joints) | seam_measures(job.record, joints)
    measures |= waypoint_measures(parts) | hand_measures(job.body, parts)
    return {name: float(value) for name, value in (measures | measures_of(probes)).items()}, probes


def measures_of(probes: Iterable[Probe]) -> Measures:
    return {name: float(value) for name, value in overall([probe.measures for probe in probes]).items()}


def cleanup_probes(before: JobFiles, after: JobFiles) -> list[Probe]:
    """How far the clean-up moved the body over the whole run, and the object in each step."""

    def of_body(frames: slice) -> Measures:
        return {"body_moved_cm": movement_between(before.motion[frames], after.motion[frames], {})["body_moved_cm"]}

    steps = zip(*(step_motions(replace(one, scene=None)) for one in (before, after)))
    return [Probe.of(of_body, slice(0, len(after.motion))), *(_object_moved(*pair) for pair in steps if pair[1].thing)]


def verdicts(measures: Measures) -> Measures:
    """One or zero. There are none without the scene, since the relation and some checks need it."""
    if "relation_missed" not in measures:
        return {}
    success = not measures["relation_missed"] and measures["goal_error_cm"] <= 100 * GOAL_WITHIN_M
    found = {
        "task_success": success,
        "clean_success": success and not failures(measures, DRAFT_LIMITS),
        "final_limits": not failures(measures, FINAL_LIMITS),
    }
    if "deepest_cm" in measures:
        found["clear"] = measures["deepest_cm"] < 100 * CLEAR_M
    return {name: float(value) for name, value in found.items()}


def _body_probes(job: JobFiles, parts: list[StepMotion]) -> list[Probe]:
    """One for the whole run if it keeps to one level floor, and otherwise one for each step."""
    up = np.zeros(len(job.motion), bool)
    for part in parts:
        up[part.span] = feet_up(part.on_seat) if part.on_seat else False
    if not any(part.level_m or part.on_floor.terrain is not FLAT for part in parts):
        return [_body_probe(job.motion.poses, FLAT, up, slice(0, len(up)))]
    own = (part.on_floor for part in parts)
    return [_body_probe(one.motion.poses, one.terrain, up[one.span], one.span) for one in own]


def _body_probe(poses: Poses, terrain: Terrain, up: Bool[Array, "frames"], span: slice) -> Probe:
    def take(frames: slice) -> Measures:
        return body_measures(poses[frames], terrain, up[frames])

    return Probe(body_measures(poses, terrain, up), take, span, JERK_FRAMES)


def _goal_probe(part: StepMotion) -> Probe:
    goal, motion = np.array(part.step.goal.position), part.motion
    miss = motion.object_poses[-1, :3, 3] - goal if part.step.object else motion.poses.pelvis[-1, :2] - goal[:2]
    return Probe.of(lambda _: {"goal_error_cm": 100 * float(np.linalg.norm(miss))}, part.span)


def _object_moved(before: StepMotion, after: StepMotion) -> Probe:
    assert after.thing
    shapes = dict.fromkeys(after.motion.tracks, after.thing.shape)

    def take(frames: slice) -> Measures:
        found = movement_between(before.motion[frames], after.motion[frames], shapes)
        return {"object_moved_cm": found["object_moved_cm"]}

    return Probe.of(take, after.span)
