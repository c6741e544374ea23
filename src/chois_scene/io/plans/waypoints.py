"""A stored step's waypoints as segments, timed by its `events` or, where it has none, by the waypoints' phases."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ...core.constraints import WAYPOINT_FRAMES, RootPath
from ...core.drawing_in import DRAWN_IN_M
from ...core.events import Events
from ...core.grasps import HAND_CARRY, HOLDS, Grasp
from ...core.phases import Phase, handling_phases
from ...core.plan import PlannedStep
from ...core.seating import Seating
from ...core.steps import ACTIONS, USUAL_HEIGHT_M, Step
from ...core.timeline import Segment, Timeline
from ...errors import InputError
from ...planning.finishing import alike, rounded_stance
from ...planning.skills import hold, sit, walk
from ...planning.validation import IN_HAND_M
from ...scenes.seats import MOST_LEAN, MOST_SLIDE_M
from . import schema
from .strokes import read_stroke

REPLAN = "Leave out `waypoints` to have them planned."


def read_step(stored: schema.StoredStep, level_m: float = 0.0) -> PlannedStep:
    """For a step whose waypoints are whole, on a floor of that height. Nothing here is tested against a scene yet."""
    words = stored.action, stored.object, stored.relation, tuple(stored.landmarks)
    step, rows = Step(*words, stored.speed or 1.0, stored.hands, stored.seconds, stored.level), stored.waypoints
    step = replace(step, person=stored.person, partner=stored.partner)
    stances = _unwrapped([[*row.person.position, row.person.heading] for row in rows if row.person])
    segments = (
        list(_holds(stored, stances, level_m))
        if stored.object
        else [replace(walk.segment(stances), skill=stored.action)]
    )
    segments = _to_seat(stored.seat, stored.action, stances) if stored.seat else segments
    return PlannedStep(step, Timeline.sequence(segments), tuple((x, y) for x, y in stored.via)).raised(level_m)


def _to_seat(stored: schema.StoredSeat, action: str, stances: Float[Array, "n 3"]) -> list[Segment]:
    """The last waypoints follow from the seat, and must agree with it."""
    lying, leaning = ((one[0], float(np.radians(one[1]))) if one else None for one in (stored.lying, stored.leaning))
    if leaning and not (action == "sit" and 0 <= leaning[0] <= 2 * MOST_SLIDE_M and 0 <= leaning[1] <= MOST_LEAN):
        raise InputError(f"`seat.leaning` is for a sit alone, and is a short slide and a small angle. {REPLAN}")
    if (action == "lie") != bool(lying) or (stored.lying and (abs(stored.lying[1]) != 90 or stored.lying[0] < 0)):
        raise InputError(f"`seat.lying` is for a lie alone, which needs a distance and then 90 or -90. {REPLAN}")
    seating = Seating(stored.name, (0.0, 0.0, 0.0), stored.behind, stored.surface, stored.height, lying, leaning)
    if stored.drawing_in:
        if lying or leaning or not 0 < stored.drawing_in[0] < seating.size * DRAWN_IN_M[1] + 1e-3:
            raise InputError(f"`seat.drawing_in` is a short way, for someone who sits upright. {REPLAN}")
        seating = replace(seating, drawing_in=tuple(stored.drawing_in))
    walked = stances[: -(seating.rest_frame + sit.STAY_FRAMES) // WAYPOINT_FRAMES]
    if len(walked) < 2:
        raise InputError(f"`waypoints`: there are too few to walk to the `seat` and {action} on it. {REPLAN}")
    segments = sit.segments(walked, replace(seating, stance=rounded_stance(walked[-1])))
    for number, (own, row) in enumerate(zip(Timeline.sequence(segments).waypoints, stances)):
        if not alike(own[None], row)[0]:
            raise InputError(f"`waypoints[{number}].person` conflicts with the `seat`, from which it follows. {REPLAN}")
    return segments


def _holds(stored: schema.StoredStep, stances: Float[Array, "n 3"], level_m: float) -> Iterator[Segment]:
    assert stored.object
    poses = _unwrapped([[*row.object.position, row.object.yaw] for row in stored.waypoints if row.object])
    poses[:, 2] -= level_m
    if ACTIONS[stored.action].works_joint:
        yield from read_stroke(stored, _grasp(stored), stances, poses)
        return
    holds: list[schema.StoredStep | schema.LaterHold] = [stored, *stored.later_holds]
    given = [Events(**one.events.model_dump()) for one in holds if one.events]
    first, lets_go = 0, ACTIONS[stored.action].has_destination or ACTIONS[stored.action].hands_over
    for one, events in zip(holds, _checked(given, len(holds), len(poses), lets_go) or _from_phases(stored, lets_go)):
        own, events = slice(first, events.end // WAYPOINT_FRAMES + 1), events.delayed(-first * WAYPOINT_FRAMES)
        root, grasp = RootPath.through(stances[own]), _grasp(one)
        _check_rests(root.frames, poses[own], events, first)
        if given:
            segments = hold.through_events(stored.object, grasp, stances[own], poses[own], events)
            _check_followed(Timeline(tuple(segments)), stored.waypoints[own], poses[own], first)
        else:
            segments = hold.segments(stored.object, grasp, root, dict(zip(root.frames.tolist(), poses[own])), events)
        yield from segments
        first = own.stop - 1


def _checked(given: list[Events], holds: int, waypoints: int, lets_go: bool) -> list[Events]:
    def refuse(reason: str) -> None:
        raise InputError(f"`events`: {reason}. Leave them out to go by the waypoints' phases. {REPLAN}")

    if given and (len(given) != holds or given[-1].end != (waypoints - 1) * WAYPOINT_FRAMES):
        refuse("each hold needs them, and the last `end` is the last waypoint's frame")
    for start, events in zip([0, *(one.end for one in given)], given):
        if pair := events.disorder:
            refuse(f"`{pair[0]}` is after `{pair[1]}`")
        if min(events.reach, events.arrive) < start or events.end % WAYPOINT_FRAMES:
            refuse("a hold begins and ends at waypoints, and all its events lie between them")
        takes = events.reach < events.touch and events.lift_off < events.in_transit
        if not ((takes or (events.in_hand and not events.set_off)) and events.in_transit < events.lower):
            refuse("the reach, the lift and the way each need at least a frame")
        if (events.lower < events.set_down and events.release < events.hands_free) != lets_go:
            refuse("the lowering and the withdrawal each need a frame if the action has a destination, and else none")
        for first, last in ((events.arrive, events.set_off), (events.halt, events.leave)):
            if last // WAYPOINT_FRAMES * WAYPOINT_FRAMES < first:
                refuse(f"no waypoint says where the person stands from frame {first} to {last}")
    return given


def _from_phases(stored: schema.StoredStep, lets_go: bool) -> Iterator[Events]:
    """Each phase runs from its waypoint to the next."""
    phases = np.array([Phase[str(row.phase).upper()] for row in stored.waypoints])
    ends = [0, *(np.flatnonzero(np.diff(phases) < 0) + 1).tolist(), len(phases) - 1]
    if len(ends) - 2 != len(stored.later_holds):
        raise InputError(
            f"`waypoints[{ends[1]}].phase`: the phases take hold {len(ends) - 1} times, and `hold` and "
            f"`later_holds` give {1 + len(stored.later_holds)}. {REPLAN}"
        )
    needed = [Phase.APPROACH, Phase.REACH, Phase.MOVE, *([Phase.RELEASE, Phase.LEAVE] if lets_go else [])]
    for first, last in pairwise(ends):
        if not np.isin(needed, phases[first:last]).all() or phases[first:last].max() != needed[-1]:
            names = "approach, reach, move, release and leave" if lets_go else "approach, reach and move"
            raise InputError(f"`waypoints`: each hold needs the phases {names}, in order. {REPLAN}")
        starts = first + np.searchsorted(phases[first:last], range(Phase.REACH, Phase.LEAVE + 2))
        reach, touch, move, lower, release, leave, end = (WAYPOINT_FRAMES * starts).tolist()
        yield Events(reach, reach, touch, touch, move, move, lower, lower, release, release, leave, leave, end)


def _check_rests(frames: Int[Array, "n"], poses: Float[Array, "n 4"], events: Events, first: int) -> None:
    """Outside the hold, it is where the waypoints nearest to the hold have it."""
    for resting, nearest in ((frames < events.lift_off, -1), (frames >= events.set_down, 0)):
        if resting.any() and (moved := resting & ~alike(poses, poses[resting][nearest])).any():
            raise InputError(f"`waypoints[{first + moved.argmax()}].object`: it moves while nobody holds it. {REPLAN}")


def _check_followed(timeline: Timeline, rows: list[schema.Waypoint], poses: Float[Array, "n 4"], first: int) -> None:
    """What follows from the events must agree with them, or an edit of it would be lost."""
    for number, (row, phase) in enumerate(zip(rows[:-1], handling_phases(timeline)[::WAYPOINT_FRAMES]), first):
        if row.phase != (name := Phase(phase).name.lower()):
            raise InputError(
                f"`waypoints[{number}].phase` is {row.phase!r}, and the `events` make it {name!r}. {REPLAN}"
            )
    (followed,) = (path[::WAYPOINT_FRAMES] for path in timeline.paths.values())
    if (astray := np.linalg.norm((followed - poses)[:, :3], axis=1) > IN_HAND_M).any():
        reason = "it is out of the person's hands, since a lift and a lowering follow from the `events`"
        raise InputError(f"`waypoints[{first + astray.argmax()}].object`: {reason}. {REPLAN}")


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
    manner = (HAND_CARRY if given.clearing else HOLDS[stored.hold]).taken(given.hands, given.height / USUAL_HEIGHT_M)
    heading, tilt = np.radians([given.heading, given.tilt])
    clearing = np.array(given.clearing) if given.clearing else None
    return Grasp(manner, heading, palms, normals, fingers, stand_off, transit, tilt, given.slide, clearing)
