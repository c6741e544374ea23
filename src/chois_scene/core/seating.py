"""Sitting and lying: where someone rests on a seat, and the segments that take them there and back.

Lengths in the constants are for someone of the usual height.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..body.skeleton import UPRIGHT
from ..geometry.transforms import X, Y, Z, about, ease, from_stance, rigid, turn_xy, upright
from .constraints import Constraint, EffectorPose, RiderPath, RootPath
from .contacts import PALMS, Effector
from .drawing_in import DRAWN_IN_FRAME, hands_guided, slid, strides, wrists_on_seat
from .steps import USUAL_HEIGHT_M
from .timeline import Segment, Timeline

TOUCH_FRAME, SEATED_FRAME, TURNED_FRAME, LYING_FRAME = 40, 60, 114, 210
"""From standing before the seat: the hips touch it, the trunk has settled, the legs are up, and the back is down."""
LEANED_FRAME = 90
"""Someone who leans back has settled only by this frame."""
DROP_FRAMES = 25
"""For this long before the hips touch a seat, the feet alone need not keep the balance."""
LAP_M, LAP_ABOVE_M, LOWEST_LAP_M = (0.33, 0.1), 0.2, 0.64
"""A held thing is this far ahead of a seated pelvis and at most this far aside, with its base this high above."""
LEGS_FIRST_FRAMES = 12
"""The feet leave the floor this long before the body turns."""
PELVIS_ABOVE_M = 0.132, 0.105
"""From the surface to the pelvis joint, seated and lying."""
THIGHS_M = 0.25
"""A lying person's root is this far from the pelvis towards the feet, and a leaning one's part of the way.

That is how the model is told to lie or lean back.
"""
CAPTIONS = "sit down, and stand up", "lie down, and get up"


@dataclass(frozen=True)
class Seating:
    seat: str
    """An instance's name."""
    stance: tuple[float, ...]
    """x, y and heading of the person as they stand before it, facing out. The feet stay there as they sit down."""
    behind_m: float
    """From there back to the seated pelvis."""
    surface_m: float
    """The height of what they rest on."""
    height_m: float = USUAL_HEIGHT_M
    """The person's."""
    lying: tuple[float, ...] | None = None
    """If they go on to lie: how much farther back the pelvis ends, and the turn, positive to the left."""
    leaning: tuple[float, ...] | None = None
    """If they sit back instead: how much farther back the pelvis slides, and how far the trunk then leans."""
    drawing_in: tuple[float, ...] | None = None
    """If they draw it in to a table instead: how far, and half the width of the seat, whose sides they hold."""

    @property
    def size(self) -> float:
        return self.height_m / USUAL_HEIGHT_M

    @property
    def rest_frame(self) -> int:
        if self.drawing_in:
            return DRAWN_IN_FRAME
        return LYING_FRAME if self.lying else LEANED_FRAME if self.leaning else SEATED_FRAME

    @property
    def way(self) -> Float[Array, "frames"]:
        """The stage in each frame, from standing until at rest."""
        knots = (0, TOUCH_FRAME, self.rest_frame), (0, TOUCH_FRAME, LYING_FRAME if self.lying else SEATED_FRAME)
        return np.interp(np.arange(self.rest_frame + 1), *knots)

    @property
    def upright(self) -> "Seating":
        return replace(self, lying=None)

    def entering(self, after: "Seating | None" = None) -> Segment:
        """From standing, or `after` sitting or lying otherwise in the same place."""
        if after and after.lying:
            return replace(after.segment(after.way[SEATED_FRAME:][::-1]), skill="sit")
        return self.segment(self.way[SEATED_FRAME if after else 0 :])

    def lap(self, carried: Float[Array, "3"], rest_height_m: float) -> Float[Array, "3"]:
        """Where a thing is from the seated person's root, if that is where they have it on foot."""
        (ahead_m, aside_m), size = self.size * np.array(LAP_M), self.size
        base_m = max(self.surface_m + size * LAP_ABOVE_M, size * LOWEST_LAP_M)
        return np.array([ahead_m, np.clip(carried[1], -aside_m, aside_m), base_m + rest_height_m])

    def staying(self, frames: int) -> Segment:
        return self.segment(np.full(frames + 1, self.way[-1]))

    def leaving(self) -> Segment:
        return replace(self.segment(self.way[::-1]), skill="stand")

    def segment(self, stages: Float[Array, "frames"]) -> Segment:
        """A stage says how far along the person is: as someone who does not lean back is after so many frames."""
        pelvis, (_, turned, reclined), lean = self.pelvis(stages), self.shares(stages), self.lean(stages)
        ahead_m = self.size * THIGHS_M * (reclined + np.sin(lean))
        root = np.column_stack([from_stance(pelvis, np.outer(ahead_m, X[:2])), pelvis[:, 2]])
        above = self.size * np.interp((turned + reclined) / 2, (0, 1), PELVIS_ABOVE_M)  # raised legs roll the hips back
        rotations = about(Z, pelvis[:, 2]) @ about(Y, -np.pi / 2 * reclined - lean) @ UPRIGHT
        poses = rigid(rotations, np.column_stack([pelvis[:, :2], self.surface_m + above]))
        on = np.flatnonzero(stages >= TOUCH_FRAME)
        contacts = [SeatContact(on, Effector.PELVIS, poses[on], self, stages[on])] if len(on) else []
        skill, caption = ("lie", CAPTIONS[1]) if self.lying else ("sit", CAPTIONS[0])
        return Segment(skill, (RootPath.through(root, apart=1), *contacts, *self._drawing(stages)), caption=caption)

    def _drawing(self, stages: Float[Array, "frames"]) -> Iterator[Constraint]:
        if self.drawing_in and len(frames := np.flatnonzero(hands_guided(self.frames_at(stages)))):
            shifts, wrists = self.shifts(stages), self.wrists(stages[frames])
            yield RiderPath(np.arange(len(stages)), self.seat, (shifts - shifts[0])[:, :2])
            yield from (EffectorPose(frames, side, wrists[:, side]) for side in PALMS)

    def frames_at(self, stages: Float[Array, "frames"]) -> Float[Array, "frames"]:
        """The inverse of `way`."""
        return np.interp(stages, self.way, np.arange(self.rest_frame + 1))

    def shifts(self, stages: Float[Array, "frames"]) -> Float[Array, "frames 3"]:
        """How far the seat is from where it stood as they sat down."""
        return np.outer((self.drawing_in or (0.0,))[0] * slid(self.frames_at(stages)), turn_xy(X, self.stance[2]))

    def wrists(self, stages: Float[Array, "frames"]) -> Float[Array, "frames 2 4 4"]:
        """In the world, for holding the seat's sides."""
        assert self.drawing_in
        under = upright(np.insert(self.pelvis(stages), 2, 0.0, axis=1))
        return under[:, None] @ wrists_on_seat(self.frames_at(stages), self.drawing_in[1], self.surface_m, self.size)

    @staticmethod
    def shares(stages: Float[Array, "frames"]) -> tuple[Array, Array, Array]:
        """From 0 to 1: how far the hips have come down, the body has turned, and the back has gone down."""
        marks = (0, TOUCH_FRAME), (SEATED_FRAME + LEGS_FIRST_FRAMES, TURNED_FRAME), (TURNED_FRAME, LYING_FRAME)
        lowered, turned, reclined = (ease((stages - first) / (last - first)) for first, last in marks)
        return lowered, turned, reclined

    def lean(self, stages: Float[Array, "frames"]) -> Float[Array, "frames"]:
        """How far the trunk leans against a back rest."""
        return (self.leaning or (0.0, 0.0))[1] * ease(1.3 * _settling(stages) - 0.3)

    def pelvis(self, stages: Float[Array, "frames"]) -> Float[Array, "frames 3"]:
        """Its x, y and heading."""
        (lowered, turned, _), (farther_m, turn) = self.shares(stages), self.lying or (0.0, 0.0)
        slid_m = (self.leaning or (0.0, 0.0))[0] * ease(1.6 * _settling(stages))
        back = np.outer(self.behind_m * lowered + slid_m + farther_m * turned, turn_xy(X, self.stance[2]))
        return np.array(self.stance) - back + self.shifts(stages) + np.outer(turn * turned, Z)


def _settling(stages: Float[Array, "frames"]) -> Float[Array, "frames"]:
    return (stages - TOUCH_FRAME) / (SEATED_FRAME - TOUCH_FRAME)


@dataclass(frozen=True)
class SeatContact(EffectorPose):
    """The pelvis on a seat. The clean-up rests the body on it, and the checks let it touch there."""

    seating: Seating
    stages: Float[Array, "n"]
    """As in `Seating.segment`."""


def stages_of(timeline: Timeline) -> Float[Array, "frames"]:
    """As in `Seating.segment`, for a whole timeline. Zero well away from any seat."""
    frames, stages = np.arange(len(timeline)), np.zeros(len(timeline))
    for contact in timeline.constraints(SeatContact):
        due = frames.clip(contact.frames[0], contact.frames[-1])
        own = contact.stages[due - contact.frames[0]]
        stages = np.maximum(stages, np.where((frames == due) | (own == TOUCH_FRAME), own - np.abs(frames - due), 0))
    return stages


def on_a_seat(timeline: Timeline) -> Bool[Array, "frames"]:
    """Where a seat bears the person, or is so near that they could drop on to it."""
    frames, near = np.arange(len(timeline)), np.zeros(len(timeline), bool)
    for pose in (one for one in timeline.constraints(EffectorPose) if one.effector == Effector.PELVIS):
        near |= (frames >= pose.frames[0] - DROP_FRAMES) & (frames <= pose.frames[-1] + DROP_FRAMES)
    return near


def feet_up(timeline: Timeline) -> Bool[Array, "frames"]:
    """Where the feet are on a bed, or on their way."""
    return stages_of(timeline) > SEATED_FRAME


def lifted_feet(timeline: Timeline) -> Bool[Array, "frames 2"]:
    """Each foot of someone on a seat that is up, or steps after a chair."""
    lifted = np.tile(feet_up(timeline)[:, None], 2)
    if (seating := seating_of(timeline)) and seating.drawing_in:
        return strides(seating.frames_at(stages_of(timeline))) % 1 > 0
    return lifted


def seat_shifts(timeline: Timeline) -> Float[Array, "frames 3"]:
    """As in `Seating.shifts`, for a whole timeline."""
    seating = seating_of(timeline)
    return seating.shifts(stages_of(timeline)) if seating else np.zeros((len(timeline), 3))


def seating_of(timeline: Timeline) -> Seating | None:
    """A timeline has one seat at most."""
    return next((one.seating for one in reversed(timeline.constraints(SeatContact))), None)


def last_seating(timeline: Timeline) -> Seating | None:
    """How the timeline leaves the person, unless on their feet. Its heading goes on from the timeline's."""
    if not (seating := seating_of(timeline)) or not (stage := stages_of(timeline)[-1]):
        return None
    x, y, heading = seating.stance
    heading += 2 * np.pi * round((timeline.root[-1, 2] - heading) / (2 * np.pi))
    return replace(seating if stage > SEATED_FRAME else seating.upright, stance=(x, y, heading))
