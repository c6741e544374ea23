"""The published model in a scene. It knows only handling, so the bundled model walks up to the object and away."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.kinematics import Poses
from ...core.motion import Motion
from ...core.schedule import WAYPOINT_FRAMES, Handling, Phase, Schedule
from ...geometry.transforms import ease, rigid, smooth, wrap
from ...interaction.animators import Compact, Context
from ...interaction.chaining import Sampling, sample_motion, seams
from ...interaction.cleanup import with_planted_feet
from ...interaction.clearance import Surroundings
from ...progress import Report
from ..settling import fingers_as_held, settled
from ..task import GIVEN_FRAMES, TASK_FRAMES, WindowTask
from .chaining import OVERLAP_FRAMES, sample_chain, window_starts
from .network import Network

HISTORY_FRAMES = 20


@dataclass(frozen=True)
class Published:
    network: Network
    walker: Compact
    keeps_to_plan: bool = False

    def window(
        self, task: WindowTask, schedule: Schedule, generator: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        poses = task.first or self.walker.window(task, schedule, generator, Sampling(), report).poses[:1]
        first = Motion.of(poses, rigid(np.eye(3), task.waypoints[:1]))
        track = task.waypoints[np.searchsorted(GIVEN_FRAMES, np.arange(TASK_FRAMES))]
        return replace(
            sample_chain(self.network, task, first, track, generator, sampling, report), phase=schedule.phase
        )

    def sample(
        self, schedule: Schedule, context: Context, generator: torch.Generator, sampling: Sampling, report: Report
    ) -> Motion:
        walking, spans = replace(sampling, steps=None), _handled(schedule)
        motion = self.walker.sample(schedule, context, generator, walking, report)
        if not spans:
            return motion
        motion = _beside(motion[: spans[0].start + 1], context.rest)
        for span, handling, until in zip(spans, schedule.handlings, [*(s.start + 1 for s in spans[1:]), len(schedule)]):
            track, shape = schedule.object[span, :3], handling.shape
            task = WindowTask(f"{handling.caption}.", shape, shape, track, context.skeleton)
            handled = sample_chain(self.network, task, motion[-1:], track, generator, sampling, report)
            motion = Motion.joined([motion, _begun_at(handled, motion[-1:])[1:]])
            motion = self._walked_on(motion, schedule.person[:until], generator, walking)
        return replace(motion, phase=schedule.phase)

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
        frames = known + new
        walk = Schedule(np.vstack([stances, onward]), np.zeros((frames, 4)), np.full(frames, Phase.APPROACH), ())
        history = replace(motion[-known:], hand_contact=np.zeros((known, 2), bool))
        walked = sample_motion(
            self.walker.denoiser, walk, motion.poses.skeleton, generator, sampling, history=history, known_frames=known
        )
        lead = min(known, sampling.history_frames)  # it is faded in over so many
        body = replace(motion[-lead:], poses=walked.poses[known - lead : known])
        return Motion.joined([motion[:-lead], body, _beside(walked[known:], motion.object_poses[-1])])

    def cleaned(self, motion: Motion, schedule: Schedule, correct: bool, around: Surroundings | None) -> Motion:
        if correct:
            motion = with_planted_feet(motion)
            for span, handling in zip(_handled(schedule), schedule.handlings):
                motion = _settled(motion, span, schedule, handling)
        return fingers_as_held(motion, schedule)

    def seams(self, schedule: Schedule, sampling: Sampling) -> list[int]:
        spans = _handled(schedule)
        found = [seam for seam in seams(len(schedule), sampling) if not spans or seam < spans[0].start]
        for span in spans:
            starts = window_starts(span.stop - span.start)
            found += [span.start, *(span.start + start + OVERLAP_FRAMES for start in starts[1:]), span.stop]
        return found


def _handled(schedule: Schedule) -> list[slice]:
    """The published model's frames: from the start of each reach to the end of its release."""
    return [
        slice(
            span.start + one.contact_frames[0] - WAYPOINT_FRAMES, span.start + one.contact_frames[1] + WAYPOINT_FRAMES
        )
        for span, one in schedule.spans
    ]


def _beside(motion: Motion, rest: Float[Array, "4 4"]) -> Motion:
    """With the object at rest, and the hands free."""
    return replace(
        motion, object_poses=np.tile(rest, (len(motion), 1, 1)), hand_contact=np.zeros_like(motion.hand_contact)
    )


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


def _settled(motion: Motion, span: slice, schedule: Schedule, handling: Handling) -> Motion:
    part = motion[span]
    letting_go = np.arange(len(part))[:, None] >= len(part) - WAYPOINT_FRAMES // 2
    part = replace(part, hand_contact=part.hand_contact & ~letting_go)
    frames = [*range(0, len(part) - 1, WAYPOINT_FRAMES), len(part) - 1]
    part = settled(part, handling.shape, frames, schedule.object[span][frames, :3])
    after = motion[span.stop :]
    resting = (after.object_poses == motion.object_poses[span.stop - 1]).all(axis=(1, 2))
    after = replace(after, object_poses=np.where(resting[:, None, None], part.object_poses[-1], after.object_poses))
    return Motion.joined([motion[: span.start], part, after])
