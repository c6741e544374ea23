"""The published model in a scene. It knows only handling, so the bundled model walks up to the object and away."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.kinematics import Poses
from ...core.constraints import WAYPOINT_FRAMES, RootPath
from ...core.motion import Motion
from ...core.timeline import Handling, Segment, Timeline
from ...errors import UnsupportedTaskError
from ...geometry.transforms import ease, smooth, wrap
from ...interaction.animators import Compact, SamplingContext
from ...interaction.chaining import Sampling, sample_motion, seams
from ...interaction.cleanup import with_planted_feet
from ...interaction.surroundings import Surroundings
from ...progress import Report
from ..settling import fingers_as_held, settled
from ..task import TASK_FRAMES, WindowTask
from .chaining import OVERLAP_FRAMES, sample_chain, window_starts
from .network import Network

HISTORY_FRAMES = 20


@dataclass(frozen=True)
class Published:
    network: Network
    walker: Compact
    keeps_to_plan: bool = False

    def sample(
        self, timeline: Timeline, context: SamplingContext, noise: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        if not all(contact.withdraw_frames for contact in timeline.contacts):
            raise UnsupportedTaskError(
                "The published model cannot keep hold of a thing after its step. Use the bundled one."
            )
        walking, spans = replace(sampling, steps=None), _handled(timeline)
        motion = self.walker.sample(timeline, context, noise, walking, report)
        if not spans:
            return motion
        motion = _beside(motion[: spans[0].start + 1], context.rests)
        for span, handling, until in zip(spans, timeline.handlings, [*(s.start + 1 for s in spans[1:]), len(timeline)]):
            track, shape = timeline.paths[handling.entity][span, :3], timeline.entities[handling.entity].shape
            task = WindowTask(f"{handling.caption}.", shape, shape, track, context.skeleton, entity=handling.entity)
            handled = sample_chain(self.network, task, motion[-1:], track, noise, sampling, report)
            motion = Motion.joined([motion, _begun_at(handled, motion[-1:])[1:]])
            motion = self._walked_on(motion, timeline.root[:until], noise, walking)
        return motion

    def _walked_on(
        self, motion: Motion, planned: Float[Array, "frames 3"], generator: torch.Generator, sampling: Sampling
    ) -> Motion:
        """From wherever the published model has left the person, back onto their planned way."""
        new = len(planned) - len(motion)
        known = max(HISTORY_FRAMES, TASK_FRAMES - new)
        stances = smooth(motion[-known:].poses.stances, 6.0)
        off = stances[-1] - planned[len(motion) - 1]
        turns = np.array([0, 0, off[2] - wrap(off[2])])
        onward = planned[len(motion) :] + turns + (1 - ease(np.arange(1, new + 1) / new))[:, None] * (off - turns)
        walk = Timeline((Segment("walk", (RootPath.through(np.vstack([stances, onward]), apart=1),)),))
        history = replace(motion[-known:], hand_contact=np.zeros((known, 2), bool))
        walked = sample_motion(
            self.walker.denoiser, walk, motion.poses.skeleton, generator, sampling, history=history, known_frames=known
        )
        lead = min(known, sampling.history_frames)  # it is faded in over so many
        body = replace(motion[-lead:], poses=walked.poses[known - lead : known])
        rests = {name: track[-1] for name, track in motion.tracks.items()}
        return Motion.joined([motion[:-lead], body, _beside(walked[known:], rests)])

    def cleaned(self, motion: Motion, timeline: Timeline, correct: bool, around: Surroundings | None) -> Motion:
        if correct:
            motion = with_planted_feet(motion, timeline.terrain)
            for span, handling in zip(_handled(timeline), timeline.handlings):
                motion = _settled(motion, span, timeline, handling)
        return fingers_as_held(motion, timeline)

    def seams(self, timeline: Timeline, sampling: Sampling) -> list[int]:
        spans = _handled(timeline)
        found = [seam for seam in seams(len(timeline), sampling) if not spans or seam < spans[0].start]
        for span in spans:
            starts = window_starts(span.stop - span.start)
            found += [span.start, *(span.start + start + OVERLAP_FRAMES for start in starts[1:]), span.stop]
        return found


def _handled(timeline: Timeline) -> list[slice]:
    """The published model's frames: from the start of each reach to the end of its release."""
    contacts = (handling.contact for handling in timeline.handlings)
    return [slice(one.first - one.reach_frames, one.last + one.withdraw_frames) for one in contacts]


def _beside(motion: Motion, rests: Mapping[str, Float[Array, "4 4"]]) -> Motion:
    """With the objects at rest, and the hands free."""
    tracks = {name: np.tile(rest, (len(motion), 1, 1)) for name, rest in rests.items()}
    return replace(motion, tracks=tracks, hand_contact=np.zeros_like(motion.hand_contact))


def _begun_at(motion: Motion, first: Motion) -> Motion:
    """The model is told its first frame but does not copy it, so the body's difference is eased away."""
    share = 1 - ease(np.arange(len(motion)) / HISTORY_FRAMES)[:, None]
    was, meant = motion.poses, first.poses
    wanted = Poses(
        was.skeleton,
        was.pelvis + meant.pelvis - was.pelvis[0],
        meant.rotations[:, : sk.BODY_JOINTS] @ was.rotations[:1].mT @ was.rotations,
    )
    return replace(motion, poses=was.towards(wanted, share))


def _settled(motion: Motion, span: slice, timeline: Timeline, handling: Handling) -> Motion:
    part = motion[span]
    letting_go = np.arange(len(part))[:, None] >= len(part) - WAYPOINT_FRAMES // 2
    part = replace(part, hand_contact=part.hand_contact & ~letting_go)
    frames = [*range(0, len(part) - 1, WAYPOINT_FRAMES), len(part) - 1]
    part = settled(
        part, timeline.entities[handling.entity].shape, frames, timeline.paths[handling.entity][span][frames, :3]
    )
    after = motion[span.stop :]
    resting = (after.object_poses == motion.object_poses[span.stop - 1]).all(axis=(1, 2))
    after = after.with_object_poses(np.where(resting[:, None, None], part.object_poses[-1], after.object_poses))
    return Motion.joined([motion[: span.start], part, after])
