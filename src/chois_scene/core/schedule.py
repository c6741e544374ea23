"""Waypoints, and the frame-by-frame schedule through them: where planning and the model meet."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.interpolate import PchipInterpolator

from ..geometry.shape import Shape
from ..geometry.transforms import Z, about, from_stance, rigid, to_stance, wrap
from .holds import Grasp, Hold

WAYPOINT_FRAMES = 30


class Phase(IntEnum):
    APPROACH = 0
    REACH = 1
    LIFT = 2
    MOVE = 3
    LOWER = 4
    RELEASE = 5
    LEAVE = 6


@dataclass(frozen=True)
class Waypoints:
    """One row every 30 frames, from frame 0 to the last. Angles are in radians and are not wrapped."""

    person: Float[Array, "waypoints 3"]
    """x, y and heading."""
    object: Float[Array, "waypoints 4"]
    """x, y, z and yaw."""
    phase: Int[Array, "waypoints"]
    """The phase that runs from each waypoint to the next."""

    @property
    def frames(self) -> Int[Array, "waypoints"]:
        return np.arange(len(self.phase)) * WAYPOINT_FRAMES

    @property
    def travel_m(self) -> float:
        """The length of the object's way over the floor."""
        return float(np.linalg.norm(np.diff(self.object[:, :2], axis=0), axis=1).sum())

    @property
    def contact_frames(self) -> tuple[int, int]:
        """The first and last frame in which the hands are on the object."""
        held = self.frames[(self.phase >= Phase.LIFT) & (self.phase <= Phase.LOWER)]
        return int(held[0]), int(held[-1]) + WAYPOINT_FRAMES


@dataclass(frozen=True)
class Course:
    """Where the person and the object should be, in every frame."""

    person: Float[Array, "frames 3"]
    object: Float[Array, "frames 4"]
    phase: Int[Array, "frames"]

    def __len__(self) -> int:
        return len(self.phase)

    def part(self, frames: slice) -> "Course":
        return Course(self.person[frames], self.object[frames], self.phase[frames])

    @property
    def object_poses(self) -> Float[Array, "frames 4 4"]:
        return rigid(about(Z, self.object[:, 3]), self.object[:, :3])


@dataclass(frozen=True)
class Handling(Course):
    """One hold on an object, from the walk up to it to the step away. Frames count from its own start."""

    caption: str
    shape: Shape
    hold: Hold
    grasp: Grasp
    contact_frames: tuple[int, int]

    @classmethod
    def through(cls, waypoints: Waypoints, shape: Shape, hold: Hold, grasp: Grasp, caption: str = "") -> "Handling":
        person, track = interpolate(waypoints.person), interpolate(waypoints.object)
        first, last = waypoints.contact_frames
        held = slice(first, last + 1)
        # A held object is interpolated in the person's frame, so that it stays in the hands round a corner.
        relative = interpolate(to_stance(waypoints.person, waypoints.object[:, :3]))
        track[held, :3] = from_stance(person[held], relative[held])
        phase = np.repeat(waypoints.phase, WAYPOINT_FRAMES)[: len(person)]
        return cls(person, track, phase, caption, shape, hold, grasp, (first, last))

    @property
    def contact(self) -> Bool[Array, "frames"]:
        frames = np.arange(len(self))
        return (frames >= self.contact_frames[0]) & (frames <= self.contact_frames[1])

    @property
    def hand_contact(self) -> Bool[Array, "frames 2"]:
        return self.contact[:, None] & self.grasp.used


@dataclass(frozen=True)
class Schedule(Course):
    """All that the model is told about one step: one handling, several if the person takes hold again, or none."""

    handlings: tuple[Handling, ...]

    @classmethod
    def of(cls, handlings: Sequence[Handling]) -> "Schedule":
        person, track, phase = (joined([getattr(one, field.name) for one in handlings]) for field in fields(Course))
        return cls(person, track, phase, tuple(handlings))

    @classmethod
    def walking(cls, waypoints: Waypoints) -> "Schedule":
        person = interpolate(waypoints.person)
        return cls(person, interpolate(waypoints.object), np.full(len(person), Phase.APPROACH), ())

    def led_in(self, person: Float[Array, "frames 3"]) -> "Schedule":
        """With the person's last frames of the step before in front, as part of the walk up to this one."""
        count, first = len(person) - 1, self.handlings[0] if self.handlings else self
        turns = self.person[0, 2] - person[-1, 2]
        longer = replace(
            first,
            person=joined([person + [0, 0, turns - wrap(turns)], first.person]),
            object=np.pad(first.object, ((count, 0), (0, 0)), mode="edge"),
            phase=np.pad(first.phase, (count, 0), constant_values=Phase.APPROACH),
        )
        if isinstance(longer, Schedule):
            return longer
        contact = longer.contact_frames[0] + count, longer.contact_frames[1] + count
        return Schedule.of([replace(longer, contact_frames=contact), *self.handlings[1:]])

    @property
    def spans(self) -> list[tuple[slice, Handling]]:
        """Each handling with its frames. The last frame of one is the first of the next."""
        ends = np.cumsum([len(handling) - 1 for handling in self.handlings]).tolist()
        return [(slice(end + 1 - len(handling), end + 1), handling) for end, handling in zip(ends, self.handlings)]

    @property
    def shape(self) -> Shape:
        """On a walk, a mere point that stays at the origin."""
        return self.handlings[0].shape if self.handlings else Shape(np.zeros((1, 3)))

    @property
    def contact(self) -> Bool[Array, "frames"]:
        return np.any(self.hand_contact, axis=1)

    @property
    def hand_contact(self) -> Bool[Array, "frames 2"]:
        return joined([one.hand_contact for one in self.handlings] or [np.zeros((len(self), 2), bool)])


def joined(tracks: Sequence[Array]) -> Array:
    """Tracks end to end, where the last row of each is the first of the next."""
    return np.concatenate([*(track[:-1] for track in tracks), tracks[-1][-1:]])


def interpolate(rows: Float[Array, "waypoints n"]) -> Float[Array, "frames n"]:
    """A track that starts and ends at rest. PCHIP never overshoots, so it is exactly still between equal rows."""
    padded = np.concatenate([rows[:1], rows, rows[-1:]])
    spline = PchipInterpolator((np.arange(len(padded)) - 1) * WAYPOINT_FRAMES, padded)
    return spline(np.arange((len(rows) - 1) * WAYPOINT_FRAMES + 1))
