"""A timeline as the model's conditions. Any of them may be hidden, and the model then decides that part itself.

A model's file names its layout. Layout 1 is `adapter.py`'s, and layout 2 adds the `CHANNELS` here. Neither may change.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from torch import Tensor

from ..body.skeleton import Skeleton
from ..core.constraints import EffectorPose
from ..core.contacts import Effector
from ..core.off_hand import OffHandPath
from ..core.timeline import Handling, Timeline
from ..geometry.transforms import X, from_stance, to_stance
from . import adapter
from .adapter import TimelineConditions, caption_words
from .features import Planned
from .manner import MANNERS

LAYOUT = 2
MASKABLE = ("root", "grasp", "timing", "mass", "manner")
CHANNELS = {"events": 5, "mass": 2, "effectors": 5 * len(Effector), "ground": 4, "manner": len(MANNERS)}
WIDTHS = {1: adapter.CONDITION_WIDTH, 2: adapter.CONDITION_WIDTH + sum(CHANNELS.values()) + len(MASKABLE)}
"""By layout. The last channels say which of `MASKABLE` are hidden."""
SOON_FRAMES, AHEAD_FRAMES = 15, 50
"""How far off an event, and an effector's target, are shown."""
GROUND_AHEAD_M = np.array([-0.25, 0.0, 0.25, 0.5])
USUAL_KG = 25.0

_START = dict(zip(CHANNELS, adapter.CONDITION_WIDTH + np.cumsum([0, *CHANNELS.values()])))
_PALMS = np.arange(15, 21)
_OWN = {name: np.arange(start, start + CHANNELS[name]) for name, start in _START.items()}
_HIDDEN_BY = {
    "root": np.arange(0),  # features are relative to it, so it is only said to be a guess
    "grasp": np.r_[_PALMS, 32:44, 47],
    "timing": np.r_[21:32, _OWN["events"]],
    "mass": _OWN["mass"],
    "manner": _OWN["manner"],
}
_HIDES = torch.tensor(np.array([np.isin(np.arange(WIDTHS[LAYOUT]), _HIDDEN_BY[name]) for name in MASKABLE])).float()


def conditions_of(
    timeline: Timeline, skeleton: Skeleton, layout: int = LAYOUT, manner: Float[Array, "manners"] | None = None
) -> TimelineConditions:
    first = TimelineConditions.of(timeline, skeleton)
    if layout == 1:
        return first
    rows = np.zeros((len(timeline), WIDTHS[layout]))
    rows[:, : adapter.CONDITION_WIDTH], rows[:, _OWN["events"]] = first.frames, [-1, 1, -1, 1, 0]
    for handling in timeline.handlings:
        frames, grasp = np.arange(len(timeline))[handling.span], handling.grasp
        rows[frames[:, None], _PALMS[2::3]] -= np.outer(handling.slid(frames), grasp.slide_m * grasp.used)
        rows[frames[:, None], _OWN["events"]] = _events(handling, frames)
        load = np.sqrt((timeline.entities[handling.entity].mass_kg or 0.0) / USUAL_KG).clip(max=1.6)
        rows[frames[:, None], _OWN["mass"]] = load * np.column_stack([frames * 0 + 1, timeline.holding[frames]])
    rows[:, _OWN["effectors"]] = np.hstack([_target(timeline, effector, skeleton) for effector in Effector])
    ground = timeline.terrain.height(from_stance(timeline.root[:, None], GROUND_AHEAD_M[:, None] * X))
    rows[:, _OWN["ground"]] = ground - Planned.of(timeline).ground[:, 2:]
    rows[:, _OWN["manner"]] = 0.0 if manner is None else manner

    unknown = {"manner": manner is None, "mass": any(one.mass_kg is None for one in timeline.entities.values())}
    hidden = timeline.guessed | {name for name, is_unknown in unknown.items() if is_unknown}
    caption = next((one.caption for one in timeline.segments if one.caption), adapter.WALK_CAPTION)
    words = first.words if timeline.handlings else caption_words(caption)[None]
    return replace(first, frames=masked(torch.tensor(rows).float(), mask_of(hidden)), words=words)


def mask_of(hidden: Collection[str]) -> Bool[Tensor, "maskable"]:
    return torch.tensor([name in hidden for name in MASKABLE])


def masked(rows: Float[Tensor, "*batch frames conditions"], hidden: Bool[Tensor, "*batch maskable"]) -> Tensor:
    """With these hidden too, besides what already is."""
    flags = rows[..., -len(MASKABLE) :].maximum(hidden[..., None, :].to(rows))
    shown = rows * (flags @ _HIDES.to(rows) == 0)
    return torch.cat([shown[..., : -len(MASKABLE)], flags], dim=-1)


def _events(handling: Handling, frames: Array) -> Float[Array, "frames 5"]:
    """The time since and until contact, the same for the object's moving, and how far the hands have come."""
    contact, (lift_off, set_down) = handling.contact, handling.moving
    times = np.column_stack([frames - contact.first, contact.last - frames, frames - lift_off, set_down - frames])
    reached = 1 + np.minimum(times[:, 0] / max(contact.reach_frames, 1), times[:, 1] / max(contact.withdraw_frames, 1))
    return np.column_stack([(times / SOON_FRAMES).clip(-1, 1), reached.clip(0, 1)])


def _target(timeline: Timeline, effector: Effector, skeleton: Skeleton) -> Float[Array, "frames 5"]:
    """The place of the effector's target that is nearest in time, and how soon it is due or how lately it was."""
    frames, rows = np.arange(len(timeline)), np.zeros((len(timeline), 5))
    targets = timeline.constraints(EffectorPose)
    if path := OffHandPath.of(timeline):
        targets.append(EffectorPose(frames, path.contact.effector, path.wrists(skeleton)))
    for target in (one for one in targets if one.effector == effector):
        due = frames.clip(target.frames[0], target.frames[-1])
        nearness = (1 - np.abs(frames - due) / AHEAD_FRAMES).clip(0)
        place = target.world_from_joint[due - target.frames[0], :3, 3] - Planned.of(timeline).ground
        own = np.column_stack([to_stance(timeline.root, place), nearness, nearness * np.sign(frames - due)])
        rows = np.where((nearness > rows[:, 3])[:, None], own, rows)
    return rows
