"""`sample`: the paper's task for one object on a bare floor, written as a run folder."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body.body import bundled_at
from ..checks.measures import body_measures, movement_between, object_measures, waypoint_errors
from ..core.constraints import EntityPath, RootPath
from ..core.motion import Motion
from ..core.plan import Plan, PlannedStep
from ..core.steps import USUAL_HEIGHT_M, Step
from ..core.timeline import Segment, Timeline
from ..errors import InputError
from ..interaction.sampling import Sampling
from ..io.destination import Destination
from ..io.runs.stored import RECORD, Run
from ..options import GenerationConfig, Options
from ..pipeline.animation import Animation
from ..pipeline.parsing import NO_PARSER
from ..pipeline.request import PlannedRequest
from ..pipeline.takes import Take
from ..pipeline.timing import Timings
from ..pipeline.writing import write_run
from ..planning.furnishing import furnishings
from ..progress import Report, silent
from ..scenes.additions import parse_addition
from ..scenes.apartment import BARE_FLOOR, BARE_FLOOR_M
from ..scenes.loading import load_scene
from .model.loading import load_model
from .task import GIVEN_FRAMES, WindowTask
from .task_sampling import TaskResult, sample_task

USUAL_WAYPOINTS = "0,0 0.3,0 0.9,0 1.2,0"
LONGEST_STRIDE_M, HIGHEST_M, MOST_LETTERS = 1.6, 2.2, 1000


def sample(
    thing: str,
    caption: str,
    waypoints: str | None,
    out: Path | None,
    overwrite: bool,
    options: Options,
    generation: GenerationConfig,
    sampling: Sampling,
    progress: Report = silent,
) -> Run:
    destination, timings = None if out is None else Destination(out, RECORD, overwrite), Timings()
    if not caption.strip() or len(caption) > MOST_LETTERS:
        raise InputError(f'Give a caption of at most {MOST_LETTERS} letters, such as "push the box".')
    addition, skeleton = parse_addition(thing), bundled_at(options.height or USUAL_HEIGHT_M).skeleton
    addition = replace(addition, at=addition.at or (0.0, 0.0, 0.0))
    scene, added = next(furnishings(load_scene(BARE_FLOOR), [addition], np.random.default_rng(options.seed)))
    moved = scene[added[0].name]
    given = _waypoints(waypoints or USUAL_WAYPOINTS, moved.position)
    task = WindowTask(caption, moved.shape, moved.shape, given, skeleton, entity=moved.name)
    with timings.of("loading"):
        model = load_model(generation.model, generation.device)
    with timings.of("motion"):
        sampled = sample_task(model.animator, task, options.seed, sampling, progress)
    step = Step(sampled.timeline.handlings[0].grasp.hold.name, moved.name, None, ())
    plan = Plan(
        scene.source, added, (PlannedStep(step, _as_stored(sampled.timeline, task)),), height_m=skeleton.height_m
    )
    animation = Animation(PlannedRequest(caption, options, NO_PARSER, plan, scene), model, generation)
    animation.add(_take(animation, sampled))
    return write_run(animation, destination, timings, guidance_terms=list(sampling.guidance))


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


def _as_stored(timeline: Timeline, task: WindowTask) -> Timeline:
    """Through the given waypoints, and with its first frame doubled, since a run's are 30 frames apart."""
    (segment,), path = timeline.segments, timeline.paths[task.entity][list(GIVEN_FRAMES)]
    path[:, :2], path[-1, 2] = task.waypoints[:, :2], task.waypoints[-1, 2]
    given = EntityPath(np.array(GIVEN_FRAMES), task.entity, path, timeline.handlings[0].grasp)
    first_frame = Segment("walk", (RootPath.through(timeline.root[[0, 0]], apart=1),))
    return timeline.with_segments([first_frame, replace(segment, constraints=(*segment.constraints, given))])


def _take(animation: Animation, sampled: TaskResult) -> Take:
    """Measured by what needs no scene."""
    (planned,), measures = animation.plan.steps, []
    timeline, ((name, entity),) = planned.timeline, planned.timeline.entities.items()
    longer = [Motion.joined([motion[:1], motion]) for motion in (sampled.motion, sampled.cleaned)]
    for motion, stored in zip((sampled.motion, sampled.cleaned), longer):
        found = body_measures(motion.poses) | waypoint_errors(stored.object_poses, timeline.paths[name])
        found |= object_measures(motion, entity.shape, put_down=not motion.hand_contact[-1].any())
        measures.append({name: float(value) for name, value in found.items()})
    measures[1] |= movement_between(sampled.motion, sampled.cleaned, {name: entity.shape})
    return Take(animation.plan, planned, timeline, longer[0], longer[1], measures[0], measures[1], [])
