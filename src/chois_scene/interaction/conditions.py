"""What the model is told: a row for each frame, the object's basis point set, and the caption."""

import re
import zlib
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from numpy import ndarray as Array
from torch import Tensor

from ..body.skeleton import FPS, Skeleton
from ..core.schedule import WAYPOINT_FRAMES, Handling, Phase, Schedule, joined
from ..geometry.transforms import to_stance, turn_xy

BASIS_POINTS = 1024
CAPTION_WORDS, CAPTION_BUCKETS = 16, 512
HOLD_CHANNELS = ("carry", "push", "pull")
LOOK_AHEAD_FRAMES = (15, 40)
ANTICIPATION_FRAMES = 60
NOTICE_M = 1.5
"""An object farther away than this is shown at this distance, in its true direction."""
CONDITION_WIDTH = 49
WALK_CAPTION = "walk"


@dataclass(frozen=True)
class Conditions:
    """For a batch of windows."""

    frames: Float[Tensor, "batch frames conditions"]
    bps: Float[Tensor, "batch 3072"]
    words: Int[Tensor, "batch words"]


@dataclass(frozen=True)
class Script:
    """The conditions of a whole schedule. A window gets the shape and caption of the handling at its middle."""

    frames: Float[Tensor, "frames conditions"]
    spans: Int[Tensor, "handlings"]
    """How many frames each handling has. A walk counts as one, with no shape."""
    bps: Float[Tensor, "handlings 3072"]
    words: Int[Tensor, "handlings words"]

    @classmethod
    def of(cls, schedule: Schedule, skeleton: Skeleton) -> "Script":
        handlings = schedule.handlings
        starts = [span.start for span, _ in schedule.spans] or [0]
        bps = np.array([basis_point_set(handling).ravel() for handling in handlings] or [np.zeros(3 * BASIS_POINTS)])
        words = [caption_words(handling.caption) for handling in handlings] or [caption_words(WALK_CAPTION)]
        rows = torch.tensor(_frame_rows(schedule, skeleton)).float()
        return cls(rows, torch.tensor([*starts, len(schedule)]).diff(), torch.tensor(bps).float(), torch.stack(words))

    def window(self, frames: slice, device: torch.device) -> Conditions:
        """A batch of one."""
        which = int((self.spans.cumsum(0) <= (frames.start + frames.stop) // 2).sum())
        return Conditions(
            *(part[None].to(device) for part in (self.frames[frames], self.bps[which], self.words[which]))
        )


def basis() -> Float[Array, "1024 3"]:
    """Points that fill the ball of 1 m evenly. They follow from a formula, so they never change under the weights."""
    u, v, w = ((0.5 + np.arange(BASIS_POINTS) * 1.22074408460576**-power) % 1 for power in (1, 2, 3))
    height, ring = 2 * v - 1, 2 * np.sqrt(v * (1 - v))
    return np.cbrt(u)[:, None] * np.column_stack([ring * np.cos(2 * np.pi * w), ring * np.sin(2 * np.pi * w), height])


def basis_point_set(handling: Handling) -> Float[Array, "1024 3"]:
    """The vector from each basis point to the nearest point of the object, as the person faces it."""
    points = turn_xy(basis(), handling.grasp.heading)
    return handling.grasp.as_faced(handling.shape.points[handling.shape.tree.query(points)[1]] - points)


def caption_words(caption: str) -> Int[Tensor, "words"]:
    """Each word's hash bucket, padded with 0."""
    words = re.findall(r"\w+", caption.lower())[:CAPTION_WORDS]
    buckets = [1 + zlib.crc32(word.encode()) % (CAPTION_BUCKETS - 1) for word in words]
    return torch.tensor(buckets + [0] * (CAPTION_WORDS - len(buckets)))


def _frame_rows(schedule: Schedule, skeleton: Skeleton) -> Float[Array, "frames conditions"]:
    stance, frames = schedule.person, np.arange(len(schedule))
    course = [turn_xy(np.gradient(stance, axis=0), -stance[:, 2]) * FPS]
    for span in LOOK_AHEAD_FRAMES:
        course.append(turn_xy(stance[np.minimum(frames + span, frames[-1])] - stance, -stance[:, 2]))
    about_object = [_object_rows(handling) for handling in schedule.handlings]
    pose, palms, timing, grasp = (
        (joined(parts) for parts in zip(*about_object))
        if about_object
        else (np.tile(row, (len(frames), 1)) for row in _NO_OBJECT)
    )
    is_waypoint = frames % WAYPOINT_FRAMES == 0  # the mask: here the plan is a waypoint, elsewhere only a spline
    phase, height = np.eye(len(Phase))[schedule.phase], np.full(len(frames), skeleton.height_m)
    return np.column_stack([*course, pose, is_waypoint, palms, phase, timing, grasp, height])


def _object_rows(handling: Handling) -> tuple[Array, Array, Array, Array]:
    """The object's pose, the palms, the timing of contact, and the manner of the grasp, all as the person faces."""
    stance, grasp, frames = handling.person, handling.grasp, np.arange(len(handling))
    first, last = handling.contact_frames
    position = to_stance(stance, handling.object[:, :3])
    position[:, :2] /= (np.linalg.norm(position[:, :2], axis=1, keepdims=True) / NOTICE_M).clip(1)
    yaw = handling.object[:, 3] + grasp.heading - stance[:, 2]
    used = grasp.used[:, None]
    palms = used * (position[:, None] + turn_xy(grasp.as_faced(grasp.palms), yaw[:, None]))
    since_and_until = (np.column_stack([frames - first, last - frames]) / ANTICIPATION_FRAMES).clip(-1, 1)
    manner = [
        *grasp.as_faced(used * grasp.normals).ravel(),
        *grasp.as_faced(used * grasp.fingers).ravel(),
        *(handling.hold.name == name for name in HOLD_CHANNELS),
        grasp.tilt,
    ]
    return (
        np.column_stack([position, np.cos(yaw), np.sin(yaw)]),
        palms.reshape(len(frames), -1),
        np.column_stack([handling.hand_contact, since_and_until]),
        np.tile(manner, (len(frames), 1)),
    )


_NO_OBJECT = np.zeros(5), np.zeros(6), np.array([0, 0, -1, 1]), np.zeros(16)
