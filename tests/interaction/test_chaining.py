from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from chois_scene.core.constraints import RootPath
from chois_scene.geometry.transforms import from_stance
from chois_scene.interaction.chaining import sample_motion, window_starts
from chois_scene.interaction.denoiser import WINDOW_FRAMES
from chois_scene.interaction.features import Features, Planned
from chois_scene.interaction.sampling import Sampling


def sample(denoiser, timeline, skeleton, seed=0, **sampling):
    return sample_motion(denoiser, timeline, skeleton, torch.Generator().manual_seed(seed), Sampling(**sampling))


@pytest.mark.parametrize("frames", [120, 121, 151, 211, 212, 3001])
def test_windows_cover_any_length_and_overlap(frames):
    sampling = Sampling()
    starts = window_starts(frames, sampling)
    assert (starts[0], starts[-1] + WINDOW_FRAMES) == (0, frames)
    assert all(0 < gap <= WINDOW_FRAMES - sampling.history_frames - sampling.dropped_frames for gap in np.diff(starts))


def test_seams_are_as_smooth_as_the_rest(lamp_sampled):
    joints = lamp_sampled.poses.joints
    acceleration = np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1).mean(axis=1)
    seams = np.zeros(len(acceleration), bool)
    for start in window_starts(len(joints), Sampling())[1:]:
        seams[start - 2 : start + Sampling().history_frames + 2] = True
    assert acceleration[seams].max() < 1.5 * acceleration[~seams].max()


def test_a_seed_repeats_and_another_differs(denoiser, lamp_timeline, skeleton, lamp_sampled):
    first = lamp_sampled.poses.joints
    again, other = (sample(denoiser, lamp_timeline, skeleton, seed).poses.joints for seed in (0, 1))
    assert (first == again).all()
    assert np.linalg.norm(first - other, axis=-1).mean() > 0.01


def test_the_motion_turns_and_shifts_with_its_timeline(denoiser, lamp_timeline, skeleton):
    move = np.array([3.0, -7.0, 2.0])

    def turned(path, first_frame):
        """Frame by frame, since a spline through waypoints depends a little on the axes."""
        frames = np.arange(path.frames[0], path.frames[-1] + 1)
        if isinstance(path, RootPath):
            return RootPath(frames, from_stance(move, lamp_timeline.root[first_frame + frames]) + [0, 0, 2])
        poses = from_stance(move, lamp_timeline.paths["lamp"][first_frame + frames]) + [0, 0, 0, 2]
        return replace(path, frames=frames, poses=poses)

    elsewhere = lamp_timeline.with_segments(
        replace(one, constraints=tuple(turned(path, one.first_frame) for path in one.constraints))
        for one in lamp_timeline.segments
    )
    here, there = (sample(denoiser, one, skeleton, guidance=()).poses.joints for one in (lamp_timeline, elsewhere))
    assert_allclose(there, from_stance(move, here), atol=0.002)


def test_features_hold_the_whole_motion(lamp_timeline, skeleton, lamp_sampled):
    motion, planned = lamp_sampled, Planned.of(lamp_timeline)
    again = Features.unpack(Features.of(motion, planned).pack()).motion(planned, skeleton)
    assert_allclose(again.poses.joints, motion.poses.joints, atol=1e-5)
    assert_allclose(again.object_poses, motion.object_poses, atol=1e-5)


def test_a_window_that_fails_is_sampled_again_and_the_best_is_kept(denoiser, lamp_timeline, skeleton):
    verdicts, seen = iter([3.0, 1.0, 2.0, 5.0]), []

    def judge(motion):
        seen.append(motion.poses.joints)
        return next(verdicts, 0.0)

    generator, sampling = torch.Generator().manual_seed(0), Sampling(guidance=())
    joints = sample_motion(denoiser, lamp_timeline, skeleton, generator, sampling, judge=judge).poses.joints
    assert len(seen) == len(window_starts(len(joints), sampling)) + 2 + 1
    assert [np.allclose(joints[:80], one[:80], atol=1e-5) for one in seen[:3]] == [False, True, False]
