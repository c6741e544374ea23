"""`sample`: the paper's task for one object on a bare floor, written as a run folder."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.body import Body, bundled_body
from ..checks.measures import body_measures, movement_between, object_measures, waypoint_errors
from ..core.motion import Motion
from ..core.plan import Leg, Plan, PlannedStep
from ..core.schedule import Handling, Phase, Waypoints
from ..core.steps import USUAL_HEIGHT_M, Step
from ..errors import InputError
from ..interaction.chaining import Sampling
from ..interaction.weights import load_model
from ..io.destination import Destination
from ..io.runs.recording import Recording
from ..io.runs.stored import RECORD, Run
from ..options import GenerationConfig, Options
from ..pipeline.animate import timed, written
from ..pipeline.performance import Performance, record_of
from ..pipeline.prepare import Prepared
from ..planning.adding import add, parse_addition, with_free_names
from ..planning.config import PlannerConfig
from ..planning.task import Brief
from ..progress import Report, silent
from ..scenes.apartment import BARE_FLOOR, BARE_FLOOR_M
from ..scenes.loading import load_scene
from ..scenes.scene import Scene
from .task import GIVEN_FRAMES, WindowTask
from .task_sampling import Sampled, sample_task

USUAL_WAYPOINTS = "0,0 0.3,0 0.9,0 1.2,0"
LONGEST_STRIDE_M, HIGHEST_M, MOST_LETTERS = 1.6, 2.2, 1000


def sample(
    thing: str,
    caption: str,
    waypoints: str | None,
    out: Path | None,
    overwrite: bool,
    options: Options,
    making: GenerationConfig,
    sampling: Sampling,
    progress: Report = silent,
) -> Run:
    destination, timings = None if out is None else Destination(out, RECORD, overwrite), dict[str, float]()
    if not caption.strip() or len(caption) > MOST_LETTERS:
        raise InputError(f'Give a caption of at most {MOST_LETTERS} letters, such as "push the box".')
    scene = load_scene(BARE_FLOOR)
    (addition,) = with_free_names([parse_addition(thing)], scene)
    addition = replace(addition, at=addition.at or (0.0, 0.0, 0.0))
    scene, body = add(scene, addition), bundled_body().resized(options.height or USUAL_HEIGHT_M)
    shape, start = scene[addition.name].shape, scene[addition.name].position
    task = WindowTask(caption, shape, shape, _waypoints(waypoints or USUAL_WAYPOINTS, start), body.skeleton)
    with timed(timings, "loading"):
        model = load_model(None if making.model is None else Path(making.model), making.device)
    with timed(timings, "motion"):
        sampled = sample_task(model.animator, task, options.seed, sampling, progress)
    step = _step(addition.name, sampled.schedule.handlings[0], task)
    plan = Plan(scene.source, (addition,), (step,), height_m=body.skeleton.height_m)
    prepared = Prepared(caption, options, {"name": "none"}, plan, scene, Brief((), PlannerConfig()))
    performance = _performance(plan, scene, body, sampled)
    performance.record["guidance_terms"] = list(sampling.guidance)
    return written(prepared, performance, model, making, body, destination, timings)


def _waypoints(given: str, start: Float[Array, "3"]) -> Float[Array, "5 3"]:
    """They are given from where the object starts."""
    form = f'four places as X,Y in metres, the last perhaps with a rise as X,Y,Z, as in "{USUAL_WAYPOINTS}"'
    try:
        rows = [list(map(float, part.split(","))) for part in re.sub(r"\s*,\s*", ",", given).replace(";", " ").split()]
    except ValueError:
        rows = []
    if list(map(len, rows)) not in ([2, 2, 2, 2], [2, 2, 2, 3]) or not np.isfinite(np.concatenate(rows)).all():
        raise InputError(f"The waypoints {given!r} are not {form}.")
    moves = np.array([[*row, 0.0][:3] for row in ([0.0, 0.0], *rows)])
    if np.linalg.norm(np.diff(moves[:, :2], axis=0), axis=1).max() > LONGEST_STRIDE_M:
        raise InputError(f"The waypoints come a second apart, so each is at most {LONGEST_STRIDE_M} m from the last.")
    if np.abs(start + moves)[:, :2].max() > BARE_FLOOR_M / 2 - 1 or not 0 <= moves[-1, 2] <= HIGHEST_M:
        limits = f"within {BARE_FLOOR_M / 2 - 1:g} m of the floor's middle, and rise by 0 to {HIGHEST_M} m"
        raise InputError(f"The waypoints must stay {limits}.")
    return start + moves


def _step(name: str, handling: Handling, task: WindowTask) -> PlannedStep:
    given = list(GIVEN_FRAMES)
    track, phases = handling.object[given], handling.phase[np.minimum(np.add(given, 15), given[-1])]
    track[:, :2], track[-1, 2] = task.waypoints[:, :2], task.waypoints[-1, 2]
    phases[min(int(np.argmax(phases >= Phase.LIFT)), len(phases) - 2)], phases[-1] = Phase.MOVE, Phase.LEAVE
    leg = Leg(handling.hold, handling.grasp, Waypoints(handling.person[given], track, phases), task.caption)
    return PlannedStep(Step(handling.hold.name, name, None, ()), (leg,))


def _performance(plan: Plan, scene: Scene, body: Body, sampled: Sampled) -> Performance:
    shape = sampled.schedule.shape
    schedule, tracks, measures = plan.steps[0].schedule(shape), [], []
    for motion in (sampled.motion, sampled.cleaned):
        longer = Motion.joined([motion[:1], motion])  # a run's waypoints are 30 frames apart
        recording = Recording.blank(plan, scene, body.skeleton, motion.poses.rotations.shape[1])
        recording.write(0, 0, longer)
        tracks.append(recording.tracks())
        found = body_measures(motion.poses) | object_measures(motion, shape) | waypoint_errors(longer, schedule)
        if motion.hand_contact[-1].any():
            del found["rest_tilt_deg"]
        measures.append({name: float(value) for name, value in found.items()})
    measures[1] |= movement_between(sampled.motion, sampled.cleaned, shape)
    step = {"takes": 1, "planned_again": 0, "after_sampling": measures[0], "after_cleanup": measures[1]}
    return Performance(plan, tracks[0], tracks[1], record_of([step], []))
