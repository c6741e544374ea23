"""A step that opens or closes something, and whose waypoints are given, is tested as the planner tests its own."""

from dataclasses import replace

import numpy as np

from ..core.constraints import WAYPOINT_FRAMES
from ..core.plan import PlannedStep
from ..core.timeline import Timeline
from ..core.world import WorldState
from ..scenes.links import SHUT, farthest_towards, joint_of
from ..scenes.scene import Scene
from .finishing import alike, finished
from .search.corridors import floor_plan
from .search.person import Person
from .search.verification import walking_collision
from .skills.open_close import sweep_to
from .stroke import Stroke
from .validation import Conflict

ON_LINK_M = 0.06


def checked_stroke(given: PlannedStep, state: WorldState, scene: Scene, person: Person) -> PlannedStep:
    """The step, on the scene's own joint. Raises `Conflict`."""
    stroke, start, name = Stroke.of(given.timeline), state.stance, str(given.step.object)
    if not any(one.name == name and one.joint for one in scene.storey):
        raise Conflict("object", f"{name!r} is not the own name of a door or a drawer")
    link, joint, (first, last) = scene[name], joint_of(scene[name]), stroke.values
    if state.held:
        raise Conflict("events", f"the person still holds {state.held[0].entity!r}", "Put it down first.")
    if state.off_hand and stroke.grasp.used[state.off_hand.side]:
        raise Conflict("grasp", f"that hand holds {state.off_hand.entity.name!r}")
    if start and not alike(stroke.waypoints[:1, : len(start)], np.array(start), len(start) > 2)[0]:
        raise Conflict("waypoints[0].person", f"the person now starts at {start[0]:.2f},{start[1]:.2f}")
    if (
        joint.slides != stroke.joint.slides
        or abs(first - joint.value) > SHUT[0]
        or not alike(stroke.rest[None], link.pose)[0]
    ):
        raise Conflict("joint.values", f"{name!r} does not stand as the step finds it")
    if not -1e-5 <= last <= joint.limit + 1e-5 or (last > first) != (given.step.action == "open"):
        raise Conflict("joint.values", f"they do not {given.step.action} {name!r}, within the range of its joint")
    if link.shape.cloud.distances(stroke.grasp.palms).max() > ON_LINK_M:
        raise Conflict("grasp", f"its palm does not lie on {name!r}")
    if farthest_towards(scene, link, last) != last:
        raise Conflict("joint.values", f"something stands in the sweep of {name!r}", collision=True)
    if not sweep_to(scene, link, last, person).allows(stroke.grasp, stroke.stances):
        raise Conflict("joint.stances", "the person collides there, or cannot reach the handle", collision=True)
    timeline = Timeline.sequence(replace(stroke, joint=joint, rest=link.pose).segments())
    if collision := walking_collision(floor_plan(scene, person), timeline.root[: stroke.events.arrive + 1]):
        field = f"waypoints[{-(-collision.frame // WAYPOINT_FRAMES)}].person"
        raise Conflict(field, "on the way there the person collides with something", collision=True)
    return finished(replace(given, timeline=timeline), state, scene)
