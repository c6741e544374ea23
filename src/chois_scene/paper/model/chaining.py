"""Windows of the published model, one after another with ten frames in common."""

from dataclasses import replace
from itertools import count

import numpy as np
import torch
from jaxtyping import Float
from numpy import ndarray as Array

from ...core.motion import Motion
from ...geometry.transforms import blend_rigid, rigid, transform
from ...interaction.chaining import Sampling
from ...progress import Report
from ..task import GIVEN_FRAMES, PAPER_JOINTS, TASK_FRAMES, WindowTask
from .bps import basis_point_set
from .diffusion import STEPS, sample_window
from .guidance import Guidance
from .layout import CHANNELS, Channels, canonical_frame, shown
from .network import Network, Told
from .text import caption_features

OVERLAP_FRAMES = 10
STRIDE_FRAMES = TASK_FRAMES - OVERLAP_FRAMES


def window_starts(frames: int) -> range:
    return range(0, frames - OVERLAP_FRAMES, STRIDE_FRAMES)


def sample_chain(
    network: Network,
    task: WindowTask,
    first: Motion,
    track: Float[Array, "frames 3"],
    generator: torch.Generator,
    sampling: Sampling,
    report: Report,
) -> Motion:
    """From one frame, with waypoints from the object's `track`. Of the `task`, the waypoints are not read."""
    starts, steps, done = window_starts(len(track)), sampling.steps or STEPS, count(1)
    device, motion = network.position.device, first
    text = caption_features(task.caption, network.config.text_width).to(device)
    for start in starts:
        known = motion[start:]
        frame = canonical_frame(known.poses, task.trans2joint)
        reference = known.object_poses[0, :3, :3] if task.reference is None else task.reference
        contacts = np.pad(known.hand_contact, ((0, 0), (0, 2)))
        window = torch.zeros(TASK_FRAMES, CHANNELS)
        window[: len(known)] = Channels.of(known.poses, known.object_poses, contacts, frame, reference).pack()
        waypoints = track[np.minimum(start + np.array(GIVEN_FRAMES[1:]), len(track) - 1)]
        Channels.unpack(window).position[list(GIVEN_FRAMES[1:])] = window.new_tensor(transform(frame, waypoints))
        window = network.scale(window.to(device))

        vertices = window.new_tensor(task.vertices.points @ (frame[:3, :3] @ reference).T)
        valid = torch.ones(1, TASK_FRAMES, dtype=torch.bool, device=device)
        told = Told(shown(window, TASK_FRAMES)[None], valid, basis_point_set(vertices)[None], text[None])
        guide = Guidance(
            network.scale, window.new_tensor(task.skeleton.offsets[PAPER_JOINTS]), vertices, sampling.guidance
        )
        overlap = window[: OVERLAP_FRAMES if start else 0]
        scaled = sample_window(
            network,
            told,
            overlap,
            generator,
            steps,
            guide,
            lambda: report("Sampling the published model", next(done), steps * len(starts)),
        )
        sampled = Channels.unpack(network.scale.undo(scaled)).motion(task.skeleton, frame, reference, task.entity)
        motion = faded_into(motion, moved_onto(sampled, known), OVERLAP_FRAMES) if start else sampled
    return motion[: len(track)]


def moved_onto(motion: Motion, other: Motion) -> Motion:
    """Shifted so that the pelvises coincide in the first frame."""
    shift = other.poses.pelvis[0] - motion.poses.pelvis[0]
    poses = replace(motion.poses, pelvis=motion.poses.pelvis + shift)
    return replace(motion, poses=poses).with_object_poses(rigid(np.eye(3), shift) @ motion.object_poses)


def faded_into(earlier: Motion, later: Motion, frames: int) -> Motion:
    """The last `frames` of one are the first of the other."""
    old, new, share = earlier[-frames:], later[:frames], np.linspace(0, 1, frames)[:, None]
    between = replace(new, poses=old.poses.towards(new.poses, share))
    between = between.with_object_poses(blend_rigid(old.object_poses, new.object_poses, share[:, 0]))
    return Motion.joined([earlier[:-frames], between, later[frames:]])
