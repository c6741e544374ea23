import pytest
import torch
from numpy.testing import assert_allclose

from chois_scene.checks.measures import body_measures, lowest_points, movement_between, object_measures
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.cleanup import clean_up


@pytest.fixture(scope="module")
def motions(denoiser, lamp_timeline, skeleton):
    sampled = sample_motion(denoiser, lamp_timeline, skeleton, torch.Generator().manual_seed(0))
    return sampled, clean_up(sampled, lamp_timeline)


def test_the_object_is_exactly_still_outside_contact_and_slides_on_the_floor(motions, lamp_timeline):
    poses, free = motions[1].object_poses, ~lamp_timeline.contact
    assert_allclose(poses[free], lamp_timeline.object_poses[free], atol=1e-9)
    assert_allclose(lowest_points(poses, lamp_timeline.shape), 0, atol=1e-5)


def test_feet_are_planted_and_hands_hold_on(motions, lamp_timeline):
    before, after = (body_measures(motion.poses) for motion in motions)
    assert after["foot_slip_cm_s"] < min(3, before["foot_slip_cm_s"] / 2)
    assert object_measures(motions[1], lamp_timeline.shape)["hand_gap_cm"] < 1


def test_it_corrects_only_centimetres(motions, lamp_timeline):
    assert 0 < max(movement_between(*motions, lamp_timeline.shape).values()) < 6
