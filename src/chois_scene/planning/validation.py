"""Waypoints that come from a file: they are read back, and tested as the planner tests its own."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import ndarray as Array

from ..core.holds import HOLDS, Grasp
from ..core.plan import USUAL_GRASP, Leg, PlannedStep
from ..core.schedule import WAYPOINT_FRAMES, Phase, Schedule, Waypoints
from ..core.steps import USUAL_HEIGHT_M, Step
from ..geometry.transforms import placed, to_stance, unit, wrap
from ..language.captions import caption_for
from ..scenes.goals import GoalRegion
from ..scenes.movable import why_fixed, why_not_lifted
from ..scenes.relations import RESTING_M
from ..scenes.scene import Instance, Scene
from .blocked import blockers_at
from .config import PlannerConfig
from .search.corridors import floor_plan
from .search.person import Person
from .search.verification import Touch, first_touch, walker_touch
from .search.workspace import Setting, Surroundings
from .strolls import person_standing_at
from .waypoints import SHORTEST_WALK_INTERVALS

SAME_M, SAME_DEG = 0.02, 2.0
IN_HAND_M, IN_HAND_DEG = 0.12, 10.0
"""How far an object on its way may be from where its grasp has it."""
WITHIN_REACH_M = 1.2
LONGEST_STRIDE_M, SHARPEST_TURN_DEG = 1.6, 150.0
"""From one waypoint to the next."""
NEEDED_PHASES = {Phase.APPROACH, Phase.REACH, Phase.MOVE, Phase.RELEASE, Phase.LEAVE}


@dataclass
class Conflict(Exception):
    field: str
    reason: str
    advice: str = "Leave out `waypoints` to have them planned."
    collision: bool = False

    def __str__(self) -> str:
        return f"`{self.field}`: {self.reason}. {self.advice}"


def restored(stored: Mapping[str, Any], scene: Scene) -> PlannedStep:
    """The inverse of `PlannedStep.to_json`, for the scene as that step finds it."""
    words = stored["action"], stored["object"], stored["relation"], tuple(stored["landmarks"])
    step = Step(*words, stored["speed"], stored.get("hands"))
    rows, thing = stored["waypoints"], scene[step.object] if step.object else None
    person = np.array([[*row["person"]["position"], np.radians(row["person"]["heading"])] for row in rows])
    person[:, 2] = np.unwrap(person[:, 2])
    fronts = GoalRegion(scene, thing, step.relation, tuple(scene[name] for name in step.landmarks)).fronts
    planned = PlannedStep(step, (), fronts=fronts, via=tuple((x, y) for x, y in stored["via"]))
    if thing is None:
        return replace(planned, walk=Waypoints(person, np.zeros((len(rows), 4)), np.full(len(rows), Phase.APPROACH)))

    poses = np.array([[*row["object"]["position"], np.radians(row["object"]["yaw"])] for row in rows])
    poses[:, 3] = np.unwrap(poses[:, 3])
    poses[:, 3] += 2 * np.pi * np.round((thing.pose[3] - poses[0, 3]) / (2 * np.pi))
    poses[np.logical_and.accumulate(_alike(poses, thing.pose))] = thing.pose  # exactly, not as rounded
    phase = np.array([Phase[row["phase"].upper()] for row in rows])
    ends, holds, legs = (
        [0, *(np.flatnonzero(np.diff(phase) < 0) + 1), len(rows) - 1],
        [stored, *stored["later_holds"]],
        [],
    )
    if len(holds) != len(ends) - 1:
        reason = f"the phases take hold {len(ends) - 1} times, and `hold` and `later_holds` give {len(holds)}"
        raise Conflict(f"waypoints[{ends[1]}].phase", reason)
    for hold, (first, last) in zip(holds, pairwise(ends)):
        waypoints = Waypoints(
            person[first : last + 1], poses[first : last + 1], np.append(phase[first:last], Phase.LEAVE)
        )
        caption = caption_for("turn" if step.action == "turn" and hold is holds[-1] else hold["hold"], thing.kind)
        grasp = _grasp(USUAL_GRASP | hold["grasp"])
        legs.append(Leg(HOLDS[hold["hold"]].taken(grasp.hands, grasp.size), grasp, waypoints, caption))
    return replace(planned, legs=tuple(legs))


def _grasp(stored: Mapping[str, Any]) -> Grasp:
    palms, normals, fingers, stand_off, transit = (
        np.array(stored[name]) for name in ("palms", "normals", "fingers", "stand_off", "transit")
    )
    heading, tilt = np.radians([stored["heading"], stored["tilt"]])
    size = stored["height"] / USUAL_HEIGHT_M
    return Grasp(heading, palms, normals, fingers, stand_off, transit, tilt, stored["hands"], size)


def checked(stored: Mapping[str, Any], scene: Scene, config: PlannerConfig) -> PlannedStep:
    """The step, if its waypoints fit the scene and the person, and go on from the start. Raises `Conflict`."""
    here = {one.name for one in scene.storey}
    for key, name in (("object", stored["object"]), *(("landmarks", name) for name in stored["landmarks"])):
        if name and name not in here and (key == "object" or name not in _rooms_here(scene)):
            raise Conflict(key, f"{name!r} is not an instance's own name")
    planned = restored(stored, scene)
    step, person, start = planned.step, planned.waypoints.person, config.start
    thing = scene[step.object] if step.object else None
    if start and not _alike(person[:1, : len(start)], np.array(start), len(start) > 2)[0]:
        raise Conflict("waypoints[0].person", f"the person now starts at {start[0]:.2f},{start[1]:.2f}")
    if thing:
        _check_handling(planned, scene, thing, config.person)
        ends = placed(thing.shape.points, planned.waypoints.object[-1]), planned.waypoints.object[-1, 3]
    else:
        walked = Schedule.walking(planned.waypoints).person
        _report(walker_touch(floor_plan(scene, config.person), walked), 0, scene, "")
        ends = person_standing_at(person[-1]), 0.0
    if len(person) <= SHORTEST_WALK_INTERVALS:
        raise Conflict("waypoints", f"a step needs at least {SHORTEST_WALK_INTERVALS + 1} of them")
    moves = np.diff(person, axis=0)
    hasty = (np.linalg.norm(moves[:, :2], axis=1) > LONGEST_STRIDE_M) | (
        np.degrees(abs(moves[:, 2])) > SHARPEST_TURN_DEG
    )
    _refuse(
        np.append(False, hasty),
        0,
        "person",
        f"it is over {LONGEST_STRIDE_M} m or {SHARPEST_TURN_DEG:g} degrees from the last",
    )
    if not GoalRegion(scene, thing, step.relation, tuple(scene[name] for name in step.landmarks)).is_met(*ends):
        raise Conflict(
            "relation", f"the waypoints do not end {step.relation} {' and '.join(map(repr, step.landmarks))}"
        )
    return planned


def _rooms_here(scene: Scene) -> set[str]:
    return {room.name for room in scene.rooms if room.storey == scene.storey_number}


def _check_handling(planned: PlannedStep, scene: Scene, thing: Instance, person: Person) -> None:
    if not _alike(planned.waypoints.object[:1], thing.pose)[0]:
        x, y, z, yaw = thing.pose
        raise Conflict(
            "waypoints[0].object", f"{thing.name!r} stands at {x:.3f},{y:.3f},{z:.3f}, with yaw {np.degrees(yaw):.0f}"
        )
    if reason := why_fixed(scene, thing):
        raise Conflict("object", f"{thing.name!r} cannot be moved: {reason}", "", collision=True)
    if any(leg.hold.lifts for leg in planned.legs) and (reason := why_not_lifted(scene, thing)):
        raise Conflict("object", f"{thing.name!r} cannot be carried: {reason}", "", collision=True)
    action = planned.step.action
    if action in HOLDS and action not in [leg.hold.name for leg in planned.legs]:
        raise Conflict("hold", f"{planned.legs[0].hold.name!r} is not the `action`, {action!r}")
    around, first = Surroundings.whole(scene, thing, person), 0
    if not all(set(leg.waypoints.phase[:-1]) >= NEEDED_PHASES for leg in planned.legs):
        raise Conflict("waypoints", "each hold needs the phases approach, reach, move, release and leave, in order")
    for leg, handling in zip(planned.legs, planned.schedule(thing.shape).handlings):
        setting = Setting(around, thing.shape, leg.waypoints.object[0], PlannerConfig(person=person))
        _report(first_touch(setting, handling), first, scene, thing.name)
        _check_grip(leg, thing, first)
        first += len(leg.waypoints.phase) - 1
        if abs(around.obstacles.gap_below(placed(thing.shape.underside, leg.waypoints.object[-1]))) > RESTING_M:
            raise Conflict(f"waypoints[{first}].object", "it is let go where it does not rest on anything")


def _check_grip(leg: Leg, thing: Instance, first: int) -> None:
    person, poses, phase, grasp = leg.waypoints.person, leg.waypoints.object, leg.waypoints.phase, leg.grasp
    lengths = np.linalg.norm([grasp.normals, grasp.fingers, np.cross(unit(grasp.normals), grasp.fingers)], axis=-1)
    if thing.shape.tree.query(grasp.palms)[0].max() > 0.06 or abs(lengths - 1).max() > 0.3:
        raise Conflict("grasp", f"its palms do not lie on {thing.name!r}", "Leave out `grasp` to have one found.")
    if grasp.hands != "both" and np.ptp([grasp.palms, grasp.normals, grasp.fingers], axis=1).max() > SAME_M:
        raise Conflict("grasp", "with one hand, both rows must describe that hand", "Leave it out to have one found.")
    for resting, pose in ((phase <= Phase.REACH, poses[0]), (phase >= Phase.RELEASE, poses[-1])):
        _refuse(resting & ~_alike(poses, pose), first, "object", "it moves while nobody holds it")
    offset, held = to_stance(person, poses[:, :3]), (phase >= Phase.LIFT) & (phase <= Phase.RELEASE)
    slip = np.linalg.norm((offset - grasp.transit)[:, : 3 if leg.hold.lifts else 2], axis=1) > IN_HAND_M
    twist = np.degrees(abs(wrap(poses[:, 3] + grasp.heading - person[:, 2]))) > IN_HAND_DEG
    far = (
        np.linalg.norm(offset[:, :2] + grasp.as_faced(grasp.palms)[:, :2].mean(axis=0), axis=1)
        > grasp.size * WITHIN_REACH_M
    )
    advice = "Move the `person` and the `object` together, or steer with `via` instead."
    _refuse(
        (slip & (phase == Phase.MOVE)) | (held & (twist | far)),
        first,
        "object",
        "it is out of the person's hands",
        advice,
    )
    if not leg.hold.lifts:
        _refuse(abs(poses[:, 2] - poses[0, 2]) > IN_HAND_M, first, "object", f"a {leg.hold.name} cannot lift it")


def _alike(rows: Array, row: Array, angled: bool = True) -> Array:
    """Which of the rows are at the same place, and if `angled` have the same angle in their last column."""
    if not angled:
        return np.linalg.norm(rows - row, axis=1) < SAME_M
    return _alike(rows[:, :-1], row[:-1], False) & (np.degrees(abs(wrap(rows[:, -1] - row[-1]))) < SAME_DEG)


def _refuse(faulty: Array, first: int, part: str, reason: str, advice: str = Conflict.advice) -> None:
    if faulty.any():
        raise Conflict(f"waypoints[{first + faulty.argmax()}].{part}", reason, advice)


def _report(touch: Touch | None, first: int, scene: Scene, moved: str) -> None:
    if touch:
        mover, (x, y) = "person" if touch.by_person else "object", touch.position[:2]
        blocker = blockers_at(scene, touch.position, "" if touch.by_person else moved)[:1]
        what = repr(blocker[0]) if blocker else "the edge of the floor"
        number = first + int(np.ceil(touch.frame / WAYPOINT_FRAMES))
        raise Conflict(
            f"waypoints[{number}].{mover}",
            f"on the way there the {mover} collides with {what}, at {x:.1f},{y:.1f}",
            collision=True,
        )
