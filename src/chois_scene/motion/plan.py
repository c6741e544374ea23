"""A plan: everything about a task that is settled before any motion is sampled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.typing import ArrayLike

from .holds import Grasp, Hold
from .schedule import Phase, Schedule, Waypoints
from .shape import Shape
from .steps import Step

FORMAT = 1


@dataclass(frozen=True)
class Addition:
    """An object put in the scene before the task."""

    name: str
    object: str
    height_m: float | None = None
    at: tuple[float, float, float] | None = None
    """x, y and the direction of its front in degrees; None until it has been placed."""

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "object": self.object, "height": self.height_m, "at": self.at and list(self.at)}


@dataclass(frozen=True)
class PlannedStep:
    step: Step
    hold: Hold
    grasp: Grasp
    waypoints: Waypoints
    caption: str

    @property
    def frames(self) -> int:
        return int(self.waypoints.frames[-1]) + 1

    @property
    def travel_m(self) -> float:
        """The length of the object's way over the floor."""
        return float(np.linalg.norm(np.diff(self.waypoints.object[:, :2], axis=0), axis=1).sum())

    def schedule(self, shape: Shape) -> Schedule:
        return Schedule.through(self.waypoints, shape, self.hold, self.grasp, self.caption)

    def to_json(self) -> dict[str, Any]:
        waypoints, grasp = self.waypoints, self.grasp
        rows = zip(waypoints.frames, waypoints.phase, waypoints.object, waypoints.person)
        return {
            **self.step.to_json(),
            "goal": _object_json(waypoints.object[-1]),
            "hold": self.hold.name,
            "grasp": {
                **{
                    name: _rounded(getattr(grasp, name))
                    for name in ("palms", "normals", "fingers", "stand_off", "transit")
                },
                **{name: _rounded(np.degrees(getattr(grasp, name))) for name in ("heading", "tilt")},
            },
            "frames": self.frames,
            "contact_frames": list(waypoints.contact_frames),
            "waypoints": [
                {
                    "frame": int(frame),
                    "phase": Phase(phase).name.lower(),
                    "object": _object_json(o),
                    "person": _person_json(p),
                }
                for frame, phase, o, p in rows
            ],
        }


@dataclass(frozen=True)
class Plan:
    scene: str
    added: tuple[Addition, ...]
    steps: tuple[PlannedStep, ...]

    def to_json(self) -> dict[str, Any]:
        """As in `plan.json`: metres and degrees, in the world frame."""
        return {
            "format": FORMAT,
            "scene": self.scene,
            "added": [addition.to_json() for addition in self.added],
            "start": _person_json(self.steps[0].waypoints.person[0]),
            "steps": [step.to_json() for step in self.steps],
        }


def _rounded(values: ArrayLike) -> Any:
    return (np.asarray(values, float).round(4) + 0.0).tolist()


def _object_json(pose: Array) -> dict[str, Any]:
    return {"position": _rounded(pose[:3]), "yaw": _rounded(np.degrees(pose[3]))}


def _person_json(stance: Array) -> dict[str, Any]:
    return {"position": _rounded(stance[:2]), "heading": _rounded(np.degrees(stance[2]))}
