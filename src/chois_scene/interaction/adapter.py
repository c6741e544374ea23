"""A timeline as the conditions that the bundled kind of model was trained on: frame rows, a basis point set, words.

This layout is frozen, since model files do not record it. A change here silently spoils every trained model.
"""

import re
import zlib
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from numpy import ndarray as Array
from torch import Tensor

from ..body.skeleton import FPS, Skeleton
from ..core.constraints import WAYPOINT_FRAMES
from ..core.grasps import Grasp
from ..core.phases import handling_phases
from ..core.timeline import Handling, Timeline
from ..geometry.shape import Shape
from ..geometry.transforms import to_stance, turn_xy
from .features import Planned

BASIS_POINTS = 1024
CAPTION_WORDS, CAPTION_BUCKETS = 16, 512
HOLD_CHANNELS = ("carry", "push", "pull")
HANDLING_STAGES = 7
"""The one-hot of `handling_phases`, from approach to leave."""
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
class TimelineConditions:
    """The conditions of a whole timeline. A window gets the shape and caption of the handling at its middle."""

    frames: Float[Tensor, "frames conditions"]
    spans: Int[Tensor, "handlings"]
    """How many frames each handling has. A walk counts as one, with no shape."""
    bps: Float[Tensor, "handlings 3072"]
    words: Int[Tensor, "handlings words"]

    @classmethod
    def of(cls, timeline: Timeline, skeleton: Skeleton) -> "TimelineConditions":
        handlings = timeline.handlings
        starts = [handling.span.start for handling in handlings] or [0]
        sets = [basis_point_set(timeline.entities[one.entity].shape, one.grasp).ravel() for one in handlings]
        bps = torch.tensor(np.array(sets or [np.zeros(3 * BASIS_POINTS)])).float()
        words = [caption_words(handling.caption) for handling in handlings] or [caption_words(WALK_CAPTION)]
        rows = torch.tensor(_frame_rows(timeline, skeleton)).float()
        return cls(rows, torch.tensor([*starts, len(timeline)]).diff(), bps, torch.stack(words))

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


def basis_point_set(shape: Shape, grasp: Grasp) -> Float[Array, "1024 3"]:
    """The vector from each basis point to the nearest point of the object, as the person faces it."""
    points = turn_xy(basis(), grasp.heading)
    return grasp.as_faced(shape.points[shape.cloud.nearest(points)[1]] - points)


def caption_words(caption: str) -> Int[Tensor, "words"]:
    """Each word's hash bucket, padded with 0."""
    words = re.findall(r"\w+", caption.lower())[:CAPTION_WORDS]
    buckets = [1 + zlib.crc32(word.encode()) % (CAPTION_BUCKETS - 1) for word in words]
    return torch.tensor(buckets + [0] * (CAPTION_WORDS - len(buckets)))


def _frame_rows(timeline: Timeline, skeleton: Skeleton) -> Float[Array, "frames conditions"]:
    stance, frames = timeline.root, np.arange(len(timeline))
    course = [turn_xy(np.gradient(stance, axis=0), -stance[:, 2]) * FPS]
    for span in LOOK_AHEAD_FRAMES:
        course.append(turn_xy(stance[np.minimum(frames + span, frames[-1])] - stance, -stance[:, 2]))
    pose, palms, timing, grasp = about_object = [np.tile(row, (len(frames), 1)) for row in _EMPTY_HANDS]
    for handling in timeline.handlings:
        for rows, own in zip(about_object, _object_rows(timeline, handling)):
            rows[handling.span] = own
    is_waypoint = frames % WAYPOINT_FRAMES == 0  # the mask: here the plan is a waypoint, elsewhere only a spline
    stage, height = np.eye(HANDLING_STAGES)[handling_phases(timeline)], np.full(len(frames), skeleton.height_m)
    return np.column_stack([*course, pose, is_waypoint, palms, stage, timing, grasp, height])


def _object_rows(timeline: Timeline, handling: Handling) -> tuple[Array, Array, Array, Array]:
    """The object's pose, the palms, the timing of contact, and the manner of the grasp, all as the person faces."""
    span, grasp, contact = handling.span, handling.grasp, handling.contact
    stance, path, frames = timeline.root[span], timeline.paths[handling.entity][span], np.arange(len(timeline))[span]
    position = to_stance(stance, path[:, :3]) - Planned.of(timeline, span).ground
    position[:, :2] /= (np.linalg.norm(position[:, :2], axis=1, keepdims=True) / NOTICE_M).clip(1)
    yaw, used = path[:, 3] + grasp.heading - stance[:, 2], grasp.used[:, None]
    palms = used * (position[:, None] + turn_xy(grasp.as_faced(grasp.palms), yaw[:, None]))
    since_and_until = np.column_stack([frames - contact.first, contact.last - frames]) / ANTICIPATION_FRAMES
    manner = [
        *grasp.as_faced(used * grasp.normals).ravel(),
        *grasp.as_faced(used * grasp.fingers).ravel(),
        *(grasp.hold.name == name for name in HOLD_CHANNELS),
        grasp.tilt,
    ]
    return (
        np.column_stack([position, np.cos(yaw), np.sin(yaw)]),
        palms.reshape(len(frames), -1),
        np.column_stack([timeline.hand_contact[span], since_and_until.clip(-1, 1)]),
        np.array(manner),
    )


_EMPTY_HANDS = np.zeros(5), np.zeros(6), np.array([0.0, 0.0, -1.0, 1.0]), np.zeros(16)
