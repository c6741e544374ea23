"""A plan as `plan.json` and `run.json` hold it: metres and degrees, in the world frame."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.typing import ArrayLike

from ...core.constraints import WAYPOINT_FRAMES
from ...core.events import Events
from ...core.phases import Phase, phases_of
from ...core.plan import Plan, PlannedStep
from ...core.seating import last_seating, seating_of, stages_of
from ...core.steps import USUAL_HEIGHT_M
from ...core.timeline import Handling, Timeline
from ...core.world import Addition
from ...geometry.transforms import wrap
from ...planning.finishing import DECIMALS, HEIGHT_DECIMALS
from .stamps import fingerprints, unusual
from .strokes import joint_json

FORMAT = 2
"""Format 1 has no `events`, `slide`, `level`, `seat` or `joint`."""


@dataclass(frozen=True)
class RecordedPlan(Plan):
    """What `chois_scene.plan` returns."""

    made_from: Mapping[str, Any] = field(default_factory=dict)
    """The keys that record the instruction and the options."""

    def to_json(self) -> dict[str, Any]:
        also = [{**getattr(one, "made_from", {}), **_person_json(one)} for one in self.others]
        return {
            "format": FORMAT,
            **self.made_from,
            "scene": self.scene,
            "added": list(map(_addition_json, self.added)),
            **_person_json(self),
            **({"also": also} if also else {}),
            "warnings": list(self.warnings),
        }


def _person_json(plan: Plan) -> dict[str, Any]:
    steps: list[dict[str, Any]] = [
        step_json(step) | {"first_frame": first} for step, first in zip(plan.steps, plan.first_frames)
    ]
    person = {"height": plan.height_m} | ({"traits": asdict(plan.traits)} if plan.traits else {})
    return {**person, "start": steps[0]["waypoints"][0]["person"], "steps": steps}


def step_json(planned: PlannedStep) -> dict[str, Any]:
    step, timeline, phases = planned.step, planned.timeline, phases_of(planned.timeline)
    path = timeline.paths[step.object] if step.object else None
    events = [one.events.delayed(one.first_frame) for one in timeline.segments if one.events]
    holds = [_hold_json(*pair, len(timeline)) for pair in zip_longest(timeline.handlings, events) if step.object]
    stances = timeline.root + [0, 0, wrap(timeline.root[0, 2]) - timeline.root[0, 2]]
    standing = np.insert(stances[-1], 2, round(timeline.terrain.level_m + timeline.terrain.leads_to_m, DECIMALS))
    if seating := last_seating(timeline):  # the root of someone who lies is not under the pelvis
        standing[:2] = seating.pelvis(seating.way[-1:])[0, :2]
    stored = {
        **step.to_json(),
        **({"idle": True} if planned.idle else {}),
        "speed": step.speed or 1.0,
        "via": [list(point) for point in planned.via],
        "goal": _pose_json(standing if path is None else path[-1]),
        "fronts": {name: _rounded(np.degrees(wrap(front))) for name, front in planned.fronts.items()},
        **(holds[0] if holds else dict.fromkeys(["hold", "grasp", "contact_frames"])),
        "later_holds": holds[1:],
        **_seat_json(timeline),
        **joint_json(timeline),
        "frames": len(timeline),
        "waypoints": [
            {
                "frame": frame,
                "phase": Phase(phases[frame]).name.lower(),
                "object": None if path is None else _pose_json(path[frame]),
                "person": {
                    "position": _rounded(stances[frame, :2]),
                    "heading": _rounded(np.degrees(stances[frame, 2])),
                },
            }
            for frame in range(0, len(timeline), WAYPOINT_FRAMES)
        ],
    }
    for entity in (one for one in timeline.entities.values() if one.tip is not None and step.object):
        stored["tip"] = _rounded(np.degrees(entity.tip or 0.0))
    return stored | {"stamp": "-".join(fingerprints(stored).values())}


def _hold_json(handling: Handling, events: Events | None, frames: int) -> dict[str, Any]:
    grasp, contact = handling.grasp, handling.contact
    stored = {name: _rounded(getattr(grasp, name)) for name in ("palms", "normals", "fingers", "stand_off", "transit")}
    stored |= {name: _rounded(np.degrees(getattr(grasp, name))) for name in ("heading", "tilt")}
    height_m, slide_m = _rounded([grasp.hold.size * USUAL_HEIGHT_M, grasp.slide_m])
    stored |= unusual({"hands": grasp.hold.hands, "height": height_m, "slide": slide_m})
    stored |= {} if grasp.clearing is None else {"clearing": _rounded(grasp.clearing)}
    if events:
        touching = [events.touch, events.release]
        return {"hold": grasp.hold.name, "grasp": stored, "contact_frames": touching, "events": events._asdict()}
    at_waypoints = WAYPOINT_FRAMES * np.ceil(np.clip([contact.first, contact.last], 0, frames - 1) / WAYPOINT_FRAMES)
    return {"hold": grasp.hold.name, "grasp": stored, "contact_frames": at_waypoints.astype(int).tolist()}


def _seat_json(timeline: Timeline) -> dict[str, Any]:
    """Only for a step that goes to a seat. One that begins there follows from the step before."""
    if not (seating := seating_of(timeline)) or stages_of(timeline)[0]:
        return {}
    behind_m, surface_m, height_m = _rounded([seating.behind_m, seating.surface_m, seating.height_m])
    lying = _rounded([seating.lying[0], np.degrees(seating.lying[1])]) if seating.lying else None
    stored = {"name": seating.seat, "behind": behind_m, "surface": surface_m, "lying": lying, "height": height_m}
    leaning = _rounded([seating.leaning[0], np.degrees(seating.leaning[1])]) if seating.leaning else None
    stored |= {"drawing_in": _rounded(seating.drawing_in)} if seating.drawing_in else {}
    return {"seat": stored | {"leaning": leaning}}


def _addition_json(added: Addition) -> dict[str, Any]:
    stored = {"name": added.name, "object": added.object, "height": added.height_m, "up": added.up}
    return stored | {"at": added.at and list(added.at)} | ({} if added.mass_kg is None else {"mass": added.mass_kg})


def _pose_json(pose: Array) -> dict[str, Any]:
    return {"position": [*_rounded(pose[:2]), _rounded(pose[2], HEIGHT_DECIMALS)], "yaw": _rounded(np.degrees(pose[3]))}


def _rounded(values: ArrayLike, decimals: int = DECIMALS) -> Any:
    return (np.asarray(values, float).round(decimals) + 0.0).tolist()
