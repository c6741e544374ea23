"""A stored step's waypoints, cut into segments wherever their `phase` says that another skill takes over."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ...core.constraints import WAYPOINT_FRAMES, EntityPath
from ...core.grasps import HOLDS, Grasp
from ...core.phases import Phase
from ...core.plan import PlannedStep
from ...core.steps import USUAL_HEIGHT_M, Step
from ...core.timeline import Segment, Timeline
from ...errors import InputError
from ...planning.skills import pick, place, transport, walk
from . import schema

_SKILL_OF = {Phase.REACH: pick, Phase.LIFT: pick, Phase.MOVE: transport, Phase.LOWER: place, Phase.RELEASE: place}


def read_step(stored: schema.StoredStep) -> PlannedStep:
    """For a step whose waypoints are whole. Nothing here is tested against a scene yet."""
    words = stored.action, stored.object, stored.relation, tuple(stored.landmarks)
    step, rows = Step(*words, stored.speed or 1.0, stored.hands, stored.seconds), stored.waypoints
    stances = _unwrapped([[*row.person.position, row.person.heading] for row in rows if row.person])
    segments = [replace(walk.segment(stances), skill=stored.action)]
    if stored.object:
        poses = _unwrapped([[*row.object.position, row.object.yaw] for row in rows if row.object])
        phases = np.array([Phase[str(row.phase).upper()] for row in rows])
        ends = [0, *(np.flatnonzero(np.diff(phases) < 0) + 1), len(rows) - 1]
        holds: list[schema.StoredStep | schema.LaterHold] = [stored, *stored.later_holds]
        if len(holds) != len(ends) - 1:
            raise InputError(
                f"`waypoints[{ends[1]}].phase`: the phases take hold {len(ends) - 1} times, and `hold` and "
                f"`later_holds` give {len(holds)}. Leave out `waypoints` to have them planned."
            )
        segments = []
        for hold, (first, last) in zip(holds, pairwise(ends)):
            own = slice(first, last + 1)
            segments += _segments_of(stored.object, _grasp(hold), stances[own], poses[own], phases[own])
    return PlannedStep(step, Timeline.sequence(segments), tuple((x, y) for x, y in stored.via))


def _segments_of(
    entity: str, grasp: Grasp, stances: Float[Array, "n 3"], poses: Float[Array, "n 4"], phases: Int[Array, "n"]
) -> Iterator[Segment]:
    """Of one hold. Each phase runs from its waypoint to the next."""
    for skill, group in groupby(range(len(phases) - 1), lambda row: _SKILL_OF.get(phases[row], phases[row])):
        rows = list(group)
        own, frames = slice(rows[0], rows[-1] + 2), WAYPOINT_FRAMES * np.bincount(phases[rows], minlength=len(Phase))
        if skill is pick:
            yield pick.segment(entity, grasp, stances[own], poses[own], int(frames[Phase.REACH]))
        elif skill is transport:
            yield transport.segment(entity, grasp, stances[own], poses[own])
        elif skill is place:
            yield place.segment(entity, grasp, stances[own], poses[own], int(frames[Phase.RELEASE]))
        else:  # with the entity's rows too, so that an edit of them is seen
            (root,) = (walking := walk.segment(stances[own])).constraints
            yield replace(walking, constraints=(root, EntityPath(root.frames, entity, poses[own], grasp)))


def _unwrapped(rows: list[list[float | None]]) -> Float[Array, "n d"]:
    """With the last column from degrees to radians."""
    table = np.array(rows, float)
    return np.column_stack([table[:, :-1], np.unwrap(np.radians(table[:, -1]))])


def _grasp(stored: schema.StoredStep | schema.LaterHold) -> Grasp:
    given = stored.grasp
    assert given and stored.hold
    palms, normals, fingers, stand_off, transit = map(
        np.array, (given.palms, given.normals, given.fingers, given.stand_off, given.transit)
    )
    hold = HOLDS[stored.hold].taken(given.hands, given.height / USUAL_HEIGHT_M)
    return Grasp(hold, np.radians(given.heading), palms, normals, fingers, stand_off, transit, np.radians(given.tilt))
