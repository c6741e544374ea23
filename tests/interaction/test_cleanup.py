from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from chois_scene.body import skeleton as sk
from chois_scene.checks.measures import body_measures, movement_between, object_measures
from chois_scene.core.constraints import EffectorPose, EntityPath, RootPath
from chois_scene.core.contacts import Effector
from chois_scene.core.timeline import Segment, Timeline
from chois_scene.geometry.cloud import Cloud
from chois_scene.geometry.terrain import Terrain
from chois_scene.geometry.transforms import X, Y, Z, about, rigid
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.cleanup import clean_up
from chois_scene.interaction.following import short_of_scene


@pytest.fixture(scope="module")
def motions(lamp_sampled, lamp_timeline):
    return lamp_sampled, clean_up(lamp_sampled, lamp_timeline)


def test_the_object_is_exactly_still_outside_contact_and_slides_on_the_floor(motions, lamp_timeline, lamp_shape):
    poses, free = motions[1].object_poses, ~lamp_timeline.holding
    assert_allclose(poses[free], lamp_timeline.tracks["lamp"][free], atol=1e-9)
    assert_allclose(lamp_shape.lowest(poses), 0, atol=1e-5)


def test_feet_are_planted_and_hands_hold_on(motions, lamp_shape):
    before, after = (body_measures(motion.poses) for motion in motions)
    assert after["foot_slip_cm_s"] < min(3, before["foot_slip_cm_s"] / 2)
    assert object_measures(motions[1], lamp_shape)["hand_gap_cm"] < 1


def test_it_corrects_only_centimetres(motions, lamp_shape):
    assert 0 < max(movement_between(*motions, {"lamp": lamp_shape}).values()) < 6


def test_a_wrist_is_put_where_an_effector_pose_asks(denoiser, skeleton):
    standing, wrist, frames = RootPath.through(np.zeros((5, 3))), sk.WRISTS[Effector.RIGHT_PALM], np.arange(50, 70)
    free = Timeline((Segment("stand", (standing,)),))
    sampled = sample_motion(denoiser, free, skeleton, torch.Generator().manual_seed(0))
    turns, places = sampled.poses.global_rotations[frames, wrist], sampled.poses.joints[frames, wrist]
    wanted = rigid(about(Y, -0.4) @ turns, places + 0.1 * X + 0.15 * Z)
    asking = Timeline((Segment("point", (standing, EffectorPose(frames, Effector.RIGHT_PALM, wanted))),))
    without, poses = (clean_up(sampled, one).poses for one in (free, asking))
    assert_allclose(rigid(poses.global_rotations[frames, wrist], poses.joints[frames, wrist]), wanted, atol=1e-3)
    assert_allclose(poses.joints[:20], without.joints[:20], atol=1e-3)


def test_on_higher_terrain_the_motion_is_the_same_but_higher(denoiser, lamp_timeline, skeleton, motions):
    def lifted(path):
        return replace(path, poses=path.poses + [0, 0, 0.5, 0]) if isinstance(path, EntityPath) else path

    segments = [replace(one, constraints=tuple(map(lifted, one.constraints))) for one in lamp_timeline.segments]
    raised = replace(lamp_timeline.with_segments(segments), terrain=Terrain(0.5))
    sampled = sample_motion(denoiser, raised, skeleton, torch.Generator().manual_seed(0))
    for low, high in zip(motions, (sampled, clean_up(sampled, raised)), strict=True):
        assert_allclose(high.poses.joints, low.poses.joints + 0.5 * Z, atol=1e-3)
        assert_allclose(high.object_poses, rigid(np.eye(3), 0.5 * Z) @ low.object_poses, atol=1e-3)
        assert body_measures(high.poses, raised.terrain) == pytest.approx(body_measures(low.poses), rel=0.01)


def test_under_way_the_object_goes_to_the_hands_and_not_the_arms_to_the_object(motions, lamp_timeline):
    (handling,), (sampled, cleaned) = lamp_timeline.handlings, motions
    track, middle = sampled.object_poses.copy(), sum(handling.moving) // 2
    track[:, 0, 3] += 0.015
    off = clean_up(sampled.with_object_poses(track), lamp_timeline)
    assert np.abs(off.poses.palms - cleaned.poses.palms)[middle].max() < 0.006
    assert np.abs(off.object_poses - cleaned.object_poses)[middle].max() < 0.006


@pytest.mark.parametrize(("gap_m", "shift_m"), [(0.02, 0.01), (0.5, 0.03)])
def test_an_object_follows_the_hands_only_as_far_as_a_wall_lets_it(lamp_shape, gap_m, shift_m):
    wall = np.mgrid[0:1, -1:1:0.02, -1.5:1.5:0.02].reshape(3, -1).T + (lamp_shape.points[:, 0].max() + gap_m) * X
    before = np.tile(np.eye(4), (40, 1, 1))
    after = short_of_scene(before, rigid(np.eye(3), np.tile(0.03 * X, (40, 1))), lamp_shape, Cloud(wall))
    assert after[:, 0, 3] == pytest.approx(shift_m, abs=0.01) and after[:, 0, 3].max() < gap_m
