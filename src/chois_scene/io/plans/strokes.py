"""The `joint` of a stored step that opens or closes something, written and read."""

from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.constraints import WAYPOINT_FRAMES
from ...core.events import Events
from ...core.grasps import Grasp
from ...core.joints import Joint
from ...core.timeline import Segment, Timeline
from ...errors import InputError
from ...planning.finishing import DECIMALS, alike
from ...planning.stroke import Stroke

if TYPE_CHECKING:
    from .schema import StoredStep

LEAST_FRAMES = 24
"""Of a joint's move, so that each of its stances has a frame of its own."""


def joint_json(timeline: Timeline) -> dict[str, Any]:
    if not timeline.jointed:
        return {}
    stroke = Stroke.of(timeline)
    joint, stances = stroke.joint, stroke.stances * [1, 1, np.degrees(1)]
    values = np.array(stroke.values) * (1 if joint.slides else np.degrees(1))
    arrays = {"origin": joint.origin, "axis": joint.axis, "stances": stances}
    stored = {name: (own.round(DECIMALS) + 0.0).tolist() for name, own in arrays.items()}
    return {
        "joint": {"type": "prismatic" if joint.slides else "revolute", "values": values.round(6).tolist(), **stored}
    }


def read_stroke(
    stored: "StoredStep", grasp: Grasp, waypoints: Float[Array, "n 3"], poses: Float[Array, "n 4"]
) -> list[Segment]:
    """`poses` are the link's, at the waypoints. What follows from the `joint` must agree with it."""
    given, advice = stored.joint, "Leave out `waypoints` and `joint` to have them planned."
    if not (given and stored.events and stored.object and grasp.is_small and not grasp.used.all()):
        raise InputError(f"Whole `waypoints` of this step need `joint`, `events` and a one-handed `grasp`. {advice}")
    events, slides = Events(**stored.events.model_dump()), given.type == "prismatic"
    takes = events.reach < events.touch < events.lift_off <= events.set_down - LEAST_FRAMES
    lets_go = events.release < events.hands_free and events.end == WAYPOINT_FRAMES * (len(waypoints) - 1)
    if events.disorder or not (takes and lets_go and events.arrive):
        raise InputError(f"`events`: they are out of order, too close, or end elsewhere than the waypoints. {advice}")
    first, last = np.array(given.values) * (1 if slides else np.radians(1))
    stances = np.array(given.stances) * [1, 1, np.radians(1)]
    joint = Joint(slides, np.array(given.origin), np.array(given.axis), max(first, last), first)
    values = round(float(first), DECIMALS + 2), round(float(last), DECIMALS + 2)
    stances[:, 2] = np.unwrap([waypoints[(events.arrive - 1) // WAYPOINT_FRAMES, 2], *stances[:, 2]])[1:]
    segments = Stroke(stored.object, joint, poses[0], values, grasp, events, waypoints, stances).segments()
    timeline = Timeline(tuple(segments))
    followed = {"person": timeline.waypoints, "object": timeline.paths[stored.object][::WAYPOINT_FRAMES]}
    for (part, own), rows in zip(followed.items(), (waypoints, poses)):
        for number in (k for k, row in enumerate(rows) if not alike(own[[k]], row)[0]):
            raise InputError(
                f"`waypoints[{number}].{part}` conflicts with the `joint`, from which it follows. {advice}"
            )
    return segments
