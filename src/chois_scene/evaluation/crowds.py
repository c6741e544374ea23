"""The measures of a run with several people: each person's as if alone, and those between them."""

import numpy as np

from ..body.collision import collision_spheres
from ..checks.crowd import Figure, MovedThing, touches
from ..checks.limits import DRAFT_LIMITS, overall
from ..core.seating import seating_of
from .scoring import JobFiles, Measures, score, step_motions

WORST_OF = (*DRAFT_LIMITS, "goal_error_cm", "deepest_cm")
"""Of these, and of depths, the worst person's stands. Any other measure is the mean over the people."""


def score_everybody(job: JobFiles) -> tuple[Measures, int | None]:
    """As `score`."""
    if not job.others:
        return score(job)
    scored = [score(one) for one in (job, *job.others)]
    found = [own | between for (own, _), between in zip(scored, between_people(job))]
    measures = overall(found)
    for name in (name for name in measures if name not in WORST_OF and not name.endswith("_depth_cm")):
        measures[name] = float(np.mean([one[name] for one in found if name in one]))
    return measures, max(scored, key=lambda one: one[0].get("deepest_cm", 0.0))[1]


def between_people(first: JobFiles) -> list[Measures]:
    """For each person. There are none without the people's bodies and the things' shapes."""
    people = [first, *first.others]
    if not all(one.body for one in people) or len(first.things) < len(first.motion.tracks):
        return [{} for _ in people]
    things = {name: MovedThing(first.things[name].shape, track) for name, track in first.motion.tracks.items()}
    figures = dict(enumerate(map(_figure, people)))
    found = (touches(own, {k: one for k, one in figures.items() if one is not own}, things) for own in figures.values())
    return [{name: float(frames.sum()) for name, frames in own.items()} for own in found]


def _figure(job: JobFiles) -> Figure:
    assert job.body
    poses, parts = job.motion.poses, list(step_motions(job))
    spheres = collision_spheres(job.body).scaled(poses.skeleton.height_m / job.body.skeleton.height_m)
    step = np.searchsorted([one.span.start for one in parts], np.arange(len(poses)), side="right") - 1
    seats = [seating_of(one.on_seat) if one.on_seat else None for one in parts]
    used = [[*one.step.landmarks, *([seat.seat] if seat else [])] for one, seat in zip(parts, seats)]
    return Figure.of(poses, spheres, step, [one.handled for one in parts], used, [one.step.partner for one in parts])
