"""What the model is told: a row for each frame, the object's basis point set, and the caption."""

import re
import zlib
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from numpy import ndarray as Array
from torch import Tensor

from ..motion.rotations import to_stance, turn_xy
from ..motion.schedule import WAYPOINT_FRAMES, Phase, Schedule
from ..motion.skeleton import FPS, Skeleton

BASIS_POINTS = 1024
CAPTION_WORDS, CAPTION_BUCKETS = 16, 512
HOLD_CHANNELS = ("carry", "push", "pull")
LOOK_AHEAD_FRAMES = (15, 40)
ANTICIPATION_FRAMES = 60
NOTICE_M = 1.5
"""An object farther away than this is shown at this distance, in its true direction."""
CONDITION_WIDTH = 49


@dataclass(frozen=True)
class Conditions:
    frames: Float[Tensor, "*batch frames conditions"]
    bps: Float[Tensor, "*batch 3072"]
    words: Int[Tensor, "*batch words"]

    @classmethod
    def of(cls, schedule: Schedule, skeleton: Skeleton) -> "Conditions":
        frames, bps = _frame_rows(schedule, skeleton), basis_point_set(schedule)
        return cls(torch.tensor(frames).float(), torch.tensor(bps).float().flatten(), caption_words(schedule.caption))

    def window(self, frames: slice, device: torch.device) -> "Conditions":
        """A batch of one."""
        return Conditions(*(part[None].to(device) for part in (self.frames[frames], self.bps, self.words)))


def basis() -> Float[Array, "1024 3"]:
    """Points that fill the ball of 1 m evenly. They follow from a formula, so they never change under the weights."""
    u, v, w = ((0.5 + np.arange(BASIS_POINTS) * 1.22074408460576**-power) % 1 for power in (1, 2, 3))
    height, ring = 2 * v - 1, 2 * np.sqrt(v * (1 - v))
    return np.cbrt(u)[:, None] * np.column_stack([ring * np.cos(2 * np.pi * w), ring * np.sin(2 * np.pi * w), height])


def basis_point_set(schedule: Schedule) -> Float[Array, "1024 3"]:
    """The vector from each basis point to the nearest point of the object, as the person faces it."""
    points = turn_xy(basis(), schedule.grasp.heading)
    return schedule.grasp.as_faced(schedule.shape.points[schedule.shape.tree.query(points)[1]] - points)


def caption_words(caption: str) -> Int[Tensor, "words"]:
    """Each word's hash bucket, padded with 0."""
    words = re.findall(r"\w+", caption.lower())[:CAPTION_WORDS]
    buckets = [1 + zlib.crc32(word.encode()) % (CAPTION_BUCKETS - 1) for word in words]
    return torch.tensor(buckets + [0] * (CAPTION_WORDS - len(buckets)))


def _frame_rows(schedule: Schedule, skeleton: Skeleton) -> Float[Array, "frames conditions"]:
    stance, grasp = schedule.person, schedule.grasp
    frames = np.arange(len(schedule))
    first, last = schedule.contact_frames

    course = [turn_xy(np.gradient(stance, axis=0), -stance[:, 2]) * FPS]
    for span in LOOK_AHEAD_FRAMES:
        course.append(turn_xy(stance[np.minimum(frames + span, frames[-1])] - stance, -stance[:, 2]))

    position = to_stance(stance, schedule.object[:, :3])
    position[:, :2] /= (np.linalg.norm(position[:, :2], axis=1, keepdims=True) / NOTICE_M).clip(1)
    yaw = schedule.object[:, 3] + grasp.heading - stance[:, 2]
    palms = position[:, None] + turn_xy(grasp.as_faced(grasp.palms), yaw[:, None])
    fixed = [
        *grasp.as_faced(grasp.normals).ravel(),
        *grasp.as_faced(grasp.fingers).ravel(),
        *(schedule.hold.name == name for name in HOLD_CHANNELS),
        grasp.tilt,
        skeleton.height_m,
    ]
    return np.column_stack(
        [
            *course,
            position,
            np.cos(yaw),
            np.sin(yaw),
            frames % WAYPOINT_FRAMES == 0,  # the mask: here the plan is a waypoint, elsewhere only a spline
            palms.reshape(len(frames), -1),
            np.eye(len(Phase))[schedule.phase],
            schedule.contact,
            schedule.contact,
            ((frames - first) / ANTICIPATION_FRAMES).clip(-1, 1),
            ((last - frames) / ANTICIPATION_FRAMES).clip(-1, 1),
            np.tile(fixed, (len(frames), 1)),
        ]
    )
