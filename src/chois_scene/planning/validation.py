"""A step whose waypoints are given, by a plan file or an earlier planning, is tested as the planner tests its own."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray as Array

from ..body.footsteps import near_unevenness
from ..core.constraints import WAYPOINT_FRAMES
from ..core.grasps import HOLDS
from ..core.plan import PlannedStep
from ..core.seating import Seating, seating_of, stages_of
from ..core.steps import ACTIONS
from ..core.timeline import Handling, Part, Timeline
from ..core.world import WorldState
from ..geometry.transforms import placed, to_stance, unit, wrap
from ..scenes.goals import GoalRegion
from ..scenes.movable import why_fixed, why_not_lifted
from ..scenes.relations import RESTING_M
from ..scenes.scene import Instance, Scene
from .blocked import blockers_at
from .finishing import ALIKE_M, alike, finished
from .search.corridors import floor_plan
from .search.person import Person
from .search.uneven import CAREFUL_WITHIN_M
from .search.verification import Collision, first_collision, stumble, walking_collision
from .search.workspace import Load, Workspace
from .seat_choice import seats_beside
from .seating import Seat, why_not_with
from .skills.walk import SHORTEST_WAYPOINTS

IN_HAND_M, IN_HAND_DEG = 0.12, 10.0
"""How far an object on its way may be from where its grasp has it."""
_GRASP_PARTS = ("palms", "normals", "fingers", "transit", "heading", "tilt")
WITHIN_REACH_M = 1.2
LONGEST_STRIDE_M, SHARPEST_TURN_DEG = 1.6, 150.0
"""From one waypoint to the next."""


@dataclass
class Conflict(Exception):
    field: str
    """Of the step in a plan file."""
    reason: str
    advice: str = "Leave out `waypoints` to have them planned."
    collision: bool = False

    def __str__(self) -> str:
        return f"`{self.field}`: {self.reason}. {self.advice}"


def checked_step(given: PlannedStep, state: WorldState, scene: Scene, person: Person) -> PlannedStep:
    """The step, if its waypoints fit the scene and the person, and go on from the state. Raises `Conflict`."""
    _check_names(given, scene)
    if state.seating:
        raise Conflict("waypoints[0].person", f"the person is still on {state.seating.seat!r}", "Add a `stand` first.")
    planned, start = finished(given, state, scene), state.stance
    step, waypoints = planned.step, planned.timeline.waypoints
    if start and not alike(waypoints[:1, : len(start)], np.array(start), len(start) > 2)[0]:
        raise Conflict("waypoints[0].person", f"the person now starts at {start[0]:.2f},{start[1]:.2f}")
    if step.object:
        _check_held(planned.timeline.handlings[0], state)
        _check_handlings(planned, scene, scene[step.object], person)
    else:
        on_foot = planned.timeline.root[stages_of(planned.timeline) == 0]
        _report(walking_collision(floor_plan(scene, person), on_foot), scene, "")
        _report(stumble(planned.timeline.root, planned.timeline.terrain, person), scene, "")
    if ACTIONS[step.action].has_destination and len(waypoints) < SHORTEST_WAYPOINTS:
        raise Conflict("waypoints", f"a step needs at least {SHORTEST_WAYPOINTS} of them")
    moves = np.diff(waypoints, axis=0, prepend=waypoints[:1])
    far = np.linalg.norm(moves[:, :2], axis=1) > LONGEST_STRIDE_M
    sharp = np.degrees(abs(moves[:, 2])) > SHARPEST_TURN_DEG
    _refuse(far | sharp, 0, "person", f"it is over {LONGEST_STRIDE_M} m or {SHARPEST_TURN_DEG:g} degrees from the last")
    if seating := seating_of(planned.timeline):
        _check_seat(planned, seating, state, scene, person)
    elif not GoalRegion.named(scene, step).contains(planned.end):
        landmarks = " and ".join(map(repr, step.landmarks))
        raise Conflict("relation", f"the waypoints do not end {step.relation} {landmarks}")
    return planned


def _check_names(given: PlannedStep, scene: Scene) -> None:
    here = {one.name for one in (*scene.storey, *scene.carried)}
    if given.step.object and given.step.object not in here:
        raise Conflict("object", f"{given.step.object!r} is not an instance's own name")
    for name in given.step.landmarks:
        if name not in here and not any(one.name == name and one.storey == scene.storey_number for one in scene.rooms):
            raise Conflict("landmarks", f"{name!r} is not an instance's own name")


def _check_seat(planned: PlannedStep, seating: Seating, state: WorldState, scene: Scene, person: Person) -> None:
    step = planned.step
    if seating.seat not in {one.name for one in scene.storey}:
        raise Conflict("seat.name", f"{seating.seat!r} is not an instance's own name")
    seat = scene[seating.seat]
    if reason := why_not_with(state, scene, bool(seating.lying or seating.drawing_in)):
        raise Conflict("action", reason, "Put it down first.", collision=True)
    if not Seat(scene, seat, person).bears(seating):
        raise Conflict("seat", f"{seat.name!r} is not there, or has no room there", collision=True)
    for landmark in (scene[name] for name in step.landmarks):
        if not (seat is landmark if step.relation == "on" else seats_beside(scene, landmark, [seat])):
            raise Conflict("relation", f"the `seat` is not {step.relation} {landmark.name!r}")


def _check_held(handling: Handling, state: WorldState) -> None:
    """A step goes on with the hold that the one before it left, or else begins with empty hands."""
    if bool(handling.contact.reach_frames) == bool(state.held):
        raise Conflict("events", f"the person {'already holds' if state.held else 'does not hold'} {handling.entity!r}")
    for before, now in ((one.grasp, handling.grasp) for one in state.held):
        same = (np.allclose(getattr(before, name), getattr(now, name), atol=1e-3) for name in _GRASP_PARTS)
        if before.hold.hands != now.hold.hands or not all(same):
            raise Conflict("grasp", f"it is not the one with which {handling.entity!r} was taken")


def _check_handlings(planned: PlannedStep, scene: Scene, thing: Instance, person: Person) -> None:
    timeline, action = planned.timeline, planned.step.action
    path, holds = timeline.paths[thing.name], [one.grasp.hold for one in timeline.handlings]
    if not alike(path[:1], thing.pose)[0]:
        x, y, z, yaw = thing.pose
        where = f"{x:.3f},{y:.3f},{z:.3f}, with yaw {np.degrees(yaw):.0f}"
        raise Conflict("waypoints[0].object", f"{thing.name!r} stands at {where}")
    in_a_hand, bearers = thing in scene.carried or timeline.part is Part.RECEIVES, planned.step.bearers
    if not in_a_hand and (reason := why_fixed(scene, thing, bearers)):
        raise Conflict("object", f"{thing.name!r} cannot be moved: {reason}", "", collision=True)
    if any(hold.lifts for hold in holds) and (reason := why_not_lifted(scene, thing, bearers)):
        raise Conflict("object", f"{thing.name!r} cannot be carried: {reason}", "", collision=True)
    if action in HOLDS and action not in [hold.name for hold in holds]:
        raise Conflict("hold", f"{holds[0].name!r} is not the `action`, {action!r}")
    workspace = Workspace.whole(scene, thing, person)
    for handling in timeline.handlings:
        first, last = handling.span.start, handling.span.stop - 1
        _report(first_collision(Load(workspace, thing, path[first]), timeline, handling), scene, thing.name)
        _check_grasp(handling, thing)
        _check_in_hand(timeline, handling)
        gap_m = workspace.obstacles.gap_below(placed(thing.shape.underside, path[last]))
        if handling.contact.withdraw_frames and timeline.part is not Part.GIVES and abs(gap_m) > RESTING_M:
            field = f"waypoints[{last // WAYPOINT_FRAMES}].object"
            raise Conflict(field, "it is let go where it does not rest on anything")


def _check_grasp(handling: Handling, thing: Instance) -> None:
    grasp = handling.grasp
    lengths = np.linalg.norm([grasp.normals, grasp.fingers, np.cross(unit(grasp.normals), grasp.fingers)], axis=-1)
    if thing.shape.cloud.distances(grasp.palms).max() > 0.06 or abs(lengths - 1).max() > 0.3:
        raise Conflict("grasp", f"its palms do not lie on {thing.name!r}", "Leave out `grasp` to have one found.")
    if not grasp.used.all() and np.ptp([grasp.palms, grasp.normals, grasp.fingers], axis=1).max() > ALIKE_M:
        raise Conflict("grasp", "with one hand, both rows must describe that hand", "Leave it out to have one found.")


def _check_in_hand(timeline: Timeline, handling: Handling) -> None:
    grasp, contact, first = handling.grasp, handling.contact, handling.span.start // WAYPOINT_FRAMES
    frames = np.arange(len(timeline))[handling.span][::WAYPOINT_FRAMES]
    person, poses = timeline.root[frames], timeline.paths[handling.entity][frames]
    offset = to_stance(person, poses[:, :3])
    ridden = near_unevenness(timeline.root, timeline.terrain, CAREFUL_WITHIN_M).any()  # its height then follows
    slip = (
        np.linalg.norm((offset - grasp.transit)[:, : 3 if grasp.hold.lifts and not ridden else 2], axis=1) > IN_HAND_M
    )
    twist = np.degrees(abs(wrap(poses[:, 3] + grasp.heading - person[:, 2]))) > IN_HAND_DEG
    palms = offset[:, :2] + grasp.as_faced(grasp.palms)[:, :2].mean(axis=0)
    far = np.linalg.norm(palms, axis=1) > grasp.hold.size * WITHIN_REACH_M
    in_transit = (frames >= handling.transit[0]) & (frames < handling.transit[1])
    held = (frames >= contact.first) & (frames < contact.last + contact.withdraw_frames)
    advice = "Move the `person` and the `object` together, or steer with `via` instead."
    _refuse((slip & in_transit) | (held & (twist | far)), first, "object", "it is out of the person's hands", advice)
    if not grasp.hold.lifts:
        _refuse(abs(poses[:, 2] - poses[0, 2]) > IN_HAND_M, first, "object", f"a {grasp.hold.name} cannot lift it")


def _refuse(faulty: Array, first: int, part: str, reason: str, advice: str = Conflict.advice) -> None:
    if faulty.any():
        raise Conflict(f"waypoints[{first + faulty.argmax()}].{part}", reason, advice)


def _report(collision: Collision | None, scene: Scene, moved: str) -> None:
    if collision:
        mover, (x, y) = "person" if collision.by_person else "object", collision.position[:2]
        blocker = blockers_at(scene, collision.position, "" if collision.by_person else moved)[:1]
        what = repr(blocker[0]) if blocker else "the edge of the floor"
        raise Conflict(
            f"waypoints[{int(np.ceil(collision.frame / WAYPOINT_FRAMES))}].{mover}",
            f"on the way there the {mover} collides with {what}, at {x:.1f},{y:.1f}",
            collision=True,
        )
