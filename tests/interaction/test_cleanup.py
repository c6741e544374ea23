import pytest
import torch
from numpy.testing import assert_allclose

from chois_scene.checks.measures import body_measures, lowest_points, movement_between, object_measures
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.cleanup import clean_up


@pytest.fixture(scope="module")
def motions(denoiser, lamp_schedule, skeleton):
    sampled = sample_motion(denoiser, lamp_schedule, skeleton, torch.Generator().manual_seed(0))
    return sampled, clean_up(sampled, lamp_schedule)


def test_the_object_is_exactly_still_outside_contact_and_slides_on_the_floor(motions, lamp_schedule):
    poses, free = motions[1].object_poses, ~lamp_schedule.contact
    assert_allclose(poses[free], lamp_schedule.object_poses[free], atol=1e-9)
    assert_allclose(lowest_points(poses, lamp_schedule.shape), 0, atol=1e-5)


def test_feet_are_planted_and_hands_hold_on(motions, lamp_schedule):
    before, after = (body_measures(motion.poses) for motion in motions)
    assert after["foot_slip_cm_s"] < min(3, before["foot_slip_cm_s"] / 2)
    assert object_measures(motions[1], lamp_schedule.shape)["hand_gap_cm"] < 1


def test_it_corrects_only_centimetres(motions, lamp_schedule):
    assert 0 < max(movement_between(*motions, lamp_schedule.shape).values()) < 6
