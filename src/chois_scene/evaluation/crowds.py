"""The measures of a run with several people: each person's as if alone, and those between them."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool
from numpy import ndarray as Array

from ..checks.crowd import Figure, MovedThing, touches
from ..checks.limits import DRAFT_LIMITS, overall
from ..core.seating import seating_of
from .probes import Measures, Probe
from .scoring import score
from .steps import JobFiles, step_motions

WORST_OF = (*DRAFT_LIMITS, "goal_error_cm", "deepest_cm")
"""Of these, and of depths, the worst person's stands. Any other measure is the mean over the people."""


def score_everybody(job: JobFiles) -> tuple[Measures, list[Probe]]:
    """As `score`."""
    if not job.others:
        return score(job)
    found, probes = list[Measures](), list[Probe]()
    for number, ((alone, own), between) in enumerate(zip(map(score, job.people), between_people(job))):
        found.append(alone | dict(between.measures))
        probes += [replace(probe, person=number) for probe in (*own, between)]
    measures = overall(found)
    for name in (name for name in measures if name not in WORST_OF and not name.endswith("_depth_cm")):
        measures[name] = float(np.mean([one[name] for one in found if name in one]))
    return measures, probes


def between_people(first: JobFiles) -> list[Probe]:
    """For each person. They have no measures without the people's bodies and the things' shapes."""
    people, span = first.people, slice(0, len(first.motion))
    if not all(one.body for one in people) or len(first.things) < len(first.motion.tracks):
        return [_counted({}, span) for _ in people]
    things = {name: MovedThing(first.things[name].shape, track) for name, track in first.motion.tracks.items()}
    figures = dict(enumerate(map(_figure, people)))
    found = (touches(own, {k: one for k, one in figures.items() if one is not own}, things) for own in figures.values())
    return [_counted(own, span) for own in found]


def _counted(touching: dict[str, Bool[Array, "frames"]], span: slice) -> Probe:
    return Probe.of(lambda frames: {name: float(own[frames].sum()) for name, own in touching.items()}, span)


def _figure(job: JobFiles) -> Figure:
    poses, spheres, parts = job.motion.poses, job.spheres, list(step_motions(job))
    step = np.searchsorted([one.span.start for one in parts], np.arange(len(poses)), side="right") - 1
    seats = [seating_of(one.on_seat) if one.on_seat else None for one in parts]
    used = [[*one.step.landmarks, *([seat.seat] if seat else [])] for one, seat in zip(parts, seats)]
    return Figure.of(poses, spheres, step, [one.handled for one in parts], used, [one.step.partner for one in parts])
