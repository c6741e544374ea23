"""A plan: everything about a task that is settled before any motion is sampled."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.typing import ArrayLike

from ..geometry.shape import Shape
from ..geometry.transforms import wrap
from .holds import Grasp, Hold
from .schedule import Handling, Phase, Schedule, Waypoints, joined
from .steps import USUAL_HEIGHT_M, Step

FORMAT = 1
USUAL_GRASP = {"hands": "both", "height": USUAL_HEIGHT_M}
"""What a stored grasp is unless it says otherwise."""


@dataclass(frozen=True)
class Addition:
    """An object put in the scene before the task."""

    name: str
    object: str
    """A built-in object's name, or a mesh file's path."""
    height_m: float | None = None
    at: tuple[float, float, float] | None = None
    """x, y and the direction of its front in degrees; None until it has been placed."""
    up: str | None = None
    mass_kg: float | None = None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Addition":
        at = stored["at"] and tuple(stored["at"])
        return cls(stored["name"], stored["object"], stored["height"], at, stored["up"], stored.get("mass"))

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "object": self.object,
            "height": self.height_m,
            "up": self.up,
            "at": self.at and list(self.at),
            **({} if self.mass_kg is None else {"mass": self.mass_kg}),
        }


@dataclass(frozen=True)
class Leg:
    """One hold on the object, from the walk up to it to the step away."""

    hold: Hold
    grasp: Grasp
    waypoints: Waypoints
    caption: str

    def to_json(self, first_frame: int) -> dict[str, Any]:
        vectors = ("palms", "normals", "fingers", "stand_off", "transit")
        return {
            "hold": self.hold.name,
            "grasp": {name: _rounded(getattr(self.grasp, name)) for name in vectors}
            | {name: _rounded(np.degrees(getattr(self.grasp, name))) for name in ("heading", "tilt")}
            | _unusual({"hands": self.grasp.hands, "height": _rounded(self.grasp.size * USUAL_HEIGHT_M)}),
            "contact_frames": [first_frame + frame for frame in self.waypoints.contact_frames],
        }


@dataclass(frozen=True)
class PlannedStep:
    step: Step
    legs: tuple[Leg, ...]
    """More than one if the person takes hold again, and none for a walk."""
    walk: Waypoints | None = None
    fronts: dict[str, float] = field(default_factory=dict)
    """The direction taken as the front of each instance whose front the relation depends on."""
    via: tuple[tuple[float, float], ...] = ()

    @cached_property
    def waypoints(self) -> Waypoints:
        names = (column.name for column in fields(Waypoints))
        return self.walk or Waypoints(*(joined([getattr(leg.waypoints, name) for leg in self.legs]) for name in names))

    @property
    def end(self) -> Array:
        """The object's last pose, or on a walk the person's last stance."""
        return (self.waypoints.object if self.legs else self.waypoints.person)[-1]

    @property
    def frames(self) -> int:
        return int(self.waypoints.frames[-1]) + 1

    def schedule(self, shape: Shape | None) -> Schedule:
        """`shape` is the object's, or None for a walk."""
        if shape is None:
            return Schedule.walking(self.waypoints)
        return Schedule.of(
            [Handling.through(leg.waypoints, shape, leg.hold, leg.grasp, leg.caption) for leg in self.legs]
        )

    def to_json(self) -> dict[str, Any]:
        waypoints = self.waypoints
        starts = np.cumsum([0, *(leg.waypoints.frames[-1] for leg in self.legs)]).tolist()
        holds = [leg.to_json(start) for leg, start in zip(self.legs, starts)]
        poses = [_object_json(pose) if holds else None for pose in waypoints.object]
        stances = waypoints.person + [0, 0, wrap(waypoints.person[0, 2]) - waypoints.person[0, 2]]
        x, y, heading = stances[-1]
        stored = {
            **self.step.to_json(),
            "speed": self.step.speed or 1.0,
            "via": [list(point) for point in self.via],
            "goal": _object_json(waypoints.object[-1] if holds else np.array([x, y, 0.0, heading])),
            "fronts": {name: _rounded(np.degrees(wrap(front))) for name, front in self.fronts.items()},
            **(holds[0] if holds else dict.fromkeys(["hold", "grasp", "contact_frames"])),
            "later_holds": holds[1:],
            "frames": self.frames,
            "waypoints": [
                {
                    "frame": int(frame),
                    "phase": Phase(phase).name.lower(),
                    "object": pose,
                    "person": _person_json(stance),
                }
                for frame, phase, pose, stance in zip(waypoints.frames, waypoints.phase, poses, stances)
            ],
        }
        return stored | {"stamp": "-".join(fingerprints(stored).values())}


def fingerprints(step: Mapping[str, Any]) -> dict[str, str]:
    """Checksums of a stored step's parts, by which an edit is told later. How JSON spells a number does not count."""
    holds = [(hold.get("hold"), _unusual(hold["grasp"])) for hold in step.get("later_holds") or []]
    parts = {name: step.get(name) for name in ("action", "speed", "via")}
    parts["waypoints"] = step.get("waypoints"), step.get("grasp") and _unusual(step["grasp"]), holds
    parts |= {"words": [step.get(name) for name in ("object", "relation", "landmarks")], "goal": step.get("goal")}
    return {name: _checksum(part) for name, part in parts.items()}


def _unusual(grasp: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in grasp.items() if value != USUAL_GRASP.get(name)}


def _checksum(part: Any) -> str:
    as_floats = json.loads(json.dumps(part), parse_int=float)
    return f"{zlib.crc32(json.dumps(as_floats, sort_keys=True).encode()):08x}"


@dataclass(frozen=True)
class Plan:
    scene: str
    added: tuple[Addition, ...]
    steps: tuple[PlannedStep, ...]
    warnings: tuple[str, ...] = ()
    """About how the scene was read, and what was taken for what."""
    asked: Mapping[str, Any] = field(default_factory=dict)
    """The keys of `plan.json` that say what it was made from."""
    height_m: float = USUAL_HEIGHT_M
    """The person's."""

    @property
    def first_frames(self) -> list[int]:
        """Of each step. The last frame of one step is the first of the next."""
        return np.cumsum([0, *(step.frames - 1 for step in self.steps[:-1])]).tolist()

    @property
    def moved(self) -> list[str]:
        """The instances that are moved, each once, in order."""
        return list(dict.fromkeys(step.step.object for step in self.steps if step.step.object))

    def stamp(self, instruction: str | None) -> str:
        """Checksums of a sentence and of the steps that it was written for."""
        return f"{_checksum(instruction)}-{_checksum([one.step.to_json() for one in self.steps])}"

    def to_json(self) -> dict[str, Any]:
        """As in `plan.json`: metres and degrees, in the world frame."""
        steps: list[dict[str, Any]] = [
            step.to_json() | {"first_frame": first} for step, first in zip(self.steps, self.first_frames)
        ]
        return {
            "format": FORMAT,
            **self.asked,
            "scene": self.scene,
            "added": [addition.to_json() for addition in self.added],
            "height": self.height_m,
            "start": steps[0]["waypoints"][0]["person"],
            "steps": steps,
            "warnings": list(self.warnings),
        }


def _rounded(values: ArrayLike, decimals: int = 4) -> Any:
    return (np.asarray(values, float).round(decimals) + 0.0).tolist()


def _object_json(pose: Array) -> dict[str, Any]:
    return {"position": [*_rounded(pose[:2]), _rounded(pose[2], 6)], "yaw": _rounded(np.degrees(pose[3]))}


def _person_json(stance: Array) -> dict[str, Any]:
    return {"position": _rounded(stance[:2]), "heading": _rounded(np.degrees(stance[2]))}
